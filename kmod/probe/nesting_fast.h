/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fast forms of kft_nest_call(). They handle a call that only has to be recorded, hooked and
 * pushed onto the scope that its CPU remembers.
 */
#ifndef KFT_PROBE_NESTING_FAST_H
#define KFT_PROBE_NESTING_FAST_H

#include "nesting.h"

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
	if (unlikely(probe->site->flags & KFT_SITE_ROOT) && !(u16)open->entry.nesting) {
		open->entry.nesting |= KFT_CALL_ROOT << 16;
		probe->writer->state |= KFT_STATE_OUTERMOST;
	}
	return open->entry.nesting;
}

/* KFT_PATH_WRAP. Returns false if it has to give the call up. */
static __always_inline bool kft_nest_wrapped(struct kft_probe *probe)
{
	struct kft_open_call *top = probe->scope->top, *open = kft_scope_slot(top);
	u32 size = kft_wrap_size(probe->call), room;
	struct kft_entry entry = { .in_graph = true };

	if (unlikely(!kft_nests_plainly(probe, top) || check_sub_overflow(top->room, size, &room)))
		return false;
	OPTIMIZER_HIDE_VAR(open);	/* or the compiler keeps @top as well */
	open->frame = kft_frame_addr(probe->call);
	open->room = room;
	kft_wrap_prepare(probe->fregs, size);
	kft_plan_entry(KFT_PATH_WRAP, probe->writer, probe->site, probe->call, &entry);
	if (unlikely(!kft_reserve_entry_fast(probe->writer->cpu, probe->site, &entry)))
		return false;

	open->ticks = entry.res.ticks;
	kft_plain_nesting(probe, open);
	barrier();
	kft_reload_call(probe);
	kft_put_entry(KFT_PATH_WRAP, probe->writer, probe->site, probe->call, 0, &entry,
		      &open->entry);
	kft_scope_push(probe->scope, open);
	kft_wrap_call(probe);
	probe->end = entry.res.end;
	return true;
}

static __always_inline void kft_push_unwrapped(const struct kft_probe *probe,
					       struct kft_open_call *open)
{
	struct kft_return_data *data = kft_hook_by_kretprobe(probe);

	open->frame = kft_frame_addr(probe->call) - (data ? KFT_HOOK_KRETPROBE : KFT_HOOK_NONE);
	open->room = data ? open[-1].room : 0;
	if (unlikely(!data))
		return;
	data->func = kft_path_func(KFT_PATH_HOOK, probe->site);
	data->ticks = open->ticks;
	data->frame_addr = kft_frame_addr(probe->call);
	data->nesting = open->entry.nesting;
	data->flags = KFT_RETURN_WANTS_EXIT | KFT_RETURN_PLAIN;
}

static __always_inline void kft_record_call(const struct kft_probe *probe,
					    struct kft_open_call *open, u32 nesting)
{
	struct kft_entry entry = { .in_graph = true };

	kft_plan_entry(KFT_PATH_HOOK, probe->writer, probe->site, probe->call, &entry);
	if (likely(kft_reserve(probe->writer, kft_entry_size(probe->site, &entry), &entry.res)))
		kft_put_entry(KFT_PATH_HOOK, probe->writer, probe->site, probe->call, nesting,
			      &entry, NULL);
	open->ticks = entry.res.ticks;
	kft_keep_entry(&open->entry, KFT_REC_CALL, probe->writer, probe->site, probe->call);
}

/* KFT_PATH_HOOK for a call that will return into the stub as it is. Returns false to give it up. */
static __always_inline bool kft_nest_tail_call(struct kft_probe *probe)
{
	struct kft_open_call *top = probe->scope->top, *open = kft_scope_slot(top);
	struct kft_call call = *probe->call;
	struct kft_probe skipped = *probe;

	kft_call_skip_stub(&call);
	skipped.call = &call;
	if (unlikely(top >= probe->scope->last ||
		     kft_frame_addr(&call) - top->frame > KFT_HOOK_STUB ||
		     !kft_is_plain_caller(call.caller)))
		return false;
	open->frame = kft_frame_addr(&call) - KFT_HOOK_STUB;
	open->room = top->room;
	open->call_flags = open->entry.nesting >> 16 | KFT_CALL_TAIL;
	open->flags = KFT_PLAIN_TAIL;
	kft_record_call(&skipped, open, open->entry.nesting | KFT_CALL_TAIL << 16);
	kft_scope_push(probe->scope, open);
	return true;
}

/* KFT_PATH_HOOK for any other call. Returns false if it has to give the call up. */
static __always_inline bool kft_nest_hooked(struct kft_probe *probe)
{
	const struct kft_writer *writer = probe->writer;
	struct kft_open_call *open = kft_scope_slot(probe->scope->top);
	bool may_wrap = probe->site->fast_paths & KFT_PATH_WRAP && !kft_site_may_be_shared();
	u32 size = may_wrap ? kft_wrap_size(probe->call) : KFT_CANNOT_WRAP;
	bool wraps = size <= open[-1].room;
	bool is_timed = !wraps && writer->state & KFT_STATE_INTERRUPT;
	u64 start = 0;

	/* A size above KFT_CANNOT_WRAP has yet to be learnt. */
	if (unlikely(!kft_nests_plainly(probe, open - 1) || size > KFT_CANNOT_WRAP ||
		     kft_open_hook(open - 1) == KFT_HOOK_NONE ||
		     !kft_is_plain_caller(probe->call->caller)))
		return false;
	/* A thread that injects idle time becomes an idle task while its scope is open. */
	if (!wraps && (!kft_may_use_kretprobe() ||
		       (!probe->scope->level && is_idle_task(current)) ||
		       (KFT_KRETPROBE_TAKES_LOCKS && writer->state & KFT_STATE_IRQS_OFF) ||
		       (is_timed && !kft_throttle_has_credit(writer->cpu, &start))))
		return false;

	kft_record_call(probe, open, kft_plain_nesting(probe, open));
	if (wraps) {
		open->frame = kft_frame_addr(probe->call);
		open->room = open[-1].room - size;
		kft_wrap_prepare(probe->fregs, size);
		kft_wrap_call(probe);
	} else {
		kft_push_unwrapped(probe, open);
	}
	kft_scope_push(probe->scope, open);
	/* The return will take as long again. */
	if (is_timed)
		kft_throttle_spend(writer->cpu, 2 * (kft_counter_ticks(writer->cpu) - start));
	return true;
}

#endif /* KFT_PROBE_NESTING_FAST_H */
