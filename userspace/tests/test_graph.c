// SPDX-License-Identifier: GPL-2.0
/* Call graphs from a recording, from a module's code, and from both. */
#include <stdio.h>

#include "tests/blocks.h"
#include "tests/test.h"
#include "trace/metadata.h"
#include "views/graph.h"

/* The module m. In its code, a calls b, c, kfree and a pointer; b calls itself; c calls d. */
enum { A = 0x100, B = 0x200, C = 0x300, D = 0x400, TWIN = 0x500 };
enum { C_COLD = 0x600, TWIN_COLD = 0x800 };

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t sys\n"
	"image 1 m 0 0 0 abcd\n"
	"ffffffff81000100 100 t a\n"
	"ffffffff81000200 100 t b\n"
	"ffffffff81000400 100 t d\n"
	"ffffffff81000500 100 t d\n"
	"ffffffff81000600 100 t c.cold\n"
	"ffffffff81000800 100 t d.cold\n";

static struct routine routines[5];

static struct call_insn from_a[] = {
	{ .offset = 0x10, .size = 5, .call = true, .target = &routines[1] },
	{ .offset = 0x20, .size = 5, .call = true, .target = &routines[2] },
	{ .offset = 0x30, .size = 5, .call = true, .name = "kfree" },
	{ .offset = 0x40, .size = 5, .call = true, .indirect = true },
};

static struct call_insn from_b = { .offset = 8, .size = 5, .call = true, .target = &routines[1] };
static struct call_insn from_c = { .offset = 8, .size = 5, .call = true, .target = &routines[3] };

#define ROUTINE(i, called, at, ...) \
	{ called, 1, at, 0x100, &routines[i], __VA_ARGS__, .unit = 1, .hookable = true }

static struct routine routines[5] = {
	ROUTINE(0, "a", A, from_a, 4), ROUTINE(1, "b", B, &from_b, 1),
	ROUTINE(2, "c", C, &from_c, 1), ROUTINE(3, "d", D, NULL, 0), ROUTINE(4, "d", TWIN, NULL, 0),
};

static struct code module, *const codes[] = { &module };
static struct bytes metadata;
static struct reach reach;
static union block block;
static const char *root;
static u64 gaps;
static char *text;

enum { RECORDING = 1, CODE = 2 };

static void enter(u32 ticks, u32 func, u32 from, u16 depth)
{
	RECORD(&block, KFT_REC_CALL, 0, STAMP(ticks, 0), func, from,
	       (u32)KFT_CALL_RETURNS << 16 | depth);
}

static int set_up(void **state)
{
	block_begin(&block, 0, 0);
	enter(0, A, 8, 0);
	enter(10, B, A + 0x15, 1);
	enter(20, B, B + 13, 2);
	block_exit(&block, 30, B, 2, 20, 0);
	block_exit(&block, 50, B, 1, 10, 0);
	/* A thunk that the kernel has patched into a call of two bytes. */
	enter(60, TWIN, A + 0x42, 1);
	block_exit(&block, 65, TWIN, 1, 60, 0);
	block_exit(&block, 100, A, 0, 0, 0);
	module = (struct code){ .path = "m.ko", .module = "m", .build_id = "abcd",
				.routines = routines, .count = ARRAY_SIZE(routines) };
	reach = (struct reach){ .depth = GRAPH_UNREACHED };
	root = NULL;
	gaps = 0;
	return 0;
}

static int tear_down(void **state)
{
	bytes_free(&metadata);
	metadata = (struct bytes){ 0 };
	free(text);
	text = NULL;
	return 0;
}

/* Returns NULL if the graph was refused. */
static const char *show(int inputs,
			void (*view)(const struct graph *, const struct reach *, struct writer *))
{
	struct source *source = blocks_source(&block, 1, names);
	int fd = scratch_open(), err;
	struct writer *out = writer_open(fd);
	struct reach part = reach;
	struct graph graph = { 0 };
	struct paths paths = { 0 };
	struct coverage coverage;

	paths_read(&paths, source, &(struct selection){ 0 });
	paths.losses.gaps = gaps;
	coverage_read(&coverage, &metadata);
	err = graph_build(&graph, inputs & RECORDING ? &paths : NULL, &coverage, codes,
			  inputs & CODE ? 1 : 0) ?: root ? graph_start_at(&graph, &part, root) : 0;
	if (!err) {
		graph_reach(&graph, &part);
		view(&graph, &part, out);
	}
	writer_close(out);
	free(text);
	text = scratch_close(fd);
	reach_free(&part);
	graph_free(&graph);
	coverage_free(&coverage);
	paths_free(&paths);
	source_close(source);
	return err ? NULL : text;
}

static void trace_all(void)
{
	metadata_add(&metadata, "functions", "a [m]\nb [m]\nc [m]\nd [m]\nd [m]\n");
}

static void assert_state(const char *edge, const char *state)
{
	char want[128];

	snprintf(want, sizeof(want), "\"caller\":\"%c\",\"callee\":\"%s\",\"state\":\"%s\"", *edge,
		 edge + 2, state);
	show(RECORDING | CODE, view_graph_json);
	assert_contains(text, want);
}

static void tree_counts_recursion_once(void **state)
{
	assert_string_equal(show(RECORDING, view_graph_text),
			    "      calls        time  function\n"
			    "                         sys\n"
			    "          1      100 ns  `- a\n"
			    "          1       40 ns     |- b\n"
			    "          1        0 ns     |  `- b  (recursive)\n"
			    "          1        5 ns     `- d\n");
}

static void tree_of_code_obeys_root_depth_and_reverse(void **state)
{
	root = "a";
	reach.depth = 1;
	assert_string_equal(show(CODE, view_graph_text),
			    "a\n|- b  (...)\n|- c  (...)\n|- kfree\n`- * indirect call at +0x40\n");
	root = "d";
	reach = (struct reach){ .depth = GRAPH_UNREACHED, .reverse = true };
	assert_string_equal(show(CODE, view_graph_text), "d\n`- c\n   `- a\nd#2\n");
	root = "kfre";
	messages_begin();
	assert_null(show(CODE, view_graph_text));
	assert_non_null(strstr(messages_end(), "the nearest: kfree"));
}

static void join_tells_the_paths_apart(void **state)
{
	trace_all();
	root = "a";
	assert_string_equal(show(RECORDING | CODE, view_graph_text),
			    "      calls        time  function\n"
			    "          1      100 ns  a\n"
			    "          1       40 ns  |- b\n"
			    "          1        0 ns  |  `- b  (recursive)\n"
			    "          1        5 ns  |- d  (indirect at +0x40)\n"
			    "never taken              |- c\n"
			    "never taken              |  `- d#2\n"
			    " not traced              `- kfree\n");
	reach.only_ran = true;
	show(RECORDING | CODE, view_graph_text);
	assert_contains(text, "|- c  (...)\n");
}

static void untraced_ends_prove_nothing(void **state)
{
	metadata_add(&metadata, "functions", "a [m]\nb [m]\nd [m]\nkfree\n");
	assert_state("a>c", "not traced");
	assert_state("c>d#2", "not traced");
	assert_state("a>kfree", "never taken");
}

static void losses_prove_nothing(void **state)
{
	trace_all();
	gaps = 1;
	assert_state("a>c", "not seen");
}

static void a_condition_proves_nothing(void **state)
{
	trace_all();
	metadata_add(&metadata, "setting:filter", "a { args=2 }\nc { args=1 if $arg1 == 1 }\n");
	assert_state("a>c", "not traced");
}

static void the_last_level_proves_nothing(void **state)
{
	trace_all();
	metadata_add(&metadata, "setting:max_graph_depth", "2\n");
	assert_state("a>c", "never taken");
	assert_state("c>d#2", "not traced");
}

static void rules_stand_in_for_a_module_that_came_later(void **state)
{
	metadata_add(&metadata, "functions", "# pending: :mod:m\n");
	metadata_add(&metadata, "setting:filter", ":mod:m\n");
	metadata_add(&metadata, "setting:notrace", "d\n");
	assert_state("a>c", "never taken");
	assert_state("c>d#2", "not traced");
}

/* c and both functions named d have cold parts. Only that of the second d has a call, to b. */
static void a_call_from_a_cold_part_is_found_in_its_code(void **state)
{
	static struct routine split[8];
	static struct call_insn to_b = { .offset = 0x30, .size = 5, .call = true,
					 .target = &split[1] };
	static const char *const cold_names[] = { "c.cold", "d.cold", "d.cold" };

	for (size_t i = 0; i < ARRAY_SIZE(split); i++) {
		bool cold = i >= ARRAY_SIZE(routines);

		split[i] = (struct routine){
			cold ? (char *)cold_names[i - 5] : routines[i].name, 1, A + i * 0x100,
			0x100, &split[cold ? i - 3 : i], &to_b, i == 5 || i == 7,
			.unit = 1, .hookable = true,
		};
	}
	module.routines = split;
	module.count = ARRAY_SIZE(split);
	block_begin(&block, 0, 0);
	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(0, 0), B, C_COLD + 0x35);
	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(1, 0), B, TWIN_COLD + 0x35);
	trace_all();
	assert_state("c b", "taken");
	assert_state("d b", "taken");
	assert_null(strstr(text, "\"caller\":\"d#2\""));
	assert_null(strstr(text, "cold"));
	assert_null(strstr(text, "d#3"));
	assert_null(strstr(text, "\"static\":false"));
}

static void another_build_is_refused(void **state)
{
	const char *messages;

	module.build_id = "1234";
	messages_begin();
	assert_null(show(RECORDING | CODE, view_graph_text));
	messages = messages_end();
	assert_contains(messages, "its build id is 1234, not abcd");
}

static void names_stay_text(void **state)
{
	from_a[2].name = "<b>&lt;";
	show(CODE, view_graph_dot);
	from_a[2].name = "kfree";
	assert_contains(text, "label=\"&#60;b&#62;&#38;lt;\"");
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(tree_counts_recursion_once),
		TEST(tree_of_code_obeys_root_depth_and_reverse),
		TEST(join_tells_the_paths_apart),
		TEST(untraced_ends_prove_nothing),
		TEST(losses_prove_nothing),
		TEST(a_condition_proves_nothing),
		TEST(the_last_level_proves_nothing),
		TEST(rules_stand_in_for_a_module_that_came_later),
		TEST(a_call_from_a_cold_part_is_found_in_its_code),
		TEST(another_build_is_refused),
		TEST(names_stay_text),
	};

	return cmocka_run_group_tests_name("graph", tests, NULL, NULL);
}
