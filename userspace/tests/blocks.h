/* SPDX-License-Identifier: GPL-2.0 */
/* Builds blocks word by word, from the specification in uapi/kftrace.h. */
#ifndef TESTS_BLOCKS_H
#define TESTS_BLOCKS_H

#include "trace/source.h"

#define TEXT_BASE	0xffffffff81000000ULL

#define STAMP(ticks, position)	((u32)(ticks) << KFT_POSITION_BITS | (position))
#define WORDS(...)		__VA_ARGS__
#define WIDE(value)		WORDS((u32)(value), (u32)((u64)(value) >> 32))
#define FRAME(offset, low)	WIDE((TEXT_BASE + (offset)) << KFT_FRAME_ADDRESS_SHIFT | (low))

union block {
	struct kft_block head;
	u8 bytes[KFT_BLOCK_SIZE];
};

/* Makes an empty block whose ticks are nanoseconds. */
void block_init(union block *block, u32 cpu);

/* Does the same, then sets tick 0 to @ns and the task to "cat", thread 8 of process 7. */
void block_begin(union block *block, u32 cpu, u64 ns);

/* Adds a record, and returns its offset. */
u16 block_add(union block *block, u8 type, u16 aux, const void *body, size_t size);

#define RECORD(block, type, aux, ...) \
	block_add(block, type, aux, (const u32[]){ __VA_ARGS__ }, \
		  sizeof((const u32[]){ __VA_ARGS__ }))

void block_task(union block *block, u32 tid, u32 pid, const char *comm);
void block_marker(union block *block, u32 ticks, const char *text);

/* These add a CALL with one argument, and the EXIT of a call made at @since, both at position 0. */
void block_call(union block *block, u32 ticks, u32 func, u16 depth, u16 flags, u64 arg);
void block_exit(union block *block, u32 ticks, u32 func, u16 depth, u32 since, u64 retval);

/* Returns a source of @count blocks, each in the stream of its CPU. @names is a names file. */
struct source *blocks_source(const union block *blocks, size_t count, const char *names);

/* Adds a stream of @count ready-made @events to @source. It uses no blocks and no decoder. */
void events_add_stream(struct source *source, const struct kft_event *events, size_t count);

#endif /* TESTS_BLOCKS_H */
