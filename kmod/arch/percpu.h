/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Recognises a per-CPU pointer by its value, since GCC leaves __percpu out of the debug info and
 * the kernel exports no test for it. Such a pointer is no address of anything. Only with a CPU's
 * offset added does it lead into the per-CPU allocator's memory.
 */
#ifndef KFT_ARCH_PERCPU_H
#define KFT_ARCH_PERCPU_H

#include <linux/percpu.h>
#include <linux/sizes.h>

/* Like all modules' per-CPU variables, it lies in the reserved area of the first chunk. */
DECLARE_PER_CPU(char, kft_percpu_anchor);

static inline unsigned long kft_percpu_anchor_pointer(void)
{
	return (__force unsigned long)&kft_percpu_anchor;
}

/* What this_cpu_ptr() gives for @pointer. Preemption must be off. */
static inline unsigned long kft_this_cpu_address(unsigned long pointer)
{
	return pointer + (unsigned long)raw_cpu_ptr(&kft_percpu_anchor) -
	       kft_percpu_anchor_pointer();
}

/*
 * Whether @pointer has a value that the first chunk may hand out. The chunk holds the kernel's
 * variables, then the reserved area, and then the first allocations.
 */
static inline bool kft_in_first_percpu_chunk(unsigned long pointer)
{
	long distance = pointer - kft_percpu_anchor_pointer();

	return distance > -SZ_4M &&
	       distance < PERCPU_MODULE_RESERVE + PERCPU_DYNAMIC_RESERVE + (long)PAGE_SIZE;
}

/* It takes no lock, and may be called in any context. */
bool kft_is_percpu_pointer(unsigned long pointer);

#endif /* KFT_ARCH_PERCPU_H */
