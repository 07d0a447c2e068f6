// SPDX-License-Identifier: GPL-2.0
/*
 * The comparison of two runs, each written as a script:
 *
 *	a	a call of int a(long n); there are functions up to z
 *	a5	with the argument 5, which may also be negative or in hex
 *	a(b c)	with callees; without its ")" the call never returns
 *	a=-5	with a result, which follows any callees
 *	@9	the rest is done by task 9; @0 is an interrupt
 *	~	events are lost here
 *	>1 [1 ]	hand-off 1 is queued, its run begins, and the run ends
 *
 * p() takes and returns a pointer, r() has no types, s() takes a struct, t() takes a time, and
 * v() an address.
 * "A" is a.isra.0, "P" is a.part.0, and "I" is irq_exit_rcu.
 */
#include "calls/diff_plan.h"
#include "commands/select.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "tests/types.h"
#include "views/diff.h"

#define DEPTH_MAX	40000
#define TASKS		10

static const struct type i32 = INTEGER("int", 4, true), i64 = INTEGER("long", 8, true);
static const struct type pointer = POINTER(&i32);
static const struct type span = STRUCT("span", 8, 4, { "first", &i32, 0, 0 }, { "pid", &i32, 32, 0 });

struct script {
	struct kft_event *events;
	size_t count;
	struct pool pool;
	u32 tid;
	u64 open[TASKS][DEPTH_MAX];	/* the numbers of the events that began the open calls */
	u16 depth[TASKS];
	u64 run[TASKS];
};

static struct script scripts[2];
static struct signature *signatures[26];
static struct selection selection;
static struct diff diff;
static bool flat, filtered;
static u64 uptime_ns;
static u64 boot;			/* what the addresses of BAD's functions are moved by */
static struct bytes summary, text, json;

static struct kft_event *add(struct script *script, u16 type)
{
	array_add(script->events, script->count, (struct kft_event){
		.ns = uptime_ns + 10 * script->count, .type = type, .comm = "t",
		.tid = 100 + script->tid, .pid = 100 + script->tid,
		.depth = script->depth[script->tid],
		.state = script->tid ? 0 : KFT_STATE_HARDIRQ,
		.call = script->tid ? 0 : 2 << KFT_CALL_LEVEL_SHIFT,
	});
	return &script->events[script->count - 1];
}

static u64 take_number(const char **at)
{
	return isdigit(**at) || **at == '-' ? strtoull(*at, (char **)at, 0) : 0;
}

static void leave(struct script *script, const char **at)
{
	u16 depth = --script->depth[script->tid];
	struct kft_event call = script->events[script->open[script->tid][depth]];
	u64 result = **at == '=' ? (++*at, take_number(at)) : 0;
	struct kft_event *exit = flat ? NULL : add(script, KFT_REC_EXIT);

	if (!exit)
		return;
	exit->func = call.func;
	exit->stamp = call.stamp;
	exit->duration_ns = exit->ns - call.ns;
	exit->retval = result;
}

static void enter(struct script *script, char name, const char **at)
{
	struct kft_event *call = add(script, flat ? KFT_REC_ENTRY : KFT_REC_CALL);
	u64 *argument = pool_alloc(&script->pool, 1, sizeof(*argument));

	*argument = take_number(at);
	call->func = TEXT_BASE + (script == &scripts[BAD] ? boot : 0) + 16 * (name - 'A');
	call->args = (const u8 *)argument;
	call->nr_args = 1;
	call->call |= KFT_CALL_RETURNS;
	call->stamp = STAMP(script->count, 0);
	script->open[script->tid][script->depth[script->tid]++] = script->count - 1;
	if (**at == '(')
		++*at;
	else
		leave(script, at);
}

static void hand_off(struct script *script, u8 what, u64 id)
{
	struct kft_handoff *step = pool_alloc(&script->pool, 1, sizeof(*step));
	struct kft_event *event = add(script, KFT_REC_HANDOFF);

	*step = (struct kft_handoff){ .id = id, .what = what, .via = KFT_VIA_WORKQUEUE };
	script->run[script->tid] = what == KFT_HANDOFF_START ? id : script->run[script->tid];
	event->func = TEXT_BASE + (script == &scripts[BAD] ? boot : 0) + 16 * ('w' - 'A');
	event->body = (const u8 *)step;
	event->body_size = sizeof(*step);
}

static void parse(struct script *script, const char *at)
{
	script->tid = 1;
	while (*at) {
		char c = *at++;

		if (isalpha(c)) {
			enter(script, c, &at);
		} else if (c == ')') {
			leave(script, &at);
		} else if (c == '@') {
			script->tid = take_number(&at);
		} else if (c == '>' || c == '[') {
			hand_off(script, c == '>' ? KFT_HANDOFF_QUEUE : KFT_HANDOFF_START,
				 take_number(&at));
		} else if (c == ']') {
			hand_off(script, KFT_HANDOFF_END, script->run[script->tid]);
		} else if (c == '~') {
			struct kft_event *gap = add(script, KFT_REC_LOST);

			gap->until_ns = gap->ns + 5;
			gap->count = 1;
			gap->causes = 1 << KFT_LOST_FULL;
		}
	}
}

static const struct signature *signature_of(struct signatures *self, const struct symbol *symbol)
{
	int letter = *symbol->name - 'a';
	const struct type *type = *symbol->name == 'p' ? &pointer :
				  *symbol->name == 's' ? &span : &i64;
	const char *name = *symbol->name == 't' ? "start_ns" : *symbol->name == 'v' ? "addr" : "n";
	struct parameter parameter = { name, .type = type };
	struct prototype prototype = {
		"f", type == &pointer ? type : &i32, &parameter, .nr_parameters = 1,
	};

	if (letter != 'r' - 'a' && !signatures[letter])
		signatures[letter] = signature_new(&prototype, ARCH_X86_64);
	return signatures[letter];
}

static void keep(struct signatures *self)
{
}

static void open_run(int side)
{
	static struct signatures types = { .function = signature_of, .release = keep };
	struct bytes names __cleanup(bytes_free) = { 0 };
	struct diff_run *run = &diff.trees.runs[side];

	bytes_printf(&names, "image 0 vmlinux 0 0 0 -\n");
	for (char c = 'A'; c <= 'z'; c++) {
		const char *other = c == 'A' ? "a.isra.0" : c == 'P' ? "a.part.0" :
				    c == 'I' ? "irq_exit_rcu" : NULL;

		if (other || islower(c))
			bytes_printf(&names, "%llx 10 t %s\n", TEXT_BASE + side * boot + 16 * (c - 'A'),
				     other ?: (char[]){ c, 0 });
	}
	if (run->source)
		source_close(run->source);
	run->path = side == GOOD ? "good" : "bad";
	run->filters_tasks = filtered;
	run->source = blocks_source(NULL, 0, (const char *)names.data);
	run->source->signatures = &types;
	run->source->info.graph = !flat;
	events_add_stream(run->source, scripts[side].events, scripts[side].count);
}

static void summarize(void)
{
	static const char *const kinds[] = {
		"argument", "result", "open", "extra", "missing", "other", "loop", "register",
		"interrupt", "hidden",
	};

	summary.size = 0;
	bytes_printf(&summary, "%s", "");
	for (const struct difference *at = diff.kept; at < diff.kept + diff.nr_kept; at++) {
		int side = !!at->count[BAD];
		struct shown_node node = shown_child(&diff, at->parent, side, at->first[side]);

		bytes_printf(&summary, "%s%s %s", summary.size ? ", " : "", kinds[at->kind], node.label);
		if (node.entry->nr_args && kft_word64(node.entry->args, 0) - 1 < 1000000)
			bytes_printf(&summary, "%llu", kft_word64(node.entry->args, 0));
		bytes_printf(&summary, "%s", at->shown & SHOWN_FAILURE ? "!" : "");
	}
	for (size_t i = 0; i < diff.tallies.count; i++) {
		const struct tally *tally = diff.tallies.items[i].value;

		if (diff_kind_counts(&diff, tally->kind))
			continue;
		bytes_printf(&summary, "%s(%s %s", summary.size ? " " : "", kinds[tally->kind],
			     diff_name(&diff.trees.values, tally->label));
		if (tally->kind == DIFF_LOOP)
			bytes_printf(&summary, " %u %u", tally->rounds[GOOD], tally->rounds[BAD]);
		bytes_printf(&summary, ")");
	}
}

static void print_views(void)
{
	struct writer *out;

	text.size = 0;
	json.size = 0;
	out = writer_open_bytes(&text);
	view_diff_text(&diff, false, out);
	put_char(out, 0);
	writer_close(out);
	out = writer_open_bytes(&json);
	view_diff_json(&diff, out);
	put_char(out, 0);
	writer_close(out);
}

/* Lists the differences that are shown, with "!" for a failure, and then the notes in brackets. */
static const char *compare(const char *good, const char *bad)
{
	diff.wanted = diff.wanted ?: ~0ULL;
	diff.trees.selection = &selection;
	diff.trees.flat = flat;
	for (int side = GOOD; side <= BAD; side++) {
		parse(&scripts[side], side == GOOD ? good : bad);
		open_run(side);
		diff_tree_read(&diff.trees, side);
	}
	diff_compare(&diff);
	for (int side = GOOD; side <= BAD; side++) {
		open_run(side);
		assert_true(diff_tree_find_spots(&diff.trees, side));
	}
	diff_choose(&diff);
	assert_int_equal(!diff.total, !diff.nr_kept);
	summarize();
	print_views();
	for (int side = GOOD; side <= BAD; side++) {
		source_close(diff.trees.runs[side].source);
		free(scripts[side].events);
		pool_free(&scripts[side].pool);
		scripts[side].events = NULL;
		scripts[side].count = 0;
		scripts[side].pool = (struct pool){ 0 };
		memset(scripts[side].depth, 0, sizeof(scripts[side].depth));
	}
	diff_free(&diff);
	selection_free(&selection);
	diff = (struct diff){ 0 };
	selection = (struct selection){ 0 };
	return (const char *)summary.data;
}

#define check(good, bad, want)	assert_string_equal(compare(good, bad), want)

static int reset(void **state)
{
	flat = false;
	filtered = false;
	boot = 0x200000;
	uptime_ns = 1000;
	return 0;
}

static void diff_finds_each_kind(void **state)
{
	check("a(b1 c) d", "a(b1 c) d", "");
	check("a(b1 c) d", "a(b2 c) d", "argument b2");
	check("a(b c=1) d", "a(b c=2) d", "result c");
	check("a(b c) d", "a(b e c) d", "extra e");
	check("a(b e c) d", "a(b c) d", "missing e");
	check("a(b e c) d", "a(b f c) d", "other f");
	check("a(b c)", "a(b c c)", "extra c");
	check("a(b1 b2 b3)", "a(b1 b9 b2 b3)", "extra b9");
	check("a(b1 b2 b3 b4)", "a(b1 b3 b4)", "missing b2");
	check("a(b c d e f g)", "a(b x c y e f g)", "extra x, other y");
	check("a1(b(c=1)=1)", "a2(b(c=2)=2)", "argument a2, result c, result b");
}

static void diff_prints_the_path(void **state)
{
	compare("a1(b c d e(f3=1 g)=0)", "a1(b c d e(f3=-5 h)=-5)");
	assert_contains((char *)text.data,
			"The runs first part at another result of f\n"
			"a failure that only BAD has begins here\n"
			"$retval is 1 in GOOD and -EIO (-5) in BAD\n"
			"in t-101, request 1, 90 ns into BAD\n\n"
			"  a(n=1) {\n"
			"    e(n=0) { /* = -EIO (-5), but in GOOD 0 */\n"
			"-     f(n=3) = 1\n"
			"+     f(n=3) = -EIO (-5)\n");
	assert_contains((char *)json.data, "\"values\":[{\"name\":\"$retval\",\"good\":1,\"bad\":-5}]");
	assert_contains((char *)json.data, "\"func\":\"f\",\"module\":null,\"call\":6,");
	assert_contains((char *)json.data, "{\"type\":\"summary\",\"differences\":3,");
}

static void diff_passes_over_what_always_changes(void **state)
{
	check("p0xffff888001000000=0xffff888002000000", "p0xffff9aa001000040=0x7f0012345000", "");
	check("a0x7ffd12345678 a0xffffffffc0001000", "a0x55aa12345678 a0xffff888000001000", "");
	check("r0xffff888001000000=0x7ffd12345678", "r0xffff9aa001000040=0x7ffe12345678", "");
	check("t100 t200", "t0 t300", "");
	check("s0x500000001", "s0x600000001", "");
	check("@1 a101", "@2 a102", "");
	check("a(b I(c) d)", "a(b d I(e))", "");
	check("a1(b c)", "A1(P1(b c))", "");

	check("p0xffff888001000000", "p0", "argument p");
	check("p=0xffff888001000000", "p=-12", "result p!");
	check("p=-2", "p=-12", "result p!");
	check("a0x7ffd12345678", "a0", "argument a");
	check("a0x100000000", "a0x200000000", "argument a");
	check("t100", "t-1", "argument t");
	check("s0x500000001", "s0x500000002", "argument s");
	assert_contains((char *)text.data, "n.first is 1 in GOOD and 2 in BAD");
	check("@1 a101", "@2 a101", "");
	check("@1 a101", "@2 a7", "argument a7");
}

static void diff_takes_no_mask_or_size_for_an_address_or_a_time(void **state)
{
	check("a0xffffffffffff", "a0x7fffffffffff", "argument a");
	check("a0xffffffff00000000", "a0xffff000000000000", "argument a");
	check("v0x10", "v0x14", "argument v20");
	check("v0x10000", "v0x14000", "");
	uptime_ns = 4000000000;
	check("a0x100000000", "a0x200000000", "argument a");
	check("a4000000001", "a4000000007", "");
}

static void diff_names_what_it_passed_over(void **state)
{
	check("t0", "t1", "");
	assert_contains((char *)text.data, "(see --compare):\n  start_ns\n");
	check("t1 t4", "t2 t3", "");
	assert_contains((char *)text.data, "(see --compare):\n  start_ns\n");
	check("t1 t4", "t1 t4", "");
	assert_null(strstr((char *)text.data, "start_ns"));
}

static void diff_guesses_by_names(void **state)
{
	static const struct type ktime = { TYPE_TYPEDEF, "ktime_t", .size = 8, .target = &i64 };
	static const struct {
		const char *name;
		u64 size;
		bool is_result;
		enum guess want;
	} cases[] = {
		{ "params.dmaAddr", 8, false, GUESS_ADDRESS },
		{ "addr", 4, false, GUESS_NONE },
		{ "max_addr", 8, false, GUESS_NONE },
		{ "start_pfn", 8, false, GUESS_NONZERO },
		{ "dma_mask", 8, false, GUESS_REFUSED },
		{ "stamp", 4, false, GUESS_VARIES },
		{ "commit_time_ms", 4, false, GUESS_VARIES },
		{ "timeout_ms", 4, false, GUESS_NONE },
		{ "debounce_ms", 4, false, GUESS_NONE },
		{ "hold_ns", 1, false, GUESS_NONE },
		{ "timeout_ns", 8, false, GUESS_NONE },
		{ "qos.max_latency", 4, false, GUESS_NONE },
		{ "irq", 4, false, GUESS_VARIES },
		{ "use_irq", 4, false, GUESS_NONE },
		{ "line", 4, false, GUESS_NONE },
		{ "ktime_get_ns", 8, true, GUESS_VARIES },
		{ "generic_update_time", 4, true, GUESS_NONE },
		{ "foo_handle_irq", 4, true, GUESS_NONE },
		{ "wait_for_completion_timeout", 8, true, GUESS_NONZERO },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (guess_by_name(cases[i].name, cases[i].size, cases[i].is_result, false) !=
		    cases[i].want)
			fail_msg("wrong guess for %s", cases[i].name);
	}
	assert_int_equal(guess_by_name("line", 4, false, true), GUESS_VARIES);
	assert_int_equal(guess_by_type(&ktime, "tim"), GUESS_VARIES);
	assert_int_equal(guess_by_type(&ktime, "interval"), GUESS_NONE);
}

static void diff_doubts_registers_that_hold_leftovers(void **state)
{
	check("r1", "r2", "argument r2");
	check("r0xffff888001000000", "r0", "argument r");
	check("r1 r0x897972b5b", "r2 r0x9a0012345", "(register r)");
	check("r1 r0xffff888001000000", "r2 r0xffff888001000000", "(register r)");
	check("r=0", "r=0xffffffea", "result r!");
}

static void diff_takes_patterns(void **state)
{
	static const struct {
		const char *pattern, *want;
	} cases[] = {
		{ "n", "result a2" }, { "*", "result a2" }, { "a:n", "result a2, argument s" },
		{ "first", "argument a2, result a2" }, { "a:$retval", "argument a2, argument s" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		diff_values_add_pattern(&diff.trees.values, cases[i].pattern, true);
		check("a1=1 s0x100000001", "a2=2 s0x100000002", cases[i].want);
	}
	check("t1", "t2", "");
	assert_contains((char *)text.data, "(see --compare):\n  start_ns\n");
	diff_values_add_pattern(&diff.trees.values, "start_ns", false);
	check("t1", "t2", "argument t2");

	select_option(&selection, 'n', "b");
	check("a(b1(c) d)", "a(c b2 d)", "");
	select_option(&selection, 'g', "c");
	check("a1(b c(d1))", "a2(c(d2))", "argument d2");
	select_option(&selection, SELECT_SLOWER, "15ns");
	check("a(b1 c1(d) e)", "a(b2 f c2(d))", "argument c2");
}

static void diff_copes_with_loops(void **state)
{
	check("a(b b b c1)", "a(b b b b b c2)", "argument c2 (loop b 3 5)");
	check("a(b c b c b c d)", "a(b c b c d)", "(loop b 3 2)");
	check("a(b1 b2 b3 c)", "a(b1 b2 b3 b4 b5 c)", "(loop b 3 5)");
	check("a(b3 b2 b1 c)", "a(b5 b4 b3 b2 b1 c)", "(loop b 3 5)");
	check("a(b b b=1 c)", "a(b b b b b=1 c)", "(loop b 3 5)");
	check("a(b=1 c)", "a(b b b=1 c)", "(loop b 1 3)");
	check("b b b c b b b b b c d1", "b b b b b c b b b c d2", "argument d2 (loop b 3 5)");
	check("a1(b b) a2(b b)", "a1(b b b b) a2(b b) a3(b b b)", "(loop b 2 4) (loop a 2 3)");

	check("a(b b b c)", "a(b b b b b=-5 c)", "extra b! (loop b 3 5)");
	check("a(b b b c)", "a(b b b b7 c)", "extra b7");
	check("a(b1 b2 c)", "a(b1 b2 b3(e) c)", "extra b3");
	check("a(c)", "a(b b b c)", "extra b");
	check("b b b b b b b b", "b b b7 b b b b b", "argument b7");
	diff.loops_count = true;
	check("a(b b b c)", "a(b b b b b c)", "loop b");
	assert_contains((char *)text.data, "a loop of b, with 3 rounds in GOOD and 5 in BAD");
}

static void diff_finds_new_results_in_further_rounds(void **state)
{
	check("a(b1 b2 b3 c)", "a(b1 b2 b3 b4 b5=7 c)", "extra b5 (loop b 3 5)");
	check("a(b5=7 b4 b3 c)", "a(b4 b3 c)", "missing b5");
	check("a(b1(e) b2(e))", "a(b1(e) b2(e) b3(e=1))", "extra b3");
	check("p1=0xffff888001000000 p2=0xffff888001000000",
	      "p1=0xffff888001000000 p2=0xffff888001000000 p3=0", "extra p3");
	check("x(b=-2) a(b1 b2 b3)", "x(b=-2) a(b1 b2 b3 b4=-5)", "extra b4!");
	check("a @0 x=1 x=1", "a @0 x=1 x=1 x=0", "extra x");

	check("a(b1=10 b2=20)", "a(b1=10 b2=20 b3=30)", "(loop b 2 3)");
	check("a(b1=-2 b2 b3)", "a(b1=-2 b2 b3 b4=-2)", "(loop b 3 4)");
	check("a @0 x=1 x=1", "a @0 x=1 x=1 x=1", "(loop x 2 3)");
}

static void diff_leads_to_a_later_failure(void **state)
{
	diff.wanted = 1;
	check("a1 b2 c(d(e f)) g", "a2 b3 c(d(e=-5)=-5)=-5 g", "argument a2, result e!, missing f");
	diff.wanted = 1;
	check("a1 c(p=0xffff888001000000 f)", "a2 c(p f)=-12", "argument a2, result p!");
	diff.wanted = 1;
	check("a1 g", "a2 c(d(e=-5 f)=-5) g", "argument a2, extra c, extra e!");
	diff.wanted = 1;
	check("a1 c=-2 g", "a2 c=-2 g", "argument a2");
	diff.wanted = 1;
	check("a1 c(d(e)) g", "a2 c(d(e(", "argument a2, open e!, missing g");
	check("a(b(", "a(b(", "");
	check("a(b(", "a(b(c) d)", "(hidden c) (hidden d)");
}

static void diff_matches_tasks(void **state)
{
	check("@1 a1( @2 b2( @1 c) @2 d)", "@4 b2(d) @3 a1(c)", "");
	check("@1 a1(c1) @2 a2(c2) @3 a3(c3)", "@3 a3(c3) @1 a2(c5) @2 a1(c6)",
	      "argument c5, argument c6");
	diff.wanted = 1;
	check("@1 a b1 @2 c d1", "@1 a @2 c d2 @1 b2", "argument d2");
	check("@1 a", "@1 a @2 b", "extra t");
	check("@1 a @2 a", "@1 a @2 a @3 a", "(loop t 2 3)");
	check("a( @0 x1 @1 b) c @0 x2", "@0 x2 @1 a(b) @0 x1 @1 c", "");
	check("a @0 x(y1)", "a @0 x(y2)", "argument y2");
	check("a @0 x", "a", "missing x");
	check("a(x) @0 x", "a(x)", "missing x");
	filtered = true;
	check("a @0 x", "a", "(interrupt x)");
}

static void diff_follows_handoffs(void **state)
{
	check("a(>1) b(>2) @2 [1 w(c1) ] [2 w(c2) ]", "a(>5) b(>6) @3 [6 w(c2) ] @0 [5 w(c1) ]", "");
	check("a(>1) b @2 [1 w(c1) ]", "a(>1) b @3 [1 w(c2) ]", "argument c2");
	assert_contains((char *)text.data,
			"  a(n=0) {\n    --> workqueue w {\n      w(n=0) {\n-       c(n=1) = 0\n");
	check("a(>1) @2 [1 w ]", "a(>1)", "open workqueue w!");
	check("a(>1) @2 [1 w ]", "a", "missing workqueue w");
}

static void diff_excuses_what_a_gap_hides(void **state)
{
	check("a(b c d e1)", "a(b ~ e2)", "argument e2 (hidden c)");
	check("a(b ~ e)", "a(b c d e)", "(hidden c)");
	check("b1 b2 b3 b4 b5 b6 c1", "b1 ~ b5 b6 c2", "argument c2 (hidden b)");
	check("b1 b2 b3 b4 b5 b6", "~ b3 ~ b5 ~", "(hidden b)");
	check("a(b c d)", "a(b ~ c)", "missing d");
	assert_contains((char *)text.data, "+++ BAD  bad: 3 calls; 1 gap of 1 events");
	check("a(b c) @2 d", "a(b c) ~", "(hidden t)");
	assert_contains((char *)text.data, "\nThe runs do not part in what could be compared.\n");
	check("a(b c)", "a(b c)", "");
	assert_contains((char *)text.data, "\nThe runs do not part.\n");
}

static void diff_reads_flat_recordings(void **state)
{
	flat = true;
	check("a(b1 c) @2 d", "@3 d @4 a b1 c", "");
	check("a b c b c b c d1", "a b c b c d2", "argument d2 (loop b 3 2)");
	check("a b @0 x @1 c", "@0 x @1 a c", "missing b");
}

/* Appends @count numbers from @first on, each between @before and @after. */
static void repeat(struct bytes *script, const char *before, const char *after, u32 first,
		   u32 count)
{
	for (u32 i = first; i < first + count; i++)
		bytes_printf(script, "%s%u%s", before, i, after);
}

static void diff_aligns_large_trees(void **state)
{
	struct bytes good = { 0 }, bad = { 0 };

	repeat(&good, "a", "(", 0, DEPTH_MAX - 1);
	repeat(&bad, "a", "(", 0, DEPTH_MAX - 1);
	bytes_printf(&good, "b1");
	bytes_printf(&bad, "b2");
	check((char *)good.data, (char *)bad.data, "argument b2");
	assert_contains((char *)text.data, " more levels\n");

	good.size = 0;
	bad.size = 0;
	repeat(&good, "b", " c ", 1, 20000);
	repeat(&bad, "b", " c ", 1, 50000);
	bytes_printf(&good, "d e");
	bytes_printf(&bad, "d f");
	check((char *)good.data, (char *)bad.data, "other f (loop b 20000 50000)");
	bytes_free(&good);
	bytes_free(&bad);
}

/* Whatever else is in a list, one planted change is found where it is, and nothing besides. */
static void diff_finds_one_change_among_random_calls(void **state)
{
	unsigned int seed = 1;

	for (int round = 0; round < 600; round++) {
		static const char *const changes[][3] = {
			{ "", "z ", "extra z" }, { "z ", "", "missing z" }, { "y ", "z ", "other z" },
			{ "a1 ", "a9 ", "argument a9" }, { "a1=1 ", "a1=2 ", "result a1" },
		};
		const char *const *change = changes[round % ARRAY_SIZE(changes)];
		int count = 1 + rand_r(&seed) % 80, place = rand_r(&seed) % count;
		int names = 1 + rand_r(&seed) % 4, values = 1 + rand_r(&seed) % 3;
		struct bytes good __cleanup(bytes_free) = { 0 }, bad __cleanup(bytes_free) = { 0 };

		for (int i = 0; i < count; i++) {
			char name = 'a' + rand_r(&seed) % names;
			int value = rand_r(&seed) % values;

			bytes_printf(&good, "%c%d %s", name, value, i == place ? change[GOOD] : "");
			bytes_printf(&bad, "%c%d %s", name, value, i == place ? change[BAD] : "");
		}
		if (strcmp(compare((char *)good.data, (char *)bad.data), change[2]))
			fail_msg("'%s' for\n%s\n%s", summary.data, good.data, bad.data);
	}
}

/* In a flat list, loops inside a loop may have any lengths, and a change after them is found. */
static void diff_copes_with_random_loops(void **state)
{
	static const char *const bodies[] = { "b ", "c d ", "e f g ", "h1 i h2 " };
	unsigned int seed = 1;

	for (int round = 0; round < 600; round++) {
		int count = 1 + rand_r(&seed) % 20, kinds = rand_r(&seed) % 15 + 1;
		struct bytes runs[2] = { 0 };

		for (int side = GOOD; side <= BAD; side++) {
			for (size_t i = 0; i < count * ARRAY_SIZE(bodies); i++) {
				size_t body = i % ARRAY_SIZE(bodies);

				bytes_printf(&runs[side], "%s", body ? "" : "a ");
				for (int n = 2 + rand_r(&seed) % 9; n && kinds & 1 << body; n--)
					bytes_printf(&runs[side], "%s", bodies[body]);
			}
			bytes_printf(&runs[side], "z%d", 1 + side);
		}
		compare((char *)runs[GOOD].data, (char *)runs[BAD].data);
		if (strncmp((char *)summary.data, "argument z2", strlen("argument z2")))
			fail_msg("'%s' in round %d", summary.data, round);
		bytes_free(&runs[GOOD]);
		bytes_free(&runs[BAD]);
	}
}

/* Calls that are lost at random, from one run or from both, never part the runs. */
static void diff_never_takes_gaps_for_differences(void **state)
{
	unsigned int seed = 1;

	for (int round = 0; round < 600; round++) {
		struct bytes runs[2] = { 0 };
		int names = 1 + rand_r(&seed) % 4, values = 1 + rand_r(&seed) % 50, lost[2] = { 0 };

		for (int i = 0; i < 300; i++) {
			char name = 'a' + rand_r(&seed) % names;
			int value = rand_r(&seed) % values;

			for (int side = GOOD; side <= BAD; side++) {
				if (!lost[side] && i && (1 + round % 3) & 1 << side &&
				    !(rand_r(&seed) % 60))
					lost[side] = 1 + rand_r(&seed) % 40;
				if (lost[side])
					bytes_printf(&runs[side], "%s", --lost[side] && i < 299 ? "" : "~ ");
				else
					bytes_printf(&runs[side], "%c%d ", name, value);
			}
		}
		compare((char *)runs[GOOD].data, (char *)runs[BAD].data);
		if (!strstr((char *)text.data, "The runs do not part"))
			fail_msg("'%s' in round %d", summary.data, round);
		bytes_free(&runs[GOOD]);
		bytes_free(&runs[BAD]);
	}
}

static int finish(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		signature_free(signatures[i]);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(diff_finds_each_kind, reset),
		cmocka_unit_test_setup(diff_prints_the_path, reset),
		cmocka_unit_test_setup(diff_passes_over_what_always_changes, reset),
		cmocka_unit_test_setup(diff_takes_no_mask_or_size_for_an_address_or_a_time, reset),
		cmocka_unit_test_setup(diff_names_what_it_passed_over, reset),
		cmocka_unit_test(diff_guesses_by_names),
		cmocka_unit_test_setup(diff_doubts_registers_that_hold_leftovers, reset),
		cmocka_unit_test_setup(diff_takes_patterns, reset),
		cmocka_unit_test_setup(diff_copes_with_loops, reset),
		cmocka_unit_test_setup(diff_finds_new_results_in_further_rounds, reset),
		cmocka_unit_test_setup(diff_leads_to_a_later_failure, reset),
		cmocka_unit_test_setup(diff_matches_tasks, reset),
		cmocka_unit_test_setup(diff_follows_handoffs, reset),
		cmocka_unit_test_setup(diff_excuses_what_a_gap_hides, reset),
		cmocka_unit_test_setup(diff_reads_flat_recordings, reset),
		cmocka_unit_test_setup(diff_aligns_large_trees, reset),
		cmocka_unit_test_setup(diff_finds_one_change_among_random_calls, reset),
		cmocka_unit_test_setup(diff_copes_with_random_loops, reset),
		cmocka_unit_test_setup(diff_never_takes_gaps_for_differences, reset),
	};

	return cmocka_run_group_tests_name("diff", tests, NULL, finish);
}
