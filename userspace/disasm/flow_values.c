// SPDX-License-Identifier: GPL-2.0
/* Follows a value back through instructions, and decides the comparisons that are made of it. */
#include "base/array.h"
#include "disasm/flow.h"

/* How many instructions may lie between a value, its comparison and the jump. */
#define DISTANCE_MAX	16

const struct term *insn_term(const struct insn *insn, struct storage place, unsigned int nth)
{
	return nth < insn->nr_terms && same_storage(insn->to, place) ? &insn->terms[nth] : NULL;
}

bool insn_changes(const struct insn *insn, struct storage *place)
{
	const struct storage *to = &insn->to;
	bool of_register = insn->writes & 1U << place->reg;

	if (place->kind != IN_STACK)
		return place->kind && of_register;
	if (to->kind == IN_STACK && to->reg == place->reg)
		return (s64)place->offset - to->offset < insn->to_size &&
		       (s64)to->offset - place->offset < (s64)sizeof(u32);
	if (!of_register || !insn->pushed || place->reg != X86_STACK_POINTER)
		return of_register;
	return __builtin_sub_overflow(place->offset, insn->pushed, &place->offset);
}

bool term_is_copy(const struct term *term, unsigned int size)
{
	size = MIN(size, sizeof(u32));
	return term->from.kind && term->size >= size && term->scale == 1 && !term->add &&
	       !low_bytes(~term->mask | term->flip, size);
}

static const struct flow_node *only_previous(const struct flow_node *node)
{
	return node->nr_previous == 1 && node->index ? node->previous[0] : NULL;
}

const struct flow_node *flow_comparer(const struct flow_node *node)
{
	if (node->insn.comparison.what.kind)
		return node;
	for (unsigned int i = 0; i < DISTANCE_MAX && (node = only_previous(node)); i++) {
		if (node->insn.sets_flags)
			return node;
	}
	return NULL;
}

/* Returns where the value that is at @place after @insn was before it, or IN_NOTHING. */
static struct storage place_before(const struct insn *insn, struct storage place,
				    unsigned int size)
{
	const struct term *term = insn_term(insn, place, 0);

	if (!insn_changes(insn, &place))
		return place;
	return term && insn->nr_terms == 1 && term_is_copy(term, size) ? term->from :
									 (struct storage){ 0 };
}

static enum way evaluate(u8 condition, const struct comparison *comparison,
			 const struct known_value *known)
{
	unsigned int size = comparison->size;
	u64 a = low_bytes(known->value, size), b = low_bytes(comparison->with, size);
	bool holds;

	if (comparison->is_mask) {
		a &= b;
		b = 0;
	}
	/* The bytes above a short value may hold anything. */
	if (known->size < 4 && (comparison->is_mask ? comparison->with >> 8 * known->size :
						      size > known->size))
		return WAY_UNKNOWN;
	switch (condition & ~1) {
	case IF_EQUAL:
		holds = a == b;
		break;
	case IF_BELOW:
		holds = a < b;
		break;
	case IF_ABOVE:
		holds = a > b;
		break;
	case IF_LESS:
		holds = sign_extended(a, size) < sign_extended(b, size);
		break;
	case IF_GREATER:
		holds = sign_extended(a, size) > sign_extended(b, size);
		break;
	default:
		holds = sign_extended(a - b, size) < 0;
	}
	return holds != (condition & 1) ? WAY_TRUE : WAY_FALSE;
}

enum way flow_decide(const struct flow_node *node, const struct known_value *known)
{
	const struct flow_node *comparer = flow_comparer(node), *at = node;
	struct storage held = known->place, compared = { 0 };

	if (!comparer || !node->insn.condition || !comparer->insn.comparison.size)
		return WAY_UNKNOWN;
	for (unsigned int i = 0; i < DISTANCE_MAX; i++) {
		if (at == comparer)
			compared = comparer->insn.comparison.what;
		if (compared.kind && same_storage(compared, held))
			return evaluate(node->insn.condition, &comparer->insn.comparison, known);
		at = only_previous(at);
		if (!at)
			break;
		held = at == known->call ? (struct storage){ IN_REGISTER, REG_RESULT, 0 } :
					   place_before(&at->insn, held, known->size);
		if (at != known->call)
			compared = place_before(&at->insn, compared, known->size);
		else if (!same_storage(compared, held))
			break;
	}
	return WAY_UNKNOWN;
}

bool flow_depends_on(const struct flow_node *node, struct storage place)
{
	for (unsigned int i = 0; i < DISTANCE_MAX && place.kind; i++) {
		if (same_storage(node->insn.comparison.what, place))
			return true;
		node = only_previous(node);
		if (!node || node->insn.flow != FLOW_NEXT)
			break;
		place = place_before(&node->insn, place, 1);
	}
	return false;
}

bool flow_is_compound(const struct flow_node *node)
{
	bool is_unsigned = node->insn.condition >= IF_BELOW && node->insn.condition <= IF_NOT_ABOVE;
	const struct flow_node *at = flow_comparer(node);
	struct storage place;

	if (!at || at->insn.combines)
		return at;
	place = at->insn.comparison.what;
	for (unsigned int i = 0; i < DISTANCE_MAX && place.kind && (at = only_previous(at)); i++) {
		const struct term *term = insn_term(&at->insn, place, 0);

		/* Two bounds become a subtraction and one unsigned comparison. */
		if (is_unsigned && term && term->from.kind && term->add)
			return true;
		place = place_before(&at->insn, place, 1);
	}
	return at && !place.kind && at->insn.combines;
}
