// SPDX-License-Identifier: GPL-2.0
/*
 * Rules out the causes of a result that do not fit the recorded calls. Those calls cut the way
 * through the function into legs. A leg passes no call that would have been recorded.
 */
#include "base/array.h"
#include "disasm/returns.h"

struct leg {
	const struct flow *flow;
	const bool *is_traced;		/* NULL if the leg may have passed any call */
	struct known_value result;	/* of the call that the leg begins after */
	bool *reached;			/* by node: the leg can come there */
	bool *leads_on;			/* by node: from there the leg can come to its end */
	const struct flow_node **todo;
	size_t nr_todo;
};

static bool is_passable(const struct leg *leg, const struct flow_node *node)
{
	return !leg->is_traced || !leg->is_traced[node->index];
}

/* @way is an index in @node->next, or that of a term. */
static bool can_go(const struct leg *leg, const struct flow_node *node, size_t way)
{
	enum way taken = leg->result.size ? flow_decide(node, &leg->result) : WAY_UNKNOWN;

	return taken == WAY_UNKNOWN || (size_t)taken == way;
}

static void visit(struct leg *leg, bool *marks, const struct flow_node *node)
{
	if (!marks[node->index])
		leg->todo[leg->nr_todo++] = node;
	marks[node->index] = true;
}

static void walk_forwards(struct leg *leg)
{
	const struct flow_node *call = leg->result.call;

	memset(leg->reached, 0, leg->flow->count * sizeof(*leg->reached));
	for (size_t i = 0; call && i < call->nr_next; i++)
		visit(leg, leg->reached, call->next[i]);
	if (!call)
		visit(leg, leg->reached, leg->flow->nodes[0]);
	while (leg->nr_todo) {
		const struct flow_node *node = leg->todo[--leg->nr_todo];

		for (size_t way = 0; is_passable(leg, node) && way < node->nr_next; way++) {
			if (node->insn.flow != FLOW_BRANCH || can_go(leg, node, way))
				visit(leg, leg->reached, node->next[way]);
		}
	}
}

/* The leg ends at the call @end, or without one where the function does. */
static bool walk_backwards(struct leg *leg, const struct flow_node *end)
{
	bool found = false;

	for (size_t i = 0; i < leg->flow->count; i++) {
		const struct flow_node *node = leg->flow->nodes[i];

		if (end ? node == end : flow_leaves_at(node) && is_passable(leg, node)) {
			visit(leg, leg->leads_on, node);
			found |= leg->reached[i];
		}
	}
	while (leg->nr_todo) {
		const struct flow_node *node = leg->todo[--leg->nr_todo];

		for (size_t i = 0; i < node->nr_previous; i++) {
			if (is_passable(leg, node->previous[i]))
				visit(leg, leg->leads_on, node->previous[i]);
		}
	}
	return found;
}

static bool is_on_leg(const struct leg *leg, const struct cause *cause)
{
	const struct flow_node *at = cause->at;
	const struct flow_node *to = at->nr_next ? at->next[at->nr_next > 1 ? cause->way : 0] : at;

	return leg->reached[at->index] && is_passable(leg, at) && leg->leads_on[to->index] &&
	       can_go(leg, at, cause->way);
}

bool causes_narrow(const struct flow *flow, const struct causes *causes,
		   const struct passage *passage, bool *possible)
{
	const struct flow_node **todo __free(free) = xcalloc(flow->count, sizeof(void *));
	bool fits = !flow->has_unknown_jumps;

	memset(possible, 0, causes->count * sizeof(*possible));
	for (size_t i = 0; fits && i <= passage->count; i++) {
		bool *marks __free(free) = xcalloc(2 * flow->count, sizeof(bool));
		const struct passed_call *start = i ? &passage->calls[i - 1] : NULL;
		struct leg leg = {
			.flow = flow, .todo = todo,
			.reached = marks, .leads_on = marks + flow->count,
			.is_traced = i || passage->has_all ? passage->is_traced : NULL,
		};

		if (start)
			leg.result = (struct known_value){
				.call = start->node, .value = start->result, .size = start->size,
			};
		walk_forwards(&leg);
		/* A loop may have made that call again, unrecorded and with another result. */
		if (start && leg.reached[start->node->index] && is_passable(&leg, start->node)) {
			leg.result.size = 0;
			walk_forwards(&leg);
		}
		fits = walk_backwards(&leg, i < passage->count ? passage->calls[i].node : NULL);
		for (size_t j = 0; j < causes->count; j++)
			possible[j] |= is_on_leg(&leg, &causes->all[j]);
	}
	return fits;
}
