/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernel versions. The module is written for the newest kernel, and
 * this file fills in what an older one lacks. The build includes it before every source. The
 * KFT_HAVE_* macros come from the feature tests in compat/probes.c.
 */
#ifndef KFT_COMPAT_H
#define KFT_COMPAT_H

#include <linux/version.h>

/* Older kernels have never been tried. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 10, 0)
#error "kftrace needs Linux 5.10 or later"
#endif

#include <linux/ftrace.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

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

#ifndef TASK_SIZE_MAX
#define TASK_SIZE_MAX TASK_SIZE
#endif

#ifndef IRQ_WORK_INIT
#define IRQ_WORK_INIT(function) { .func = (function) }
#endif

#ifndef try_cmpxchg_local
#define try_cmpxchg_local(pointer, old, new) (cmpxchg_local(pointer, *(old), new) == *(old))
#endif

/* The type of task_newtask's flags. It must be exact if the kernel checks indirect calls. */
#ifdef KFT_HAVE_CLONE_FLAGS_64
#define kft_clone_flags u64
#else
#define kft_clone_flags unsigned long
#endif

/* The parameters of the tracepoint sched_process_exit, which must be exact too. */
#ifdef KFT_HAVE_EXIT_GROUP_DEAD
#define kft_exit_parameters struct task_struct *task, bool group_dead
#else
#define kft_exit_parameters struct task_struct *task
#endif

/* The same for sched_switch. */
#ifdef KFT_HAVE_SWITCH_PREV_STATE
#define kft_switch_parameters \
	bool preempt, struct task_struct *prev, struct task_struct *next, unsigned int prev_state
#else
#define kft_switch_parameters bool preempt, struct task_struct *prev, struct task_struct *next
#endif

/* The same for the tracepoints of work items and timers. */
#ifdef KFT_HAVE_UNSIGNED_WORK_CPU
#define kft_work_cpu unsigned int
#else
#define kft_work_cpu int
#endif

#ifdef KFT_HAVE_TIMER_START_FLAGS
#define kft_timer_start_parameters struct timer_list *timer, unsigned long due, unsigned int flags
#else
#define kft_timer_start_parameters struct timer_list *timer, unsigned long due
#endif

#ifdef KFT_HAVE_HRTIMER_WAS_ARMED
#define kft_hrtimer_start_parameters struct hrtimer *timer, enum hrtimer_mode mode, bool was_armed
#else
#define kft_hrtimer_start_parameters struct hrtimer *timer, enum hrtimer_mode mode
#endif

#ifdef KFT_HAVE_HRTIMER_NOW_BY_VALUE
#define kft_hrtimer_now ktime_t
#else
#define kft_hrtimer_now ktime_t *
#endif

#ifndef KFT_HAVE_HRTIMER_SETUP
#define hrtimer_setup(timer, callback, clock, mode) \
	(hrtimer_init(timer, clock, mode), (timer)->function = (callback))
#endif

#ifdef KFT_HAVE_HRTIMER_BASES_H
#include <linux/hrtimer_bases.h>
#endif

#ifdef KFT_HAVE_PREEMPTIBLE_TRACEPOINTS
#define KFT_TRACEPOINTS_DISABLE_PREEMPTION 0
#else
#define KFT_TRACEPOINTS_DISABLE_PREEMPTION 1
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

/* Whether synchronize_rcu_tasks_rude() goes through a thread, which sleeps between its rounds. */
#ifdef KFT_HAVE_CALL_RCU_TASKS_RUDE
#define KFT_RUDE_RCU_IS_SLOW 1
#else
#define KFT_RUDE_RCU_IS_SLOW 0
#endif

/* The state of the CPU and of the task. */

/* The preempt count, with KFT_NO_RESCHED set unless a reschedule is due. x86 keeps it so. */
#if defined(CONFIG_X86_64) && defined(CONFIG_HAS_SEPARATE_PREEMPT_RESCHED_BITS)
typedef u64 kft_preempt_t;
#else
typedef u32 kft_preempt_t;
#endif

#define KFT_NO_RESCHED	((kft_preempt_t)1 << (BITS_PER_TYPE(kft_preempt_t) - 1))

#ifdef KFT_HAVE_PCPU_HOT
#define kft_raw_preempt_count() ((kft_preempt_t)raw_cpu_read(pcpu_hot.preempt_count))
#elif defined(CONFIG_X86_64)
#define kft_raw_preempt_count() ((kft_preempt_t)raw_cpu_read(__preempt_count))
#else
#define kft_raw_preempt_count() (preempt_count() | (tif_need_resched() ? 0 : KFT_NO_RESCHED))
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

/* The bits of task_struct.trace_recursion that each stand for one preempt_disable(). */
#ifndef KFT_HAVE_TRACE_RECURSION_H
#define KFT_RECURSION_LOCKS	GENMASK(9, 0)
#else
#include <linux/trace_recursion.h>
#ifdef KFT_HAVE_ONE_TRANSITION_BIT
#define KFT_RECURSION_LOCKS	(GENMASK(TRACE_INTERNAL_SIRQ_BIT, 0) | BIT(TRACE_TRANSITION_BIT))
#else
#define KFT_RECURSION_LOCKS	GENMASK(TRACE_INTERNAL_TRANSITION_BIT, 0)
#endif
#endif

/*
 * Reads a word of the kernel's memory into *@word, or goes to @label. A fault at such an address
 * never sleeps, so no pagefault_disable() is needed. arm64 has the inline form from 5.11.
 */
#ifdef __get_kernel_nofault
#define kft_get_kernel_word(word, address, label) __get_kernel_nofault(word, address, u64, label)
#else
#define kft_get_kernel_word(word, address, label) ({ goto label; })
#endif

/* A task's mappings and their files. */

#ifdef KFT_HAVE_VMA_MAPLE_TREE
#define KFT_VMAS_IN_MAPLE_TREE 1
#else
#define KFT_VMAS_IN_MAPLE_TREE 0
#endif

#ifndef KFT_HAVE_INODE_GET_MTIME
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif

#ifndef KFT_HAVE_FILE_USER_PATH
#define file_user_path(file) (&(file)->f_path)
#endif

#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif

/* Whether the current task keeps all other writers out of @sem. */
static inline bool kft_is_writer_of(struct rw_semaphore *sem)
{
#ifndef CONFIG_PREEMPT_RT
	/* Bit 0 marks a reader, and the next two are hints for spinning. */
	return (atomic_long_read(&sem->owner) & ~6UL) == (unsigned long)current;
#elif defined(__RWBASE_INITIALIZER)
	/* Only this task can store itself there, so a race does not change the answer. */
	return ((long)data_race(sem->rwbase.rtmutex.owner) & ~1L) == (long)current;
#else
	return false;
#endif
}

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

/* Tracepoints. */

/* An instance can be limited to some systems of events from 6.8. */
#ifdef KFT_HAVE_INSTANCE_SYSTEMS
#define kft_trace_array_get(name, systems) trace_array_get_by_name(name, systems)
#else
#define kft_trace_array_get(name, systems) trace_array_get_by_name(name)
#endif

/* Whether a system call's events reach ftrace's exporters. No header shows it. */
#define KFT_SYSCALL_EVENTS_ARE_EXPORTED (LINUX_VERSION_CODE >= KERNEL_VERSION(5, 19, 0))

/* Whether printk() itself hits the tracepoint "console". It does wherever that is exported. */
#ifdef KFT_HAVE___TRACEPOINT_CONSOLE
#define KFT_CONSOLE_TRACED_AT_PRINTK 1
#else
#define KFT_CONSOLE_TRACED_AT_PRINTK 0
#endif

/* Return hooks. */

/* Whether ftrace calls a site's only callback directly. If not, every site looks shared. */
#if defined(CONFIG_X86_64) || defined(CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS)
#define KFT_FTRACE_CALLS_DIRECTLY 1
#else
#define KFT_FTRACE_CALLS_DIRECTLY 0
#endif

/*
 * Until 5.10, a kretprobe takes spinlocks at each call. KFT_KRETPROBE_LOCKS adds those
 * functions to the blacklist, or they would show as callees of every hooked function.
 * KFT_KRETPROBE_LOCKERS names the functions that call others while they hold such a lock.
 */
#if !defined(KFT_HAVE_KRETPROBE_HOLDER) && defined(CONFIG_KRETPROBES)
#define KFT_KRETPROBE_TAKES_LOCKS 1
#define KFT_KRETPROBE_LOCKS "_raw_spin_lock_irqsave*", "_raw_spin_unlock_irqrestore", \
			    "_raw_spin_lock", "_raw_spin_unlock", "*queued_spin_*",
#else
#define KFT_KRETPROBE_TAKES_LOCKS 0
#define KFT_KRETPROBE_LOCKS
#endif
#define KFT_KRETPROBE_LOCKERS \
	"__kretprobe_trampoline_handler", "kprobe_flush_task", "pre_handler_kretprobe"

/*
 * Whether the running code was called by another tracer's ftrace callback, which may be a kprobe's.
 * On x86, a kretprobe's return makes the kernel forget that kprobe. Linux 5.10 cannot tell.
 */
#if defined(CONFIG_X86_64) && defined(KFT_HAVE_TRACE_RECURSION_H)
#define kft_in_other_callback() \
	(unlikely(current->trace_recursion) && \
	 trace_recursion_test(TRACE_FTRACE_START + trace_get_context_bit()))
#else
#define kft_in_other_callback() false
#endif

/* About how much memory a kretprobe takes that has room for @calls of @size bytes each. */
static inline u64 kft_return_pool_bytes(u32 calls, u32 size)
{
#ifdef KFT_HAVE_OBJPOOL_H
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
 * Whether the kernel has paused graph tracing because the current task's calls may never
 * return, as on the way into firmware that powers the CPU down.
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
