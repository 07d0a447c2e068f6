// SPDX-License-Identifier: GPL-2.0
/*
 * Stacks on x86-64. A quick walk covers calls on the task's own stack. Anything
 * else (an interrupt frame, another stack, a hooked return) goes to the kernel's
 * unwinder, which is some twenty times slower.
 */
#include <linux/kallsyms.h>
#include <linux/uaccess.h>
#include <asm/unwind.h>

#include "../cpu.h"

#define PUSH_BP		0x55
#define PROLOGUE_MAX	32

/* Leaves @state at the return address of @call. */
static void start_at_caller(struct unwind_state *state, struct pt_regs *regs,
			    const struct kft_call *call)
{
	/*
	 * The function has no frame yet. Both unwinders know that case by an ip
	 * of 0, as after a call through a null pointer.
	 */
	*regs = (struct pt_regs){ .sp = call->sp, .bp = call->fp, .cs = __KERNEL_CS };
	unwind_start(state, current, regs, NULL);
}

static unsigned long return_slot(const struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_ORC
	return state->sp - sizeof(long);
#else
	return (unsigned long)(state->bp + 1);
#endif
}

static void follow(struct unwind_state *state, unsigned long origin, struct kft_stack *stack,
		   unsigned int most)
{
	unsigned int count = 0;

	stack->flags = 0;
	stack->first_regs = NULL;
	for (; !unwind_done(state); unwind_next_frame(state)) {
		unsigned long address = unwind_get_return_address(state);

		/* A call through a bad pointer faults where there is no text, but has callers. */
		if (!address && state->regs && !user_mode(state->regs) && state->regs->cs)
			address = state->regs->ip;
		else if (!address)
			break;
		if (count == most || kft_is_trampoline(address)) {
			stack->flags = KFT_STACK_CUT;
			break;
		}
		stack->first_regs = stack->first_regs ?: state->regs;
		stack->frames[count++] = state->regs ? kft_interrupted_frame(address) :
					 kft_frame(address, return_slot(state), origin);
	}
	if (unwind_done(state) && unwind_error(state))
		stack->flags = KFT_STACK_CUT;
	stack->count = count;
}

static noinline void kernel_walk(struct kft_cpu *cpu, const struct kft_call *call,
				 struct kft_stack *stack, unsigned int most)
{
	u8 outer = kft_callout_begin(cpu);
	struct unwind_state state;
	struct pt_regs regs;

	start_at_caller(&state, &regs, call);
	follow(&state, call->sp, stack, most);
	kft_callout_end(cpu, outer);
}

/* Asks the kernel, since our own table of names needs a lock. */
static noinline void *function_start(unsigned long address)
{
	char text[KSYM_SYMBOL_LEN];
	unsigned long offset;

	sprint_symbol(text, address);
	if (sscanf(strchrnul(text, '+'), "+%lx/", &offset) != 1)
		return NULL;
	return (void *)(address - offset);
}

/*
 * Where the return address is, if the function has no frame at this point and the
 * chain would skip its caller; otherwise 0. That is so all through some functions
 * that call no other, and in any before it has pushed bp and moved sp to it.
 */
static unsigned long frameless_slot(const struct pt_regs *regs)
{
	u8 code[PROLOGUE_MAX], *start;
	unsigned long top[2];
	size_t size;

	if (IS_ENABLED(CONFIG_UNWINDER_ORC) || regs->sp == regs->bp ||
	    copy_from_kernel_nofault(top, (void *)regs->sp, sizeof(top)))
		return 0;
	if (top[0] == regs->bp && kft_is_near(top[1]))
		return regs->sp + sizeof(long);

	start = function_start(regs->ip);
	size = min(regs->ip - (unsigned long)start, sizeof(code));
	if (copy_from_kernel_nofault(code, start, size) || memchr(code, PUSH_BP, size))
		return 0;
	return kft_is_near(top[0]) ? regs->sp : 0;
}

void kft_unwind_regs(struct kft_cpu *cpu, const struct pt_regs *regs, unsigned long origin,
		     struct kft_stack *stack)
{
	struct kft_call call = kft_call_from_regs(regs, 0);
	u8 outer = kft_callout_begin(cpu);
	struct pt_regs start = *regs;
	struct unwind_state state;

	call.sp = frameless_slot(regs);
	if (call.sp)
		start_at_caller(&state, &start, &call);
	else
		unwind_start(&state, current, &start, NULL);
	follow(&state, origin, stack, KFT_STACK_MAX_FRAMES);
	kft_callout_end(cpu, outer);
}

void kft_unwind_culprit(struct kft_cpu *cpu, unsigned long origin, struct kft_stack *stack)
{
	kft_unwind_regs(cpu, stack->first_regs, origin, stack);
}

static __always_inline bool frame_pointer_walk(const struct kft_call *call, struct kft_stack *stack)
{
	/* Every task's outermost return address lies just under its user registers. */
	unsigned long last = (unsigned long)task_pt_regs(current) - sizeof(long);
	unsigned long origin = call->sp, slot = origin, fp = call->fp;
	u64 *frame = stack->frames;

	*frame++ = kft_frame(call->caller, origin, origin);
	while (slot != last) {
		unsigned long address;

		/* An odd frame pointer leads to an interrupt's registers. */
		if (fp <= slot || fp >= last || fp % sizeof(long) ||
		    frame == stack->frames + KFT_STACK_MAX_FRAMES)
			return false;
		slot = fp + sizeof(long);
		address = READ_ONCE_NOCHECK(*(unsigned long *)slot);
		if (kft_is_trampoline(address))
			return false;
		*frame++ = kft_frame(address, slot, origin);
		fp = READ_ONCE_NOCHECK(*(unsigned long *)fp);
	}
	stack->count = frame - stack->frames;
	stack->flags = 0;
	return true;
}

void kft_unwind(struct kft_cpu *cpu, const struct kft_call *call, struct kft_stack *stack)
{
	if (likely(kft_on_task_stack(call->sp) && call->caller) &&
	    (IS_ENABLED(CONFIG_UNWINDER_ORC) ? kft_orc_walk(cpu, call, stack) :
					       frame_pointer_walk(call, stack)))
		return;
	kernel_walk(cpu, call, stack, KFT_STACK_MAX_FRAMES);
}

unsigned long kft_unwind_caller(struct kft_cpu *cpu, const struct kft_call *call,
				struct kft_stack *scratch)
{
	kernel_walk(cpu, call, scratch, 1);
	return scratch->count ? (s64)scratch->frames[0] >> KFT_FRAME_ADDRESS_SHIFT : 0;
}
