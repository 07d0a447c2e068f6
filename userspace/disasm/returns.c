// SPDX-License-Identifier: GPL-2.0
/*
 * Searches backwards from the returns. A state is an instruction, with what must hold before it for
 * some way on to give the result. A state is certain if every way on gives it, and so the checks
 * are the steps from an uncertain state to a certain one.
 */
#include "base/array.h"
#include "disasm/returns.h"

#define TERMS_MAX		4
#define STATES_MAX		(4 * FLOW_NODES_MAX)
#define STATES_PER_NODE_MAX	32

/* The result is the value at @place, put through @terms from the last to the first. */
struct need {
	struct storage place;	/* IN_NOTHING if the constant is loaded later */
	const struct term *terms[TERMS_MAX];
	unsigned int nr_terms;
};

struct state {
	struct state *sibling;	/* another at the same node */
	const struct flow_node *node;
	struct need need;
	struct transition **steps;
	size_t nr_steps;
	bool certain;
	const struct transition *marked_for;	/* the load that it was last found to depend on */
};

struct transition {
	struct state *from, *to;
	size_t way;
	bool chooses;		/* it takes one of two terms, and might have taken the other */
	bool loads;		/* its term is the constant */
};

struct search {
	const struct flow *flow;
	u64 value;
	unsigned int size;
	struct state **at_node;
	bool *undecided;	/* by node */
	struct state **states;	/* in the order in which they were found */
	size_t nr_states;
	struct transition **steps;	/* likewise */
	size_t nr_steps;
	struct causes causes;
};

static bool same_need(const struct need *a, const struct need *b)
{
	return same_storage(a->place, b->place) && !memcmp(a->terms, b->terms, sizeof(a->terms));
}

/* Returns NULL if a limit is reached. */
static struct state *state_at(struct search *search, const struct flow_node *node,
			      const struct need *need)
{
	unsigned int count = 0;
	struct state *state;

	for (state = search->at_node[node->index]; state; state = state->sibling, count++) {
		if (same_need(&state->need, need))
			return state;
	}
	if (count == STATES_PER_NODE_MAX || search->nr_states == STATES_MAX) {
		search->causes.incomplete = true;
		return NULL;
	}
	state = xcalloc(1, sizeof(*state));
	*state = (struct state){ search->at_node[node->index], node, *need, .certain = true };
	search->at_node[node->index] = state;
	array_add(search->states, search->nr_states, state);
	return state;
}

static void add_step(struct search *search, const struct flow_node *node, const struct need *need,
		     struct transition like)
{
	struct transition *step;

	like.from = state_at(search, node, need);
	if (!like.from)
		return;
	step = xcalloc(1, sizeof(*step));
	*step = like;
	array_add(search->steps, search->nr_steps, step);
	array_add(step->from->steps, step->from->nr_steps, step);
}

static void add_cause(struct causes *causes, struct cause cause)
{
	for (size_t i = 0; i < causes->count; i++) {
		if (causes->all[i].at == cause.at && causes->all[i].way == cause.way &&
		    causes->all[i].load == cause.load)
			return;
	}
	array_add(causes->all, causes->count, cause);
}

static u32 apply(const struct term *term, u32 value)
{
	if (term->from.kind && term->size < 4)
		value = term->is_signed ? (u32)sign_extended(value, term->size) :
					  (u32)low_bytes(value, term->size);
	return ((value * term->scale + term->add) & term->mask) ^ term->flip;
}

static bool gives_result(const struct search *search, const struct need *need,
			 const struct term *constant)
{
	u32 value = apply(constant, 0);

	for (unsigned int i = need->nr_terms; i--;)
		value = apply(need->terms[i], value);
	return !low_bytes(value ^ (u32)search->value, search->size);
}

/* Returns which way the conditional @node goes if @need holds before it. */
static enum way way_with(const struct search *search, const struct flow_node *node,
			 const struct need *need)
{
	struct known_value known = { need->place, NULL, search->value, search->size };

	return need->place.kind && !need->nr_terms ? flow_decide(node, &known) : WAY_UNKNOWN;
}

static bool is_open(const struct search *search, const struct flow_node *node,
		    const struct need *need, size_t way)
{
	enum way taken = node->insn.flow == FLOW_BRANCH ? way_with(search, node, need) :
							  WAY_UNKNOWN;

	return taken == WAY_UNKNOWN || (size_t)taken == way;
}

/* @node writes the place that @after needs, and takes its term @nth for it. */
static void follow_term(struct search *search, const struct flow_node *node, unsigned int nth,
			struct state *after)
{
	const struct term *term = &node->insn.terms[nth];
	struct transition step = { .to = after, .way = nth, .chooses = node->insn.nr_terms > 1 };
	struct need need = after->need;
	enum way taken;

	if (!term->from.kind) {
		step.loads = true;
		if (gives_result(search, &need, term))
			add_step(search, node, &(struct need){ 0 }, step);
		return;
	}
	/* Others may write to the stack through a pointer. */
	search->causes.incomplete |= term->from.kind == IN_STACK;
	if (!term_is_copy(term, need.nr_terms ? sizeof(u32) : search->size)) {
		search->causes.incomplete |= need.nr_terms == TERMS_MAX;
		if (need.nr_terms == TERMS_MAX)
			return;
		need.terms[need.nr_terms++] = term;
	}
	need.place = term->from;
	taken = step.chooses ? way_with(search, node, &need) : WAY_UNKNOWN;
	step.chooses &= taken == WAY_UNKNOWN;
	if (taken == WAY_UNKNOWN || taken == (enum way)nth)
		add_step(search, node, &need, step);
}

static void step_back(struct search *search, const struct flow_node *node, struct state *after)
{
	struct need need = after->need;

	if (!insn_changes(&node->insn, &need.place)) {
		for (size_t way = 0; way < node->nr_next; way++) {
			if (node->next[way] == after->node && is_open(search, node, &need, way))
				add_step(search, node, &need,
					 (struct transition){ .to = after, .way = way });
		}
	} else if (insn_term(&node->insn, need.place, 0)) {
		for (unsigned int nth = 0; nth < node->insn.nr_terms; nth++)
			follow_term(search, node, nth, after);
	} else if (node->insn.flow == FLOW_CALL && need.place.reg == REG_RESULT && !need.nr_terms) {
		add_cause(&search->causes, (struct cause){ .at = node });
	} else {
		search->causes.incomplete = true;
	}
}

static void find_states(struct search *search)
{
	const struct need result = { .place = { IN_REGISTER, REG_RESULT, 0 } };

	for (size_t i = 0; i < search->flow->count; i++) {
		const struct flow_node *node = search->flow->nodes[i];

		if (node->is_tail_call && !node->may_be_switch)
			add_cause(&search->causes, (struct cause){ .at = node });
		else if (node->insn.flow == FLOW_RETURN)
			state_at(search, node, &result);
	}
	for (size_t i = 0; i < search->nr_states; i++) {
		struct state *state = search->states[i];

		search->causes.incomplete |= !state->node->index && state->need.place.kind;
		for (size_t j = 0; j < state->node->nr_previous; j++)
			step_back(search, state->node->previous[j], state);
	}
}

/* Whether the result is certain at @node, whatever the registers hold. */
static bool is_settled(const struct search *search, const struct flow_node *node)
{
	for (const struct state *at = search->at_node[node->index]; at; at = at->sibling) {
		if (!at->need.place.kind)
			return at->certain;
	}
	return false;
}

static bool stays_certain(const struct search *search, const struct state *state)
{
	const struct flow_node *node = state->node;
	bool all = true, any = false;

	for (size_t way = 0; way < node->nr_next; way++) {
		bool certain = is_settled(search, node->next[way]);

		for (size_t i = 0; i < state->nr_steps; i++) {
			const struct transition *step = state->steps[i];

			certain |= step->to->node == node->next[way] && step->to->certain &&
				   !step->chooses;
		}
		any |= certain;
		all &= certain || !node->next[way]->can_return ||
		       !is_open(search, node, &state->need, way);
	}
	/* A jump such as that of "if (err || done)" is assumed to keep the error. */
	return all || (any && node->insn.flow == FLOW_BRANCH &&
		       way_with(search, node, &state->need) == WAY_UNKNOWN &&
		       flow_depends_on(node, state->need.place));
}

static void find_certain(struct search *search)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = 0; i < search->nr_states; i++) {
			struct state *state = search->states[i];

			if (state->certain && !stays_certain(search, state)) {
				state->certain = false;
				changed = true;
			}
		}
	}
}

/* Marks the nodes that can be reached before the result is settled. Only those can be checks. */
static void find_undecided(struct search *search)
{
	const struct flow *flow = search->flow;

	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = 0; i < flow->count; i++) {
			const struct flow_node *node = flow->nodes[i];
			bool reached = !i || (!node->nr_previous && flow->has_unknown_jumps);

			for (size_t j = 0; j < node->nr_previous; j++)
				reached |= search->undecided[node->previous[j]->index];
			if (reached && !search->undecided[i] && !is_settled(search, node)) {
				search->undecided[i] = true;
				changed = true;
			}
		}
	}
}

static bool mark(struct state *state, const struct transition *load)
{
	bool is_new = state->marked_for != load;

	state->marked_for = load;
	return is_new;
}

/* Marks the states that carry the constant of @load to a check, or lead from one to @load. */
static void mark_states(struct search *search, struct transition *load)
{
	mark(load->to, load);
	if (load->from->certain)
		mark(load->from, load);
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = 0; i < search->nr_steps; i++) {
			struct transition *early = search->steps[search->nr_steps - 1 - i];
			struct transition *late = search->steps[i];

			if (early->from->need.place.kind && early->from->marked_for == load &&
			    !early->from->certain)
				changed |= mark(early->to, load);
			if (!late->to->need.place.kind && late->to->marked_for == load &&
			    late->from->certain)
				changed |= mark(late->from, load);
		}
	}
}

static void find_checks(struct search *search, struct transition *load)
{
	const struct flow_node *loader = load->from->node;

	mark_states(search, load);
	for (size_t i = 0; i < search->nr_steps; i++) {
		const struct transition *step = search->steps[i];
		const struct state *from = step->from, *to = step->to;
		bool is_before = !to->need.place.kind;
		bool belongs = step == load || (is_before ? to : from)->marked_for == load;

		if (belongs && !from->certain && to->certain &&
		    search->undecided[from->node->index])
			add_cause(&search->causes, (struct cause){ from->node, step->way, loader });
		/* No check is known if the function always fails, or an unknown jump leads here. */
		if (belongs && from->certain && !from->node->nr_previous &&
		    (!from->node->index || search->flow->has_unknown_jumps))
			add_cause(&search->causes, (struct cause){ loader, 0, loader });
	}
}

static void free_state(struct state *state)
{
	free(state->steps);
	free(state);
}

struct causes causes_find(const struct flow *flow, u64 value, unsigned int size)
{
	struct search search = {
		.flow = flow, .value = value, .size = size,
		.at_node = xcalloc(flow->count, sizeof(struct state *)),
		.undecided = xcalloc(flow->count, sizeof(bool)),
		.causes.incomplete = flow->has_unknown_jumps ||
				     (flow->has_fixups && (int)value == -EFAULT),
	};

	find_states(&search);
	find_certain(&search);
	find_undecided(&search);
	for (size_t i = 0; i < search.nr_steps; i++) {
		if (search.steps[i]->loads)
			find_checks(&search, search.steps[i]);
	}
	array_free(search.states, search.nr_states, free_state);
	array_free(search.steps, search.nr_steps, free);
	free(search.at_node);
	free(search.undecided);
	return search.causes;
}
