// SPDX-License-Identifier: GPL-2.0
/* Keeps the nodes, arcs and names of a call graph, and chooses the part of it that is shown. */

#include "base/array.h"
#include "base/message.h"
#include "base/suggestions.h"
#include "calls/graph.h"

struct node_name *graph_add_name(struct graph *graph, const char *name, struct node *node)
{
	struct node_name *named = xcalloc(1, sizeof(*named));

	named->name = name;
	named->node = node;
	named->next = map_get(&graph->by_name, hash_name(name));
	map_put(&graph->by_name, hash_name(name), named);
	return named;
}

const struct node_name *graph_named(const struct graph *graph, const char *name,
				    const struct node_name *last)
{
	const struct node_name *named = last ? last->next :
					       map_get(&graph->by_name, hash_name(name));

	while (named && strcmp(named->name, name))
		named = named->next;
	return named;
}

struct node *graph_add_node(struct graph *graph, const char *name, const char *module)
{
	struct node *node = xcalloc(1, sizeof(*node));

	node->name = name;
	node->module = module;
	node->index = graph->count;
	array_add(graph->nodes, graph->count, node);
	return node;
}

struct arc *graph_arc(struct graph *graph, struct node *from, struct node *to)
{
	u64 key = (u64)from->index << 32 | to->index;
	struct arc *arc = map_get(&graph->arcs, key);

	if (!arc) {
		arc = xcalloc(1, sizeof(*arc));
		arc->from = from;
		arc->to = to;
		array_add(from->callees.all, from->callees.count, arc);
		array_add(to->callers.all, to->callers.count, arc);
		map_put(&graph->arcs, key, arc);
	}
	return arc;
}

void graph_note(struct graph *graph, char *sentence)
{
	if (sentence)
		array_add(graph->notes, graph->nr_notes, sentence);
}

/* Orders functions of one name. Recorded ones come first, to get the numbers of other views. */
static size_t rank(const struct graph *graph, const struct node *node)
{
	return node->func ? node->func->index :
	       (graph->paths ? graph->paths->funcs.count : 0) + node->index;
}

static char *make_label(const struct graph *graph, const struct node *node)
{
	const struct node_name *other = NULL;
	unsigned int nth = 0;
	bool elsewhere = false;

	while ((other = graph_named(graph, node->name, other))) {
		if (other->name != other->node->name)
			continue;
		if (strcmp(other->node->module ?: "", node->module ?: ""))
			elsewhere = true;
		else if (rank(graph, other->node) < rank(graph, node))
			nth++;
	}
	return func_label(node->name, nth, elsewhere ? node->module : NULL);
}

static int by_weight(const void *left, const void *right)
{
	const struct arc *a = *(struct arc *const *)left, *b = *(struct arc *const *)right;

	return descending(a->total_ns, b->total_ns) ?: descending(a->calls, b->calls) ?:
	       (int)a->state - (int)b->state ?: strcmp(a->to->label, b->to->label) ?:
	       strcmp(a->from->label, b->from->label);
}

void graph_finish(struct graph *graph)
{
	for (size_t i = 0; i < graph->count; i++)
		graph->nodes[i]->label = make_label(graph, graph->nodes[i]);
	for (size_t i = 0; i < graph->count; i++) {
		array_sort(graph->nodes[i]->callees.all, graph->nodes[i]->callees.count, by_weight);
		array_sort(graph->nodes[i]->callers.all, graph->nodes[i]->callers.count, by_weight);
	}
}

static void add_start(struct reach *reach, struct node *node)
{
	for (size_t i = 0; i < reach->nr_starts; i++) {
		if (reach->starts[i] == node)
			return;
	}
	array_add(reach->starts, reach->nr_starts, node);
}

static int complain_of_name(const struct graph *graph, const char *name)
{
	struct suggestions suggestions = { .wanted = name };

	for (size_t i = 0; i < graph->count; i++)
		suggestions_offer(&suggestions, graph->nodes[i]->label);
	return complain("--root '%s': %s" MORE "%s%s", shown(name),
			graph->has_code ? "there is no such function; it may have been inlined" :
					  "the recording has no call of it, nor from it",
			suggestions.count ? "the nearest: " : "leave out --root to see what there is",
			suggestions.count ? suggestions.names[0] : "");
}

int graph_start_at(const struct graph *graph, struct reach *reach, const char *name)
{
	const struct node_name *alias = NULL;
	bool found = false;

	for (size_t i = 0; i < graph->count; i++) {
		struct node *node = graph->nodes[i];

		if (strcmp(node->label, name) && !kft_name_matches(name, node->name))
			continue;
		add_start(reach, node);
		found = true;
	}
	while ((alias = graph_named(graph, name, alias))) {
		add_start(reach, alias->node);
		found = true;
	}
	return found ? 0 : complain_of_name(graph, name);
}

/*
 * Searches breadth first from the @count nodes in @queue, and adds those that it reaches for the
 * first time. Returns the new count.
 */
static size_t follow(const struct reach *reach, struct node **queue, size_t count, bool only_taken)
{
	for (size_t i = 0; i < count; i++) {
		const struct arcs *arcs = reach_arcs(reach, queue[i]);

		for (size_t j = 0; j < arcs->count && reach_opens(reach, queue[i]); j++) {
			struct node *next = reach_end(reach, arcs->all[j]);

			if (reach_shows(next) || (only_taken && arcs->all[j]->state != ARC_TAKEN))
				continue;
			next->level = queue[i]->level + 1;
			next->via = arcs->all[j];
			queue[count++] = next;
		}
	}
	return count;
}

/*
 * Sets the levels from the starts numbered @first and up. Taken arcs go first, so that a function
 * that ran is never shown under a path that was not taken.
 */
static void spread(const struct reach *reach, size_t first, struct node **queue)
{
	size_t count = 0;

	for (size_t i = first; i < reach->nr_starts; i++) {
		reach->starts[i]->level = 0;
		queue[count++] = reach->starts[i];
	}
	follow(reach, queue, follow(reach, queue, count, true), false);
}

static void forget_levels(struct graph *graph)
{
	for (size_t i = 0; i < graph->count; i++) {
		graph->nodes[i]->level = GRAPH_UNREACHED;
		graph->nodes[i]->via = NULL;
	}
}

static bool is_wanted(const struct reach *reach, const struct node *node)
{
	return node->level == GRAPH_UNREACHED && (node->ran || !reach->only_ran) &&
	       (node->routine || node->callees.count || node->callers.count);
}

static bool is_outermost(const struct reach *reach, const struct node *node)
{
	const struct arcs *arcs = reach->reverse ? &node->callees : &node->callers;

	for (size_t i = 0; i < arcs->count; i++) {
		const struct arc *arc = arcs->all[i];

		if (arc->from != arc->to && (arc->state == ARC_TAKEN || !reach->only_ran))
			return false;
	}
	return true;
}

static u64 heaviest(const struct node *node, bool by_time)
{
	const struct arcs *arcs = node->callees.count ? &node->callees : &node->callers;

	return !arcs->count ? 0 : by_time ? arcs->all[0]->total_ns : arcs->all[0]->calls;
}

static int by_importance(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;

	return descending(heaviest(a, true), heaviest(b, true)) ?:
	       descending(heaviest(a, false), heaviest(b, false)) ?: strcmp(a->label, b->label);
}

static void choose_starts(const struct graph *graph, struct reach *reach, struct node **queue)
{
	for (size_t i = 0; i < graph->count; i++) {
		if (is_wanted(reach, graph->nodes[i]) && is_outermost(reach, graph->nodes[i]))
			add_start(reach, graph->nodes[i]);
	}
	array_sort(reach->starts, reach->nr_starts, by_importance);
	spread(reach, 0, queue);
	/* Any node that is still not reached lies on or below a cycle that nothing enters. */
	for (size_t i = 0; i < graph->count; i++) {
		if (!is_wanted(reach, graph->nodes[i]) ||
		    !reach_arcs(reach, graph->nodes[i])->count)
			continue;
		add_start(reach, graph->nodes[i]);
		spread(reach, reach->nr_starts - 1, queue);
	}
}

void graph_reach(struct graph *graph, struct reach *reach)
{
	struct node **queue __free(free) = xcalloc(graph->count + 1, sizeof(struct node *));

	for (size_t i = 0; i < reach->nr_starts; i++)
		reach->only_ran &= reach->starts[i]->ran;
	if (!reach->nr_starts) {
		unsigned int depth = reach->depth;

		forget_levels(graph);
		reach->depth = GRAPH_UNREACHED;
		choose_starts(graph, reach, queue);
		reach->depth = depth;
	}
	forget_levels(graph);
	spread(reach, 0, queue);
	for (size_t i = 0; i < graph->count; i++) {
		struct node *node = graph->nodes[i];
		const struct arcs *arcs = reach_arcs(reach, node);

		if (reach_shows(node))
			array_add(reach->nodes, reach->nr_nodes, node);
		for (size_t j = 0; j < arcs->count && reach_opens(reach, node); j++)
			array_add(reach->arcs, reach->nr_arcs, arcs->all[j]);
	}
}

void reach_free(struct reach *reach)
{
	free(reach->starts);
	free(reach->nodes);
	free(reach->arcs);
}

void graph_free(struct graph *graph)
{
	for (size_t i = 0; i < graph->count; i++) {
		struct node *node = graph->nodes[i];

		for (size_t j = 0; j < node->nr_indirects; j++)
			free(node->indirects[j].targets);
		free(node->indirects);
		free(node->callees.all);
		free(node->callers.all);
		free(node->label);
		free(node);
	}
	array_free(graph->notes, graph->nr_notes, free);
	free(graph->nodes);
	map_clear(&graph->by_name, free_list);
	map_clear(&graph->by_routine, NULL);
	map_clear(&graph->by_func, NULL);
	map_clear(&graph->arcs, free);
	*graph = (struct graph){ 0 };
}
