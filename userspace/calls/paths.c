// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/number.h"
#include "calls/open_calls.h"
#include "calls/path_table.h"

struct pass {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct paths *paths;
	u64 until_ns;		/* when recording stopped */
};

struct open_call {
	struct path *path;
	u64 counted_ns;		/* the time of the outermost counted calls beneath it */
	u64 cost_beneath_ns;	/* the whole cost of tracing the calls beneath it */
	u64 cost_in_children_ns;	/* what tracing took of its children's times */
	struct time_split children;	/* the sum of its children's splits */
	struct map held;	/* see group_end_call() */
	/* These are set once recording has stopped. */
	u64 age_ns;		/* 0 unless it is known to be open */
	u64 counted_age_ns;	/* that of the outermost counted call beneath it */
	struct func *innermost;	/* of the innermost open call beneath it, or NULL */
};

static struct pass *pass_of(struct calls *calls)
{
	return (struct pass *)calls;
}

static struct open_call *open_of(const struct call *call)
{
	return (struct open_call *)call->data;
}

/* If several functions share a name, a cold part is taken to belong to the one that is open. */
static bool is_cold_part_of(const struct symbol *symbol, const struct func *open)
{
	return symbol && symbol->cold && open && !strcmp(symbol->name, open->name) &&
	       !strcmp(symbol->image->name, open->module ?: KFT_KERNEL_NAME);
}

/*
 * Counts a call that ends @path, and its edge. @open is the recorded call around it, or NULL. A
 * flat entry has one only if that jumped to it.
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
	if (pass->paths->no_edges)
		return;
	edge = paths_edge(pass->paths, open ?: site.maker, path->func);
	if (edge->from->is_gap_mark)
		site.kind = EDGE_GAP;
	else if (open && (entry->call & KFT_CALL_TAIL || entry->type == KFT_REC_ENTRY))
		site.kind = EDGE_TAIL;
	else if (edge->from != site.maker)
		site.kind = EDGE_UNTRACED;
	edge_count_site(edge, &site);
	edge->calls++;
	edge->total_ns += ns;
}

/* Returns whether the time of @call is wanted. A gap mark goes with the call that it is under. */
static bool is_wanted(const struct call *call)
{
	return call && (call->is_gap_mark ? is_wanted(call->parent) : call->selected);
}

/* Returns the path of a user stack, from its outermost frame to @frame. */
static struct path *user_path(struct paths *paths, const struct user_frame *frame, bool is_whole)
{
	if (!frame && is_whole)
		return &paths->root;
	return paths_child(paths, frame ? user_path(paths, frame->caller, is_whole) : &paths->root,
			   funcs_of_user_frame(&paths->funcs, frame));
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct paths *paths = pass_of(calls)->paths;
	struct path *parent = call->parent ? open_of(call->parent)->path : &paths->root;
	struct func *func = call->is_gap_mark ? funcs_gap_mark(&paths->funcs) :
			    funcs_of_event(&paths->funcs, calls->ahead.source, &call->entry.event);
	const struct ustacks *ustacks = &calls->ahead.source->ustacks;
	u32 ustack = call->entry.event.ustack;

	if (!call->parent && !call->is_gap_mark && ustack && !paths->shallow)
		parent = user_path(paths, ustacks_frame(ustacks, ustack),
				   ustacks_end(ustacks, ustack) == USTACK_WHOLE);
	open_of(call)->path = paths_child(paths, parent, func);
}

/* Returns the nearest call of the same function around @call that will be counted, or NULL. */
static const struct call *same_func_around(const struct call *call)
{
	const struct path *path = open_of(call)->path;

	while (path->recursive && (call = call->parent)) {
		if (call->selected && open_of(call)->path->func == path->func)
			return call;
	}
	return NULL;
}

/* Adds @ns to the gap mark at @path, whose parent is @above. Nested gap marks count once. */
static void add_gap_time(struct paths *paths, struct path *path, const struct call *above, u64 ns)
{
	path->total_ns += ns;
	if (above && above->ancestry.has_gap_mark)
		return;
	path->func->total_ns += ns;
	if (above && ns && !paths->no_edges)
		paths_edge(paths, open_of(above)->path->func, path->func)->total_ns += ns;
}

static void add_lost_time(struct paths *paths, const struct call *call, u64 ns)
{
	struct path *path = paths_child(paths, open_of(call)->path, funcs_gap_mark(&paths->funcs));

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

/* A call without a split has only that of its children, as one without a return has their time. */
static void split_times(struct calls *calls, const struct call *call, struct counted_call *counted)
{
	const struct time_name *only = pass_of(calls)->paths->only;
	const struct time_split *children = &open_of(call)->children;

	counted->sched = true;
	counted->is_split = calls->split;
	counted->total = *(calls->split ?: children);
	counted->self = split_less(&counted->total, children,
				   calls->split ? calls->times.self_ns : 0);
	if (call->parent)
		split_add(&open_of(call->parent)->children, &counted->total);
	if (!only)
		return;
	if (!calls->split)
		counted->exit = NULL;
	counted->times = (struct call_times){
		.total_ns = counted->total.ns[only - time_names],
		.self_ns = counted->self.ns[only - time_names],
	};
}

static void on_open(struct calls *calls, struct track *track, struct call *call)
{
	struct open_call *open = open_of(call);

	open->age_ns = sub_or_zero(pass_of(calls)->until_ns, call->entry.event.ns);
	if (call->parent)
		open_of(call->parent)->innermost = open->innermost ?: open->path->func;
}

static void count_open(struct pass *pass, const struct call *call)
{
	const struct kft_event *entry = &call->entry.event;
	const struct open_call *open = open_of(call);
	struct open_totals *totals = &pass->paths->open;

	totals->calls++;
	totals->ns += sub_or_zero(open->age_ns, open->counted_age_ns);
	if (open->age_ns < totals->longest.age_ns)
		return;
	totals->longest = (typeof(totals->longest)){
		.func = open->path->func, .innermost = open->innermost, .age_ns = open->age_ns,
		.elapsed_ns = source_elapsed_ns(pass->calls.ahead.source, entry->ns),
		.tid = entry->tid, .pid = entry->pid,
	};
	memcpy(totals->longest.comm, entry->comm, sizeof(entry->comm));
}

/* Adds a selected call that has ended to its function, its path and its edge. */
static void count_ended(struct pass *pass, const struct call *call,
			const struct counted_call *counted)
{
	const struct call_times *times = &counted->times;
	struct path *path = open_of(call)->path;
	bool nested = same_func_around(call);

	sums_add_call(&path->func->sums, counted);
	if (!nested)
		sums_add_totals(&path->func->sums, counted);
	path->total_ns += times->total_ns;
	count_call(pass, &call->entry.event, path,
		   call->parent ? open_of(call->parent)->path->func : NULL,
		   nested ? 0 : times->total_ns);
	if (counted->open_ns)
		count_open(pass, call);
	if (!counted->exit)
		return;
	path->returned++;
	path->self_ns += times->self_ns;
	if (times->lost_ns)
		add_lost_time(pass->paths, call, times->lost_ns);
}

/* Adds a call that has ended to its group if it @counts, and passes on the totals that it holds. */
static void count_in_group(struct pass *pass, const struct call *call, bool counts,
			   const struct counted_call *counted)
{
	struct open_call *open = open_of(call);
	struct group *group = NULL;
	const struct call *outer;

	if (counts)
		group = grouping_find(pass->paths->grouping, pass->calls.ahead.source,
				      open->path->func, &call->entry.event, counted->exit);
	if (!group && !open->held.size)
		return;
	outer = same_func_around(call);
	group_end_call(group, counted, &open->held, outer ? &open_of(outer)->held : NULL);
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct open_call *parent = call->parent ? open_of(call->parent) : NULL;
	struct paths *paths = pass_of(calls)->paths;
	struct open_call *open = open_of(call);
	struct counted_call counted = {
		.times = calls->times, .exit = exit, .open_ns = open->age_ns,
		.tracer_ns = tracer_time(calls, call, exit, calls->times.total_ns),
	};
	bool counts = call->selected &&
		      selection_has_duration(calls->selection,
					     exit ? calls->times.total_ns : open->age_ns);

	if (calls->ahead.source->info.sched)
		split_times(calls, call, &counted);
	if (parent) {
		parent->counted_ns += counts ? counted.times.total_ns : open->counted_ns;
		parent->counted_age_ns = MAX(counts ? open->age_ns : 0, open->counted_age_ns);
	}
	if (call->is_gap_mark) {
		add_gap_time(paths, open->path, call->parent, open->counted_ns);
		return;
	}
	if (paths->grouping)
		count_in_group(pass_of(calls), call, counts, &counted);
	if (!counts) {
		calls->losses.unselected_time |= counted.times.total_ns && is_wanted(call->parent);
		return;
	}
	count_ended(pass_of(calls), call, &counted);
	calls->losses.unplaced += call_is_unplaced(call);
	if (!exit) {
		calls->losses.unreturned += how != CALL_INFERRED;
		return;
	}
	calls->losses.unsplit += counted.sched && !counted.is_split;
	paths->timed = true;
	paths->returned++;
	open->path->func->is_root |= call->begins_request;
}

static void on_orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	calls->losses.orphans++;
}

static struct path *step_to_frame(struct pass *pass, struct path *path,
				  struct kft_frame frame, u64 ns)
{
	const struct symbol *symbol = source_frame_symbol(pass->calls.ahead.source, frame, ns);

	return paths_child(pass->paths, path,
			   funcs_get(&pass->paths->funcs, symbol, frame.address));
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
	return paths_child(pass->paths, path,
			   funcs_of_event(&pass->paths->funcs, pass->calls.ahead.source, &entry));
}

/* Counts a flat entry, which has no depth. Its stack, or else its caller, is its path. */
static void on_other(struct calls *calls, const struct kft_event *event)
{
	struct pass *pass = pass_of(calls);
	struct paths *paths = pass->paths;
	struct path *path = &paths->root, *jumper;
	struct group *group;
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
	func->calls++;
	group = paths->grouping ?
		grouping_find(paths->grouping, calls->ahead.source, func, event, NULL) : NULL;
	if (group)
		group->sums.calls++;
	count_call(pass, event, paths_child(paths, jumper, func),
		   jumper == path ? NULL : jumper->func, 0);
}

static const struct calls_ops ops = {
	.call_size = sizeof(struct open_call),
	.begin = on_begin,
	.end = on_end,
	.orphan = on_orphan,
	.other = on_other,
};

void paths_read(struct paths *paths, struct source *source, struct selection *selection)
{
	struct pass pass = {
		.calls = { .ops = &ops, .ahead.source = source, .selection = selection },
		.paths = paths,
	};

	selection_check(selection, source);
	paths->sched |= source->info.sched;
	pass.calls.losses = paths->losses;
	/* A call graph's paths do not come from stacks, and a table of functions needs none. */
	if (!source->info.graph && !(paths->shallow && paths->no_edges))
		pass.calls.ahead.frames = frames_new_for_tail_calls(source);
	while (calls_next(&pass.calls))
		;
	pass.until_ns = calls_recorded_until(&pass.calls);
	calls_visit_open(&pass.calls, on_open);
	calls_finish(&pass.calls);
	frames_free(pass.calls.ahead.frames);
	paths->losses = pass.calls.losses;
	selection_finish(selection);
	funcs_end_source(&paths->funcs);
	paths_link_and_sum(paths);
}
