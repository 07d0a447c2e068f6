// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <yajl/yajl_parse.h>

#include "base/array.h"
#include "base/intern.h"
#include "base/protobuf.h"
#include "views/pftrace_args.h"
#include "views/pftrace_fields.h"

/* When the interned strings take this many bytes, they are forgotten and interned anew. */
#define INTERNED_MAX	(4 << 20)

/* Likewise for the cache of encoded items. */
#define CACHE_MAX	(8 << 20)

/* struct json cannot nest deeper. */
#define DEPTH_MAX	32

enum table { CATEGORIES, NAMES, KEYS, VALUES, NR_TABLES };

/* An open array or object. */
struct level {
	struct bytes fields;	/* of the message that it becomes */
	u32 field;		/* that of its members */
	u32 key;		/* the id of the name of its current member, or 0 in an array */
};

/* The JSON of an item is [CATEGORY, NAME, {ARGS}]. */
struct pftrace_args {
	struct json json;
	struct bytes text;
	yajl_handle parser;
	struct level levels[DEPTH_MAX + 1];	/* the first is that of {ARGS} */
	int depth;		/* the index of the innermost, so -1 outside {ARGS} */
	bool has_category;
	struct intern_table tables[NR_TABLES];
	struct intern_table texts, encodings;	/* the mark of a text is the id of its encoding */
	struct bytes interned;	/* the InternedData of the item */
	struct bytes member, entry;
	bool started;		/* the output has the strings of @tables */
};

static u32 intern_string(struct pftrace_args *args, enum table table, const void *text, size_t size)
{
	static const u32 fields[NR_TABLES] = {
		INTERNED_CATEGORIES, INTERNED_EVENT_NAMES, INTERNED_ANNOTATION_NAMES,
		INTERNED_STRING_VALUES,
	};
	struct intern_table *strings = &args->tables[table];
	u32 id = intern(strings, text, size);
	struct interned *string = interned(strings, id);

	if (!string->mark) {
		string->mark = strings->count;
		proto_number(&args->entry, INTERNED_IID, string->mark);
		proto_string(&args->entry, INTERNED_TEXT, text, size);
		proto_move(&args->interned, fields[table], &args->entry);
	}
	return string->mark;
}

/* Makes @value, an annotation without its name, the next member of the innermost level. */
static int add_member(struct pftrace_args *args, struct bytes *value)
{
	struct level *level = &args->levels[args->depth];

	if (level->key)
		proto_number(value, ANNOTATION_NAME_IID, level->key);
	proto_move(&level->fields, level->field, value);
	return 1;
}

static int add_number(struct pftrace_args *args, u32 field, u64 value)
{
	proto_number(&args->member, field, value);
	return add_member(args, &args->member);
}

static int on_null(void *context)
{
	struct pftrace_args *args = context;

	return add_member(args, &args->member);
}

static int on_boolean(void *args, int value)
{
	return add_number(args, ANNOTATION_BOOL, value);
}

static int on_string(void *context, const u8 *text, size_t size)
{
	struct pftrace_args *args = context;

	if (args->depth >= 0)
		return add_number(args, ANNOTATION_STRING_IID,
				  intern_string(args, VALUES, text, size));
	proto_number(&args->levels->fields,
		     args->has_category ? TRACK_EVENT_NAME_IID : TRACK_EVENT_CATEGORY_IIDS,
		     intern_string(args, args->has_category ? NAMES : CATEGORIES, text, size));
	args->has_category = !args->has_category;
	return 1;
}

/* @text lies in the item's JSON, so a comma or a bracket ends it. */
static int on_number(void *context, const char *text, size_t size)
{
	struct pftrace_args *args = context;
	double real;
	u64 whole;
	char *end;

	errno = 0;
	whole = *text == '-' ? (u64)strtoll(text, &end, 10) : strtoull(text, &end, 10);
	if (end == text + size && errno)
		return on_string(args, (const u8 *)text, size);
	if (end == text + size)
		return add_number(args, *text != '-' && whole >> 63 ? ANNOTATION_UINT :
								      ANNOTATION_INT, whole);
	real = strtod(text, NULL);
	proto_fixed64(&args->member, ANNOTATION_DOUBLE, &real);
	return add_member(args, &args->member);
}

static int on_key(void *context, const u8 *text, size_t size)
{
	struct pftrace_args *args = context;

	args->levels[args->depth].key = intern_string(args, KEYS, text, size);
	return 1;
}

static int begin_level(struct pftrace_args *args, u32 field)
{
	if (args->depth == DEPTH_MAX)
		return 0;
	if (++args->depth >= 0) {
		args->levels[args->depth].field = args->depth ? field : TRACK_EVENT_ANNOTATIONS;
		args->levels[args->depth].key = 0;
	}
	return 1;
}

static int on_object(void *args)
{
	return begin_level(args, ANNOTATION_DICT_ENTRIES);
}

static int on_array(void *args)
{
	return begin_level(args, ANNOTATION_ARRAY_VALUES);
}

static int on_end(void *context)
{
	struct pftrace_args *args = context;

	return --args->depth < 0 || add_member(args, &args->levels[args->depth + 1].fields);
}

struct pftrace_args *pftrace_args_new(void)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = on_null, .yajl_boolean = on_boolean, .yajl_number = on_number,
		.yajl_string = on_string, .yajl_map_key = on_key, .yajl_start_map = on_object,
		.yajl_end_map = on_end, .yajl_start_array = on_array, .yajl_end_array = on_end,
	};
	struct pftrace_args *args = xcalloc(1, sizeof(*args));

	args->json.out = writer_open_bytes(&args->text);
	args->depth = -2;
	args->parser = yajl_alloc(&callbacks, NULL, args);
	yajl_config(args->parser, yajl_allow_multiple_values, 1);
	yajl_config(args->parser, yajl_dont_validate_strings, 1);
	return args;
}

struct json *pftrace_args_open(struct pftrace_args *args, const struct item *item)
{
	struct json *json = &args->json;

	json->needs_comma = false;
	json_array(json, NULL);
	json_plain(json, NULL, item->category, strlen(item->category));
	json_item_name(json, NULL, item);
	json_object(json, NULL);
	return json;
}

static void forget_cache(struct pftrace_args *args)
{
	intern_free(&args->texts);
	intern_free(&args->encodings);
}

static void forget_strings(struct pftrace_args *args)
{
	for (int table = 0; table < NR_TABLES; table++)
		intern_free(&args->tables[table]);
	forget_cache(args);
	args->started = false;
}

static void limit_memory(struct pftrace_args *args)
{
	size_t size = 0;

	for (int table = 0; table < NR_TABLES; table++)
		size += args->tables[table].items.size;
	if (size > INTERNED_MAX)
		forget_strings(args);
	if (args->texts.items.size > CACHE_MAX)
		forget_cache(args);
}

/* Returns the fields for @args->text, or NULL. A text is parsed only when it is new. */
static const struct interned *encode(struct pftrace_args *args)
{
	struct interned *text = interned(&args->texts,
					 intern(&args->texts, args->text.data, args->text.size));
	struct bytes *fields = &args->levels->fields;

	if (!text->mark) {
		fields->size = 0;
		if (yajl_parse(args->parser, args->text.data, args->text.size) != yajl_status_ok)
			return NULL;
		text->mark = intern(&args->encodings, fields->data, fields->size);
	}
	return interned(&args->encodings, text->mark);
}

int pftrace_args_close(struct pftrace_args *args, const struct item *item, struct bytes *event,
		       struct bytes *packet)
{
	const struct interned *fields;

	limit_memory(args);
	json_end_object(&args->json);
	json_end_array(&args->json);
	writer_flush(args->json.out);
	fields = encode(args);
	args->text.size = 0;
	if (!fields)
		return -EINVAL;
	bytes_add(event, fields->data, fields->size);
	if (item->duration_ns) {
		proto_number(&args->member, ANNOTATION_NAME_IID,
			     intern_string(args, KEYS, "duration_ns", strlen("duration_ns")));
		proto_number(&args->member, ANNOTATION_INT, *item->duration_ns);
		proto_move(event, TRACK_EVENT_ANNOTATIONS, &args->member);
	}
	proto_number(packet, PACKET_SEQUENCE_FLAGS,
		     SEQUENCE_NEEDS_STATE | (args->started ? 0 : SEQUENCE_STATE_CLEARED));
	args->started = true;
	if (args->interned.size)
		proto_move(packet, PACKET_INTERNED_DATA, &args->interned);
	return 0;
}

void pftrace_args_free(struct pftrace_args *args)
{
	forget_strings(args);
	writer_close(args->json.out);
	yajl_free(args->parser);
	for (size_t i = 0; i < ARRAY_SIZE(args->levels); i++)
		bytes_free(&args->levels[i].fields);
	bytes_free(&args->text);
	bytes_free(&args->interned);
	bytes_free(&args->member);
	bytes_free(&args->entry);
	free(args);
}
