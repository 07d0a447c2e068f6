/* SPDX-License-Identifier: GPL-2.0 */
/* The messages at the end of a recording: its size, why it is empty or has gaps, and what to do. */
#ifndef RECORD_SUMMARY_H
#define RECORD_SUMMARY_H

#include "control/settings.h"
#include "file/recording.h"
#include "trace/metadata.h"

struct summary {
	const struct recording *recording;	/* it has been finished */
	const struct settings *settings;
	struct call_cost cost;
	const char *functions, *stats, *filtered;	/* the texts of those files */
	const char *tasks;		/* the module's file of that name, at the end */
	const char *task_options;	/* what chose the tasks, such as "-F" */
	bool excludes_self;
	bool nvtx;
	u64 foreign_writes;		/* how often other programs wrote to the settings */
	u64 modules_not_followed;
};

void summary_print(const struct summary *summary);

/* The part of the summary that lists filtered calls, and functions that were never called. */
void summary_print_filtered(const struct summary *summary);

/* Reports the trigger that fired. @frozen is the module's file of that name; empty if none did. */
void summary_print_trigger(const char *frozen);

void summary_print_ustacks(const struct recording *recording);

#endif /* RECORD_SUMMARY_H */
