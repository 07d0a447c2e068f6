/* SPDX-License-Identifier: GPL-2.0 */
/* The views of "profile". Those that return an int give 0, or -1 after a message. */
#ifndef VIEWS_PROFILE_H
#define VIEWS_PROFILE_H

#include "views/profile_columns.h"

#define SLOWEST_MAX	1000

struct profile_options {
	struct selection selection;
	const char *path;		/* of the recording, for hints; NULL for the default */
	enum profile_column order;	/* without durations, any time sorts by calls */
	bool json;
};

/* The @describe of a grouping, for a view in text and for one in JSON. */
void describe_group_text(struct writer *out, struct source *source,
			 const struct group_value *values, size_t count);
void describe_group_json(struct writer *out, struct source *source,
			 const struct group_value *values, size_t count);

/* Prints the time of all calls in @paths, as in "2.57 ms in all". */
void put_time_in_all(struct writer *out, const struct paths *paths);

/* Prints "open longest: FUNC, for AGE" and its task. @paths must have open calls. */
void put_longest_open(struct writer *out, const struct paths *paths);

/* Prints the notes that end a row, such as "  (18 returned)  (tracer 59%)". */
void put_profile_notes(struct writer *out, const struct paths *paths,
		       const struct profile_row *row);

/* Prints a row for each function. In this view and the next two, each group stands alone. */
void view_profile(const struct paths *paths, const struct profile_options *options,
		  struct writer *out);

/* Prints the totals of the GPU profiles in @source, which it reads to its end. */
void view_gpu_totals(struct source *source, struct profile_options *options, struct writer *out);

/* Prints a histogram of the durations of each function that @name matches. */
int view_histogram(const struct paths *paths, const char *name,
		   const struct profile_options *options, struct writer *out);

/* Prints a row for each function of either profile, the greatest change first. */
void view_diff(const struct paths *before, const struct paths *after,
	       const struct profile_options *options, struct writer *out);

/* Returns the one function with durations that @name matches, or NULL after a message. */
struct func *profile_timed_func(const struct paths *paths, const char *name);

/* Prints the @count slowest calls of @func. @again is the recording of @paths, opened again. */
void view_slowest(struct paths *paths, struct source *again, struct func *func, size_t count,
		  struct profile_options *options, struct writer *out);

/* Prints the critical paths of the @count slowest requests with that @root, or with any if NULL. */
int view_slowest_requests(struct paths *paths, struct source *again, const struct func *root,
			  size_t count, struct profile_options *options, struct writer *out);

/* Prints the marker ranges called @name. @source and @again are one recording, opened twice. */
int view_iterations(struct source *source, struct source *again, const char *name,
		    const struct profile_options *options, struct writer *out);

#endif /* VIEWS_PROFILE_H */
