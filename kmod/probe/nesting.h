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

/* A call that needs more of its caller's frame copied than this gets the kretprobe. */
#define KFT_COPY_MAX	512

/* The slow path. */
void kft_nest_call(struct kft_probe *probe);

/*
 * Whether a call that the preempt count shows to be a task's may be an interrupt's after all.
 * The first and last functions of an interrupt run with such a count, and with interrupts off.
 */
static __always_inline bool kft_may_be_irq_code(const struct kft_call *call, u32 state)
{
	return (state & (KFT_STATE_INTERRUPT | KFT_STATE_IRQS_OFF)) == KFT_STATE_IRQS_OFF &&
	       (KFT_IRQS_END_ON_TASK_STACK || !kft_on_task_stack(call->sp));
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

static __always_inline void kft_wrap_call(const struct kft_probe *probe, u32 copy_size)
{
	kft_wrap(probe->fregs, probe->call, copy_size);
	local64_inc(&probe->writer->cpu->counters[KFT_CALLS_WRAPPED]);
}

/* The fast path, which wraps the call. Returns false if it has to give the call up. */
static __always_inline bool kft_nest_call_fast(struct kft_probe *probe)
{
	struct kft_scope *scope = probe->scope;
	struct kft_open_call *top = scope->top;
	unsigned long frame_addr = kft_frame_addr(probe->call);
	u32 copy_size = kft_wrap_copy_size(probe->call), nesting = top->nesting;

	if (unlikely(top >= scope->last || top->frame <= frame_addr || copy_size > KFT_COPY_MAX ||
		     copy_size >= top->room))
		return false;
	if (likely(top != scope->calls)) {
		nesting = (nesting & ~((KFT_CALL_ROOT | KFT_CALL_TAIL) << 16)) + 1;
	} else {
		scope->root_ip = probe->site->ip;
		if (probe->site->flags & KFT_SITE_ROOT) {
			nesting |= KFT_CALL_ROOT << 16;
			probe->writer->state |= KFT_STATE_OUTERMOST;
		}
	}
	/* Nothing reads these until @scope->top has moved. */
	top[1].frame = frame_addr;
	top[1].func = probe->site->func_word;
	top[1].nesting = nesting;
	top[1].room = top->room - copy_size - KFT_STUB_FRAME;

	if (unlikely(!kft_record_entry(KFT_PATH_WRAP, probe, nesting)))
		return false;
	top[1].ticks = probe->ticks;
	barrier();
	WRITE_ONCE(scope->top, top + 1);
	kft_wrap_call(probe, copy_size);
	return true;
}

#endif /* KFT_PROBE_NESTING_H */
