// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "calls/paths.h"

struct reading {
	struct calls calls;
	struct paths *paths;
	struct source *source;
	const struct paths_filter *filter;
	bool wanted;		/* the event at hand */
};

struct open_call {
	struct path *path;
	u64 beneath_ns;
	bool wanted;
};

static struct reading *reading_of(struct calls *calls)
{
	return (struct reading *)calls;
}

static struct open_call *open_of(const struct call *call)
{
	return (struct open_call *)call->data;
}

static struct func *callee_of(struct reading *reading, const struct kft_event *event)
{
	return funcs_get(&reading->paths->funcs,
			 symbols_find(reading->source->symbols, event->func, event->ns),
			 event->func);
}

static struct path *step(struct paths *paths, struct path *parent, struct func *func)
{
	struct path *path, *above;
	u64 key;

	if (paths->shallow)
		parent = &paths->root;
	key = (u64)(parent->func ? parent->index + 1 : 0) << 32 | func->index;
	path = map_get(&paths->by_step, key);
	if (path)
		return path;
	path = xcalloc(1, sizeof(*path));
	path->func = func;
	path->parent = parent;
	path->depth = parent->depth + 1;
	path->index = (u32)paths->count;
	path->recursive = paths->shallow;
	for (above = parent; above && !path->recursive; above = above->parent)
		path->recursive = above->func == func;
	paths->all = grow(paths->all, paths->count, sizeof(struct path *));
	paths->all[paths->count++] = path;
	map_put(&paths->by_step, key, path);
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

/* Of several functions with one name, a cold part is taken to be of the one that is open. */
static bool is_cold_part_of(const struct symbol *symbol, const struct func *open)
{
	return symbol && symbol->cold && open && !strcmp(symbol->name, open->name) &&
	       !strcmp(symbol->image->name, open->module ?: KFT_KERNEL_NAME);
}

/* Counts a call that ends @path. @open is the recorded call around it, or NULL. */
static struct edge *count_call(struct reading *reading, const struct kft_event *entry,
			       struct path *path, struct func *open)
{
	const struct symbol *symbol = symbols_find_caller(reading->source->symbols, entry->caller,
							  entry->ns);
	struct call_site site = {
		.maker = is_cold_part_of(symbol, open) ? open :
			 funcs_get(&reading->paths->funcs, symbol, entry->caller),
		.offset = symbol ? entry->caller - symbol->address : 0,
		.cold = symbol && symbol->cold,
	};
	struct edge *edge = edge_between(reading->paths, open ?: site.maker, path->func);

	if (open && (entry->call & KFT_CALL_TAIL))
		site.kind = EDGE_TAIL;
	else if (edge->from != site.maker)
		site.kind = EDGE_UNTRACED;
	count_site(edge, &site);
	edge->calls++;
	path->calls++;
	path->func->calls++;
	return edge;
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct reading *reading = reading_of(calls);
	struct paths *paths = reading->paths;

	open_of(call)->wanted = reading->wanted;
	open_of(call)->path = step(paths, call->parent ? open_of(call->parent)->path : &paths->root,
				   callee_of(reading, &call->entry.event));
}

/* Whether a call of the same function is open around @call, and will be counted. */
static bool inside_itself(const struct call *call)
{
	const struct path *path = open_of(call)->path;

	while (path->recursive && (call = call->parent)) {
		if (open_of(call)->wanted && open_of(call)->path->func == path->func)
			return true;
	}
	return false;
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct reading *reading = reading_of(calls);
	const struct paths_filter *filter = reading->filter;
	const struct open_call *open = open_of(call);
	u64 ns = exit ? exit->duration_ns : open->beneath_ns;
	/* Each duration is rounded alone, so the children's can add up to a little more. */
	u64 self_ns = ns > open->beneath_ns ? ns - open->beneath_ns : 0;
	struct path *path = open->path;
	struct edge *edge;

	if (call->parent)
		open_of(call->parent)->beneath_ns += ns;
	if (!open->wanted || (filter->by_duration && (!exit || ns <= filter->slower_ns))) {
		reading->paths->hollow |= ns && call->parent && open_of(call->parent)->wanted;
		return;
	}
	path->total_ns += ns;
	edge = count_call(reading, &call->entry.event, path,
			  call->parent ? open_of(call->parent)->path->func : NULL);
	if (!inside_itself(call)) {
		edge->total_ns += ns;
		path->func->total_ns += ns;
	}
	if (!exit) {
		reading->paths->unreturned += how != CALL_INFERRED;
		return;
	}
	reading->paths->timed = true;
	path->returned++;
	path->self_ns += self_ns;
	path->func->self_ns += self_ns;
	histogram_add(&path->func->durations, ns);
}

static void on_orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	reading_of(calls)->paths->orphans += reading_of(calls)->wanted;
}

static struct path *step_to_frame(struct reading *reading, struct path *path,
				  struct kft_frame frame, u64 ns)
{
	const struct symbol *symbol = source_frame_symbol(reading->source, frame, ns);

	return step(reading->paths, path, funcs_get(&reading->paths->funcs, symbol, frame.address));
}

static void add_entry(struct reading *reading, const struct kft_event *entry)
{
	struct path *path = &reading->paths->root;
	unsigned int i;

	for (i = entry->nr_frames; i--;)
		path = step_to_frame(reading, path, kft_event_frame(entry, i), entry->ns);
	if (!entry->nr_frames)
		path = step_to_frame(reading, path, (struct kft_frame){ .address = entry->caller },
				     entry->ns);
	count_call(reading, entry, step(reading->paths, path, callee_of(reading, entry)), NULL);
}

static void on_other(struct calls *calls, const struct kft_event *event)
{
	struct reading *reading = reading_of(calls);

	if (!reading->wanted)
		return;
	if (event->type == KFT_REC_ENTRY && !reading->filter->by_duration)
		add_entry(reading, event);
	if (event->type == KFT_REC_LOST) {
		reading->paths->gaps++;
		reading->paths->lost += event->count;
	}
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
	struct path **sorted = xcalloc(paths->count + 1, sizeof(struct path *));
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
	free(sorted);
}

void paths_read(struct paths *paths, struct source *source, const struct paths_filter *filter)
{
	struct reading reading = {
		.calls.ops = &ops, .paths = paths, .source = source, .filter = filter
	};
	const struct kft_event *event;

	while ((event = source_next(source))) {
		if (event->type == KFT_REC_MARKER || event->type == KFT_REC_TRIGGER)
			continue;
		reading.wanted = !filter->wanted || filter->wanted(filter->context, source, event);
		calls_add(&reading.calls, event);
	}
	calls_finish(&reading.calls);
	paths->partial |= source->cut || source->incomplete;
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

static void free_edge(void *value)
{
	struct edge *edge = value;

	while (edge->sites) {
		struct call_site *site = edge->sites;

		edge->sites = site->next;
		free(site);
	}
	free(edge);
}

void paths_free(struct paths *paths)
{
	map_clear(&paths->by_step, free);
	map_clear(&paths->edges, free_edge);
	free(paths->all);
	funcs_free(&paths->funcs);
	*paths = (struct paths){ 0 };
}
