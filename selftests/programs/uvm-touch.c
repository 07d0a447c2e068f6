// SPDX-License-Identifier: GPL-2.0
/*
 * Workloads for nvidia-uvm that need no GPU.
 *
 *   uvm-touch          write to each page of 8 MiB of managed memory
 *   uvm-touch overlap  ask for an external range over that memory, which the
 *                      driver must refuse
 *   uvm-touch tests    run the driver's built-in tests; it must be loaded with
 *                      uvm_enable_builtin_tests=1
 *   uvm-touch queue    run only the test of its queue, nv_kthread_q
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEVICE		"/dev/nvidia-uvm"
#define MANAGED_BASE	0x200000000UL
#define MANAGED_SIZE	(8UL << 20)

#define UVM_INITIALIZE			0x30000001
#define UVM_CREATE_EXTERNAL_RANGE	73
#define UVM_MM_INITIALIZE		75
#define UVM_TEST_NV_KTHREAD_Q		245

#define NV_OK				0x00
#define NV_ERR_UVM_ADDRESS_IN_USE	0x68

/* The ioctl succeeds even if the driver refuses. Its answer is in @status, a member of @params. */
static void uvm_call(int fd, unsigned long cmd, void *params,
		     const uint32_t *status, uint32_t want)
{
	if (ioctl(fd, cmd, params))
		err(1, "ioctl %lu", cmd);
	if (*status != want)
		errx(1, "ioctl %lu gave status %#x, want %#x", cmd, *status, want);
}

static int open_device(void)
{
	int fd = open(DEVICE, O_RDWR);

	if (fd < 0)
		err(1, DEVICE);
	return fd;
}

/* The driver needs a second descriptor, which holds our address space and stays open until exit. */
static int open_va_space(void)
{
	struct { uint64_t flags; uint32_t status; } init = { .flags = 0 };
	struct { int32_t fd; uint32_t status; } mm = { .fd = open_device() };

	uvm_call(mm.fd, UVM_INITIALIZE, &init, &init.status, NV_OK);
	uvm_call(open_device(), UVM_MM_INITIALIZE, &mm, &mm.status, NV_OK);
	return mm.fd;
}

/* The driver requires the offset of a mapping to equal its address. */
static char *map_managed(int fd)
{
	char *memory = mmap((void *)MANAGED_BASE, MANAGED_SIZE, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_FIXED_NOREPLACE, fd, MANAGED_BASE);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void touch(int fd)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *memory = map_managed(fd);

	for (size_t offset = 0; offset < MANAGED_SIZE; offset += page)
		memory[offset] = 1;
	if (munmap(memory, MANAGED_SIZE))
		err(1, "munmap");
}

static void overlap(int fd)
{
	struct { uint64_t base, length; uint32_t status; } range = {
		.base = (uintptr_t)map_managed(fd),
		.length = MANAGED_SIZE,
	};

	uvm_call(fd, UVM_CREATE_EXTERNAL_RANGE, &range, &range.status,
		 NV_ERR_UVM_ADDRESS_IN_USE);
}

static void builtin_tests(int fd)
{
	static const unsigned long tests[] = {
		201,	/* random numbers */
		202,	/* range tree */
		219,	/* performance utilities */
		220,	/* kvmalloc */
		UVM_TEST_NV_KTHREAD_Q,
		286,	/* red-black tree */
	};

	for (size_t i = 0; i < sizeof(tests) / sizeof(*tests); i++) {
		uint32_t status = NV_OK;

		uvm_call(fd, tests[i], &status, &status, NV_OK);
	}
}

int main(int argc, char **argv)
{
	if (argc == 1) {
		touch(open_va_space());
	} else if (argc == 2 && !strcmp(argv[1], "overlap")) {
		overlap(open_va_space());
	} else if (argc == 2 && !strcmp(argv[1], "tests")) {
		builtin_tests(open_va_space());
	} else if (argc == 2 && !strcmp(argv[1], "queue")) {
		uint32_t status = NV_OK;

		uvm_call(open_va_space(), UVM_TEST_NV_KTHREAD_Q, &status, &status, NV_OK);
	} else {
		fputs("usage: uvm-touch [overlap | tests | queue]\n", stderr);
		return 2;
	}
	return 0;
}
