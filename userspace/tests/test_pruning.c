// SPDX-License-Identifier: GPL-2.0
/* A reader's -n, --if and --max-graph-depth. */
#include "calls/calls.h"
#include "commands/select.h"
#include "tests/blocks.h"
#include "tests/test.h"

#define NAMES	"image 0 vmlinux 0 0 0 -\n" \
		"ffffffff81000000 10 t a\nffffffff81000010 10 t b\nffffffff81000020 10 t c\n"

static struct trace {
	struct kft_event *events;
	size_t count;
	const char *roots;	/* with which it was recorded */
} trace;

static const u64 digits[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 };

/*
 * In @script "a1" calls a with the argument 1, and "(...)" after that holds its callees. A call
 * returns its argument, unless the script ends first. '!' is a log line.
 */
static const char *add_calls(const char *script, u16 depth)
{
	while (*script && *script != ')') {
		struct kft_event event = { .type = KFT_REC_LOG, .tid = 1, .depth = depth };

		event.ns = trace.count;
		if (*script == '!') {
			array_add(trace.events, trace.count, event);
			script++;
			continue;
		}
		event.type = KFT_REC_CALL;
		event.func = TEXT_BASE + 16 * (u64)(*script++ - 'a');
		event.args = (const u8 *)&digits[*script++ - '0'];
		event.nr_args = 1;
		event.stamp = (u32)trace.count;
		array_add(trace.events, trace.count, event);
		if (*script == '(') {
			script = add_calls(script + 1, depth + 1);
			if (!*script)
				break;
			script++;
		}
		event.type = KFT_REC_EXIT;
		event.retval = kft_word64(event.args, 0);
		event.nr_args = 0;
		event.ns = trace.count;
		array_add(trace.events, trace.count, event);
	}
	return script;
}

static struct source *open_trace(struct source *unused)
{
	struct source *source = blocks_source(NULL, 0, NAMES);

	source->reopen = open_trace;
	source->info.graph = true;
	metadata_add(&source->header, "setting:roots", trace.roots);
	events_add_stream(source, trace.events, trace.count);
	return source;
}

/* @wanted has the function, depth and number of each selected call. Returns the messages. */
static const char *assert_selects(const char *script, const char *roots, const char *options,
				  const char *wanted)
{
	char *copy __free(free) = xstrdup(options), *rest = copy;
	struct selection selection __cleanup(selection_free) = { 0 };
	struct bytes found __cleanup(bytes_free) = { 0 };
	struct calls calls = { .selection = &selection };
	const struct kft_event *event;
	const char *said;

	trace = (struct trace){ .roots = roots };
	add_calls(script, 0);
	while (rest) {
		const char *option = strsep(&rest, ";");
		int which = *option == 'i' ? SELECT_IF : *option == 'd' ? SELECT_DEPTH : *option;

		assert_int_equal(select_option(&selection, which, option + 2), 0);
	}
	calls.ahead.source = open_trace(NULL);
	messages_begin();
	selection_check(&selection, calls.ahead.source);
	bytes_printf(&found, "%s", "");
	while ((event = calls_next_selected(&calls))) {
		if (event->type == KFT_REC_CALL)
			bytes_printf(&found, " %s%u#%llu", source_func(calls.ahead.source, event)->name,
				     event->depth, calls.call_number);
		else if (event->type == KFT_REC_LOG)
			bytes_printf(&found, " !%u", event->depth);
		else if (!calls.call_number)
			bytes_printf(&found, " orphan");
	}
	calls_finish(&calls);
	selection_finish(&selection);
	said = messages_end();
	source_close(calls.ahead.source);
	free(trace.events);
	assert_string_equal((char *)found.data + !!found.size, wanted);
	return said;
}

static void callees_move_up_and_keep_their_numbers(void **state)
{
	assert_selects("a0(b0(c0b0(!c0))c0)", "", "n b", "a0#1 c1#3 !1 c1#5 c1#6");
	assert_selects("a0(b1(c0)b2(c0))", "", "i b:arg1 == 2", "a0#1 c1#3 b1#4 c2#5");
	assert_selects("a1(b0)a2(b0)", "", "i a:arg1 == 2", "b0#2 a0#3 b1#4");
}

static void a_condition_on_no_root_says_what_stays(void **state)
{
	const char *script = "a0(b1(c0)b2(c0))";

	/* A message is given only once, so the pattern is one that no other test has. */
	assert_string_equal(assert_selects(script, "a\n", "g b;i b*:arg1 == 2", "b1#4 c2#5"), "");
	assert_string_equal(assert_selects(script, "a\n", "l b;i b*:arg1 == 2", "b1#4"), "");
	assert_string_equal(assert_selects("b1b2", "", "i b*:arg1 == 2", "b0#2"), "");
	assert_contains(assert_selects(script, "a\n", "i b*:arg1 == 2", "a0#1 c1#3 b1#4 c2#5"),
			"add -g 'b*'");
}

static void a_root_decides_for_its_callees(void **state)
{
	assert_selects("a1(!b0)a2(b0)", "a\n", "i a:arg1 == 2", "a0#3 b1#4");
	assert_selects("c0(a1(b0)a2(b0))", "", "g a;i a:arg1 == 2", "a1#4 b2#5");
	assert_contains(assert_selects("a1(b0)c0(b0)", "a\nc\n", "n a", "c0#3 b1#4"),
			"-n matches a root");
	/* Only an outermost root is one. */
	assert_selects("a2(a1(b0))", "a\n", "i a:arg1 == 2", "a0#1 b1#3");
	assert_selects("a1(a2(b0)b0)", "a\n", "i a:arg1 == 2", "a1#2 b2#3");
}

static void levels_count_what_is_left_beneath_a_root(void **state)
{
	assert_selects("a0(b0(c0(!))c0)", "", "d 2", "a0#1 b1#2 !2 c1#4");
	assert_selects("a0(b0(c0(c0)))", "", "d 2;n b", "a0#1 c1#3");
	assert_selects("c0(c0(a0(b0(c0))))", "", "d 2;g a", "a2#3 b3#4");
}

static void a_result_decides_however_late_it_comes(void **state)
{
	struct bytes script __cleanup(bytes_free) = { 0 };

	bytes_printf(&script, "a1(b0)a2(b0");
	for (int i = 0; i < LOOKAHEAD_EVENTS; i++)
		bytes_printf(&script, "c0");
	bytes_printf(&script, ")a2(b0");
	assert_contains(assert_selects((char *)script.data, "a\n", "i a:$retval == 2;n c",
				       "a0#3 b1#4"), "their return was not recorded: 1\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(callees_move_up_and_keep_their_numbers),
		cmocka_unit_test(a_condition_on_no_root_says_what_stays),
		cmocka_unit_test(a_root_decides_for_its_callees),
		cmocka_unit_test(levels_count_what_is_left_beneath_a_root),
		cmocka_unit_test(a_result_decides_however_late_it_comes),
	};

	return cmocka_run_group_tests_name("pruning", tests, NULL, NULL);
}
