// SPDX-License-Identifier: GPL-2.0
/*
 * Unwinds the frames of BPF's programs and trampolines. Both are based on bp. Before Linux 7.3
 * the ORC unwinder can only guess that, and reports its guess as an error.
 *
 * With an fexit or fmod_ret program, the function's ftrace site calls a trampoline, which
 * calls the function's body and returns to the function's caller itself:
 *
 *	bp + 16		return address in the caller
 *	bp + 8		return address in the function, just after its site
 *	bp		the caller's bp
 *	...
 *			return address in the trampoline
 *
 * With CONFIG_DYNAMIC_FTRACE_WITH_JMP the site may jump instead, and leave no return address.
 */
#include <linux/uaccess.h>

#include "x86_walk.h"

#define CALL_SIZE	5
#define CALL_OPCODE	0xe8
#define ENDBR_SIZE	4

/* The code around a return address in a trampoline: the call, and the instruction after it. */
struct body_call {
	u8 opcode;
	union {
		s32 distance;
		struct {
			u8 before[2];
			u8 call_rbx[2];
		};
	};
	u8 next[4];
} __packed;

/* Whether the trampoline's call that returns to @address is of the body that starts at @body. */
static bool calls_body(unsigned long address, unsigned long body)
{
	static const u8 call_rbx[] = { 0xff, 0xd3 };
	static const u8 save_result[] = { 0x48, 0x89, 0x45, 0xf8 };	/* mov %rax, -8(%rbp) */
	struct body_call code;

	if (copy_from_kernel_nofault(&code, (void *)address - CALL_SIZE, sizeof(code)) ||
	    memcmp(code.next, save_result, sizeof(save_result)))
		return false;
	/* A function that is live-patched too is called through a register. */
	return (code.opcode == CALL_OPCODE && address + code.distance == body) ||
	       !memcmp(code.call_rbx, call_rbx, sizeof(call_rbx));
}

static bool follows_site(unsigned long address)
{
	unsigned long offset = address - (unsigned long)kft_function_start(address);

	return offset == CALL_SIZE || offset == ENDBR_SIZE + CALL_SIZE;
}

/* What bp is in the code that state->ip returns to. */
static unsigned long *bp_at_return(const struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_ORC
	return (unsigned long *)state->bp;
#else
	return state->next_bp ?: (unsigned long *)READ_ONCE_NOCHECK(*state->bp);
#endif
}

bool kft_bpf_step(struct unwind_state *state, u64 *frame, unsigned long origin)
{
	unsigned long address = state->ip, slot = kft_return_slot(state), outer;
	unsigned long *bp = bp_at_return(state);
	enum kft_jit jit = kft_jit_at(address);
	struct kft_call call = {};
	struct pt_regs regs;

	if (!jit || (unsigned long)bp <= slot || (unsigned long)bp % sizeof(long) ||
	    !on_stack(&state->stack_info, bp, 3 * sizeof(long)))
		return false;
	call.fp = READ_ONCE_NOCHECK(bp[0]);
	call.sp = (unsigned long)&bp[1];
	outer = READ_ONCE_NOCHECK(bp[1]);
	*frame = 0;
	if (jit == KFT_JIT_PROGRAM) {
		*frame = kft_frame(address, slot, origin);
	} else if (calls_body(address, outer)) {
		call.sp += sizeof(long);
	} else if (follows_site(outer)) {
		/* The trampoline is running a program, so the function has no other frame. */
		*frame = kft_frame(outer, call.sp, origin);
		call.sp += sizeof(long);
	}
	kft_start_at_caller(state, &regs, &call);
	return true;
}
