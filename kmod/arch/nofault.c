// SPDX-License-Identifier: GPL-2.0
/*
 * Whether a page is RAM is decided by its physical address. The attributes of its mapping do
 * not tell, since drivers map registers as cached and their rings in RAM as uncached. Nor does
 * pfn_valid(), which is true for the holes next to RAM and for a BAR that serves peer-to-peer
 * DMA.
 */
#include <linux/ioport.h>
#include <linux/memory_hotplug.h>
#include <linux/uaccess.h>

#include "arch.h"
#include "nofault.h"
#include "translate.h"

#define RAM_RANGES_MAX	256

/*
 * The whole pages of "System RAM" in /proc/iomem, in order. This is a copy, because
 * page_is_ram() takes a lock.
 */
static struct kft_range ram[RAM_RANGES_MAX] __read_mostly;
static unsigned int nr_ram __read_mostly;

struct kft_range kft_main_ram __read_mostly;

/* What the linear map adds to a physical address. */
static unsigned long linear_offset __read_mostly;

static int add_ram(struct resource *resource, void *unused)
{
	unsigned long start = PAGE_ALIGN(resource->start), end = (resource->end + 1) & PAGE_MASK;

	/* A driver's RAM, such as a GPU's, can be taken away and mapped as a device. */
	if (start >= end || resource->flags & IORESOURCE_SYSRAM_DRIVER_MANAGED)
		return 0;
	if (nr_ram && ram[nr_ram - 1].start + ram[nr_ram - 1].size == start)
		ram[nr_ram - 1].size += end - start;
	else if (nr_ram < RAM_RANGES_MAX)
		ram[nr_ram++] = (struct kft_range){ start, end - start };
	return 0;
}

void kft_nofault_init(void)
{
	unsigned int i;

	walk_iomem_res_desc(IORES_DESC_NONE, IORESOURCE_SYSTEM_RAM | IORESOURCE_BUSY, 0, -1, NULL,
			    add_ram);
	linear_offset = (unsigned long)__va(ram[0].start) - ram[0].start;
	for (i = 0; i < nr_ram; i++)
		if (ram[i].size > kft_main_ram.size)
			kft_main_ram = (struct kft_range){
				ram[i].start + linear_offset, ram[i].size - sizeof(u64)
			};
}

static __always_inline bool is_listed_ram(unsigned long physical)
{
	const struct kft_range *range = ram;
	unsigned int count;

	for (count = nr_ram; count > 1; count -= count / 2)
		if (range[count / 2].start <= physical)
			range += count / 2;
	return physical - range->start < range->size;
}

/* Recognises RAM that was hotplugged later or did not fit the list. Holes are marked reserved. */
static bool is_allocatable_ram(unsigned long physical)
{
	struct page *page = pfn_to_online_page(PHYS_PFN(physical));

	return page && !PageReserved(page);
}

static noinline int check_mapping(unsigned long address)
{
	unsigned long physical;

	if (!kft_translate(address, &physical))
		return -EFAULT;
	return is_listed_ram(physical) || is_allocatable_ram(physical) ? 0 : -ENXIO;
}

static __always_inline int check_page(unsigned long address)
{
	if (kft_is_image_address(address) || kft_on_task_stack(address) ||
	    is_listed_ram(address - linear_offset))
		return 0;
	return check_mapping(address);
}

/*
 * This avoids copy_from_user_nofault(). From Linux 5.19 to 6.3, its hardened usercopy check
 * takes vmap_area_lock if the buffer is in vmalloc memory, as one on an interrupt's stack is.
 */
static noinline int read_user(void *to, unsigned long address, size_t size)
{
	const void __user *from = (const void __user *)address;
	int err = -EFAULT;

	pagefault_disable();
	if (access_ok(from, size) && !raw_copy_from_user(to, from, size))
		err = 0;
	pagefault_enable();
	return err;
}

int kft_read_nofault(void *to, unsigned long address, size_t size)
{
	unsigned long last = address + size - 1;
	int err;

	if (kft_is_user_address(address) && !kft_user_memory_is_mapped())
		return -EFAULT;
	err = check_page(address);
	if (unlikely((address ^ last) & PAGE_MASK) && !err)
		err = check_page(last);
	if (unlikely(err))
		return err;
	if (kft_is_user_address(address))
		return read_user(to, address, size);
	return copy_from_kernel_nofault(to, (void *)address, size) ? -EFAULT : 0;
}
