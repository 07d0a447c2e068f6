/* SPDX-License-Identifier: GPL-2.0 */
/* Gets managed memory from nvidia-uvm, without CUDA. */
#ifndef PROGRAMS_UVM_H
#define PROGRAMS_UVM_H

#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEVICE		"/dev/nvidia-uvm"
#define MANAGED_BASE	0x200000000UL

#define UVM_INITIALIZE			0x30000001
#define UVM_CREATE_EXTERNAL_RANGE	73
#define UVM_MM_INITIALIZE		75

#define NV_OK				0x00
#define NV_ERR_UVM_ADDRESS_IN_USE	0x68

/* The ioctl succeeds even if the driver refuses. Its answer is in @status, a member of @params. */
static inline void uvm_call(int fd, unsigned long cmd, void *params,
			    const uint32_t *status, uint32_t want)
{
	if (ioctl(fd, cmd, params))
		err(1, "ioctl %lu", cmd);
	if (*status != want)
		errx(1, "ioctl %lu gave status %#x, want %#x", cmd, *status, want);
}

static inline int open_device(void)
{
	int fd = open(DEVICE, O_RDWR);

	if (fd < 0)
		err(1, DEVICE);
	return fd;
}

/* The driver needs a second descriptor, which holds our address space and stays open until exit. */
static inline int open_va_space(void)
{
	struct { uint64_t flags; uint32_t status; } init = { .flags = 0 };
	struct { int32_t fd; uint32_t status; } mm = { .fd = open_device() };

	uvm_call(mm.fd, UVM_INITIALIZE, &init, &init.status, NV_OK);
	uvm_call(open_device(), UVM_MM_INITIALIZE, &mm, &mm.status, NV_OK);
	return mm.fd;
}

/* The driver requires the offset of a mapping to equal its address. */
static inline char *map_managed(int fd, size_t size)
{
	char *memory = mmap((void *)MANAGED_BASE, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_FIXED_NOREPLACE, fd, MANAGED_BASE);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

/* Asks for an external range over the managed memory, which the driver must refuse. */
static inline void overlap_managed(int fd, const char *memory, size_t size)
{
	struct { uint64_t base, length; uint32_t status; } range = {
		.base = (uintptr_t)memory,
		.length = size,
	};

	uvm_call(fd, UVM_CREATE_EXTERNAL_RANGE, &range, &range.status,
		 NV_ERR_UVM_ADDRESS_IN_USE);
}

#endif /* PROGRAMS_UVM_H */
