/* SPDX-License-Identifier: GPL-2.0 */
/* The stub for x86-64, which stub.h explains. */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/nospec-branch.h>
#include <asm/unwind_hints.h>

/* A kernel that knows nothing of indirect branch tracking lacks this. */
#ifndef CONFIG_X86_KERNEL_IBT
#undef ANNOTATE_NOENDBR
#define ANNOTATE_NOENDBR
#endif

	.text

/*
 * ftrace's trampoline returns here, with the registers and the stack as the function would have
 * them. The low half of rax is the address of its body. The high half says how many bytes of
 * the stack to copy, and is a multiple of 16, which keeps the stack's alignment.
 */
SYM_FUNC_START(kftrace_stub)
	ANNOTATE_NOENDBR
	pushq	%rbp
	movq	%rsp, %rbp
	movslq	%eax, %r11
	shrq	$32, %rax
	jz	2f
1:	pushq	8(%rbp, %rax)
	pushq	(%rbp, %rax)
	subl	$16, %eax
	jnz	1b
	/* A variadic function ignores its vector registers if al is 0. */
2:	movb	$8, %al
	call	__SCT__kft_stub_enter

SYM_INNER_LABEL(kftrace_stub_return, SYM_L_GLOBAL)
	ANNOTATE_NOENDBR
	pushq	%rdx
	pushq	%rax
	leaq	8(%rbp), %rdi
	movq	%rsp, %rsi
	call	__SCT__kft_stub_handler
	popq	%rax
	popq	%rdx
	leave
	RET
SYM_FUNC_END(kftrace_stub)

/* The stub calls one of these two, to go on at the address in r11. */
SYM_FUNC_START(kft_enter_by_jump)
	ANNOTATE_NOENDBR
	JMP_NOSPEC r11
SYM_FUNC_END(kft_enter_by_jump)

/*
 * A function's body has no endbr, so with indirect branch tracking only a return can lead there.
 * The call keeps the CPU's return predictor in step, so that just this return is mispredicted.
 */
SYM_FUNC_START(kft_enter_by_return)
	ANNOTATE_NOENDBR
	ANNOTATE_INTRA_FUNCTION_CALL
	call	1f
	int3
1:	movq	%r11, (%rsp)
	UNWIND_HINT_FUNC
	RET
SYM_FUNC_END(kft_enter_by_return)
