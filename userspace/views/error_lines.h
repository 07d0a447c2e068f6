/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the source lines that can return an origin's error, from its machine code and its DWARF. */
#ifndef VIEWS_ERROR_LINES_H
#define VIEWS_ERROR_LINES_H

#include "calls/coverage.h"
#include "calls/trail.h"
#include "debuginfo/source_text.h"

/* One way in which an origin failed. */
struct failure {
	u64 func, ns;
	struct result error;
	struct trail trail;
	bool has_gap;		/* calls may be missing from @trail */
	unsigned int depth;
};

static inline bool is_error_of(const struct failure *failure, u64 result)
{
	return (u32)result == (u32)failure->error.number;
}

enum line_kind {
	LINE_CHECK,		/* a condition, of which one outcome is the error */
	LINE_CONSTANT,		/* it has the error, and no condition is known */
	LINE_CALL,		/* the result of its callee is passed on */
};

struct error_line {
	struct line_info where;		/* its first line is the one to show */
	enum line_kind kind;
	const char *callee;		/* of a direct LINE_CALL, or NULL */
	unsigned int result;		/* a later line of that file that has the error, or 0 */
	unsigned int joined_from;	/* it may stand for conditions from that line on, or 0 */
	bool possible;			/* the recorded calls do not rule it out */
};

struct error_lines {
	struct error_line *all;		/* in the order of the source; the caller frees it */
	size_t count;
	bool incomplete;		/* the error may also be computed, or read from memory */
	const char *unknown;		/* why the code could not be analysed, or NULL */
};

/* The user sets the first three, and zeroes the rest. */
struct line_finder {
	struct source *source;
	struct lines *lines;
	bool is_pruned;			/* the reader has taken calls out of @source */
	struct source_texts texts;
	struct coverage coverage;	/* read on first use */
	struct pool pool;
	struct map codes;		/* by image */
};

/* The image of @origin, which is the function of @failure, must have DWARF. */
struct error_lines error_lines_find(struct line_finder *finder, const struct symbol *origin,
				    const struct failure *failure);
void line_finder_free(struct line_finder *finder);

#endif /* VIEWS_ERROR_LINES_H */
