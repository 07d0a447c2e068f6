// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: torture drop|overwrite SEED ROUNDS
 *
 * Runs the module's ring in user space. A thread and three levels of signal handlers write to it,
 * as a task and its interrupts would, while another thread reads it.
 *
 * Each level sets a timer for the level above, and writes until that level's handler has run. So
 * it is interrupted at whatever instruction it has reached. The seed decides the sizes of the
 * events and the timers' delays, but the timing still differs from run to run.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "../../kunit/selfcheck.h"

#define TOP_LEVEL	(SELFCHECK_LEVELS - 1)
#define MAX_BLOCKS	8
#define MAX_DELAY_NS	20000
#define STALL_EVERY	16	/* the reader waits for a full ring after so many blocks */

/* A round lasts until it has reached these counts, so a busy machine only takes longer. */
#define WANTED_DEEPEST	5	/* times that all levels were writing at once */
#define WANTED_BLOCKS	(2 * STALL_EVERY)

static struct level {
	timer_t timer;
	unsigned int random_state;
	bool due;		/* its timer is set, or its handler is running */
} levels[SELFCHECK_LEVELS];

static struct kft_ring ring;
static struct selfcheck_writer writer;
static struct selfcheck_reader reader;
static struct kft_block *copy;
static u32 max_words;		/* how many words an event may have above the minimum */
static u64 deepest, blocks_read;
static bool writers_done;

static u32 random_below(unsigned int level, u32 limit)
{
	return (u32)rand_r(&levels[level].random_state) % limit;
}

static bool write_event(unsigned int level)
{
	return selfcheck_write(&writer, level,
			       SELFCHECK_MIN_SIZE + 4 * random_below(level, max_words + 1));
}

static void write_until_interrupted(unsigned int level)
{
	struct itimerspec delay = { .it_value.tv_nsec = 1 + random_below(level, MAX_DELAY_NS) };
	struct level *above = &levels[level + 1];

	WRITE_ONCE(above->due, true);
	if (timer_settime(above->timer, 0, &delay, NULL))
		abort();
	do {
		write_event(level);
	} while (READ_ONCE(above->due));
}

static void on_signal(int number)
{
	unsigned int level = (unsigned int)(number - SIGRTMIN), count = 1 + random_below(level, 4);

	if (level == TOP_LEVEL && READ_ONCE(ring.nest) == TOP_LEVEL)
		WRITE_ONCE(deepest, deepest + 1);
	while (count--)
		write_event(level);
	if (level < TOP_LEVEL && random_below(level, 4))
		write_until_interrupted(level);
	WRITE_ONCE(levels[level].due, false);
}

/* A level never has two signals pending, because the level below waits for each. */
static void prepare_levels(unsigned int seed)
{
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
	unsigned int level;

	for (level = 0; level < SELFCHECK_LEVELS; level++) {
		struct sigevent event = {
			.sigev_notify = SIGEV_THREAD_ID,
			.sigev_signo = SIGRTMIN + (int)level,
			._sigev_un._tid = gettid(),
		};

		levels[level].random_state = seed * SELFCHECK_LEVELS + level;
		if (level && (sigaction(event.sigev_signo, &action, NULL) ||
			      timer_create(CLOCK_MONOTONIC, &event, &levels[level].timer)))
			err(EXIT_FAILURE, "cannot prepare a timer");
	}
}

/* Lets the writers fill the ring, however fast this reader is. */
static void wait_for_full_ring(void)
{
	while (kft_ring_expired(&ring) <= reader.cursor.events &&
	       kft_ring_end(&ring).lost == reader.lost && !READ_ONCE(writers_done))
		sched_yield();
}

static void *read_live(void *unused)
{
	while (!reader.error && !READ_ONCE(writers_done)) {
		u64 seq = reader.cursor.seq;

		selfcheck_read(&reader, copy);
		kft_ring_release(&ring, &reader.cursor);
		if (reader.cursor.seq == seq)
			continue;
		WRITE_ONCE(blocks_read, blocks_read + 1);
		if (blocks_read % STALL_EVERY == 0)
			wait_for_full_ring();
	}
	return NULL;
}

/* Returns a description of the first error, or NULL. */
static const char *run_round(void *blocks, bool overwrite)
{
	u64 last_deepest = deepest + WANTED_DEEPEST, last_block = blocks_read + WANTED_BLOCKS;
	pthread_t thread;

	/* Events that an earlier round left behind could be mistaken for new ones. */
	memset(blocks, 0xa5, MAX_BLOCKS * KFT_BLOCK_SIZE);
	kft_ring_init(&ring, blocks,
		      KFT_RING_MIN_BLOCKS + random_below(0, MAX_BLOCKS - KFT_RING_MIN_BLOCKS + 1),
		      overwrite);
	writer = (struct selfcheck_writer){ .ring = &ring };
	reader = (struct selfcheck_reader){ .ring = &ring };
	max_words = (KFT_RECORD_MAX - SELFCHECK_MIN_SIZE) / 4 >> random_below(0, 8);
	writers_done = false;
	errno = pthread_create(&thread, NULL, read_live, NULL);
	if (errno)
		err(EXIT_FAILURE, "cannot start the reader");

	while ((READ_ONCE(deepest) < last_deepest || READ_ONCE(blocks_read) < last_block) &&
	       !READ_ONCE(reader.error)) {
		write_until_interrupted(0);
		/* The reader may be waiting for this core. */
		if (!write_event(0) && !random_below(0, 64))
			sched_yield();
	}
	WRITE_ONCE(writers_done, true);
	pthread_join(thread, NULL);
	return selfcheck_drain(&reader, &writer, copy);
}

int main(int argc, char **argv)
{
	u64 written = 0, events_read = 0, lost = 0, overwritten = 0;
	u64 stored[SELFCHECK_LEVELS] = { 0 };
	unsigned long round, rounds;
	unsigned int level;
	void *blocks;

	if (argc != 4 || (strcmp(argv[1], "drop") && strcmp(argv[1], "overwrite")))
		errx(2, "usage: torture drop|overwrite SEED ROUNDS");
	prepare_levels((unsigned int)strtoul(argv[2], NULL, 10));
	rounds = strtoul(argv[3], NULL, 10);
	blocks = calloc(MAX_BLOCKS, KFT_BLOCK_SIZE);
	copy = calloc(1, KFT_BLOCK_SIZE);
	if (!blocks || !copy)
		errx(EXIT_FAILURE, "out of memory");

	for (round = 0; round < rounds; round++) {
		const char *error = run_round(blocks, !strcmp(argv[1], "overwrite"));

		if (error)
			errx(EXIT_FAILURE, "%s, seed %s, round %lu, %u blocks: %s", argv[1],
			     argv[2], round, ring.nr_blocks, error);
		for (level = 0; level < SELFCHECK_LEVELS; level++) {
			written += writer.levels[level].tried;
			stored[level] += writer.levels[level].stored;
		}
		events_read += reader.read;
		lost += reader.lost;
		overwritten += reader.overwritten;
	}
	printf("written %llu\nread %llu\nlost %llu\noverwritten %llu\ndeepest %llu\n", written,
	       events_read, lost, overwritten, deepest);
	for (level = 0; level < SELFCHECK_LEVELS; level++)
		printf("stored_%u %llu\n", level, stored[level]);
	free(copy);
	free(blocks);
	return EXIT_SUCCESS;
}
