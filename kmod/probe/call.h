/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What happens at a traced call.
 *
 * kft_probe_call() is the only code for this. It takes a constant @path and is inlined, so the
 * compiler makes several forms of it. The slow path, compiled in call.c, handles everything.
 * kft_choose_path() picks a fast path for a call of one of a few simple kinds. That path drops
 * every step that is marked with kft_slow_only(), and asks for a retry on the slow path if the
 * call turns out to need one.
 *
 * A new feature goes in as such a step. Its calls are kept off the fast paths by a slow-path
 * flag if it is global, or by kft_site.fast_paths if it belongs to one function.
 *
 * Everything here runs with preemption off.
 */
#ifndef KFT_PROBE_CALL_H
#define KFT_PROBE_CALL_H

#include "call_limit.h"
#include "hooked_returns.h"
#include "nesting_fast.h"
#include "task_filter.h"

#define KFT_NESTED_PATHS	(KFT_PATH_WRAP | KFT_PATH_HOOK | KFT_PATH_OUTSIDE)

/*
 * The fast paths that can handle these slow-path flags. Some need not look at the tasks file: they
 * write only for a task that kft_task_is_named(), and only traced tasks are left named. That
 * does not hold for a rule about a cgroup, which a task can leave while it is named.
 */
static __always_inline u8 kft_paths_for(unsigned long slow_flags)
{
	if (!(slow_flags & ~BIT(KFT_SLOW_TASKS)))
		return KFT_PATH_ENTRY | KFT_PATH_FETCH | KFT_NESTED_PATHS;
	if ((slow_flags & ~BIT(KFT_SLOW_STACK)) == BIT(KFT_SLOW_COUNT))
		return KFT_PATH_COUNT;
	if (slow_flags & ~(BIT(KFT_SLOW_TASKS) | BIT(KFT_SLOW_CGROUP) | BIT(KFT_SLOW_STACK)))
		return 0;
	if (slow_flags & BIT(KFT_SLOW_STACK))
		return KFT_PATH_STACK | KFT_PATH_OUTSIDE;
	return KFT_PATH_FETCH | KFT_PATH_HOOK | KFT_PATH_OUTSIDE;
}

/* Whether @path can write context records. It must then ask whether the task is traced. */
static __always_inline bool kft_path_names_task(enum kft_path path)
{
	return !path || path & (KFT_PATH_FETCH | KFT_PATH_STACK | KFT_PATH_HOOK);
}

/* The paths that can handle a state which kft_usual_state() does not know, or a busy ring. */
static __always_inline u8 kft_paths_in(u16 state)
{
	if (state & KFT_STATE_NMI)
		return (u8)~(KFT_PATH_WRAP | KFT_PATH_HOOK);
	return kft_site_may_be_shared() || kft_ring_is_entered() ? (u8)~KFT_PATH_WRAP : U8_MAX;
}

/*
 * Looks the call's site up, and picks one of the @allowed paths or else the slow one. @level is
 * that of the state.
 */
static __always_inline enum kft_path kft_choose_path(struct kft_probe *probe, u8 allowed,
						     unsigned long level)
{
	u8 paths;

	probe->sites = kft_sites_live();
	probe->site = kft_site_slot(probe->sites, probe->ip);
	if (likely(probe->site->fast_paths & allowed & KFT_PATH_ENTRY))
		return KFT_PATH_ENTRY;
	/* With READ_ONCE(), the test above needs no register. */
	paths = READ_ONCE(probe->site->fast_paths) & allowed;
	if (paths & KFT_PATH_FETCH)
		return KFT_PATH_FETCH;
	if (paths & KFT_PATH_STACK)
		return KFT_PATH_STACK;
	if (paths & KFT_PATH_COUNT)
		return KFT_PATH_COUNT;
	if (!(allowed & KFT_NESTED_PATHS))
		return KFT_PATH_SLOW;

	probe->scope = kft_scope_cached(level);
	if (unlikely(probe->scope->task != current))
		return KFT_PATH_SLOW;
	if (paths & KFT_PATH_OUTSIDE && kft_scope_is_empty(probe->scope) &&
	    !(allowed & KFT_PATH_FOLLOW && probe->scope->nr_runs))
		return !level && kft_may_be_irq_code(probe) ? KFT_PATH_SLOW : KFT_PATH_OUTSIDE;
	/* Interrupt code that is on another stack is left to kft_scope.floor. */
	if (likely(paths & KFT_PATH_WRAP) &&
	    !(KFT_IRQS_END_ON_TASK_STACK && !level && kft_may_be_irq_code(probe)))
		return KFT_PATH_WRAP;
	return paths & KFT_PATH_HOOK ? KFT_PATH_HOOK : KFT_PATH_SLOW;
}

/* The slow path's first steps. Returns false if nothing is to be done for this call. */
static __always_inline bool kft_find_site(struct kft_probe *probe)
{
	if (unlikely(probe->slow_flags & (KFT_NOT_RECORDING | BIT(KFT_SLOW_PERF)))) {
		if (probe->slow_flags & BIT(KFT_SLOW_SUSPENDED))
			kft_suspend_count_call(probe->ip);
		if (probe->slow_flags & KFT_NOT_RECORDING)
			return false;
		probe->writer->state |= KFT_WRITER_COUNTED;
	}
	probe->sites = kft_sites_live();
	probe->site = kft_site_slot(probe->sites, probe->ip);
	return probe->site->ip;
}

/* Records a call that is not nested in a scope. */
static __always_inline enum kft_outcome kft_probe_flat(enum kft_path path, struct kft_probe *probe)
{
	u32 limit_serial = 0;

	if (!kft_passes_condition(path, probe))
		return KFT_DONE;
	if (kft_slow_only(path, probe->slow_flags & BIT(KFT_SLOW_CALL_LIMIT))) {
		limit_serial = kft_call_limit_take();
		if (!limit_serial) {
			kft_filter_out(probe, KFT_BY_MAX_CALLS);
			return KFT_DONE;
		}
	}
	if (kft_record_entry(path, probe, KFT_FLAT))
		kft_check_call_triggers(path, probe);
	else if (path)
		return KFT_LEAVE_AND_RETRY;
	if (limit_serial)
		kft_call_limit_done(limit_serial);
	return KFT_DONE;
}

/*
 * A fast path needs @probe as kft_choose_path() has left it. What KFT_PATH_ENTRY gives up may be
 * retried on KFT_PATH_FETCH, and what KFT_PATH_WRAP gives up on KFT_PATH_HOOK.
 */
static __always_inline enum kft_outcome kft_probe_call(enum kft_path path, struct kft_probe *probe)
{
	struct kft_writer *writer = probe->writer;
	enum kft_outcome outcome = KFT_DONE;

	if (!path && !kft_find_site(probe))
		return KFT_DONE;
	if (kft_path_names_task(path) && !kft_task_is_traced(probe->slow_flags) &&
	    !kft_slow_only(path, probe->site->flags & KFT_SITE_HANDOFF)) {
		kft_filtered_task(probe->site);
		return KFT_DONE;
	}

	/* In these two cases nothing is written, so a fast path need not enter the ring. */
	if (path == KFT_PATH_OUTSIDE) {
		kft_filter_out(probe, KFT_BY_ROOTS);
		return KFT_DONE;
	}
	if (path == KFT_PATH_COUNT) {
		if (unlikely(raw_cpu_read(kft_cpus.ring.nest)))
			return KFT_RETRY;
		kft_count(probe->sites, probe->site);
		return KFT_DONE;
	}

	if (path == KFT_PATH_WRAP) {
		kft_enter_unused(writer, probe->scope->nest);
		if (unlikely(!kft_nest_wrapped(probe)))
			return KFT_LEAVE_AND_RETRY;
	} else if (path == KFT_PATH_HOOK) {
		if (unlikely(!kft_enter_outermost(writer, probe->scope->nest)))
			return KFT_RETRY;
		if (KFT_IRQS_END_ON_TASK_STACK && !probe->scope->level &&
		    kft_call_is_irq_code(writer, *probe->call))
			return KFT_LEAVE_AND_RETRY;
		if (probe->call->caller == kft_stub_return ? !kft_nest_tail_call(probe) :
							     !kft_nest_hooked(probe))
			return KFT_LEAVE_AND_RETRY;
	} else if (path) {
		if (unlikely(!kft_is_plain_caller(probe->call->caller) ||
			     !kft_enter_outermost(writer, 1)))
			return KFT_RETRY;
		outcome = kft_probe_flat(path, probe);
	} else {
		if (unlikely(!kft_enter(writer)))
			return KFT_DONE;
		probe->inherited = kft_is_plain_caller(probe->call->caller) ? KFT_HOOK_NONE :
				   kft_resolve_caller(writer, probe->call);
		if (probe->site->flags & KFT_SITE_SCOPED)
			kft_nest_call(probe);
		else
			kft_probe_flat(path, probe);
	}

	if (unlikely(outcome == KFT_LEAVE_AND_RETRY))
		return outcome;
	if (kft_path_names_task(path))
		kft_leave(writer);
	else
		kft_leave_at(writer, probe->end);
	return KFT_DONE;
}

/* The slow path. @state is the traced code's. */
void kft_slow_entry(unsigned long ip, unsigned long caller, struct ftrace_regs *fregs, u16 state);

#endif /* KFT_PROBE_CALL_H */
