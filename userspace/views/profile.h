/* SPDX-License-Identifier: GPL-2.0 */
/* The modes of kftrace profile. Those that return an int give 0, or -1 after a message. */
#ifndef VIEWS_PROFILE_H
#define VIEWS_PROFILE_H

#include "views/profile_columns.h"

#define SLOWEST_MAX	1000

struct profile_options {
	struct selection selection;
	enum profile_column order;	/* a time stands for the calls where there are no durations */
	bool json;
};

/* One line a function. */
void view_profile(const struct paths *paths, const struct profile_options *options,
		  struct writer *out);

/* The durations of each function that @name means. */
int view_histogram(const struct paths *paths, const char *name,
		   const struct profile_options *options, struct writer *out);

/* One line a function of either, the greatest change first. */
void view_diff(const struct paths *before, const struct paths *after,
	       const struct profile_options *options, struct writer *out);

/* The one function with durations that @name means, or NULL after a message. */
struct func *profile_timed_func(const struct paths *paths, const char *name);

/* The @count slowest calls of @func. @again is the recording of @paths, opened anew. */
void view_slowest(struct paths *paths, struct source *again, struct func *func, size_t count,
		  struct profile_options *options, struct writer *out);

/* The marker ranges called @name. @source and @again are one recording, opened twice. */
int view_iterations(struct source *source, struct source *again, const char *name,
		    const struct profile_options *options, struct writer *out);

#endif /* VIEWS_PROFILE_H */
