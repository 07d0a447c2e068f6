/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of a profile, and how its modes write them. */
#ifndef VIEWS_PROFILE_COLUMNS_H
#define VIEWS_PROFILE_COLUMNS_H

#include "base/json.h"
#include "views/totals.h"

enum figure {
	FIGURE_CALLS,
	FIGURE_TOTAL,
	FIGURE_SELF,
	FIGURE_MEAN,
	FIGURE_P50,
	FIGURE_P99,
	FIGURE_MAX,
	NR_FIGURES,
	FIGURE_NAME = NR_FIGURES,	/* only as an order */
};

/* As --sort takes them. */
extern const char *const figure_names[NR_FIGURES + 1];
extern const char *const figure_titles[NR_FIGURES];
extern const char *const figure_keys[NR_FIGURES];

struct figures {
	const struct func *func;
	u64 of[NR_FIGURES];
};

struct figures figures_of(struct func *func);

/* Those of each function that was called, in an array that the caller frees. */
struct figures *figures_of_all(const struct paths *paths, size_t *count);

/* Opens an object with the members "func", "module" and "label". */
void json_open_func(struct json *json, const struct func *func);

/* Writes @value, or null if it is NO_FIGURE. */
void json_figure(struct json *json, const char *key, u64 value);

/* Adds the members "calls", "returned", "total_ns" and so on. */
void json_figures(struct json *json, const struct figures *figures);

/* Each of these returns @text or a constant, and rounds a half up. */
const char *share_text(u64 part, u64 whole, char text[NUMBER_MAX]);
const char *time_change_text(u64 before_ns, u64 after_ns, char text[NUMBER_MAX]);

/* Prints ", by COMM-TID at SECONDS", with the time @ns in the form that --from takes. */
void put_task_and_time(struct writer *out, const char *comm, u32 tid, u64 ns);

static inline u64 distance(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}

#endif /* VIEWS_PROFILE_COLUMNS_H */
