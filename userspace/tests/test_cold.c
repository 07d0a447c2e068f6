// SPDX-License-Identifier: GPL-2.0
/* A call made from "f.cold" is shown and counted as made by "f". */
#include "base/memory.h"
#include "file/used_symbols.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/totals.h"
#include "views/views.h"

#define BASE	0xffffffff81000000ULL

enum {
	LEAF = 0x00, F = 0x10, TWIN = 0x20, OTHER_TWIN = 0x30,
	F_COLD = 0x100, TWIN_COLD = 0x110, LONE_COLD = 0x120, NOT_COLD = 0x130,
};

#define IMAGE	"image 0 vmlinux 0 0 0 abcd\n"

/* Like an old recording, it lacks the function of one cold part. */
static const char names[] = IMAGE
	"ffffffff81000000 10 t leaf\n"
	"ffffffff81000010 10 t f\n"
	"ffffffff81000020 10 t twin\n"
	"ffffffff81000030 10 t twin\n"
	"ffffffff81000100 10 t f.cold\n"
	"ffffffff81000110 10 t twin.cold\n"
	"ffffffff81000120 10 t lone.part.0.cold.7\n"
	"ffffffff81000130 10 t f.colder\n";

static union block block;
static struct paths paths;

static int begin(void **state)
{
	block_begin(&block, 0, 1000);
	return 0;
}

static int end(void **state)
{
	paths_free(&paths);
	return 0;
}

static void call_leaf_from(u32 ticks, u32 caller)
{
	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(ticks, 0), LEAF, caller + 8);
}

static void add_up(const char *with_names)
{
	struct source *source = blocks_source(&block, 1, with_names);

	paths_read(&paths, source, &(struct selection){ 0 });
	assert_int_equal(source_close(source), 0);
}

/* @want has "CALLER CALLEE CALLS;" for each edge, with "?" if an untraced function lies between. */
static void assert_edges(size_t nr_funcs, const char *want)
{
	struct bytes found = { 0 };

	for (size_t i = 0; i < paths.funcs.count; i++) {
		const struct edge *edge = paths.funcs.all[i]->callees;

		for (; edge; edge = edge->next_callee)
			bytes_printf(&found, "%s %s %llu%s;", edge->from->label, edge->to->label,
				     edge->calls, edge->sites->kind == EDGE_CALL ? "" : "?");
	}
	assert_string_equal((char *)found.data, want);
	assert_int_equal(paths.funcs.count, nr_funcs);
	bytes_free(&found);
}

static void assert_shows(void (*view)(struct source *, struct view_options *, struct writer *),
			 const char *want)
{
	struct source *source = blocks_source(&block, 1, names);
	int fd = scratch_open();
	struct writer *out = writer_open(fd);
	char *text;

	view(source, &(struct view_options){ 0 }, out);
	assert_int_equal(writer_close(out), 0);
	assert_int_equal(source_close(source), 0);
	text = scratch_close(fd);
	assert_contains(text, want);
	free(text);
}

static void callers_and_frames_have_their_functions_names(void **state)
{
	call_leaf_from(0, F_COLD);
	RECORD(&block, KFT_REC_STACK, 0, FRAME(F_COLD + 8, 0), FRAME(LONE_COLD + 8, 1),
	       FRAME(NOT_COLD + 8, 2));
	assert_shows(view_text, " <-f\n => leaf\n => f\n => lone.part.0\n => f.colder\n");
	assert_shows(view_json, "\"caller\":\"f\",\"call_site\":\"0xffffffff81000108\"");
	assert_shows(view_json, "{\"func\":\"lone.part.0\",");
}

static void calls_from_both_parts_add_up(void **state)
{
	call_leaf_from(0, F_COLD);
	call_leaf_from(1, F);
	call_leaf_from(2, LONE_COLD);
	add_up(names);
	assert_edges(3, "f leaf 2;lone.part.0 leaf 1;");
}

static void a_cold_part_of_twins_is_not_guessed(void **state)
{
	call_leaf_from(0, TWIN);
	call_leaf_from(1, TWIN_COLD);
	add_up(names);
	assert_edges(3, "twin leaf 1;twin#2 leaf 1;");
}

static void a_cold_part_is_of_the_twin_that_is_open(void **state)
{
	RECORD(&block, KFT_REC_CALL, 0, STAMP(0, 0), OTHER_TWIN, F + 8, KFT_CALL_RETURNS << 16);
	RECORD(&block, KFT_REC_CALL, 0, STAMP(1, 0), LEAF, TWIN_COLD + 8,
	       KFT_CALL_RETURNS << 16 | 1);
	block_exit(&block, 2, LEAF, 1, 1, 0);
	block_exit(&block, 3, OTHER_TWIN, 0, 0, 0);
	add_up(names);
	assert_edges(3, "twin leaf 1;f twin 1;");
}

static void recordings_with_either_part_have_one_function(void **state)
{
	static const char only_cold[] = IMAGE "ffffffff81000000 10 t leaf\n"
					      "ffffffff81000100 10 t f.cold\n";

	call_leaf_from(0, F_COLD);
	add_up(only_cold);
	add_up(names);
	add_up(only_cold);
	assert_edges(2, "f leaf 3;");
}

static void a_recording_keeps_the_suffix_and_every_possible_owner(void **state)
{
	struct used_symbols used = { 0 };

	used_symbols_set_kernel(&used, xstrdup(names));
	used_symbols_add_address(&used, BASE + TWIN_COLD);
	used_symbols_add_address(&used, BASE + LONE_COLD);
	assert_string_equal((char *)used.names.data,
			    IMAGE
			    IMAGE "ffffffff81000110 10 t twin.cold\n"
			    IMAGE "ffffffff81000020 10 t twin\n"
			    IMAGE "ffffffff81000030 10 t twin\n"
			    IMAGE "ffffffff81000120 10 t lone.part.0.cold.7\n");
	used_symbols_free(&used);
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(callers_and_frames_have_their_functions_names),
		TEST(calls_from_both_parts_add_up),
		TEST(a_cold_part_of_twins_is_not_guessed),
		TEST(a_cold_part_is_of_the_twin_that_is_open),
		TEST(recordings_with_either_part_have_one_function),
		TEST(a_recording_keeps_the_suffix_and_every_possible_owner),
	};

	return cmocka_run_group_tests_name("cold", tests, NULL, NULL);
}
