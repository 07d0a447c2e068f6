// SPDX-License-Identifier: GPL-2.0
#include "views/tracepoint.h"

#define JSON_EXACT	(1ULL << 53)

static const char *name_at(struct source *source, const struct tracepoint_field *field,
			   const struct kft_event *event)
{
	const struct symbol *symbol;
	u64 address;

	if (!tracepoint_address(field, TRACEPOINT_FUNCTION, event, &address))
		return NULL;
	symbol = symbols_find(source->symbols, address, event->ns);
	return symbol ? symbol->name : NULL;
}

/* Returns the string that the @size @bytes of @field hold or point to, or NULL. */
static const char *text_of(struct source *source, const struct tracepoint_field *field,
			   const u8 *bytes, size_t *size)
{
	const char *text = field->kind == TRACEPOINT_TEXT ? (const char *)bytes : NULL;

	if (field->kind == TRACEPOINT_CONSTANT)
		text = tracepoints_constant(&source->tracepoints, tracepoint_item(field, bytes));
	if (text)
		*size = strnlen(text, field->kind == TRACEPOINT_TEXT ? *size : KFT_RECORD_MAX);
	return text;
}

static bool is_address(const struct tracepoint_field *field)
{
	return field->kind != TRACEPOINT_NUMBER && field->kind != TRACEPOINT_ARRAY;
}

static bool is_exact(const struct tracepoint_field *field, u64 value)
{
	return value <= JSON_EXACT || (field->is_signed && -value <= JSON_EXACT);
}

static void put_number(struct writer *out, const struct tracepoint_field *field, u64 value)
{
	if (is_address(field) || !is_exact(field, value)) {
		put_hex(out, value);
	} else if ((s64)value < 0) {
		put_char(out, '-');
		put_decimal(out, -value);
	} else {
		put_decimal(out, value);
	}
}

static void put_array(struct writer *out, const struct tracepoint_field *field, const u8 *bytes,
		      size_t size)
{
	put_char(out, '[');
	for (size_t at = 0; at + field->item_size <= size; at += field->item_size) {
		put_string(out, at ? " " : "");
		if (field->item_size == 1)
			put_bytes(out, (char[]){ "0123456789abcdef"[bytes[at] >> 4],
						 "0123456789abcdef"[bytes[at] & 15] }, 2);
		else
			put_number(out, field, tracepoint_item(field, bytes + at));
	}
	put_char(out, ']');
}

static void put_field(struct writer *out, struct source *source,
		      const struct tracepoint_field *field, const struct kft_event *event)
{
	size_t size;
	const u8 *bytes = tracepoint_bytes(field, event, &size);
	const char *text = bytes ? text_of(source, field, bytes, &size) : NULL;
	const char *name = name_at(source, field, event);

	put_char(out, ' ');
	put_string(out, field->name);
	put_char(out, '=');
	if (!bytes)
		put_string(out, "(cut)");
	else if (text)
		put_escaped(out, text, size, 0);
	else if (name)
		put_string(out, name);
	else if (field->kind == TRACEPOINT_ARRAY)
		put_array(out, field, bytes, size);
	else
		put_number(out, field, tracepoint_item(field, bytes));
}

void put_tracepoint_or_log(struct writer *out, struct source *source, const struct kft_event *event)
{
	const struct tracepoint *tracepoint;
	const char *text;

	if (event->type == KFT_REC_LOG) {
		put_string(out, "log: ");
		put_escaped(out, event->text, event->text_size, 0);
		put_string(out, event->call & KFT_CALL_CUT ? "..." : "");
		return;
	}
	tracepoint = tracepoint_of(&source->tracepoints, event);
	text = tracepoint_text(&source->printer, &source->tracepoints, source->symbols, event);
	put_string(out, tracepoint->short_name);
	put_string(out, !tracepoint->format ? ": (its format is unknown)" : text && *text ? ": " : ":");
	if (text)
		put_escaped(out, text, strlen(text), 0);
	for (size_t i = 0; !text && i < tracepoint->nr_fields; i++)
		put_field(out, source, &tracepoint->fields[i], event);
}

static void json_number_of(struct json *json, const char *key,
			   const struct tracepoint_field *field, u64 value)
{
	if (is_address(field) || !is_exact(field, value))
		json_hex(json, key, value);
	else
		put_number(json_item(json, key), field, value);
}

static void json_field(struct json *json, struct source *source,
		       const struct tracepoint_field *field, const struct kft_event *event)
{
	size_t size;
	const u8 *bytes = tracepoint_bytes(field, event, &size);
	const char *text = bytes ? text_of(source, field, bytes, &size) : NULL;

	if (!bytes) {
		json_null(json, field->name);
	} else if (text) {
		json_text(json, field->name, text, size, "");
	} else if (field->kind == TRACEPOINT_ARRAY) {
		json_array(json, field->name);
		for (size_t at = 0; at + field->item_size <= size; at += field->item_size)
			json_number_of(json, NULL, field, tracepoint_item(field, bytes + at));
		json_end_array(json);
	} else {
		json_number_of(json, field->name, field, tracepoint_item(field, bytes));
	}
}

static void json_function_names(struct json *json, struct source *source,
				const struct tracepoint *tracepoint, const struct kft_event *event)
{
	bool any = false;

	for (size_t i = 0; i < tracepoint->nr_fields; i++) {
		const char *name = name_at(source, &tracepoint->fields[i], event);

		if (name && !any)
			json_object(json, "names");
		if (name)
			json_string(json, tracepoint->fields[i].name, name);
		any |= !!name;
	}
	if (any)
		json_end_object(json);
}

static void json_tracepoint(struct json *json, struct source *source, const struct kft_event *event)
{
	const struct tracepoint *tracepoint = tracepoint_of(&source->tracepoints, event);
	size_t lead = (size_t)(tracepoint->short_name - tracepoint->name);

	json_plain(json, "name", tracepoint->short_name, strlen(tracepoint->short_name));
	if (lead)
		json_plain(json, "system", tracepoint->name, lead - 1);
	else
		json_null(json, "system");
	if (!tracepoint->format) {
		json_null(json, "fields");
		return;
	}
	json_object(json, "fields");
	for (size_t i = 0; i < tracepoint->nr_fields; i++)
		json_field(json, source, &tracepoint->fields[i], event);
	json_end_object(json);
	if (tracepoint->has_addresses)
		json_function_names(json, source, tracepoint, event);
}

void json_tracepoint_or_log(struct json *json, struct source *source, const struct kft_event *event)
{
	if (event->type == KFT_REC_LOG)
		json_text(json, "text", event->text, event->text_size, "");
	else
		json_tracepoint(json, source, event);
	json_u64_or_null(json, "depth", source->info.graph, event->depth);
	json_u64(json, "level", kft_event_level(event));
	json_flag(json, "cut", event->call & KFT_CALL_CUT);
}
