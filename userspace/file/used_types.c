// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "file/used_types.h"
#include "trace/event.h"

/* A pair of a function and a layout that has been seen. */
struct use {
	struct use *next;		/* first, for free_list(); of the same function */
	u32 layout;
	u64 symbol_fields;		/* a bit for each field that holds a symbol */
	u64 command_fields;		/* likewise for ioctl commands */
	u8 command_registers;		/* and for the argument registers with those */
	bool typed;
};

static void note_commands(struct use *use, const struct symbol *symbol,
			  const struct signature *signature, const struct field *fields,
			  unsigned int nr_fields)
{
	for (unsigned int i = 0; i < signature->nr_parameters; i++) {
		const struct slot *slot = &signature->parameters[i];
		const struct piece *piece = slot->pieces;

		if (!slot->nr_pieces || ioctl_role(symbol, slot) == IOCTL_NEVER)
			continue;
		if (piece->source == PIECE_ARGUMENT && piece->number < KFT_ARGS_MAX)
			use->command_registers |= 1U << piece->number;
		for (unsigned int j = 0; piece->source == PIECE_FETCHED && j < nr_fields; j++)
			use->command_fields |= (u64)!strcmp(fields[j].name, piece->name) << j;
	}
}

/* Stores the types from every image that ever held @address, so that the time does not matter. */
static void store_types(struct used_types *types, const struct symbols *symbols, u64 address,
			struct use *use, const struct field *fields, unsigned int nr_fields)
{
	struct signatures *signatures = types->signatures;
	size_t i, j;

	for (i = 0; signatures && symbols && i < symbols->nr_images; i++) {
		const struct symbol *symbol = image_search(symbols->images[i], address);
		const struct signature *signature;

		if (!symbol)
			continue;
		signature = signatures->function(signatures, symbol);
		if (signature && !use->next)
			types_add_signature(&types->packer, symbol, signature);
		if (signature)
			note_commands(use, symbol, signature, fields, nr_fields);
		use->typed |= !!signature;
		for (j = 0; j < nr_fields; j++) {
			const char *text = fields[j].name;
			const struct type *type = signatures->expression(signatures, symbol, text);

			if (type)
				types_add_expression(&types->packer, symbol, text, type);
			use->typed |= !!type;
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
	store_types(types, used->kernel, event->func, use, fields, count);
	store_types(types, used->modules, event->func, use, fields, count);
	if (use->typed)
		value_names_prepare(&types->names);
	return use;
}

/* Any word may be a pointer. Testing them all is quicker than following the types. */
static inline void use_word(struct value_names *names, u64 word)
{
	if (pointees_may_hold(&names->pointees, word))
		value_names_use_address(names, word);
}

static void use_registers(struct value_names *names, const struct use *use,
			  const struct kft_event *event)
{
	for (unsigned int i = 0; i < event->nr_args; i++) {
		use_word(names, kft_word64(event->args, i));
		if (use->command_registers >> i & 1)
			value_names_use_command(names, (u32)kft_word64(event->args, i));
	}
	use_word(names, event->retval);
}

static void use_values(struct value_names *names, const struct use *use,
		       const struct kft_event *event)
{
	u64 commands = use->command_fields;
	struct kft_fetched value;
	unsigned int offset = 0;
	u32 command;

	for (; kft_event_value(event, &offset, &value); commands >>= 1) {
		for (unsigned int i = 0; i < value.size / sizeof(u64); i++)
			use_word(names, kft_word64(value.data, i));
		if (!(commands & 1) || value.size < sizeof(command))
			continue;
		memcpy(&command, value.data, sizeof(command));
		value_names_use_command(names, command);
	}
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
	if (use->typed)
		use_registers(&types->names, use, event);
	if (use->typed && event->values)
		use_values(&types->names, use, event);
	for (rest = use->symbol_fields; rest && kft_event_value(event, &offset, &value);
	     rest >>= 1) {
		for (i = 0; (rest & 1) && i < value.size / sizeof(u64); i++)
			used_symbols_add_address(used, kft_word64(value.data, i));
	}
}

void used_types_forget(struct used_types *types)
{
	map_clear(&types->uses, free_list);
	value_names_outdate(&types->names);
}

void used_types_free(struct used_types *types)
{
	used_types_forget(types);
	types_restart(&types->packer);
	signatures_free(types->signatures);
	value_names_free(&types->names);
}
