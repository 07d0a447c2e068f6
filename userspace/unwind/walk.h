/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinds the copy of a user stack with libdwfl, by DWARF's call frame information alone. */
#ifndef UNWIND_WALK_H
#define UNWIND_WALK_H

#include "trace/ustacks.h"
#include "unwind/objects.h"

#define USER_REGS_MAX	33
#define USER_WORDS_MAX	(KFT_USER_STACK_MAX / sizeof(u64))

/* What the module's events have told of one stack. */
struct stack_copy {
	struct kft_user_stack head;
	u64 regs[USER_REGS_MAX];	/* the last is the program counter */
	unsigned int nr_regs;		/* 0 while there is no copy */
	struct kft_user_map *maps;
	size_t nr_maps;
	u64 words[USER_WORDS_MAX];
	bool has_word[USER_WORDS_MAX];
};

/* Set @objects.open_file, and zero the rest. It must not move once it has been used. */
struct user_walk {
	struct user_objects objects;
	bool attached;
	const struct stack_copy *copy;
	bool read_beyond;	/* a word was wanted that lies after the copy */

	/* The result, innermost first. */
	const struct user_place *frames[USTACK_FRAMES_MAX];
	unsigned int count;
};

enum ustack_end walk_stack(struct user_walk *walk, const struct stack_copy *copy);

#endif /* UNWIND_WALK_H */
