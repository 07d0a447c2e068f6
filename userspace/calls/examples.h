/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses the single calls that are worth a look. The calls of each function are grouped by the bar
 * of its histogram, and its failed calls by their error too. Each group keeps its few slowest.
 */
#ifndef CALLS_EXAMPLES_H
#define CALLS_EXAMPLES_H

#include "calls/blame.h"
#include "calls/open_calls.h"
#include "calls/paths.h"

#define EXAMPLES_IN_GROUP	5

/* A function's further errors share one group for each bar. */
#define EXAMPLE_ERRORS_MAX	16

struct example {
	u64 id;			/* see example_id() */
	u64 ns;
	double weight;		/* how much it is wanted, above 0 and at most 1 */
	bool is_first;		/* of its function, kind and error, it is the slowest */
};

enum example_kind { EXAMPLE_RETURNED, EXAMPLE_FAILED, EXAMPLE_OPEN };

struct example_group {
	enum example_kind kind;
	const char *error;	/* for EXAMPLE_FAILED, as "errors" names it */
	unsigned int octave;	/* of the durations; 0 for EXAMPLE_OPEN */
	u64 calls;		/* all that belong to it */
	size_t count;
	struct example all[EXAMPLES_IN_GROUP];	/* the slowest first; of equals, the first to end */
};

struct func_examples {
	const struct func *func;
	struct example_group **groups;	/* by kind and error, and then the slowest first */
	size_t count;
	struct strings errors;		/* these are owned */
};

/* The user sets the first five fields, and zeroes the rest. */
struct examples {
	struct paths *paths;		/* the totals of @files */
	struct strings files;
	struct selection *selection;
	struct conventions *conventions;
	struct source *(*open)(const char *path);

	struct ordered_map funcs;	/* struct func_examples, by the function's index */
	struct map groups;
	struct map by_id;		/* of a call that is in two groups, the heavier example */
};

/* One reading of one of the files, in which each call is judged as "errors" judges it. */
struct example_pass {
	struct blame blame;		/* first, so that a callback can cast to this struct */
	struct examples *examples;
	u64 file;			/* its index */
	u64 until_ns;			/* when recording stopped, once it has been read */
};

/* Reads the files and chooses. Returns -1 if one can no longer be opened. */
int examples_choose(struct examples *examples);

/*
 * Reads each file with @ops, which wrap blame_ops, and gives @on_open the calls that are open at
 * its end. It repeats no warning of paths_read(). Returns -1 if a file can no longer be opened.
 */
int examples_read(struct example_pass *pass, const struct calls_ops *ops, open_call_fn *on_open);

void examples_free(struct examples *examples);

#define EXAMPLE_FILE_SHIFT	48

/* Identifies @call among those of all the files. */
static inline u64 example_id(const struct example_pass *pass, const struct call *call)
{
	return pass->file << EXAMPLE_FILE_SHIFT | call->number;
}

/* Returns the function of @call, which may be a gap mark. */
struct func *example_func(const struct example_pass *pass, const struct call *call);

/* Gives the time that a histogram counts for the call that is ending, or returns false. */
bool example_time(const struct example_pass *pass, const struct kft_event *exit, u64 *ns);

/* Returns how long @call, which is still open, had been so when recording stopped. */
u64 example_age(const struct example_pass *pass, const struct call *call);

#endif /* CALLS_EXAMPLES_H */
