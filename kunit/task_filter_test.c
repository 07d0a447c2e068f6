// SPDX-License-Identifier: GPL-2.0
/*
 * Tests which tasks the rules of the tasks file select, and the caches of that answer. In the
 * scripts, whose notation sim.h explains, the test's own task calls 'a' and another calls 'b'.
 */
#include <linux/sched/task.h>

#include "probe/task_filter.h"
#include "sim.h"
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

	static_branch_enable(&kft_filtered_task_is_valid);
	KUNIT_EXPECT_TRUE(test, kft_task_is_known_filtered());
	kft_forget_filtered_task(&init_task);
	KUNIT_EXPECT_TRUE(test, kft_task_is_known_filtered());
	kft_forget_filtered_task(current);
	KUNIT_EXPECT_FALSE(test, kft_task_is_known_filtered());
	sim_run(test, "a T(b)");
	KUNIT_EXPECT_FALSE(test, kft_task_is_known_filtered());
	static_branch_disable(&kft_filtered_task_is_valid);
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
	{}
};

struct kunit_suite task_filter_suite = {
	.name = "kftrace_task_filter",
	.init = sim_init,
	.exit = sim_exit,
	.test_cases = task_filter_cases,
};
