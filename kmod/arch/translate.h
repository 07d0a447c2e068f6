/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds what this CPU has mapped at an address, without a lock. Interrupts must be off.
 *
 * kft_translate() gives the physical address, or false if nothing is mapped.
 * kft_is_image_address() is true where only the kernel's image and modules can be.
 * kft_user_memory_is_mapped() says whether user addresses are the current task's. A kernel
 * thread still has some process's page tables.
 */
#ifndef KFT_ARCH_TRANSLATE_H
#define KFT_ARCH_TRANSLATE_H

#include <linux/mm.h>
#include <linux/uaccess.h>

#include "arch.h"

#ifdef CONFIG_X86_64

#define KFT_LEVEL_BITS	ilog2(PTRS_PER_PTE)

static __always_inline bool kft_is_image_address(unsigned long address)
{
	return address - __START_KERNEL_map < MODULES_END - __START_KERNEL_map;
}

/* Other page tables are loaded during a task switch, and while the kernel patches its code. */
static inline bool kft_user_memory_is_mapped(void)
{
	return current->mm && current->mm->pgd == __va(read_cr3_pa());
}

/* Walks the page tables itself, because the kernel's lookup_address() takes no user address. */
static inline bool kft_translate(unsigned long address, unsigned long *physical)
{
	unsigned int shift = PGDIR_SHIFT;
	unsigned long entry = read_cr3_pa();
	long above;

	if ((long)address >= 0)
		address = untagged_addr(address);
	/* An address that is not canonical would pass for another. */
	above = (long)address >> (shift + KFT_LEVEL_BITS - 1);
	if (above && above != -1)
		return false;
	for (;; shift -= KFT_LEVEL_BITS) {
		unsigned long *table = __va(entry & PTE_PFN_MASK);

		/* A kernel page table can be freed without an IPI, and then holds anything. */
		__get_kernel_nofault(&entry, table + (address >> shift) % PTRS_PER_PTE,
				     unsigned long, fault);
		if (!(entry & _PAGE_PRESENT))
			return false;
		if (shift == PAGE_SHIFT || entry & _PAGE_PSE)
			break;
	}
	*physical = (entry & PTE_PFN_MASK & -BIT(shift)) | (address & (BIT(shift) - 1));
	return true;
fault:
	return false;
}

#else

#include <asm/virt.h>

/* Modules share the vmalloc area with the mappings of devices. */
static __always_inline bool kft_is_image_address(unsigned long address)
{
	return false;
}

static inline bool kft_user_memory_is_mapped(void)
{
	return current->mm;
}

/* Has the MMU translate the address, which accesses nothing but page tables. */
static inline bool kft_translate(unsigned long address, unsigned long *physical)
{
	bool user = kft_is_user_address(address);
	/* PAR_EL1 is restored, since a guest or the interrupted code may still need its value. */
	u64 outer = read_sysreg_par(), par;

	/* Where PAN is emulated, user addresses are mapped only until uaccess_ttbr0_disable(). */
	if (user)
		uaccess_ttbr0_enable();
	/* At EL2, the first form would use a guest's tables while KVM has one loaded. */
	if (!is_kernel_in_hyp_mode())
		asm volatile("at s1e1r, %0" : : "r" (address));
	else
		asm volatile("at s1e2r, %0" : : "r" (address));
	isb();
	par = read_sysreg_par();
	write_sysreg(outer, par_el1);
	if (user)
		uaccess_ttbr0_disable();
	*physical = (par & GENMASK(51, 12)) | (address & GENMASK(11, 0));
	return !(par & SYS_PAR_EL1_F);
}

#endif

#endif /* KFT_ARCH_TRANSLATE_H */
