// SPDX-License-Identifier: GPL-2.0
/*
 * Takes faults of nvidia-uvm inside NVTX ranges, in two threads whose ranges overlap in time.
 *
 * There are eight ranges called "step". Step N makes an ioctl, takes N faults inside a range called
 * "faults N", and makes another ioctl. Each step is followed by one fault outside every range. The
 * threads are called "odd", which is the main one, and "even", after the steps that they take.
 *
 * A fault's address says where it belongs. The faults of step N are in the Nth 32 MiB after
 * MANAGED_BASE, counting from 0, and those outside the ranges are in the first 32 MiB.
 */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>

#include "selftests/programs/uvm.h"

#define STEPS		8
/* The driver's prefetching stays within a block, so the first write to each takes one fault. */
#define BLOCK_SIZE	(2UL << 20)
#define STEP_SIZE	(16 * BLOCK_SIZE)
#define MANAGED_SIZE	((STEPS + 1) * STEP_SIZE)

static pthread_barrier_t both;
static char *memory;
static int device;

static void step(int number)
{
	char name[32];

	snprintf(name, sizeof(name), "faults %d", number);
	nvtxRangePushA("step");
	pthread_barrier_wait(&both);
	overlap_managed(device, memory, MANAGED_SIZE);
	nvtxRangePushA(name);
	for (int i = 0; i < number; i++)
		memory[number * STEP_SIZE + i * BLOCK_SIZE] = 1;
	nvtxRangePop();
	overlap_managed(device, memory, MANAGED_SIZE);
	nvtxRangePop();
	memory[number * BLOCK_SIZE] = 1;
}

static void *steps(void *first)
{
	pthread_setname_np(pthread_self(), (intptr_t)first == 1 ? "odd" : "even");
	for (int number = (intptr_t)first; number <= STEPS; number += 2)
		step(number);
	return NULL;
}

int main(void)
{
	pthread_t second;

	device = open_va_space();
	memory = map_managed(device, MANAGED_SIZE);
	nvtxMarkA("mapped");
	pthread_barrier_init(&both, NULL, 2);
	if (pthread_create(&second, NULL, steps, (void *)2))
		errx(1, "cannot start a thread");
	steps((void *)1);
	return pthread_join(second, NULL);
}
