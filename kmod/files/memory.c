// SPDX-License-Identifier: GPL-2.0
/* memory: the kernel's, to read. A file offset is an address without its top bit. */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "../arch/arch.h"
#include "files.h"

#define PIECE	64

/* Reading a device's registers can change them, or take the machine down. */
static bool is_memory(unsigned long address)
{
	struct page *page;

	if (kft_is_user_address(address))
		return false;
	if (!is_vmalloc_addr((void *)address))
		return true;
	page = vmalloc_to_page((void *)address);
	return page && pfn_valid(page_to_pfn(page)) && page_is_ram(page_to_pfn(page));
}

static ssize_t memory_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	size_t done = 0;

	for (size = min_t(size_t, size, PAGE_SIZE); done < size; ) {
		unsigned long address = (*pos + done) | BIT(63);
		size_t length = min(size - done, PIECE - address % PIECE);
		u8 piece[PIECE];

		if (!is_memory(address) || copy_from_kernel_nofault(piece, (void *)address, length))
			break;
		if (copy_to_user(to + done, piece, length))
			return -EFAULT;
		done += length;
	}
	*pos += done;
	return done || !size ? done : -EIO;
}

static int memory_open(struct inode *inode, struct file *file)
{
	return capable(CAP_SYS_RAWIO) ? 0 : -EPERM;
}

static const struct file_operations memory_fops = {
	.owner = THIS_MODULE,
	.open = memory_open,
	.read = memory_read,
	.llseek = default_llseek,
};

void kft_memory_file_create(struct kft_dir top)
{
	kft_file_create(top, "memory", &memory_fops, NULL);
}
