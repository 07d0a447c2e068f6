/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads memory at an address that anybody may have chosen. Only RAM is read: reading a
 * device's register can change it, or take the machine down.
 */
#ifndef KFT_ARCH_NOFAULT_H
#define KFT_ARCH_NOFAULT_H

#include <linux/uaccess.h>

#include "arch.h"
#include "recursion.h"

/* Notes where RAM is. It must be called before any read. */
void kft_nofault_init(void);

/*
 * Reads 1 to PAGE_SIZE bytes of the kernel's memory or the current task's. Returns 0, -ENXIO
 * if something other than RAM is mapped at any of them, or -EFAULT.
 *
 * It takes no lock, and may run in an NMI, but calls functions that can be traced. Interrupts
 * must be off, which keeps a task's page tables from being freed while they are walked.
 */
int kft_read_nofault(void *to, unsigned long address, size_t size);

/* The addresses in the linear map at which a word lies within the largest range of RAM. */
extern struct kft_range kft_main_ram;

/* A quick way to read a word under the same rules. If it returns false, use the other. */
static __always_inline bool kft_read_main_ram(u64 *word, unsigned long address)
{
	if (unlikely(address - kft_main_ram.start >= kft_main_ram.size))
		return false;
	kft_get_kernel_word(word, address, fault);
	return true;
fault:
	return false;
}

/*
 * A probe puts these two around its reads. A page fault's handler must not be traced, but an
 * interrupt's must, so none may come meanwhile.
 */
struct kft_read_guard {
	unsigned long flags;
	u32 outer;
};

static __always_inline struct kft_read_guard kft_reads_begin(void)
{
	struct kft_read_guard guard;

	raw_local_irq_save(guard.flags);
	guard.outer = kft_recursion_block_irqs_off();
	/* A fault would tell lockdep that interrupts are off, and never that they are on. */
	if (!raw_irqs_disabled_flags(guard.flags))
		trace_hardirqs_off();
	return guard;
}

static __always_inline void kft_reads_end(struct kft_read_guard guard)
{
	if (!raw_irqs_disabled_flags(guard.flags))
		trace_hardirqs_on();
	kft_recursion_unblock(guard.outer);
	raw_local_irq_restore(guard.flags);
}

#endif /* KFT_ARCH_NOFAULT_H */
