// SPDX-License-Identifier: GPL-2.0
/* Decodes a function and links its instructions, given how the kernel builds and patches code. */
#include <fnmatch.h>

#include "base/array.h"
#include "disasm/flow.h"

#define BUGFLAG_WARNING	1

struct builder {
	const struct code *code;
	struct flow *flow;
	struct branch *branches;	/* of each decoded node */
	size_t nr_decoded;
};

static bool is_named(const char *name, const char *glob)
{
	return name && !fnmatch(glob, name, FNM_EXTMATCH);
}

static struct flow_node *add_node(struct flow *flow, struct flow_node like)
{
	struct flow_node *node = xcalloc(1, sizeof(*node));

	*node = like;
	node->index = flow->count;
	array_add(flow->nodes, flow->count, node);
	return node;
}

static void link_nodes(struct flow_node *from, struct flow_node *to)
{
	array_add(from->next, from->nr_next, to);
	array_add(to->previous, to->nr_previous, from);
}

static bool decode_part(struct builder *builder, struct disassembler *disasm,
			const struct routine *part)
{
	const struct section *section = &builder->code->sections[part->section];
	struct flow *flow = builder->flow;

	for (u64 at = part->start, end = at + part->size; at < end;) {
		struct flow_node like = { .address = section->address + at };
		struct branch branch;

		if (flow->count == FLOW_NODES_MAX ||
		    !disasm_insn(disasm, section, at, end, &like.insn, &branch))
			return false;
		like.size = branch.size;
		at += like.size;
		map_put(&flow->by_address, like.address, add_node(flow, like));
		array_add(builder->branches, builder->nr_decoded, branch);
	}
	return true;
}

/* Names the callee of @node, and applies what is known about the kernel's special ones. */
static void name_callee(const struct code *code, struct flow_node *node,
			const struct branch *branch)
{
	if (!branch->indirect) {
		node->target = code_func_at_address(code, code_address_of(code, &branch->to));
		node->callee = node->target ? node->target->name : branch->to.symbol;
	}
	if (is_named(node->callee, "@(__x86_indirect_*|__SCT__!(preempt_schedule*))")) {
		node->callee = NULL;
		node->target = NULL;
	} else if (is_named(node->callee, "__x86_return_thunk")) {
		node->insn = (struct insn){ .flow = FLOW_RETURN };
	} else if (is_named(node->callee, "@(__fentry__|__SCT__*|preempt_schedule*_thunk)")) {
		/* These keep all registers. */
		node->insn = (struct insn){ .sets_flags = true };
	} else if (is_named(node->callee, "@(__stack_chk_fail|?(?(__)fortify_)panic|do_exit)") ||
		   is_named(node->callee, "@(__ubsan_handle_builtin_unreachable|usercopy_abort)")) {
		node->insn = (struct insn){ .flow = FLOW_STOP };
	}
}

/* A jump out of the function gets a node of its own for the tail call or the return. */
static struct flow_node *jump_target(struct builder *builder, const struct flow_node *jump)
{
	const struct branch *branch = &builder->branches[jump->index];
	struct flow *flow = builder->flow;
	struct flow_node *node = branch->indirect ? NULL :
		map_get(&flow->by_address, code_address_of(builder->code, &branch->to));

	if (node)
		return node;
	node = add_node(flow, (struct flow_node){
		.insn = { .flow = FLOW_CALL, .writes = ~0U }, .address = jump->address,
	});
	name_callee(builder->code, node, branch);
	node->is_tail_call = node->insn.flow == FLOW_CALL;
	node->may_be_switch = branch->indirect;
	/* A jump to code without a name is the detour of an alternative. */
	flow->has_unknown_jumps |= !branch->indirect && !branch->to.symbol &&
		!code_func_at_address(builder->code, code_address_of(builder->code, &branch->to));
	return node;
}

static void link_node(struct builder *builder, struct flow_node *node)
{
	struct flow *flow = builder->flow;
	struct flow_node *after = map_get(&flow->by_address, node->address + node->size);

	if (node->insn.flow == FLOW_CALL) {
		name_callee(builder->code, node, &builder->branches[node->index]);
		map_put(&flow->by_return, node->address + node->size, node);
	}
	if (node->insn.flow == FLOW_JUMP || node->insn.flow == FLOW_BRANCH)
		link_nodes(node, jump_target(builder, node));
	if (after && node->insn.flow != FLOW_JUMP && node->insn.flow != FLOW_RETURN &&
	    node->insn.flow != FLOW_STOP)
		link_nodes(node, after);
}

/*
 * An entry of these tables begins with the address of an instruction and of where it may go.
 * Returns whether the function has any.
 */
static bool link_table(struct builder *builder, const char *name)
{
	const struct map *nodes = &builder->flow->by_address;
	const struct section *table = code_section(builder->code, name);
	bool found = false;

	for (u64 at = 0; table && at + 8 <= table->size; at += 4) {
		struct flow_node *from = map_get(nodes, code_pointer_at(builder->code, table, at));
		struct flow_node *to;

		if (!from)
			continue;
		found = true;
		at += 4;
		to = map_get(nodes, code_pointer_at(builder->code, table, at));
		/* An unused static key is a jump, which becomes a nop when the key is switched. */
		if (from->insn.flow == FLOW_JUMP)
			to = map_get(nodes, from->address + from->size);
		if (to && (!from->nr_next || to != from->next[0]))
			link_nodes(from, to);
	}
	return found;
}

/* WARN() goes on after its trap, and BUG() does not. Their table's entries end with flags. */
static void stop_at_bugs(struct builder *builder)
{
	const struct code *code = builder->code;
	const struct section *table = code_section(code, "__bug_table");
	u64 size = 8;

	while (table && size + 4 <= table->size &&
	       !code_func_at_address(code, code_pointer_at(code, table, size)))
		size += 4;
	if (table && size + 4 > table->size)
		size = table->size;
	for (u64 at = 0; table && size >= 8 && size <= 16 && at + size <= table->size; at += size) {
		struct flow_node *trap = map_get(&builder->flow->by_address,
						 code_pointer_at(code, table, at));

		if (trap && trap->insn.flow == FLOW_TRAP &&
		    !(table->bytes[at + (size == 8 ? 4 : size - 2)] & BUGFLAG_WARNING))
			trap->insn.flow = FLOW_STOP;
	}
}

static bool *mark_of(struct flow_node *node, bool forwards)
{
	return forwards ? &node->is_reached : &node->can_return;
}

/* Marks the nodes that the entry leads to, or else those that lead to a return. */
static void mark_nodes(struct flow *flow, bool forwards)
{
	struct flow_node **todo __free(free) = xcalloc(flow->count, sizeof(struct flow_node *));
	size_t count = 0;

	for (size_t i = 0; i < flow->count; i++) {
		*mark_of(flow->nodes[i], forwards) = forwards ? !i : flow_leaves_at(flow->nodes[i]);
		if (*mark_of(flow->nodes[i], forwards))
			todo[count++] = flow->nodes[i];
	}
	while (count) {
		const struct flow_node *node = todo[--count];
		struct flow_node **others = forwards ? node->next : node->previous;

		for (size_t i = 0; i < (forwards ? node->nr_next : node->nr_previous); i++) {
			if (!*mark_of(others[i], forwards))
				todo[count++] = others[i];
			*mark_of(others[i], forwards) = true;
		}
	}
}

/* Code that nothing is seen to reach belongs to a switch, or to an alternative. */
static void find_unknown_jumps(struct flow *flow)
{
	for (size_t i = 0; i < flow->count; i++) {
		const struct flow_node *node = flow->nodes[i];

		if (!node->is_reached && node->can_return && !node->insn.is_nop)
			flow->has_unknown_jumps = true;
	}
	for (size_t i = 0; i < flow->count; i++)
		flow->nodes[i]->may_be_switch &= flow->has_unknown_jumps;
}

static bool decode(struct builder *builder, const struct routine *func)
{
	const struct code *code = builder->code;
	struct disassembler *disasm = disasm_open(code->architecture);
	bool done = disasm && decode_part(builder, disasm, func) && builder->nr_decoded;

	for (size_t i = 0; done && i < code->count; i++) {
		const struct routine *part = &code->routines[i];

		if (part != func && part->whole == func && !part->alias)
			done = decode_part(builder, disasm, part);
	}
	if (disasm)
		disasm_close(disasm);
	return done;
}

struct flow *flow_read(const struct code *code, const struct routine *func)
{
	struct builder builder = { .code = code, .flow = xcalloc(1, sizeof(struct flow)) };

	if (decode(&builder, func)) {
		stop_at_bugs(&builder);
		for (size_t i = 0; i < builder.nr_decoded; i++)
			link_node(&builder, builder.flow->nodes[i]);
		link_table(&builder, "__jump_table");
		builder.flow->has_fixups = link_table(&builder, "__ex_table");
		mark_nodes(builder.flow, true);
		mark_nodes(builder.flow, false);
		find_unknown_jumps(builder.flow);
	} else {
		flow_free(builder.flow);
		builder.flow = NULL;
	}
	free(builder.branches);
	return builder.flow;
}

static void free_node(struct flow_node *node)
{
	free(node->next);
	free(node->previous);
	free(node);
}

void flow_free(struct flow *flow)
{
	if (!flow)
		return;
	array_free(flow->nodes, flow->count, free_node);
	map_clear(&flow->by_address, NULL);
	map_clear(&flow->by_return, NULL);
	free(flow);
}
