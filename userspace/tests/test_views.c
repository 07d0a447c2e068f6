// SPDX-License-Identifier: GPL-2.0
/* The flat text and the JSON of each kind of event. */
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/views.h"

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\n"
	"ffffffff81000010 10 t b\n"
	"image 1 drv 0 0 0 -\n"
	"ffffffff81000100 10 t c\n";

static union block block;

static char *render(void (*view)(struct source *source, struct view_options *options,
				 struct writer *out))
{
	struct view_options options = { 0 };
	struct source *source = blocks_source(&block, 1, names);
	int fd = scratch_open();
	struct writer *out = writer_open(fd);

	view(source, &options, out);
	assert_int_equal(writer_close(out), 0);
	assert_int_equal(source_close(source), 0);
	return scratch_close(fd);
}

static void check(const char *want_text, const char *want_json)
{
	char *text = render(view_text), *json = render(view_json);
	const char *events = text;

	while (*events == '#')
		events = strchr(events, '\n') + 1;
	assert_string_equal(events, want_text);
	assert_contains(json, want_json);
	free(text);
	free(json);
}

static void views_entry_with_a_stack(void **state)
{
	block_begin(&block, 1, 42000123999);
	RECORD(&block, KFT_REC_ENTRY, 1, STAMP(0, 0), 0x100, 0x10, WIDE(0), WIDE(~0ULL));
	RECORD(&block, KFT_REC_STACK, KFT_STACK_CUT, FRAME(0x10, 0),
	       FRAME(0x10, KFT_FRAME_INTERRUPTED), FRAME(0x50, 0));
	check("             cat-8       [001] ...1.    42.000123: c(arg1=0x0, arg2=0xffffffffffffffff) <-a\n"
	      " => c\n => a\n => b\n => 0xffffffff81000050\n => ...\n",
	      "{\"type\":\"header\",\"host\":\"box\",\"kernel\":\"6.1.0\",\"arch\":\"x86_64\",\"start_wall\":\"1970-01-02T00:00:42.000123999Z\",\"start_monotonic_ns\":42000123999}\n"
	      "{\"type\":\"entry\",\"ts\":0,\"cpu\":1,\"pid\":7,\"tid\":8,\"comm\":\"cat\",\"flags\":\"...1.\",\"func\":\"c\",\"module\":\"drv\",\"addr\":\"0xffffffff81000100\",\"depth\":null,\"caller\":\"a\",\"call_site\":\"0xffffffff81000010\",\"args\":{\"arg1\":\"0x0\",\"arg2\":\"0xffffffffffffffff\"},\"stack_cut\":true,\"stack\":[{\"func\":\"c\",\"module\":\"drv\",\"args\":{\"arg1\":\"0x0\",\"arg2\":\"0xffffffffffffffff\"}},{\"func\":\"a\",\"module\":null},{\"func\":\"b\",\"module\":null},{\"func\":\"0xffffffff81000050\",\"module\":null}]}\n");
}

static void views_idle_without_arguments_and_a_shed_stack(void **state)
{
	block_begin(&block, 0, 1000);
	block_task(&block, 0, 0, "swapper/0");
	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(0, 0), 0x10, 0x900);
	block_add(&block, KFT_REC_STACK, KFT_STACK_SHED, "", 0);
	check("          <idle>-0       [000] .....     0.000001: b <-0xffffffff81000900\n"
	      " => (stack shed)\n",
	      "\"call_site\":\"0xffffffff81000900\",\"stack_shed\":true}\n");
}

static void views_renamed_task_and_hostile_text(void **state)
{
	block_begin(&block, 0, 0);
	block_marker(&block, 0, "x");
	block_task(&block, 8, 7, "a\nb");
	block_marker(&block, 5, "\"\n");
	check("             cat-8       [000] .....     0.000000: tracing_mark_write: x\n"
	      "          a\\x0ab-8       [000] .....     0.000000: tracing_mark_write: \"\\x0a\n",
	      "\"comm\":\"a\\u000ab\",\"flags\":\".....\",\"text\":\"\\\"\\u000a\",\"kind\":\"text\"}\n");
}

static void views_gaps(void **state)
{
	block_begin(&block, 2, 500);
	block.head.overwritten = 9;
	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(0, 0), 0x10, 0x8);
	block.head.lost_end = 3;
	block.head.causes = 1 << KFT_LOST_FULL | 1 << KFT_LOST_NESTED;
	block.head.read_ns = 600;
	check("CPU:2 [LOST 9 EVENTS] (overwritten)\n"
	      "             cat-8       [002] .....     0.000000: b <-a\n"
	      "CPU:2 [LOST 3 EVENTS] (full, nested)\n",
	      "{\"type\":\"lost\",\"ts\":0,\"cpu\":2,\"count\":3,\"until_ts\":100,\"causes\":[\"full\",\"nested\"]}\n");
}

static void views_exit(void **state)
{
	block_begin(&block, 0, 0);
	RECORD(&block, KFT_REC_EXIT, 0, STAMP(30, 0), 0x10, 2, WIDE(25), WIDE(7));
	check("             cat-8       [000] .....     0.000000: b returned 0x7 after 25 ns\n",
	      "\"depth\":2,\"level\":0,\"retval\":\"0x7\",\"duration_ns\":25,\"call\":null}\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(views_entry_with_a_stack),
		cmocka_unit_test(views_idle_without_arguments_and_a_shed_stack),
		cmocka_unit_test(views_renamed_task_and_hostile_text),
		cmocka_unit_test(views_gaps),
		cmocka_unit_test(views_exit),
	};

	return cmocka_run_group_tests_name("views", tests, NULL, NULL);
}
