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

static __always_inline void kft_wrap_call(const struct kft_probe *probe, u32 size)
{
	kft_wrap(probe->fregs, probe->call, size);
	local64_inc(&probe->writer->cpu->counters[KFT_CALLS_WRAPPED]);
}

/* The fast path, which wraps the call. Returns false if it has to give the call up. */
static __always_inline bool kft_nest_call_fast(struct kft_probe *probe)
{
	struct kft_scope *scope = probe->scope;
	struct kft_open_call *top = scope->top;
	const struct kft_site *site = probe->site;
	unsigned long frame_addr = kft_frame_addr(probe->call);
	u32 size = kft_wrap_size(probe->call), room, nesting;
	struct kft_entry entry = { .in_graph = true };

	if (unlikely(top >= scope->last || frame_addr >= top->frame || frame_addr < scope->floor ||
		     check_sub_overflow(top->room, size, &room)))
		return false;
	/* Nothing reads the next call's place until @scope->top has moved. */
	top[1].frame = frame_addr;
	top[1].room = room;
	kft_plan_entry(KFT_PATH_WRAP, probe->writer, site, probe->call, &entry);
	if (unlikely(!kft_reserve_entry_fast(probe->writer->cpu, site, &entry)))
		return false;
	kft_reload_call(probe);
	kft_wrap_call(probe, size);
	probe->end = entry.res.end;

	nesting = top[1].nesting;
	if (top == scope->calls) {
		nesting = top->nesting;
		scope->root_ip = site->ip;
		if (site->flags & KFT_SITE_ROOT) {
			nesting |= KFT_CALL_ROOT << 16;
			probe->writer->state |= KFT_STATE_OUTERMOST;
		}
		top[1].nesting = nesting;
	}
	top[1].ticks = entry.res.ticks;
	top[1].func = site->func_word;
	/* Until the ring is left, only the unwinders look at the scope, and not at wrapped calls. */
	scope->top = top + 1;
	kft_put_entry(KFT_PATH_WRAP, probe->writer, site, probe->call, nesting, &entry);
	return true;
}

#endif /* KFT_PROBE_NESTING_H */
