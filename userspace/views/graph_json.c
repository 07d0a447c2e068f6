// SPDX-License-Identifier: GPL-2.0
/* A call graph as one JSON object a line: notes, functions, edges and indirect sites. */
#include "base/json.h"
#include "views/graph.h"

static void write_function(struct json *json, const struct node *node)
{
	bool timed = node_is_timed(node);

	json_begin_line(json, "function");
	json_string(json, "id", node->label);
	json_string(json, "func", node->name);
	json_string(json, "module", node->module);
	json_u64_or_null(json, "calls", node_calls(node) || node->watched, node_calls(node));
	json_u64_or_null(json, "total_ns", timed, timed ? node->func->total_ns : 0);
	json_u64_or_null(json, "self_ns", timed, timed ? node->func->self_ns : 0);
	json_u64(json, "depth", node->level);
	json_end_line(json);
}

static void write_edge(struct json *json, const struct graph *graph, const struct arc *arc)
{
	static const char *const ways[] = { "call", "tail", "indirect", "through", "gap" };

	json_begin_line(json, "edge");
	json_string(json, "caller", arc->from->label);
	json_string(json, "callee", arc->to->label);
	json_string(json, "state", arc_state_name(arc->state));
	json_u64_or_null(json, "calls", arc->calls || arc->state == ARC_NEVER_TAKEN, arc->calls);
	json_u64_or_null(json, "total_ns", arc->calls && node_is_timed(arc->to), arc->total_ns);
	json_array(json, "ways");
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		if (arc->ways & 1U << i)
			json_string(json, NULL, ways[i]);
	}
	json_end_array(json);
	if (graph->has_code)
		json_bool(json, "static", arc->in_code);
	json_flag(json, "alternative", arc->in_code && !arc->unconditional);
	json_end_line(json);
}

static void write_indirect(struct json *json, const struct node *node,
			   const struct indirect *indirect)
{
	json_begin_line(json, "indirect");
	json_string(json, "caller", node->label);
	json_string(json, "symbol", indirect->routine->name);
	json_u64(json, "offset", indirect->insn->offset);
	json_string(json, "way", indirect->insn->call ? "call" : "jump");
	json_string(json, "via", indirect->insn->name);
	json_array(json, "targets");
	for (size_t i = 0; i < indirect->nr_targets; i++) {
		json_object(json, NULL);
		json_string(json, "callee", indirect->targets[i].node->label);
		json_u64(json, "calls", indirect->targets[i].calls);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_line(json);
}

void view_graph_json(const struct graph *graph, const struct reach *reach, struct writer *out)
{
	struct json json = { .out = out };

	for (size_t i = 0; i < graph->nr_notes; i++) {
		json_begin_line(&json, "note");
		json_string(&json, "text", graph->notes[i]);
		json_end_line(&json);
	}
	for (size_t i = 0; i < reach->nr_nodes; i++)
		write_function(&json, reach->nodes[i]);
	for (size_t i = 0; i < reach->nr_nodes; i++) {
		const struct node *node = reach->nodes[i];
		const struct arcs *arcs = reach_arcs(reach, node);

		if (!reach_opens(reach, node))
			continue;
		for (size_t j = 0; j < arcs->count; j++)
			write_edge(&json, graph, arcs->all[j]);
		for (size_t j = 0; j < node->nr_indirects && !reach->reverse; j++)
			write_indirect(&json, node, &node->indirects[j]);
	}
}
