/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Divides the calls of a function into groups, by the values of the expressions of --by. There can
 * be a million groups, so each keeps only its sums, a key, and the text that shows its values.
 */
#ifndef CALLS_GROUPS_H
#define CALLS_GROUPS_H

#include "base/writer.h"
#include "calls/funcs.h"
#include "trace/recorded_value.h"

#define GROUP_BY_MAX	8

/* One --by. */
struct group_by {
	struct recorded_expr *expr;
	char *text;		/* the expression as the user typed it */
	bool any_func;		/* it names no function, as in "--by task" */
};

/* What an expression gave for a call. @value is set only for RECORDED_VALUE. */
struct group_value {
	const struct group_by *by;
	enum recorded_result result;
	struct recorded_value value;
};

/* The user fills in the first three fields, and zeroes the rest. */
struct grouping {
	struct group_by by[GROUP_BY_MAX];
	size_t count;
	/* Prints the text of a new group. */
	void (*describe)(struct writer *out, struct source *source,
			 const struct group_value *values, size_t count);
	struct bytes scratch;
	struct writer *writer;	/* appends to @scratch */
};

struct group {
	struct call_sums sums;	/* first, for sums_delete() */
	u32 key_size;
	u8 data[];		/* the key, and then the text with a terminator */
};

static inline const char *group_text(const struct group *group)
{
	return (const char *)group->data + group->key_size;
}

/* Whether some --by names a function. Other functions then have no groups. */
bool grouping_names_funcs(const struct grouping *grouping);

/* These come before and after each source, and fail as those of a recorded_expr do. */
int grouping_check(struct grouping *grouping, struct source *source);
int grouping_finish(struct grouping *grouping);

void grouping_free(struct grouping *grouping);

/* Returns the group of a call of @func, or NULL if @func has no groups. @exit may be NULL. */
struct group *grouping_find(struct grouping *grouping, struct source *source, struct func *func,
			    const struct kft_event *entry, const struct kft_event *exit);

/*
 * A call inside another of its group adds nothing to the totals, but a group may not be known until
 * the outer call returns. So the totals of a recursive call are held back, in a map that belongs to
 * the nearest call of the same function around it.
 *
 * This ends a call of @group, which is NULL if the call does not count. It empties @held, which is
 * the call's own map, into @outer. If that is NULL, the groups get the totals.
 */
void group_end_call(struct group *group, const struct counted_call *call, struct map *held,
		    struct map *outer);

/* Orders groups by their values, also across recordings. Calls without a value come last. */
int groups_compare(const struct group *a, const struct group *b);

/* Returns the groups of @func in that order, and then NULL. The caller frees the array. */
struct group **groups_sorted(const struct func *func);

#endif /* CALLS_GROUPS_H */
