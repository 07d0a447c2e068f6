/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of a profile, and the formatting that its views share. */
#ifndef VIEWS_PROFILE_COLUMNS_H
#define VIEWS_PROFILE_COLUMNS_H

#include "base/json.h"
#include "views/totals.h"

enum profile_column {
	PROFILE_CALLS,
	PROFILE_TOTAL,
	PROFILE_SELF,
	PROFILE_MEAN,
	PROFILE_P50,
	PROFILE_P99,
	PROFILE_MAX,
	PROFILE_OPEN,		/* only where there are open calls */
	/* With --sched, each of these two begins a column for each enum time_kind. */
	PROFILE_SPLIT,
	PROFILE_SELF_SPLIT = PROFILE_SPLIT + TIME_KINDS,
	NR_PROFILE_COLUMNS = PROFILE_SELF_SPLIT + TIME_KINDS,
	PROFILE_NAME = NR_PROFILE_COLUMNS,	/* not a number; only for sorting */
};

/* For each column: its name for --sort, its heading, and its JSON key. */
extern const char *const column_names[NR_PROFILE_COLUMNS + 1];
extern const char *const column_titles[NR_PROFILE_COLUMNS];
extern const char *const column_keys[NR_PROFILE_COLUMNS];

struct profile_row {
	const struct func *func;
	const struct group *group;	/* NULL if the row has all calls of @func */
	const struct call_sums *sums;
	u64 of[NR_PROFILE_COLUMNS];
};

struct profile_row profile_group_row(struct func *func, struct group *group);

static inline struct profile_row profile_row_of(struct func *func)
{
	return profile_group_row(func, NULL);
}

#define OPEN_COLUMN	(1U << PROFILE_OPEN)

/* Returns a bit for each column that a profile has. */
static inline unsigned int profile_columns(const struct paths *paths)
{
	unsigned int all = (1U << (paths->sched ? NR_PROFILE_COLUMNS : PROFILE_SPLIT)) - 1;

	return paths->open.calls ? all : all & ~OPEN_COLUMN;
}

/* Whether @func has a row, or rows for its groups. A --by that names functions hides the others. */
bool profile_shows(const struct paths *paths, const struct func *func);

/* Prints the label of the row's function, and its values if it is of a group. */
void put_row_name(struct writer *out, const struct profile_row *row);

/* Does json_open_func(), and adds the values if @row is of a group. */
void json_open_row(struct json *json, const struct profile_row *row);

/* Opens an object with the members "func", "module" and "label". */
void json_open_func(struct json *json, const struct func *func);

/* Writes @value, or null if it is NO_TIME. */
void json_time(struct json *json, const char *key, u64 value);

/* Adds the members "calls", "returned", "total_ns" and so on, for the bits in @columns. */
void json_profile_row(struct json *json, const struct profile_row *row, unsigned int columns);

/* Writes @split as an object with a member for each kind of time, or null if it is NULL. */
void json_time_split(struct json *json, const char *key, const struct time_split *split);

/* These format a percentage and a signed difference. Each returns @text or a constant string. */
const char *share_text(u64 part, u64 whole, char text[NUMBER_MAX]);
const char *time_change_text(u64 before_ns, u64 after_ns, char text[NUMBER_MAX]);

/* Prints ", by COMM-TID at SECONDS", with the time @ns in the form that --from takes. */
void put_task_and_time(struct writer *out, const char *comm, u32 tid, u64 ns);

#endif /* VIEWS_PROFILE_COLUMNS_H */
