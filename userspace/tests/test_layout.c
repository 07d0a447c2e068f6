// SPDX-License-Identifier: GPL-2.0
/* Folding the loops of a tree, and fitting lines to a width. */
#include <assert.h>

#include "base/array.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "tests/types.h"
#include "views/layout.h"
#include "views/marks.h"
#include "views/ranges.h"
#include "views/shorten.h"
#include "views/text_width.h"

/* The marks, as they are written inside a string. */
#define VARIES		"\x13"
#define NAME(text)	"\x14" text "\x19"
#define ARGS(text)	"\x15(" text ")\x19"
#define RESULT(text)	"\x16" text "\x19"
#define TIMES(text)	"\x18" text "\x19"

static_assert(MARK_VARIES == 0x13 && MARK_END == 0x19, "the strings above spell the marks");

/* The functions are "a" to "h". "f" returns a pointer and the others an int. "h" takes an error. */
static const char names[] = "image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\nffffffff81000010 10 t b\nffffffff81000020 10 t c\n"
	"ffffffff81000030 10 t d\nffffffff81000040 10 t e\nffffffff81000050 10 t f\n"
	"ffffffff81000060 10 t g\nffffffff81000070 10 t h\n";

static const struct type t_int = INTEGER("int", 4, true);
static const struct type t_pointer = POINTER(&t_int);
static const struct piece argument = { .source = PIECE_ARGUMENT, .size = 8 };
static const struct piece word = { .source = PIECE_RETVAL, .size = 8 };
static const struct slot n[] = { { "n", &t_int, &argument, 1, NULL } };
static const struct slot error[] = { { "error", &t_int, &argument, 1, NULL } };

static struct view_options options;
static struct kft_event events[32768];
static u64 arguments[ARRAY_SIZE(events)];
static size_t count;
static char *text;

static const struct signature *function(struct signatures *self, const struct symbol *symbol)
{
	static const struct signature gives[] = {
		{ n, 1, .result = { NULL, &t_int, &word, 1, NULL } },
		{ n, 1, .result = { NULL, &t_pointer, &word, 1, NULL } },
		{ error, 1, .result = { NULL, &t_int, &word, 1, NULL } },
	};

	return &gives[*symbol->name == 'h' ? 2 : *symbol->name == 'f'];
}

static void release(struct signatures *self)
{
}

/* Each event comes a nanosecond after the one before. */
static struct kft_event *add_event(struct kft_event event)
{
	assert_true(count < ARRAY_SIZE(events));
	event.ns = count + 1;
	events[count] = event;
	return &events[count++];
}

/*
 * Adds the events of a script. "a1(b c)=2" is a call of a(n=1) that calls two functions and returns
 * 2. A call that lacks its ")" stays open. "!" is a marker, "#" a log line and "~" a gap. "T9" and
 * "C1" change the task and the CPU.
 */
static const char *play(const char *at, struct kft_event *state)
{
	while (*at && *at != ')') {
		char what = *at++, *end;
		long number = *at == ' ' ? 0 : strtol(at, &end, 0);
		struct kft_event event = *state, *entry;

		at = *at == ' ' ? at : end;
		if (what == 'T' || what == 'C') {
			*(what == 'T' ? &state->tid : &state->cpu) = (u32)number;
		} else if (strchr("!#~", what)) {
			event.type = what == '!' ? KFT_REC_MARKER :
				     what == '#' ? KFT_REC_LOG : KFT_REC_LOST;
			event.text = "hello";
			event.text_size = 5;
			event.causes = 1 << KFT_LOST_SHED;
			add_event(event);
		} else if (what != ' ') {
			arguments[count] = (u64)number;
			event.type = KFT_REC_CALL;
			event.call = KFT_CALL_RETURNS;
			event.func = TEXT_BASE + 16 * (u64)(what - 'a');
			event.stamp = count;
			event.args = (const u8 *)&arguments[count];
			event.nr_args = 1;
			entry = add_event(event);
			if (*at == '(') {
				state->depth++;
				at = play(at + 1, state);
				state->depth--;
				if (*at++ != ')')
					return at - 1;
			}
			event = (struct kft_event){
				.type = KFT_REC_EXIT, .stamp = entry->stamp, .tid = state->tid,
				.cpu = state->cpu, .depth = state->depth, .func = entry->func,
				.duration_ns = count + 1 - entry->ns,
			};
			if (*at == '=') {
				event.retval = strtoull(at + 1, &end, 0);
				at = end;
			}
			add_event(event);
		}
	}
	return at;
}

/* Prints the tree of @script. Returns what follows the columns of each line but the remarks. */
static const char *print(const char *script)
{
	static struct signatures signatures = { .function = function, .release = release };
	struct source *source = blocks_source(NULL, 0, names);
	int fd = scratch_open();
	struct writer *out = writer_open(fd), *in = layout_open(&options, out);
	static char *got;
	char *at;

	count = 0;
	play(script, &(struct kft_event){ .tid = 8 });
	source->signatures = &signatures;
	source->info.graph = true;
	events_add_stream(source, events, count);
	view_tree(source, &options, in);
	layout_close(&options, in);
	writer_close(out);
	source_close(source);
	free(text);
	text = scratch_close(fd);
	got = xrealloc(got, 1, strlen(text) + 1);
	at = got;
	for (const char *line = text; *line; line = strchr(line, '\n') + 1) {
		size_t size = strcspn(line, "\n") + 1;
		const char *bar = memrchr(line, '|', size), *start = bar ? bar + 3 : line;

		if (*line != '#')
			at = mempcpy(at, start, (size_t)(line + size - start));
	}
	*at = 0;
	return got;
}

#define check(script, want)	assert_string_equal(print(script), want)

static size_t occurrences(const char *in, const char *part)
{
	size_t found = 0;

	for (; (in = strstr(in, part)); in++)
		found++;
	return found;
}

static int reset(void **state)
{
	options = (struct view_options){ .fold = true, .loops = true };
	return 0;
}

static void a_loop_has_its_count_and_ranges(void **state)
{
	assert_contains(print("a(b1 b1) a(b1 b3 b2)"), "  b(n=1..3) = 0 /* 2..3 times");
	check("a1(b5=7)=1 a3(b-2=7)=1 a2(b4=7 b6=7)=9",
	      "a(n=1..3) = 1 or 9 /* 3 times, 3 ns..5 ns */\n"
	      "  b(n=-2 or 4..6) = 7 /* 1..2 times, 1 ns..1 ns */\n");
	assert_contains(text, "|   0.011 us    |  a(");
	assert_contains(text, "|   0.004 us    |    b(");
	assert_contains(text, "\n# Calls folded into other lines: 5. --no-fold shows them all.\n");
}

static void a_tree_without_loops_is_as_it_was(void **state)
{
	char *plain __free(free) = NULL;

	options.loops = false;
	print("a1(b2(c d=-5)=-5 ! f) T9 g(#) e(");
	plain = xstrdup(text);
	options.loops = true;
	print("a1(b2(c d=-5)=-5 ! f) T9 g(#) e(");
	assert_string_equal(text, plain);
}

static void a_loop_can_have_several_calls(void **state)
{
	check("a(b1 c1(d) b2 c2(d) b3 c3(d) b4)",
	      "a(n=0) {\n"
	      "  /* 3 times: */\n"
	      "    b(n=1..3) = 0 /* 1 ns..1 ns */\n"
	      "    c(n=1..3) = 0 /* 3 ns..3 ns */\n"
	      "      d(n=0) = 0 /* 1 ns..1 ns */\n"
	      "  b(n=4); /* = 0 */\n"
	      "} /* a = 0 */\n");
	assert_contains(text, "0.012 us    |    /* 3 times: */");
}

static void inner_loops_may_differ_in_length(void **state)
{
	check("a b1 b2 a b3 b4 b5 b6 a b7",
	      "/* 3 times: */\n"
	      "  a(n=0) = 0 /* 1 ns..1 ns */\n"
	      "  b(n=1..7) = 0 /* 1..4 times, 1 ns..1 ns */\n");
	check("a b c b c b c a b c b c b c b c b9 c d",
	      "/* 2 times: */\n"
	      "  a(n=0) = 0 /* 1 ns..1 ns */\n"
	      "  /* 3..5 times: */\n"
	      "    b(n=0 or 9) = 0 /* 1 ns..1 ns */\n"
	      "    c(n=0) = 0 /* 1 ns..1 ns */\n"
	      "d(n=0); /* = 0 */\n");
}

static void other_calls_are_another_shape(void **state)
{
	assert_int_equal(occurrences(print("a(b) a(c) a a(b(c))"), "times"), 0);
	assert_int_equal(occurrences(print("a T9 a T10 a"), "times"), 0);
	check("a C1 a", "a(n=0) = 0 /* 2 times, 1 ns..1 ns */\n");
	assert_contains(text, "\n  *) ");
	print("C0 a C1 b C0 a C1 b");
	assert_contains(text, "\n  *)            -8            |   0.004 us    |  /* 2 times: */");
}

static void a_failure_is_never_folded_with_success(void **state)
{
	check("a(b) a(b) a(b7=-5) a(b) a1=-11 a2=-11 a=-12",
	      "a(n=0) = 0 /* 2 times, 3 ns..3 ns */\n"
	      "  b(n=0) = 0 /* 1 ns..1 ns */\n"
	      "a(n=0) {\n  b(n=7); /* = -EIO (-5) */\n} /* a = 0 */\n"
	      "a(n=0) {\n  b(n=0); /* = 0 */\n} /* a = 0 */\n"
	      "a(n=1 or 2) = -EAGAIN (-11) /* 2 times, 1 ns..1 ns */\n"
	      "a(n=0); /* = -ENOMEM (-12) */\n");
	check("f=0xffff888000000010 f=0xffff888000000050 f=0xffff888000000020 f",
	      "f(n=0) = 0xffff888000000010..+0x40 /* 3 times, 1 ns..1 ns */\n"
	      "f(n=0); /* = NULL */\n");
}

static void an_error_in_an_argument_is_a_failure(void **state)
{
	check("h h h-5 h-5 h-12 h(b) h-5(b)",
	      "h(error=0) = 0 /* 2 times, 1 ns..1 ns */\n"
	      "h(error=-5) = 0 /* 2 times, 1 ns..1 ns */\n"
	      "h(error=-12); /* = 0 */\n"
	      "h(error=0) {\n  b(n=0); /* = 0 */\n} /* h = 0 */\n"
	      "h(error=-5) {\n  b(n=0); /* = 0 */\n} /* h = 0 */\n");
	assert_contains(print("a(b h) g a(b h-5) a(b h-5)"), "\n  h(error=-5) = 0 ");
}

static void no_other_line_is_folded(void **state)
{
	const char *got = print("a(b !) a(b !) a(b !)");

	assert_int_equal(occurrences(got, "tracing_mark_write: hello"), 3);
	assert_int_equal(occurrences(got, "} /* a = 0 */"), 3);
	assert_int_equal(occurrences(print("a(#) a(#) a(#)"), "hello"), 3);
	got = print("a(b) a(b) a(b ~) a(b) a(b)");
	assert_int_equal(occurrences(got, "events were lost about here"), 1);
	assert_int_equal(occurrences(got, "[LOST"), 1);
	assert_int_equal(occurrences(got, "2 times"), 2);
	check("a(b) a(b) a(b b(",
	      "a(n=0) = 0 /* 2 times, 3 ns..3 ns */\n"
	      "  b(n=0) = 0 /* 1 ns..1 ns */\n"
	      "a(n=0) {\n"
	      "  b(n=0); /* = 0 */\n"
	      "  b(n=0); /* no return recorded */\n"
	      "} /* a: no return recorded */\n");
}

static void callees_that_were_listed_are_referred_to(void **state)
{
	assert_contains(print("a(b c d e g) g a(b c d e g) a(b c d e g)"),
			"\na(n=0) = 0 /* 2 times, as above, 11 ns..11 ns */\n");
	assert_contains(text, "# \"as above\": ");
	assert_contains(text, "other lines: 11. ");
	assert_contains(print("a(b c d e g) a(b c f e g) a(b c f e g)"),
			"a(n=0) = 0 /* 2 times, first 2 as above, 11 ns..11 ns */\n"
			"  f(n=0) = NULL /* 1 ns..1 ns */\n"
			"  /* 2 as above, from e */\n");
	/* Fewer callees are not the same callees, and later ones are not the first. */
	assert_contains(print("a(b c d) a(b c) a(b c)"), "*/\n  /* 2 as above, from b */\n");
	assert_contains(print("a(b c d) a(c d e) a(c d e)"), "*/\n  /* 2 as above, from c */\n");
}

static void references_leave_what_matters(void **state)
{
	static const char *const scripts[] = {
		"a(b c d) g a(b c d)",			/* a few calls with their own values */
		"a(b c=-5) g a(b c=-5) a(b c=-5)",
		"a(b c) a(d !) a(b c) a(b c)",		/* the last list above is another */
		"a(b c) a(d a(e g)) g a(b c) a(b c)",
	};

	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
		assert_int_equal(occurrences(print(scripts[i]), "as above"), 0);
	assert_contains(print("a(b(c d e) c(d e g) d(e g)) g a1(b(c d e) c(d e g) d(e g))"),
			"\na(n=1) = 0 /* as above */\n");
}

static void a_long_loop_is_not_held(void **state)
{
	struct bytes script __cleanup(bytes_free) = { 0 };

	for (int i = 0; i < 5000; i++)
		bytes_printf(&script, "a%d(b) c ", i);
	options.held_max = 4096;
	check((char *)script.data,
	      "/* 5000 times: */\n"
	      "  a(n=0..4999) = 0 /* 3 ns..3 ns */\n"
	      "    b(n=0) = 0 /* 1 ns..1 ns */\n"
	      "  c(n=0) = 0 /* 1 ns..1 ns */\n");
}

static size_t add_random_calls(struct bytes *script, unsigned int *seed, int depth)
{
	size_t calls = 0;

	for (int left = depth ? rand_r(seed) % 6 : 40; left--; calls++) {
		bytes_printf(script, " %c%d", 'a' + rand_r(seed) % 2, rand_r(seed) % 3);
		if (depth < 3 && rand_r(seed) % 3 == 0) {
			bytes_printf(script, "(");
			calls += add_random_calls(script, seed, depth + 1);
			bytes_printf(script, ")");
		}
		if (rand_r(seed) % 50 == 0)
			bytes_printf(script, " e%zu=-5 !", script->size);
	}
	return calls;
}

static void every_call_is_shown_or_counted(void **state)
{
	for (unsigned int round = 0, seed = 1; round < 300; round++) {
		struct bytes script __cleanup(bytes_free) = { 0 };
		size_t calls = add_random_calls(&script, &seed, 0);
		size_t failures = occurrences((char *)script.data, "=-5");
		const char *got, *remark;

		options.held_max = round % 3 ? 0 : 3000;
		got = print((char *)script.data);
		remark = strstr(text, "other lines: ");
		assert_non_null(remark);
		assert_int_equal(occurrences(got, "(n=") + strtoul(strchr(remark, ':') + 1, NULL, 10),
				 calls + failures);
		assert_int_equal(occurrences(got, "-EIO"), failures);
		assert_int_equal(occurrences(got, "hello"), failures);
	}
}

static void a_deep_tree_keeps_its_levels(void **state)
{
	struct bytes script __cleanup(bytes_free) = { 0 };

	for (int i = 0; i < 600; i++)
		bytes_printf(&script, i < 300 ? "a(" : ")");
	options.width = 80;
	print((char *)script.data);
	assert_int_equal(occurrences(text, "a(n=0)"), 300);
	assert_int_equal(occurrences(text, "} /* a = 0 */"), 299);
	assert_contains(text, " 299> a(n=0); /* = 0 */\n");
}

static void arguments_can_be_hidden(void **state)
{
	options = (struct view_options){ .fold = true, .no_args = true };
	check("a1(b1 b2 b3=4)", "a() {\n  b(); /* = 0 */ /* 2 times */\n  b(); /* = 4 */\n} /* a = 0 */\n");
}

static void a_narrow_tree_names_each_task_once(void **state)
{
	options.width = 80;
	print("a(b) c T9 d");
	assert_contains(text, "# <...>-8:\n"
			"  0)              | a(n=0) {\n"
			"  0)   0.001 us   |  b(n=0); /* = 0 */\n"
			"  0)   0.003 us   | } /* a = 0 */\n"
			"  0)   0.001 us   | c(n=0); /* = 0 */\n"
			"# <...>-9:\n");
}

/* Returns what stands for the @texts, which end with NULL, or "" if their shapes differ. */
static const char *merged(const char *const *texts)
{
	static char got[256];
	struct writer out = writer_on(got, sizeof(got));
	struct ranged_text all, one;
	u64 shape = ranged_init(&all, *texts, strlen(*texts));
	bool alike = true;

	while (*++texts) {
		alike &= ranged_init(&one, *texts, strlen(*texts)) == shape;
		ranged_merge(&all, &one);
		ranged_free(&one);
	}
	if (alike)
		put_ranged(&out, &all);
	put_char(&out, 0);
	ranged_free(&all);
	return got;
}

#define check_merged(want, ...) \
	assert_string_equal(merged((const char *[]){ __VA_ARGS__, NULL }), want)

static void values_of_each_kind_have_a_range(void **state)
{
	check_merged(ARGS("n=" VARIES "9..0x1000"), ARGS("n=10"), ARGS("n=0x1000"), ARGS("n=9"));
	check_merged(RESULT(VARIES "-9223372036854775808 or 0xffffffffffffffff"),
		     RESULT("0xffffffffffffffff"), RESULT("-9223372036854775808"));
	check_merged(ARGS("p=" VARIES "0x10 or NULL or ?"), ARGS("p=NULL"), ARGS("p=0x10"),
		     ARGS("p=?"));
	check_merged(RESULT(VARIES "A or B|C or D or E or others"), RESULT("A"), RESULT("B|C"),
		     RESULT("A"), RESULT("D"), RESULT("E"), RESULT("F"));
	check_merged(ARGS("r={a=1, b=[" VARIES "2 or 4, 3]}"), ARGS("r={a=1, b=[2, 3]}"),
		     ARGS("r={a=1, b=[4, 3]}"));
	check_merged(ARGS("s=" VARIES "\"1, x=2)\" or \"3\"..."), ARGS("s=\"1, x=2)\""),
		     ARGS("s=\"3\"..."));
	check_merged(ARGS("m=" VARIES "0x[10 20] or 0x[30]"), ARGS("m=0x[10 20]"), ARGS("m=0x[30]"));
	check_merged(ARGS("n=" VARIES "0 or 3"), ARGS("n=3"), ARGS("n=0"), ARGS("n=3"));
	check_merged(RESULT(VARIES "0x0 or 0xffff888000000010 or 0xffff888000000050"),
		     RESULT("0xffff888000000050"), RESULT("0x0"), RESULT("0xffff888000000010"));
	check_merged("", ARGS("a=1"), ARGS("b=1"));
	check_merged("", ARGS("a=[1]"), ARGS("a=[1, 2]"));
	check_merged("", ARGS("a=1") " /* x.c:10 */", ARGS("a=1") " /* x.c:12 */");
}

/* Returns what is printed for @line at a @width, without the remarks. */
static const char *fitted(const char *line, unsigned int width)
{
	struct view_options narrow = { .width = width };
	int fd = scratch_open();
	struct writer *out = writer_open(fd), *in = layout_open(&narrow, out);

	writer_printf(in, "%s\n", line);
	layout_close(&narrow, in);
	writer_close(out);
	free(text);
	text = scratch_close(fd);
	*strchrnul(text, '#') = 0;
	return text;
}

static const char *shortened(const char *line, int room)
{
	struct bytes buffer __cleanup(bytes_free) = { 0 };
	struct shortened cut = shorten_line(&buffer, line, line + strlen(line), room);
	static char got[512];
	char *to = got;

	assert_true(text_width(cut.at, cut.end) <= cut.width);
	for (; cut.at < cut.end; cut.at++) {
		*to = *cut.at;
		to += !is_mark(*cut.at);
	}
	*to = 0;
	return got;
}

static void arguments_go_before_results_and_names(void **state)
{
	static const char line[] = NAME("driver_do_the_thing")
		ARGS("dev=0xffff888000000010, flags=3, cmd=DO_THING, i=" VARIES "0..9") " = "
		RESULT("{first=1000, second=2000, third=3000}") " /* 10 times"
		TIMES(", 1 ns..2 ns") " */";
	static const struct {
		int room;
		const char *want;
	} steps[] = {
		{ 143, "driver_do_the_thing(dev=0xffff888000000010, flags=3, cmd=DO_THING, i=0..9) = {first=1000, second=2000, third=3000} /* 10 times, 1 ns..2 ns */" },
		{ 125, "driver_do_the_thing(..., flags=3, cmd=DO_THING, i=0..9) = {first=1000, second=2000, third=3000} /* 10 times, 1 ns..2 ns */" },
		{ 115, "driver_do_the_thing(..., cmd=DO_THING, i=0..9) = {first=1000, second=2000, third=3000} /* 10 times, 1 ns..2 ns */" },
		{ 90, "driver_do_the_thing(..., i=0..9) = {first=1000, second=2000, third=3000} /* 10 times */" },
		{ 75, "driver_do_the_thing(...) = {first=1000, second=2000, ... /* 10 times */" },
		{ 54, "...do_the_thing(...) = {first=1000, ... /* 10 times */" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		assert_string_equal(shortened(line, steps[i].room), steps[i].want);
	assert_string_equal(shortened(NAME("find_it") "() = " RESULT("0xffff888000000010"), 25),
			    "find_it() = 0xffff...");
}

static void no_character_or_escape_is_cut(void **state)
{
	static const char line[] = "\033[1m" NAME("f") "\033[m" ARGS("s=\"ab, 日本語\\x0a\\\\é日本語\"");

	assert_int_equal(text_width(line, line + strlen(line)), 30);
	assert_string_equal(shortened(line, 29), "\033[1mf\033[m(s=\"ab, 日本語\\x0a\\\\é日...)");
	assert_string_equal(shortened(line, 27), "\033[1mf\033[m(s=\"ab, 日本語\\x0a\\\\é...)");
	assert_string_equal(shortened(line, 24), "\033[1mf\033[m(s=\"ab, 日本語\\x0a...)");
	assert_string_equal(shortened(line, 22), "\033[1mf\033[m(s=\"ab, 日本語...)");
	assert_string_equal(shortened(line, 18), "\033[1mf\033[m(s=\"ab, 日本...)");
	assert_string_equal(shortened(line, 10), "\033[1mf\033[m(...)");
}

static void other_text_continues_on_the_next_line(void **state)
{
	assert_string_equal(fitted("log: a line of the kernel's log is never cut, however long it may be",
				   60),
			    "log: a line of the kernel's log is never cut, however long\n    it may be\n");
	assert_string_equal(fitted("x語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語", 60),
			    "x語語語語語語語語語語語語語語語語語語語語語語語語語語語語語\n    語語\n");
}

#define TEST(name)	cmocka_unit_test_setup(name, reset)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_loop_has_its_count_and_ranges),
		TEST(a_tree_without_loops_is_as_it_was),
		TEST(a_loop_can_have_several_calls),
		TEST(inner_loops_may_differ_in_length),
		TEST(other_calls_are_another_shape),
		TEST(a_failure_is_never_folded_with_success),
		TEST(an_error_in_an_argument_is_a_failure),
		TEST(no_other_line_is_folded),
		TEST(callees_that_were_listed_are_referred_to),
		TEST(references_leave_what_matters),
		TEST(a_long_loop_is_not_held),
		TEST(every_call_is_shown_or_counted),
		TEST(a_deep_tree_keeps_its_levels),
		TEST(arguments_can_be_hidden),
		TEST(a_narrow_tree_names_each_task_once),
		TEST(values_of_each_kind_have_a_range),
		TEST(arguments_go_before_results_and_names),
		TEST(no_character_or_escape_is_cut),
		TEST(other_text_continues_on_the_next_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
