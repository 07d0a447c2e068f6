/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of a profile, and how its modes write them. */
#ifndef VIEWS_PROFILE_COLUMNS_H
#define VIEWS_PROFILE_COLUMNS_H

#include "base/writer.h"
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

struct figures {
	const struct func *func;
	u64 of[NR_FIGURES];
};

struct figures figures_of(struct func *func);

/* Those of each function that was called, in an array that the caller frees. */
struct figures *figures_of_all(const struct paths *paths, size_t *count);

/* Opens an object with "func", "module" and "label". */
void json_open_func(struct writer *out, const struct func *func);

/* A comma and one member. */
void json_figure(struct writer *out, const char *key, u64 value);

/* The members "calls", "returned", "total_ns" and so on, with no comma before the first. */
void json_figures(struct writer *out, const struct figures *figures);

/* Each of these returns @text or a constant, and rounds a half up. */
const char *share_text(u64 part, u64 whole, char text[NUMBER_MAX]);
const char *time_change_text(u64 before_ns, u64 after_ns, char text[NUMBER_MAX]);

/* Seconds to the nanosecond, as --from takes them. */
const char *moment_text(u64 ns, char text[NUMBER_MAX]);

static inline u64 distance(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}

#endif /* VIEWS_PROFILE_COLUMNS_H */
