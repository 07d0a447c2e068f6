/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What happens at a traced call and at its return, whichever hook saw them.
 *
 * kft_probe_call() and kft_probe_return() are the only code for this. Each takes a constant
 * @path and is inlined, so the compiler makes several forms of it. The slow path, compiled in
 * call.c, handles everything. A fast path, compiled into a hook, first checks that the call
 * is of its own simple kind, and asks for a retry on the slow path if it is not. It can then
 * drop every step that is marked with kft_slow_only().
 *
 * A new feature goes in as such a step. Its calls are kept off the fast paths by a slow-path
 * flag if it is global, or by kft_site.fast_paths if it belongs to one function.
 *
 * Everything here runs with preemption off.
 */
#ifndef KFT_PROBE_CALL_H
#define KFT_PROBE_CALL_H

#include "nesting.h"
#include "task_filter.h"

/* Whether fast path @path handles the slow-path flags that are set, and the CPU's state. */
static __always_inline bool kft_path_handles(enum kft_path path, unsigned long slow_flags,
					     u16 state)
{
	switch (path) {
	case KFT_PATH_COUNT:
		return (slow_flags & ~BIT(KFT_SLOW_STACK)) == BIT(KFT_SLOW_COUNT);
	case KFT_PATH_STACK:
		return (slow_flags & ~BIT(KFT_SLOW_TASKS)) == BIT(KFT_SLOW_STACK) &&
		       !(state & KFT_STATE_INTERRUPT);
	case KFT_PATH_GRAPH:
		/*
		 * With interrupts off, the code may be an interrupt's entry or exit. It may
		 * also be a CPU going down, whose calls kft_may_hook_return() must keep
		 * unhooked.
		 */
		return !(slow_flags & ~BIT(KFT_SLOW_TASKS)) &&
		       !(state & (KFT_STATE_INTERRUPT | KFT_STATE_IRQS_OFF));
	default:
		return !(slow_flags & ~BIT(KFT_SLOW_TASKS)) && !(state & KFT_STATE_INTERRUPT);
	}
}

/* Records a call that is not nested in a scope. */
static __always_inline enum kft_outcome kft_probe_flat(enum kft_path path, struct kft_probe *probe)
{
	u32 limit_serial = 0;

	if (!kft_passes_condition(path, probe))
		return KFT_DONE;
	if (kft_slow_only(path, probe->slow_flags & BIT(KFT_SLOW_CALL_LIMIT))) {
		limit_serial = kft_call_limit_take();
		if (!limit_serial)
			return kft_filter_out(probe, KFT_BY_MAX_CALLS);
	}
	if (!kft_record_entry(path, probe, KFT_FLAT) && path)
		return kft_retry(probe, KFT_LEAVE_AND_RETRY);
	if (limit_serial)
		kft_call_limit_done(limit_serial);
	return KFT_DONE;
}

static __always_inline enum kft_outcome kft_probe_call(enum kft_path path, struct kft_probe *probe)
{
	const struct kft_site *site;
	enum kft_outcome outcome;

	/* Is anything being recorded, and for this task? */
	if (path && unlikely(!kft_path_handles(path, probe->slow_flags, probe->writer->state)))
		return KFT_RETRY;
	if (kft_slow_only(path, probe->slow_flags & KFT_NOT_RECORDING)) {
		if (probe->slow_flags & BIT(KFT_SLOW_SUSPENDED))
			kft_suspend_count_call(probe->hook, probe->ip);
		return KFT_DONE;
	}
	if (path != KFT_PATH_COUNT && !kft_task_is_traced(probe->slow_flags)) {
		kft_filtered_task(probe->hook, probe->ip);
		return KFT_DONE;
	}

	/* What is wanted of this function? */
	probe->sites = kft_sites_live();
	site = kft_site_slot(probe->sites, probe->ip);
	probe->site = site;
	if (path && unlikely(!(site->fast_paths & path)))
		return kft_retry(probe, KFT_RETRY);
	if (kft_slow_only(path, !site->ip || !kft_hook_owns_call(probe->hook, site)) ||
	    (path == KFT_PATH_GRAPH && unlikely(site->hook != probe->hook->id)))
		return KFT_DONE;

	/* In these two cases nothing is written, so a fast path need not enter the ring. */
	if (path == KFT_PATH_GRAPH && site->flags & KFT_SITE_NEEDS_ROOT && !kft_scope_of_task())
		return kft_filter_out(probe, KFT_BY_ROOTS);
	if (path == KFT_PATH_COUNT) {
		if (unlikely(raw_cpu_read(kft_cpus.ring.nest)))
			return kft_retry(probe, KFT_RETRY);
		kft_count(probe->sites, site);
		return KFT_DONE;
	}

	if (path && unlikely(!kft_is_plain_caller(probe->call->caller) ||
			     (path == KFT_PATH_GRAPH && !kft_return_has_room()) ||
			     !kft_enter_outermost(probe->writer)))
		return kft_retry(probe, KFT_RETRY);
	if (kft_slow_only(path, !kft_enter(probe->writer)))
		return KFT_DONE;
	if (!path && probe->hook)
		kft_hook_count_missed(probe->hook, probe->writer->cpu);

	if (path ? path == KFT_PATH_GRAPH : probe->hook || site->flags & KFT_SITE_SCOPED)
		outcome = kft_probe_scoped(path, probe);
	else
		outcome = kft_probe_flat(path, probe);

	if (path == KFT_PATH_SLOW || path == KFT_PATH_STACK)
		kft_leave(probe->writer);
	else if (likely(outcome != KFT_LEAVE_AND_RETRY))
		kft_ring_leave_at(&probe->writer->cpu->ring, probe->end);
	return outcome;
}

/* Under these flags, a return takes the slow path. The others concern only entries. */
#define KFT_SLOW_RETURNS \
	(KFT_NOT_RECORDING | BIT(KFT_SLOW_AFTER) | BIT(KFT_SLOW_CALL_LIMIT) | BIT(KFT_SLOW_FORCED))

/*
 * Records the return of the call that left @pending, and pops it from its scope. @path is
 * KFT_PATH_GRAPH or KFT_PATH_SLOW, @regs has the return value, and @state is the traced code's.
 */
static __always_inline enum kft_outcome kft_probe_return(enum kft_path path,
							 const struct kft_return_data *pending,
							 const unsigned long *regs, u16 state)
{
	unsigned long slow_flags = kft_slow_flags() & KFT_SLOW_RETURNS;
	struct kft_writer writer = { .state = state };
	struct kft_reservation res;

	if (path && unlikely(!kft_path_handles(path, slow_flags, state) ||
			     pending->flags != KFT_RETURN_FAST || !kft_enter_outermost(&writer)))
		return KFT_RETRY;
	if (kft_slow_only(path, slow_flags & KFT_NOT_RECORDING)) {
		if (pending->flags & KFT_RETURN_WANTS_EXIT)
			kft_suspend_count_return();
	} else if (!kft_slow_only(path, !pending->flags || !kft_enter(&writer))) {
		if (!path)
			kft_hook_count_missed(pending->hook, writer.cpu);
		/* The triggers come first, so that a trigger's stack finds the call still open. */
		if (kft_slow_only(path, pending->flags & KFT_RETURN_FETCHES))
			kft_return_triggers(&writer, pending, regs);
		if (!kft_record_exit(path, &writer, pending, regs, &res))
			return KFT_LEAVE_AND_RETRY;
		/* The EXIT must be committed before max_calls counts the call as done. */
		if (!path)
			kft_leave(&writer);
	}

	kft_pop_call(path, pending);
	if (path)
		kft_ring_leave_at(&writer.cpu->ring, res.end);
	return KFT_DONE;
}

/* The slow path for the entry hook. @state is the traced code's, as in the two below. */
void kft_slow_entry(unsigned long ip, struct kft_call *call, u16 state);

/* The slow path for a return hook. Returns whether it has filled @pending and wants the return. */
bool kft_slow_hooked_call(struct kft_return_hook *hook, unsigned long ip, struct kft_call *call,
			  u16 state, struct kft_return_data *pending);
void kft_slow_return(const struct kft_return_data *pending, const unsigned long *regs, u16 state);

#endif /* KFT_PROBE_CALL_H */
