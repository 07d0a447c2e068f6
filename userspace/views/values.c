// SPDX-License-Identifier: GPL-2.0
#include "expr/basic_types.h"
#include "trace/bound_event.h"
#include "views/status.h"
#include "views/values.h"

static inline struct printer printer_for(struct writer *out, struct json *json,
					 struct json_names *json_names, struct source *source,
					 const struct kft_event *event)
{
	struct printer printer = printer_start(out, json);

	printer.names = &source->value_names;
	printer.ns = event->ns;
	printer.release = source->info.machine.release;
	printer.json_names = json ? json_names : NULL;
	if (json_names)
		json_names_start(json_names);
	return printer;
}

static void print_fetched_string(struct printer *printer, const struct kft_fetched *text)
{
	print_string(printer, (const char *)text->data, text->size, text->status == KFT_VALUE_CUT);
}

static void print_unread(struct printer *printer, const struct kft_fetched *fetched)
{
	print_missing(printer, kft_value_is_io(fetched) ? VALUE_IO : VALUE_FAULT);
}

static void print_slot(struct printer *printer, const struct bound_event *bound,
		       const struct bound_slot *slot, const struct value *value)
{
	const struct kft_fetched *text = bound_event_field(bound, slot->string);
	u64 pointer;

	if (!text || !value->type) {
		print_value(printer, value);
	} else if (text->status != KFT_VALUE_FAULT) {
		print_fetched_string(printer, text);
	} else if (value_number(value, &pointer) && (!pointer || value_errno(value))) {
		print_value(printer, value);
	} else {
		if (!printer->json) {
			print_value(printer, value);
			print_word(printer, " ");
		}
		print_unread(printer, text);
	}
}

static void print_element_json(struct printer *printer, const struct kft_type *type,
			       const u8 *data, unsigned int index)
{
	u64 number = kft_value_number(type, data, index);

	if (type->form == KFT_FORM_CHAR)
		print_string(printer, (const char *)data + index, 1, false);
	else if (type->form == KFT_FORM_SIGNED || type->form == KFT_FORM_UNSIGNED)
		print_integer(printer, number, type->form == KFT_FORM_SIGNED);
	else
		print_hex(printer, number);
}

static void print_field_json(struct printer *printer, const struct kft_type *type,
			     const struct kft_fetched *fetched)
{
	unsigned int count = fetched->size / type->size, i;
	const u8 *data = fetched->data;

	if (!type->count) {
		print_element_json(printer, type, data, 0);
		return;
	}
	print_open(printer, JSON_ARRAY);
	for (i = 0; i < count && print_item(printer, NULL); i++)
		print_element_json(printer, type, data, i);
	if (fetched->status == KFT_VALUE_CUT && print_item(printer, NULL))
		print_name(printer, "...");
	print_close(printer, JSON_ARRAY);
}

static void print_field_text(struct printer *printer, const struct kft_type *type,
			     const struct kft_fetched *fetched)
{
	struct kft_fetched present = { .data = fetched->data, .size = fetched->size };
	bool cut = type->count && fetched->status == KFT_VALUE_CUT;
	char text[KFT_VALUE_TEXT_MAX];
	size_t size;

	if (!fetched->size) {
		print_word(printer, cut ? "{...}" : "{}");
		return;
	}
	size = kft_value_text(text, type, &present);
	if (printer_room(printer) + PRINTER_SLACK / 2 < (s64)size) {
		print_word(printer, "...");
		return;
	}
	/* The dots go inside the closing brace. */
	put_bytes(printer->out, text, size - cut);
	if (cut)
		print_word(printer, ",...}");
}

/* An array whose count is known only at run time may have fewer elements than its field. */
static bool fits_field(const struct field *field, const struct kft_fetched *fetched)
{
	if (!field->type.count)
		return fetched->size == field_size(field);
	return fetched->size <= field_size(field) && !(fetched->size % field->type.size);
}

/* Prints a value whose C type is unknown, by its fetch type. */
static void print_field(struct printer *printer, struct source *source, u64 ns,
			const struct field *field, const struct kft_fetched *fetched)
{
	bool whole = fits_field(field, fetched);
	const struct symbol *symbol = NULL;

	if (whole && field->type.form == KFT_FORM_SYMBOL)
		symbol = symbols_find(source->symbols, kft_word64(fetched->data, 0), ns);
	if (symbol)
		print_name(printer, symbol->name);
	else if (field->type.form == KFT_FORM_STRING)
		print_fetched_string(printer, fetched);
	else if (!whole)
		print_missing(printer, VALUE_UNKNOWN);
	else if (printer->json)
		print_field_json(printer, &field->type, fetched);
	else
		print_field_text(printer, &field->type, fetched);
}

static void print_expression(struct printer *printer, const struct extra *extra,
			     const struct kft_fetched *fetched)
{
	const struct type *type = type_plain(extra->type);
	bool array = type->kind == TYPE_ARRAY && extra->field.type.count;
	bool cut = fetched->status == KFT_VALUE_CUT;
	struct value value;

	value.type = extra->type;
	value.nr_spans = 1;
	value.spans[0] = (struct span){ .data = fetched->data, .size = fetched->size };
	if (array && extra->field.type.form == KFT_FORM_CHAR && type_is_plain_char(type->target))
		print_fetched_string(printer, fetched);
	else if (array && (cut || fetched->size < field_size(&extra->field)))
		print_counted(printer, &value, cut);
	else
		print_value(printer, &value);
}

static void print_extra(struct printer *printer, struct source *source,
			const struct bound_event *bound, const struct extra *extra)
{
	const struct kft_fetched *fetched = bound_event_field(bound, extra->index);

	if (!fetched)
		print_missing(printer, VALUE_UNKNOWN);
	else if (fetched->status == KFT_VALUE_FAULT)
		print_unread(printer, fetched);
	else if (!extra->type)
		print_field(printer, source, bound->event->ns, &extra->field, fetched);
	else
		print_expression(printer, extra, fetched);
}

/* An exit has the strings at the end of its layout only if they could not be read at entry. */
static unsigned int count_extras(const struct bound_event *bound)
{
	const struct binding *binding = bound->binding;
	unsigned int count = binding->nr_extras;

	while (binding->is_exit && count && binding->extras[count - 1].index >= bound->nr_fetched &&
	       binding->extras[count - 1].field.type.form == KFT_FORM_STRING)
		count--;
	return count;
}

static bool has_extras(const struct bound_event *bound)
{
	return count_extras(bound) || bound->nr_fetched > bound->binding->nr_fields;
}

static void print_extras(struct printer *printer, struct source *source,
			 const struct bound_event *bound)
{
	const struct binding *binding = bound->binding;
	unsigned int count = count_extras(bound), i;

	for (i = 0; i < count; i++) {
		if (print_item(printer, binding->extras[i].field.name))
			print_extra(printer, source, bound, &binding->extras[i]);
	}
	/* The event has more values than its layout describes. */
	if (bound->nr_fetched > binding->nr_fields && print_item(printer, "?"))
		print_missing(printer, VALUE_UNKNOWN);
}

static void print_registers(struct printer *printer, const struct kft_event *entry,
			    unsigned int first, bool labelled)
{
	static const char *const names[KFT_ARGS_MAX] = {
		"arg1", "arg2", "arg3", "arg4", "arg5", "arg6", "arg7", "arg8",
	};
	struct writer *out = printer->out;
	struct json *json = printer->json;

	/* Unrolling makes each name a constant, which is much faster to copy. */
#pragma GCC unroll 8
	for (unsigned int i = 0; i < KFT_ARGS_MAX; i++) {
		char *at;

		if (i < first || i >= entry->nr_args)
			continue;
		if (json) {
			json_hex(json, names[i], kft_word64(entry->args, i));
			continue;
		}
		at = writer_reserve(out, sizeof(", arg1=") + NUMBER_MAX);
		if (printer->follows)
			at = stpcpy(at, ", ");
		if (labelled)
			at = stpcpy(stpcpy(at, names[i]), "=");
		out->at = format_hex(at, kft_word64(entry->args, i));
		printer->follows = true;
	}
}

/* Returns true if the command's name was printed in its place. */
static bool print_command(struct printer *printer, struct source *source,
			  const struct bound_event *bound, const struct bound_slot *slot,
			  const struct value *value)
{
	struct ioctl_call call = {
		.function = bound->binding->function.symbol,
		.symbols = source->symbols,
		.role = slot->ioctl_role,
	};
	char text[VALUE_NAME_MAX];
	u64 number;

	return value_number(value, &number) &&
	       print_value_name(printer, value_names_command(printer->names, text, number, call));
}

static inline void print_parameter(struct printer *printer, struct source *source,
				   const struct bound_event *bound, const struct bound_slot *slot)
{
	struct value value;

	bound_event_slot(bound, slot, &value);
	if (!slot->ioctl_role || !print_command(printer, source, bound, slot, &value))
		print_slot(printer, bound, slot, &value);
}

static void print_parameters(struct printer *printer, struct source *source,
			     const struct bound_event *bound)
{
	const struct binding *binding = bound->binding;
	unsigned int i;

	for (i = 0; i < binding->nr_slots; i++) {
		const struct bound_slot *slot = &binding->slots[i];

		if (slot->shadowed && printer->json)
			continue;
		if (!print_item(printer, slot->name))
			return;
		print_parameter(printer, source, bound, slot);
	}
	if (binding->signature->variadic && printer_room(printer) > 0)
		print_registers(printer, bound->event, binding->signature->nr_registers, true);
}

static bool print_args(struct writer *out, struct json *json, struct source *source,
		       const struct kft_event *entry)
{
	struct json_names names;
	struct printer printer = printer_for(out, json, &names, source, entry);
	const struct signature *signature;
	struct bound_event bound;

	bound_event_init(&bound, source, entry);
	signature = bound.binding->signature;
	if (!entry->nr_args && !entry->values && (!signature || signature->nr_parameters))
		return false;
	source->untyped |= !signature && entry->nr_args;
	if (json)
		json_object(json, "args");
	else
		put_char(out, '(');
	if (signature)
		print_parameters(&printer, source, &bound);
	else
		print_registers(&printer, entry, 0, !source->raw);
	print_extras(&printer, source, &bound);
	if (json) {
		json_end_object(json);
		json_names_write(&names, json, "names");
	} else {
		put_char(out, ')');
	}
	return true;
}

bool put_args(struct writer *out, struct source *source, const struct kft_event *entry)
{
	return print_args(out, NULL, source, entry);
}

void json_args(struct json *json, struct source *source, const struct kft_event *entry)
{
	print_args(json->out, json, source, entry);
}

static bool returns_void(const struct binding *binding)
{
	return binding->nr_slots && type_plain(binding->slots->slot->type)->kind == TYPE_VOID;
}

static void print_result(struct printer *printer, struct source *source,
			 const struct bound_event *bound)
{
	const struct bound_slot *slot = bound->binding->slots;
	struct value value;

	if (!bound->binding->nr_slots) {
		print_hex(printer, bound->event->retval);
		return;
	}
	bound_event_slot(bound, slot, &value);
	if (!printer->json && print_status(printer, source, bound->event, &value))
		return;
	print_slot(printer, bound, slot, &value);
	if (printer->json)
		json_status(printer->json, source, bound->event, &value);
}

bool put_result(struct writer *out, const char *prefix, struct source *source,
		const struct kft_event *exit)
{
	struct printer printer;
	struct bound_event bound;
	bool is_void;

	bound_event_init(&bound, source, exit);
	is_void = returns_void(bound.binding);
	if (is_void && !has_extras(&bound))
		return false;
	put_string(out, prefix);
	printer = printer_for(out, NULL, NULL, source, exit);
	if (is_void)
		print_word(&printer, "void");
	else
		print_result(&printer, source, &bound);
	printer.follows = true;
	printer.no_commas = source->raw;
	print_extras(&printer, source, &bound);
	return true;
}

void json_result(struct json *json, struct source *source, const struct kft_event *exit)
{
	struct json_names names;
	struct printer printer = printer_for(json->out, json, &names, source, exit);
	struct bound_event bound;

	bound_event_init(&bound, source, exit);
	if (!returns_void(bound.binding)) {
		print_item(&printer, "retval");
		print_result(&printer, source, &bound);
	}
	if (has_extras(&bound)) {
		json_object(json, "out");
		print_extras(&printer, source, &bound);
		json_end_object(json);
	}
	json_names_write(&names, json, "exit_names");
}

/* Prints a value that is all of a parameter, of the result, or of what was fetched. */
static void print_whole(struct printer *printer, struct source *source,
			const struct recorded_value *recorded)
{
	struct bound_event bound;

	bound_event_init_typed(&bound, source, recorded->event);
	if (recorded->extra)
		print_extra(printer, source, &bound, recorded->extra);
	else if (bound.binding->is_exit)
		print_result(printer, source, &bound);
	else
		print_parameter(printer, source, &bound, recorded->slot);
}

static void print_recorded(struct printer *printer, struct source *source,
			   const struct recorded_value *recorded)
{
	struct span span = { recorded->data, .size = (u32)recorded->size };
	const char *text = (const char *)recorded->data;

	if (recorded->kind == RECORDED_NUMBER)
		span = (struct span){ (const u8 *)&recorded->number, .size = sizeof(u64) };
	if (recorded->state != VALUE_KNOWN)
		print_missing(printer, recorded->state);
	else if (recorded->is_name && !printer->json)
		put_escaped(printer->out, text, recorded->size, '\0');
	else if (recorded->kind == RECORDED_TEXT)
		print_string(printer, text, recorded->size, recorded->cut);
	else if (recorded->slot || recorded->extra)
		print_whole(printer, source, recorded);
	else if (recorded->type == &void_pointer_type)	/* a raw register */
		print_hex(printer, recorded->number);
	else
		print_value(printer, &(struct value){ recorded->type, 1, { span } });
}

void put_recorded(struct writer *out, struct source *source, const struct recorded_value *value)
{
	struct printer printer = printer_for(out, NULL, NULL, source, value->event);

	print_recorded(&printer, source, value);
}

char *recorded_text(struct source *source, const struct recorded_value *value)
{
	char text[VALUES_MAX];
	struct writer out = writer_on(text, sizeof(text));

	put_recorded(&out, source, value);
	return xasprintf("%.*s", (int)(out.at - text), text);
}

void json_recorded_as(struct json *json, struct source *source, const struct recorded_value *value,
		      const char *names_key)
{
	struct json_names names;
	struct printer printer = printer_for(json->out, json, &names, source, value->event);

	print_item(&printer, "value");
	print_recorded(&printer, source, value);
	json_names_write(&names, json, names_key);
}

static size_t render(char text[VALUES_MAX], struct source *source, const struct kft_event *event)
{
	struct writer out = writer_on(text, VALUES_MAX);

	if (event->type == KFT_REC_EXIT)
		put_result(&out, "", source, event);
	else
		put_args(&out, source, event);
	return (size_t)(out.at - text);
}

bool values_alike(struct source *source, const struct kft_event *a, const struct kft_event *b)
{
	char one[VALUES_MAX], other[VALUES_MAX];
	size_t size;

	if (a->nr_args != b->nr_args || a->layout != b->layout || a->values_size != b->values_size)
		return false;
	if (a->retval == b->retval &&
	    (!a->nr_args || !memcmp(a->args, b->args, a->nr_args * sizeof(u64))) &&
	    (!a->values_size || !memcmp(a->values, b->values, a->values_size)))
		return true;
	if (!source_is_typed(source, a))
		return false;
	/* Unused registers and padding may differ, so only the printed text can be compared. */
	size = render(one, source, a);
	return render(other, source, b) == size && !memcmp(one, other, size);
}
