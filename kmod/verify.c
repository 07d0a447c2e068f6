// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>

#include "cpu.h"
#include "verify.h"

#define KEPT	3

DEFINE_STATIC_KEY_FALSE(kft_verifying);
static DEFINE_MUTEX(switch_lock);

static struct {
	atomic_long_t agreed[KFT_WALKERS];
	atomic_long_t disagreed;
	atomic_long_t unchecked;
} counts;

/* For later, since printing is not safe everywhere that a stack is taken. */
static struct disagreement {
	struct kft_stack ours, theirs;
} kept[KEPT];

/* How many frames, from the innermost on, are the same in both. */
static unsigned int common_frames(const struct kft_stack *ours, const struct kft_stack *theirs)
{
	unsigned int i = 0;

	while (i < min(ours->count, theirs->count) && ours->frames[i] == theirs->frames[i])
		i++;
	return i;
}

void kft_walk_and_verify(struct kft_cpu *cpu, const struct kft_call *call, struct kft_stack *ours)
{
	struct kft_stack *theirs = &container_of(ours, struct kft_scratch, stack)->witness;
	enum kft_walker walker = kft_walk(cpu, call, ours);
	bool whole = kft_kernel_walk(cpu, call, ours, theirs);
	unsigned int common = common_frames(ours, theirs);
	long number;

	if (common == theirs->count && common == ours->count && ours->flags == theirs->flags) {
		atomic_long_inc(&counts.agreed[walker]);
	} else if (common == theirs->count && !whole) {
		atomic_long_inc(&counts.unchecked);
	} else {
		number = atomic_long_fetch_inc(&counts.disagreed);
		if (number < KEPT) {
			kept[number].ours = *ours;
			kept[number].theirs = *theirs;
		}
	}
}

static void log_stack(const char *whose, const struct kft_stack *stack, unsigned int marked)
{
	unsigned int i;

	pr_err("kftrace: %s, %u frames, flags %#x:\n", whose, stack->count, stack->flags);
	for (i = 0; i < stack->count; i++)
		pr_err("kftrace: %c %04x %pS\n", i == marked ? '>' : ' ', (u16)stack->frames[i],
		       (void *)kft_frame_address(stack->frames[i]));
}

static void log_disagreements(void)
{
	long count = atomic_long_read(&counts.disagreed), i;

	for (i = 0; i < min_t(long, count, KEPT); i++) {
		unsigned int common = common_frames(&kept[i].ours, &kept[i].theirs);

		pr_err("kftrace: the unwinders disagree at frame %u (stack %ld of %ld)\n", common,
		       i + 1, count);
		log_stack("ours", &kept[i].ours, common);
		log_stack("the kernel's", &kept[i].theirs, common);
	}
}

bool kft_verify_is_on(void)
{
	return static_key_enabled(&kft_verifying);
}

void kft_verify_set(bool on)
{
	mutex_lock(&switch_lock);
	if (on && !kft_verify_is_on()) {
		memset(&counts, 0, sizeof(counts));
		static_branch_enable(&kft_verifying);
	} else if (!on && kft_verify_is_on()) {
		static_branch_disable(&kft_verifying);
		kft_wait_for_writers();
		log_disagreements();
	}
	mutex_unlock(&switch_lock);
}

void kft_verify_show(struct seq_file *out)
{
	long own = atomic_long_read(&counts.agreed[KFT_WALKER_OWN]);
	long mixed = atomic_long_read(&counts.agreed[KFT_WALKER_MIXED]);

	seq_printf(out, "stacks_agreed %ld\n",
		   own + mixed + atomic_long_read(&counts.agreed[KFT_WALKER_KERNEL]));
	seq_printf(out, "stacks_agreed_own %ld\n", own);
	seq_printf(out, "stacks_agreed_mixed %ld\n", mixed);
	seq_printf(out, "stacks_disagreed %ld\n", atomic_long_read(&counts.disagreed));
	seq_printf(out, "stacks_unchecked %ld\n", atomic_long_read(&counts.unchecked));
}
