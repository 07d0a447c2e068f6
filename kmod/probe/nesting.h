/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of kft_probe_call() for a site with KFT_SITE_SCOPED. It finds the calls that this
 * one is made beneath, applies roots, max_graph_depth and max_calls, records the entry with
 * its depth, hooks its return, and pushes the call onto its task's scope.
 */
#ifndef KFT_PROBE_NESTING_H
#define KFT_PROBE_NESTING_H

#include "arch/wrap.h"
#include "probe.h"
#include "scope_table.h"

/* The slow path. */
void kft_nest_call(struct kft_probe *probe);

/*
 * Whether a call that the preempt count shows to be a task's may be an interrupt's after all.
 * The first and last functions of an interrupt run with such a count, and with interrupts off.
 */
static __always_inline bool kft_may_be_irq_code(const struct kft_probe *probe)
{
	if (KFT_IRQS_END_ON_TASK_STACK)
		return probe->writer->state & KFT_STATE_IRQS_OFF;
	return !kft_on_task_stack(kft_call_from_ftrace(probe->fregs, 0).sp);
}

/* Finds out for sure, between kft_enter() and kft_leave(). */
static __always_inline bool kft_is_irq_code(const struct kft_probe *probe)
{
	struct kft_call call = *probe->call;	/* so that the original can stay in registers */

	return kft_may_be_irq_code(probe) &&
	       (!kft_on_task_stack(call.sp) ||
		kft_call_is_beneath(&call, kft_sites_live()->irq_exits,
				    &kft_scratch(probe->writer)->stack));
}

/* Keeps an interrupt out of the scope of @level. Returns the value for kft_level_release(). */
static __always_inline u8 kft_level_hold(struct kft_cpu *cpu, unsigned int level)
{
	u8 busy_levels = READ_ONCE(cpu->busy_levels);

	WRITE_ONCE(cpu->busy_levels, busy_levels | BIT(level));
	WRITE_ONCE(cpu->scopes[level], &kft_no_scope);
	barrier();
	return busy_levels;
}

/* @for_fast_paths is the scope, if it is settled and its task is traced, or else NULL. */
static __always_inline void kft_level_release(struct kft_cpu *cpu, unsigned int level,
					      u8 busy_levels, struct kft_scope *for_fast_paths)
{
	barrier();
	if (for_fast_paths)
		WRITE_ONCE(cpu->scopes[level], for_fast_paths);
	WRITE_ONCE(cpu->busy_levels, busy_levels);
}

/* Whether the kretprobe may be used, leaving aside the locks of KFT_KRETPROBE_TAKES_LOCKS. */
static __always_inline bool kft_may_use_kretprobe(void)
{
	return IS_ENABLED(CONFIG_KRETPROBES) && kft_arch_allows_kretprobe();
}

/* As kft_kretprobe_hook(), with the counting. */
static __always_inline struct kft_return_data *kft_hook_by_kretprobe(const struct kft_probe *probe)
{
	struct kft_return_data *data = IS_ENABLED(CONFIG_KRETPROBES) ?
		kft_kretprobe_hook(&kft_scratch(probe->writer)->kretprobe, probe->fregs) : NULL;

	if (likely(data))
		local64_inc(&probe->writer->cpu->counters[KFT_CALLS_NOT_WRAPPED]);
	else
		atomic_long_inc(&kft_returns_missed);
	return data;
}

/* kft_wrap_prepare() must have been called. */
static __always_inline void kft_wrap_call(const struct kft_probe *probe)
{
	kft_wrap(probe->fregs, probe->call);
	local64_inc(&probe->writer->cpu->counters[KFT_CALLS_WRAPPED]);
}

/* Whether a fast path can push the call onto its scope, if @top is hooked. */
static __always_inline bool kft_nests_plainly(const struct kft_probe *probe,
					      const struct kft_open_call *top)
{
	const struct kft_scope *scope = probe->scope;
	unsigned long frame_addr = kft_frame_addr(probe->call);

	return top < scope->last && frame_addr < top->frame && frame_addr >= scope->floor;
}

/* Gives the nesting of the call that a fast path is pushing at @open. */
static __always_inline u32 kft_plain_nesting(const struct kft_probe *probe,
					     struct kft_open_call *open)
{
	if (unlikely(probe->site->flags & KFT_SITE_ROOT) && !(u16)open->nesting) {
		open->nesting |= KFT_CALL_ROOT << 16;
		probe->writer->state |= KFT_STATE_OUTERMOST;
	}
	return open->nesting;
}

/* KFT_PATH_WRAP. Returns false if it has to give the call up. */
static __always_inline bool kft_nest_wrapped(struct kft_probe *probe)
{
	struct kft_open_call *top = probe->scope->top, *open = top + 1;
	u32 size = kft_wrap_size(probe->call), room, nesting;
	struct kft_entry entry = { .in_graph = true };

	if (unlikely(!kft_nests_plainly(probe, top) || check_sub_overflow(top->room, size, &room)))
		return false;
	OPTIMIZER_HIDE_VAR(open);	/* or the compiler keeps @top as well */
	/* Nothing reads @open until it is the top. */
	open->frame = kft_frame_addr(probe->call);
	open->room = room;
	kft_wrap_prepare(probe->fregs, size);
	kft_plan_entry(KFT_PATH_WRAP, probe->writer, probe->site, probe->call, &entry);
	if (unlikely(!kft_reserve_entry_fast(probe->writer->cpu, probe->site, &entry)))
		return false;

	/* Until the ring is left, only the unwinders look at the scope, and not at wrapped calls. */
	probe->scope->top = open;
	open->ticks = entry.res.ticks;
	open->func = probe->site->func_word;
	nesting = kft_plain_nesting(probe, open);
	barrier();
	kft_reload_call(probe);
	kft_put_entry(KFT_PATH_WRAP, probe->writer, probe->site, probe->call, nesting, &entry);
	kft_wrap_call(probe);
	probe->end = entry.res.end;
	return true;
}

static __always_inline void kft_push_unwrapped(const struct kft_probe *probe,
					       struct kft_open_call *open, u64 ticks)
{
	struct kft_return_data *data = kft_hook_by_kretprobe(probe);

	open->caller = probe->call->caller;
	open->frame = kft_frame_addr(probe->call) - (data ? KFT_HOOK_KRETPROBE : KFT_HOOK_NONE);
	open->room = data ? open[-1].room : 0;
	if (unlikely(!data))
		return;
	data->func = kft_path_func(KFT_PATH_HOOK, probe->site);
	data->ticks = ticks;
	data->frame_addr = kft_frame_addr(probe->call);
	data->nesting = open->nesting;
	data->flags = KFT_RETURN_WANTS_EXIT | KFT_RETURN_PLAIN;
}

/* The flags of a wrapped function's tail call that the fast paths can handle. */
#define KFT_PLAIN_TAIL	(KFT_RETURN_WANTS_EXIT | KFT_RETURN_SHARED | KFT_RETURN_PLAIN)

static __always_inline u64 kft_record_call(const struct kft_probe *probe, u32 nesting)
{
	struct kft_entry entry = { .in_graph = true };

	kft_plan_entry(KFT_PATH_HOOK, probe->writer, probe->site, probe->call, &entry);
	if (likely(kft_reserve(probe->writer, kft_entry_size(probe->site, &entry), &entry.res)))
		kft_put_entry(KFT_PATH_HOOK, probe->writer, probe->site, probe->call, nesting, &entry);
	return entry.res.ticks;
}

/* KFT_PATH_HOOK for a call that will return into the stub as it is. Returns false to give it up. */
static __always_inline bool kft_nest_tail_call(struct kft_probe *probe)
{
	struct kft_open_call *top = probe->scope->top, *open = top + 1;
	struct kft_call call = *probe->call;
	struct kft_probe skipped = *probe;

	kft_call_skip_stub(&call);
	skipped.call = &call;
	if (unlikely(top >= probe->scope->last || kft_frame_addr(&call) - top->frame > KFT_HOOK_STUB ||
		     !kft_is_plain_caller(call.caller)))
		return false;
	open->frame = kft_frame_addr(&call) - KFT_HOOK_STUB;
	open->func = probe->site->func_word;
	open->room = top->room;
	open->call_flags = open->nesting >> 16 | KFT_CALL_TAIL;
	open->flags = KFT_PLAIN_TAIL;
	open->ticks = kft_record_call(&skipped, open->nesting | KFT_CALL_TAIL << 16);
	barrier();
	WRITE_ONCE(probe->scope->top, open);
	return true;
}

/* KFT_PATH_HOOK for any other call. Returns false if it has to give the call up. */
static __always_inline bool kft_nest_hooked(struct kft_probe *probe)
{
	const struct kft_writer *writer = probe->writer;
	struct kft_open_call *open = probe->scope->top + 1;
	bool may_wrap = probe->site->fast_paths & KFT_PATH_WRAP && !kft_site_may_be_shared();
	u32 size = may_wrap ? kft_wrap_size(probe->call) : KFT_CANNOT_WRAP;
	bool wraps = size <= open[-1].room, is_timed = !wraps && writer->state & KFT_STATE_INTERRUPT;
	u64 start = 0, ticks;

	/* A size above KFT_CANNOT_WRAP has yet to be learnt. */
	if (unlikely(!kft_nests_plainly(probe, open - 1) || size > KFT_CANNOT_WRAP ||
		     kft_open_hook(open - 1) == KFT_HOOK_NONE ||
		     !kft_is_plain_caller(probe->call->caller)))
		return false;
	if (!wraps && (!kft_may_use_kretprobe() ||
		       (KFT_KRETPROBE_TAKES_LOCKS && writer->state & KFT_STATE_IRQS_OFF) ||
		       (is_timed && !kft_throttle_has_credit(writer->cpu, &start))))
		return false;

	ticks = kft_record_call(probe, kft_plain_nesting(probe, open));
	open->func = probe->site->func_word;
	if (wraps) {
		open->frame = kft_frame_addr(probe->call);
		open->ticks = ticks;
		open->room = open[-1].room - size;
		kft_wrap_prepare(probe->fregs, size);
		kft_wrap_call(probe);
	} else {
		kft_push_unwrapped(probe, open, ticks);
	}
	barrier();
	WRITE_ONCE(probe->scope->top, open);
	/* The return will take as long again. */
	if (is_timed)
		kft_throttle_spend(writer->cpu, 2 * (kft_counter_ticks() - start));
	return true;
}

#endif /* KFT_PROBE_NESTING_H */
