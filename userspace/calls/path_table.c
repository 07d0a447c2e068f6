// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/path_table.h"

/* Paths are allocated in batches of this size, which saves malloc()'s header on each. */
#define PATHS_IN_BATCH	256

static u32 *bucket_of(const struct paths *paths, const struct path *parent, const struct func *func)
{
	u64 key = (u64)(parent->func ? parent->index + 1 : 0) << 32 | func->index;

	return &paths->buckets[key * 0x9e3779b97f4a7c15ULL >> 32 & (paths->nr_buckets - 1)];
}

static void add_to_bucket(struct paths *paths, struct path *path)
{
	u32 *bucket = bucket_of(paths, path->parent, path->func);

	path->next_in_bucket = *bucket;
	*bucket = path->index + 1;
}

/* Doubles the hash table of paths. It takes 4 to 8 bytes a path, where a map takes 32 to 96. */
static void add_buckets(struct paths *paths)
{
	size_t i;

	free(paths->buckets);
	paths->nr_buckets = paths->nr_buckets ? 2 * paths->nr_buckets : PATHS_IN_BATCH;
	paths->buckets = xcalloc(paths->nr_buckets, sizeof(*paths->buckets));
	for (i = 0; i < paths->count; i++)
		add_to_bucket(paths, paths->all[i]);
}

struct path *paths_child(struct paths *paths, struct path *parent, struct func *func)
{
	struct path *path, *above;
	u32 next;

	if (paths->shallow)
		parent = &paths->root;
	if (paths->count == paths->nr_buckets)
		add_buckets(paths);
	for (next = *bucket_of(paths, parent, func); next; next = path->next_in_bucket) {
		path = paths->all[next - 1];
		if (path->func == func && path->parent == parent)
			return path;
	}
	path = paths->count % PATHS_IN_BATCH ? paths->all[paths->count - 1] + 1 :
					       xcalloc(PATHS_IN_BATCH, sizeof(*path));
	path->func = func;
	path->parent = parent;
	path->depth = parent->depth + 1;
	path->index = (u32)paths->count;
	path->recursive = paths->shallow;
	for (above = parent; above && !path->recursive; above = above->parent)
		path->recursive = above->func == func;
	array_add(paths->all, paths->count, path);
	add_to_bucket(paths, path);
	return path;
}

struct edge *paths_edge(struct paths *paths, struct func *from, struct func *to)
{
	u64 key = (u64)from->index << 32 | to->index;
	struct edge *edge = map_get(&paths->edges, key);

	if (!edge) {
		edge = xcalloc(1, sizeof(*edge));
		edge->from = from;
		edge->to = to;
		edge->next_caller = to->callers;
		edge->next_callee = from->callees;
		to->callers = edge;
		from->callees = edge;
		map_put(&paths->edges, key, edge);
	}
	return edge;
}

void edge_count_site(struct edge *edge, const struct call_site *wanted)
{
	struct call_site *site = edge->sites;

	while (site && (site->offset != wanted->offset || site->maker != wanted->maker ||
			site->cold != wanted->cold || site->kind != wanted->kind))
		site = site->next;
	if (!site) {
		site = xcalloc(1, sizeof(*site));
		*site = *wanted;
		site->next = edge->sites;
		edge->sites = site;
	}
	site->calls++;
}

static int by_label(const void *a, const void *b)
{
	return strcmp((*(struct path *const *)a)->func->label,
		      (*(struct path *const *)b)->func->label);
}

void paths_link_and_sum(struct paths *paths)
{
	struct path **sorted __free(free) = xcalloc(paths->count + 1, sizeof(struct path *));
	size_t i;

	paths->root = (struct path){ 0 };
	for (i = 0; i < paths->count; i++) {
		sorted[i] = paths->all[i];
		sorted[i]->children = NULL;
		sorted[i]->calls_within = sorted[i]->calls;
		sorted[i]->ns_within = sorted[i]->self_ns;
	}
	qsort(sorted, paths->count, sizeof(struct path *), by_label);
	for (i = paths->count; i--;) {
		const struct path *path = paths->all[i];

		path->parent->calls_within += path->calls_within;
		path->parent->ns_within += path->ns_within;
		sorted[i]->sibling = sorted[i]->parent->children;
		sorted[i]->parent->children = sorted[i];
	}
}

const struct path *path_next(const struct path *path)
{
	if (path->children)
		return path->children;
	while (path && !path->sibling)
		path = path->parent;
	return path ? path->sibling : NULL;
}

static void free_edge(void *edge)
{
	free_list(((struct edge *)edge)->sites);
	free(edge);
}

void paths_free(struct paths *paths)
{
	size_t i;

	for (i = 0; i < paths->count; i += PATHS_IN_BATCH)
		free(paths->all[i]);
	free(paths->buckets);
	map_clear(&paths->edges, free_edge);
	free(paths->all);
	funcs_free(&paths->funcs);
	*paths = (struct paths){ 0 };
}
