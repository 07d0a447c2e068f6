// SPDX-License-Identifier: GPL-2.0
/* For each call that the code has and the recording lacks, decides whether it was never taken. */
#include "base/memory.h"
#include "calls/graph.h"

/* A recorded function that fits none of the module's functions of its name could be any of them. */
static bool is_ambiguous(const struct graph *graph, const struct node *node)
{
	const struct node_name *other = NULL;

	while (node->routine && (other = graph_named(graph, node->name, other))) {
		if (!other->routine && other->node->module &&
		    !strcmp(other->node->module, node->module))
			return true;
	}
	return false;
}

static bool is_traced(const struct graph *graph, const struct coverage *coverage,
		      const struct node *node)
{
	bool hookable = node->routine && node->routine->hookable;

	if ((node->routine && !hookable) || is_ambiguous(graph, node))
		return false;
	return coverage_has(coverage, node->name, node->module, hookable, node_calls(node));
}

/* With roots, calls are recorded only in what ran inside a root, or could be reached from there. */
static void watch_beneath_roots(struct graph *graph, const struct coverage *coverage)
{
	struct node **queue __free(free) = xcalloc(graph->count + 1, sizeof(struct node *));
	size_t count = 0;

	for (size_t i = 0; i < graph->count; i++) {
		struct node *node = graph->nodes[i];

		node->watched = node->traced && (node_calls(node) ||
				coverage_has_root(coverage, node->name, node->module));
		if (node->watched)
			queue[count++] = node;
	}
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < queue[i]->callees.count; j++) {
			struct node *next = queue[i]->callees.all[j]->to;

			if (next->traced && !next->watched) {
				next->watched = true;
				queue[count++] = next;
			}
		}
	}
}

/* With a depth limit, only a function that ran, and never at that depth, had all calls recorded. */
static void watch_above_depth(struct graph *graph, u64 max_depth)
{
	for (size_t i = 0; i < graph->count; i++)
		graph->nodes[i]->watched &= node_calls(graph->nodes[i]) != 0;
	for (size_t i = 0; i < graph->paths->count; i++) {
		const struct path *path = graph->paths->all[i];
		const struct node_name *named = map_get(&graph->by_func, path->func->index);

		if (path->depth >= max_depth)
			named->node->watched = false;
	}
}

static enum arc_state untaken_state(const struct arc *arc, bool lossy)
{
	if (!arc->from->watched || !arc->to->traced)
		return ARC_NOT_TRACED;
	if (lossy || ((arc->ways & ARC_TAIL) && arc->from->ran && arc->to->jumped_to))
		return ARC_NOT_SEEN;
	return ARC_NEVER_TAKEN;
}

void graph_apply_coverage(struct graph *graph, const struct coverage *coverage)
{
	const struct losses *losses = &graph->paths->losses;
	bool lossy = losses->gaps || losses->unplaced || coverage->damaged;
	bool rooted = coverage_is_rooted(coverage);

	for (size_t i = 0; i < graph->count; i++) {
		graph->nodes[i]->traced = is_traced(graph, coverage, graph->nodes[i]);
		graph->nodes[i]->watched = graph->nodes[i]->traced;
	}
	if (rooted)
		watch_beneath_roots(graph, coverage);
	if (coverage->max_depth)
		watch_above_depth(graph, coverage->max_depth);
	for (size_t i = 0; i < graph->count; i++) {
		const struct arcs *arcs = &graph->nodes[i]->callees;

		for (size_t j = 0; j < arcs->count; j++) {
			if (arcs->all[j]->state != ARC_TAKEN)
				arcs->all[j]->state = untaken_state(arcs->all[j], lossy);
		}
	}
	if (rooted || coverage->some_tasks || coverage->some_calls)
		graph_note(graph, xasprintf("'never taken' holds only%s%s%s",
					    rooted ? " inside calls of the roots" : "",
					    coverage->some_tasks ? " for the chosen tasks" : "",
					    coverage->some_calls ? " in the recorded span" : ""));
}
