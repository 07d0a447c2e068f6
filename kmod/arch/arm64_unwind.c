// SPDX-License-Identifier: GPL-2.0
/*
 * The arm64 unwinder, which follows the frame records, from an interrupt stack on to the
 * task's. The kernel's unwinder gives no positions, so it is asked only for the return
 * addresses that other tracers have hooked.
 */
#include <linux/stacktrace.h>

#include "arch.h"
#include "recursion.h"

struct walk {
	unsigned long fp;
	unsigned long low, high;	/* where the next record may be */
	unsigned long address;
	const struct pt_regs *interrupted;
};

static __always_inline unsigned long final_record(void)
{
	return (unsigned long)&task_pt_regs(current)->stackframe;
}

static __always_inline void walk_from(struct walk *walk, unsigned long fp, unsigned long sp)
{
	walk->fp = fp;
	walk->low = sp;
	walk->high = (sp | (THREAD_SIZE - 1)) + 1;
}

static __always_inline bool holds_record(const struct walk *walk)
{
	return walk->fp >= walk->low && walk->fp <= walk->high - 16 && !(walk->fp % 8);
}

/*
 * If @record is an exception's, moves @walk on to the interrupted code. Such a record is part
 * of the exception's pt_regs, and is empty since Linux 6.13.
 */
static void cross_exception(struct walk *walk, unsigned long record, unsigned long floor)
{
	const struct pt_regs *regs = (void *)(record - offsetof(struct pt_regs, stackframe));

	if ((unsigned long)regs < floor)
		return;
	if (walk->fp && (walk->fp != READ_ONCE_NOCHECK(regs->regs[29]) ||
			 walk->address != kft_strip_pac(READ_ONCE_NOCHECK(regs->pc))))
		return;
	walk->fp = READ_ONCE_NOCHECK(regs->regs[29]);
	walk->address = READ_ONCE_NOCHECK(regs->pc);
	walk->interrupted = regs;
}

static __always_inline bool step(struct walk *walk, bool in_interrupt)
{
	unsigned long record = walk->fp, floor, lr;

	if (unlikely(!holds_record(walk))) {
		if (kft_on_task_stack(walk->high - 1) || !kft_on_task_stack(record))
			return false;
		walk_from(walk, record, (unsigned long)task_stack_page(current));
		if (!holds_record(walk))
			return false;
	}
	floor = walk->low;
	walk->low = record + 16;
	walk->fp = READ_ONCE_NOCHECK(*(unsigned long *)record);
	lr = READ_ONCE_NOCHECK(*(unsigned long *)(record + 8));
	walk->address = kft_strip_pac(lr);
	walk->interrupted = NULL;
	/* Before Linux 5.14, a kernel thread's chain does not lead to the final record. */
	if (unlikely(!walk->fp && lr))
		walk->fp = final_record();
	else if (unlikely(in_interrupt || !walk->fp))
		cross_exception(walk, record, floor);
	return true;
}

/*
 * Has the kernel's unwinder fill @stack->kernel_ips, with the same indexes as @stack->frames,
 * and returns their number. Entry 0 is the call's own return address, for which ftrace's
 * trampoline makes a frame record, unless the call is returning. *@first is what the stack
 * itself holds for entry 0.
 */
static noinline unsigned int save_kernel_ips(const struct kft_call *call, struct kft_stack *stack,
					     unsigned long *first)
{
	unsigned long here = (unsigned long)__builtin_frame_address(0);
	unsigned int own = 0, count, kept = 1, i;
	struct walk walk;
	u32 outer;

	for (walk_from(&walk, here, here); walk.fp != call->fp; own++)
		if (!step(&walk, false))
			return 0;
	*first = walk.address;

	outer = kft_recursion_block();
	count = stack_trace_save(stack->kernel_ips, ARRAY_SIZE(stack->kernel_ips), own);
	kft_recursion_unblock(outer);
	for (i = 1; i < count && kept < KFT_STACK_MAX_FRAMES; i++)
		if (!stack->kernel_ips[i] || stack->kernel_ips[i] != kft_stub_return)
			stack->kernel_ips[kept++] = stack->kernel_ips[i];
	return min(count, kept);
}

static noinline void recover_hooked_returns(const struct kft_call *call, struct kft_stack *stack)
{
	unsigned long first;
	unsigned int known = min(save_kernel_ips(call, stack, &first), stack->count), i;

	for (i = 1; i < known; i++) {
		unsigned long address = kft_frame_ip(stack->frames[i]);

		/* The kernel gives 0 for a return address that it cannot recover. */
		if (!stack->kernel_ips[i] || kft_is_trampoline(stack->kernel_ips[i]) ||
		    (address != stack->kernel_ips[i] && !kft_is_trampoline(address)))
			break;
		stack->frames[i] = stack->kernel_ips[i] << KFT_FRAME_ADDRESS_SHIFT |
				   (u16)stack->frames[i];
	}
	if (i < stack->count) {
		stack->count = i;
		stack->flags = KFT_STACK_CUT;
	}
}

enum kft_walker kft_walk(const struct kft_call *call, struct kft_stack *stack)
{
	unsigned long last = final_record();
	/* A fault or a warning in a task is an exception too, reported with interrupts off. */
	bool in_interrupt = !in_task() || irqs_disabled(), hooked = false;
	struct kft_hooked_cursor ours = {};
	unsigned int count = 1;
	struct walk walk;

	stack->count = 0;
	stack->first_regs = NULL;
	stack->flags = KFT_STACK_CUT;
	if (!call->caller)
		return KFT_WALKER_KERNEL;
	stack->frames[0] = kft_frame(call->caller, call->fp, call->fp);
	walk_from(&walk, call->fp, call->sp);
	while (walk.fp != last && count < KFT_STACK_MAX_FRAMES && step(&walk, in_interrupt)) {
		stack->first_regs = stack->first_regs ?: walk.interrupted;
		if (walk.address == kft_stub_return)
			continue;
		if (unlikely(kft_is_trampoline(walk.address))) {
			unsigned long caller = walk.interrupted ? 0 :
					       kft_hooked_caller(&ours, walk.fp);

			hooked |= !caller;
			walk.address = caller ?: walk.address;
		}
		stack->frames[count++] = walk.interrupted ? kft_interrupted_frame(walk.address) :
					 kft_frame(walk.address, walk.fp, call->fp);
	}
	stack->count = count;
	if (walk.fp == last)
		stack->flags = 0;
	if (likely(!hooked))
		return KFT_WALKER_OWN;
	recover_hooked_returns(call, stack);
	return KFT_WALKER_MIXED;
}

/* The kernel's unwinder gives no positions, nor the first frame at a return: @ours does. */
bool kft_kernel_walk(const struct kft_call *call, const struct kft_stack *ours,
		     struct kft_stack *theirs)
{
	unsigned long first;
	unsigned int count = save_kernel_ips(call, theirs, &first), i;

	theirs->frames[0] = ours->frames[0];
	for (i = 1; i < count && !kft_is_trampoline(theirs->kernel_ips[i]); i++)
		theirs->frames[i] = theirs->kernel_ips[i] << KFT_FRAME_ADDRESS_SHIFT |
				    (i < ours->count ? (u16)ours->frames[i] : 0);
	theirs->count = count && ours->count ? i : 0;
	/* The kernel's unwinder does not say why it stopped, so take the flags from @ours. */
	theirs->flags = i < count ? KFT_STACK_CUT : ours->flags;
	return theirs->count && i == count;
}

void kft_unwind_trim_to_fault(unsigned long origin, struct kft_stack *stack)
{
	unsigned int i = 0;

	while (i < stack->count && !(stack->frames[i++] & KFT_FRAME_INTERRUPTED))
		;
	stack->count -= i;
	memmove(stack->frames, stack->frames + i, stack->count * sizeof(*stack->frames));
}

unsigned long kft_unwind_caller(const struct kft_call *call, struct kft_stack *scratch)
{
	unsigned long first;

	if (!save_kernel_ips(call, scratch, &first) || !kft_is_trampoline(first) ||
	    kft_is_trampoline(scratch->kernel_ips[0]))
		return 0;
	return scratch->kernel_ips[0];
}

bool kft_call_is_inside(const struct kft_call *call, unsigned long frame_addr, unsigned long caller)
{
	struct walk walk;

	for (walk_from(&walk, call->fp, call->sp); walk.fp < frame_addr && step(&walk, false); )
		if (walk.fp == frame_addr)
			return walk.address == caller || kft_is_trampoline(walk.address);
	return false;
}

__no_sanitize_address
bool kft_call_is_beneath(const struct kft_call *call, const struct kft_range funcs[2],
			 struct kft_stack *scratch)
{
	unsigned long address = call->caller, fp = call->fp, low = call->sp;
	unsigned long high = (low | (THREAD_SIZE - 1)) - 15;
	/* One range around both functions rules out most addresses. */
	unsigned long first = min_not_zero(funcs[0].start, funcs[1].start);
	unsigned long span = max(funcs[0].start + funcs[0].size, funcs[1].start + funcs[1].size) -
			     first;

	while (likely(address - first >= span) || !kft_in_ranges(address, funcs)) {
		const unsigned long *record = (unsigned long *)fp;

		if (fp < low || fp > high)
			return false;
		low = fp + 1;
		fp = record[0];
		address = kft_strip_pac(record[1]);
	}
	return true;
}
