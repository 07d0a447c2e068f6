// SPDX-License-Identifier: GPL-2.0
/*
 * Stacks on x86-64. kft_walk() covers plain calls on the task's own stack. Anything
 * else (an interrupt, another stack, a hooked return) comes here, where the kernel's
 * unwinder, which is some fifty times slower, takes the steps that we cannot.
 */
#include <linux/kallsyms.h>
#include <linux/uaccess.h>

#include "x86_walk.h"

#define PUSH_BP		0x55
#define PROLOGUE_MAX	32

void kft_start_at_caller(struct unwind_state *state, struct pt_regs *regs,
			 const struct kft_call *call)
{
	/*
	 * The function has no frame yet. Both unwinders know that case by an ip
	 * of 0, as after a call through a null pointer.
	 */
	*regs = (struct pt_regs){ .sp = call->sp, .bp = call->fp, .cs = __KERNEL_CS };
	unwind_start(state, current, regs, NULL);
}

/* Takes what steps it can itself if given @hooked, and returns how many those were. */
static __always_inline unsigned int follow(struct unwind_state *state, unsigned long origin,
					   struct kft_stack *stack, struct kft_hooked_cursor *hooked)
{
	const unsigned int most = KFT_STACK_MAX_FRAMES;
	unsigned int count = 0, own = 0;

	stack->flags = 0;
	stack->first_regs = NULL;
	while (!unwind_done(state)) {
		unsigned long address = state->ip, slot = kft_return_slot(state);

		/* Before Linux 5.16, the kernel's step does not undo a kretprobe. */
		if (hooked && !state->regs && kft_is_trampoline(address))
			state->ip = address = kft_hooked_caller(hooked, slot) ?: address;
		if (kft_may_be_jit(address) && !state->regs && count < most &&
		    kft_bpf_step(state, &stack->frames[count], origin)) {
			count += !!stack->frames[count];
			continue;
		}
		if (hooked && !state->regs && count < most && !kft_is_trampoline(address) &&
		    kft_own_step(state, hooked)) {
			stack->frames[count++] = kft_frame(address, slot, origin);
			own++;
			continue;
		}

		address = unwind_get_return_address(state);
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
					 kft_frame(address, slot, origin);
		unwind_next_frame(state);
	}
	if (unwind_done(state) && unwind_error(state))
		stack->flags = KFT_STACK_CUT;
	stack->count = count;
	return own;
}

enum kft_walker kft_careful_walk(const struct kft_call *call,
				 struct kft_stack *stack)
{
	u8 outer = kft_recursion_block();
	struct kft_hooked_cursor hooked = {};
	struct unwind_state state;
	struct pt_regs regs;
	unsigned int own;

	kft_start_at_caller(&state, &regs, call);
	state.ip = call->caller ?: state.ip;
	own = follow(&state, call->sp, stack, &hooked);
	kft_recursion_unblock(outer);
	if (!own)
		return KFT_WALKER_KERNEL;
	return own == stack->count ? KFT_WALKER_OWN : KFT_WALKER_MIXED;
}

/* Returns false if a hooked return stopped it. */
static bool kernel_walk(const struct kft_call *call, struct kft_stack *stack)
{
	u8 outer = kft_recursion_block();
	struct unwind_state state;
	struct pt_regs regs;

	kft_start_at_caller(&state, &regs, call);
	follow(&state, call->sp, stack, NULL);
	kft_recursion_unblock(outer);
	return unwind_done(&state) || state.regs || (state.ip && !kft_is_trampoline(state.ip));
}

bool kft_kernel_walk(const struct kft_call *call, const struct kft_stack *ours,
		     struct kft_stack *theirs)
{
	/* A trigger at a function's return finds its return address overwritten. */
	if (!kft_call_is_inside(call, call->sp, call->caller)) {
		theirs->count = 0;
		theirs->flags = KFT_STACK_CUT;
		return false;
	}
	return kernel_walk(call, theirs);
}

/* Asks the kernel, since our own table of names needs a lock. */
noinline void *kft_function_start(unsigned long address)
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

	start = kft_function_start(regs->ip);
	size = min(regs->ip - (unsigned long)start, sizeof(code));
	if (copy_from_kernel_nofault(code, start, size) || memchr(code, PUSH_BP, size))
		return 0;
	return kft_is_near(top[0]) ? regs->sp : 0;
}

void kft_unwind_regs(const struct pt_regs *regs, unsigned long origin,
		     struct kft_stack *stack)
{
	struct kft_call call = kft_call_from_regs(regs, 0);
	u8 outer = kft_recursion_block();
	struct pt_regs start = *regs;
	struct unwind_state state;

	call.sp = frameless_slot(regs);
	if (call.sp)
		kft_start_at_caller(&state, &start, &call);
	else
		unwind_start(&state, current, &start, NULL);
	follow(&state, origin, stack, NULL);
	kft_recursion_unblock(outer);
}

void kft_unwind_trim_to_fault(unsigned long origin, struct kft_stack *stack)
{
	kft_unwind_regs(stack->first_regs, origin, stack);
}

unsigned long kft_unwind_caller(const struct kft_call *call,
				struct kft_stack *scratch)
{
	u8 outer = kft_recursion_block();
	struct unwind_state state;
	unsigned long address;
	struct pt_regs regs;

	kft_start_at_caller(&state, &regs, call);
	address = unwind_get_return_address(&state);
	kft_recursion_unblock(outer);
	return kft_is_trampoline(address) ? 0 : address;
}

bool kft_call_is_in_irq_exit(const struct kft_call *call,
			     const struct kft_range exits[2], struct kft_stack *scratch)
{
	unsigned int i;

	kft_walk(call, scratch);
	for (i = 0; i < scratch->count; i++)
		if (kft_in_ranges(kft_frame_ip(scratch->frames[i]), exits))
			return true;
	return false;
}
