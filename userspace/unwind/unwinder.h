/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes the copies of user stacks out of the module's blocks, and gives their entries the numbers
 * of unwound stacks instead. Every block must pass through here before it is stored or shown,
 * because a stack can hold a program's secrets.
 */
#ifndef UNWIND_UNWINDER_H
#define UNWIND_UNWINDER_H

#include "unwind/walk.h"

/* Set @walk.objects.open_file, and zero the rest. */
struct unwinder {
	struct user_walk walk;
	struct map copies;	/* struct stack_copy, by CPU */
	struct map frames;	/* by their caller's number and their place */
	u8 block[KFT_BLOCK_SIZE];
};

/*
 * Takes each CPU's blocks in order, and returns @block or a changed copy that lasts until the next
 * call. New frames are added to @ustacks and @chunk, as by ustacks_add().
 */
const u8 *unwinder_filter(struct unwinder *unwinder, const u8 *block, struct ustacks *ustacks,
			  struct bytes *chunk);

void unwinder_free(struct unwinder *unwinder);

#endif /* UNWIND_UNWINDER_H */
