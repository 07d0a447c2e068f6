/* SPDX-License-Identifier: GPL-2.0 */
/* The control flow of one function with its cold parts, as a graph of single instructions. */
#ifndef DISASM_FLOW_H
#define DISASM_FLOW_H

#include "base/map.h"
#include "disasm/code.h"
#include "disasm/insn.h"

/* A larger function is not analysed. */
#define FLOW_NODES_MAX	32768

/* The two ways of a conditional jump or of a choice between two values. */
enum way { WAY_UNKNOWN = -1, WAY_TRUE, WAY_FALSE };

struct flow_node {
	struct insn insn;
	u64 address;
	unsigned int size;
	size_t index;
	/* Of a conditional jump, by enum way. Code that the kernel patches or fixes up has more. */
	struct flow_node **next;
	size_t nr_next;
	struct flow_node **previous;
	size_t nr_previous;
	const char *callee;		/* of a direct call, or NULL */
	const struct routine *target;	/* the same, if it is in this file */
	bool is_tail_call;		/* a FLOW_CALL that leaves the function */
	bool may_be_switch;		/* that one is an indirect jump, and may stay inside */
	bool can_return, is_reached;
};

struct flow {
	struct flow_node **nodes;	/* the first is the entry */
	size_t count;
	struct map by_address;
	struct map by_return;		/* the calls, by their return address */
	bool has_unknown_jumps;		/* it may jump to code of its own that is not known */
	bool has_fixups;		/* a fault in it is handled, maybe with -EFAULT */
};

/* Returns NULL if @func is too large, or has an instruction that cannot be decoded. */
struct flow *flow_read(const struct code *code, const struct routine *func);
void flow_free(struct flow *flow);

static inline bool flow_leaves_at(const struct flow_node *node)
{
	return node->insn.flow == FLOW_RETURN || node->is_tail_call;
}

/* Returns the term of @insn that goes to all of @place, or NULL. @nth is an enum way. */
const struct term *insn_term(const struct insn *insn, struct storage place, unsigned int nth);

/* Whether @insn may change the value at *@place. If not, that becomes where it was before. */
bool insn_changes(const struct insn *insn, struct storage *place);

/* Whether @term leaves the low @size bytes of its storage as they are. */
bool term_is_copy(const struct term *term, unsigned int size);

/* Returns the instruction that compares for the conditional @node, or NULL if it is not clear. */
const struct flow_node *flow_comparer(const struct flow_node *node);

/* A value of @size bytes. It is either at @place just before an instruction, or from a @call. */
struct known_value {
	struct storage place;
	const struct flow_node *call;
	u64 value;
	unsigned int size;
};

/* Returns which way the conditional @node goes, if that depends on nothing but @known. */
enum way flow_decide(const struct flow_node *node, const struct known_value *known);

/* Whether the value at @place before the jump @node goes into its condition. */
bool flow_depends_on(const struct flow_node *node, struct storage place);

/* Whether the conditional @node looks as if it tests several conditions at once. */
bool flow_is_compound(const struct flow_node *node);

#endif /* DISASM_FLOW_H */
