// SPDX-License-Identifier: GPL-2.0
#include "probe/verify.h"
#include "verify_stacks.h"

static DEFINE_MUTEX(switch_lock);

static void log_stack(const char *whose, const struct kft_stack *stack, unsigned int marked)
{
	unsigned int i;

	pr_err("kftrace: %s, %u frames, flags %#x:\n", whose, stack->count, stack->flags);
	for (i = 0; i < stack->count; i++)
		pr_err("kftrace: %c %04x %pS\n", i == marked ? '>' : ' ', (u16)stack->frames[i],
		       (void *)kft_frame_ip(stack->frames[i]));
}

static void log_disagreements(void)
{
	long count = atomic_long_read(&kft_verified.disagreed), i;

	for (i = 0; i < min_t(long, count, KFT_DISAGREEMENTS_KEPT); i++) {
		const struct kft_stack *ours = &kft_verified.kept[i].ours;
		const struct kft_stack *theirs = &kft_verified.kept[i].theirs;
		unsigned int common = kft_common_frames(ours, theirs);

		pr_err("kftrace: the unwinders disagree at frame %u (stack %ld of %ld)\n", common,
		       i + 1, count);
		log_stack("ours", ours, common);
		log_stack("the kernel's", theirs, common);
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
		memset(&kft_verified, 0, sizeof(kft_verified));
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
	long own = atomic_long_read(&kft_verified.agreed[KFT_WALKER_OWN]);
	long mixed = atomic_long_read(&kft_verified.agreed[KFT_WALKER_MIXED]);

	seq_printf(out, "stacks_agreed %ld\n",
		   own + mixed + atomic_long_read(&kft_verified.agreed[KFT_WALKER_KERNEL]));
	seq_printf(out, "stacks_agreed_own %ld\n", own);
	seq_printf(out, "stacks_agreed_mixed %ld\n", mixed);
	seq_printf(out, "stacks_disagreed %ld\n", atomic_long_read(&kft_verified.disagreed));
	seq_printf(out, "stacks_unchecked %ld\n", atomic_long_read(&kft_verified.unchecked));
}
