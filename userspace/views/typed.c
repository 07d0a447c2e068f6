// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "base/array.h"
#include "trace/statuses.h"
#include "types/endian.h"
#include "views/byte_arrays.h"
#include "views/plain.h"
#include "views/typed.h"

#define NAME_SHOWN_MAX	127
#define DEPTH_MAX	16
#define STEPS_MAX	8192		/* anonymous members take time but may print nothing */
#define JSON_EXACT	(1ULL << 53)	/* JSON readers may round larger numbers */
#define DECIMAL_BELOW	4096		/* text shows larger unsigned numbers in hex */

/* An escaped string is assumed to need 6 bytes for each of its own, and 2 for the quotes. */
#define QUOTED_SIZE(size)	(6 * (size) + 2)

static_assert(DEPTH_MAX < JSON_PATH_MAX, "a path has a step for each depth");
static_assert(STATUS_NAME_MAX <= VALUE_NAME_MAX, "one buffer serves for every name");

static void print_at(struct printer *printer, const struct value *value, const struct type *type,
		     u64 bit_offset, u32 bit_size);

static inline void print_quote(struct printer *printer)
{
	if (printer->json)
		put_char(printer->out, '"');
}

/* Names come from files and may hold any byte, so this replaces all that would need escaping. */
static inline char *clean_name(char *at, const char *name)
{
	return copy_plain(at, name, NAME_SHOWN_MAX);
}

void print_name(struct printer *printer, const char *name)
{
	char *at;

	print_quote(printer);
	at = writer_reserve(printer->out, NAME_SHOWN_MAX + 1);
	printer->out->at = clean_name(at, name);
	print_quote(printer);
}

/* The name goes straight between the quotes of an empty key, which saves a copy. */
static inline void print_key(struct json *json, const char *name)
{
	char *at;

	if (!name) {
		json_item(json, NULL);
		return;
	}
	at = json_begin(json, "", NAME_SHOWN_MAX) - strlen("\":");
	json->out->at = mempcpy(clean_name(at, name), "\":", strlen("\":"));
}

static void begin_item(struct printer *printer, const char *name)
{
	if (printer->json_names) {
		printer->json_names->path[printer->depth].name = name;
		printer->json_names->path[printer->depth].count++;
	}
	if (printer->json) {
		print_key(printer->json, name);
		return;
	}
	if (printer->follows && !printer->no_commas)
		put_char(printer->out, ',');
	if (printer->follows)
		put_char(printer->out, ' ');
	printer->follows = true;
	if (name) {
		print_name(printer, name);
		put_char(printer->out, '=');
	}
}

/* Ends the open list with "...". @named says that its items have names. */
static void print_rest(struct printer *printer, bool named)
{
	if (printer->full)
		return;
	printer->full = true;
	if (named && printer->json) {
		json_null(printer->json, "...");
		return;
	}
	begin_item(printer, NULL);
	print_name(printer, "...");
}

bool print_item(struct printer *printer, const char *name)
{
	if (printer_room(printer) <= 0 || printer->full) {
		print_rest(printer, name);
		return false;
	}
	begin_item(printer, name);
	return true;
}

void print_open(struct printer *printer, enum json_container container)
{
	if (printer->json)
		json_open(printer->json, container);
	else
		put_char(printer->out, container == JSON_ARRAY ? '[' : '{');
	printer->follows = false;
	printer->depth++;
	if (printer->json_names)
		printer->json_names->path[printer->depth].count = 0;
}

void print_close(struct printer *printer, enum json_container container)
{
	if (printer->json)
		json_close(printer->json, container);
	else
		put_char(printer->out, container == JSON_ARRAY ? ']' : '}');
	printer->follows = true;
	printer->full = false;
	printer->depth--;
}

void print_hex(struct printer *printer, u64 number)
{
	print_quote(printer);
	put_hex(printer->out, number);
	print_quote(printer);
}

void print_integer(struct printer *printer, u64 number, bool is_signed)
{
	bool negative = is_signed && (s64)number < 0;
	u64 magnitude = negative ? -number : number;

	if (printer->json ? magnitude > JSON_EXACT : !is_signed && number >= DECIMAL_BELOW) {
		print_hex(printer, number);
		return;
	}
	if (negative)
		put_char(printer->out, '-');
	put_decimal(printer->out, magnitude);
}

void print_string(struct printer *printer, const char *text, size_t size, bool cut)
{
	size_t room = printer_room(printer) > 0 ? (size_t)printer_room(printer) : 0;

	if (QUOTED_SIZE(size) > room && size > room / QUOTED_SIZE(1)) {
		size = room / QUOTED_SIZE(1);
		cut = true;
	}
	if (printer->json) {
		put_json_text(printer->out, text, size, cut ? "..." : "");
		return;
	}
	put_char(printer->out, '"');
	put_escaped(printer->out, text, size, '"');
	print_word(printer, cut ? "\"..." : "\"");
}

void print_missing(struct printer *printer, enum value_state state)
{
	if (state == VALUE_FAULT)
		print_name(printer, "<fault>");
	else if (state == VALUE_IO)
		print_name(printer, "<io>");
	else
		print_word(printer, printer->json ? "null" : "?");
}

static void print_float(struct printer *printer, u64 bits, u64 size)
{
	union { u64 bits; double wide; float narrow; } as = { bits };
	double number = size == sizeof(float) ? as.narrow : as.wide;

	if (size < sizeof(float) || !isfinite(number))
		print_hex(printer, bits);
	else
		writer_printf(printer->out, "%.*g", size == sizeof(float) ? 9 : 17, number);
}

bool print_value_name(struct printer *printer, const char *name)
{
	if (name && printer->json_names)
		json_names_add(printer->json_names, printer->depth, name);
	if (!name || printer->json)
		return false;
	printer->out->at = copy_plain(writer_reserve(printer->out, VALUE_NAME_MAX), name,
				      VALUE_NAME_MAX);
	return true;
}

/* An empty struct, such as a lock_class_key without lockdep, has the address of its neighbour. */
static const char *name_of_pointer(const struct printer *printer, char text[VALUE_NAME_MAX],
				   const struct type *type, u64 address)
{
	const char *name;

	if (!pointees_may_hold(&printer->names->pointees, address))
		return NULL;
	name = value_names_pointer(printer->names, text, address, printer->ns);
	return name && type_target(type) && type_is_empty(type_target(type)) ? NULL : name;
}

/* Returns the name of a number that is not an enumerator, or NULL. */
static const char *name_of(const struct printer *printer, char text[VALUE_NAME_MAX],
			   const struct type *declared, const struct type *type, u64 number)
{
	if (type->kind == TYPE_POINTER && printer->names)
		return name_of_pointer(printer, text, type, number);
	if (type->kind == TYPE_ENUM)
		return flags_spell_enum(text, type, number);
	if (type->kind != TYPE_INTEGER || declared == type || type->is_signed)
		return NULL;
	return (printer->names ? value_names_gfp(printer->names, text, declared, number) : NULL) ?:
	       status_name(declared, number, printer->release ?: "", text);
}

static void print_number(struct printer *printer, const struct type *declared, u64 number)
{
	const struct type *type = type_plain(declared);
	const char *name = type->kind == TYPE_ENUM ? value_enumerator(type, number) : NULL;
	char text[VALUE_NAME_MAX];
	const char *other = name ? NULL : name_of(printer, text, declared, type, number);

	if (other && print_value_name(printer, other))
		return;
	if (name)
		print_name(printer, name);
	else if (type->kind == TYPE_POINTER && !number && !printer->json)
		print_word(printer, "NULL");
	else if (type->kind == TYPE_POINTER)
		print_hex(printer, number);
	else if (type->kind == TYPE_BOOL && number <= 1)
		print_word(printer, number ? "true" : "false");
	else if (type->kind == TYPE_FLOAT)
		print_float(printer, number, type->size);
	else
		print_integer(printer, number, type->is_signed);
}

static void print_wide(struct printer *printer, const struct type *type, const u64 words[2])
{
	if (type->kind == TYPE_INTEGER && !words[1] && (s64)words[0] >= 0) {
		print_integer(printer, words[0], type->is_signed);
	} else if (type->is_signed && words[1] == ~0ULL && words[0] >= -JSON_EXACT) {
		print_integer(printer, words[0], true);
	} else if (!words[1]) {
		print_hex(printer, words[0]);
	} else {
		print_quote(printer);
		writer_printf(printer->out, "0x%llx%016llx", words[1], words[0]);
		print_quote(printer);
	}
}

static void print_scalar(struct printer *printer, const struct value *value,
			 const struct type *declared, u64 bit_offset, u32 bit_size)
{
	const struct type *type = type_plain(declared);
	u64 width = bit_size ?: 8 * type->size, words[2] = { 0 };
	enum value_state state = VALUE_UNKNOWN;

	if (width && width <= 64)
		state = value_bits(value, bit_offset, (unsigned int)width, type->is_signed, words);
	else if (width == 128)
		state = value_bytes(value, bit_offset / 8, words, sizeof(words));

	if (state != VALUE_KNOWN)
		print_missing(printer, state);
	else if (width == 128)
		print_wide(printer, type, words);
	else if (!bit_size && type_is_big_endian(declared))
		print_number(printer, type, swap_bytes(words[0], type->size));
	else
		print_number(printer, declared, words[0]);
}

/* The members of an anonymous member count as those of its parent, as in C. */
static void print_members(struct printer *printer, const struct value *value,
			  const struct type *type, u64 bit_offset)
{
	u64 i;

	for (i = 0; i < type->count && !printer->full; i++) {
		const struct member *member = &type->members[i];
		const struct type *plain = type_plain(member->type);
		u64 offset = bit_offset + member->bit_offset;

		if (++printer->steps > STEPS_MAX)
			print_rest(printer, true);
		else if (member->name && print_item(printer, member->name))
			print_at(printer, value, member->type, offset, member->bit_size);
		else if (!member->name && (plain->kind == TYPE_STRUCT || plain->kind == TYPE_UNION))
			print_members(printer, value, plain, offset);
	}
}

static void print_elements(struct printer *printer, const struct value *value,
			   const struct type *type, u64 bit_offset)
{
	u64 size = type->target->size, i;

	for (i = 0; i < type->count && !printer->full; i++, bit_offset += 8 * size) {
		if (value_any(value, bit_offset / 8, (type->count - i) * size) == VALUE_UNKNOWN)
			print_rest(printer, false);
		else if (print_item(printer, NULL))
			print_at(printer, value, type->target, bit_offset, 0);
	}
}

static void print_aggregate(struct printer *printer, const struct value *value,
			    const struct type *type, u64 bit_offset)
{
	enum value_state state = type->size ? value_any(value, bit_offset / 8, type->size) :
					      VALUE_KNOWN;
	bool array = type->kind == TYPE_ARRAY;

	if (state != VALUE_KNOWN) {
		print_missing(printer, state);
		return;
	}
	if (printer->depth == DEPTH_MAX) {
		print_name(printer, "...");
		return;
	}
	if (array && print_as_text(printer, value, type, bit_offset / 8))
		return;
	if (array && !printer->json && type_is_byte(type->target)) {
		print_bytes(printer, value, bit_offset / 8, type->count, false);
		return;
	}
	print_open(printer, array ? JSON_ARRAY : JSON_OBJECT);
	if (array)
		print_elements(printer, value, type, bit_offset);
	else
		print_members(printer, value, type, bit_offset);
	print_close(printer, array ? JSON_ARRAY : JSON_OBJECT);
}

static void print_at(struct printer *printer, const struct value *value, const struct type *type,
		     u64 bit_offset, u32 bit_size)
{
	switch (type_plain(type)->kind) {
	case TYPE_ARRAY:
	case TYPE_STRUCT:
	case TYPE_UNION:
		print_aggregate(printer, value, type_plain(type), bit_offset);
		break;
	case TYPE_VOID:
	case TYPE_FUNCTION:
	case TYPE_OPAQUE:
		print_missing(printer, VALUE_UNKNOWN);
		break;
	default:
		print_scalar(printer, value, type, bit_offset, bit_size);
	}
}

void print_counted(struct printer *printer, const struct value *value, bool cut)
{
	struct type array = *type_plain(value->type);

	array.count = MIN(array.count, value->spans->size / (array.target->size ?: 1));
	if (!printer->json && type_is_byte(array.target)) {
		print_bytes(printer, value, 0, array.count, cut);
		return;
	}
	print_open(printer, JSON_ARRAY);
	print_elements(printer, value, &array, 0);
	if (cut)
		print_rest(printer, false);
	print_close(printer, JSON_ARRAY);
}

void print_value(struct printer *printer, const struct value *value)
{
	if (value->type)
		print_at(printer, value, value->type, 0, 0);
	else
		print_missing(printer, VALUE_UNKNOWN);
}
