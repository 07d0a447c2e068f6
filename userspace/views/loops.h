/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Folds the loops of a call tree. loops.c finds them among the tree's lines, and fold_lines.c
 * prints them.
 *
 * Two calls have the same shape if their lines differ only in values, they failed in the same way
 * or not at all, and their callees have the same shapes. How often a loop ran is no part of a
 * shape. Only calls that ended in the usual way are ever held. Any other line is printed as it is,
 * after all that came before it, so no fold can hide one.
 */
#ifndef VIEWS_LOOPS_H
#define VIEWS_LOOPS_H

#include "views/fit.h"
#include "views/ranges.h"

/* The body of a loop has at most so many calls and inner loops. */
#define LOOP_BODY_MAX	32

struct fold_list {
	struct fold **all;
	size_t count;
};

/* Calls of one shape, or a loop whose body is several folds. */
struct fold {
	u64 shape;
	u64 key;		/* @shape with the task and depth, which rounds must share */
	struct fold_list inner;	/* the callees, or the body */
	bool is_loop;
	bool fails;		/* it or a call inside it returned or was given an error */
	u32 lines;		/* how many folds it is made of, itself included */

	/* How often it came in a row: the latest time, and the fewest and most of the others. */
	u64 repeats, fewest, most;
	u64 total_ns;		/* NO_TIME if its returns are not hooked */

	/* The rest is for calls, except that a loop has the @head of its first. */
	u64 calls;
	u64 least_ns, most_ns;
	struct line_head head, tail;	/* of its first line and its closing line */
	struct ranged_text text;	/* of both */
};

struct fold_printer {
	struct fit *fit;
	struct writer *out;	/* appends to @line */
	struct bytes line;
	struct map listed;	/* by function, the shapes of the callees that were last printed */
	u64 hidden;		/* calls that have no line of their own */
	bool refers;		/* some line says "as above" */
};

/* Adds two times, of which either can be NO_TIME. */
static inline u64 add_times(u64 a, u64 b)
{
	return a == NO_TIME ? b : b == NO_TIME ? a : a + b;
}

/* loops.c */

/* At most @held_max bytes are held back; 0 is the default. */
struct loops *loops_new(struct fit *fit, size_t held_max);
void loops_add(struct loops *loops, const struct line_head *head, const char *at, const char *end);

/* Prints what is held back, and frees @loops. */
void loops_finish(struct loops *loops);

/* fold_lines.c */
void fold_printer_init(struct fold_printer *printer, struct fit *fit);
void fold_print(struct fold_printer *printer, struct fold *fold);

/* Prints a line that is in no fold. */
void fold_print_line(struct fold_printer *printer, const struct line_head *head, const char *at,
		     const char *end);

/* Says what was left out, and frees what @printer holds. */
void fold_printer_finish(struct fold_printer *printer);

#endif /* VIEWS_LOOPS_H */
