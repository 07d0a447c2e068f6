// SPDX-License-Identifier: GPL-2.0
/*
 * The file "memory", through which the CLI reads the kernel's memory. A file offset is an
 * address without its top bit.
 */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "arch/nofault.h"
#include "files.h"

#define CHUNK_BYTES	64

/* Returns 0, -ENXIO for a device's memory, or -EFAULT. */
static int read_chunk(u8 *to, unsigned long address, size_t size)
{
	int err;

	if (kft_is_user_address(address))
		return -EFAULT;
	local_irq_disable();
	err = kft_read_nofault(to, address, size);
	local_irq_enable();
	return err;
}

static ssize_t memory_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	u8 chunk[CHUNK_BYTES];
	size_t done = 0;

	/* A read of 0 bytes asks whether the address is a device's: it fails with -ENXIO if so. */
	if (!size)
		return read_chunk(chunk, *pos | BIT(63), 1) == -ENXIO ? -ENXIO : 0;
	for (size = min_t(size_t, size, PAGE_SIZE); done < size; ) {
		unsigned long address = (*pos + done) | BIT(63);
		size_t length = min(size - done, CHUNK_BYTES - address % CHUNK_BYTES);

		if (read_chunk(chunk, address, length))
			break;
		if (copy_to_user(to + done, chunk, length))
			return -EFAULT;
		done += length;
	}
	*pos += done;
	return done ?: -EIO;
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
