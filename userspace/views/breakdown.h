/* SPDX-License-Identifier: GPL-2.0 */
/* The table of "profile --iterations", whose rows are a time, its share, a count and a mean. */
#ifndef VIEWS_BREAKDOWN_H
#define VIEWS_BREAKDOWN_H

#include "calls/gpu_time.h"
#include "views/profile_columns.h"

#define BREAKDOWN_COLUMNS	"%10s %7s %9s %10s  "

/* A kernel's name has all the arguments of its template, and can fill a screen. */
#define KERNEL_NAME_SHOWN	80

/* The figures of one range, or the sum of @count of them, which is shown as their average. */
struct breakdown {
	struct writer *out;
	u64 total_ns;
	u64 count;
};

/* How a list of statistics is shown. */
struct stats_form {
	const char *title;
	const char *count_key;	/* in JSON */
	size_t shown;		/* the most rows of the text, or 0 for all */
	int indent;
	bool has_mean;
	size_t name_max;	/* a longer name is cut in the text, unless this is 0 */
};

void breakdown_write_title(struct writer *out);

/* Returns @count for each range, in @text. */
const char *breakdown_count(const struct breakdown *table, u64 count, char text[NUMBER_MAX]);

/* Prints the columns of a row. */
void breakdown_write_columns(const struct breakdown *table, u64 ns, const char *count,
			     const char *mean);

void put_range_item(struct writer *out, const struct range_item *item, size_t name_max);

/* Prints the sum of @stats, and then each one. It sorts them, as the next does. */
void breakdown_write_stats(const struct breakdown *table, const struct stats_form *form,
			   struct range_stats *stats);

/* Adds an array of @stats. */
void breakdown_json_stats(struct json *json, const struct breakdown *table, const char *key,
			  const struct stats_form *form, struct range_stats *stats);

/* Adds the members PREFIX_ns and PREFIX_percent. The second also adds the count and the mean. */
void breakdown_json_share(struct json *json, const struct breakdown *table, const char *prefix,
			  u64 ns);
void breakdown_json_stat(struct json *json, const struct breakdown *table, const char *prefix,
			 const struct stats_form *form, const struct range_stat *stat);

#endif /* VIEWS_BREAKDOWN_H */
