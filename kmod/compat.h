/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernel versions. The module is written for the newest kernel, and
 * this file fills in what an older one lacks. The build includes it before every source. The
 * KFT_HAVE_* macros come from the feature tests in compat/probes.c.
 */
#ifndef KFT_COMPAT_H
#define KFT_COMPAT_H

#include <linux/version.h>

/* This is the only test of the version number. Older kernels have never been tried. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 10, 0)
#error "kftrace needs Linux 5.10 or later"
#endif

#include <linux/ftrace.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/sched.h>

#include "probed.h"

/* An older kernel has the contents of these headers in kernel.h, or not at all. */
#ifdef KFT_HAVE_HEX_H
#include <linux/hex.h>
#endif
#ifdef KFT_HAVE_PANIC_NOTIFIER_H
#include <linux/panic_notifier.h>
#endif
#ifdef KFT_HAVE_BUILDID_H
#include <linux/buildid.h>
#else
#define BUILD_ID_SIZE_MAX 20
#endif

#ifndef IRQ_WORK_INIT
#define IRQ_WORK_INIT(function) { .func = (function) }
#endif

/* The type of task_newtask's flags. It must be exact if the kernel checks indirect calls. */
#ifdef KFT_HAVE_CLONE_FLAGS_64
#define kft_clone_flags u64
#else
#define kft_clone_flags unsigned long
#endif

/*
 * KFT_DEFINE_SYSCORE() defines a struct syscore called @name. kft_syscore_data is the parameter
 * list of its operations.
 */
#ifdef KFT_HAVE_SYSCORE_DATA
#define kft_syscore_data	void *data
#define KFT_DEFINE_SYSCORE(name, on_suspend, on_resume) \
	static const struct syscore_ops name##_ops = { \
		.suspend = on_suspend, .resume = on_resume \
	}; \
	static struct syscore name = { .ops = &name##_ops }
#else
#define kft_syscore_data	void
#define KFT_DEFINE_SYSCORE(name, on_suspend, on_resume) \
	static struct syscore_ops name = { .suspend = on_suspend, .resume = on_resume }
#define register_syscore	register_syscore_ops
#define unregister_syscore	unregister_syscore_ops
#endif

/* A module's read-only data, its ELF notes included. */
#ifdef KFT_HAVE_MODULE_MEMORY
#define kft_module_rodata(module)	((module)->mem[MOD_RODATA].base)
#define kft_module_rodata_size(module)	((module)->mem[MOD_RODATA].size)
#else
#define kft_module_rodata(module)	((module)->core_layout.base)	/* with its text first */
#define kft_module_rodata_size(module)	((module)->core_layout.ro_size)
#endif

/* The state of the CPU and of the task. */

#ifdef KFT_HAVE_PCPU_HOT
#define kft_raw_preempt_count() ((u32)raw_cpu_read(pcpu_hot.preempt_count))
#elif defined(CONFIG_HAS_SEPARATE_PREEMPT_RESCHED_BITS)
#define kft_raw_preempt_count() raw_cpu_read(__preempt_count)	/* 64 bits wide */
#else
#define kft_raw_preempt_count() ((u32)raw_cpu_read(__preempt_count))
#endif

#ifdef KFT_HAVE_MIGRATION_DISABLED
#define kft_migration_disabled() (current->migration_disabled)
#else
#define kft_migration_disabled() 0
#endif

/* Whether irq_exit_rcu(), after an interrupt of kernel code, runs on that code's stack. */
#ifdef KFT_HAVE_IRQ_EXIT_ON_IRQ_STACK
#define KFT_IRQS_END_ON_TASK_STACK 0
#else
#define KFT_IRQS_END_ON_TASK_STACK 1
#endif

#ifndef KFT_HAVE_CONTEXT_LEVEL
#define interrupt_context_level() (in_nmi() ? 3 : in_irq() ? 2 : in_serving_softirq() ? 1 : 0)
#endif

/*
 * KFT_RECURSION_LOCKS has the bits of task_struct.trace_recursion that each stand for one
 * preempt_disable(). KFT_CALLBACK_LOCKS has those of them that a callback sets itself; ftrace
 * sets the others when several callbacks share a site.
 */
#ifndef KFT_HAVE_TRACE_RECURSION_H
#define KFT_RECURSION_LOCKS	GENMASK(9, 0)
#define KFT_CALLBACK_LOCKS	0
#else
#include <linux/trace_recursion.h>
#define KFT_CALLBACK_LOCKS	(BIT(TRACE_INTERNAL_BIT) - 1)
#ifdef KFT_HAVE_ONE_TRANSITION_BIT
#define KFT_RECURSION_LOCKS	(GENMASK(TRACE_INTERNAL_SIRQ_BIT, 0) | BIT(TRACE_TRANSITION_BIT))
#else
#define KFT_RECURSION_LOCKS	GENMASK(TRACE_INTERNAL_TRANSITION_BIT, 0)
#endif
#endif

/* ftrace's callbacks. */

/* struct ftrace_regs became opaque in 6.13, and in some 6.12.y. */
#ifndef arch_ftrace_regs
#define arch_ftrace_regs(fregs) (fregs)
#endif

#ifdef KFT_HAVE_FTRACE_REGS
#define kft_ftrace_pt_regs(fregs) (&arch_ftrace_regs(fregs)->regs)
#else
#define ftrace_regs pt_regs
#define kft_ftrace_pt_regs(fregs) (fregs)
#endif

/* The flags of an ftrace_ops whose callback gets the arguments and guards itself. */
#ifdef CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS
#define KFT_OPS_FL_REGS 0
#elif defined(KFT_HAVE_RECURSION_SAFE)
#define KFT_OPS_FL_REGS (FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_RECURSION_SAFE)
#else
#define KFT_OPS_FL_REGS FTRACE_OPS_FL_SAVE_REGS
#endif

#ifndef KFT_HAVE_FTRACE_FREE_FILTER
/* @ops must not be registered. Emptying its filter is enough, as an empty one takes no memory. */
#define ftrace_free_filter(ops) ((void)ftrace_set_filter(ops, NULL, 0, 1))
#endif

/* Return hooks. */

#if defined(CONFIG_FPROBE) && defined(KFT_HAVE_FPROBE_ON_FGRAPH)
#define KFT_FPROBE				1
#define KFT_FPROBE_ON_FGRAPH			1
#define kft_fprobe_regs				struct ftrace_regs
#define kft_call_from_fprobe			kft_call_from_ftrace
#define kft_fprobe_make_room(fprobe, calls)	((void)(calls))
#elif defined(CONFIG_FPROBE) && defined(KFT_HAVE_FPROBE_ON_RETHOOK)
#define KFT_FPROBE				1
#define KFT_FPROBE_ON_FGRAPH			0
#define kft_fprobe_regs				struct pt_regs
#define kft_call_from_fprobe			kft_call_from_regs
#define kft_fprobe_make_room(fprobe, calls)	((fprobe)->nr_maxactive = (calls))
#else
#define KFT_FPROBE				0
#define KFT_FPROBE_ON_FGRAPH			0
#endif

#if KFT_FPROBE
#include <linux/delay.h>
#include <linux/fprobe.h>

/* On fgraph, some kernels allocate in order to unregister, and change nothing if they cannot. */
static inline int kft_unregister_fprobe(struct fprobe *fprobe)
{
	int err, tries = 100;

	while ((err = unregister_fprobe(fprobe)) == -ENOMEM && --tries)
		msleep(100);
	return err;
}

/* Linux 6.7 gives the handlers of a registered fprobe no room for their data. */
static inline bool kft_fprobe_is_sound(const struct fprobe *fprobe)
{
#if !KFT_FPROBE_ON_FGRAPH && defined(KFT_HAVE_RETHOOK_POOL)
	return fprobe->rethook->pool.obj_size >= fprobe->entry_data_size;
#else
	return true;
#endif
}
#endif

/*
 * Until 5.10, a kretprobe takes spinlocks at each call. KFT_KRETPROBE_LOCKS adds those
 * functions to the blacklist, or they would show as callees of every hooked function.
 */
#if !defined(KFT_HAVE_KRETPROBE_HOLDER) && defined(CONFIG_KRETPROBES)
#define get_kretprobe(instance) READ_ONCE((instance)->rp)
#define KFT_KRETPROBE_LOCKS "_raw_spin_lock_irqsave*", "_raw_spin_unlock_irqrestore", \
			    "_raw_spin_lock", "_raw_spin_unlock", "recycle_rp_inst",
#else
#define KFT_KRETPROBE_LOCKS
#endif

/*
 * Until 5.13, a fetch that faults in a kprobe's handler is counted as a missed call, and this
 * fault handler takes that back. Registering a kretprobe clears its fault handler, so
 * kft_kprobe_allow_faults() must come after that.
 */
#ifdef KFT_HAVE_KPROBE_FAULT_HANDLER
#include <linux/kprobes.h>

static inline int kft_kprobe_uncount_fault(struct kprobe *kprobe, struct pt_regs *regs, int trap)
{
	if (kprobe->nmissed)
		kprobe->nmissed--;
	return 0;
}

#define kft_kprobe_allow_faults(kprobe) ((kprobe)->fault_handler = kft_kprobe_uncount_fault)
#else
#define kft_kprobe_allow_faults(kprobe) ((void)(kprobe))
#endif

/* About how much memory the kernel takes for a hook with room for @calls of @size bytes each. */
static inline u64 kft_return_pool_bytes(u32 calls, u32 size)
{
#ifdef KFT_HAVE_RETHOOK_POOL
	/* Each CPU has a share of the objects, and a ring that could point to them all. */
	u64 slot = SMP_CACHE_BYTES + roundup_pow_of_two(calls) * sizeof(void *) +
		   (u64)DIV_ROUND_UP(calls, num_possible_cpus()) * size;

	return num_possible_cpus() * PAGE_ALIGN(slot);
#else
	return (u64)calls * roundup_pow_of_two(size);
#endif
}

/* Every name that the trampoline of kretprobes and of rethook has had, the newest first. */
#define KFT_RETURN_TRAMPOLINES \
	"arch_rethook_trampoline", "__kretprobe_trampoline", "kretprobe_trampoline"

/*
 * Whether the call whose entry handler is running may have its return hooked. fgraph keeps
 * hooked calls on a shadow stack of 492 usable words for each task. Once that is full, it calls
 * no handler and counts no miss. The last words are therefore left free, so that the entry
 * handlers still run for deeper calls and for the interrupts that land on them.
 */
static __always_inline bool kft_return_has_room(void)
{
#if KFT_FPROBE_ON_FGRAPH
	return current->curr_ret_stack < 492 - 48;
#else
	return true;
#endif
}

/*
 * Whether the kernel has paused graph tracing because the current task's calls may never
 * return, as on the way into firmware that powers the CPU down. An fprobe on fgraph sees no
 * call meanwhile.
 */
static __always_inline bool kft_graph_is_paused(void)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	return atomic_read(&current->tracing_graph_pause);
#else
	/* This kernel does not tell, so assume it of every call by arm64's idle task. */
	return IS_ENABLED(CONFIG_ARM64) && is_idle_task(current);
#endif
}

/* Whether any tracer may have replaced a return address on the current task's stack. */
static __always_inline bool kft_has_hooked_returns(void)
{
	const struct task_struct *task __maybe_unused = current;

#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	if (unlikely(task->curr_ret_depth >= 0) && task->ret_stack)
		return true;
#endif
#ifdef CONFIG_RETHOOK
	if (task->rethooks.first)
		return true;
#endif
#if defined(CONFIG_KRETPROBE_ON_RETHOOK) || !defined(CONFIG_KRETPROBES)
	return false;
#elif defined(KFT_HAVE_KRETPROBE_INSTANCES)
	return task->kretprobe_instances.first;
#else
	return true;
#endif
}

#endif /* KFT_COMPAT_H */
