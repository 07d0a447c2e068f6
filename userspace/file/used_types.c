// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "file/used_types.h"

/* A function with a layout. */
struct use {
	struct use *next;		/* of the same function */
	u32 layout;
	u64 symbol_fields;		/* a bit for each */
};

/* As in the census, every image that ever held the address counts. */
static void store_types(struct typist *typist, const struct symbols *symbols, u64 address,
			bool with_signature, const struct field *fields, unsigned int nr_fields)
{
	struct signatures *signatures = typist->signatures;
	size_t i, j;

	for (i = 0; signatures && symbols && i < symbols->nr_images; i++) {
		const struct symbol *symbol = image_search(symbols->images[i], address);
		const struct signature *signature;

		if (!symbol)
			continue;
		signature = with_signature ? signatures->function(signatures, symbol) : NULL;
		if (signature)
			types_add_signature(&typist->packer, symbol, signature);
		for (j = 0; j < nr_fields; j++) {
			const char *text = fields[j].name;
			const struct type *type = signatures->expression(signatures, symbol, text);

			if (type)
				types_add_expression(&typist->packer, symbol, text, type);
		}
	}
}

static struct use *add_use(struct typist *typist, const struct census *census, const char *layouts,
			   const struct kft_event *event)
{
	struct use *use = xcalloc(1, sizeof(*use));
	struct field fields[FIELDS_MAX];
	unsigned int count = event->values ? layouts_fields(layouts, event->layout, fields) : 0, i;

	use->layout = event->layout;
	use->next = map_get(&typist->uses, event->func);
	map_put(&typist->uses, event->func, use);
	for (i = 0; i < count; i++)
		use->symbol_fields |= (u64)(fields[i].type.form == KFT_FORM_SYMBOL) << i;
	store_types(typist, census->kernel, event->func, !use->next, fields, count);
	store_types(typist, census->modules, event->func, !use->next, fields, count);
	return use;
}

void typist_add(struct typist *typist, struct census *census, const char *layouts,
		const struct kft_event *event)
{
	unsigned int offset = 0, i;
	struct kft_fetched value;
	const struct use *use;
	u64 rest;

	if (!event->func || event->type == KFT_REC_TRIGGER)
		return;
	use = map_get(&typist->uses, event->func);
	while (use && use->layout != event->layout)
		use = use->next;
	if (!use)
		use = add_use(typist, census, layouts, event);
	for (rest = use->symbol_fields; rest && kft_event_value(event, &offset, &value);
	     rest >>= 1) {
		for (i = 0; (rest & 1) && i < value.size / sizeof(u64); i++)
			census_mention(census, kft_word64(value.data, i));
	}
}

void typist_forget(struct typist *typist)
{
	map_clear(&typist->uses, free_list);
}

void typist_free(struct typist *typist)
{
	typist_forget(typist);
	types_restart(&typist->packer);
	signatures_free(typist->signatures);
}
