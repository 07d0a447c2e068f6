// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "capture.h"
#include "counts.h"
#include "entry.h"
#include "filtered.h"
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

static noinline __noclone void turn_task_away(unsigned long ip)
{
	kft_filtered_task(NULL, ip);
	preempt_enable_notrace();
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
		turn_task_away(ip);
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
	} else {
		kft_filtered_task(NULL, ip);
	}
	preempt_enable_notrace();
}

static void on_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	unsigned long detours;

	if (!kft_filter_is_live(ops))
		return;
	preempt_disable_notrace();
	if (kft_task_is_stranger())
		return turn_task_away(ip);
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

static bool covers_all;

static bool is_ours(const struct kft_site *site)
{
	return site && (covers_all || !site->hook);
}

/* Counts the entry hooks that @sites needs and @except does not; lists them if @ips. */
static unsigned int list_ips(const struct kft_sites *sites, const struct kft_sites *except,
			     unsigned long *ips)
{
	const struct kft_member *member;
	unsigned int count = 0;

	kft_for_each_member(member, sites) {
		if (!is_ours(member->site) || is_ours(kft_site_find(except, member->site->ip)))
			continue;
		if (ips)
			ips[count] = member->site->ip;
		count++;
	}
	return count;
}

/* Hooks the sites of @sites and of @also, and no others. */
static int set_filter(const struct kft_sites *sites, const struct kft_sites *also)
{
	unsigned int count = list_ips(sites, &kft_no_sites, NULL);
	unsigned int more = list_ips(also, sites, NULL);
	unsigned long *ips;
	int err;

	/* Unhooking must not wait for memory. */
	if (!count && !more)
		return kft_filter_set(on_entry, NULL, 0);
	ips = kvmalloc_array(count + more, sizeof(*ips), GFP_KERNEL);
	if (!ips)
		return -ENOMEM;
	list_ips(sites, &kft_no_sites, ips);
	list_ips(also, sites, ips + count);
	err = kft_filter_set(on_entry, ips, count + more);
	kvfree(ips);
	return err;
}

int kft_entry_widen(const struct kft_sites *now, const struct kft_sites *next)
{
	return list_ips(next, now, NULL) ? set_filter(next, now) : 0;
}

void kft_entry_narrow(const struct kft_sites *before, const struct kft_sites *now)
{
	/* If this fails, the callback ignores the sites that stay hooked. */
	if (before->has_gone || list_ips(before, now, NULL) ||
	    !list_ips(now, &kft_no_sites, NULL))
		set_filter(now, &kft_no_sites);
}

int kft_entry_cover_all(bool on)
{
	const struct kft_sites *sites = kft_sites_live();
	unsigned int before = list_ips(sites, &kft_no_sites, NULL);
	int err;

	covers_all = on;
	if (list_ips(sites, &kft_no_sites, NULL) == before)
		return 0;
	err = set_filter(sites, &kft_no_sites);
	if (err)
		covers_all = !on;
	return err;
}
