// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "calls/slowest_calls.h"

struct hunt {
	struct calls calls;	/* first, so that a callback finds the hunt */
	struct specimens *specimens;
	struct funcs *funcs;
	struct source *source;
	const struct paths_filter *filter;
};

struct open_call {
	struct branch *branch;		/* NULL outside every candidate */
	struct specimen *specimen;	/* if the call is a candidate itself */
};

static struct open_call *open_of(struct call *call)
{
	return (struct open_call *)call->data;
}

const struct branch *branch_child(const struct branch *parent, const struct func *func)
{
	const struct branch *child = parent ? parent->children : NULL;

	while (child && child->func != func)
		child = child->sibling;
	return child;
}

static struct branch *step(struct branch *parent, const struct func *func)
{
	struct branch **link = &parent->children;

	while (*link && (*link)->func != func)
		link = &(*link)->sibling;
	if (!*link) {
		*link = xcalloc(1, sizeof(**link));
		(*link)->func = func;
		(*link)->parent = parent;
	}
	return *link;
}

static void graft(struct branch *parent, const struct branch *from)
{
	struct branch *to = step(parent, from->func);
	const struct branch *child;

	to->calls += from->calls;
	to->returned += from->returned;
	to->total_ns += from->total_ns;
	to->self_ns += from->self_ns;
	for (child = from->children; child; child = child->sibling)
		graft(to, child);
}

static void prune(struct branch *branch)
{
	while (branch->children) {
		struct branch *child = branch->children;

		branch->children = child->sibling;
		prune(child);
		free(child);
	}
}

static void release(struct specimen *specimen)
{
	if (!specimen || --specimen->users)
		return;
	prune(&specimen->root);
	event_forget(&specimen->entry);
	event_forget(&specimen->exit);
	free(specimen);
}

static u64 off_typical(const struct specimens *specimens, const struct specimen *specimen)
{
	u64 ns = specimen->root.total_ns;

	return ns > specimens->typical_ns ? ns - specimens->typical_ns : specimens->typical_ns - ns;
}

static void offer(struct specimens *specimens, struct specimen *specimen)
{
	struct specimen **slowest = specimens->slowest;
	size_t at = specimens->count;

	if (!specimens->typical ||
	    off_typical(specimens, specimen) < off_typical(specimens, specimens->typical)) {
		release(specimens->typical);
		specimens->typical = specimen;
		specimen->users++;
	}
	for (; at && slowest[at - 1]->root.total_ns < specimen->root.total_ns; at--)
		slowest[at] = slowest[at - 1];
	slowest[at] = specimen;
	specimen->users++;
	if (specimens->count < specimens->wanted)
		specimens->count++;
	else
		release(slowest[specimens->count]);
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct hunt *hunt = (struct hunt *)calls;
	const struct kft_event *entry = &call->entry.event;
	const struct func *func = call->is_gap_mark ? funcs_gap_mark(hunt->funcs) :
		funcs_get(hunt->funcs, symbols_find(hunt->source->symbols, entry->func, entry->ns),
			  entry->func);
	bool wanted = !call->is_gap_mark &&
		      paths_filter_wants(hunt->filter, hunt->source, entry, call);
	struct open_call *open = open_of(call);

	if (func == hunt->specimens->func && wanted) {
		open->specimen = xcalloc(1, sizeof(*open->specimen));
		open->specimen->users = 1;
		open->branch = &open->specimen->root;
		open->branch->func = func;
	} else if (call->parent && open_of(call->parent)->branch) {
		open->branch = step(open_of(call->parent)->branch, func);
	}
}

/* The paths of unplaced calls are not kept, so their time is the gap mark's own here. */
static void add_lost_time(struct hunt *hunt, struct branch *branch, const struct call_times *times)
{
	u64 ns = times->lost_ns + times->unplaced_ns;

	if (!ns)
		return;
	branch = step(branch, funcs_gap_mark(hunt->funcs));
	branch->total_ns += ns;
	branch->self_ns += ns;
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct hunt *hunt = (struct hunt *)calls;
	struct open_call *open = open_of(call);
	struct open_call *above = call->parent ? open_of(call->parent) : NULL;
	u64 ns = calls->times.total_ns;
	struct specimen *specimen = open->specimen;

	if (!open->branch)
		return;
	if (call->is_gap_mark) {
		open->branch->total_ns += ns;
		return;
	}
	open->branch->calls++;
	if (exit) {
		open->branch->returned++;
		open->branch->total_ns += ns;
		open->branch->self_ns += calls->times.self_ns;
		add_lost_time(hunt, open->branch, &calls->times);
	}
	if (!specimen)
		return;
	/* A recursive call is a candidate, and also a part of the one around it. */
	if (above && above->branch)
		graft(above->branch, &specimen->root);
	if (exit && (!hunt->filter->by_duration || ns > hunt->filter->slower_ns)) {
		event_keep(&specimen->entry, &call->entry.event);
		event_keep(&specimen->exit, exit);
		specimen->spans_gap = call_spans_gap(calls, call);
		offer(hunt->specimens, specimen);
	}
	release(specimen);
}

void specimens_read(struct specimens *specimens, struct funcs *funcs, struct source *source,
		    const struct paths_filter *filter)
{
	static const struct calls_ops ops = {
		.call_size = sizeof(struct open_call), .begin = on_begin, .end = on_end,
	};
	struct hunt hunt = {
		.calls = { .ops = &ops, .ahead.source = source },
		.specimens = specimens, .funcs = funcs, .source = source, .filter = filter,
	};

	/* One more, for the call that is about to drop out. */
	specimens->slowest = xcalloc(specimens->wanted + 1, sizeof(struct specimen *));
	calls_read(&hunt.calls);
	funcs_end_source(funcs);
}

void specimens_free(struct specimens *specimens)
{
	while (specimens->count)
		release(specimens->slowest[--specimens->count]);
	release(specimens->typical);
	free(specimens->slowest);
}
