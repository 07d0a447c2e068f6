/* SPDX-License-Identifier: GPL-2.0 */
/* Gives one CPU a small ring, and reads its events back through the module's own decoder. */
#ifndef KFT_KUNIT_TRACE_H
#define KFT_KUNIT_TRACE_H

#include <kunit/test.h>

#include "lib/decode.h"
#include "ring/record.h"

#define TRACE_BLOCKS	3

struct test_trace {
	struct kft_cpu *cpu;
	struct kft_cpu_memory memory;
	struct kft_cursor cursor;
	struct kft_decoder decoder;
	struct kft_event event;		/* the last one decoded */
	u64 blocks[TRACE_BLOCKS * KFT_BLOCK_SIZE / 8];
	union {
		struct kft_block block;	/* the last one read */
		u8 bytes[KFT_BLOCK_SIZE];
	};
};

extern struct test_trace trace;

/* Binds the test's thread to one CPU, and gives that CPU an empty ring that does not overwrite. */
void trace_start(struct kunit *test);

/* Decodes the next event into trace.event. Returns false if the ring has no more. */
bool trace_next(struct kunit *test);

/* The same for an event that must be there, and be of the KFT_REC_* @type. */
const struct kft_event *trace_take(struct kunit *test, u16 type);

/* The next event must be a gap of @count events, lost for the KFT_LOST_* bits @causes. */
void trace_take_gap(struct kunit *test, u64 count, u16 causes);

#endif /* KFT_KUNIT_TRACE_H */
