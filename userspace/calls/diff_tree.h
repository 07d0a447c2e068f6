/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a run as one tree that can be compared with another run's. Equal subtrees of both runs are
 * stored once, so two nodes with one id need no further look.
 *
 * The children of the root have no order. They are the tasks, each with its outermost calls, and
 * the outermost calls of interrupts and of pools of kernel threads, which can run anywhere. A
 * hand-off is a child of the call that queued it, and the calls of its run are its children.
 *
 * A node keeps no event. To show a call, the run is read again, and the call is found by its
 * position, which is a hash of the child numbers that lead to it.
 */
#ifndef CALLS_DIFF_TREE_H
#define CALLS_DIFF_TREE_H

#include "calls/calls.h"
#include "calls/diff_values.h"

enum { GOOD, BAD };

enum node_kind { NODE_CALL, NODE_HANDOFF, NODE_EVENT, NODE_TASK };

#define NODE_FAILED		0x01	/* it returned an error */
#define NODE_OPEN		0x02	/* it had not returned when recording stopped */
#define NODE_HOLDS_FAILURE	0x04	/* it or a node beneath it has one of those two flags */
#define NODE_CUT		0x08	/* it may have had more children after its last */
#define NODE_INTERRUPT		0x10	/* it is a child of the root, and ran in an interrupt */
#define NODE_RETURNED		0x20	/* or, as a hand-off, it ran or was cancelled */
#define NODE_EMPTY		0x40	/* it returned NULL or false */

/* A flag beside the id of a child: a gap may hide other children just before it. */
#define AFTER_GAP		(1U << 31)

/*
 * The mark of a node has a bit for each run that has it, and this flag. It says that the node, or
 * one beneath it, has another result than all the calls of that function in the other run.
 */
#define MARK_NEW_RESULT		0x4

#define ROOT_POSITION		0x243f6a8885a308d3ULL	/* far from any child's index */

struct diff_node {
	u32 label;		/* its name, without a compiler's suffix, in diff_values.names */
	/* Nodes have one shape if they make the same calls, in any number, with the same errors. */
	u32 shape;
	u8 kind;
	u8 flags;
	u16 nr_args;
	u32 nr_fields;		/* the arguments, and then the results */
	struct diff_field fields[];	/* the children follow these */
};

/* What the second reading finds at a position. */
struct diff_spot {
	struct kept_event entry;	/* for a task, its first event */
	struct kept_event exit;		/* its type is 0 if there is none */
	u64 call, request;		/* their numbers, or 0 */
	enum handoff_state state;
};

struct diff_run {
	const char *path;
	struct source *source;
	bool filters_tasks;	/* so it has only the interrupts that landed on some tasks */
	u32 root;
	u64 calls;		/* how many are in the tree */
	u64 unplaced;		/* calls that are left out, since their callers were lost */
	u64 housekeeping;	/* calls of the kernel's interrupt and scheduler code, likewise */
	struct losses losses;
	struct map spots;	/* by position; the user adds those that it wants filled in */
};

/* Starts zeroed. */
struct diff_trees {
	struct diff_values values;
	struct intern_table nodes, shapes;
	struct selection *selection;
	bool flat;		/* one run has no call graph, so no call has children or a result */
	u32 stamp;		/* private */
	struct diff_run runs[2];
};

/* Reads the source of run @side, and sets its root. */
void diff_tree_read(struct diff_trees *trees, int side);

/*
 * Reads the source of run @side, which has been opened anew, and fills in its spots. Returns false
 * if one is not there.
 */
bool diff_tree_find_spots(struct diff_trees *trees, int side);

void diff_trees_free(struct diff_trees *trees);

static inline const struct diff_node *diff_node(const struct diff_trees *trees, u32 id)
{
	return (const struct diff_node *)interned(&trees->nodes, id & ~AFTER_GAP)->data;
}

static inline const char *diff_label(const struct diff_trees *trees, u32 id)
{
	return diff_name(&trees->values, diff_node(trees, id)->label);
}

struct node_list {
	const u32 *ids;		/* each may have AFTER_GAP */
	u32 count;
	u8 flags;		/* of their parent */
};

static inline struct node_list diff_children(const struct diff_trees *trees, u32 id)
{
	const struct diff_node *node = diff_node(trees, id);
	const u32 *ids = (const u32 *)(node->fields + node->nr_fields);
	const u32 *end = (const u32 *)node + interned(&trees->nodes, id & ~AFTER_GAP)->size / 4;

	return (struct node_list){ ids, end - ids, node->flags };
}

/* Whether run @side has a node with the shape of node @id. */
static inline bool diff_run_has_shape(const struct diff_trees *trees, int side, u32 id)
{
	return interned(&trees->shapes, diff_node(trees, id)->shape)->mark & 1U << side;
}

static inline bool diff_has_new_result(const struct diff_trees *trees, u32 id)
{
	return interned(&trees->nodes, id & ~AFTER_GAP)->mark & MARK_NEW_RESULT;
}

static inline u64 child_position(u64 parent, u32 index)
{
	return hash_mix(parent, index);
}

#endif /* CALLS_DIFF_TREE_H */
