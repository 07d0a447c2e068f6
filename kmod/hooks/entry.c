// SPDX-License-Identifier: GPL-2.0
/*
 * The callback for the present mode disables preemption and picks a path. Most paths are functions
 * that enable preemption again, so that they can be jumped to, and save only the registers that
 * they need. They all take the same parameters, and __noclone keeps the compiler from dropping
 * the unused ones, so that no jump has to move any.
 */
#include <linux/slab.h>
#include <linux/static_call.h>

#include "entry.h"
#include "ftrace_filter.h"
#include "probe/call.h"

#define PATH_PARAMETERS \
	const struct kft_site *site, unsigned long caller, struct kft_scope *scope, \
	struct ftrace_regs *fregs, u32 state

static noinline __noclone void slow_entry(PATH_PARAMETERS)
{
	if (kft_task_is_known_filtered())
		kft_filtered_task(site);
	else
		kft_slow_entry(kft_site_ip(site), caller, fregs, state);
	preempt_enable_notrace();
}

static noinline __noclone void leave_and_retry(PATH_PARAMETERS)
{
	kft_leave_for_retry();
	slow_entry(site, caller, scope, fregs, state);
}

static noinline __noclone void leave_and_fetch(PATH_PARAMETERS);
static noinline __noclone void leave_and_hook(PATH_PARAMETERS);

static __always_inline void take_path(enum kft_path path, PATH_PARAMETERS)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);
	struct kft_writer writer = { .state = state };
	struct kft_probe probe = {
		.call = &call, .fregs = fregs, .writer = &writer, .site = site, .scope = scope,
		.slow_flags = kft_path_names_task(path) ? kft_slow_flags() : 0,
	};

	switch (kft_probe_call(path, &probe)) {
	case KFT_RETRY:
		return slow_entry(site, caller, NULL, fregs, writer.state);
	case KFT_LEAVE_AND_RETRY:
		if (path == KFT_PATH_ENTRY)
			return leave_and_fetch(site, caller, NULL, fregs, writer.state);
		if (path == KFT_PATH_WRAP)
			return leave_and_hook(site, caller, scope, fregs, writer.state);
		return leave_and_retry(site, caller, NULL, fregs, writer.state);
	default:
		preempt_enable_notrace();
	}
}

#define DEFINE_PATH(name, path) \
	static noinline __noclone void name(PATH_PARAMETERS) \
	{ \
		take_path(path, site, caller, scope, fregs, state); \
	}

DEFINE_PATH(entry_with_fetches, KFT_PATH_FETCH)
DEFINE_PATH(entry_with_stack, KFT_PATH_STACK)
DEFINE_PATH(wrapped_entry, KFT_PATH_WRAP)
DEFINE_PATH(hooked_entry, KFT_PATH_HOOK)

static noinline __noclone void leave_and_fetch(PATH_PARAMETERS)
{
	kft_leave_for_retry();
	entry_with_fetches(site, caller, scope, fregs, state);
}

static noinline __noclone void leave_and_hook(PATH_PARAMETERS)
{
	kft_leave_for_retry();
	hooked_entry(site, caller, scope, fregs, state);
}

static __always_inline void choose_path(unsigned long ip, unsigned long caller,
					struct ftrace_regs *fregs, u32 state, unsigned long level,
					u8 allowed)
{
	struct kft_writer writer = { .state = state };
	struct kft_probe probe = { .ip = ip, .fregs = fregs, .writer = &writer };

	switch (kft_choose_path(&probe, allowed, level)) {
	case KFT_PATH_ENTRY:
		return take_path(KFT_PATH_ENTRY, probe.site, caller, NULL, fregs, state);
	case KFT_PATH_FETCH:
		return entry_with_fetches(probe.site, caller, NULL, fregs, state);
	case KFT_PATH_STACK:
		return entry_with_stack(probe.site, caller, NULL, fregs, state);
	case KFT_PATH_WRAP:
		return wrapped_entry(probe.site, caller, probe.scope, fregs, state);
	case KFT_PATH_HOOK:
		return hooked_entry(probe.site, caller, probe.scope, fregs, state);
	case KFT_PATH_OUTSIDE:
		return take_path(KFT_PATH_OUTSIDE, probe.site, caller, NULL, fregs, state);
	default:
		return slow_entry(probe.site, caller, NULL, fregs, state);
	}
}

static noinline __noclone void entry_in_any_state(unsigned long ip, unsigned long caller,
						  struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	u8 allowed = (kft_paths_for(kft_slow_flags()) & ~KFT_PATH_COUNT) | KFT_PATH_FOLLOW;
	unsigned long level;
	u32 state;

	if (!kft_may_wrap_in(0, &state, &level)) {
		state = kft_state();
		level = kft_state_level(state);
		allowed &= kft_paths_in(state);
	}
	choose_path(ip, caller, fregs, state, level, allowed);
}

static noinline __noclone void count_filtered_task(unsigned long ip)
{
	kft_filtered_task(kft_site_slot(kft_sites_live(), ip));
	preempt_enable_notrace();
}

static __always_inline bool is_usual(u32 slow_flags, u8 paths, u32 *state, unsigned long *level)
{
	u32 obstacles = kft_obstacles() ^ slow_flags;

	return paths & KFT_PATH_WRAP ? kft_may_wrap_in(obstacles, state, level) :
				       kft_usual_state(obstacles, state, level);
}

/*
 * Defines a callback for the @paths that are usual when the slow-path flags are @slow_flags. The
 * nested paths need not look for a filtered task. A CPU remembers the scope of one only just after
 * it has been renamed, and then nothing is written for it either.
 */
#define DEFINE_MODE(name, slow_flags, paths) \
	static void name(unsigned long ip, unsigned long caller, struct ftrace_ops *ops, \
			 struct ftrace_regs *fregs) \
	{ \
		unsigned long level; \
		u32 state; \
		\
		preempt_disable_notrace(); \
		if (!((paths) & KFT_PATH_WRAP) && kft_task_is_known_filtered()) \
			count_filtered_task(ip); \
		else if (likely(is_usual(slow_flags, paths, &state, &level))) \
			choose_path(ip, caller, fregs, state, level, paths); \
		else \
			entry_in_any_state(ip, caller, NULL, fregs); \
	}

DEFINE_MODE(on_flat_entry, 0, KFT_PATH_ENTRY | KFT_PATH_FETCH)
DEFINE_MODE(on_nested_entry, 0, KFT_NESTED_PATHS)
DEFINE_MODE(on_followed_entry, 0, KFT_NESTED_PATHS | KFT_PATH_FOLLOW)
DEFINE_MODE(on_entry_with_stack, BIT(KFT_SLOW_STACK), KFT_PATH_STACK | KFT_PATH_OUTSIDE)

/* A call that is only counted needs no state. */
static void on_counted_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
			     struct ftrace_regs *fregs)
{
	struct kft_probe probe = { ip };

	preempt_disable_notrace();
	if (kft_task_is_known_filtered())
		count_filtered_task(ip);
	else if (likely(kft_paths_for(kft_slow_flags()) == KFT_PATH_COUNT &&
			kft_choose_path(&probe, KFT_PATH_COUNT, 0) &&
			kft_probe_call(KFT_PATH_COUNT, &probe) == KFT_DONE))
		preempt_enable_notrace();
	else
		entry_in_any_state(ip, caller, NULL, fregs);
}

/* Whether the call is a plain one of a flat trace without roots, and can have no user stack. */
static __always_inline bool is_plain_inner_call(const struct kft_sites *sites,
						const struct kft_site *site,
						struct ftrace_regs *fregs, unsigned long level)
{
	const struct kft_scope *scope = kft_scope_cached(KFT_LEVEL_TASK);
	struct kft_call call = kft_call_from_ftrace(fregs, 0);

	if (site->flags != (KFT_SITE_SCOPED | KFT_SITE_RETURN) || sites->graph || sites->rooted ||
	    !kft_is_near(kft_site_func(site)))
		return false;
	/* The frame of an empty scope is 0 here: see kft_scope_adopt(). */
	return level || (scope->task == current && kft_frame_addr(&call) < scope->top->frame &&
			 kft_open_hook(scope->top) != KFT_HOOK_NONE);
}

/* With +ustack, a flat trace has scopes only to tell which calls are outermost. */
static void on_flat_entry_with_ustack(unsigned long ip, unsigned long caller,
				      struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	const struct kft_sites *sites;
	const struct kft_site *site;
	unsigned long level;
	u32 state;

	preempt_disable_notrace();
	sites = kft_sites_live();
	site = kft_site_slot(sites, ip);
	if (!kft_usual_state(kft_obstacles(), &state, &level) || !sites->ustack_size ||
	    !is_plain_inner_call(sites, site, fregs, level))
		entry_in_any_state(ip, caller, NULL, fregs);
	else if (!site->prog)
		take_path(KFT_PATH_ENTRY, site, caller, NULL, fregs, state);
	else if (kft_fetch_is_short(&site->prog->spec))
		entry_with_fetches(site, caller, NULL, fregs, state);
	else
		slow_entry(site, caller, NULL, fregs, state);
}

/* Each of them handles any call outside a run, so it only costs time if this is out of date. */
DEFINE_STATIC_CALL(kft_entry_mode, on_flat_entry);

static void on_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	if (kft_filter_is_live(ops))
		static_call(kft_entry_mode)(ip, caller, ops, fregs);
}

void kft_entry_tune(void)
{
	const struct kft_sites *sites = kft_sites_live();

	lockdep_assert_held(&kft_config_lock);
	if (!sites->count)
		return;
	if (sites->counts)
		static_call_update(kft_entry_mode, on_counted_entry);
	else if (sites->follow_serial)
		static_call_update(kft_entry_mode, on_followed_entry);
	else if (kft_slow_flags() & BIT(KFT_SLOW_STACK))
		static_call_update(kft_entry_mode, on_entry_with_stack);
	else if (sites->graph || sites->rooted)
		static_call_update(kft_entry_mode, on_nested_entry);
	else if (sites->ustack_size)
		static_call_update(kft_entry_mode, on_flat_entry_with_ustack);
	else
		static_call_update(kft_entry_mode, on_flat_entry);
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
		return kft_filter_set(on_entry, NULL, 0, false);
	ips = kvmalloc_array(count + more, sizeof(*ips), GFP_KERNEL);
	if (!ips)
		return -ENOMEM;
	list_ips(sites, &kft_no_sites, ips);
	list_ips(also, sites, ips + count);
	err = kft_filter_set(on_entry, ips, count + more, sites->nearly_all || also->nearly_all);
	kvfree(ips);
	return err;
}

int kft_entry_prepare(const struct kft_sites *now, const struct kft_sites *next)
{
	return list_ips(next, now, NULL) ? set_filter(next, now) : 0;
}

void kft_entry_commit(const struct kft_sites *before, const struct kft_sites *now)
{
	kft_entry_tune();
	/* If this fails, the callback ignores the sites that stay hooked. */
	if (before->has_gone || list_ips(before, now, NULL) ||
	    !list_ips(now, &kft_no_sites, NULL))
		set_filter(now, &kft_no_sites);
}
