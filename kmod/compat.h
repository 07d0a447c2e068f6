/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernels. */
#ifndef KFT_COMPAT_H
#define KFT_COMPAT_H

#include <linux/version.h>

/* Before the headers that an older kernel may lack. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "kftrace needs Linux 6.1 or later"
#endif

#include <linux/ftrace.h>
#include <linux/trace_recursion.h>

/* Split from kernel.h in 6.4, which has since stopped including it. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
#include <linux/hex.h>
#endif

/* struct ftrace_regs became opaque in 6.13, and in some 6.12.y. */
#ifndef arch_ftrace_regs
#define arch_ftrace_regs(fregs) (fregs)
#endif

#ifdef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
#define KFT_OPS_FL_REGS 0
#else
#define KFT_OPS_FL_REGS FTRACE_OPS_FL_SAVE_REGS
#endif

/* The exact type matters to a kernel that checks indirect calls. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 18, 0)
#define kft_clone_flags u64
#else
#define kft_clone_flags unsigned long
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0) && LINUX_VERSION_CODE < KERNEL_VERSION(6, 15, 0)
#define kft_raw_preempt_count() ((u32)raw_cpu_read(pcpu_hot.preempt_count))
#elif defined(CONFIG_HAS_SEPARATE_PREEMPT_RESCHED_BITS)
#define kft_raw_preempt_count() raw_cpu_read(__preempt_count)	/* 64 bits wide */
#else
#define kft_raw_preempt_count() ((u32)raw_cpu_read(__preempt_count))
#endif

/* The bits of task_struct.trace_recursion that each stand for a preempt_disable(). */
#define KFT_RECURSION_LOCKS GENMASK(TRACE_INTERNAL_TRANSITION_BIT, 0)

/* fprobe moved from rethook to the function graph tracer in 6.14. */
#define KFT_FPROBE_ON_FGRAPH	(LINUX_VERSION_CODE >= KERNEL_VERSION(6, 14, 0))
#if KFT_FPROBE_ON_FGRAPH
#define kft_fprobe_regs				struct ftrace_regs
#define kft_call_from_fprobe			kft_call_from_ftrace
#define kft_fprobe_make_room(fprobe, calls)	((void)(calls))
#else
#define kft_fprobe_regs				struct pt_regs
#define kft_call_from_fprobe			kft_call_from_regs
#define kft_fprobe_make_room(fprobe, calls)	((fprobe)->nr_maxactive = (calls))
#endif

/*
 * The preempt_disable()s that fprobe holds around its entry handler, beside the
 * recursion lock, and the recursion locks around its exit handler. Too few of
 * the latter only cost time.
 */
#define KFT_FPROBE_CALL_HOLDS	(LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 0))
#define KFT_FPROBE_RETURN_LOCKS	(LINUX_VERSION_CODE < KERNEL_VERSION(6, 14, 0) || \
				 LINUX_VERSION_CODE >= KERNEL_VERSION(6, 18, 0))

/*
 * Whether the call whose entry handler is running may have its return hooked.
 * fgraph keeps hooked calls on a shadow stack of 492 usable words a task, and
 * once that is full it calls no handler and tells no fprobe. So its end stays
 * free, for the entry handlers of deeper calls and of what interrupts those.
 */
static __always_inline bool kft_return_has_room(void)
{
#if defined(CONFIG_FPROBE) && LINUX_VERSION_CODE >= KERNEL_VERSION(6, 14, 0)
	return current->curr_ret_stack < 492 - 48;
#else
	return true;
#endif
}

#endif /* KFT_COMPAT_H */
