/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads memory at an address that anybody may have chosen. Only RAM is read: reading a
 * device's register can change it, or take the machine down.
 */
#ifndef KFT_ARCH_NOFAULT_H
#define KFT_ARCH_NOFAULT_H

#include <linux/uaccess.h>

#include "arch.h"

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

/* The same for a number of up to 8 bytes. The rest of *@word may be set to anything. */
static __always_inline int kft_read_number_nofault(u64 *word, unsigned long address, size_t size)
{
	u64 other;
	int err;

	if (likely(address - kft_main_ram.start < kft_main_ram.size)) {
		kft_get_kernel_word(word, address, fault);
		return 0;
	}
fault:
	other = 0;
	err = kft_read_nofault(&other, address, size);
	*word = other;
	return err;
}

#endif /* KFT_ARCH_NOFAULT_H */
