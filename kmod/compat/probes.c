// SPDX-License-Identifier: GPL-2.0
/*
 * Feature tests of the kernel's headers. This file is not part of the module: probes.mk
 * compiles it once for each PROBE_NAME, and defines KFT_HAVE_NAME if that succeeds. Version
 * numbers would not do, since distributions backport. The comments give the mainline versions
 * that have each feature.
 */
#include <linux/build_bug.h>
#include <linux/types.h>

#define HAS_MEMBER(type, member)	static_assert(sizeof(((type *)0)->member) > 0)
#define HAS_TYPE(thing, ...)		static_assert(__same_type(thing, __VA_ARGS__))

#ifdef PROBE_TRACE_RECURSION_H	/* 5.11 */
#include <linux/kernel.h>
#include <linux/sched.h>
#include <linux/trace_recursion.h>
#endif

#ifdef PROBE_BUILDID_H	/* 5.12 */
#include <linux/kernel.h>
#include <linux/buildid.h>
#endif

#ifdef PROBE_PANIC_NOTIFIER_H	/* 5.14 */
#include <linux/kernel.h>
#include <linux/panic_notifier.h>
#endif

#ifdef PROBE_HEX_H	/* 6.4 */
#include <linux/kernel.h>
#include <linux/hex.h>
#endif

#ifdef PROBE_FTRACE_REGS	/* 5.11 */
#include <linux/ftrace.h>
HAS_TYPE(ftrace_func_t, void (*)(unsigned long, unsigned long, struct ftrace_ops *,
				 struct ftrace_regs *));
#endif

#ifdef PROBE_RECURSION_SAFE	/* until 5.10 */
#include <linux/ftrace.h>
static_assert(FTRACE_OPS_FL_RECURSION_SAFE != 0);
#endif

#ifdef PROBE_ONE_TRANSITION_BIT	/* 5.11 to 5.14, and RHEL 9 */
#include <linux/sched.h>
#include <linux/trace_recursion.h>
static_assert(TRACE_TRANSITION_BIT > 0);
#endif

#ifdef PROBE_MIGRATION_DISABLED	/* 5.11 */
#include <linux/sched.h>
HAS_MEMBER(struct task_struct, migration_disabled);
#endif

#ifdef PROBE_PCPU_HOT		/* 6.2 to 6.14 on x86 */
#include <linux/preempt.h>
static_assert(sizeof(pcpu_hot.preempt_count) > 0);
#endif

#ifdef PROBE_IRQ_EXIT_ON_IRQ_STACK	/* 5.12 on x86 */
#include <linux/interrupt.h>
#include <asm/irq_stack.h>
static_assert(sizeof(ASM_CALL_SYSVEC) > 1);
#endif

#ifdef PROBE_KRETPROBE_HOLDER	/* 5.11 */
#include <linux/kprobes.h>
static_assert(sizeof(get_kretprobe(NULL)) > 0);
#endif

#ifdef PROBE_KRETPROBE_INSTANCES	/* 5.11, where kretprobes are not built on rethook */
#include <linux/sched.h>
HAS_MEMBER(struct task_struct, kretprobe_instances);
#endif

#ifdef PROBE_VMA_MAPLE_TREE	/* 6.1 */
#include <linux/mm_types.h>
HAS_MEMBER(struct mm_struct, mm_mt);
#endif

#ifdef PROBE_INODE_GET_MTIME	/* 6.7 */
#include <linux/fs.h>
static_assert(sizeof(inode_get_mtime(NULL).tv_sec) > 0);
#endif

#ifdef PROBE_FILE_USER_PATH	/* 6.7 */
#include <linux/fs.h>
static_assert(sizeof(file_user_path(NULL)->mnt) > 0);
#endif

#ifdef PROBE_MODULE_MEMORY	/* 6.4 */
#include <linux/module.h>
HAS_MEMBER(struct module, mem[MOD_RODATA].size);
#endif

#ifdef PROBE_OBJPOOL_H	/* 6.7 */
#include <linux/kernel.h>
#include <linux/objpool.h>
#endif

#ifdef PROBE_INSTANCE_SYSTEMS	/* 6.8 */
#include <linux/kernel.h>
#include <linux/trace.h>
HAS_TYPE(trace_array_get_by_name, struct trace_array *(const char *, const char *));
#endif

#ifdef PROBE_SYSCORE_DATA	/* 6.19 */
#include <linux/syscore_ops.h>
HAS_MEMBER(struct syscore, data);
#endif

#ifdef PROBE_CALL_RCU_TASKS_RUDE	/* until 6.11 */
#include <linux/rcupdate.h>
HAS_TYPE(call_rcu_tasks_rude, void (struct rcu_head *, rcu_callback_t));
#endif

#ifdef PROBE_EXIT_GROUP_DEAD	/* 6.16 */
#include <linux/sched.h>
#include <trace/events/sched.h>
HAS_TYPE(register_trace_sched_process_exit,
	 int (void (*)(void *, struct task_struct *, bool), void *));
#endif

#ifdef PROBE_SWITCH_PREV_STATE	/* 5.18 */
#include <linux/sched.h>
#include <trace/events/sched.h>
HAS_TYPE(register_trace_sched_switch,
	 int (void (*)(void *, bool, struct task_struct *, struct task_struct *, unsigned int),
	      void *));
#endif

#ifdef PROBE_CLONE_FLAGS_64	/* 6.18 */
#include <linux/sched.h>
#include <trace/events/task.h>
HAS_TYPE(register_trace_task_newtask, int (void (*)(void *, struct task_struct *, u64), void *));
#endif

#ifdef PROBE_UNSIGNED_WORK_CPU	/* until 5.18 */
#include <linux/workqueue.h>
struct pool_workqueue;
#include <trace/events/workqueue.h>
HAS_TYPE(register_trace_workqueue_queue_work,
	 int (void (*)(void *, unsigned int, struct pool_workqueue *, struct work_struct *),
	      void *));
#endif

#ifdef PROBE_TIMER_START_FLAGS	/* until 6.7 */
#include <trace/events/timer.h>
HAS_TYPE(register_trace_timer_start,
	 int (void (*)(void *, struct timer_list *, unsigned long, unsigned int), void *));
#endif

#ifdef PROBE_HRTIMER_SETUP	/* 6.13 */
#include <linux/hrtimer.h>
static_assert(__same_type(hrtimer_setup, hrtimer_setup));
#endif

#ifdef PROBE_HRTIMER_WAS_ARMED	/* by 7.3, and in later 6.1.y and 6.12.y */
#include <trace/events/timer.h>
HAS_TYPE(register_trace_hrtimer_start,
	 int (void (*)(void *, struct hrtimer *, enum hrtimer_mode, bool), void *));
#endif

#ifdef PROBE_HRTIMER_NOW_BY_VALUE	/* by 7.3 */
#include <trace/events/timer.h>
HAS_TYPE(register_trace_hrtimer_expire_entry,
	 int (void (*)(void *, struct hrtimer *, ktime_t), void *));
#endif

#ifdef PROBE_HRTIMER_BASES_H	/* by 7.3 */
#include <linux/hrtimer_bases.h>
#endif

#ifdef PROBE_PREEMPTIBLE_TRACEPOINTS	/* by 7.3 */
#include <linux/tracepoint.h>
static_assert(sizeof(tracepoint_srcu) + sizeof(class_srcu_fast_notrace_t) > 0);
#endif
