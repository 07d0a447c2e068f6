/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds how a function can come to return one value. A compiler loads a constant early, and only
 * once for several returns, so the instruction that loads it says little. What tells the returns
 * apart is the check: the jump or the choice after which no other result is possible.
 */
#ifndef DISASM_RETURNS_H
#define DISASM_RETURNS_H

#include "disasm/flow.h"

/* One cause of the result. A check has an entry for each of its loads. */
struct cause {
	const struct flow_node *at;	/* the check, a call whose result is passed on, or @load */
	size_t way;			/* the index in @at->next, or of the term that is chosen */
	const struct flow_node *load;	/* of the constant; NULL for a call */
};

struct causes {
	struct cause *all;
	size_t count;
	bool incomplete;	/* the result may also be computed, read from memory or passed in */
};

/* @value has @size bytes, of which the low four count. The caller frees @all. */
struct causes causes_find(const struct flow *flow, u64 value, unsigned int size);

/* A call that was recorded. */
struct passed_call {
	const struct flow_node *node;
	u64 result;
	unsigned int size;	/* of @result, or 0 if that is unknown */
};

/* What a recording shows of the way that one call of the function took. */
struct passage {
	const struct passed_call *calls;	/* its last calls, in their order */
	size_t count;
	bool has_all;		/* it made no recorded call before these */
	const bool *is_traced;	/* by node: whether that call would have been recorded */
};

/*
 * Sets @possible for each of @causes, to whether it fits @passage. A call fits if it can have been
 * made without being recorded. Returns false if the code has no way that fits, and then @possible
 * means nothing.
 */
bool causes_narrow(const struct flow *flow, const struct causes *causes,
		   const struct passage *passage, bool *possible);

#endif /* DISASM_RETURNS_H */
