// SPDX-License-Identifier: GPL-2.0
/*
 * find_vma() needs mmap_lock, which the task itself holds inside a driver's mmap handler, and
 * which its other threads take at any time. So this walks the tree of mappings with reads that
 * cannot fault and a bounded number of steps, and believes only a mapping that proves to be right.
 */
#include <linux/fs.h>

#include "nofault.h"
#include "user.h"

#define STEPS_MAX	64

/* Gives 0 for a word that cannot be read. */
static unsigned long peek(const void *at)
{
	unsigned long address = (unsigned long)at;
	u64 word;

	if (kft_read_main_ram(&word, address))
		return word;
	if (kft_is_user_address(address) || kft_read_nofault(&word, address, sizeof(word)))
		return 0;
	return word;
}

#if KFT_VMAS_IN_MAPLE_TREE

/* Narrows @range down to the mapping or the gap at @address. Returns NULL for a gap. */
static const struct vm_area_struct *walk(unsigned long address, struct kft_mapping *range)
{
	unsigned long entry = peek((__force void *)&current->mm->mm_mt.ma_root);
	unsigned int steps, i;

	for (steps = 0; entry && steps < STEPS_MAX; steps++) {
		const struct maple_node *node = (void *)(entry & ~MAPLE_NODE_MASK);
		enum maple_type type = entry >> MAPLE_NODE_TYPE_SHIFT & MAPLE_NODE_TYPE_MASK;
		bool has_gaps = type == maple_arange_64;
		const unsigned long *pivots = has_gaps ? node->ma64.pivot : node->mr64.pivot;
		void __rcu *const *slots = has_gaps ? node->ma64.slot : node->mr64.slot;

		for (i = 0; i < (has_gaps ? MAPLE_ARANGE64_SLOTS : MAPLE_RANGE64_SLOTS) - 1; i++) {
			unsigned long last = peek(&pivots[i]);

			if (address <= last || (i && !last)) {
				range->end = min(last ?: ULONG_MAX, range->end - 1) + 1;
				break;
			}
			range->start = last + 1;
		}
		entry = peek((__force void *)&slots[i]);
		if (type == maple_leaf_64)
			return (void *)entry;
	}
	return NULL;
}

#else

static const struct vm_area_struct *walk(unsigned long address, struct kft_mapping *range)
{
	const struct rb_node *node = (void *)peek(&current->mm->mm_rb.rb_node);
	unsigned int steps;

	for (steps = 0; node && steps < STEPS_MAX; steps++) {
		const struct vm_area_struct *vma = rb_entry(node, struct vm_area_struct, vm_rb);
		unsigned long start = peek(&vma->vm_start), end = peek(&vma->vm_end);

		if (address >= end)
			range->start = end;
		else if (address < start)
			range->end = start;
		else
			return vma;
		node = (void *)peek(address < start ? &node->rb_left : &node->rb_right);
	}
	return NULL;
}

#endif

void kft_find_mapping(unsigned long address, struct kft_mapping *mapping)
{
	const struct vm_area_struct *vma;

	*mapping = (struct kft_mapping){ .end = TASK_SIZE_MAX };
	vma = walk(address, mapping);
	if (!vma)
		return;
	mapping->start = peek(&vma->vm_start);
	mapping->end = peek(&vma->vm_end);
	if (address < mapping->start || address >= mapping->end ||
	    peek(&vma->vm_mm) != (unsigned long)current->mm) {
		*mapping = (struct kft_mapping){ address, address + 1 };
		return;
	}
	mapping->is_mapped = true;
	mapping->is_code = peek(&vma->vm_flags) & VM_EXEC;
	if (!mapping->is_code)
		return;
	mapping->pgoff = peek(&vma->vm_pgoff);
	mapping->file = (void *)peek(&vma->vm_file);
	if (mapping->file)
		mapping->inode = (void *)peek(&mapping->file->f_inode);
}
