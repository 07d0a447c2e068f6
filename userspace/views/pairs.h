/* SPDX-License-Identifier: GPL-2.0 */
/* The view of "profile --pair": hold times and leftovers, as text or as JSON. */
#ifndef VIEWS_PAIRS_H
#define VIEWS_PAIRS_H

#include "calls/pairs.h"
#include "views/profile.h"

/* Adds the two ends of @text, which is A => B, to @pairs. */
int pairs_add_option(struct pairs *pairs, const char *text);

/* Reads @source into @pairs, which has only its ends, and prints the result. */
int view_pairs(struct pairs *pairs, struct source *source, struct profile_options *options,
	       struct writer *out);

/* The rest is what the files of this view share. */

/* The columns of times: PROFILE_TOTAL, and PROFILE_MEAN to PROFILE_MAX, but no self time. */
#define for_each_hold_column(column) \
	for (int column = PROFILE_TOTAL; column <= PROFILE_MAX; \
	     column += 1 + (column == PROFILE_TOTAL))

/* Returns the time of @site in @column, or NO_TIME. */
u64 pair_site_time(struct pair_site *site, enum profile_column column);

/* Returns the mean time from the entry of a take to its hold, or NO_TIME. */
u64 pair_site_wait(const struct pairs *pairs, const struct pair_site *site);

/*
 * Returns whether the function that called @entry is missing from the traced callers, of which
 * @caller is the next. Its name then makes one more frame.
 */
bool has_untraced_caller(struct source *source, const struct kft_event *entry,
			 const struct traced_caller *caller);

/* These get the sites in the order in which to print them, with a NULL after the last. */
void pairs_write_text(struct pairs *pairs, struct pair_site **sites, struct writer *out);
void pairs_write_json(struct pairs *pairs, struct pair_site **sites, struct writer *out);

/* Writes the line of one call that is left over. */
void pairs_write_unmatched(struct pairs *pairs, enum pair_role role, const struct hold *hold,
			   struct writer *out);

#endif /* VIEWS_PAIRS_H */
