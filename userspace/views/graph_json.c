// SPDX-License-Identifier: GPL-2.0
/* A call graph as one JSON object a line: notes, functions, edges and indirect sites. */
#include "base/json.h"
#include "views/graph.h"

static void put_number(struct writer *out, const char *key, bool known, u64 value)
{
	if (known)
		writer_printf(out, ",\"%s\":%llu", key, value);
	else
		writer_printf(out, ",\"%s\":null", key);
}

static void put_function(const struct node *node, struct writer *out)
{
	bool timed = node_is_timed(node);

	writer_json(out, "{\"type\":\"function\",\"id\":", node->label);
	writer_json(out, ",\"func\":", node->name);
	writer_json(out, ",\"module\":", node->module);
	put_number(out, "calls", node_calls(node) || node->watched, node_calls(node));
	put_number(out, "total_ns", timed, timed ? node->func->total_ns : 0);
	put_number(out, "self_ns", timed, timed ? node->func->self_ns : 0);
	writer_printf(out, ",\"depth\":%u}\n", node->level);
}

static void put_edge(const struct graph *graph, const struct arc *arc, struct writer *out)
{
	static const char *const ways[] = { "call", "tail", "indirect", "through", "gap" };
	const char *before = "";

	writer_json(out, "{\"type\":\"edge\",\"caller\":", arc->from->label);
	writer_json(out, ",\"callee\":", arc->to->label);
	writer_json(out, ",\"state\":", arc_state_name(arc->state));
	put_number(out, "calls", arc->calls || arc->state == ARC_NEVER_TAKEN, arc->calls);
	put_number(out, "total_ns", arc->calls && node_is_timed(arc->to), arc->total_ns);
	writer_printf(out, ",\"ways\":[");
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		if (arc->ways & 1U << i) {
			writer_json(out, before, ways[i]);
			before = ",";
		}
	}
	writer_printf(out, "]");
	if (graph->has_code)
		writer_printf(out, ",\"static\":%s", arc->in_code ? "true" : "false");
	if (arc->in_code && !arc->unconditional)
		writer_printf(out, ",\"alternative\":true");
	writer_printf(out, "}\n");
}

static void put_indirect(const struct node *node, const struct indirect *indirect,
			 struct writer *out)
{
	writer_json(out, "{\"type\":\"indirect\",\"caller\":", node->label);
	writer_json(out, ",\"symbol\":", indirect->routine->name);
	put_number(out, "offset", true, indirect->departure->offset);
	writer_json(out, ",\"way\":", indirect->departure->call ? "call" : "jump");
	writer_json(out, ",\"via\":", indirect->departure->name);
	writer_printf(out, ",\"targets\":[");
	for (size_t i = 0; i < indirect->nr_targets; i++) {
		writer_json(out, i ? ",{\"callee\":" : "{\"callee\":",
			    indirect->targets[i].node->label);
		writer_printf(out, ",\"calls\":%llu}", indirect->targets[i].calls);
	}
	writer_printf(out, "]}\n");
}

void view_graph_json(const struct graph *graph, const struct reach *reach, struct writer *out)
{
	for (size_t i = 0; i < graph->nr_notes; i++) {
		writer_json(out, "{\"type\":\"note\",\"text\":", graph->notes[i]);
		writer_printf(out, "}\n");
	}
	for (size_t i = 0; i < graph->count; i++) {
		if (reach_shows(graph->nodes[i]))
			put_function(graph->nodes[i], out);
	}
	for (size_t i = 0; i < graph->count; i++) {
		const struct node *node = graph->nodes[i];
		const struct arcs *arcs = reach_arcs(reach, node);

		if (!reach_opens(reach, node))
			continue;
		for (size_t j = 0; j < arcs->count; j++)
			put_edge(graph, arcs->all[j], out);
		for (size_t j = 0; j < node->nr_indirects && !reach->reverse; j++)
			put_indirect(node, &node->indirects[j], out);
	}
}
