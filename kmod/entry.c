// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "capture.h"
#include "counts.h"
#include "entry.h"
#include "ftrace.h"

/* These run with preemption off and turn it back on, so that the callback can jump to them. */
static noinline void enter_slowly(unsigned long ip, unsigned long caller, struct ftrace_regs *fregs)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);

	kft_unhooked_call(ip, &call, kft_state(1));
	preempt_enable_notrace();
}

static noinline void start_over(unsigned long ip, unsigned long caller, struct ftrace_regs *fregs)
{
	kft_ring_leave(&raw_cpu_ptr(&kft_cpus)->ring, 0);
	enter_slowly(ip, caller, fregs);
}

static noinline void count(unsigned long ip, unsigned long caller, struct ftrace_regs *fregs)
{
	const struct kft_sites *sites = kft_sites_live();
	const struct kft_site *site = kft_site_probe(sites, ip);

	if (unlikely(!sites->counts || !site->ip || site->flags || site->recipe))
		return enter_slowly(ip, caller, fregs);
	kft_count(sites, site);
	preempt_enable_notrace();
}

/*
 * Handles the common case, and nothing else: an uninterrupted task that has just
 * made another event, and no settings but the number of arguments.
 */
static void on_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	const struct kft_site *site;
	unsigned long detours;
	struct kft_slot slot;
	struct kft_call call;
	struct kft_cpu *cpu;
	u32 first, words;

	preempt_disable_notrace();
	cpu = raw_cpu_ptr(&kft_cpus);
	detours = kft_detours();
	if (unlikely(detours) && (detours & ~BIT(KFT_DETOUR_STACK)) == BIT(KFT_DETOUR_COUNT) &&
	    !READ_ONCE(cpu->ring.nest))
		return count(ip, caller, fregs);
	if (unlikely(detours || READ_ONCE(cpu->ring.nest) || !kft_state_is_plain(1) ||
		     !kft_is_near(caller) || kft_is_trampoline(caller)))
		return enter_slowly(ip, caller, fregs);
	site = kft_site_probe(kft_sites_live(), ip);
	first = READ_ONCE(site->quick);
	words = first >> 8;
	if (unlikely(!words))
		return enter_slowly(ip, caller, fregs);

	WRITE_ONCE(cpu->ring.nest, 1);
	barrier();
	if (unlikely(!kft_reserve_near(cpu, 4 * words, &slot)))
		return start_over(ip, caller, fregs);
	call = kft_call_from_ftrace(fregs, caller);
	slot.words[0] = first | kft_irq_state() << 16;
	slot.words[1] = kft_stamp(slot.ticks, kft_call_place(&call));
	slot.words[2] = site->func - KFT_TEXT_BASE;
	slot.words[3] = caller - KFT_TEXT_BASE;
	kft_put_args(slot.words + 4, &call, (words - KFT_ENTRY_SIZE / 4) / 2);
	kft_ring_leave_at(&cpu->ring, slot.end);
	preempt_enable_notrace();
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
