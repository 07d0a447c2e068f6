/* SPDX-License-Identifier: GPL-2.0 */
/* What each architecture provides: registers, a tick counter and an unwinder. */
#ifndef KFT_ARCH_H
#define KFT_ARCH_H

#include <linux/sched/task_stack.h>

#include "../../uapi/kftrace.h"
#include "lib/registers.h"

/* A call, seen at the first instruction of the function. */
struct kft_call {
	const unsigned long *regs;	/* only the architecture knows their order */
	unsigned long sp;
	unsigned long fp;
	unsigned long caller;		/* the return address */
};

struct kft_stack {
	unsigned int count;
	u16 flags;			/* KFT_STACK_* */
	const struct pt_regs *first_regs;	/* of the first interrupted frame, if any */
	u64 frames[KFT_STACK_MAX_FRAMES];
#ifdef CONFIG_ARM64
	unsigned long unhooked[KFT_STACK_MAX_FRAMES];
#endif
};

struct kft_range {
	unsigned long start, size;
};

static __always_inline bool kft_in_ranges(unsigned long address, const struct kft_range ranges[2])
{
	return address - ranges[0].start < ranges[0].size ||
	       address - ranges[1].start < ranges[1].size;
}

/* Where the kernel's return hooks send a return instead; 0 for one it lacks. */
extern unsigned long kft_trampolines[2];

static __always_inline bool kft_is_trampoline(unsigned long address)
{
	return address == kft_trampolines[0] || address == kft_trampolines[1];
}

static __always_inline bool kft_on_task_stack(unsigned long address)
{
	return address - (unsigned long)task_stack_page(current) < THREAD_SIZE;
}

#ifdef CONFIG_X86_64
#include "x86.h"
#else
#include "arm64.h"
#endif

static __always_inline u32 kft_position(unsigned long frame_addr)
{
	return frame_addr / 8 & KFT_POSITION_MASK;
}

/* @frame_addr and @origin are those of the frame's call and of the event. */
static __always_inline u64 kft_frame(unsigned long address, unsigned long frame_addr,
				     unsigned long origin)
{
	return address << KFT_FRAME_ADDRESS_SHIFT | kft_position(frame_addr - origin);
}

static inline u64 kft_interrupted_frame(unsigned long address)
{
	return address << KFT_FRAME_ADDRESS_SHIFT | KFT_FRAME_INTERRUPTED | KFT_FRAME_NO_POSITION;
}

static __always_inline unsigned long kft_frame_ip(u64 frame)
{
	return (s64)frame >> KFT_FRAME_ADDRESS_SHIFT;
}

/* Where one unwind's last search for a hooked return ended. It starts as zeroes. */
struct kft_hooked_cursor {
	const struct kft_scope *scope;
	unsigned int depth;
};

/*
 * The unwinders' user provides this. It returns the true return address of the current
 * task's call at @frame_addr if kftrace has hooked that return, and otherwise 0.
 */
unsigned long kft_hooked_caller(struct kft_hooked_cursor *cursor, unsigned long frame_addr);

/* Who took the steps of a walk. */
enum kft_walker {
	KFT_WALKER_OWN,
	KFT_WALKER_MIXED,
	KFT_WALKER_KERNEL,
	KFT_WALKERS
};

/* All that follows runs between kft_enter() and kft_leave(), while @call is being made. */
enum kft_walker kft_walk(const struct kft_call *call, struct kft_stack *stack);

/*
 * The same stack by the kernel's unwinder alone, with what that does not tell taken
 * from @ours. Returns false if it could not see all, as behind some return hooks.
 */
bool kft_kernel_walk(const struct kft_call *call, const struct kft_stack *ours,
		     struct kft_stack *theirs);

/* Leaves of @stack, which has @first_regs, the callers of the code that those interrupted. */
void kft_unwind_trim_to_fault(unsigned long origin, struct kft_stack *stack);

/* Where KFT_IRQS_END_ON_TASK_STACK: whether @call is made beneath one of the functions @exits. */
bool kft_call_is_in_irq_exit(const struct kft_call *call,
			     const struct kft_range exits[2], struct kft_stack *scratch);

/* The true return address of a call whose own is a trampoline, or 0. */
unsigned long kft_unwind_caller(const struct kft_call *call,
				struct kft_stack *scratch);

#ifdef CONFIG_UNWINDER_ORC
/* Text has come or gone: what was learnt about its addresses no longer holds. */
void kft_unwind_forget(void);
#else
static inline void kft_unwind_forget(void) { }
#endif

#endif /* KFT_ARCH_H */
