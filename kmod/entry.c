// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "capture.h"
#include "counts.h"
#include "entry.h"
#include "tasks.h"

/*
 * The __noclone functions have the callback's parameters and turn preemption
 * back on, so that it can jump to them with nothing to move or save.
 */
static noinline __noclone void enter_slowly(unsigned long ip, unsigned long caller,
					    struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);

	kft_unhooked_call(ip, &call, kft_state(1));
	preempt_enable_notrace();
}

static noinline __noclone void start_over(const struct kft_site *site, unsigned long caller,
					  struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	kft_ring_leave(&kft_this_cpu()->ring, 0);
	enter_slowly(kft_site_ip(site), caller, ops, fregs);
}

static __always_inline void put_entry(const struct kft_slot *slot, unsigned long quick,
				      u32 func, const struct kft_call *call, u32 state)
{
	slot->words[1] = kft_stamp(slot->ticks, kft_call_place(call));
	slot->words[2] = func;
	slot->words[3] = call->caller - KFT_TEXT_BASE;
	kft_put_args_by(slot->words + 4, call, quick, KFT_ENTRY_SIZE << KFT_QUICK_SHIFT,
			8 << KFT_QUICK_SHIFT);
	slot->words[0] = kft_first_word(KFT_REC_ENTRY, 0, state) + (quick >> (KFT_QUICK_SHIFT - 6));
}

static noinline __noclone void count(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
				     struct ftrace_regs *fregs)
{
	const struct kft_sites *sites = kft_sites_live();
	const struct kft_site *site = kft_site_probe(sites, ip);

	if (unlikely(site->flags != KFT_SITE_COUNTED || raw_cpu_read(kft_cpus.ring.nest)))
		return enter_slowly(ip, caller, ops, fregs);
	kft_count(sites, site);
	preempt_enable_notrace();
}

/* For a task that has just made another event, with no setting but the number of arguments. */
static __always_inline void enter_quickly(unsigned long ip, unsigned long caller,
					  struct ftrace_regs *fregs, u32 state)
{
	const struct kft_site *site;
	struct kft_slot slot;
	struct kft_call call;
	struct kft_cpu *cpu;
	unsigned long quick;

	if (unlikely(!kft_is_plain_caller(caller)))
		return enter_slowly(ip, caller, NULL, fregs);
	site = kft_site_probe(kft_sites_live(), ip);
	quick = READ_ONCE(site->quick);
	/* Or the compiler keeps it in two widths, and runs out of registers. */
	OPTIMIZER_HIDE_VAR(quick);
	cpu = kft_this_cpu();
	if (unlikely(!quick || cpu->ring.nest))
		return enter_slowly(ip, caller, NULL, fregs);
	kft_enter_outermost(cpu);
	if (unlikely(!kft_reserve_marks(cpu, quick << (KFT_MARK_EVENT_BITS - KFT_QUICK_SHIFT),
					&slot)))
		return start_over(site, caller, NULL, fregs);
	call = kft_call_from_ftrace(fregs, caller);
	put_entry(&slot, quick, site->func - KFT_TEXT_BASE, &call, state);
	kft_ring_leave_at(&cpu->ring, slot.end);
	preempt_enable_notrace();
}

/* The same for a task that is chosen, or holds locks. */
static noinline __noclone void enter_in_any_state(unsigned long ip, unsigned long caller,
						  struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	unsigned long detours = kft_detours();
	u32 state = kft_state(1);

	if (unlikely(detours & ~BIT(KFT_DETOUR_TASKS) || state & KFT_STATE_INTERRUPT))
		enter_slowly(ip, caller, NULL, fregs);
	else if (kft_task_is_traced(detours))
		enter_quickly(ip, caller, fregs, state);
	else
		preempt_enable_notrace();
}

/* And with a stack. */
static noinline __noclone void enter_with_stack(unsigned long ip, unsigned long caller,
						struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct kft_writer writer = { kft_this_cpu(), 0, kft_state(1) };
	const struct kft_site *site = kft_site_probe(kft_sites_live(), ip);
	unsigned long detours = kft_detours(), quick = READ_ONCE(site->quick);
	struct kft_stack *stack = &kft_scratch(&writer)->stack;
	struct kft_call call = kft_call_from_ftrace(fregs, caller);
	struct kft_slot slot;

	if (unlikely(!quick || !kft_is_plain_caller(caller) || writer.cpu->ring.nest ||
		     (detours & ~BIT(KFT_DETOUR_TASKS)) != BIT(KFT_DETOUR_STACK) ||
		     writer.state & KFT_STATE_INTERRUPT)) {
		kft_unhooked_call(ip, &call, writer.state);
	} else if (kft_task_is_traced(detours)) {
		kft_enter_outermost(writer.cpu);
		kft_unwind(writer.cpu, &call, stack);
		if (likely(kft_reserve_with_stack(&writer, quick >> KFT_QUICK_SHIFT, stack, &slot)))
			put_entry(&slot, quick, site->func - KFT_TEXT_BASE, &call, writer.state);
		kft_ring_leave(&writer.cpu->ring, 0);
	}
	preempt_enable_notrace();
}

static void on_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	unsigned long detours;

	if (!kft_filter_is_live(ops) || kft_task_is_stranger())
		return;
	preempt_disable_notrace();
	detours = kft_detours();
	if (likely(!detours && !kft_irq_state() && kft_state_is_plain(1)))
		enter_quickly(ip, caller, fregs, 0);
	else if ((detours & ~BIT(KFT_DETOUR_STACK)) == BIT(KFT_DETOUR_COUNT))
		count(ip, caller, NULL, fregs);
	else if (detours & BIT(KFT_DETOUR_STACK))
		enter_with_stack(ip, caller, NULL, fregs);
	else
		enter_in_any_state(ip, caller, NULL, fregs);
}

/* Hooks the sites of @sites and of @also, and no others. */
static int set_filter(const struct kft_sites *sites, const struct kft_sites *also)
{
	unsigned int count = kft_sites_entry_ips(sites, NULL, NULL);
	unsigned int more = kft_sites_entry_ips(also, sites, NULL);
	unsigned long *ips;
	int err;

	/* Unhooking must not wait for memory. */
	if (!count && !more)
		return kft_filter_set(on_entry, NULL, 0);
	ips = kvmalloc_array(count + more, sizeof(*ips), GFP_KERNEL);
	if (!ips)
		return -ENOMEM;
	kft_sites_entry_ips(sites, NULL, ips);
	kft_sites_entry_ips(also, sites, ips + count);
	err = kft_filter_set(on_entry, ips, count + more);
	kvfree(ips);
	return err;
}

int kft_entry_widen(const struct kft_sites *now, const struct kft_sites *next)
{
	return kft_sites_entry_ips(next, now, NULL) ? set_filter(next, now) : 0;
}

void kft_entry_narrow(const struct kft_sites *before, const struct kft_sites *now)
{
	/* If this fails, the callback ignores the sites that stay hooked. */
	if (before->has_gone || kft_sites_entry_ips(before, now, NULL) ||
	    !kft_sites_entry_ips(now, NULL, NULL))
		set_filter(now, &kft_no_sites);
}
