/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One traced call on its way through kft_probe_call(), and the steps that it takes whether
 * or not it is nested in a scope: its condition, its record and its triggers.
 */
#ifndef KFT_PROBE_PROBE_H
#define KFT_PROBE_PROBE_H

#include "capture.h"
#include "counters.h"
#include "scope.h"
#include "stack_memo.h"
#include "task_filter.h"
#include "throttle.h"
#include "trigger.h"

/* How a path has dealt with a call or a return. Only a fast path gives the last two. */
enum kft_outcome {
	KFT_DONE,
	KFT_RETRY,		/* nothing was done: call the slow path */
	KFT_LEAVE_AND_RETRY,	/* the same, after kft_leave_for_retry() */
};

/*
 * The hook fills in the first group. In a fast path the compiler keeps all of this in
 * registers, so no function that is not inlined may be given its address there.
 */
struct kft_probe {
	unsigned long ip;			/* of the site */
	struct kft_call *call;
	struct ftrace_regs *fregs;
	struct kft_writer *writer;		/* only its @state is set */
	unsigned long slow_flags;

	const struct kft_sites *sites;
	const struct kft_site *site;
	struct kft_scope *scope;		/* in the fast paths that nest */
	enum kft_hook inherited;		/* in the slow path: see kft_resolve_caller() */
	u64 ticks;				/* the time of the call */
	u64 end;				/* in a fast path, the lpos after its record */
};

/*
 * A fast path that gives up after entering the ring leaves this to its caller. Done in line,
 * it would make the path save registers at every call.
 */
static __always_inline void kft_leave_for_retry(void)
{
	kft_ring_leave(&kft_this_cpu()->ring, 0);
}

/* Reading the registers again is cheaper for a fast path than keeping what it has read. */
static __always_inline void kft_reload_call(struct kft_probe *probe)
{
	*probe->call = kft_call_from_ftrace(probe->fregs, probe->call->caller);
}

/* Counts the call as kept out of the trace by a setting. */
static __always_inline void kft_filter_out(const struct kft_probe *probe,
					   enum kft_filtered_by reason)
{
	kft_filtered_count(probe->site, reason);
}

/* Whether the site's condition holds, or it has none. */
static __always_inline bool kft_passes_condition(enum kft_path path, struct kft_probe *probe)
{
	const struct kft_fetch_prog *prog = probe->site->prog;
	int holds;

	if (!kft_path_fetches(path, probe->site) || !prog->spec.nr_tests)
		return true;
	probe->writer->state |= KFT_STATE_CHOSEN;
	holds = path ? kft_condition_holds(NULL, &prog->spec, probe->call) :
		       kft_capture_condition(probe->writer, &prog->spec, probe->call);
	if (!holds)
		kft_filter_out(probe, KFT_BY_CONDITION);
	return holds > 0;
}

/* As kft_reserve_with_stack(), for the outermost writer and a stack that is still to be taken. */
static __always_inline bool kft_reserve_and_unwind(const struct kft_writer *writer,
						   const struct kft_call *call, u32 size,
						   struct kft_reservation *res)
{
	struct kft_stack *stack = &kft_scratch(writer)->stack;
	bool has_memos = KFT_WALK_NOTES_INPUTS && !static_branch_unlikely(&kft_verifying), reserved;
	u32 offset = has_memos ? kft_recall_stack(writer->cpu, call) : 0;
	struct kft_reservation copied;	/* so that @res can stay in registers */

	if (offset && kft_reserve_with_ref(writer->cpu, size, offset, res))
		return true;
	kft_unwind(call, stack);
	offset = kft_find_stack(writer->cpu, stack);
	if (offset && kft_reserve_with_ref(writer->cpu, size, offset, res)) {
		if (has_memos)
			kft_note_stack(writer->cpu, call, offset, stack);
		return true;
	}
	reserved = kft_reserve_and_copy(writer->cpu, true, size, stack, &copied);
	*res = copied;
	return reserved;
}

/* KFT_PATH_STACK. Returns false if it has to give the call up. */
static __always_inline bool kft_record_with_stack(const struct kft_probe *probe)
{
	const struct kft_writer *writer = probe->writer;
	bool in_interrupt = writer->state & KFT_STATE_INTERRUPT;
	struct kft_entry entry = { .in_graph = false };
	u64 start = 0;

	if (in_interrupt && !kft_throttle_has_credit(writer->cpu, &start))
		return false;
	kft_plan_entry(KFT_PATH_STACK, writer, probe->site, probe->call, &entry);
	if (likely(kft_reserve_and_unwind(writer, probe->call, kft_entry_size(probe->site, &entry),
					  &entry.res)))
		kft_put_entry(KFT_PATH_STACK, writer, probe->site, probe->call, KFT_FLAT, &entry,
			      NULL);
	if (in_interrupt)
		kft_throttle_spend(writer->cpu, entry.res.ticks - start);
	return true;
}

/*
 * Records or counts the entry. Returns false if the slow path has throttled the call, or if a fast
 * path has to give it up. The slow path sets probe->ticks.
 */
static __always_inline bool kft_record_entry(enum kft_path path, struct kft_probe *probe,
					     u32 nesting)
{
	const struct kft_site *site = probe->site;
	struct kft_entry entry = { .in_graph = false };

	if (path == KFT_PATH_STACK)
		return kft_record_with_stack(probe);
	if (path == KFT_PATH_ENTRY) {
		kft_plan_entry(path, probe->writer, site, probe->call, &entry);
		if (unlikely(!kft_reserve_entry_fast(probe->writer->cpu, site, &entry)))
			return false;
		kft_reload_call(probe);
		kft_put_entry(path, probe->writer, site, probe->call, KFT_FLAT, &entry, NULL);
		probe->end = entry.res.end;
	} else if (path) {
		kft_plan_entry(path, probe->writer, site, probe->call, &entry);
		if (likely(kft_reserve(probe->writer, kft_entry_size(site, &entry), &entry.res)))
			kft_put_entry(path, probe->writer, site, probe->call, KFT_FLAT, &entry,
				      NULL);
	} else if (unlikely(probe->sites->counts)) {
		kft_count(probe->sites, site);
		kft_trigger_note_event();
		probe->ticks = site->flags & KFT_SITE_RETURN_TRIGGER ?
			       kft_checked_ticks(probe->writer->cpu) : 0;
	} else {
		u64 ticks;

		if (unlikely(!kft_capture_entry(probe->writer, site, probe->call, nesting, &ticks)))
			return false;
		probe->ticks = ticks;
	}
	return true;
}

/* Follows a kft_record_entry() that has succeeded. It may overwrite the fetched values. */
static __always_inline void kft_check_call_triggers(enum kft_path path, struct kft_probe *probe)
{
	if (kft_slow_only(path, probe->site->flags & KFT_SITE_TRIGGER))
		kft_call_triggers(probe->writer, probe->sites, probe->site, probe->call);
}

#endif /* KFT_PROBE_PROBE_H */
