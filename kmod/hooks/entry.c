// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "entry.h"
#include "ftrace_filter.h"
#include "probe/call.h"

/*
 * on_entry() disables preemption and picks a path. The functions that it calls enable
 * preemption again, and most take its own parameters, so that it can jump to them with no
 * register to move or save. __noclone keeps the compiler from dropping the unused ones.
 */
static noinline __noclone void slow_entry(unsigned long ip, unsigned long caller,
					  struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);

	kft_slow_entry(ip, &call, kft_state(1));
	preempt_enable_notrace();
}

static noinline __noclone void leave_and_retry(unsigned long ip, unsigned long caller,
					       struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	kft_leave_for_retry();
	slow_entry(ip, caller, ops, fregs);
}

static __always_inline void fast_entry(enum kft_path path, unsigned long ip, unsigned long caller,
				       struct ftrace_regs *fregs, unsigned long slow_flags,
				       u16 state)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);
	struct kft_writer writer = { .state = state };
	struct kft_probe probe = { ip, &call, &writer, slow_flags };

	switch (kft_probe_call(path, &probe)) {
	case KFT_RETRY:
		return slow_entry(probe.ip, caller, NULL, fregs);
	case KFT_LEAVE_AND_RETRY:
		return leave_and_retry(probe.ip, caller, NULL, fregs);
	default:
		preempt_enable_notrace();
	}
}

static noinline __noclone void entry_in_any_state(unsigned long ip, unsigned long caller,
						  struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	fast_entry(KFT_PATH_ENTRY, ip, caller, fregs, kft_slow_flags(), kft_state(1));
}

static noinline __noclone void entry_with_stack(unsigned long ip, unsigned long caller,
						struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	fast_entry(KFT_PATH_STACK, ip, caller, fregs, kft_slow_flags(), kft_state(1));
}

static noinline __noclone void count_filtered_task(unsigned long ip)
{
	kft_filtered_task(NULL, ip);
	preempt_enable_notrace();
}

static void on_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	unsigned long slow_flags;

	if (!kft_filter_is_live(ops))
		return;
	preempt_disable_notrace();
	if (kft_task_is_known_filtered())
		return count_filtered_task(ip);
	slow_flags = kft_slow_flags();
	/* The first two get forms of their own, in which the flags and the state are constants. */
	if (likely(!slow_flags && !kft_irq_state() && kft_state_is_plain(1)))
		fast_entry(KFT_PATH_ENTRY, ip, caller, fregs, 0, 0);
	else if (kft_path_handles(KFT_PATH_COUNT, slow_flags, 0))
		fast_entry(KFT_PATH_COUNT, ip, caller, fregs, BIT(KFT_SLOW_COUNT), 0);
	else if (slow_flags & BIT(KFT_SLOW_STACK))
		entry_with_stack(ip, caller, NULL, fregs);
	else
		entry_in_any_state(ip, caller, NULL, fregs);
}

static bool covers_all;	/* see kft_entry_cover_all() */

static bool needs_entry_hook(const struct kft_site *site)
{
	return site && (covers_all || !site->hook);
}

/* Counts the sites that need the entry hook in @sites but not in @except. Fills @ips if given. */
static unsigned int list_ips(const struct kft_sites *sites, const struct kft_sites *except,
			     unsigned long *ips)
{
	const struct kft_site_info *info;
	unsigned int count = 0;

	kft_for_each_site(info, sites) {
		if (!needs_entry_hook(info->site) ||
		    needs_entry_hook(kft_site_find(except, info->site->ip)))
			continue;
		if (ips)
			ips[count] = info->site->ip;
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

	/* Unhooking everything must work even when no memory can be allocated. */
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

int kft_entry_prepare(const struct kft_sites *now, const struct kft_sites *next)
{
	return list_ips(next, now, NULL) ? set_filter(next, now) : 0;
}

void kft_entry_commit(const struct kft_sites *before, const struct kft_sites *now)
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
