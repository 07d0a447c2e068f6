// SPDX-License-Identifier: GPL-2.0
#include <linux/memory_hotplug.h>

#include "nofault.h"
#include "percpu.h"
#include "translate.h"

DEFINE_PER_CPU(char, kft_percpu_anchor);

enum page_use {
	UNMAPPED,
	RESERVED,	/* set aside at boot, as the kernel's image and the first chunk are */
	ALLOCATABLE,	/* the page allocator's, which includes the freed parts of the image */
};

static enum page_use use_of(unsigned long address)
{
	unsigned long physical;
	struct page *page;

	if (!kft_translate(address, &physical))
		return UNMAPPED;
	page = pfn_to_online_page(PHYS_PFN(physical));
	return page && !PageReserved(page) ? ALLOCATABLE : RESERVED;
}

/*
 * Before Linux 6.15, x86-64 numbers the first chunk from 0, so its pointers look like small
 * integers. The values that are more likely to be a size, or NULL plus an offset, are left out:
 * those of the kernel's own variables, odd ones, and round ones beyond the modules' variables.
 */
static bool may_be_integer(unsigned long pointer)
{
	long distance = pointer - kft_percpu_anchor_pointer();

	return distance <= -PERCPU_MODULE_RESERVE || pointer % PCPU_MIN_ALLOC_SIZE ||
	       (distance >= PERCPU_MODULE_RESERVE && PAGE_ALIGNED(pointer));
}

/*
 * Elsewhere the pointers lead into the image's init section, which has been freed, and may run on
 * into what follows it. On x86-64 that is the start of .bss, with page tables and other whole pages
 * that nothing points into. On arm64 it is the first task's stack.
 */
static bool may_be_global(unsigned long pointer)
{
	long distance = pointer - kft_percpu_anchor_pointer();

	return use_of(pointer) == RESERVED &&
	       (!IS_ENABLED(CONFIG_X86_64) || distance <= -PERCPU_MODULE_RESERVE ||
		(distance >= PERCPU_MODULE_RESERVE && PAGE_ALIGNED(pointer)));
}

static bool is_of_first_chunk(unsigned long pointer)
{
	if (kft_is_user_address(kft_percpu_anchor_pointer()) ?
	    may_be_integer(pointer) || use_of(pointer) != UNMAPPED : may_be_global(pointer))
		return false;
	return use_of(kft_this_cpu_address(pointer)) == RESERVED;
}

/* Later chunks are in the vmalloc area, where a stray pointer hardly hits two CPUs' copies. */
static bool is_of_later_chunk(unsigned long pointer)
{
	unsigned long own = kft_this_cpu_address(pointer);
	unsigned int other = cpumask_first(cpu_possible_mask);

	if (other == raw_smp_processor_id())
		other = cpumask_last(cpu_possible_mask);
	return is_vmalloc_addr((void *)own) && use_of(pointer) == UNMAPPED &&
	       use_of(own) == ALLOCATABLE &&
	       use_of((unsigned long)per_cpu_ptr((__force char __percpu *)pointer, other)) ==
	       ALLOCATABLE;
}

bool kft_is_percpu_pointer(unsigned long pointer)
{
	struct kft_read_guard guard = kft_reads_begin();
	bool found = kft_in_first_percpu_chunk(pointer) ? is_of_first_chunk(pointer) :
							  is_of_later_chunk(pointer);

	kft_reads_end(guard);
	return found;
}
