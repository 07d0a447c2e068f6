// SPDX-License-Identifier: GPL-2.0
/*
 * Prints a call graph as a tree. A function's callees are listed once, where it is nearest a start.
 */
#include "base/memory.h"
#include "views/graph.h"
#include "views/totals.h"

#define INDENT	3

enum progress { CLOSED, OPEN, DONE };

struct tree {
	const struct graph *graph;
	const struct reach *reach;
	struct writer *out;
	enum progress *progress;	/* by node */
	char *guides;			/* INDENT characters a level */
	bool remarked;			/* the current line has an open parenthesis */
};

const char *arc_state_name(enum arc_state state)
{
	static const char *const names[] = {
		[ARC_POSSIBLE] = "possible",
		[ARC_TAKEN] = "taken",
		[ARC_NEVER_TAKEN] = "never taken",
		[ARC_NOT_SEEN] = "not seen",
		[ARC_NOT_TRACED] = "not traced",
	};

	return names[state];
}

static void put_columns(struct tree *tree, const char *calls, const char *time)
{
	if (tree->graph->paths)
		writer_printf(tree->out, "%11s  ", calls);
	if (tree->graph->paths && tree->graph->paths->timed)
		writer_printf(tree->out, "%10s  ", time);
}

static void put_totals(struct tree *tree, const struct node *callee, u64 calls, u64 ns,
		       const char *otherwise)
{
	bool counts = calls || (callee->func && callee->func->is_gap_mark);
	char count[NUMBER_MAX], time[NUMBER_MAX];

	snprintf(count, sizeof(count), "%llu", calls);
	put_columns(tree, calls ? count : otherwise,
		    counts && node_is_timed(callee) ? duration_text(ns, time) : "");
}

static void put_guides(struct tree *tree, unsigned int level, bool last)
{
	char *own = tree->guides + (size_t)INDENT * (level - 1);

	memcpy(own, last ? "`- " : "|- ", INDENT);
	put_bytes(tree->out, tree->guides, (size_t)INDENT * level);
	memcpy(own, last ? "   " : "|  ", INDENT);
}

static void remark(struct tree *tree, const char *text)
{
	writer_printf(tree->out, "%s%s", tree->remarked ? ", " : "  (", text);
	tree->remarked = true;
}

static void end_line(struct tree *tree)
{
	writer_printf(tree->out, "%s\n", tree->remarked ? ")" : "");
	tree->remarked = false;
}

static void put_site(struct tree *tree, const struct node *node, const struct indirect *indirect)
{
	writer_printf(tree->out, " at %s+0x%llx",
		      indirect->routine == node->routine ? "" : indirect->routine->name,
		      indirect->insn->offset);
}

static void remark_on_arc(struct tree *tree, const struct arc *arc)
{
	if (arc->ways & ARC_TAIL)
		remark(tree, arc->ways & ARC_CALL ? "also as a tail call" : "tail call");
	if (arc->ways & ARC_INDIRECT)
		remark(tree, arc->in_code ? "also indirect" : "indirect");
	for (size_t i = 0; i < arc->from->nr_indirects; i++) {
		const struct indirect *indirect = &arc->from->indirects[i];

		for (size_t j = 0; j < indirect->nr_targets; j++) {
			if (indirect->targets[j].node == arc->to)
				put_site(tree, arc->from, indirect);
		}
	}
	if (arc->ways & ARC_THROUGH)
		remark(tree, arc->ways == ARC_THROUGH ? "through other code" :
							"also through other code");
	if (arc->in_code && !arc->unconditional)
		remark(tree, "on some processors");
}

size_t node_unresolved(const struct node *node)
{
	size_t count = 0;

	for (size_t i = 0; i < node->nr_indirects; i++)
		count += !node->indirects[i].nr_targets;
	return count;
}

/* Prints a line for each of the @left indirect sites that no arc stands for. */
static void put_unresolved(struct tree *tree, const struct node *node, size_t left)
{
	for (const struct indirect *indirect = node->indirects; left; indirect++) {
		if (indirect->nr_targets)
			continue;
		put_columns(tree, "", "");
		put_guides(tree, node->level + 1, !--left);
		writer_printf(tree->out, "* indirect %s", indirect->insn->call ? "call" : "jump");
		put_site(tree, node, indirect);
		if (indirect->insn->name)
			remark(tree, indirect->insn->name);
		if (tree->graph->paths)
			remark(tree, "no target recorded");
		end_line(tree);
	}
}

/* Returns why the subtree of @node is not printed under the arc @via, or NULL if it is. */
static const char *why_closed(const struct tree *tree, const struct node *node,
			      const struct arc *via)
{
	if (tree->progress[node->index] == OPEN)
		return "recursive";
	if (!reach_opens(tree->reach, node))
		return "...";
	if (tree->progress[node->index] == DONE)
		return "see above";
	return node->via != via ? "see below" : NULL;
}

/* Ends the line of @node, and adds what lies beneath it. */
static void put_subtree(struct tree *tree, const struct node *node, const struct arc *via)
{
	const struct arcs *arcs = reach_arcs(tree->reach, node);
	const char *closed = why_closed(tree, node, via);
	size_t unresolved = tree->reach->reverse ? 0 : node_unresolved(node);

	if (closed && arcs->count + unresolved)
		remark(tree, closed);
	end_line(tree);
	if (closed)
		return;
	tree->progress[node->index] = OPEN;
	for (size_t i = 0; i < arcs->count; i++) {
		const struct arc *arc = arcs->all[i];
		const struct node *next = reach_end(tree->reach, arc);

		put_totals(tree, arc->to, arc->calls, arc->total_ns, arc_state_name(arc->state));
		put_guides(tree, node->level + 1, i + 1 == arcs->count && !unresolved);
		writer_printf(tree->out, "%s", next->label);
		remark_on_arc(tree, arc);
		put_subtree(tree, next, arc);
	}
	put_unresolved(tree, node, unresolved);
	tree->progress[node->index] = DONE;
}

void view_graph_text(const struct graph *graph, const struct reach *reach, struct writer *out)
{
	struct tree tree = {
		.graph = graph,
		.reach = reach,
		.out = out,
		.progress = xcalloc(graph->count + 1, sizeof(enum progress)),
		.guides = xcalloc(graph->count + 1, INDENT),
	};

	if (graph->paths) {
		put_columns(&tree, "calls", "time");
		writer_printf(out, "function%s\n", reach->reverse ? ", and its callers" : "");
	}
	for (size_t i = 0; i < reach->nr_starts; i++) {
		const struct node *node = reach->starts[i];

		put_totals(&tree, node, node_calls(node), node->func ? node->func->total_ns : 0,
			   "");
		writer_printf(out, "%s", node->label);
		put_subtree(&tree, node, NULL);
	}
	free(tree.guides);
	free(tree.progress);
}
