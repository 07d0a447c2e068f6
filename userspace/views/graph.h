/* SPDX-License-Identifier: GPL-2.0 */
/* The views of a call graph. Each needs graph_reach() first. */
#ifndef VIEWS_GRAPH_H
#define VIEWS_GRAPH_H

#include "base/writer.h"
#include "calls/graph.h"

void view_graph_text(const struct graph *graph, const struct reach *reach, struct writer *out);
void view_graph_json(const struct graph *graph, const struct reach *reach, struct writer *out);
void view_graph_dot(const struct graph *graph, const struct reach *reach, struct writer *out);

/* Has Graphviz draw it as @format, "svg" or "png". Returns -1, with nothing written, on failure. */
int view_graph_picture(const struct graph *graph, const struct reach *reach, const char *format,
		       struct writer *out);

/* As "never taken". */
const char *arc_state_name(enum arc_state state);

#endif /* VIEWS_GRAPH_H */
