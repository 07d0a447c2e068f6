/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For the unwinders: which return addresses are in code that BPF has generated. Only a symbol
 * lookup can tell, so a bitmap of the kernel's and the modules' pages rules out nearly all.
 */
#ifndef KFT_JIT_H
#define KFT_JIT_H

#include "arch.h"

enum kft_jit {
	KFT_JIT_NONE,
	KFT_JIT_PROGRAM,
	KFT_JIT_TRAMPOLINE,	/* runs a function's fentry, fmod_ret and fexit programs */
};

/* A bit for each page, by the low half of a near address. */
extern unsigned long kft_text_pages[];

/* The kernel's own text, for a loop to skip at less cost than the bitmap's. */
extern struct kft_range kft_kernel_text;

static __always_inline bool kft_may_be_jit(unsigned long address)
{
	u32 page = (u32)address >> PAGE_SHIFT;

	/* On x86 an address that is not near is no code at all. */
	return IS_ENABLED(CONFIG_BPF_JIT) &&
	       unlikely((IS_ENABLED(CONFIG_ARM64) && !kft_is_near(address)) ||
			!(READ_ONCE(kft_text_pages[BIT_WORD(page)]) & BIT_MASK(page)));
}

/* Inside a callout. */
enum kft_jit kft_jit_at(unsigned long return_address);

/* The kernel's or a module's code has come to these pages, or is about to leave them. */
void kft_text_pages_set(unsigned long start, unsigned long size, bool present);

#endif /* KFT_JIT_H */
