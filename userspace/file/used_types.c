// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "file/used_types.h"
#include "trace/event.h"

/* A pair of a function and a layout that has been seen. */
struct use {
	struct use *next;		/* first, for free_list(); of the same function */
	u32 layout;
	u64 symbol_fields;		/* a bit for each field that holds a symbol */
};

/* Stores the types from every image that ever held @address, so that the time does not matter. */
static void store_types(struct used_types *types, const struct symbols *symbols, u64 address,
			bool with_signature, const struct field *fields, unsigned int nr_fields)
{
	struct signatures *signatures = types->signatures;
	size_t i, j;

	for (i = 0; signatures && symbols && i < symbols->nr_images; i++) {
		const struct symbol *symbol = image_search(symbols->images[i], address);
		const struct signature *signature;

		if (!symbol)
			continue;
		signature = with_signature ? signatures->function(signatures, symbol) : NULL;
		if (signature)
			types_add_signature(&types->packer, symbol, signature);
		for (j = 0; j < nr_fields; j++) {
			const char *text = fields[j].name;
			const struct type *type = signatures->expression(signatures, symbol, text);

			if (type)
				types_add_expression(&types->packer, symbol, text, type);
		}
	}
}

static struct use *add_use(struct used_types *types, struct used_symbols *used,
			   const char *layouts, const struct kft_event *event)
{
	struct use *use = xcalloc(1, sizeof(*use));
	struct field fields[FIELDS_MAX];
	unsigned int count = event->values ? layouts_fields(layouts, event->layout, fields) : 0, i;

	use->layout = event->layout;
	use->next = map_get(&types->uses, event->func);
	map_put(&types->uses, event->func, use);
	for (i = 0; i < count; i++)
		use->symbol_fields |= (u64)(fields[i].type.form == KFT_FORM_SYMBOL) << i;
	used_symbols_look_up(used, event->func);
	store_types(types, used->kernel, event->func, !use->next, fields, count);
	store_types(types, used->modules, event->func, !use->next, fields, count);
	return use;
}

void used_types_add(struct used_types *types, struct used_symbols *used, const char *layouts,
		    const struct kft_event *event)
{
	unsigned int offset = 0, i;
	struct kft_fetched value;
	const struct use *use;
	u64 rest;

	if (!event->func || (!event_is_entry(event) && event->type != KFT_REC_EXIT))
		return;
	use = map_get(&types->uses, event->func);
	while (use && use->layout != event->layout)
		use = use->next;
	if (!use)
		use = add_use(types, used, layouts, event);
	for (rest = use->symbol_fields; rest && kft_event_value(event, &offset, &value);
	     rest >>= 1) {
		for (i = 0; (rest & 1) && i < value.size / sizeof(u64); i++)
			used_symbols_add_address(used, kft_word64(value.data, i));
	}
}

void used_types_forget(struct used_types *types)
{
	map_clear(&types->uses, free_list);
}

void used_types_free(struct used_types *types)
{
	used_types_forget(types);
	types_restart(&types->packer);
	signatures_free(types->signatures);
}
