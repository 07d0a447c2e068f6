// SPDX-License-Identifier: GPL-2.0
/*
 * The slow path of the x86-64 unwinder. kft_walk() handles the steps that it knows. Anything else
 * (a step that is not yet learnt, an NMI's stack, a hooked return) comes here. The kernel's
 * unwinder, which is some fifty times slower, then takes the steps that kftrace's own cannot.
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
	 * The function has no frame yet. Both of the kernel's unwinders recognise that case by
	 * an ip of 0, as after a call through a null pointer.
	 */
	*regs = (struct pt_regs){ .sp = call->sp, .bp = call->fp, .cs = __KERNEL_CS };
	unwind_start(state, current, regs, NULL);
}

/*
 * Fills @stack with the frames from @state on. Given @hooked, it uses kft_own_step() where it
 * can, and returns how many steps were taken so. Otherwise only the kernel's unwinder is used.
 */
static __always_inline unsigned int collect_frames(struct unwind_state *state, unsigned long origin,
						   struct kft_stack *stack,
						   struct kft_hooked_cursor *hooked)
{
	const unsigned int max_frames = KFT_STACK_MAX_FRAMES;
	unsigned int count = 0, own = 0;

	stack->flags = 0;
	stack->first_regs = NULL;
	while (!unwind_done(state)) {
		unsigned long address = state->ip, slot = kft_return_slot(state);

		/* Before Linux 5.16, the kernel's step does not undo a kretprobe. */
		if (hooked && !state->regs && kft_is_trampoline(address))
			state->ip = address = kft_hooked_caller(hooked, slot) ?: address;
		if (kft_may_be_jit(address) && !state->regs && count < max_frames &&
		    kft_bpf_step(state, &stack->frames[count], origin)) {
			count += !!stack->frames[count];
			continue;
		}
		if (hooked && !state->regs && count < max_frames && !kft_is_trampoline(address) &&
		    kft_own_step(state, hooked)) {
			if (address != kft_stub_return) {
				stack->frames[count++] = kft_frame(address, slot, origin);
				own++;
			}
			continue;
		}
		if (hooked && state->regs)
			kft_learn_interrupted(state);

		address = unwind_get_return_address(state);
		/* A call through a bad pointer faults where there is no text, but has callers. */
		if (!address && state->regs && !user_mode(state->regs) && state->regs->cs)
			address = state->regs->ip;
		else if (!address)
			break;
		if (count == max_frames || kft_is_trampoline(address)) {
			stack->flags = KFT_STACK_CUT;
			break;
		}
		stack->first_regs = stack->first_regs ?: state->regs;
		stack->frames[count++] = state->regs ? kft_interrupted_frame(address) :
					 kft_frame(address, slot, origin);
		count -= !state->regs && address == kft_stub_return;
		unwind_next_frame(state);
	}
	if (unwind_done(state) && unwind_error(state))
		stack->flags = KFT_STACK_CUT;
	stack->count = count;
	return own;
}

enum kft_walker kft_walk_slow(const struct kft_call *call, struct kft_stack *stack)
{
	u32 outer = kft_recursion_block();
	struct kft_hooked_cursor hooked = {};
	struct unwind_state state;
	struct pt_regs regs;
	unsigned int own;

	kft_start_at_caller(&state, &regs, call);
	state.ip = call->caller ?: state.ip;
	own = collect_frames(&state, call->sp, stack, &hooked);
	kft_recursion_unblock(outer);
	if (!own)
		return KFT_WALKER_KERNEL;
	return own == stack->count ? KFT_WALKER_OWN : KFT_WALKER_MIXED;
}

bool kft_kernel_walk(const struct kft_call *call, const struct kft_stack *ours,
		     struct kft_stack *theirs)
{
	struct unwind_state state;
	struct pt_regs regs;
	u32 outer;

	/* A trigger at a function's return finds its return address overwritten. */
	if (!kft_call_is_inside(call, call->sp, call->caller)) {
		theirs->count = 0;
		theirs->flags = KFT_STACK_CUT;
		return false;
	}
	outer = kft_recursion_block();
	kft_start_at_caller(&state, &regs, call);
	collect_frames(&state, call->sp, theirs, NULL);
	kft_recursion_unblock(outer);
	/* The walk is complete unless a hooked return stopped it. */
	return unwind_done(&state) || state.regs || (state.ip && !kft_is_trampoline(state.ip));
}

/* This asks the kernel, since kftrace's own table of symbols needs a lock. */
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
 * If the interrupted function has no frame at this point, the chain of frame pointers skips its
 * caller. This then returns where its return address is, and otherwise 0. Some leaf functions
 * never have a frame, and no function has one before it has pushed bp and copied sp to it.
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

void kft_unwind_regs(const struct pt_regs *regs, unsigned long origin, struct kft_stack *stack)
{
	struct kft_call call = kft_call_from_regs(regs, 0);
	u32 outer = kft_recursion_block();
	struct pt_regs start = *regs;
	struct unwind_state state;

	call.sp = frameless_slot(regs);
	if (call.sp)
		kft_start_at_caller(&state, &start, &call);
	else
		unwind_start(&state, current, &start, NULL);
	collect_frames(&state, origin, stack, NULL);
	kft_recursion_unblock(outer);
}

void kft_unwind_trim_to_fault(unsigned long origin, struct kft_stack *stack)
{
	kft_unwind_regs(stack->first_regs, origin, stack);
}

unsigned long kft_unwind_caller(const struct kft_call *call, struct kft_stack *scratch)
{
	u32 outer = kft_recursion_block();
	struct unwind_state state;
	unsigned long address;
	struct pt_regs regs;

	kft_start_at_caller(&state, &regs, call);
	address = unwind_get_return_address(&state);
	kft_recursion_unblock(outer);
	return kft_is_trampoline(address) ? 0 : address;
}

bool kft_call_is_beneath(const struct kft_call *call, const struct kft_range funcs[2],
			 struct kft_stack *scratch)
{
	unsigned int i;

	kft_walk(call, scratch);
	for (i = 0; i < scratch->count; i++)
		if (kft_in_ranges(kft_frame_ip(scratch->frames[i]), funcs))
			return true;
	return false;
}
