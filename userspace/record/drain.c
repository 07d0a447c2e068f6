// SPDX-License-Identifier: GPL-2.0
/* A thread reads the rings into a queue of batches, which the recorder takes them from. */
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/message.h"
#include "base/thread.h"
#include "control/cpus.h"
#include "control/system.h"
#include "record/drain.h"
#include "uapi/kftrace.h"

#define BATCH_SIZE	(32 * KFT_BLOCK_SIZE)
#define QUEUE_MAX_KB	(512 * 1024)	/* past it the rings fill, and count what they lose */
#define BATCHES_MIN	8
#define POLL_MS		50
#define DRAIN_NICE	(-10)

struct batch {
	struct batch *next;		/* first, for free_list() */
	size_t size;
	u8 blocks[BATCH_SIZE];
};

struct drain {
	struct cpu_files files;
	pthread_t thread;
	struct batch *taken;		/* the batch that drain_take() last returned */
	atomic_bool stopping;

	pthread_mutex_t lock;		/* guards the rest */
	pthread_cond_t changed;
	struct batch *first, *last;	/* waiting for the consumer */
	struct batch *spare;
	size_t nr_unallocated;		/* how many more batches may be allocated */
	bool abandoned, ended, failed;
};

/* Returns an empty batch. At the memory limit it waits, and the rings count what they drop. */
static struct batch *get_batch(struct drain *drain)
{
	struct batch *batch = NULL;

	pthread_mutex_lock(&drain->lock);
	while (!drain->spare && !drain->nr_unallocated && !drain->abandoned)
		pthread_cond_wait(&drain->changed, &drain->lock);
	if (drain->abandoned) {
		batch = NULL;
	} else if (drain->spare) {
		batch = drain->spare;
		drain->spare = batch->next;
	} else {
		drain->nr_unallocated--;
		batch = xrealloc(NULL, 1, sizeof(*batch));
	}
	pthread_mutex_unlock(&drain->lock);
	return batch;
}

static void put_batch(struct drain *drain, struct batch *batch)
{
	pthread_mutex_lock(&drain->lock);
	if (batch->size) {
		batch->next = NULL;
		*(drain->first ? &drain->last->next : &drain->first) = batch;
		drain->last = batch;
	} else {
		batch->next = drain->spare;
		drain->spare = batch;
	}
	pthread_cond_broadcast(&drain->changed);
	pthread_mutex_unlock(&drain->lock);
}

/* Reads once from each ring that is ready. Returns whether any gave blocks, or -1. */
static int read_rings(struct drain *drain, const struct pollfd *rings, bool all)
{
	struct batch *batch = NULL;
	unsigned int i;
	int result = 0;

	for (i = 0; i < drain->files.count && result >= 0; i++) {
		ssize_t got;

		if (!all && !rings[i].revents)
			continue;
		if (!batch) {
			batch = get_batch(drain);
			if (!batch)
				return 0;
			batch->size = 0;
		}
		got = read(rings[i].fd, batch->blocks + batch->size, BATCH_SIZE - batch->size);
		if (got < 0 && errno != EAGAIN && errno != EINTR)
			result = complain("cannot read a CPU's ring: %s", strerror(errno));
		if (got <= 0)
			continue;
		result = 1;
		batch->size += (size_t)got;
		if (batch->size > BATCH_SIZE / 2) {
			put_batch(drain, batch);
			batch = NULL;
		}
	}
	if (batch)
		put_batch(drain, batch);
	return result;
}

static void *run(void *data)
{
	struct drain *drain = data;
	struct pollfd *rings __free(free) = xcalloc(drain->files.count, sizeof(*rings));
	bool stopping;
	unsigned int i;
	int got;

	/* This sets the priority of this thread alone, which must outrun the traced tasks. */
	setpriority(PRIO_PROCESS, 0, DRAIN_NICE);
	for (i = 0; i < drain->files.count; i++)
		rings[i] = (struct pollfd){ .fd = drain->files.fds[i], .events = POLLIN };
	do {
		stopping = drain->stopping;
		if (!stopping)
			poll(rings, drain->files.count, POLL_MS);
		got = read_rings(drain, rings, stopping);
	} while (got > 0 || (!got && !stopping));

	pthread_mutex_lock(&drain->lock);
	drain->ended = true;
	drain->failed = got < 0;
	pthread_cond_broadcast(&drain->changed);
	pthread_mutex_unlock(&drain->lock);
	return NULL;
}

struct drain *drain_start(void)
{
	struct drain *drain = xcalloc(1, sizeof(*drain));
	u64 kb = system_available_kb() / 2;

	pthread_mutex_init(&drain->lock, NULL);
	pthread_cond_init(&drain->changed, NULL);
	drain->nr_unallocated = MIN(kb, QUEUE_MAX_KB) * 1024 / BATCH_SIZE + BATCHES_MIN;
	if (!cpu_files_open(&drain->files, "raw", O_NONBLOCK | O_EXCL) &&
	    !thread_start(&drain->thread, run, drain))
		return drain;
	cpu_files_close(&drain->files);
	free(drain);
	return NULL;
}

void drain_stop(struct drain *drain)
{
	drain->stopping = true;
}

long drain_take(struct drain *drain, const u8 **blocks, unsigned int wait_ms)
{
	u64 ns = clock_ns(CLOCK_MONOTONIC) + wait_ms * 1000000ULL;
	struct timespec until = { (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) };
	long size;

	if (drain->taken) {
		drain->taken->size = 0;
		put_batch(drain, drain->taken);
	}
	pthread_mutex_lock(&drain->lock);
	if (!drain->first && !drain->ended)
		pthread_cond_clockwait(&drain->changed, &drain->lock, CLOCK_MONOTONIC, &until);
	drain->taken = drain->first;
	size = drain->ended ? -1 : 0;
	if (drain->taken) {
		drain->first = drain->taken->next;
		*blocks = drain->taken->blocks;
		size = (long)drain->taken->size;
	}
	pthread_mutex_unlock(&drain->lock);
	return size;
}

int drain_close(struct drain *drain)
{
	bool failed;

	pthread_mutex_lock(&drain->lock);
	drain->stopping = true;
	drain->abandoned = true;
	pthread_cond_broadcast(&drain->changed);
	pthread_mutex_unlock(&drain->lock);
	pthread_join(drain->thread, NULL);

	failed = drain->failed;
	cpu_files_close(&drain->files);
	free_list(drain->first);
	free_list(drain->spare);
	free(drain->taken);
	free(drain);
	return failed ? -1 : 0;
}
