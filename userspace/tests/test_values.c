// SPDX-License-Identifier: GPL-2.0
/* Printing arguments and results by their C types, and storing those types in a file. */
#include <unistd.h>

#include "base/memory.h"
#include "file/reader.h"
#include "file/recording.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "trace/bound_event.h"
#include "views/values.h"

#define MEMBERS(...)	.members = (const struct member[]){ __VA_ARGS__ }
#define PIECES(...)	.pieces = (const struct piece[]){ __VA_ARGS__ }
#define IN_REGISTER(n, bytes) \
	.nr_pieces = 1, PIECES({ .source = PIECE_ARGUMENT, .number = (n), .size = (bytes) })
#define RETURNED(bytes)	.nr_pieces = 1, PIECES({ .source = PIECE_RETVAL, .size = (bytes) })
#define HEAD(size, status)	((status) << 16 | (size))

static const struct type t_void = { .kind = TYPE_VOID };
static const struct type t_int = { .kind = TYPE_INTEGER, .size = 4, .is_signed = true };
static const struct type t_u16 = { .kind = TYPE_INTEGER, .size = 2 };
static const struct type t_u64 = { .kind = TYPE_INTEGER, .size = 8 };
static const struct type t_bool = { .kind = TYPE_BOOL, .size = 1 };
static const struct type t_pair = { .kind = TYPE_ARRAY, .size = 4, .count = 2, .target = &t_u16 };
static const struct type t_enum = {
	.kind = TYPE_ENUM, .size = 4, .count = 1,
	.enumerators = (const struct enumerator[]){ { "PIN", 2 } },
};

static const struct type t_union = {
	.kind = TYPE_UNION, .size = 4, .count = 2,
	MEMBERS({ "word", &t_int, 0, 0 }, { "halves", &t_pair, 0, 0 }),
};

static const struct type t_hint = {
	.kind = TYPE_STRUCT, .name = "hint", .size = 24, .count = 5,
	MEMBERS({ "type", &t_enum, 0, 0 }, { NULL, &t_union, 32, 0 }, { "bias", &t_int, 70, 3 },
		{ "on", &t_bool, 80, 0 }, { "late", &t_u64, 128, 0 }),
};

static const struct type t_pointer = { .kind = TYPE_POINTER, .size = 8, .target = &t_hint };
static const struct type t_status = {
	.kind = TYPE_TYPEDEF, .name = "status_t", .size = 4, .target = &t_int,
};

static const struct type t_char = { .kind = TYPE_INTEGER, .name = "char", .size = 1 };
static const struct type t_u8 = { .kind = TYPE_INTEGER, .size = 1 };
static const struct type t_be16 = { TYPE_TYPEDEF, "__be16", .size = 2, .target = &t_u16 };
static const struct type t_port = { TYPE_TYPEDEF, "port_t", .size = 2, .target = &t_be16 };
static const struct type t_text = { TYPE_ARRAY, .size = 8, .count = 8, .target = &t_char };
static const struct type t_bytes = { TYPE_ARRAY, .size = 8, .count = 8, .target = &t_u8 };
static const struct type t_ports = { TYPE_ARRAY, .size = 8, .count = 4, .target = &t_port };

static const struct slot scalars[] = {
	{ .name = "n", .type = &t_int, IN_REGISTER(0, 4) },
	{ .name = "big", .type = &t_u64, IN_REGISTER(1, 8) },
	{ .name = "text", .type = &t_pointer, IN_REGISTER(2, 8), .string = "text" },
};

static const struct slot by_value[] = {
	{ .name = "hint", .type = &t_hint, .nr_pieces = 2,
	  PIECES({ .source = PIECE_ARGUMENT, .size = 8 },
		 { .source = PIECE_FETCHED, .name = "hint.1", .offset = 8, .size = 4 }) },
};

/* The signatures of the functions at 0x0, 0x10, 0x20 and 0x30. The one at 0x40 has none. */
static const struct signature functions[] = {
	{ scalars, 3, .result = { .type = &t_status, RETURNED(4) } },
	{ by_value, 1, .result = { .type = &t_void } },
	{ scalars, 1, .result = { .type = &t_pointer, RETURNED(8) }, true, 1 },
	{ .result = { .type = &t_hint, .nr_pieces = 1,
		      PIECES({ .source = PIECE_FETCHED, .name = "return", .size = 24 }) } },
};

static union block block;
static struct output output = { .path = "scratch" };

static const struct signature *function(struct signatures *self, const struct symbol *symbol)
{
	u64 index = (symbol->address - TEXT_BASE) / 16;

	return index < ARRAY_SIZE(functions) ? &functions[index] : NULL;
}

static const struct type *expression(struct signatures *self, const struct symbol *symbol,
				     const char *text)
{
	if (strchr(text, '@'))
		return *text == 't' ? &t_text : *text == 'b' ? &t_bytes : &t_ports;
	return strcmp(text, "p->type") ? NULL : &t_enum;
}

static void release(struct signatures *self)
{
}

static char *read_names(const char *file)
{
	if (!strcmp(file, "names/modules"))
		return xstrdup("");
	if (!strcmp(file, "names/layouts"))
		return xstrdup("1 text:string\n2 hint.1:x32\n3 \"p->type\":u32\n4 return:x8[24]\n"
			       "5 a:s16[2] f:symbol\n"
			       "6 \"t@n\":char[8] \"b@n\":x8[8] \"p@n\":u16[4] raw:u16[4]\n"
			       "7 late:ustring\n");
	return xstrdup("image 0 vmlinux 0 0 0 -\n"
		       "ffffffff81000000 10 t a\nffffffff81000010 10 t b\nffffffff81000020 10 t c\n"
		       "ffffffff81000030 10 t d\nffffffff81000040 10 t e\nffffffff81000050 10 t f\n");
}

/* Writes the block to a recording, and opens that. */
static struct source *reopen(void)
{
	static struct signatures signatures = { function, expression, release };
	struct recording recording;
	struct source *source;
	char path[32];

	output.fd = scratch_open();
	assert_int_equal(recording_start(&recording, &output, read_names, NULL), 0);
	recording_set_types(&recording, &signatures);
	assert_int_equal(recording_add_blocks(&recording, block.bytes, sizeof(block)), 0);
	assert_int_equal(recording_finish(&recording, ""), 0);
	recording_free(&recording);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", output.fd);
	source = reader_open(path);
	close(output.fd);
	return source;
}

static void render(struct source *source, const struct kft_event *event, char *text, char *json)
{
	struct writer text_out = writer_on(text, VALUES_MAX);
	struct writer json_out = writer_on(json, VALUES_MAX);
	struct json members = json_fragment(&json_out);

	if (event->type == KFT_REC_EXIT) {
		put_result(&text_out, "", source, event);
		json_result(&members, source, event);
	} else {
		put_args(&text_out, source, event);
		json_args(&members, source, event);
	}
	put_char(&text_out, '\0');
	put_char(&json_out, '\0');
	assert_false(text_out.error || json_out.error);
}

static void expect(struct source *source, const char *want_text, const char *want_json)
{
	char text[VALUES_MAX], json[VALUES_MAX], *c;

	render(source, source_next(source), text, json);
	for (c = json; (c = strchr(c, '"'));)
		*c = '\'';
	assert_string_equal(text, want_text);
	assert_string_equal(json, want_json);
}

#define ENTER(func, ...)	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(0, 0), func, 8, __VA_ARGS__)
#define VALUES(...)		RECORD(&block, KFT_REC_VALUES, 0, __VA_ARGS__)

static void add_entries(void)
{
	ENTER(0, WIDE(0x77fffffffeULL), WIDE(1ULL << 60), WIDE(8), WIDE(9));
	VALUES(1, HEAD(3, KFT_VALUE_CUT), 0x0a2261);
	ENTER(0, WIDE(1), WIDE(4096), WIDE(8));
	VALUES(1, HEAD(0, KFT_VALUE_FAULT));
	ENTER(0, WIDE(1));
	ENTER(0x10, 2, 0x10003);
	VALUES(2, HEAD(4, 0), 0x10140);
	ENTER(0x10, 7, 0);
	VALUES(2, HEAD(0, KFT_VALUE_FAULT));
	ENTER(0x20, WIDE(1), WIDE(2));
	VALUES(3, HEAD(4, 0), 2);
	ENTER(0x40, WIDE(1));
	VALUES(5, HEAD(4, 0), 0x2ffff, HEAD(8, 0), WIDE(TEXT_BASE + 0x50));
}

static void add_exits(void)
{
	block_exit(&block, 0, 0, 0, 0, 0xffffffea);
	block_exit(&block, 0, 0x10, 0, 0, 5);
	block_exit(&block, 0, 0x10, 0, 0, 5);
	VALUES(3, HEAD(0, KFT_VALUE_FAULT));
	block_exit(&block, 0, 0x20, 0, 0, -517ULL);
	block_exit(&block, 0, 0x30, 0, 0, 5);
	VALUES(4, HEAD(24, 0), 2, 0, 0, 0, 9, 0);
	block_exit(&block, 0, 0x40, 0, 0, 5);
	VALUES(99, HEAD(4, 0), 2);
}

static void values_at_entry(void **state)
{
	struct source *source;

	block_begin(&block, 0, 0);
	add_entries();
	source = reopen();
	expect(source, "(n=-2, big=0x1000000000000000, text=\"a\\x22\\x0a\"...)",
	       ",'args':{'n':-2,'big':'0x1000000000000000','text':'a\\'\\u000a...'}");
	expect(source, "(n=1, big=0x1000, text=0x8 <fault>)",
	       ",'args':{'n':1,'big':4096,'text':'<fault>'}");
	expect(source, "(n=1, big=?, text=?)", ",'args':{'n':1,'big':null,'text':null}");
	expect(source, "(hint={type=PIN, word=65539, halves=[3, 1], bias=-3, on=true, late=?})",
	       ",'args':{'hint':{'type':'PIN','word':65539,'halves':[3,1],'bias':-3,'on':true,'late':null}}");
	expect(source, "(hint={type=7, word=0, halves=[0, 0], bias=<fault>, on=<fault>, late=?})",
	       ",'args':{'hint':{'type':7,'word':0,'halves':[0,0],'bias':'<fault>','on':'<fault>','late':null}}");
	expect(source, "(n=1, arg2=0x2, p->type=PIN)", ",'args':{'n':1,'arg2':'0x2','p->type':'PIN'}");
	assert_false(source->untyped);
	expect(source, "(arg1=0x1, a={-1,2}, f=f)", ",'args':{'arg1':'0x1','a':[-1,2],'f':'f'}");
	assert_true(source->untyped);
	assert_int_equal(source_close(source), 0);
}

static void device_memory_is_told_from_a_fault(void **state)
{
	struct source *source;

	block_begin(&block, 0, 0);
	ENTER(0, WIDE(1), WIDE(4096), WIDE(8));
	VALUES(1, HEAD(1, KFT_VALUE_FAULT), KFT_FAULT_IO);
	ENTER(0x10, 7, 0);
	VALUES(2, HEAD(1, KFT_VALUE_FAULT), KFT_FAULT_IO);
	ENTER(0x40, WIDE(1));
	VALUES(5, HEAD(1, KFT_VALUE_FAULT), KFT_FAULT_IO, HEAD(1, KFT_VALUE_FAULT), 0x7f);
	source = reopen();
	expect(source, "(n=1, big=0x1000, text=0x8 <io>)",
	       ",'args':{'n':1,'big':4096,'text':'<io>'}");
	expect(source, "(hint={type=7, word=0, halves=[0, 0], bias=<io>, on=<io>, late=?})",
	       ",'args':{'hint':{'type':7,'word':0,'halves':[0,0],'bias':'<io>','on':'<io>','late':null}}");
	/* A reason that a later module may give is still a fault. */
	expect(source, "(arg1=0x1, a=<io>, f=<fault>)",
	       ",'args':{'arg1':'0x1','a':'<io>','f':'<fault>'}");
	assert_int_equal(source_close(source), 0);
}

static void counted_arrays_show_what_was_fetched(void **state)
{
	struct source *source;

	block_begin(&block, 0, 0);
	ENTER(0x20, WIDE(1));
	VALUES(6, HEAD(3, 0), 0x620061, HEAD(2, 0), 0x0fa0, HEAD(4, 0), 0xbb015000, HEAD(2, 0), 7);
	ENTER(0x20, WIDE(1));
	VALUES(6, HEAD(0, 0), HEAD(0, 0), HEAD(0, 0), HEAD(0, 0));
	ENTER(0x20, WIDE(1));
	VALUES(6, HEAD(1, KFT_VALUE_CUT), 0x61, HEAD(1, KFT_VALUE_CUT), 1,
	       HEAD(8, KFT_VALUE_CUT), 0x100, 0, HEAD(2, KFT_VALUE_CUT), 7);
	block_exit(&block, 0, 0x10, 0, 0, 5);
	VALUES(7);
	source = reopen();
	expect(source, "(n=1, t@n=\"a\\x00b\", b@n=0x[a0 0f], p@n=[80, 443], raw={7})",
	       ",'args':{'n':1,'t@n':'a\\u0000b','b@n':[160,15],'p@n':[80,443],'raw':[7]}");
	expect(source, "(n=1, t@n=\"\", b@n=0x[], p@n=[], raw={})",
	       ",'args':{'n':1,'t@n':'','b@n':[],'p@n':[],'raw':[]}");
	expect(source, "(n=1, t@n=\"a\"..., b@n=0x[01 ...], p@n=[1, 0, 0, 0, ...], raw={7,...})",
	       ",'args':{'n':1,'t@n':'a...','b@n':[1,'...'],'p@n':[1,0,0,0,'...'],'raw':[7,'...']}");
	/* The exit lacks a string that was read at entry. */
	expect(source, "", "");
	assert_int_equal(source_close(source), 0);
}

static void values_at_return(void **state)
{
	struct source *source;

	block_begin(&block, 0, 0);
	add_exits();
	source = reopen();
	expect(source, "-EINVAL (-22)", ",'retval':-22,'errno':'EINVAL'");
	expect(source, "", "");
	expect(source, "void, p->type=<fault>", ",'out':{'p->type':'<fault>'}");
	expect(source, "ERR_PTR(-EPROBE_DEFER)",
	       ",'retval':'0xfffffffffffffdfb','errno':'EPROBE_DEFER'");
	expect(source, "{type=PIN, word=0, halves=[0, 0], bias=0, on=false, late=9}",
	       ",'retval':{'type':'PIN','word':0,'halves':[0,0],'bias':0,'on':false,'late':9}");
	expect(source, "0x5, ?=?", ",'retval':'0x5','out':{'?':null}");
	assert_int_equal(source_close(source), 0);
}

static void values_raw_and_for_other_views(void **state)
{
	struct source *source;
	struct value result;

	block_begin(&block, 0, 0);
	add_exits();
	source = reopen();
	assert_true(source_result(source, source_next(source), &result));
	assert_string_equal(result.type->name, "status_t");
	assert_int_equal(value_errno(&result), EINVAL);
	source_close(source);

	block_begin(&block, 0, 0);
	ENTER(0x20, WIDE(1), WIDE(2));
	VALUES(3, HEAD(4, 0), 2);
	source = reopen();
	source->raw = true;
	expect(source, "(0x1, 0x2, p->type=2)", ",'args':{'arg1':'0x1','arg2':'0x2','p->type':2}");
	source_close(source);
}

static void values_alike_by_what_they_show(void **state)
{
	u64 args[3][4] = { { 1, 2, 0, 7 }, { 1 | 1ULL << 40, 2, 0, 8 }, { 2, 2, 0, 7 } };
	struct kft_event events[3];
	struct source *source;
	unsigned int i;

	block_begin(&block, 0, 0);
	add_entries();
	source = reopen();
	for (i = 0; i < 3; i++)
		events[i] = (struct kft_event){ .type = KFT_REC_ENTRY, .func = TEXT_BASE,
						.nr_args = 4, .args = (u8 *)args[i] };
	assert_true(values_alike(source, &events[0], &events[1]));
	assert_false(values_alike(source, &events[0], &events[2]));
	source_close(source);
}

/* Changes each byte of a chunk of types in turn and prints everything, under the sanitizers. */
static void values_from_damaged_types(void **state)
{
	static const u8 changes[] = { 1, 0x80, 0xff };
	struct image image = { 0 };
	struct types_packer packer = { 0 };
	size_t refused = 0, i;

	for (i = 0; i < ARRAY_SIZE(functions); i++) {
		struct symbol symbol = { .image = &image, .address = TEXT_BASE + 16 * i };

		types_add_signature(&packer, &symbol, &functions[i]);
		types_add_expression(&packer, &symbol, "p->type", &t_enum);
	}
	block_begin(&block, 0, 0);
	add_entries();
	add_exits();
	for (i = 0; i < 3 * packer.contents.size; i++) {
		char *names = read_names("names/kernel"), *layouts = read_names("names/layouts");
		struct source *source = blocks_source(&block, 1, names);
		char text[VALUES_MAX], json[VALUES_MAX];
		const struct kft_event *event;
		struct bytes copy = { 0 };

		bytes_add(&copy, packer.contents.data, packer.contents.size);
		copy.data[i / 3] += changes[i % 3];
		source->signatures = types_new();
		refused += !types_load(source->signatures, &copy);
		bytes_printf(&source->layouts, "%s", layouts);
		while ((event = source_next(source)))
			render(source, event, text, json);
		source_close(source);
		free(names);
		free(layouts);
	}
	assert_in_range(refused, 1, i - 1);
	types_restart(&packer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_at_entry),
		cmocka_unit_test(device_memory_is_told_from_a_fault),
		cmocka_unit_test(counted_arrays_show_what_was_fetched),
		cmocka_unit_test(values_at_return),
		cmocka_unit_test(values_raw_and_for_other_views),
		cmocka_unit_test(values_alike_by_what_they_show),
		cmocka_unit_test(values_from_damaged_types),
	};

	return cmocka_run_group_tests_name("values", tests, NULL, NULL);
}
