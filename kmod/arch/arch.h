/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each architecture provides: registers, a tick counter and a stack unwinder. x86.h and
 * arm64.h define the same names, and x86.h says what they mean.
 */
#ifndef KFT_ARCH_ARCH_H
#define KFT_ARCH_ARCH_H

#include <linux/sched/task_stack.h>

#include "../../uapi/kftrace.h"
#include "lib/registers.h"

/* A call, seen at the first instruction of the function. */
struct kft_call {
	const unsigned long *regs;	/* only the architecture knows their order */
	unsigned long sp;
	unsigned long fp;
	unsigned long caller;		/* the return address */
	unsigned long arg_sp;		/* as @sp, but kft_call_skip_stub() leaves it alone */
};

struct kft_stack {
	unsigned int count;
	u16 flags;			/* KFT_STACK_* */
	const struct pt_regs *first_regs;	/* of the first interrupted frame, if any */
	u64 frames[KFT_STACK_MAX_FRAMES];	/* as in a STACK record */
#ifdef CONFIG_ARM64
	/* Scratch for the kernel's unwinder, which gives the stub's frames too. */
	unsigned long kernel_ips[2 * KFT_STACK_MAX_FRAMES];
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

/*
 * The kernel's return hooks replace a return address with that of a trampoline. These are the
 * trampolines of fgraph and of kretprobes, or 0 for one that this kernel lacks.
 */
extern unsigned long kft_trampolines[2];

static __always_inline bool kft_is_trampoline(unsigned long address)
{
	return address == kft_trampolines[0] || address == kft_trampolines[1];
}

/* The two addresses of struct kft_stub, or 0 while the stub is not loaded. */
extern unsigned long kft_stub_entry, kft_stub_return;

static __always_inline bool kft_on_task_stack(unsigned long address)
{
	return address - (unsigned long)task_stack_page(current) < THREAD_SIZE;
}

#ifdef CONFIG_X86_64
#include "x86.h"
#else
#include "arm64.h"
#endif

/* Every address above this one is near, and is neither a trampoline nor kft_stub_return. */
extern unsigned long kft_plain_callers;

/* Whether a return address can be recorded as it is, and fits one word. */
static __always_inline bool kft_is_plain_caller(unsigned long caller)
{
	return likely(caller > kft_plain_callers) ||
	       (kft_is_near(caller) && !kft_is_trampoline(caller) && caller != kft_stub_return);
}

/* The stack position, as records hold it, of a call whose kft_frame_addr() is @frame_addr. */
static __always_inline u32 kft_position(unsigned long frame_addr)
{
	return frame_addr / 8 & KFT_POSITION_MASK;
}

/*
 * Encodes a frame of a STACK record. @frame_addr is the kft_frame_addr() of the call that
 * returns to @address, and @origin is that of the event.
 */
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
	const struct kft_open_call *open;
};

/*
 * Returns the true return address of the current task's call at @frame_addr if kftrace's
 * kretprobe has replaced it, and otherwise 0. The unwinders call it, and probe/hooked_returns.c
 * defines it.
 */
unsigned long kft_hooked_caller(struct kft_hooked_cursor *cursor, unsigned long frame_addr);

/* Which unwinder took the steps of a walk: kftrace's own, both, or the kernel's. */
enum kft_walker {
	KFT_WALKER_OWN,
	KFT_WALKER_MIXED,
	KFT_WALKER_KERNEL,
	KFT_WALKERS
};

/*
 * Takes the stack of @call, without the frames of the stub. This and the functions below run
 * between kft_enter() and kft_leave(), while @call is being made.
 */
enum kft_walker kft_walk(const struct kft_call *call, struct kft_stack *stack);

/*
 * Takes the same stack with the kernel's unwinder alone, for options/verify_stacks. What that
 * unwinder does not report is copied from @ours. Returns false if it could not see the whole
 * stack, as happens behind some return hooks.
 */
bool kft_kernel_walk(const struct kft_call *call, const struct kft_stack *ours,
		     struct kft_stack *theirs);

/* Cuts @stack down to the callers of the code that @stack->first_regs interrupted. */
void kft_unwind_trim_to_fault(unsigned long origin, struct kft_stack *stack);

/* Whether @call is made beneath one of the functions @funcs. */
bool kft_call_is_beneath(const struct kft_call *call, const struct kft_range funcs[2],
			 struct kft_stack *scratch);

/* For a call whose return address is a trampoline, returns the true one, or 0 if it is unknown. */
unsigned long kft_unwind_caller(const struct kft_call *call, struct kft_stack *scratch);

#define KFT_WALK_INPUTS_MAX	48

/* All that one walk depended on, besides the call's stack pointer and return address. */
struct kft_walk_inputs {
	u32 count;		/* of @words; 0 if they are not known */
	u32 generation;		/* of the unwinder's caches */
	bool uses_fp;
	unsigned long fp;
	struct {
		const unsigned long *at;
		unsigned long value;
	} words[KFT_WALK_INPUTS_MAX];
};

#ifdef CONFIG_UNWINDER_ORC

/* Only the ORC unwinder's steps cost enough to be worth this. */
#define KFT_WALK_NOTES_INPUTS	1

/* As kft_walk(), and fills in @inputs. That has no words if the walk needed its slow path. */
void kft_walk_noting_inputs(const struct kft_call *call, struct kft_stack *stack,
			    struct kft_walk_inputs *inputs);

/* Whether a walk from the same stack pointer and return address, with @fp, would give the same. */
bool kft_walk_would_repeat(const struct kft_walk_inputs *inputs, unsigned long fp);

/*
 * Empties the caches of unwind steps and of kft_wrap_size(). It must be called when code is loaded
 * or freed, or a call could be wrapped without its arguments.
 */
void kft_unwind_flush_cache(void);

#else

#define KFT_WALK_NOTES_INPUTS	0

static inline void kft_walk_noting_inputs(const struct kft_call *call, struct kft_stack *stack,
					  struct kft_walk_inputs *inputs)
{
}

static inline bool kft_walk_would_repeat(const struct kft_walk_inputs *inputs, unsigned long fp)
{
	return false;
}

static inline void kft_unwind_flush_cache(void) { }

#endif

#endif /* KFT_ARCH_ARCH_H */
