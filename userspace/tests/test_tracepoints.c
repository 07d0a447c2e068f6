// SPDX-License-Identifier: GPL-2.0
/* Tracepoints' records as text and JSON, from sound formats and from hostile ones. */
#include "base/memory.h"
#include "control/tracepoints.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/tracepoint.h"

#define NUMBER		7
#define FIELD(declaration, offset, size, sign) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #sign ";\n"
#define FORMAT(fields, print) \
	"name: hit\nID: 321\nformat:\n" FIELD("unsigned short common_type", 0, 2, 0) \
	FIELD("int common_pid", 4, 4, 1) "\n" fields "\nprint fmt: " print "\n"
#define TWO_INTS	WORDS(FIELD("int a", 8, 4, 1) FIELD("int b", 12, 4, 1))

/* The words of a record after its common fields, and their size. */
#define BODY(...)	WORDS((const u32[]){ __VA_ARGS__ }, sizeof((const u32[]){ __VA_ARGS__ }))

static void load(struct source *source, const char *entry)
{
	char *copy __free(free) = xstrdup(entry);

	assert_true(tracepoints_load(&source->tracepoints,
				     &(struct bytes){ (u8 *)copy, strlen(copy), 0 }));
}

static struct source *source_with(const char *format)
{
	char *entry __free(free) = xasprintf("event %d fx:hit\n%s", NUMBER, format);
	struct source *source;
	union block block;

	block_begin(&block, 0, 1);
	source = blocks_source(&block, 1, "image 0 vmlinux 0 0 0 -\nffffffff81000000 10 t worker\n");
	load(source, entry);
	load(source, "string ffffffff82000000 a constant");
	return source;
}

/* Returns the text, a newline and the JSON, until the next call. */
static const char *show(struct source *source, const u32 *words, size_t size)
{
	/* It is allocated to its size, so that the sanitizer sees any read beyond it. */
	u8 *record __free(free) = xcalloc(1, KFT_TRACEPOINT_HEAD + size);
	struct kft_event event = {
		.type = KFT_REC_TRACEPOINT, .ns = 5, .body = record,
		.body_size = (u16)(KFT_TRACEPOINT_HEAD + size),
	};
	static char text[65536];
	struct writer out = writer_on(text, sizeof(text) - 1);
	struct json json = { .out = &out };

	record[0] = NUMBER;
	memcpy(record + KFT_TRACEPOINT_HEAD, words, size);
	put_tracepoint_or_log(&out, source, &event);
	put_char(&out, '\n');
	json_object(&json, NULL);
	json_tracepoint_or_log(&json, source, &event);
	json_end_object(&json);
	*out.at = '\0';
	return text;
}

static void check(const char *format, const u32 *words, size_t size, const char *text,
		  const char *fields)
{
	char *wanted __free(free) = xasprintf("%s\n{\"name\":\"hit\",\"system\":\"fx\",\"fields\":%s,",
					      text, fields);
	struct source *source = source_with(format);

	char *got __free(free) = xstrdup(show(source, words, size));

	*strstr(got, "\"depth\"") = '\0';
	assert_string_equal(got, wanted);
	source_close(source);
}

static void test_numbers(void **state)
{
	check(FORMAT(FIELD("short s", 8, 2, 1) FIELD("u16 u", 10, 2, 0) FIELD("int flags", 12, 4, 1)
		     FIELD("u64 big", 16, 8, 0) FIELD("unsigned long pfn", 24, 8, 0),
		     "\"s=%hd %s page=%p\", REC->s, __print_flags(REC->flags, \"|\", { 1, \"A\" }, { 4, \"B\" }), 16 + (REC->pfn)"),
	      BODY(0xfffefffe, 5, WIDE(-2LL), WIDE(16)), "hit: s=-2 A|B page=0x20",
	      "{\"s\":-2,\"u\":65534,\"flags\":5,\"big\":\"0xfffffffffffffffe\",\"pfn\":16}");
}

static void test_addresses(void **state)
{
	check(FORMAT(FIELD("unsigned long ip", 8, 8, 0) FIELD("const char * why", 16, 8, 0)
		     FIELD("void * at", 24, 8, 0),
		     "\"%%, %pS %s\", (void *)REC->ip, REC->why"),
	      BODY(WIDE(TEXT_BASE + 4), WIDE(0xffffffff82000000), WIDE(1)),
	      "hit: %, worker+0x4 a constant",
	      "{\"ip\":\"0xffffffff81000004\",\"why\":\"a constant\",\"at\":\"0x1\"},\"names\":{\"ip\":\"worker\"}");
}

static void test_strings_stay_text(void **state)
{
	check(FORMAT(FIELD("char comm[TASK_COMM_LEN]", 8, 4, 0) FIELD("__data_loc char[] t", 12, 4, 0),
		     "\"%s %s\", REC->comm, __get_str(t)"),
	      BODY(0x7a00221b, 4 << 16 | 16, 0x000a25ff), "hit: \\x1b\" \\xff%",
	      "{\"comm\":\"\\u001b\\\"\",\"t\":\"\\\\xff%\\u000a\"}");
}

static void test_arrays(void **state)
{
	check(FORMAT(FIELD("char mac[6]", 8, 6, 0) FIELD("__rel_loc u16[] v", 16, 4, 0),
		     "\"%pM %s\", REC->mac, unknown_helper(p, __get_rel_dynamic_array(v))"),
	      BODY(0x03020100, 0x0504, 4 << 16, 1000 << 16 | 1),
	      "hit: mac=[00 01 02 03 04 05] v=[1 1000]", "{\"mac\":[0,1,2,3,4,5],\"v\":[1,1000]}");
}

static void test_fields_beyond_the_record(void **state)
{
	check(FORMAT(FIELD("__data_loc char[] t", 8, 4, 0) FIELD("int a", 12, 4, 1)
		     FIELD("long far", 65535, 8, 1), "\"%s\", __get_str(t)"),
	      BODY(0xffffffff, 3), "hit: t=(cut) a=3 far=(cut)", "{\"t\":null,\"a\":3,\"far\":null}");
}

static void test_no_format(void **state)
{
	check("", BODY(1), "hit: (its format is unknown)", "null");
}

/* Each of these would crash the library, or make it print without end. */
static void test_hostile_print_formats(void **state)
{
	static const char *const formats[] = {
		FORMAT(TWO_INTS, "\"%s\", __print_hex(REC->a, 100000000)"),
		FORMAT(TWO_INTS, "\"%100000d\", REC->a"),
		FORMAT(TWO_INTS, "\"%s\", __print_array(REC->a, 2000000000, 8)"),
		FORMAT(TWO_INTS, "\"%d\", ((((("),
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		check(formats[i], BODY(6, 0), "hit: a=6 b=0", "{\"a\":6,\"b\":0}");
}

static void test_printing_goes_on_after_a_crash(void **state)
{
	struct source *source = source_with(FORMAT(TWO_INTS, "\"[%s]\", __print_hex(REC->a, REC->b)"));
	struct tracepoint *tracepoint;

	assert_contains(show(source, BODY(6, 1)), "hit: [06]\n");
	assert_contains(show(source, BODY(6, 0x7fffffff)), "hit: a=6 b=2147483647\n");
	assert_int_equal(source->printer.deaths, 1);
	tracepoint = map_get(&source->tracepoints.by_number, NUMBER);
	tracepoint->is_unprintable = false;
	assert_contains(show(source, BODY(7, 1)), "hit: [07]\n");
	source_close(source);
}

/* Every truncation of a format is still read, and gives no key that needs escaping. */
static void test_damaged_formats(void **state)
{
	static const char whole[] =
		FORMAT(FIELD("char a\"b[0]", 8, 0, 0) FIELD("]", 8, 3, 0) FIELD("[]", 9, 7, 1)
		       FIELD("__data_loc x", 8, 2, 0) FIELD("u64 x[99999999999999999999]", 8, 5, 0)
		       FIELD("int x", 99999, 4, 0) FIELD("long v[3]", 8, 7, 1),
		       "\"%*.*s %\\\" %p\", REC->, 'x, __get_dynamic_array(, REC->v");

	for (size_t size = 1; size < sizeof(whole); size++) {
		struct tracepoint tracepoint = { .format = xasprintf("%.*s", (int)size, whole) };

		tracepoint_parse(&tracepoint);
		for (size_t i = 0; i < tracepoint.nr_fields; i++)
			assert_non_null(strstr("b x v", tracepoint.fields[i].name));
		tracepoint_release(&tracepoint);
	}
	check(whole, BODY(0x6968, 0), "hit: b=hi x=26984 v=[]", "{\"b\":\"hi\",\"x\":26984,\"v\":[]}");
}

static void test_damaged_chunks(void **state)
{
	static const char *const entries[] = { "event", "event 1", "event x a:b", "event 65536 a:b",
					       "string zz text" };
	struct tracepoints all = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		char *copy __free(free) = xstrdup(entries[i]);
		struct bytes chunk = { (u8 *)copy, strlen(copy), 0 };

		assert_false(tracepoints_load(&all, &chunk));
	}
	assert_int_equal(all.by_number.count + all.constants.count, 0);
}

static void test_short_record_is_refused(void **state)
{
	struct kft_decoder decoder = { 0 };
	struct kft_event event;
	union block block;

	block_begin(&block, 0, 1);
	RECORD(&block, KFT_REC_TRACEPOINT, 0, STAMP(1, 0), 2, 8, NUMBER, 0);
	RECORD(&block, KFT_REC_TRACEPOINT, 0, STAMP(2, 0), 0, 1, NUMBER);
	assert_int_equal(kft_decoder_load(&decoder, &block, sizeof(block)), 0);
	assert_int_equal(kft_decode(&decoder, &event), 1);
	assert_int_equal(kft_event_tracepoint(&event), NUMBER);
	assert_int_equal(event.depth, 2);
	assert_int_equal(kft_decode(&decoder, &event), -EBADMSG);
}

static void test_spellings(void **state)
{
	static const char *const matching[] = {
		"sched:sched_switch", "sched/sched_switch", "sched_switch", "sched", "sched:",
		":sched_switch", "*:*", "sched_s*", "sch?d", "sched_.*", "all",
	};
	static const char *const others[] = { "", "switch", "sched:sched", "irq:sched_switch" };

	for (size_t i = 0; i < ARRAY_SIZE(matching); i++)
		assert_true(event_matches(matching[i], "sched:sched_switch"));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_false(event_matches(others[i], "sched:sched_switch"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_numbers),
		cmocka_unit_test(test_addresses),
		cmocka_unit_test(test_strings_stay_text),
		cmocka_unit_test(test_arrays),
		cmocka_unit_test(test_fields_beyond_the_record),
		cmocka_unit_test(test_no_format),
		cmocka_unit_test(test_hostile_print_formats),
		cmocka_unit_test(test_printing_goes_on_after_a_crash),
		cmocka_unit_test(test_damaged_formats),
		cmocka_unit_test(test_damaged_chunks),
		cmocka_unit_test(test_short_record_is_refused),
		cmocka_unit_test(test_spellings),
	};

	return cmocka_run_group_tests_name("tracepoints", tests, NULL, NULL);
}
