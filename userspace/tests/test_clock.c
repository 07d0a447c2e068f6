// SPDX-License-Identifier: GPL-2.0
/* The comparison of two clocks, on made-up ioctls whose true offset is known. */
#include "import/clock.h"
#include "tests/test.h"

#define US	1000LL
#define MS	1000000LL
#define START	(100000 * MS)

/* The recording sees each ioctl this much later, and ends it this much earlier. */
#define MARGIN	(2 * US)

struct workload {
	size_t count;
	s64 period_ns, jitter_ns;
	s64 offset_ns;		/* the recording's clock less the profile's, at the start */
	s64 drift_ppm;
	size_t profile_lacks, recording_lacks;	/* one in this many, or none if 0 */
	bool flat;		/* the recording has no returns */
};

static struct anchors profiled, recorded;
static struct anchor_pair pair = { &profiled, &recorded, { START - 2000 * MS, 10 * START } };
static struct clock_map map;
static unsigned int seed;

static int clear(void **state)
{
	free(profiled.all);
	free(recorded.all);
	free(map.knots);
	profiled = (struct anchors){ 0 };
	recorded = (struct anchors){ 0 };
	map = (struct clock_map){ 0 };
	return 0;
}

static s64 true_offset(const struct workload *load, s64 ns)
{
	return load->offset_ns + (ns - START) * load->drift_ppm / 1000000;
}

static void make(const struct workload *load)
{
	s64 ns = START;

	for (size_t i = 1; i <= load->count; i++) {
		s64 end_ns = ns + 10 * US + (load->jitter_ns ? rand_r(&seed) % (20 * US) : 0);
		s64 offset = true_offset(load, ns);

		if (!load->profile_lacks || i % load->profile_lacks)
			array_add(profiled.all, profiled.count,
				  (struct anchor){ ns, end_ns, ANCHOR_IOCTL });
		if (!load->recording_lacks || i % load->recording_lacks)
			array_add(recorded.all, recorded.count, (struct anchor){
				ns + offset + MARGIN,
				load->flat ? ns + offset + MARGIN : end_ns + offset - MARGIN,
				ANCHOR_IOCTL
			});
		ns = end_ns + load->period_ns + rand_r(&seed) % (load->jitter_ns + 1);
	}
}

/* The correction must be right at every ioctl, to within what the margin leaves open. */
static struct clock_fit expect_found(struct workload load)
{
	struct clock_band start;
	struct clock_fit fit;

	clear(NULL);
	make(&load);
	assert_true(clock_vote(&pair, false, &start));
	fit = clock_follow(&pair, 1, start, &map);
	assert_int_equal(fit.matched, MIN(profiled.count, recorded.count));
	assert_int_equal(fit.compared, fit.matched);
	for (size_t i = 0; !load.recording_lacks && i < profiled.count; i++) {
		s64 ns = profiled.all[i].start_ns;

		assert_in_range(llabs(clock_correction(&map, ns) - true_offset(&load, ns)), 0,
				MARGIN + 10);
	}
	assert_in_range(fit.error_ns, 0, 2 * MARGIN);
	return fit;
}

static void a_right_wall_clock_is_left_alone(void **state)
{
	struct clock_fit fit = expect_found((struct workload){ .count = 50, MS, MS, US });

	assert_int_equal(fit.offset_ns, 0);
	assert_int_equal(fit.drift_ns, 0);
	assert_int_equal(fit.error_ns, MARGIN + US);
}

static void any_offset_within_a_second_is_found(void **state)
{
	static const s64 offsets[] = { 30 * US, -700 * US, 5 * MS, -80 * MS, 900 * MS };

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		for (size_t count = 3; count < 4000; count *= 10) {
			struct clock_fit fit =
				expect_found((struct workload){ .count = count, MS, MS,
							       offsets[i] });

			assert_int_equal(fit.offset_ns, offsets[i]);
			assert_int_equal(fit.drift_ns, 0);
		}
	}
}

static void a_regular_loop_is_not_matched_one_round_off(void **state)
{
	struct workload load = { .count = 20, .period_ns = 10 * MS, .offset_ns = 7 * MS };

	assert_int_equal(expect_found(load).offset_ns, 7 * MS);
	load.count = 5000;
	load.offset_ns = 40 * US;
	assert_int_equal(expect_found(load).offset_ns, 40 * US);
	load = (struct workload){ .count = 50, .period_ns = 100 * US, .offset_ns = 300 * US };
	assert_int_equal(expect_found(load).offset_ns, 300 * US);
}

static void drift_is_followed(void **state)
{
	struct workload load = { .count = 3000, 10 * MS, 20 * MS, 300 * US, 40 };

	/* The minute of this workload adds 2.4 ms, which is a hundred times an ioctl's length. */
	assert_in_range(expect_found(load).drift_ns, 2300 * US, 2500 * US);
	load.drift_ppm = -200;
	assert_in_range(-expect_found(load).drift_ns, 11500 * US, 12500 * US);
}

static void either_file_may_lack_some(void **state)
{
	struct workload load = { .count = 300, MS, MS, 3 * MS, .profile_lacks = 3 };

	assert_int_equal(expect_found(load).offset_ns, 3 * MS);
	load.profile_lacks = 0;
	load.recording_lacks = 2;
	assert_int_equal(expect_found(load).offset_ns, 3 * MS);
}

static void another_workload_gets_no_vote(void **state)
{
	struct workload load = { .count = 200, MS, MS, .recording_lacks = 1 };
	struct clock_band start;

	make(&load);
	load.profile_lacks = 1;
	load.recording_lacks = 0;
	make(&load);
	assert_int_equal(clock_vote(&pair, false, &start), 0);
	assert_int_equal(clock_vote(&pair, true, &start), 0);
}

static void dense_entries_of_another_workload_get_no_vote(void **state)
{
	struct clock_band start;

	/* At any offset, most of these entries fall inside some ioctl of the profile. */
	for (int round = 0; round < 20; round++) {
		clear(NULL);
		make(&(struct workload){ .count = 50, 5 * US, 5 * US, .recording_lacks = 1 });
		make(&(struct workload){ .count = 50, 5 * US, 5 * US, .profile_lacks = 1,
					 .flat = true });
		assert_int_equal(clock_vote(&pair, false, &start), 0);
		assert_int_equal(clock_vote(&pair, true, &start), 0);
	}
}

static void a_tight_flat_loop_gets_its_true_offset(void **state)
{
	struct clock_band start;

	make(&(struct workload){ .count = 300, 5 * US, 5 * US, 300 * US, .flat = true });
	assert_true(clock_vote(&pair, false, &start));
	assert_in_range(clock_follow(&pair, 1, start, &map).offset_ns, 290 * US, 303 * US);
}

static void one_far_ioctl_proves_nothing(void **state)
{
	struct clock_band start;

	make(&(struct workload){ .count = 1, .offset_ns = 200 * MS });
	assert_int_equal(clock_vote(&pair, false, &start), 0);
	assert_int_equal(expect_found((struct workload){ .count = 1,
							.offset_ns = 60 * US }).offset_ns,
			 60 * US);
	assert_int_equal(clock_vote(&pair, true, &start), 0);
}

static void a_strict_vote_needs_both_sides_to_fit(void **state)
{
	struct clock_band start;

	make(&(struct workload){ .count = 40, MS, MS, 3 * MS });
	assert_int_equal(clock_vote(&pair, true, &start), 40);
	clear(NULL);
	make(&(struct workload){ .count = 40, MS, MS, 3 * MS, .recording_lacks = 2 });
	assert_int_equal(clock_vote(&pair, true, &start), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(a_right_wall_clock_is_left_alone, clear),
		cmocka_unit_test_teardown(any_offset_within_a_second_is_found, clear),
		cmocka_unit_test_teardown(a_regular_loop_is_not_matched_one_round_off, clear),
		cmocka_unit_test_teardown(drift_is_followed, clear),
		cmocka_unit_test_teardown(either_file_may_lack_some, clear),
		cmocka_unit_test_teardown(another_workload_gets_no_vote, clear),
		cmocka_unit_test_teardown(dense_entries_of_another_workload_get_no_vote, clear),
		cmocka_unit_test_teardown(a_tight_flat_loop_gets_its_true_offset, clear),
		cmocka_unit_test_teardown(one_far_ioctl_proves_nothing, clear),
		cmocka_unit_test_teardown(a_strict_vote_needs_both_sides_to_fit, clear),
	};

	return cmocka_run_group_tests_name("clock", tests, NULL, NULL);
}
