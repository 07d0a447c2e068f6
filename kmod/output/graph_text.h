/* SPDX-License-Identifier: GPL-2.0 */
/* Calls and returns as text, in the layout of ftrace's function_graph tracer. */
#ifndef KFT_GRAPH_TEXT_H
#define KFT_GRAPH_TEXT_H

#include <linux/cpumask.h>
#include <linux/hashtable.h>

#include "merge.h"
#include "text.h"

#define KFT_GRAPH_LEGEND \
	"# CPU         TASK-TID          DURATION      FUNCTION CALLS\n" \
	"#  |            |                |   |         |   |   |   |\n"

/* The calls that one reader has shown as open. Starts zeroed. */
struct kft_graph {
	DECLARE_HASHTABLE(tasks, 10);
	unsigned int count;
	u64 clock;	/* counts events, to find the task that has been quiet longest */
	u64 gap_until_ns;	/* when the last gap was over */
	struct cpumask dropping;	/* CPUs that dropped events, and have had none since */
};

/* Appends the lines for the event of @stream, of any type. Needs kft_images_lock. */
void kft_graph_event(struct kft_graph *graph, struct kft_text *text,
		     const struct kft_merge *merge, const struct kft_stream *stream);

/* At the end of a trace: closes the calls of one task. Returns false if none is left. */
bool kft_graph_close_task(struct kft_graph *graph, struct kft_text *text);

void kft_graph_reset(struct kft_graph *graph);

#endif /* KFT_GRAPH_TEXT_H */
