/* SPDX-License-Identifier: GPL-2.0 */
/* The registers and the mappings that the current task has in user space. */
#ifndef KFT_ARCH_USER_H
#define KFT_ARCH_USER_H

#include <linux/mm_types.h>

#include "arch.h"

#ifdef CONFIG_X86_64

#define KFT_USER_REGS		17
#define KFT_USER_RED_ZONE	128	/* a function may keep this much below the stack pointer */
#define KFT_USER_CODE_MASK	U64_MAX

#define kft_user_is_64_bit(regs)	user_64bit_mode(regs)

/* Register @n by DWARF's numbers. The last is the program counter. */
static inline unsigned long kft_user_reg(const struct pt_regs *regs, unsigned int n)
{
	static const u8 order[KFT_USER_REGS] = {
		KFT_REG(ax), KFT_REG(dx), KFT_REG(cx), KFT_REG(bx), KFT_REG(si), KFT_REG(di),
		KFT_REG(bp), KFT_REG(sp), KFT_REG(r8), KFT_REG(r9), KFT_REG(r10), KFT_REG(r11),
		KFT_REG(r12), KFT_REG(r13), KFT_REG(r14), KFT_REG(r15), KFT_REG(ip)
	};

	return ((const unsigned long *)regs)[order[n]];
}

static inline bool kft_may_be_user_code(unsigned long word)
{
	return word < TASK_SIZE_MAX;
}

#else

#define KFT_USER_REGS		33
#define KFT_USER_RED_ZONE	0
#define KFT_USER_CODE_MASK	GENMASK_ULL(VA_BITS_MIN - 1, 0)

#define kft_user_is_64_bit(regs)	(!compat_user_mode(regs))

static inline unsigned long kft_user_reg(const struct pt_regs *regs, unsigned int n)
{
	return ((const unsigned long *)&regs->user_regs)[n];
}

static inline bool kft_may_be_user_code(unsigned long word)
{
	return kft_is_user_address(word) && IS_ALIGNED(word, 4);
}

#endif

/* A mapping, or the gap between two. Its pointers may be stale unless the task's map is locked. */
struct kft_mapping {
	unsigned long start, end;
	bool is_mapped;
	bool is_code;		/* only then are the rest set */
	unsigned long pgoff;
	struct file *file;
	const struct inode *inode;
};

/*
 * Finds the current task's mapping at @address. It takes no lock, so it can find a gap while
 * another thread changes the map. The rules of kft_read_nofault() apply.
 */
void kft_find_mapping(unsigned long address, struct kft_mapping *mapping);

#endif /* KFT_ARCH_USER_H */
