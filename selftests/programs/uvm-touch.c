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
#include <stdio.h>
#include <string.h>

#include "uvm.h"

#define MANAGED_SIZE		(8UL << 20)
#define UVM_TEST_NV_KTHREAD_Q	245

static void touch(int fd)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *memory = map_managed(fd, MANAGED_SIZE);

	for (size_t offset = 0; offset < MANAGED_SIZE; offset += page)
		memory[offset] = 1;
	if (munmap(memory, MANAGED_SIZE))
		err(1, "munmap");
}

static void overlap(int fd)
{
	overlap_managed(fd, map_managed(fd, MANAGED_SIZE), MANAGED_SIZE);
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
