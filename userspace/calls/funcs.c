// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/message.h"
#include "calls/calls.h"
#include "calls/funcs.h"

static bool in_module(const struct func *func, const char *module)
{
	return func->module && module ? !strcmp(func->module, module) : func->module == module;
}

static struct func *add(struct funcs *funcs, const char *name, const char *module)
{
	struct func *func = xcalloc(1, sizeof(*func));
	struct func *last = map_get(&funcs->by_name, hash_name(name));

	func->name = xstrdup(name);
	func->module = module ? xstrdup(module) : NULL;
	func->index = funcs->count;
	array_add(funcs->all, funcs->count, func);
	if (!last) {
		map_put(&funcs->by_name, hash_name(name), func);
		return func;
	}
	while (last->same_hash)
		last = last->same_hash;
	last->same_hash = func;
	return func;
}

/* Returns from 0 to 2 how well @symbol fits what is known of @func. */
static unsigned int likeness(const struct func *func, const struct symbol *symbol)
{
	if (!symbol)
		return 0;
	/* A cold part tells nothing of its function's size and place. */
	if (func->cold != !!symbol->cold)
		return 1;
	/* A function keeps its offset in a page, wherever its image is loaded. */
	return (func->size == symbol->size) + !((func->address ^ symbol->address) % 4096);
}

/*
 * A name and a module identify one function across loads and recordings. Only within one image does
 * a second symbol of that name mean a second function, so this skips those @bound to it.
 */
static struct func *find(struct funcs *funcs, const char *name, const char *module,
			 const struct symbol *symbol, u64 bound)
{
	struct func *func, *best = NULL;

	for (func = map_get(&funcs->by_name, hash_name(name)); func; func = func->same_hash) {
		if (strcmp(func->name, name) || !in_module(func, module) || func->bound == bound)
			continue;
		if (!best || likeness(func, symbol) > likeness(best, symbol))
			best = func;
	}
	return best;
}

static void copy_symbol(struct func *func, const struct symbol *symbol)
{
	func->address = symbol->address;
	func->size = symbol->size;
	func->cold = symbol->cold;
	free(func->build_id);
	func->build_id = symbol->image->build_id ? xstrdup(symbol->image->build_id) : NULL;
}

static struct func *bind_symbol(struct funcs *funcs, const struct symbol *symbol)
{
	const struct image *image = symbol->image;
	const char *module = image->id ? image->name : NULL;
	u64 bound = (funcs->sources + 1) << 40 ^ image->id;
	struct func *func = find(funcs, symbol->name, module, symbol, bound);

	/* In one build, a symbol of another size or offset is a second function of that name. */
	if (!func || (func->cold == !!symbol->cold && likeness(func, symbol) < 2 &&
		      func->build_id && image->build_id &&
		      !strcmp(func->build_id, image->build_id))) {
		func = add(funcs, symbol->name, module);
		copy_symbol(func, symbol);
	} else if (func->cold && !symbol->cold) {
		copy_symbol(func, symbol);
	}
	func->bound = bound;
	return func;
}

static struct func *add_symbol(struct funcs *funcs, const struct symbol *symbol)
{
	const struct symbol *owner = symbol->cold ? symbol_owner(symbol, NULL) : NULL;
	struct func *func = owner && !symbol_owner(symbol, owner) ? funcs_get(funcs, owner, 0) :
								    bind_symbol(funcs, symbol);

	map_put(&funcs->by_symbol, (size_t)symbol, func);
	return func;
}

static struct func *bind_address(struct funcs *funcs, u64 address)
{
	char *name __free(free) = xasprintf("0x%llx", address);
	struct func *func = find(funcs, name, NULL, NULL, FOR_EVER) ?: add(funcs, name, NULL);

	func->address = address;
	map_put(&funcs->by_address, address, func);
	return func;
}

struct func *funcs_get(struct funcs *funcs, const struct symbol *symbol, u64 address)
{
	if (symbol)
		return map_get(&funcs->by_symbol, (size_t)symbol) ?: add_symbol(funcs, symbol);
	return map_get(&funcs->by_address, address) ?: bind_address(funcs, address);
}

static struct func *bind_user_frame(struct funcs *funcs, const struct user_frame *frame)
{
	char *file __free(free) = frame ? make_plain(xstrdup(basename(frame->object))) : NULL;
	char *name __free(free) = frame && frame->func ? make_plain(xstrdup(frame->func)) :
							 xasprintf("[%s]", file ?: "unknown");
	struct func *func = find(funcs, name, file, NULL, FOR_EVER) ?: add(funcs, name, file);

	func->is_user = true;
	map_put(&funcs->by_symbol, (size_t)frame, func);
	return func;
}

struct func *funcs_of_user_frame(struct funcs *funcs, const struct user_frame *frame)
{
	return map_get(&funcs->by_symbol, (size_t)frame) ?: bind_user_frame(funcs, frame);
}

struct func *funcs_gap_mark(struct funcs *funcs)
{
	if (!funcs->gap_mark) {
		funcs->gap_mark = add(funcs, GAP_MARK, NULL);
		funcs->gap_mark->is_gap_mark = true;
	}
	return funcs->gap_mark;
}

char *func_label(const char *name, unsigned int nth, const char *module)
{
	char number[16] = "";

	if (nth)
		snprintf(number, sizeof(number), "#%u", nth + 1);
	return xasprintf(module ? "%s%s [%s]" : "%s%s", name, number, module);
}

static char *make_label(const struct funcs *funcs, const struct func *func)
{
	const struct func *other = map_get(&funcs->by_name, hash_name(func->name));
	unsigned int nth = 0;
	bool elsewhere = false;

	for (; other; other = other->same_hash) {
		if (strcmp(other->name, func->name))
			continue;
		if (!in_module(other, func->module))
			elsewhere = true;
		else if (other->index < func->index)
			nth++;
	}
	return func_label(func->name, nth, elsewhere ? func->module : NULL);
}

void funcs_end_source(struct funcs *funcs)
{
	size_t i;

	map_clear(&funcs->by_symbol, NULL);
	map_clear(&funcs->by_address, NULL);
	funcs->sources++;
	for (i = 0; i < funcs->count; i++) {
		free(funcs->all[i]->label);
		funcs->all[i]->label = make_label(funcs, funcs->all[i]);
	}
}

static void free_func(struct func *func)
{
	free(func->name);
	free(func->module);
	free(func->label);
	free(func->build_id);
	sums_free(&func->sums);
	map_clear(&func->groups, sums_delete);
	free(func);
}

void funcs_free(struct funcs *funcs)
{
	array_free(funcs->all, funcs->count, free_func);
	map_clear(&funcs->by_name, NULL);
	map_clear(&funcs->by_symbol, NULL);
	map_clear(&funcs->by_address, NULL);
	*funcs = (struct funcs){ 0 };
}
