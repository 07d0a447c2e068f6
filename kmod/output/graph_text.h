/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Formats calls and returns as a call graph, in the layout of ftrace's function_graph tracer.
 * Every brace that is opened gets closed, even where a return or a caller is missing from the
 * trace.
 */
#ifndef KFT_OUTPUT_GRAPH_TEXT_H
#define KFT_OUTPUT_GRAPH_TEXT_H

#include <linux/cpumask.h>
#include <linux/hashtable.h>

#include "merge.h"
#include "text.h"

#define KFT_GRAPH_LEGEND \
	"# CPU         TASK-TID          DURATION      FUNCTION CALLS\n" \
	"#  |            |                |   |         |   |   |   |\n"

/* The calls that one reader has shown as open, by task. It starts zeroed. */
struct kft_graph {
	DECLARE_HASHTABLE(tasks, 10);
	unsigned int nr_tasks;
	u64 seq;		/* counts events, to find the least recently seen task */
	u64 gap_until_ns;	/* when the latest gap ended */
	struct cpumask in_gap;	/* the CPUs that have lost events, and stored none since */
};

/* Appends the lines for the event of @stream, of any type. Needs kft_images_lock. */
void kft_graph_event(struct kft_graph *graph, struct kft_text *text,
		     const struct kft_merge *merge, const struct kft_stream *stream);

/* For the end of a trace: closes the open calls of one task. Returns false if no task is left. */
bool kft_graph_close_task(struct kft_graph *graph, struct kft_text *text);

void kft_graph_reset(struct kft_graph *graph);

#endif /* KFT_OUTPUT_GRAPH_TEXT_H */
