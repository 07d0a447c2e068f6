// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/paths.h"

/* Paths are allocated in batches of this size, which saves malloc()'s header on each. */
#define PATHS_IN_BATCH	256

struct pass {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct paths *paths;
};

struct open_call {
	struct path *path;
	u64 counted_ns;		/* the time of the outermost counted calls beneath it */
	u64 cost_beneath_ns;	/* the whole cost of tracing the calls beneath it */
	u64 cost_in_children_ns;	/* what tracing took of its children's times */
};

static struct pass *pass_of(struct calls *calls)
{
	return (struct pass *)calls;
}

static struct open_call *open_of(const struct call *call)
{
	return (struct open_call *)call->data;
}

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

static struct path *child_path(struct paths *paths, struct path *parent, struct func *func)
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

static struct edge *edge_between(struct paths *paths, struct func *from, struct func *to)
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

static void count_site(struct edge *edge, const struct call_site *wanted)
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

/* If several functions share a name, a cold part is taken to belong to the one that is open. */
static bool is_cold_part_of(const struct symbol *symbol, const struct func *open)
{
	return symbol && symbol->cold && open && !strcmp(symbol->name, open->name) &&
	       !strcmp(symbol->image->name, open->module ?: KFT_KERNEL_NAME);
}

/*
 * Counts a call that ends @path. @open is the recorded call around it, or NULL. A flat entry
 * has one only if that jumped to it.
 */
static void count_call(struct pass *pass, const struct kft_event *entry, struct path *path,
		       struct func *open, u64 ns)
{
	const struct symbol *symbol = source_caller(pass->calls.ahead.source, entry);
	struct call_site site = {
		.maker = is_cold_part_of(symbol, open) ? open :
			 funcs_get(&pass->paths->funcs, symbol, entry->caller),
		.offset = symbol ? entry->caller - symbol->address : 0,
		.cold = symbol && symbol->cold,
	};
	struct edge *edge;

	path->calls++;
	path->func->calls++;
	path->func->total_ns += ns;
	if (pass->paths->no_edges)
		return;
	edge = edge_between(pass->paths, open ?: site.maker, path->func);
	if (edge->from->is_gap_mark)
		site.kind = EDGE_GAP;
	else if (open && (entry->call & KFT_CALL_TAIL || entry->type == KFT_REC_ENTRY))
		site.kind = EDGE_TAIL;
	else if (edge->from != site.maker)
		site.kind = EDGE_UNTRACED;
	count_site(edge, &site);
	edge->calls++;
	edge->total_ns += ns;
}

/* Returns whether the time of @call is wanted. A gap mark goes with the call that it is under. */
static bool is_wanted(const struct call *call)
{
	return call && (call->is_gap_mark ? is_wanted(call->parent) : call->selected);
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct paths *paths = pass_of(calls)->paths;
	struct path *parent = call->parent ? open_of(call->parent)->path : &paths->root;
	struct func *func = call->is_gap_mark ? funcs_gap_mark(&paths->funcs) :
			    funcs_of_event(&paths->funcs, calls->ahead.source, &call->entry.event);

	open_of(call)->path = child_path(paths, parent, func);
}

/* Whether a call of the same function is open around @call, and will be counted. */
static bool inside_itself(const struct call *call)
{
	const struct path *path = open_of(call)->path;

	while (path->recursive && (call = call->parent)) {
		if (call->selected && open_of(call)->path->func == path->func)
			return true;
	}
	return false;
}

/* Adds @ns to the gap mark at @path, whose parent is @above. Nested gap marks count once. */
static void add_gap_time(struct paths *paths, struct path *path, const struct call *above, u64 ns)
{
	path->total_ns += ns;
	if (above && above->ancestry.has_gap_mark)
		return;
	path->func->total_ns += ns;
	if (above && ns && !paths->no_edges)
		edge_between(paths, open_of(above)->path->func, path->func)->total_ns += ns;
}

static void add_lost_time(struct paths *paths, const struct call *call, u64 ns)
{
	struct path *path = child_path(paths, open_of(call)->path, funcs_gap_mark(&paths->funcs));

	path->self_ns += ns;
	path->func->self_ns += ns;
	add_gap_time(paths, path, call, ns);
}

/* Estimates how much of the @ns of @call tracing took, and charges the call to its parent. */
static u64 tracer_time(const struct calls *calls, const struct call *call, bool returned, u64 ns)
{
	const struct call_cost *cost = &calls->ahead.source->info.cost;
	const struct open_call *open = open_of(call);
	/* Without a return, a call's time is only the sum of its children's. */
	u64 tracer_ns = MIN(ns, returned ? cost->inside_ns + open->cost_beneath_ns :
					   open->cost_in_children_ns);

	if (call->parent) {
		struct open_call *parent = open_of(call->parent);

		parent->cost_beneath_ns += open->cost_beneath_ns + (returned ? cost->whole_ns : 0);
		parent->cost_in_children_ns += tracer_ns;
	}
	return tracer_ns;
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct open_call *parent = call->parent ? open_of(call->parent) : NULL;
	struct paths *paths = pass_of(calls)->paths;
	struct path *path = open_of(call)->path;
	u64 ns = calls->times.total_ns, tracer_ns = tracer_time(calls, call, exit, ns);
	bool counts = call->selected && selection_has_duration(calls->selection, exit ? ns : 0);
	bool nested;

	if (parent)
		parent->counted_ns += counts ? ns : open_of(call)->counted_ns;
	if (call->is_gap_mark) {
		add_gap_time(paths, path, call->parent, open_of(call)->counted_ns);
		return;
	}
	if (!counts) {
		calls->losses.unselected_time |= ns && is_wanted(call->parent);
		return;
	}
	nested = inside_itself(call);
	path->total_ns += ns;
	path->func->tracer_ns += nested ? 0 : tracer_ns;
	count_call(pass_of(calls), &call->entry.event, path, parent ? parent->path->func : NULL,
		   nested ? 0 : ns);
	calls->losses.unplaced += call_is_unplaced(call);
	if (!exit) {
		calls->losses.unreturned += how != CALL_INFERRED;
		return;
	}
	paths->timed = true;
	paths->returned++;
	path->returned++;
	path->self_ns += calls->times.self_ns;
	path->func->self_ns += calls->times.self_ns;
	histogram_add(&path->func->durations, ns);
	if (calls->times.lost_ns)
		add_lost_time(paths, call, calls->times.lost_ns);
}

static void on_orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	calls->losses.orphans++;
}

static struct path *step_to_frame(struct pass *pass, struct path *path,
				  struct kft_frame frame, u64 ns)
{
	const struct symbol *symbol = source_frame_symbol(pass->calls.ahead.source, frame, ns);

	return child_path(pass->paths, path, funcs_get(&pass->paths->funcs, symbol, frame.address));
}

/* Steps through the tail callers at @level of a stack, from the outermost to number @first. */
static struct path *step_to_tail_callers(struct pass *pass, struct path *path,
					 const struct kft_event *event, unsigned int level,
					 unsigned int first)
{
	struct kft_event entry;

	if (!frames_tail_caller(event, level, first, &entry))
		return path;
	path = step_to_tail_callers(pass, path, event, level, first + 1);
	return child_path(pass->paths, path,
			  funcs_of_event(&pass->paths->funcs, pass->calls.ahead.source, &entry));
}

/* Counts a flat entry, which has no depth. Its stack, or else its caller, is its path. */
static void on_other(struct calls *calls, const struct kft_event *event)
{
	struct pass *pass = pass_of(calls);
	struct paths *paths = pass->paths;
	struct path *path = &paths->root, *jumper;
	struct func *func;

	if (event->type != KFT_REC_ENTRY || !calls->selected || calls->selection->by_duration)
		return;
	for (unsigned int i = event->nr_frames; i--;) {
		if (event->joined)
			path = step_to_tail_callers(pass, path, event, i + 1, 0);
		path = step_to_frame(pass, path, kft_event_frame(event, i), event->ns);
	}
	if (!event->nr_frames)
		path = step_to_frame(pass, path, (struct kft_frame){ .address = event->caller },
				     event->ns);
	jumper = event->joined ? step_to_tail_callers(pass, path, event, 0, 0) : path;
	func = funcs_of_event(&paths->funcs, calls->ahead.source, event);
	count_call(pass, event, child_path(paths, jumper, func),
		   jumper == path ? NULL : jumper->func, 0);
}

static const struct calls_ops ops = {
	.call_size = sizeof(struct open_call),
	.begin = on_begin,
	.end = on_end,
	.orphan = on_orphan,
	.other = on_other,
};

static int by_label(const void *a, const void *b)
{
	return strcmp((*(struct path *const *)a)->func->label,
		      (*(struct path *const *)b)->func->label);
}

static void link_and_sum(struct paths *paths)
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

void paths_read(struct paths *paths, struct source *source, struct selection *selection)
{
	struct pass pass = {
		.calls = { .ops = &ops, .ahead.source = source, .selection = selection },
		.paths = paths,
	};

	selection_check(selection, source);
	pass.calls.losses = paths->losses;
	/* A call graph's paths do not come from stacks, and a table of functions needs none. */
	if (!source->info.graph && !(paths->shallow && paths->no_edges))
		pass.calls.ahead.frames = frames_new_for_tail_calls(source);
	calls_read(&pass.calls);
	frames_free(pass.calls.ahead.frames);
	paths->losses = pass.calls.losses;
	selection_finish(selection);
	funcs_end_source(&paths->funcs);
	link_and_sum(paths);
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
