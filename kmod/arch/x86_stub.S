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

/* From Linux 6.18, objtool wants this on an indirect branch that has no check for CFI. */
#ifndef ANNOTATE_NOCFI_SYM
#define ANNOTATE_NOCFI_SYM
#endif

/* Where objtool sees one object at a time, it must find each static call's key in this one. */
	.globl	__SCK__kft_stub_handler

	.text

/*
 * ftrace's trampoline returns here, with the registers and the stack as the function would have
 * them. The low half of rax is the address of its body. The high half says how many bytes of
 * stack to take, and is a multiple of 16, which keeps the stack's alignment.
 */
.macro STUB name enter
SYM_FUNC_START(\name)
	ANNOTATE_NOENDBR
	pushq	%rbp
	movq	%rsp, %rbp
	movslq	%eax, %r11
	shrq	$32, %rax
	/* The loop leaves al at 0xf0. At 0, a variadic function would ignore its vector registers. */
	subl	$32, %eax
	js	2f
1:	pushq	24(%rbp, %rax)
	pushq	16(%rbp, %rax)
	subl	$16, %eax
	jns	1b
2:	call	\enter

SYM_INNER_LABEL(\name\()_return, SYM_L_GLOBAL)
	ANNOTATE_NOENDBR
	movq	%rbp, %rsp
	pushq	%rdx
	pushq	%rax
	leaq	8(%rbp), %rdi
	call	__SCT__kft_stub_handler
	popq	%rax
	popq	%rdx
	leave
	RET
SYM_FUNC_END(\name)
.endm

STUB kftrace_stub enter_by_jump
STUB kftrace_stub_ibt enter_by_return

/*
 * The stub cannot make the indirect call itself. The kernel rewrites that for each CPU's
 * mitigations and pads it at the end, so its return address would not be known.
 */
SYM_FUNC_START_LOCAL(enter_by_jump)
	ANNOTATE_NOCFI_SYM
	JMP_NOSPEC r11
SYM_FUNC_END(enter_by_jump)

/*
 * A function's body has no endbr, so with indirect branch tracking only a return can lead there.
 * The call keeps the CPU's return predictor in step, so that just this return is mispredicted.
 */
SYM_FUNC_START_LOCAL(enter_by_return)
	ANNOTATE_INTRA_FUNCTION_CALL
	call	1f
	int3
1:	movq	%r11, (%rsp)
	UNWIND_HINT_FUNC
	RET
SYM_FUNC_END(enter_by_return)
