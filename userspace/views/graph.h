/* SPDX-License-Identifier: GPL-2.0 */
/* The views of a call graph. Call graph_reach() first, to choose the part that is shown. */
#ifndef VIEWS_GRAPH_H
#define VIEWS_GRAPH_H

#include "base/writer.h"
#include "calls/graph.h"

void view_graph_text(const struct graph *graph, const struct reach *reach, struct writer *out);
void view_graph_json(const struct graph *graph, const struct reach *reach, struct writer *out);
void view_graph_dot(const struct graph *graph, const struct reach *reach, struct writer *out);

/* Has Graphviz draw the graph as "svg" or "png". On failure it writes nothing and returns -1. */
int view_graph_picture(const struct graph *graph, const struct reach *reach, const char *format,
		       struct writer *out);

/* Returns how many indirect calls and jumps in @node have no known target. */
size_t node_unresolved(const struct node *node);

/* Returns the name of @state, such as "never taken". */
const char *arc_state_name(enum arc_state state);

#endif /* VIEWS_GRAPH_H */
