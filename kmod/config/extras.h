/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The extras are the lines of the filter file that begin with '+', such as "+sched". Each asks
 * for something to be recorded beside the calls. They share that file with the patterns so that a
 * program which knows nothing of them still saves, replaces and resets them.
 *
 * Everything here needs kft_config_lock.
 */
#ifndef KFT_CONFIG_EXTRAS_H
#define KFT_CONFIG_EXTRAS_H

#include "lib/parse_error.h"
#include "rules.h"

/* A kind of extra. It is listed in extras.c, and any method may be NULL. */
struct kft_extra_kind {
	const char *name;	/* the word after the '+' */
	unsigned int most;	/* how many lines of this kind a filter can have */
	/* Checks what follows the name, as the line is written. Without this, nothing may. */
	int (*check)(const char *argument, struct kft_parse_error *error);
	/*
	 * Gets all that the filter @next needs, and leaves what is in force as it is. This is
	 * called at each change of the filter, and commit() follows even if it fails.
	 */
	int (*prepare)(const struct kft_rules *next, struct kft_parse_error *error);
	/*
	 * Puts @filter in force, and releases what it does not need. This is called whenever the
	 * site table is replaced, also for a module that comes or goes. @filter is NULL at unload.
	 */
	void (*commit)(const struct kft_rules *filter);
};

extern const struct kft_extra_kind kft_link_extra, kft_counter_extra, kft_event_extra,
				   kft_log_extra, kft_ustack_extra;

/* The extra of @kind that comes after @after, or the first if that is NULL. @filter may be NULL. */
static inline const struct kft_extra *kft_extra_next(const struct kft_rules *filter,
						     const struct kft_extra_kind *kind,
						     const struct kft_extra *after)
{
	if (!filter)
		return NULL;
	after = list_prepare_entry(after, &filter->extras, node);
	list_for_each_entry_continue(after, &filter->extras, node)
		if (after->kind == kind)
			return after;
	return NULL;
}

#define kft_for_each_extra(extra, filter, kind) \
	for (extra = NULL; (extra = kft_extra_next(filter, kind, extra)); )

/* Whether @line adds or removes an extra. */
bool kft_is_extra(const char *line);

/* Whether such a line may be valid once more has been written. */
bool kft_extra_may_continue(const char *line);

/* Checks such a line and appends it to @edits. @filter is the one in force. */
int kft_extras_stage(struct kft_rules *edits, const struct kft_rules *filter, const char *line,
		     struct kft_parse_error *error);

/* Gives @result the extras of @filter, which may be NULL, with those of @edits applied. */
int kft_extras_edit(struct kft_rules *result, const struct kft_rules *filter,
		    const struct kft_rules *edits, struct kft_parse_error *error);

void kft_extras_show(struct seq_file *out, const struct kft_rules *filter);

/* These call the methods of every kind. */
int kft_extras_prepare(const struct kft_rules *next, struct kft_parse_error *error);
void kft_extras_commit(const struct kft_rules *filter);

#endif /* KFT_CONFIG_EXTRAS_H */
