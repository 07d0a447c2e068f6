/* SPDX-License-Identifier: GPL-2.0 */
/* Makes the nodes of calls/diff_tree.h, as diff_tree.c reads their events. */
#ifndef CALLS_DIFF_DRAFTS_H
#define CALLS_DIFF_DRAFTS_H

#include "calls/conventions.h"
#include "calls/diff_tree.h"

/* A node that is not complete yet. That of a call outlives the call while its hand-offs wait. */
struct draft {
	struct draft *parent;	/* or the next spare draft */
	u32 index;		/* among the parent's children */
	u32 holders;		/* one for itself until it ends, and one for each child draft */
	u64 position;
	u64 last_ns;		/* when it began, or a child last began or ended */
	u32 nr_children;
	u32 error;		/* the one that it returned, or 0 */
	struct diff_spot *spot;
	struct bytes fields, children;
	struct diff_node node;
};

struct builder {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct diff_trees *trees;
	struct diff_run *run;
	int side;
	bool finding;		/* this is the second reading, which makes no nodes */
	struct conventions conventions;
	struct map labels;	/* struct func_label, by symbol */
	struct ordered_map tasks;
	struct draft *root, *spare;
	struct bytes scratch;
};

/* @event is NULL for the root. */
struct draft *draft_begin(struct builder *builder, struct draft *parent, enum node_kind kind,
			  u32 label, const struct kft_event *event);

void draft_add_result(struct builder *builder, struct draft *draft, const struct kft_event *exit);

/* Notes that @draft will get no more children of its own. */
void draft_close(struct builder *builder, struct draft *draft);

/* Lets go of @draft. Once nothing holds it, it becomes a node and lets go of its parent. */
void draft_put(struct builder *builder, struct draft *draft);

/* Takes back a call that turns out not to be selected, unless it is the path to one that is. */
bool draft_cancel(struct builder *builder, struct draft *draft);

#endif /* CALLS_DIFF_DRAFTS_H */
