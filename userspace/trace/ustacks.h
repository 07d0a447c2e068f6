/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The user stacks of a trace. They form a tree, in which each frame has a number and leads to its
 * caller. An entry names its stack by the number of the innermost frame.
 */
#ifndef TRACE_USTACKS_H
#define TRACE_USTACKS_H

#include "base/bytes.h"
#include "base/map.h"
#include "uapi/kftrace.h"

#define USTACK_FRAMES_MAX	256

/* How a stack ends. These are the numbers of stacks without a frame, and files hold them. */
enum ustack_end {
	USTACK_LOST = KFT_USTACK_LOST,	/* its copy or its names were lost */
	USTACK_WHOLE,
	USTACK_CUT,			/* it goes on beyond what was copied */
	USTACK_BROKEN,			/* the next caller could not be found */
	USTACK_FIRST_FRAME
};

struct user_frame {
	const struct user_frame *caller;	/* NULL for the outermost */
	const char *func;	/* NULL if no symbol covers the address */
	const char *object;	/* the path of the program or library */
	u64 offset;		/* the address as that file numbers it */
	u32 number;
	u16 depth;		/* how many frames there are from this one outwards */
	u8 end;			/* enum ustack_end */
};

/* Starts zeroed. */
struct ustacks {
	struct map frames;	/* by number */
	void *names;		/* for tsearch() */
};

/* The innermost frame of the stack @number, or NULL if it has none. */
static inline const struct user_frame *ustacks_frame(const struct ustacks *ustacks, u32 number)
{
	return map_get(&ustacks->frames, number);
}

enum ustack_end ustacks_end(const struct ustacks *ustacks, u32 number);

/*
 * Adds a frame that the stack @caller has called, and returns its number. Unless @chunk is NULL,
 * the frame is also appended to that, as a recording holds it.
 */
u32 ustacks_add(struct ustacks *ustacks, u32 caller, const char *func, const char *object,
		u64 offset, struct bytes *chunk);

/* Adds the frames of a @chunk, which a zero byte follows. Returns false if it is malformed. */
bool ustacks_load(struct ustacks *ustacks, const struct bytes *chunk);

void ustacks_free(struct ustacks *ustacks);

#endif /* TRACE_USTACKS_H */
