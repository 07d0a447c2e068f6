/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of kft_probe_call() for a site with KFT_SITE_SCOPED. It finds the calls that this
 * one is made beneath, applies roots, max_graph_depth and max_calls, records the entry with
 * its depth, hooks its return, and pushes the call onto its task's scope. nesting.c has the slow
 * path and nesting_fast.h the fast ones. This file has what they share.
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
static __always_inline bool kft_call_is_irq_code(const struct kft_writer *writer,
						 struct kft_call call)
{
	if (KFT_IRQS_END_ON_TASK_STACK && !(writer->state & KFT_STATE_IRQS_OFF))
		return false;
	return !kft_on_task_stack(call.sp) ||
	       (KFT_IRQS_END_ON_TASK_STACK &&
		kft_call_is_beneath(&call, kft_sites_live()->irq_exits,
				    &kft_scratch(writer)->stack));
}

/* The levels whose scopes are being changed by the code that @writer has interrupted. */
static __always_inline u8 kft_busy_levels(const struct kft_writer *writer)
{
	return READ_ONCE(writer->cpu->busy_levels) | kft_nest_levels(writer->nest);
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
	return IS_ENABLED(CONFIG_KRETPROBES) && kft_arch_allows_kretprobe() &&
	       !kft_in_other_callback();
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

#endif /* KFT_PROBE_NESTING_H */
