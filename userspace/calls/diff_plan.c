// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "calls/diff_plan.h"
#include "debuginfo/suffixes.h"
#include "trace/statuses.h"

#define LEAVES_MAX	8192
#define DEPTH_MAX	16

struct planner {
	struct diff_values *values;
	struct plan *plan;
	const char *function;
	const char *suffix;	/* of a clone, whose registers mean something else */
	const char *outermost;	/* the name of the argument that is being taken apart */
	unsigned int steps;
	bool after_file;	/* see guess_by_name() */
};

int diff_values_add_pattern(struct diff_values *values, const char *text, bool ignore)
{
	const char *colon = strchr(text, ':'), *name = colon ? colon + 1 : text;

	if (!*name || colon == text || strchr(name, ':'))
		return complain("--%s '%s': expected NAME or FUNCTION:NAME",
				ignore ? "ignore" : "compare", shown(text));
	array_add(values->patterns, values->nr_patterns, (struct value_pattern){
		.function = colon ? xasprintf("%.*s", (int)(colon - text), text) : xstrdup("*"),
		.name = xstrdup(name), .ignore = ignore, .given = text,
	});
	return 0;
}

/* Returns the last pattern that matches the value @name, or NULL. */
static const struct value_pattern *find_pattern(const struct planner *planner, const char *name)
{
	const char *member = strrchr(name, '.');
	const struct value_pattern *found = NULL;

	for (size_t i = 0; i < planner->values->nr_patterns; i++) {
		struct value_pattern *pattern = &planner->values->patterns[i];
		/* A glob is for arguments. It must not hide results too. */
		bool whole = *name != '$' || *pattern->name == '$';

		if (!kft_name_matches(pattern->function, planner->function))
			continue;
		if ((whole && (!strcmp(pattern->name, name) || glob_match(pattern->name, name) ||
			       glob_match(pattern->name, planner->outermost))) ||
		    (member && !strcmp(pattern->name, member + 1))) {
			pattern->used = true;
			found = pattern;
		}
	}
	return found;
}

static struct guessed *guessed_of(struct diff_values *values, const char *text)
{
	u32 name = intern(&values->names, text, strlen(text) + 1);
	struct guessed *guessed = map_get(&values->guessed.by_key, name);

	if (!guessed) {
		guessed = xcalloc(1, sizeof(*guessed));
		guessed->name = name;
		ordered_add(&values->guessed, name, guessed);
	}
	return guessed;
}

/* Whether the name of a number of @type, which may be NULL, can say more than the type does. */
static bool is_plain_integer(const struct type *type)
{
	return !type || (type_plain(type)->kind == TYPE_INTEGER && !status_type_of(type));
}

static void add_leaf(struct planner *planner, struct leaf leaf, const char *name)
{
	const struct value_pattern *pattern = find_pattern(planner, name);
	bool is_result = !strcmp(name, RESULT_NAME);
	struct bytes key __cleanup(bytes_free) = { 0 };
	struct plan *plan = planner->plan;

	planner->after_file |= strstr(name, "file") || strstr(name, "func");
	if (pattern && pattern->ignore) {
		plan->result_ignored |= is_result;
		return;
	}
	if (pattern)
		leaf.guess = GUESS_REFUSED;
	if (!leaf.guess && leaf.kind == LEAF_NUMBER && is_plain_integer(leaf.type))
		leaf.guess = guess_by_name(is_result ? planner->function : name, leaf.width / 8,
					   is_result, planner->after_file);
	if (leaf.kind == LEAF_NUMBER && leaf.guess && leaf.guess != GUESS_REFUSED) {
		char *text __free(free) = *name == '$' ? xasprintf("%s:%s", planner->function, name) :
							 xstrdup(name);

		leaf.guessed = guessed_of(planner->values, make_plain(text));
	}
	bytes_add(&key, name, strlen(name) + 1);
	make_plain((char *)key.data);
	/* Behind the terminator, this tells a register from that of any other function or clone. */
	if (leaf.kind == LEAF_REGISTER)
		bytes_printf(&key, "%.*s%.*s", (int)kft_base_length(planner->function),
			     planner->function, (int)strcspn(planner->suffix, "0123456789"),
			     planner->suffix);
	leaf.name = intern(&planner->values->names, key.data, key.size);
	if (leaf.kind == LEAF_REGISTER && suffix_kind(planner->function) == SUFFIX_CLONE)
		interned(&planner->values->names, leaf.name)->mark |= HELD_IN_CLONE;
	array_add(plan->leaves, plan->count, leaf);
}

/* Returns the name of @member of the value @name, or without one that of its element @index. */
static char *path_of(const char *name, const struct member *member, u64 index)
{
	if (!member)
		return xasprintf("%s[%llu]", name, index);
	return member->name ? xasprintf("%s.%s", name, member->name) : xstrdup(name);
}

static void add_typed(struct planner *planner, struct leaf leaf, const char *name,
		      unsigned int depth)
{
	const struct type *type = type_plain(leaf.type);
	bool is_array = type->kind == TYPE_ARRAY;
	struct leaf part = leaf;

	leaf.guess = leaf.guess ?: guess_by_type(leaf.type, strcmp(name, RESULT_NAME) ? name :
							    planner->function);
	if (type_is_scalar(type) || (type->kind == TYPE_FLOAT && type->size <= sizeof(u64))) {
		leaf.kind = type->kind == TYPE_POINTER ? LEAF_POINTER : LEAF_NUMBER;
		leaf.width = leaf.width ?: 8 * type->size;
		leaf.is_signed = type->is_signed;
		if (leaf.width && leaf.width <= 64)
			add_leaf(planner, leaf, name);
		return;
	}
	if (type->kind == TYPE_INTEGER || (is_array && type_is_plain_char(type->target))) {
		leaf.kind = LEAF_TEXT;
		leaf.width = MIN(type->size, LEAVES_MAX);
		add_leaf(planner, leaf, name);
		return;
	}
	if (depth == DEPTH_MAX ||
	    (!is_array && type->kind != TYPE_STRUCT && type->kind != TYPE_UNION))
		return;
	part.guess = leaf.guess;
	part.in_union |= type->kind == TYPE_UNION;
	for (u64 i = 0; i < type->count && planner->steps++ < LEAVES_MAX; i++) {
		const struct member *member = is_array ? NULL : &type->members[i];
		char *path = path_of(name, member, i);

		part.type = member ? member->type : type->target;
		part.bit_offset = leaf.bit_offset +
				  (member ? member->bit_offset : 8 * i * type->target->size);
		part.width = member ? member->bit_size : 0;
		add_typed(planner, part, path, depth + 1);
		free(path);
	}
}

static void add_extra(struct planner *planner, const struct extra *extra, u32 owner)
{
	const struct kft_type *type = &extra->field.type;
	const char *name = extra->field.name;
	struct leaf leaf = { .owner = owner, .type = extra->type };

	planner->outermost = name;
	if (leaf.type) {
		add_typed(planner, leaf, name, 0);
		return;
	}
	if (type->form == KFT_FORM_STRING || (type->form == KFT_FORM_CHAR && type->count)) {
		leaf.kind = LEAF_TEXT;
		leaf.width = LEAVES_MAX;
		add_leaf(planner, leaf, name);
		return;
	}
	leaf.kind = type->form == KFT_FORM_SYMBOL ? LEAF_POINTER : LEAF_NUMBER;
	leaf.width = 8 * type->size;
	leaf.is_signed = type->form == KFT_FORM_SIGNED;
	for (u32 i = 0; i < (type->count ?: 1U) && leaf.width && leaf.width <= 64; i++) {
		char *path __free(free) = xasprintf(type->count ? "%s[%u]" : "%s", name, i);

		leaf.bit_offset = i * leaf.width;
		add_leaf(planner, leaf, path);
	}
}

static void add_register(struct planner *planner, const char *name, u32 number)
{
	planner->outermost = name;
	add_leaf(planner, (struct leaf){ LEAF_REGISTER, .owner = number }, name);
}

static void plan_binding(struct planner *planner, const struct binding *binding)
{
	const struct signature *signature = binding->signature;
	struct plan *plan = planner->plan;

	for (u32 i = 0; i < binding->nr_slots; i++) {
		const struct bound_slot *slot = &binding->slots[i];
		struct leaf leaf = { .owner = i, .type = slot->slot->type };

		planner->outermost = binding->is_exit ? RESULT_NAME : slot->name;
		if (leaf.type && !slot->shadowed)
			add_typed(planner, leaf, planner->outermost, 0);
	}
	plan->slots_end = plan->count;
	for (u32 i = 0; i < binding->nr_extras; i++)
		add_extra(planner, &binding->extras[i], i);
	plan->extras_end = plan->count;
	if (binding->is_exit && !binding->nr_slots)
		add_register(planner, RESULT_NAME, 0);
	if (binding->is_exit || (signature && !signature->variadic))
		return;
	for (u32 i = signature ? signature->nr_registers : 0; i < KFT_ARGS_MAX; i++) {
		char *name __free(free) = xasprintf("arg%u", i + 1);

		add_register(planner, name, i);
	}
}

static void plan_tracepoint(struct planner *planner, const struct tracepoint *tracepoint)
{
	for (u32 i = 0; i < tracepoint->nr_fields; i++) {
		const struct tracepoint_field *field = &tracepoint->fields[i];
		struct leaf leaf = { LEAF_POINTER, .owner = i, .width = 8 * field->item_size };

		if (field->kind == TRACEPOINT_NUMBER)
			leaf.kind = LEAF_NUMBER;
		else if (field->kind == TRACEPOINT_TEXT || field->kind == TRACEPOINT_ARRAY)
			leaf.kind = LEAF_TEXT;
		planner->outermost = field->name;
		add_leaf(planner, leaf, field->name);
	}
}

const struct plan *diff_plan(struct diff_values *values, const struct binding *binding,
			     const struct tracepoint *tracepoint)
{
	size_t key = binding ? (size_t)binding : (size_t)tracepoint;
	struct planner planner = { values, .plan = map_get(&values->plans, key) };

	if (planner.plan)
		return planner.plan;
	planner.plan = xcalloc(1, sizeof(*planner.plan));
	map_put(&values->plans, key, planner.plan);
	planner.function = !binding ? tracepoint->short_name :
			   binding->function.symbol ? binding->function.symbol->name : "?";
	planner.suffix = planner.function + kft_base_length(planner.function);
	if (binding)
		plan_binding(&planner, binding);
	else
		plan_tracepoint(&planner, tracepoint);
	/* A pointer gives a second field, for its target. */
	values->room = MAX(values->room, 2 * planner.plan->count + 1);
	values->items = xrealloc(values->items, values->room, sizeof(*values->items));
	return planner.plan;
}

static void free_plan(void *plan)
{
	free(((struct plan *)plan)->leaves);
	free(plan);
}

void diff_values_end_source(struct diff_values *values)
{
	map_clear(&values->plans, free_plan);
}
