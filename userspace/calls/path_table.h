/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of paths and edges in struct paths. Only paths.c uses this. */
#ifndef CALLS_PATH_TABLE_H
#define CALLS_PATH_TABLE_H

#include "calls/paths.h"

/* These return a path or an edge, and add it if it is new. */
struct path *paths_child(struct paths *paths, struct path *parent, struct func *func);
struct edge *paths_edge(struct paths *paths, struct func *from, struct func *to);

/* Counts a call of @edge from the site that is like @wanted. */
void edge_count_site(struct edge *edge, const struct call_site *wanted);

/* Links the children of each path, and works out what lies within it. */
void paths_link_and_sum(struct paths *paths);

#endif /* CALLS_PATH_TABLE_H */
