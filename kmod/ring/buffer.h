/* SPDX-License-Identifier: GPL-2.0 */
/* The rings of all CPUs as readers see them: their memory, and what has been consumed. */
#ifndef KFT_RING_BUFFER_H
#define KFT_RING_BUFFER_H

#include <linux/mutex.h>

#include "cpu.h"
#include "lib/decode.h"
#include "lib/parse_error.h"

#define KFT_BLOCK_KB		(KFT_BLOCK_SIZE / 1024)
#define KFT_BUFFER_KB_DEFAULT	8192UL
#define KFT_BUFFER_KB_MAX	(4UL << 20)

/* One CPU's counts since the buffer was last cleared. */
struct kft_totals {
	u64 events;
	u64 lost;
	u64 overwritten;
	u64 counters[KFT_COUNTERS];
};

int kft_buffer_init(void);
void kft_buffer_exit(void);

/* These take kft_buffer_lock themselves. A failure changes nothing. */
int kft_buffer_resize(unsigned long kb, struct kft_parse_error *error);
unsigned long kft_buffer_size_kb(void);
int kft_buffer_clear(struct kft_parse_error *error);
void kft_buffer_set_overwrite(bool on);
bool kft_buffer_overwrites(void);
void kft_buffer_totals(unsigned int cpu, struct kft_totals *totals);

/*
 * Makes the caller the one consumer of the rings of @cpus. Returns false if any has a consumer
 * already. With @keep, no ring can be cleared or resized until kft_buffer_unclaim().
 */
bool kft_buffer_claim(const struct cpumask *cpus, bool keep);
void kft_buffer_unclaim(const struct cpumask *cpus);

/* As kft_buffer_end() and kft_buffer_read(), for a crash report, which can wait for no lock. */
struct kft_cursor kft_buffer_end_unlocked(unsigned int cpu);
bool kft_buffer_read_unlocked(unsigned int cpu, struct kft_cursor *cursor, struct kft_block *block);

/* Taken after cpus_read_lock(), and never held across a user access. */
extern struct mutex kft_buffer_lock;

/* Everything below needs kft_buffer_lock. */

/* A count of the clears. Each clear makes every cursor and block that is held invalid. */
unsigned int kft_buffer_clears(void);

/* A count of the resizes. Each replaces the rings, and numbers their blocks from 0 again. */
unsigned int kft_buffer_resizes(void);

/* As kft_ring_end(), for a CPU that has a backlog. */
struct kft_cursor kft_buffer_end(unsigned int cpu);

/* Where the consumer of @cpu stands. */
struct kft_cursor kft_buffer_cursor(unsigned int cpu);

/* As kft_ring_read(), with the whole head filled in. Consumes nothing. */
bool kft_buffer_read(unsigned int cpu, struct kft_cursor *cursor, struct kft_block *block);

/* Consumes up to @cursor, of which @overwritten events had gone unread. */
void kft_buffer_consume(unsigned int cpu, const struct kft_cursor *cursor, u64 overwritten);

/* How much of a ring its consumer has yet to read. */
enum kft_backlog {
	KFT_BACKLOG_NONE,
	KFT_BACKLOG_SOME,
	KFT_BACKLOG_BLOCK,	/* at least one whole block is unread */
};

enum kft_backlog kft_buffer_backlog(unsigned int cpu);

#endif /* KFT_RING_BUFFER_H */
