// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "capture.h"
#include "entry.h"
#include "ftrace.h"

/* Runs with preemption off, and turns it back on. */
static noinline void enter_slowly(unsigned long ip, unsigned long caller, struct ftrace_regs *fregs)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);

	kft_unhooked_call(ip, &call, kft_state(1));
	preempt_enable_notrace();
}

/*
 * The common case, and nothing else: an uninterrupted task that has just made
 * another event, and no settings but the number of arguments.
 */
static __always_inline bool enter_quickly(unsigned long ip, unsigned long caller,
					  struct ftrace_regs *fregs)
{
	struct kft_cpu *cpu = raw_cpu_ptr(&kft_cpus);
	const struct kft_site *site;
	unsigned int nr_args;
	struct kft_slot slot;
	struct kft_call call;
	u64 end;
	u32 size;

	if (unlikely(kft_detours() || READ_ONCE(cpu->ring.nest) || !kft_state_is_plain(1) ||
		     !kft_is_near(caller) || kft_is_trampoline(caller)))
		return false;
	site = kft_site_find(kft_sites_live(), ip);
	if (unlikely(!site || READ_ONCE(site->flags)))
		return false;
	nr_args = kft_args_wanted(site);
	size = KFT_ENTRY_SIZE + 8 * nr_args;

	WRITE_ONCE(cpu->ring.nest, 1);
	barrier();
	end = kft_reserve_near(cpu, size, &slot);
	if (unlikely(!end)) {
		kft_ring_leave(&cpu->ring, 0);
		return false;
	}
	call = kft_call_from_ftrace(fregs, caller);
	slot.words[0] = kft_first_word(KFT_REC_ENTRY, size,
				       irqs_disabled() ? KFT_STATE_IRQS_OFF : 0);
	slot.words[1] = kft_stamp(slot.ticks, kft_call_place(&call));
	slot.words[2] = site->func - KFT_TEXT_BASE;
	slot.words[3] = caller - KFT_TEXT_BASE;
	kft_put_args(slot.words + 4, &call, nr_args);
	kft_ring_leave_at(&cpu->ring, end);
	return true;
}

static void on_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	preempt_disable_notrace();
	if (likely(enter_quickly(ip, caller, fregs)))
		preempt_enable_notrace();
	else
		enter_slowly(ip, caller, fregs);
}

static struct ftrace_ops ops;
static bool registered;

/* Sets the filter to, or extends it by, the sites of @sites that @except lacks. */
static int set_filter(const struct kft_sites *sites, const struct kft_sites *except, bool reset)
{
	unsigned long *ips = kvmalloc_array(sites->count, sizeof(*ips), GFP_KERNEL);
	unsigned int count;
	int err;

	if (!ips)
		return -ENOMEM;
	count = kft_sites_entry_ips(sites, except, ips);
	err = ftrace_set_filter_ips(&ops, ips, count, 0, reset);
	kvfree(ips);
	return err;
}

int kft_entry_widen(const struct kft_sites *now, const struct kft_sites *next)
{
	int err;

	if (!kft_sites_entry_ips(next, registered ? now : NULL, NULL))
		return 0;
	if (registered)
		return set_filter(next, now, false);

	ops = (struct ftrace_ops){ .func = on_entry, .flags = KFT_OPS_FL_REGS };
	err = set_filter(next, NULL, true) ?: kft_ftrace_register(&ops);
	if (err)
		ftrace_free_filter(&ops);
	registered = !err;
	return err;
}

void kft_entry_narrow(const struct kft_sites *before, const struct kft_sites *now)
{
	if (!registered)
		return;
	/* To ftrace an empty filter means every function. */
	if (!kft_sites_entry_ips(now, NULL, NULL)) {
		registered = kft_ftrace_unregister(&ops);
	} else if (before->has_gone || kft_sites_entry_ips(before, now, NULL)) {
		/* If this fails, the callback ignores the sites that stay hooked. */
		set_filter(now, NULL, true);
	}
}
