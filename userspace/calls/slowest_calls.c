// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/number.h"
#include "calls/slowest_calls.h"

struct pass {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct slowest_calls *found;
	struct funcs *funcs;
};

struct open_call {
	struct branch *branch;		/* NULL outside the selected calls of the function */
	struct call_tree *tree;	/* set if the call is one of those itself */
	struct time_split children;	/* the sum of its children's splits */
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

static struct branch *child_branch(struct branch *parent, const struct func *func)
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

static void add_subtree(struct branch *parent, const struct branch *from)
{
	struct branch *to = child_branch(parent, from->func);
	const struct branch *child;

	to->calls += from->calls;
	to->returned += from->returned;
	to->total_ns += from->total_ns;
	to->self_ns += from->self_ns;
	split_add(&to->total_split, &from->total_split);
	split_add(&to->self_split, &from->self_split);
	for (child = from->children; child; child = child->sibling)
		add_subtree(to, child);
}

static void free_children(struct branch *branch)
{
	while (branch->children) {
		struct branch *child = branch->children;

		branch->children = child->sibling;
		free_children(child);
		free(child);
	}
}

static void release(struct call_tree *tree)
{
	if (!tree || --tree->users)
		return;
	free_children(&tree->root);
	event_forget(&tree->entry);
	event_forget(&tree->exit);
	free(tree);
}

static void offer(struct slowest_calls *found, struct call_tree *tree)
{
	struct call_tree **slowest = found->slowest;
	size_t at = found->count;

	if (!found->typical || abs_diff(tree->root.total_ns, found->typical_ns) <
			       abs_diff(found->typical->root.total_ns, found->typical_ns)) {
		release(found->typical);
		found->typical = tree;
		tree->users++;
	}
	for (; at && slowest[at - 1]->root.total_ns < tree->root.total_ns; at--)
		slowest[at] = slowest[at - 1];
	slowest[at] = tree;
	tree->users++;
	if (found->count < found->wanted)
		found->count++;
	else
		release(slowest[found->count]);
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct pass *pass = (struct pass *)calls;
	const struct func *func = call->is_gap_mark ? funcs_gap_mark(pass->funcs) :
		funcs_of_event(pass->funcs, calls->ahead.source, &call->entry.event);
	struct open_call *open = open_of(call);

	if (func == pass->found->func && call->selected) {
		open->tree = xcalloc(1, sizeof(*open->tree));
		open->tree->users = 1;
		open->branch = &open->tree->root;
		open->branch->func = func;
	} else if (call->parent && open_of(call->parent)->branch) {
		open->branch = child_branch(open_of(call->parent)->branch, func);
	}
}

/* Calls with unknown callers have no path here, so their time counts as the gap mark's own. */
static void add_lost_time(struct pass *pass, struct branch *branch, const struct call_times *times)
{
	u64 ns = times->lost_ns + times->unplaced_ns;

	if (!ns)
		return;
	branch = child_branch(branch, funcs_gap_mark(pass->funcs));
	branch->total_ns += ns;
	branch->self_ns += ns;
}

static void add_split(const struct calls *calls, struct open_call *open, struct open_call *above)
{
	struct time_split self;

	if (above)
		split_add(&above->children, calls->split ?: &open->children);
	if (!calls->split)
		return;
	self = split_less(calls->split, &open->children, calls->times.self_ns);
	split_add(&open->branch->total_split, calls->split);
	split_add(&open->branch->self_split, &self);
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct pass *pass = (struct pass *)calls;
	struct open_call *open = open_of(call);
	struct open_call *above = call->parent ? open_of(call->parent) : NULL;
	u64 ns = calls->times.total_ns;
	struct call_tree *tree = open->tree;

	if (!open->branch)
		return;
	if (calls->ahead.source->info.sched)
		add_split(calls, open, above);
	if (call->is_gap_mark) {
		open->branch->total_ns += ns;
		return;
	}
	open->branch->calls++;
	if (exit) {
		open->branch->returned++;
		open->branch->total_ns += ns;
		open->branch->self_ns += calls->times.self_ns;
		add_lost_time(pass, open->branch, &calls->times);
	}
	if (!tree)
		return;
	/* A recursive call has a tree of its own, and is also part of the outer call's. */
	if (above && above->branch)
		add_subtree(above->branch, &tree->root);
	if (exit && selection_has_duration(calls->selection, ns)) {
		event_keep(&tree->entry, &call->entry.event);
		event_keep(&tree->exit, exit);
		tree->spans_gap = call_spans_gap(calls, call);
		tree->is_split = calls->split;
		offer(pass->found, tree);
	}
	release(tree);
}

void slowest_calls_read(struct slowest_calls *found, struct funcs *funcs, struct source *source,
			struct selection *selection)
{
	static const struct calls_ops ops = {
		.call_size = sizeof(struct open_call), .begin = on_begin, .end = on_end,
	};
	struct pass pass = {
		.calls = { .ops = &ops, .ahead.source = source, .selection = selection },
		.found = found, .funcs = funcs,
	};

	/* The extra slot holds the call that is about to drop off the list. */
	found->slowest = xcalloc(found->wanted + 1, sizeof(struct call_tree *));
	calls_read(&pass.calls);
	selection_rewind(selection);
	funcs_end_source(funcs);
}

void slowest_calls_free(struct slowest_calls *found)
{
	array_free(found->slowest, found->count, release);
	release(found->typical);
}
