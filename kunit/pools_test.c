// SPDX-License-Identifier: GPL-2.0
/* Tests how the pools of the return hooks are sized. sim.h describes the simulated hooks. */
#include "hooks/pools.h"
#include "hooks/returns.h"
#include "sim.h"
#include "suites.h"

#define LEAST_CALLS	32
#define USUAL_CALLS	512	/* for one site, on a system that has at most 256 threads */

/* The pools may take an eighth of the memory. */
static void set_budget(u64 bytes)
{
	sim.memory = 8 * bytes;
}

static void pool_size_follows_threads_and_sites(struct kunit *test)
{
	static const struct {
		struct kft_pool_plan plan;
		char func;
		u32 count, calls;
	} cases[] = {
		/* A single site has room for two calls of each thread, unless there are many. */
		{ { .threads = 10, .sites = 1 }, 'b', 1, 512 },
		{ { .threads = 1000, .sites = 1 }, 'b', 1, 2000 },
		{ { .threads = 1000, .sites = 1024 }, 'b', 1, 128 },
		{ { .threads = 1000, .sites = 100000 }, 'b', 1, LEAST_CALLS },
		{ { .threads = 100000, .sites = 1 }, 'b', 1, SZ_64K },
		/* A root keeps that room, unless there are many roots. */
		{ { .threads = 1000, .sites = 1024, .roots = 256 }, 'a', 1, 2000 },
		{ { .threads = 1000, .sites = 1024, .roots = 257 }, 'a', 1, 128 },
		/* A shared hook allows for 32 nested calls in the kernel, and 8 in a module. */
		{ { .threads = 10, .sites = 100 }, 'b', 3, 3 * 512 },
		{ { .threads = 10, .sites = 100 }, 'b', 100, 32 * 512 },
		{ { .threads = 10, .sites = 100 }, 'q', 100, 8 * 512 },
	};
	unsigned int i;

	sim_configure(test, .filter = "bq", .roots = "a");
	for (i = 0; i < ARRAY_SIZE(cases); i++)
		KUNIT_EXPECT_EQ_MSG(test, kft_pool_calls(&cases[i].plan, sim_site(cases[i].func),
							 cases[i].count),
				    cases[i].calls, "case %u", i);
}

static void shrinking_halves_a_pool_down_to_the_least(struct kunit *test)
{
	struct kft_pool_plan plan = { .threads = 100000, .sites = 1 };
	u32 calls = SZ_64K;

	sim_configure(test, .filter = "a");
	while (kft_pools_shrink(&plan)) {
		calls /= 2;
		KUNIT_ASSERT_EQ(test, kft_pool_calls(&plan, sim_site('a'), 1), calls);
	}
	KUNIT_EXPECT_EQ(test, calls, LEAST_CALLS);
	KUNIT_EXPECT_EQ(test, kft_pool_calls(&plan, sim_site('a'), 1), LEAST_CALLS);
}

static void held_bytes_follow_the_hooks(struct kunit *test)
{
	u64 bytes = kft_pool_bytes(USUAL_CALLS);

	KUNIT_EXPECT_GT(test, bytes, USUAL_CALLS * sizeof(struct kft_return_data));
	sim_configure(test, .filter = "abc", .graph = true);
	KUNIT_EXPECT_EQ(test, sim_hook('a')->calls, USUAL_CALLS);
	KUNIT_EXPECT_EQ(test, kft_pools_held, 3 * bytes);
	/* What the pools hold is still part of their budget. */
	KUNIT_EXPECT_EQ(test, kft_pools_budget(), sim.memory / 8);
	sim_configure(test, .filter = "cd", .graph = true);
	KUNIT_EXPECT_EQ(test, kft_pools_held, 2 * bytes);
}

static void hooks_without_a_pool_need_no_budget(struct kunit *test)
{
	sim.ops.has_pool = false;
	set_budget(PAGE_SIZE);
	sim_configure(test, .filter = "abc", .graph = true);
	KUNIT_EXPECT_EQ(test, kft_progress.hooked, 3);
	KUNIT_EXPECT_EQ(test, kft_pools_held, 0);
}

static void new_pools_shrink_to_fit_beside_the_old(struct kunit *test)
{
	set_budget(kft_pool_bytes(USUAL_CALLS) + 2 * kft_pool_bytes(USUAL_CALLS / 4));
	sim_configure(test, .filter = "a", .graph = true);
	KUNIT_EXPECT_EQ(test, kft_progress.halvings, 0);
	sim_configure(test, .filter = "abc", .graph = true);
	KUNIT_EXPECT_EQ(test, sim_hook('a')->calls, USUAL_CALLS);
	KUNIT_EXPECT_EQ(test, sim_hook('b')->calls, USUAL_CALLS / 4);
	KUNIT_EXPECT_EQ(test, kft_pools_held, kft_pools_budget());
	KUNIT_EXPECT_EQ(test, kft_progress.halvings, 2);
	sim_configure(test, .filter = "a", .graph = true);
	KUNIT_EXPECT_EQ(test, kft_progress.halvings, 0);
}

static void sites_beyond_the_budget_get_no_hook(struct kunit *test)
{
	/* A quarter of the budget is kept free, and roots are served first. */
	set_budget(4 * kft_pool_bytes(LEAST_CALLS));
	KUNIT_EXPECT_EQ(test, kft_pools_site_limit(), 3);
	sim_configure(test, .filter = "abcd", .roots = "e", .graph = true);
	KUNIT_EXPECT_EQ(test, kft_progress.starved, 2);
	sim_expect(test, "e(a b c d)", "e0R a1 /a1 b1 /b1 c1? d1? /e0");
}

static void change_fails_if_the_least_pool_does_not_fit(struct kunit *test)
{
	const struct sim_config config = { .filter = "ab", .graph = true };

	sim.ops.multi_site = true;
	set_budget(kft_pool_bytes(LEAST_CALLS) / 2);
	KUNIT_EXPECT_EQ(test, sim_try_configure(test, &config), -ENOBUFS);
	KUNIT_EXPECT_STREQ(test, &sim.hook_log[0], "");
	set_budget(kft_pool_bytes(LEAST_CALLS));
	KUNIT_EXPECT_EQ(test, sim_try_configure(test, &config), 0);
}

static struct kunit_case pools_cases[] = {
	KUNIT_CASE(pool_size_follows_threads_and_sites),
	KUNIT_CASE(shrinking_halves_a_pool_down_to_the_least),
	KUNIT_CASE(held_bytes_follow_the_hooks),
	KUNIT_CASE(hooks_without_a_pool_need_no_budget),
	KUNIT_CASE(new_pools_shrink_to_fit_beside_the_old),
	KUNIT_CASE(sites_beyond_the_budget_get_no_hook),
	KUNIT_CASE(change_fails_if_the_least_pool_does_not_fit),
	{}
};

struct kunit_suite pools_suite = {
	.name = "kftrace_pools",
	.init = sim_init,
	.exit = sim_exit,
	.test_cases = pools_cases,
};
