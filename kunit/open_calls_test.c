// SPDX-License-Identifier: GPL-2.0
/* Tests what another task can read of a scope's open calls. sim.h explains the scripts. */
#include <linux/delay.h>
#include <linux/kthread.h>

#include "sim.h"

#include "probe/open_calls.h"
#include "suites.h"

/* Enough for a call to be listed. */
#define AGE_US		12
#define RACE_CALLS	5000

static struct kft_open_copy copy;
static char found[128];

static const struct kft_scope *own_scope(void)
{
	return kft_scope_find(KFT_LEVEL_TASK);
}

static bool copy_call(unsigned int depth)
{
	return kft_open_call_copy(own_scope(), depth, 0, U64_MAX, &copy);
}

static void check_copy(struct kunit *test)
{
	unsigned int i;

	KUNIT_EXPECT_EQ(test, copy.task.tid, current->pid);
	KUNIT_EXPECT_STREQ(test, copy.task.comm, current->comm);
	for (i = 0; i < copy.nr_args; i++)
		KUNIT_EXPECT_EQ(test, kft_word64((u8 *)copy.entry.args, i), SIM_ARG(i));
}

/* Describes the calls as sim.h does, and adds = for values, ! for lost ones and * if over. */
static void describe(struct kunit *test)
{
	unsigned int depth;
	size_t size = 0;
	char func;

	*found = '\0';
	for (depth = 0; depth < kft_open_call_slots(own_scope()); depth++) {
		if (!copy_call(depth))
			continue;
		check_copy(test);
		for (func = 'a'; func < 'z' && sim_address(func) != copy.func; func++)
			;
		KUNIT_EXPECT_EQ(test, copy.func, sim_address(func));
		size += scnprintf(found + size, sizeof(found) - size, "%s%c%u%s%s%s%s%s%s",
				  size ? " " : "", func, depth,
				  copy.call & KFT_CALL_ROOT ? "R" : "",
				  copy.call & KFT_CALL_INFERRED ? "?" : "",
				  copy.call & KFT_CALL_TAIL ? ">" : "",
				  copy.values_size ? "=" : "",
				  copy.call & KFT_CALL_NO_VALUES ? "!" : "",
				  copy.call & KFT_CALL_OVER ? "*" : "");
		KUNIT_EXPECT_EQ(test, copy.nr_args, KFT_ARG_REGS);
	}
}

static void expect_open(struct kunit *test, const char *script, const char *wanted)
{
	sim.action = describe;
	sim_run(test, script);
	KUNIT_EXPECT_STREQ_MSG(test, found, wanted, "in %s", script);
}

static void every_path_keeps_its_entry(struct kunit *test)
{
	unsigned int variant;

	for (variant = 0; variant < 4; variant++) {
		sim_configure(test, .filter = "bcdz", .roots = "a", .no_return = "d", .graph = true,
			      .no_wrap = variant & 1);
		assign_bit(KFT_SLOW_FORCED, &kft_live.slow_flags, variant & 2);
		expect_open(test, "a(b) a(c b(c(*)))", "a0R b1 c2");
		expect_open(test, "a(b>c(z(*)))", "a0R b1 c2> z3");
		expect_open(test, "a(d(b(*)))", "a0R d1? b2");
		expect_open(test, "a(b(c)) *", "");
	}
}

static void values_that_do_not_fit_are_marked(struct kunit *test)
{
	sim_configure(test, .filter = "ab", .graph = true, .spec = "x=+0($current):x64[25]");
	expect_open(test, "a(b(a(a(a(b(a(a(*))))))))", "a0= b1 a2= a3= a4= b5 a6! a7!");
	expect_open(test, "a(a(a(a(a)))) b(a(*))", "b0 a1=");
}

static void pause(struct kunit *test)
{
	kft_pause(KFT_SLOW_OFF);
}

static void returns_in_a_pause_stay_until_it_ends(struct kunit *test)
{
	sim_configure(test, .filter = "abc", .graph = true);
	sim.action = pause;
	sim_run(test, "a(b(c) b(* c) c)");
	describe(test);
	KUNIT_EXPECT_STREQ(test, found, "a0* b1*");
	kft_live.pause += 2;
	describe(test);
	KUNIT_EXPECT_STREQ(test, found, "");
}

static struct {
	const struct kft_scope *scope;
	unsigned long whole, torn;
} race;

/* Each call has one number in all its arguments, which is odd for 'a' and even for 'b'. */
static int read_until_stopped(void *unused)
{
	unsigned int i;

	while (!kthread_should_stop()) {
		bool copied, same;
		u64 number;

		rcu_read_lock();
		copied = kft_open_call_copy(race.scope, 0, 0, ktime_get_ns(), &copy);
		rcu_read_unlock();
		cond_resched();
		if (!copied)
			continue;
		number = kft_word64((u8 *)copy.entry.args, 0);
		same = copy.func == sim_address(number % 2 ? 'a' : 'b');
		for (i = 1; i < KFT_ARG_REGS; i++)
			same &= kft_word64((u8 *)copy.entry.args, i) == number;
		WRITE_ONCE(race.whole, race.whole + same);
		race.torn += !same;
	}
	return 0;
}

static void linger(struct kunit *test)
{
	udelay(AGE_US);
}

static void racing_reader_sees_only_whole_calls(struct kunit *test)
{
	struct task_struct *reader;
	unsigned long number;
	unsigned int i;

	sim_configure(test, .filter = "ab", .graph = true);
	sim.action = linger;
	sim_run(test, "a");
	race = (typeof(race)){ own_scope() };
	reader = kthread_run(read_until_stopped, NULL, "kft_open_calls");
	KUNIT_ASSERT_FALSE(test, IS_ERR(reader));
	for (number = 0; number < RACE_CALLS || !READ_ONCE(race.whole); number++) {
		for (i = 0; i < KFT_ARG_REGS; i++)
			sim.regs[kft_arg_reg(i)] = number;
		sim_run(test, number % 2 ? "a(*)" : "b(*)");
		cond_resched();
	}
	kthread_stop(reader);
	KUNIT_EXPECT_EQ(test, race.torn, 0);
}

static struct kunit_case open_calls_cases[] = {
	KUNIT_CASE(every_path_keeps_its_entry),
	KUNIT_CASE(values_that_do_not_fit_are_marked),
	KUNIT_CASE(returns_in_a_pause_stay_until_it_ends),
	KUNIT_CASE(racing_reader_sees_only_whole_calls),
	{}
};

struct kunit_suite open_calls_suite = {
	.name = "kftrace_open_calls",
	.init = sim_init,
	.exit = sim_exit,
	.test_cases = open_calls_cases,
};
