// SPDX-License-Identifier: GPL-2.0
/*
 * on_entry() disables preemption and picks a path. Each path is a function that enables
 * preemption again, so that it can be jumped to, and saves only the registers that it needs.
 * They all take the same parameters, and __noclone keeps the compiler from dropping the unused
 * ones, so that no jump has to move any.
 */
#include <linux/slab.h>

#include "entry.h"
#include "ftrace_filter.h"
#include "probe/call.h"

#define PATH_PARAMETERS \
	const struct kft_site *site, unsigned long caller, struct kft_scope *scope, \
	struct ftrace_regs *fregs, u32 state

static noinline __noclone void slow_entry(PATH_PARAMETERS)
{
	kft_slow_entry(kft_site_ip(site), caller, fregs, state);
	preempt_enable_notrace();
}

static noinline __noclone void leave_and_retry(PATH_PARAMETERS)
{
	kft_leave_for_retry();
	/* The fast path may have added this. */
	slow_entry(site, caller, scope, fregs, state & ~(KFT_STATE_CHOSEN | KFT_STATE_OUTERMOST));
}

static __always_inline void take_path(enum kft_path path, const struct kft_sites *sites,
				      PATH_PARAMETERS)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);
	struct kft_writer writer = { .state = state };
	struct kft_probe probe = {
		.call = &call, .fregs = fregs, .writer = &writer,
		.slow_flags = path == KFT_PATH_STACK ? kft_slow_flags() : 0,
		.sites = sites, .site = site, .scope = scope,
	};

	switch (kft_probe_call(path, &probe)) {
	case KFT_RETRY:
		return slow_entry(site, caller, NULL, fregs, writer.state);
	case KFT_LEAVE_AND_RETRY:
		return leave_and_retry(site, caller, NULL, fregs, writer.state);
	default:
		preempt_enable_notrace();
	}
}

#define DEFINE_PATH(name, path) \
	static noinline __noclone void name(PATH_PARAMETERS) \
	{ \
		take_path(path, NULL, site, caller, scope, fregs, state); \
	}

DEFINE_PATH(entry_with_fetches, KFT_PATH_FETCH)
DEFINE_PATH(entry_with_stack, KFT_PATH_STACK)
DEFINE_PATH(wrapped_entry, KFT_PATH_WRAP)

static __always_inline void choose_path(unsigned long ip, unsigned long caller,
					struct ftrace_regs *fregs, u32 state, unsigned long level,
					u8 allowed)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);
	struct kft_writer writer = { .state = state };
	struct kft_probe probe = { ip, &call, fregs, &writer };

	switch (kft_choose_path(&probe, allowed, level)) {
	case KFT_PATH_ENTRY:
		return take_path(KFT_PATH_ENTRY, NULL, probe.site, caller, NULL, fregs, state);
	case KFT_PATH_FETCH:
		return entry_with_fetches(probe.site, caller, NULL, fregs, state);
	case KFT_PATH_STACK:
		return entry_with_stack(probe.site, caller, NULL, fregs, state);
	case KFT_PATH_WRAP:
		return wrapped_entry(probe.site, caller, probe.scope, fregs, state);
	case KFT_PATH_OUTSIDE:
		return take_path(KFT_PATH_OUTSIDE, NULL, probe.site, caller, NULL, fregs, state);
	default:
		return slow_entry(probe.site, caller, NULL, fregs, state);
	}
}

static noinline __noclone void entry_in_any_state(unsigned long ip, unsigned long caller,
						  struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	u8 allowed = kft_paths_for(kft_slow_flags()) & ~KFT_PATH_COUNT;
	unsigned long level;
	u32 state;

	if (unlikely(!kft_usual_state(0, &state, &level))) {
		state = kft_state();
		level = kft_state_level(state);
		allowed &= kft_paths_in(state);
	}
	choose_path(ip, caller, fregs, state, level, allowed);
}

/* A call that is only counted needs no state. */
static __always_inline bool count_call(unsigned long ip)
{
	struct kft_probe probe = { ip };

	return kft_choose_path(&probe, KFT_PATH_COUNT, 0) &&
	       kft_probe_call(KFT_PATH_COUNT, &probe) == KFT_DONE;
}

static noinline __noclone void count_filtered_task(unsigned long ip)
{
	kft_filtered_task(kft_site_slot(kft_sites_live(), ip));
	preempt_enable_notrace();
}

static __always_inline void enter(unsigned long ip, unsigned long caller, struct ftrace_regs *fregs,
				  u8 paths)
{
	unsigned long level;
	u32 state;

	preempt_disable_notrace();
	if (kft_task_is_known_filtered())
		return count_filtered_task(ip);
	if (likely(kft_usual_state(kft_obstacles(), &state, &level)))
		choose_path(ip, caller, fregs, state, level, paths);
	else if (paths & KFT_PATH_ENTRY && kft_paths_for(kft_slow_flags()) == KFT_PATH_COUNT &&
		 count_call(ip))
		preempt_enable_notrace();
	else
		entry_in_any_state(ip, caller, NULL, fregs);
}

static noinline __noclone void flat_entry(unsigned long ip, unsigned long caller,
					  struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	enter(ip, caller, fregs, KFT_PATH_ENTRY | KFT_PATH_FETCH);
}

/* Whether the live table nests all its calls. It only says which fast paths to try. */
static DEFINE_STATIC_KEY_FALSE(nests_calls);

static void on_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	if (!kft_filter_is_live(ops))
		return;
	if (static_branch_likely(&nests_calls))
		enter(ip, caller, fregs, KFT_PATH_WRAP | KFT_PATH_OUTSIDE);
	else
		flat_entry(ip, caller, ops, fregs);
}

/* Counts the sites that are in @sites but not in @except. Fills @ips if given. */
static unsigned int list_ips(const struct kft_sites *sites, const struct kft_sites *except,
			     unsigned long *ips)
{
	const struct kft_site_info *info;
	unsigned int count = 0;

	kft_for_each_site(info, sites) {
		if (kft_site_find(except, info->site->ip))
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
	if (now->graph || now->rooted)
		static_branch_enable(&nests_calls);
	else if (now->count)
		static_branch_disable(&nests_calls);
	/* If this fails, the callback ignores the sites that stay hooked. */
	if (before->has_gone || list_ips(before, now, NULL) ||
	    !list_ips(now, &kft_no_sites, NULL))
		set_filter(now, &kft_no_sites);
}
