/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the differences between two runs, as text or as JSON. */
#ifndef VIEWS_DIFF_H
#define VIEWS_DIFF_H

#include "calls/diff.h"
#include "views/typed.h"

/* Both need the sources of the second reading to be open still. */
void view_diff_text(struct diff *diff, bool colour, struct writer *out);
void view_diff_json(struct diff *diff, struct writer *out);

/* The rest is what those two share. */

/* A node that is shown, with its events. */
struct shown_node {
	const struct diff_node *node;
	const char *label;
	const struct diff_values *values;
	struct source *source;
	const struct diff_spot *spot;
	const struct kft_event *entry;
	const struct kft_event *exit;	/* may be NULL */
	bool has_children;
};

struct shown_node shown_pair(const struct diff *diff, const struct diff_pair *pair, int side);
struct shown_node shown_child(const struct diff *diff, const struct diff_pair *parent, int side,
			      u32 index);

/* Returns the node whose task @difference is in. It is BAD's, unless only GOOD has that task. */
struct shown_node shown_place(const struct diff *diff, const struct difference *difference);

/* Returns the *@count pairs from a child of the root down to @pair, for the caller to free. */
const struct diff_pair **shown_path(const struct diff_pair *pair, size_t *count);

struct unequal_value {
	const char *name;		/* valid until values are read again */
	struct diff_item items[2];
};

/* Returns the arguments, or the results, in which two @nodes differ. The caller frees it. */
struct unequal_value *unequal_values(struct diff *diff, const struct shown_node nodes[2],
				     bool results, size_t *count);

/* Prints one side of an unequal value of @node. @json is NULL for text. */
void print_diff_item(struct writer *out, struct json *json, const struct shown_node *node,
		     const struct diff_item *item);

/* Whether the values of this name, which were not compared, differ. */
static inline bool guessed_differs(const struct guessed *guessed)
{
	return guessed->sums[GOOD] != guessed->sums[BAD] &&
	       guessed->sums[GOOD] && guessed->sums[BAD];
}

#endif /* VIEWS_DIFF_H */
