// SPDX-License-Identifier: GPL-2.0
/* Builds a call graph, and matches the calls of a recording with those in the code of modules. */
#include "base/array.h"
#include "base/message.h"
#include "calls/graph.h"
#include "trace/metadata.h"

#define SMALLEST_PAGE	4096

static struct node *node_of_routine(const struct graph *graph, const struct routine *routine)
{
	return map_get(&graph->by_routine, (size_t)routine->whole);
}

static const struct node_name *name_of(const struct graph *graph, const struct func *func)
{
	return map_get(&graph->by_func, func->index);
}

static bool same_module(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

static int check_build(struct graph *graph, const struct coverage *coverage,
		       const struct code *code)
{
	const char *recorded = metadata_build_id(coverage->metadata, code->module);
	bool seen = false;

	for (size_t i = 0; i < graph->paths->funcs.count; i++) {
		const struct func *func = graph->paths->funcs.all[i];

		if (!same_module(func->module, code->module) || (seen && !func->build_id))
			continue;
		seen = true;
		if (func->build_id)
			recorded = func->build_id;
		if (recorded && code->build_id && strcmp(recorded, code->build_id))
			break;
	}
	if (recorded && code->build_id && strcmp(recorded, code->build_id))
		return complain("%s is not the %s that was recorded: its build id is %s, not %s" MORE
				"give --static the file that was loaded, or leave out -i",
				code->path, code->module, code->build_id, shown(recorded));
	if (!recorded && !seen)
		graph_note(graph, xasprintf("the recording has no sign that %s was loaded",
					    code->module));
	else if (!recorded || !code->build_id)
		graph_note(graph, xasprintf("no build id confirms that this %s is the recorded one",
					    code->module));
	return 0;
}

static void add_routines(struct graph *graph, const struct code *code)
{
	for (size_t i = 0; i < code->count; i++) {
		const struct routine *routine = &code->routines[i];
		struct node *node;

		if (routine->whole != routine)
			continue;
		node = graph_add_node(graph, routine->name, code->module);
		node->routine = routine;
		map_put(&graph->by_routine, (size_t)routine, node);
	}
	for (size_t i = 0; i < code->count; i++) {
		const struct routine *routine = &code->routines[i], *body = routine;
		struct node_name *named = graph_add_name(graph, routine->name,
							 node_of_routine(graph, routine));

		while (body->alias)
			body--;
		named->routine = body;
		named->global = !routine->unit;
		if (kft_cold_prefix(routine->name) && body != named->node->routine)
			named->node->cold = body;
	}
	if (code->undecoded)
		graph_note(graph, xasprintf("%llu bytes of %s could not be decoded, so calls near them may be missing",
					    code->undecoded, code->module));
}

/* Returns the code at @named, or its cold part. Returns NULL if that is not known. */
static const struct routine *code_of(const struct node_name *named, bool cold)
{
	return cold ? named->node->cold : named->routine;
}

static const struct node_name *next_candidate(const struct graph *graph, const struct func *func,
					      const struct node_name *last)
{
	while ((last = graph_named(graph, func->name, last))) {
		if (code_of(last, func->cold) && same_module(last->node->module, func->module))
			break;
	}
	return last;
}

/*
 * Returns whether @func is @candidate, one of several functions of its name. A function with a
 * unique name in the same section shows where that section was loaded.
 */
static bool lies_at(const struct graph *graph, const struct func *func,
		    const struct routine *candidate)
{
	bool anchored = false;

	for (size_t i = 0; i < graph->paths->funcs.count; i++) {
		const struct func *other = graph->paths->funcs.all[i];
		const struct node_name *only = next_candidate(graph, other, NULL);
		const struct routine *anchor = only ? code_of(only, other->cold) : NULL;

		if (!anchor || !same_module(other->module, func->module) ||
		    anchor->section != candidate->section || next_candidate(graph, other, only))
			continue;
		if (other->address - anchor->start == func->address - candidate->start)
			return true;
		anchored = true;
	}
	return !anchored && (func->address - candidate->start) % SMALLEST_PAGE == 0;
}

static const struct node_name *find_routine(const struct graph *graph, const struct func *func)
{
	const struct node_name *named = next_candidate(graph, func, NULL), *found = NULL;

	if (!named || !next_candidate(graph, func, named))
		return named;
	for (; named; named = next_candidate(graph, func, named)) {
		if (!lies_at(graph, func, code_of(named, func->cold)))
			continue;
		if (found)
			return NULL;
		found = named;
	}
	return found;
}

static void add_func(struct graph *graph, const struct func *func)
{
	const struct node_name *named = find_routine(graph, func);

	/* A recorded cold part shares the node of its function, which the code can identify. */
	if (!named || (!func->cold && named->node->func && !named->node->func->cold))
		named = graph_add_name(graph, func->name,
				       graph_add_node(graph, func->name, func->module));
	if (!func->cold || !named->node->func)
		named->node->func = func;
	named->node->ran = true;
	map_put(&graph->by_func, func->index, (void *)named);
}

/*
 * Resolves @name as the linker would: to a global of one of the modules, or else to outside code.
 */
static struct node *import(struct graph *graph, const char *name)
{
	const struct node_name *named = NULL;
	struct node *outside = NULL;

	while ((named = graph_named(graph, name, named))) {
		if (named->global)
			return named->node;
		if (!named->routine &&
		    (!outside || node_calls(named->node) > node_calls(outside)))
			outside = named->node;
	}
	if (!outside) {
		outside = graph_add_node(graph, name, NULL);
		graph_add_name(graph, name, outside);
	}
	return outside;
}

static struct node *target_of(struct graph *graph, const struct call_insn *insn)
{
	return insn->target ? node_of_routine(graph, insn->target) :
				   import(graph, insn->name);
}

static void add_call_insns(struct graph *graph, const struct routine *routine)
{
	struct node *node = node_of_routine(graph, routine);

	for (size_t i = 0; i < routine->nr_call_insns; i++) {
		const struct call_insn *insn = &routine->call_insns[i];
		struct arc *arc;

		if (insn->indirect) {
			array_add(node->indirects, node->nr_indirects, (struct indirect){
				.routine = routine, .insn = insn
			});
			continue;
		}
		arc = graph_arc(graph, node, target_of(graph, insn));
		arc->in_code = true;
		arc->unconditional |= !insn->alternative;
		arc->ways |= insn->call ? ARC_CALL : ARC_TAIL;
	}
}

static void mark_taken(struct arc *arc, unsigned int way)
{
	arc->ways |= way;
	arc->state = ARC_TAKEN;
	arc->from->ran = true;
	arc->to->ran = true;
}

static void add_target(struct indirect *indirect, struct node *node, u64 calls)
{
	size_t i = 0;

	while (i < indirect->nr_targets && indirect->targets[i].node != node)
		i++;
	if (i == indirect->nr_targets)
		array_add(indirect->targets, indirect->nr_targets, (struct target){ .node = node });
	indirect->targets[i].calls += calls;
}

/*
 * The kernel patches thunks and paravirt sites into shorter calls, so a return
 * address may lie anywhere in the instruction that the file has.
 */
static bool returns_to(const struct call_insn *insn, u64 offset)
{
	return insn->call && offset > insn->offset &&
	       offset <= insn->offset + insn->size;
}

/* Returns the way from @maker to @to that a return address stands for, or 0 if it has no call. */
static unsigned int follow_call(struct graph *graph, const struct node_name *maker,
				const struct call_site *site, struct node *to)
{
	const struct routine *code = code_of(maker, site->cold);
	const struct call_insn *other = NULL;
	struct node *node = maker->node;
	size_t others = 0;

	for (size_t i = 0; i < code->nr_call_insns; i++) {
		const struct call_insn *insn = &code->call_insns[i];

		if (insn->indirect || !returns_to(insn, site->offset))
			continue;
		if (target_of(graph, insn) == to) {
			mark_taken(graph_arc(graph, node, to), ARC_CALL);
			return ARC_CALL;
		}
		other = insn;
		others++;
	}
	to->jumped_to = true;
	for (size_t i = 0; i < node->nr_indirects; i++) {
		if (node->indirects[i].routine != code ||
		    !returns_to(node->indirects[i].insn, site->offset))
			continue;
		add_target(&node->indirects[i], to, site->calls);
		mark_taken(graph_arc(graph, node, to), ARC_INDIRECT);
		return ARC_INDIRECT;
	}
	/* The code calls another function here, so that one must have jumped on to @to. */
	if (others == 1)
		mark_taken(graph_arc(graph, node, target_of(graph, other)), ARC_CALL);
	return others ? ARC_THROUGH : 0;
}

/* A jump leaves no return address, so its site is known only if there is no other. */
static unsigned int follow_jump(struct arc *arc, const struct call_site *site)
{
	struct indirect *only = NULL;
	size_t jumps = 0;

	if (!arc->from->routine || (arc->in_code && (arc->ways & ARC_TAIL)))
		return ARC_TAIL;
	arc->to->jumped_to = true;
	for (size_t i = 0; i < arc->from->nr_indirects; i++) {
		if (!arc->from->indirects[i].insn->call) {
			only = &arc->from->indirects[i];
			jumps++;
		}
	}
	for (size_t i = 0; i < arc->from->callees.count; i++) {
		const struct arc *other = arc->from->callees.all[i];

		if (other->in_code && (other->ways & ARC_TAIL) && !node_calls(other->to))
			return ARC_THROUGH;
	}
	if (jumps == 1)
		add_target(only, arc->to, site->calls);
	return jumps ? ARC_INDIRECT : ARC_THROUGH;
}

/* Adds a recorded edge. Returns how many of its calls came from where the code has no call. */
static u64 add_edge(struct graph *graph, const struct edge *edge)
{
	struct arc *arc = graph_arc(graph, name_of(graph, edge->from)->node,
				    name_of(graph, edge->to)->node);
	u64 unexplained = 0;

	arc->calls += edge->calls;
	arc->total_ns += edge->total_ns;
	for (const struct call_site *site = edge->sites; site; site = site->next) {
		const struct node_name *maker = name_of(graph, site->maker);
		unsigned int way = ARC_CALL;

		if (site->kind == EDGE_TAIL) {
			mark_taken(arc, follow_jump(arc, site));
			continue;
		}
		if (code_of(maker, site->cold))
			way = follow_call(graph, maker, site, arc->to);
		else
			arc->to->jumped_to = true;
		unexplained += way ? 0 : site->calls;
		if (site->kind == EDGE_GAP)
			way = ARC_GAP;
		else if (!way || maker->node != arc->from)
			way = ARC_THROUGH;
		mark_taken(arc, way);
	}
	return unexplained;
}

static void add_edges(struct graph *graph)
{
	const struct funcs *funcs = &graph->paths->funcs;
	u64 unexplained = 0;

	for (size_t i = 0; i < funcs->count; i++) {
		for (const struct edge *edge = funcs->all[i]->callees; edge;
		     edge = edge->next_callee) {
			/* An arc to the gap mark would lead on to the calls of every other gap. */
			if (!edge->to->is_gap_mark)
				unexplained += add_edge(graph, edge);
		}
	}
	if (unexplained)
		graph_note(graph, xasprintf("%llu recorded calls return to where the code has no call",
					    unexplained));
}

int graph_build(struct graph *graph, const struct paths *paths, const struct coverage *coverage,
		struct code *const *codes, size_t nr_codes)
{
	graph->paths = paths;
	graph->has_code = nr_codes;
	for (size_t i = 0; i < nr_codes; i++) {
		if (paths && coverage && check_build(graph, coverage, codes[i]))
			return -1;
		add_routines(graph, codes[i]);
	}
	for (size_t i = 0; paths && i < paths->funcs.count; i++)
		add_func(graph, paths->funcs.all[i]);
	for (size_t i = 0; i < nr_codes; i++) {
		for (size_t j = 0; j < codes[i]->count; j++)
			add_call_insns(graph, &codes[i]->routines[j]);
	}
	if (paths)
		add_edges(graph);
	if (paths && coverage && nr_codes)
		graph_apply_coverage(graph, coverage);
	graph_finish(graph);
	return 0;
}
