// SPDX-License-Identifier: GPL-2.0
/* A call graph in Graphviz's DOT language. */
#include <math.h>

#include "base/array.h"
#include "base/message.h"
#include "views/graph.h"
#include "views/totals.h"

#define INK		"#4a4a4a"
#define FAINT		"#999999"
#define POINTER		"#1f63b5"
#define NEVER		"#c0392b"
#define UNWEIGHED	"#e4edf7"

#define CELLS		"<table border=\"0\" cellpadding=\"4\"><tr>"
#define END_CELLS	"</tr></table></td></tr>\n"

#define MANY_ARCS	600	/* with more, dot needs minutes for its best layout */
#define DEEP		6
#define NAME_WIDTH	17	/* of a line of a wrapped name */

/* The fill of a node shows its share of the heaviest node. All are light enough for black text. */
static const struct {
	double share;
	const char *color, *text;
} heats[] = {
	{ 0.5, "#f4775c", "50% or more" },
	{ 0.2, "#fba55f", "20%" },
	{ 0.05, "#fed583", "5%" },
	{ 0.01, "#fff3b8", "1%" },
	{ 0, "#f7f7f2", "less" },
};

enum line { LINE_CALL, LINE_INDIRECT, LINE_THROUGH, LINE_GAP, LINE_NEVER, LINE_UNKNOWN, NR_LINES };

static const struct {
	const char *color, *style, *sample, *text;
} lines[NR_LINES] = {
	[LINE_CALL] = { INK, "solid", "&#8212;&#8212;", "call" },
	[LINE_INDIRECT] = { POINTER, "solid", "&#8212;&#8212;", "indirect call" },
	[LINE_THROUGH] = { INK, "dashed", "- - -", "through other code" },
	[LINE_GAP] = { FAINT, "dashed", "- - -", "caller not recorded" },
	[LINE_NEVER] = { NEVER, "dashed", "- - -", "never taken" },
	[LINE_UNKNOWN] = { FAINT, "dotted", ". . . .", "not traced, or not seen" },
};

struct drawing {
	const struct graph *graph;
	const struct reach *reach;
	struct writer *out;
	u64 heaviest;		/* of the nodes that are shown */
	u64 most_calls;		/* of the arcs */
	bool used[NR_LINES];
	bool cut, unresolved;
	bool deep;		/* names are wrapped, or the picture would be very wide */
};

/* Entities work both in quoted strings and in HTML-like labels. */
static const struct replacements entities = {
	{ ['"'] = "&#34;", ['\\'] = "&#92;", ['&'] = "&#38;", ['<'] = "&#60;", ['>'] = "&#62;" },
};

static void put_text(struct writer *out, const char *text)
{
	put_replaced(out, text, strlen(text), &entities);
}

/* Prints a name on several lines, broken after an underscore or before a dot or a blank. */
static void put_wrapped(struct writer *out, const char *name)
{
	for (size_t used = 0, size; *name; name += size, used += size) {
		size = strspn(name, "_. ");
		size += strcspn(name + size, "_. ");
		size += strspn(name + size, "_");
		if (used && used + size > NAME_WIDTH && size > 2) {
			writer_printf(out, "\\n");
			used = 0;
		}
		put_replaced(out, name, size, &entities);
	}
}

static u64 weight(const struct graph *graph, const struct node *node)
{
	if (graph->paths && graph->paths->timed)
		return node_is_timed(node) ? node->func->total_ns : 0;
	return node_calls(node);
}

static const char *fill(const struct drawing *drawing, const struct node *node)
{
	u64 own = weight(drawing->graph, node);
	size_t i = 0;

	if (!own)
		return (drawing->graph->paths ? node->ran : !!node->routine) ? UNWEIGHED : "white";
	while ((double)own < heats[i].share * (double)drawing->heaviest)
		i++;
	return heats[i].color;
}

static void put_node(struct drawing *drawing, const struct node *node)
{
	struct writer *out = drawing->out;
	bool cut = !reach_opens(drawing->reach, node) && reach_arcs(drawing->reach, node)->count;
	size_t unresolved = reach_opens(drawing->reach, node) ? node_unresolved(node) : 0;
	char time[NUMBER_MAX];

	writer_printf(out, "\tn%zu [tooltip=\"", node->index);
	put_text(out, node->label);
	writer_printf(out, "\", label=\"");
	(drawing->deep ? put_wrapped : put_text)(out, node->label);
	writer_printf(out, "%s", cut ? " ..." : "");
	drawing->cut |= cut;
	if (node_calls(node))
		writer_printf(out, "\\n%llu call%s", node_calls(node),
			      plural(node_calls(node)));
	if (node_is_timed(node))
		writer_printf(out, "%s%s", drawing->deep ? "\\n" : ", ",
			      duration_text(node->func->total_ns, time));
	drawing->unresolved |= unresolved;
	if (unresolved)
		writer_printf(out, "\\n+%zu indirect", unresolved);
	writer_printf(out, "\", fillcolor=\"%s\"%s];\n", fill(drawing, node),
		      drawing->graph->paths && !node->ran ?
		      ", color=\"" FAINT "\", fontcolor=\"#666666\"" : "");
}

static enum line line_of(const struct arc *arc)
{
	if (arc->state == ARC_NEVER_TAKEN)
		return LINE_NEVER;
	if (arc->state == ARC_NOT_SEEN || arc->state == ARC_NOT_TRACED)
		return LINE_UNKNOWN;
	if (arc->ways & ARC_GAP)
		return LINE_GAP;
	if (arc->ways & ARC_INDIRECT)
		return LINE_INDIRECT;
	return arc->ways == ARC_THROUGH ? LINE_THROUGH : LINE_CALL;
}

static void put_arc(struct drawing *drawing, const struct arc *arc)
{
	enum line line = line_of(arc);
	double share = arc->calls ? sqrt((double)arc->calls / (double)drawing->most_calls) : 0;

	drawing->used[line] = true;
	writer_printf(drawing->out, "\tn%zu -> n%zu [color=\"%s\", style=%s, penwidth=%.1f",
		      arc->from->index, arc->to->index, lines[line].color, lines[line].style,
		      0.6 + 5 * share);
	/*
	 * An arc with all the callee's calls needs no label, since the callee's own has that
	 * number.
	 */
	if (arc->calls && arc->calls != node_calls(arc->to))
		writer_printf(drawing->out, ", label=\"%llu\"", arc->calls);
	if (arc->calls)
		writer_printf(drawing->out, ", weight=%d", 2 + (int)(8 * share));
	writer_printf(drawing->out, "];\n");
}

static void put_heats(const struct drawing *drawing)
{
	char time[NUMBER_MAX];

	if (drawing->graph->paths->timed)
		writer_printf(drawing->out, "<td>Time with callees, of %s:</td>",
			      duration_text(drawing->heaviest, time));
	else
		writer_printf(drawing->out, "<td>Calls, of %llu:</td>", drawing->heaviest);
	for (size_t i = 0; i < ARRAY_SIZE(heats); i++)
		writer_printf(drawing->out, "<td bgcolor=\"%s\">%s</td>", heats[i].color,
			      heats[i].text);
	writer_printf(drawing->out, "<td bgcolor=\"" UNWEIGHED "\">ran, not measured</td>");
}

static void put_legend(const struct drawing *drawing)
{
	const char *row = "\t\t<tr><td align=\"left\">";
	const struct graph *graph = drawing->graph;
	struct writer *out = drawing->out;

	writer_printf(out, "\tlabel=<<table border=\"0\">\n%s" CELLS, row);
	if (graph->paths)
		put_heats(drawing);
	else
		writer_printf(out, "<td bgcolor=\"" UNWEIGHED "\">in the module</td><td border=\"1\">outside it</td>");
	writer_printf(out, "<td> </td>" END_CELLS "%s" CELLS, row);
	for (size_t i = 0; i < NR_LINES; i++) {
		if (drawing->used[i])
			writer_printf(out, "<td><font color=\"%s\">%s&gt; %s</font></td>",
				      lines[i].color, lines[i].sample, lines[i].text);
	}
	writer_printf(out, "%s%s%s<td> </td>" END_CELLS,
		      drawing->most_calls ? "<td>(wider: more calls)</td>" : "",
		      drawing->cut ? "<td>NAME ... leads further</td>" : "",
		      drawing->unresolved ? "<td>+N indirect: sites with no known target</td>" : "");
	for (size_t i = 0; i < graph->nr_notes; i++) {
		writer_printf(out, "%sNote: ", row);
		put_text(out, graph->notes[i]);
		writer_printf(out, "</td></tr>\n");
	}
	writer_printf(out, "\t</table>>;\n");
}

static void measure(struct drawing *drawing, const struct node *node)
{
	drawing->deep |= node->level >= DEEP;
	drawing->heaviest = MAX(drawing->heaviest, weight(drawing->graph, node));
}

void view_graph_dot(const struct graph *graph, const struct reach *reach, struct writer *out)
{
	struct drawing drawing = { .graph = graph, .reach = reach, .out = out };

	writer_printf(out, "digraph calls {\n"
		      "\tgraph [rankdir=LR, ranksep=0.2, nodesep=0.08, pad=0.2, labelloc=t, labeljust=l, fontname=Helvetica, fontsize=16];\n"
		      "\tnode [shape=box, style=\"filled,rounded\", height=0.25, margin=\"0.08,0.04\", color=\"" INK "\", fontname=Helvetica, fontsize=12];\n"
		      "\tedge [arrowsize=0.6, fontname=Helvetica, fontsize=11];\n");
	for (size_t i = 0; i < reach->nr_nodes; i++)
		measure(&drawing, reach->nodes[i]);
	for (size_t i = 0; i < reach->nr_arcs; i++)
		drawing.most_calls = MAX(drawing.most_calls, reach->arcs[i]->calls);
	for (size_t i = 0; i < reach->nr_nodes; i++)
		put_node(&drawing, reach->nodes[i]);
	for (size_t i = 0; i < reach->nr_arcs; i++)
		put_arc(&drawing, reach->arcs[i]);
	if (reach->nr_arcs > MANY_ARCS)
		writer_printf(out, "\tgraph [nslimit=1, mclimit=0.2, splines=line];\n");
	put_legend(&drawing);
	writer_printf(out, "}\n");
}
