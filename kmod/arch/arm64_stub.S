/* SPDX-License-Identifier: GPL-2.0 */
/* The stub for arm64, which stub.h explains. */
#include <linux/linkage.h>
#include <asm/assembler.h>

	.text

/*
 * ftrace's trampoline returns here, with the registers and the stack as the function would have
 * them. But x30 holds two offsets from this address: that of the function's body in its high
 * half, and that of the return address in its low half. Any stack arguments lie between sp and
 * the caller's frame record.
 */
SYM_CODE_START(kftrace_stub)
1:	adr	x16, 1b
	add	x17, x16, x30, asr #32
	add	x30, x16, w30, sxtw
	mov	x9, sp
#ifdef CONFIG_ARM64_PTR_AUTH_KERNEL
	hint	#25		/* paciasp */
#endif
	subs	x10, x29, x9
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	b.eq	3f
	add	x10, x10, #15
	and	x10, x10, #~15
2:	subs	x10, x10, #16
	add	x11, x9, x10
	ldp	x11, x12, [x11]
	stp	x11, x12, [sp, #-16]!
	b.ne	2b
3:
#ifdef CONFIG_ARM64_BTI_KERNEL
	bl	4f
#else
	blr	x17
#endif

SYM_INNER_LABEL(kftrace_stub_return, SYM_L_GLOBAL)
	sub	sp, x29, #16
	stp	x0, x1, [sp]
	mov	x0, x29
	ldr_l	x16, kft_stub_handler
	blr	x16
	ldp	x0, x1, [sp], #16
	ldp	x29, x30, [sp], #16
#ifdef CONFIG_ARM64_PTR_AUTH_KERNEL
	hint	#29		/* autiasp */
#endif
	ret

#ifdef CONFIG_ARM64_BTI_KERNEL
	/* A function's body is no branch target, so only a return can lead there. */
4:	ret	x17
#endif
SYM_CODE_END(kftrace_stub)
