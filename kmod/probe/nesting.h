/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of kft_probe_call() for a site with KFT_SITE_SCOPED. It finds the calls that this
 * one is made beneath, applies roots, max_graph_depth and max_calls, records the entry with
 * its depth, and pushes the call onto its task's scope.
 */
#ifndef KFT_PROBE_NESTING_H
#define KFT_PROBE_NESTING_H

#include "call_limit.h"
#include "probe.h"
#include "scope.h"

/*
 * The interrupt level of the call. The first and last functions of an interrupt run while
 * the preempt count does not show it. They are recognised by their name, by their caller, by
 * running on another stack, or by having interrupted the tracer.
 */
static __always_inline unsigned int kft_call_level(const struct kft_probe *probe)
{
	const struct kft_writer *writer = probe->writer;
	unsigned int level = KFT_LEVEL_TASK;

	if (unlikely(writer->state & KFT_STATE_INTERRUPT))
		level = kft_state_level(writer->state);
	else if (unlikely(!kft_on_task_stack(probe->call->sp) ||
			  (KFT_IRQS_END_ON_TASK_STACK && writer->state & KFT_STATE_IRQS_OFF &&
			   kft_call_is_in_irq_exit(probe->call, probe->sites->irq_exits,
						   &kft_scratch(writer)->stack))))
		level = KFT_LEVEL_IRQ;
	if (unlikely(probe->site->flags & KFT_SITE_IRQ_ENTRY || (writer->nest && !level) ||
		     READ_ONCE(writer->cpu->busy_levels) & BIT(level)))
		level = max_t(unsigned int, level, KFT_LEVEL_IRQ);
	return level;
}

/* Keeps an interrupt out of the scope of @level. Returns the value for kft_level_release(). */
static __always_inline u8 kft_level_hold(struct kft_cpu *cpu, unsigned int level)
{
	u8 busy_levels = READ_ONCE(cpu->busy_levels);

	WRITE_ONCE(cpu->busy_levels, busy_levels | BIT(level));
	barrier();
	return busy_levels;
}

static __always_inline void kft_level_release(struct kft_cpu *cpu, u8 busy_levels)
{
	barrier();
	WRITE_ONCE(cpu->busy_levels, busy_levels);
}

/*
 * The kernel pops a task's hooked returns in order, so one that never comes would send the
 * next to the wrong address. That happens to the idle task of a CPU that goes offline, and
 * while the kernel has paused graph tracing. An NMI can arrive while the kernel is changing
 * the task's list of hooked returns.
 */
static __always_inline bool kft_may_hook_return(unsigned int level)
{
	return level != KFT_LEVEL_NMI && kft_return_has_room() && !kft_graph_is_paused() &&
	       (!is_idle_task(current) || cpu_online(raw_smp_processor_id()));
}

/* Whether a root is open in @scope. The roots may have changed since it was called. */
static __always_inline bool kft_is_under_root(const struct kft_sites *sites,
					      struct kft_scope *scope)
{
	if (unlikely(scope->serial != sites->serial)) {
		scope->serial = sites->serial;
		if (!sites->rooted)
			scope->root_depth = 0;
		else if (!(kft_site_slot(sites, scope->root_ip)->flags & KFT_SITE_ROOT))
			scope->root_depth = U32_MAX;
	}
	return scope->root_depth < scope->depth;
}

/*
 * Whether the fast path can push the call onto @scope as it is: the rules have not changed, a
 * root is open, no limit of depth is reached, and the innermost open call has not ended.
 */
static __always_inline bool kft_nests_plainly(const struct kft_probe *probe,
					      const struct kft_scope *scope)
{
	return scope->serial == probe->sites->serial && scope->depth < kft_live.fast_depth &&
	       scope->root_depth < scope->depth &&
	       kft_open_call_encloses(&scope->calls[scope->depth] - 1, kft_frame_addr(probe->call));
}

/*
 * A function that its parent jumped to has the parent's return address, which our hook has
 * replaced. If this is such a tail call, restores call->caller and returns KFT_CALL_TAIL.
 */
static __always_inline u16 kft_follow_tail_call(const struct kft_scope *scope,
						struct kft_call *call)
{
	const struct kft_open_call *top;

	if (likely(!kft_is_trampoline(call->caller)) || !scope->depth ||
	    scope->depth > KFT_SCOPE_FRAMES)
		return 0;
	top = &scope->calls[scope->depth - 1];
	if (top->frame_addr != kft_scope_frame_addr(call))
		return 0;
	call->caller = top->caller;
	return KFT_CALL_TAIL;
}

static __always_inline void kft_fill_return_data(enum kft_path path, const struct kft_probe *probe,
						 const struct kft_scope *scope, unsigned int level,
						 u32 nesting)
{
	struct kft_return_data *pending = probe->pending;
	const struct kft_site *site = probe->site;
	const struct kft_call *call = probe->call;

	pending->hook = probe->hook;
	pending->func = site->func;
	pending->ticks = probe->ticks;
	pending->nesting = nesting;
	pending->position = kft_position(kft_frame_addr(call));
	pending->scope = scope->offset;
	if (kft_slow_only(path, !probe->sites->graph))
		pending->flags = 0;
	else if (kft_slow_only(path, level || !kft_is_near(site->func)))
		pending->flags = KFT_RETURN_WANTS_EXIT;
	else
		pending->flags = KFT_RETURN_FAST;
	if (!kft_slow_only(path, kft_site_fetches_at_return(site)))
		return;

	pending->flags = (pending->flags & KFT_RETURN_WANTS_EXIT) | KFT_RETURN_FETCHES;
	pending->prog = site->prog;
	pending->site_offset = site->ip - site->func;
	pending->sp = call->sp;
	pending->fp = call->fp;
	pending->caller = call->caller;
	if (site->prog)
		kft_fetch_save(probe->writer, &site->prog->spec, call, &pending->saved);
}

/*
 * Records the call and pushes it onto @scope, which holds @depth calls. @flags are
 * KFT_CALL_* bits. @first says that the call is not beneath any other that is being recorded.
 */
static __always_inline enum kft_outcome kft_push_call(enum kft_path path, struct kft_probe *probe,
						      struct kft_scope *scope, unsigned int level,
						      u32 depth, u32 flags, bool first)
{
	bool hooked = path || probe->pending, graph = path || probe->sites->graph;
	struct kft_call *call = probe->call;
	u32 nesting;

	flags |= level << KFT_CALL_LEVEL_SHIFT | (hooked ? KFT_CALL_RETURNS : KFT_CALL_INFERRED);
	flags |= path ? 0 : kft_follow_tail_call(scope, call);
	nesting = flags << 16 | depth;
	if (unlikely(!kft_record_entry(path, probe, graph ? nesting : KFT_FLAT))) {
		if (first && path)
			kft_scope_release(scope);
		else if (first && !depth)
			kft_scope_close(scope, 0);
		return path ? kft_retry(probe, KFT_LEAVE_AND_RETRY) : KFT_DONE;
	}

	if (first) {
		scope->root_depth = depth;
		scope->root_ip = probe->site->ip;
		scope->serial = probe->sites->serial;
	} else if (!graph && !(probe->site->flags & KFT_SITE_RETURN_TRIGGER)) {
		/* Without a graph, a scope holds only its root and calls with a return trigger. */
		return KFT_DONE;
	} else if (!hooked && depth >= KFT_SCOPE_FRAMES) {
		/* Nothing would tell when this call ends. */
		return KFT_DONE;
	}
	if (path || likely(depth < KFT_SCOPE_FRAMES)) {
		scope->calls[depth].caller = call->caller;
		scope->calls[depth].frame_addr = path ? kft_frame_addr(call) :
							kft_scope_frame_addr(call);
		WRITE_ONCE(scope->calls[depth].hook, hooked ? probe->site->hook : 0);
	}
	WRITE_ONCE(scope->depth, depth + 1);
	if (!hooked)
		return KFT_DONE;
	kft_fill_return_data(path, probe, scope, level, nesting);
	return KFT_HOOK_RETURN;
}

/* Opens a scope for an outermost call. Returns NULL if the call is not to be recorded. */
static __always_inline struct kft_scope *kft_open_scope(enum kft_path path,
							const struct kft_probe *probe,
							unsigned int level)
{
	struct kft_scope *scope;
	u32 limit_serial = 0;

	if (kft_slow_only(path, probe->slow_flags & BIT(KFT_SLOW_CALL_LIMIT))) {
		limit_serial = kft_call_limit_take();
		if (!limit_serial) {
			kft_filter_out(probe, KFT_BY_MAX_CALLS);
			return NULL;
		}
	}
	scope = kft_scope_open(kft_scope_key(current, level));
	if (kft_slow_only(path, !scope))
		kft_lose(probe->writer->cpu, KFT_LOST_SCOPE, 1);
	if (likely(scope) && level == KFT_LEVEL_TASK)
		probe->writer->cpu->scope = scope;

	/* The call counts as done at its return, or at once if that will not be seen. */
	if (limit_serial && scope && probe->pending)
		scope->limit_serial = limit_serial;
	else if (limit_serial)
		kft_call_limit_done(limit_serial);
	return scope;
}

/* For a call beneath no recorded call. @scope holds calls that are no longer roots, or is NULL. */
static __always_inline enum kft_outcome kft_push_first_call(enum kft_path path,
							    struct kft_probe *probe,
							    struct kft_scope *scope,
							    unsigned int level)
{
	u32 depth = scope ? scope->depth : 0;

	if (unlikely(probe->site->flags & KFT_SITE_NEEDS_ROOT))
		return path ? kft_retry(probe, KFT_LEAVE_AND_RETRY) :
			      kft_filter_out(probe, KFT_BY_ROOTS);
	if (!kft_passes_condition(path, probe))
		return KFT_DONE;
	scope = scope ?: kft_open_scope(path, probe, level);
	if (unlikely(!scope))
		return path ? kft_retry(probe, KFT_LEAVE_AND_RETRY) : KFT_DONE;
	if (!probe->sites->rooted)
		return kft_push_call(path, probe, scope, level, depth, 0, true);

	/*
	 * KFT_STATE_CHOSEN warns readers that a condition may have left out other calls of the
	 * function. Nothing is recorded beneath a root that was left out, so a root needs no
	 * warning.
	 */
	probe->writer->state = (probe->writer->state & ~KFT_STATE_CHOSEN) | KFT_STATE_OUTERMOST;
	return kft_push_call(path, probe, scope, level, depth, KFT_CALL_ROOT, true);
}

static __always_inline enum kft_outcome kft_nest_at_level(enum kft_path path,
							  struct kft_probe *probe,
							  unsigned int level)
{
	struct kft_scope *scope = path ? kft_scope_of_task() : kft_scope_of(probe->call, level);
	unsigned int max_depth = path ? 0 : READ_ONCE(kft_live.max_depth);

	if (!scope || kft_slow_only(path, !kft_is_under_root(probe->sites, scope)))
		return kft_push_first_call(path, probe, scope, level);
	if (path && unlikely(!kft_nests_plainly(probe, scope)))
		return kft_retry(probe, KFT_LEAVE_AND_RETRY);
	if (unlikely(max_depth) && scope->depth >= max_depth && probe->sites->graph)
		return kft_filter_out(probe, KFT_BY_MAX_DEPTH);
	if (!kft_passes_condition(path, probe))
		return KFT_DONE;
	return kft_push_call(path, probe, scope, level, scope->depth, 0, false);
}

static __always_inline enum kft_outcome kft_probe_scoped(enum kft_path path,
							 struct kft_probe *probe)
{
	struct kft_cpu *cpu = probe->writer->cpu;
	enum kft_outcome outcome;
	unsigned int level;
	u8 busy_levels;

	/*
	 * The fast path need not hold level 0. An interrupt finds it inside the ring, and for
	 * that reason kft_call_level() gives the interrupt another level.
	 */
	if (path)
		return kft_nest_at_level(path, probe, KFT_LEVEL_TASK);

	level = kft_call_level(probe);
	if (unlikely(READ_ONCE(cpu->busy_levels) & BIT(level))) {
		kft_lose(cpu, KFT_LOST_NESTED, 1);
		return KFT_DONE;
	}
	if (unlikely(!kft_may_hook_return(level)))
		probe->pending = NULL;
	busy_levels = kft_level_hold(cpu, level);
	outcome = kft_nest_at_level(path, probe, level);
	kft_level_release(cpu, busy_levels);
	return outcome;
}

/* Takes a call that has returned off its scope. */
static __always_inline void kft_pop_call(enum kft_path path, const struct kft_return_data *pending)
{
	unsigned int level = (pending->nesting >> 16 & KFT_CALL_LEVEL) >> KFT_CALL_LEVEL_SHIFT;
	u8 busy_levels = path ? 0 : kft_level_hold(kft_this_cpu(), level);

	kft_scope_return(kft_scope_at(pending->scope), path ? KFT_LEVEL_TASK : level,
			 pending->nesting);
	if (!path)
		kft_level_release(kft_this_cpu(), busy_levels);
}

#endif /* KFT_PROBE_NESTING_H */
