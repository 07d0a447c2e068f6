// SPDX-License-Identifier: GPL-2.0
/* The cost of a call, from the times of the rounds that measure it. */
#include "record/call_cost.h"
#include "tests/test.h"

/* The arguments are the times of one call. */
static struct cost_rounds rounds_of(u64 untraced, u64 traced, u64 recorded)
{
	struct cost_rounds rounds = { .least_recorded = recorded * COST_CALLS };

	for (int i = 0; i < COST_ROUNDS; i++) {
		rounds.untraced[i] = untraced * COST_CALLS;
		rounds.traced[i] = traced * COST_CALLS;
	}
	return rounds;
}

static void disturbed_rounds_do_not_count(void **state)
{
	struct cost_rounds rounds = rounds_of(100, 160, 25);
	struct call_cost cost;

	for (int i = 2; i < COST_ROUNDS; i++) {
		rounds.untraced[i] *= 7;
		rounds.traced[i - 1] += i > 2 ? 100000 : 0;
	}
	cost = call_cost_of(&rounds);
	assert_int_equal(cost.whole_ns, 60);
	assert_int_equal(cost.inside_ns, 25);
}

static void doubtful_rounds_give_no_cost(void **state)
{
	struct cost_rounds rounds[] = {
		rounds_of(100, 100, 0), rounds_of(100, 90, 0), rounds_of(100, 160, 61),
		rounds_of(100, 300, 0), rounds_of(100, 160, 0),
	};

	/* In each of these, the best round stands alone. */
	rounds[3].traced[5] = 200 * COST_CALLS;
	rounds[4].untraced[5] = 50 * COST_CALLS;
	for (size_t i = 0; i < ARRAY_SIZE(rounds); i++)
		assert_int_equal(call_cost_of(&rounds[i]).whole_ns, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(disturbed_rounds_do_not_count),
		cmocka_unit_test(doubtful_rounds_give_no_cost),
	};

	return cmocka_run_group_tests_name("call_cost", tests, NULL, NULL);
}
