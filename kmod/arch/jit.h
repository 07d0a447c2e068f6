/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells the unwinders which return addresses are in code that BPF has generated. Only a slow
 * symbol lookup can say for sure, so a bitmap of the pages of kernel and module text rules out
 * nearly all addresses first.
 */
#ifndef KFT_ARCH_JIT_H
#define KFT_ARCH_JIT_H

#include "arch.h"

enum kft_jit {
	KFT_JIT_NONE,
	KFT_JIT_PROGRAM,
	KFT_JIT_TRAMPOLINE,	/* runs a function's fentry, fmod_ret and fexit programs */
};

/* A bit for each page of kernel or module text, indexed by the low 32 bits of a near address. */
extern unsigned long kft_text_pages[];

/* The kernel's own text. A loop can test this range more cheaply than the bitmap. */
extern struct kft_range kft_kernel_text;

static __always_inline bool kft_may_be_jit(unsigned long address)
{
	u32 page = (u32)address >> PAGE_SHIFT;

	/* On x86 an address that is not near is no code at all. */
	return IS_ENABLED(CONFIG_BPF_JIT) &&
	       unlikely((IS_ENABLED(CONFIG_ARM64) && !kft_is_near(address)) ||
			!(READ_ONCE(kft_text_pages[BIT_WORD(page)]) & BIT_MASK(page)));
}

/* Looks the address up. It must run under kft_recursion_block(). */
enum kft_jit kft_jit_at(unsigned long return_address);

/* Notes that kernel or module text has been loaded in these pages, or is about to be freed. */
void kft_text_pages_set(unsigned long start, unsigned long size, bool present);

#endif /* KFT_ARCH_JIT_H */
