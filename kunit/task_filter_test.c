// SPDX-License-Identifier: GPL-2.0
/*
 * Tests which tasks the rules of the tasks file select, and the caches of that answer. In the
 * scripts, whose notation sim.h explains, the test's own task calls 'a' and another calls 'b'.
 */
#include <linux/sched/task.h>

#include "sim.h"

#include "probe/marker.h"
#include "probe/task_filter.h"
#include "probe/taskmap.h"
#include "suites.h"

#define BOTH_TASKS	"a T(b) a"

/* KUnit runs each case in a new thread, so the name need not be restored. */
static void set_comm(const char *comm)
{
	task_lock(current);
	strscpy_pad(current->comm, comm, sizeof(current->comm));
	task_unlock(current);
}

static void start(struct kunit *test)
{
	set_comm("tester");
	sim_configure(test, .filter = "ab");
}

static void rule_includes_only_its_task(struct kunit *test)
{
	start(test);
	sim_expect(test, BOTH_TASKS, "a b a");
	sim_set_tasks(test, "pid %d", current->tgid);
	sim_expect(test, BOTH_TASKS, "a a");
	sim_set_tasks(test, "tid %d", current->pid);
	sim_expect(test, BOTH_TASKS, "a a");
	sim_set_tasks(test, "comm test?r");
	sim_expect(test, BOTH_TASKS, "a a");
	sim_set_tasks(test, "comm test\ncomm kworker/*");
	sim_expect(test, BOTH_TASKS, "b");
	KUNIT_EXPECT_EQ(test, sim_filtered('a', KFT_BY_TASKS), 2);
	KUNIT_EXPECT_EQ(test, sim_filtered('b', KFT_BY_TASKS), 3);
}

static void exited_rule_matches_no_task(struct kunit *test)
{
	start(test);
	sim_set_tasks(test, "pid %d (exited)", current->tgid);
	sim_expect(test, BOTH_TASKS, "");
}

static void exclusion_alone_leaves_all_other_tasks(struct kunit *test)
{
	start(test);
	sim_set_tasks(test, "!pid %d", current->tgid);
	sim_expect(test, BOTH_TASKS, "b");
	sim_set_tasks(test, "!comm kworker/*");
	sim_expect(test, BOTH_TASKS, "a a");
}

static void exclusion_wins_in_either_order(struct kunit *test)
{
	start(test);
	sim_set_tasks(test, "comm *\n!tid %d", current->pid);
	sim_expect(test, BOTH_TASKS, "b");
	sim_set_tasks(test, "!comm tester\npid %d", current->tgid);
	sim_expect(test, BOTH_TASKS, "");
}

static void filtered_task_gets_no_scope(struct kunit *test)
{
	sim_configure(test, .filter = "ab", .graph = true);
	sim_set_tasks(test, "!tid %d", current->pid);
	sim_expect(test, "a(T(b) I(a))!", "b0 /b0");
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
	KUNIT_EXPECT_NULL(test, kft_scope_find(KFT_LEVEL_TASK));
}

static void followed_child_is_included(struct kunit *test)
{
	unsigned long words[KFT_BUCKET_WORDS] = {};
	struct kft_taskmap children = { .words = words };
	struct kft_tasks *tasks;

	start(test);
	kft_taskmap_add(&children, (unsigned long)current);
	tasks = sim_set_tasks(test, "pid 1");
	KUNIT_EXPECT_FALSE(test, kft_task_is_followed(tasks));
	tasks->children = &children;
	KUNIT_EXPECT_TRUE(test, kft_task_is_followed(tasks));
	sim_expect(test, BOTH_TASKS, "a a");

	sim_set_tasks(test, "pid 1\n!comm tester")->children = &children;
	sim_expect(test, BOTH_TASKS, "");
}

static void only_an_included_id_has_its_forks_followed(struct kunit *test)
{
	start(test);
	KUNIT_EXPECT_TRUE(test, kft_task_is_followed(sim_set_tasks(test, "%d", current->tgid)));
	KUNIT_EXPECT_FALSE(test, kft_task_is_followed(sim_set_tasks(test, "!%d", current->tgid)));
	KUNIT_EXPECT_FALSE(test, kft_task_is_followed(sim_set_tasks(test, "comm tester")));
}

/* This changes a published rule in place, which the module never does, to reveal the cache. */
static void answer_is_cached_until_another_task_runs(struct kunit *test)
{
	struct kft_tasks *tasks;

	start(test);
	/* A fast path would not ask the cache. */
	set_bit(KFT_SLOW_FORCED, &kft_live.slow_flags);
	tasks = sim_set_tasks(test, "comm tester");
	sim_expect(test, "a", "a");
	tasks->rules[0].glob[0] = 'j';
	sim_expect(test, "a", "a");
	sim_expect(test, "T(b) a", "");
}

/* The names differ first in the second word of the comm, and then in the first. */
static void cache_notices_a_new_comm(struct kunit *test)
{
	start(test);
	sim_set_tasks(test, "comm long_name_one");
	set_comm("long_name_one");
	sim_expect(test, "a", "a");
	set_comm("long_name_two");
	sim_expect(test, "a", "");
	set_comm("long_name_one");
	sim_expect(test, "a", "a");
	set_comm("lone_name_one");
	sim_expect(test, "a", "");
}

static void shortcut_knows_the_last_filtered_task(struct kunit *test)
{
	start(test);
	sim_set_tasks(test, "pid 1");
	sim_run(test, "a");
	KUNIT_EXPECT_FALSE(test, kft_task_is_known_filtered());

	kft_remember_filtered = true;
	sim_run(test, "a");
	KUNIT_EXPECT_TRUE(test, kft_task_is_known_filtered());
	kft_forget_filtered_task(&init_task);
	KUNIT_EXPECT_TRUE(test, kft_task_is_known_filtered());
	kft_forget_filtered_task(current);
	KUNIT_EXPECT_FALSE(test, kft_task_is_known_filtered());
	sim_run(test, "a T(b)");
	KUNIT_EXPECT_FALSE(test, kft_task_is_known_filtered());
	kft_remember_filtered = false;
}

#define EVERY_LEVEL	"a a S(a a) I(a a)"

static u64 filtered_by_tasks(char func)
{
	return sim_filtered(func, KFT_BY_TASKS) + sim_filtered(func, KFT_BY_TASKS_IN_IRQ);
}

static void exclude_own_task(struct kunit *test)
{
	sim_set_tasks(test, "!tid %d", current->pid);
}

static void take_excluded_name(struct kunit *test)
{
	set_comm("excluded");
}

/* The fast path for a call outside the roots does not notice a new name, and blames the roots. */
static u64 filtered_after_action(char func)
{
	return filtered_by_tasks(func) +
	       (sim.action == take_excluded_name ? sim_filtered(func, KFT_BY_ROOTS) : 0);
}

/* Makes each fast path in turn take the task's calls, and then has sim.action() filter it out. */
static void try_every_fast_path(struct kunit *test)
{
	static const struct {
		enum kft_path path;
		struct sim_config config;
	} cases[] = {
		{ KFT_PATH_ENTRY, { .filter = "a" } },
		{ KFT_PATH_FETCH, { .filter = "a", .spec = "$arg1" } },
		{ KFT_PATH_FETCH, { .filter = "a", .spec = "if $arg1" } },
		{ KFT_PATH_FETCH, { .filter = "a", .spec = "if !$arg1" } },
		{ KFT_PATH_STACK, { .filter = "a", .stack = true } },
		{ KFT_PATH_WRAP, { .filter = "a", .graph = true } },
		{ KFT_PATH_HOOK, { .filter = "a", .graph = true, .no_wrap = true } },
		{ KFT_PATH_OUTSIDE, { .filter = "a", .roots = "b" } },
	};
	unsigned int i;
	u64 before;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		set_comm("tester");
		sim_set_config(test, &cases[i].config);
		sim_set_tasks(test, "!comm excluded");
		sim.fast_paths = 0;
		sim_run(test, EVERY_LEVEL);
		KUNIT_EXPECT_TRUE_MSG(test, sim.fast_paths & cases[i].path, "case %u", i);
		while (trace_next(test))
			;

		before = filtered_after_action('a');
		sim_expect(test, "* " EVERY_LEVEL, "");
		kft_marker_note("names the task");
		sim_expect(test, EVERY_LEVEL, "marker");
		KUNIT_EXPECT_EQ_MSG(test, filtered_after_action('a') - before, 12, "case %u", i);
	}
}

static void no_fast_path_takes_a_task_after_new_rules(struct kunit *test)
{
	sim.action = exclude_own_task;
	try_every_fast_path(test);
}

static void no_fast_path_takes_a_task_after_a_new_name(struct kunit *test)
{
	sim.action = take_excluded_name;
	try_every_fast_path(test);
}

static void count_leaves_out_a_filtered_task(struct kunit *test)
{
	sim_configure(test, .filter = "a", .count = true);
	sim.action = exclude_own_task;
	sim_run(test, "a a * " EVERY_LEVEL " T(a)");
	KUNIT_EXPECT_EQ(test, sim_counted('a'), 3);
}

/* The calls that were open still get their EXIT, which names the task to the ring. */
static void exit_lets_no_later_call_through(struct kunit *test)
{
	static const char script[] = "I(c) a(b(z(*) c I(c)) c I(c)) c I(c)";
	static const char events[] = "c0@2 /c0 a0 b1 z2 /z2 /b1 /a0";

	set_comm("tester");
	sim_configure(test, .filter = "abcz", .graph = true);
	sim.action = exclude_own_task;
	sim_expect(test, script, events);

	sim_set_tasks(test, "!comm excluded");
	sim.action = take_excluded_name;
	sim_expect(test, script, events);
	KUNIT_EXPECT_EQ(test, filtered_by_tasks('c'), 12);
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
}

static struct kunit_case task_filter_cases[] = {
	KUNIT_CASE(rule_includes_only_its_task),
	KUNIT_CASE(exited_rule_matches_no_task),
	KUNIT_CASE(exclusion_alone_leaves_all_other_tasks),
	KUNIT_CASE(exclusion_wins_in_either_order),
	KUNIT_CASE(filtered_task_gets_no_scope),
	KUNIT_CASE(followed_child_is_included),
	KUNIT_CASE(only_an_included_id_has_its_forks_followed),
	KUNIT_CASE(answer_is_cached_until_another_task_runs),
	KUNIT_CASE(cache_notices_a_new_comm),
	KUNIT_CASE(shortcut_knows_the_last_filtered_task),
	KUNIT_CASE(no_fast_path_takes_a_task_after_new_rules),
	KUNIT_CASE(no_fast_path_takes_a_task_after_a_new_name),
	KUNIT_CASE(count_leaves_out_a_filtered_task),
	KUNIT_CASE(exit_lets_no_later_call_through),
	{}
};

struct kunit_suite task_filter_suite = {
	.name = "kftrace_task_filter",
	.init = sim_init,
	.exit = sim_exit,
	.test_cases = task_filter_cases,
};
