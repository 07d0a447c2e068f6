/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A call graph says who calls whom, according to a recording, to the code of modules, or to both. A
 * node is a function, and an arc leads from a caller to a callee.
 */
#ifndef CALLS_GRAPH_H
#define CALLS_GRAPH_H

#include "calls/coverage.h"
#include "calls/paths.h"
#include "disasm/code.h"

#define GRAPH_UNREACHED	(~0U)

/* The ways in which one function leads to another. */
enum {
	ARC_CALL	= 1 << 0,
	ARC_TAIL	= 1 << 1,
	ARC_INDIRECT	= 1 << 2,
	ARC_THROUGH	= 1 << 3,	/* by way of code that the recording does not show */
	ARC_GAP		= 1 << 4,	/* the caller is the gap mark */
};

enum arc_state {
	ARC_POSSIBLE,		/* there is no recording */
	ARC_TAKEN,
	ARC_NEVER_TAKEN,
	ARC_NOT_SEEN,		/* both ends were traced, but the recording could have missed it */
	ARC_NOT_TRACED,
};

struct arc {
	struct node *from, *to;
	unsigned int ways;
	enum arc_state state;
	bool in_code;		/* a direct call or jump in a module */
	bool unconditional;	/* not all of those depend on the kind of processor */
	u64 calls;		/* 0 if the calls are counted on an ARC_THROUGH instead */
	u64 total_ns;
};

struct target {
	struct node *node;
	u64 calls;
};

/* A call or jump through a pointer. */
struct indirect {
	const struct routine *routine;
	const struct call_insn *insn;
	struct target *targets;
	size_t nr_targets;
};

struct arcs {
	struct arc **all;	/* the heaviest first */
	size_t count;
};

struct node {
	const char *name;
	const char *module;	/* NULL for the kernel, and if unknown */
	char *label;		/* made by func_label() */
	size_t index;
	const struct func *func;	/* NULL if the recording does not know it */
	const struct routine *routine;	/* NULL if none of the modules holds it */
	const struct routine *cold;	/* the cold part of @routine, or NULL */
	struct arcs callees, callers;
	struct indirect *indirects;
	size_t nr_indirects;

	bool ran;		/* the recording proves that it ran */
	bool traced;
	bool watched;		/* a call from it to a traced function would have been recorded */
	bool jumped_to;		/* a call of it came by an unknown way, so maybe by a jump */
	unsigned int level;	/* steps from a start; see graph_reach() */
	const struct arc *via;	/* the last of those steps */
};

/* Starts zeroed. It borrows the recording's totals and the modules' code. */
struct graph {
	const struct paths *paths;	/* NULL without a recording */
	bool has_code;
	struct node **nodes;
	size_t count;
	char **notes;		/* sentences on what the graph lacks */
	size_t nr_notes;
	struct map by_name;
	struct map by_routine;
	struct map by_func;
	struct map arcs;
};

/* The part of a graph to show. */
struct reach {
	struct node **starts;
	size_t nr_starts;
	bool reverse;
	unsigned int depth;	/* GRAPH_UNREACHED for no limit */
	bool only_ran;		/* go no further than the first function that did not run */

	/* graph_reach() lists what is shown, in the order of the graph's nodes. */
	struct node **nodes;
	struct arc **arcs;
	size_t nr_nodes, nr_arcs;
};

/*
 * Builds the graph of @paths, of @codes, or of both, for which it needs @coverage.
 * Returns -1 if a module is not the build that was recorded.
 */
int graph_build(struct graph *graph, const struct paths *paths, const struct coverage *coverage,
		struct code *const *codes, size_t nr_codes);
void graph_free(struct graph *graph);

/* Adds a note on what the graph lacks. Takes over @sentence, which may be NULL. */
void graph_note(struct graph *graph, char *sentence);

/* Adds the functions that a user means by @name to the starts. Returns -1 if there is none. */
int graph_start_at(const struct graph *graph, struct reach *reach, const char *name);

/* Works out what is shown. If no starts are given, it chooses enough to reach every node. */
void graph_reach(struct graph *graph, struct reach *reach);
void reach_free(struct reach *reach);

static inline const struct arcs *reach_arcs(const struct reach *reach, const struct node *node)
{
	return reach->reverse ? &node->callers : &node->callees;
}

static inline struct node *reach_end(const struct reach *reach, const struct arc *arc)
{
	return reach->reverse ? arc->from : arc->to;
}

static inline bool reach_shows(const struct node *node)
{
	return node->level != GRAPH_UNREACHED;
}

/* Whether the arcs that lead on from @node are shown. */
static inline bool reach_opens(const struct reach *reach, const struct node *node)
{
	return node->level < reach->depth && (node->ran || !reach->only_ran);
}

static inline u64 node_calls(const struct node *node)
{
	return node->func ? node->func->calls : 0;
}

static inline bool node_is_timed(const struct node *node)
{
	return node->func && func_is_timed(node->func);
}

/* The rest is for graph_build.c and graph_coverage.c. */
struct node *graph_add_node(struct graph *graph, const char *name, const char *module);
struct arc *graph_arc(struct graph *graph, struct node *from, struct node *to);
void graph_finish(struct graph *graph);
void graph_apply_coverage(struct graph *graph, const struct coverage *coverage);

/* One name of a node. An alias or a cold part gives it a further one. */
struct node_name {
	struct node_name *next;		/* first, for free_list() */
	const char *name;
	struct node *node;
	const struct routine *routine;	/* the code at that name, or NULL */
	bool global;
};

struct node_name *graph_add_name(struct graph *graph, const char *name, struct node *node);

/* Returns the first node_name for @name, or the one after @last. */
const struct node_name *graph_named(const struct graph *graph, const char *name,
				    const struct node_name *last);

#endif /* CALLS_GRAPH_H */
