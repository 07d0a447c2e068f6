// SPDX-License-Identifier: GPL-2.0
/* The counters of a call: their record, and what each view makes of them. */
#include "base/memory.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/profile.h"
#include "views/views.h"

#define CS	WORDS(2, 's' << 8 | 'c')
#define R8	WORDS(2, '8' << 8 | 'r')

enum { A = 0x00, B = 0x10 };
enum view { TREE, JSON, PROFILE, PROFILE_JSON };

static const char names[] = "image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\nffffffff81000010 10 t b\n";

static union block block;
static char *text;

static void leave(u32 at, u32 func, u16 depth, u32 since, u64 cs, u64 r8)
{
	block_exit(&block, at, func, depth, since, 0);
	RECORD(&block, KFT_REC_COUNTERS, 0, WIDE(cs), CS, WIDE(r8), R8);
}

/* a() calls itself, and that calls b() three times. */
static int record_trace(void **state)
{
	block_begin(&block, 0, 1000);
	block_call(&block, 1, A, 0, KFT_CALL_RETURNS, 1);
	block_call(&block, 2, A, 1, KFT_CALL_RETURNS, 1);
	for (u32 i = 1; i <= 3; i++) {
		block_call(&block, 10 * i, B, 2, KFT_CALL_RETURNS, 1);
		leave(10 * i + 5, B, 2, 10 * i, i, i == 3 ? KFT_COUNT_UNKNOWN : 100 * i);
	}
	leave(50, A, 1, 2, 7, KFT_COUNT_UNKNOWN);
	leave(60, A, 0, 1, 9, KFT_COUNT_UNKNOWN);
	return 0;
}

static const char *show(enum view view)
{
	struct profile_options profile = { .json = view == PROFILE_JSON };
	struct source *source = blocks_source(&block, 1, names);
	struct paths paths __cleanup(paths_free) = { 0 };
	struct view_options options = { .fold = true };
	int fd = scratch_open();
	struct writer *out = writer_open(fd);

	source->info.graph = true;
	if (view == TREE) {
		view_tree(source, &options, out);
	} else if (view == JSON) {
		view_json(source, &options, out);
	} else {
		paths_read(&paths, source, &profile.selection);
		view_profile(&paths, &profile, out);
	}
	writer_close(out);
	source_close(source);
	free(text);
	text = scratch_close(fd);
	return text;
}

static void an_unknown_count_is_absent(void **state)
{
	assert_contains(show(JSON), "\"counters\":{\"cs\":2,\"r8\":200}");
	assert_contains(text, "\"counters\":{\"cs\":3}");
}

static void folded_calls_add_up(void **state)
{
	assert_contains(show(TREE), " [cs=3 r8=300]");
	assert_contains(text, " [cs=3 r8=?]");
	assert_contains(text, "} /* a = 0x0 */ [cs=9 r8=?]\n");
}

static void a_profile_counts_recursion_once_and_marks_partial_sums(void **state)
{
	assert_contains(show(PROFILE), " cs            r8  FUNCTION\n");
	assert_contains(text, " 9             ?  a\n");
	assert_contains(text, " 6         >=300  b\n");
	assert_contains(show(PROFILE_JSON),
			"\"counters\":{\"cs\":6,\"r8\":300},\"uncounted_calls\":{\"r8\":1}");
	assert_contains(text, "\"counters\":{\"cs\":9},\"uncounted_calls\":{\"r8\":1}");
}

static int decode_with(const u32 *words, size_t count)
{
	struct kft_decoder decoder = { 0 };
	struct kft_event event;

	block_begin(&block, 0, 1000);
	block_exit(&block, 5, A, 0, 1, 0);
	block_add(&block, KFT_REC_COUNTERS, 0, words, count * sizeof(*words));
	assert_int_equal(kft_decoder_load(&decoder, &block, sizeof(block)), 0);
	return kft_decode(&decoder, &event);
}

static void a_damaged_record_is_refused(void **state)
{
	static const u32 bad[][2] = { { 0, 0 }, { 5, 'a' }, { ~0U, 'a' }, { 1, '"' }, { 2, 'a' } };
	u32 words[4 * (KFT_COUNTERS_MAX + 1)];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = ((const u32[]){ WIDE(1), CS })[i % 4];
	assert_int_equal(decode_with(words, 4 * KFT_COUNTERS_MAX), 1);
	assert_int_equal(decode_with(words, ARRAY_SIZE(words)), -EBADMSG);
	assert_int_equal(decode_with(words, 6), -EBADMSG);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		memcpy(words + 2, bad[i], sizeof(bad[i]));
		assert_int_equal(decode_with(words, 4), -EBADMSG);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(an_unknown_count_is_absent, record_trace),
		cmocka_unit_test_setup(folded_calls_add_up, record_trace),
		cmocka_unit_test_setup(a_profile_counts_recursion_once_and_marks_partial_sums,
				       record_trace),
		cmocka_unit_test(a_damaged_record_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
