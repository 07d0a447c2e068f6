// SPDX-License-Identifier: GPL-2.0
/*
 * Tests kft_filter_set() with the real ftrace, on three functions of this file. It has a second
 * form for kernels before Linux 5.18, which is compiled here under another name and tested too.
 */
#include <linux/ftrace.h>

#include "base/lock.h"
#include "suites.h"

typedef int set_filter_t(ftrace_func_t func, unsigned long *ips, unsigned int count,
			 bool nearly_all);

#undef KFT_HAVE_FTRACE_SET_FILTER_IPS
#define kft_filter_set old_filter_set
#include "hooks/ftrace_filter.c"
#undef kft_filter_set

set_filter_t kft_filter_set;

static unsigned int hits;
static int last_target;

/* Their bodies differ, so that the compiler cannot merge them. */
static noinline __noclone void target_0(void)
{
	WRITE_ONCE(last_target, 0);
}

static noinline __noclone void target_1(void)
{
	WRITE_ONCE(last_target, 1);
}

static noinline __noclone void target_2(void)
{
	WRITE_ONCE(last_target, 2);
}

static void (*const targets[])(void) = { target_0, target_1, target_2 };

static notrace void count_hit(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
			      struct ftrace_regs *fregs)
{
	/* Only the old form has ops that may be registered and yet not live. */
	if (!ops->private || kft_filter_is_live(ops))
		WRITE_ONCE(hits, hits + 1);
}

/* @wanted has a digit for each target: how often one call of it must reach the callback. */
static void expect_hits(struct kunit *test, const char *wanted)
{
	char found[ARRAY_SIZE(targets) + 1] = "";
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(targets); i++) {
		WRITE_ONCE(hits, 0);
		targets[i]();
		found[i] = '0' + READ_ONCE(hits);
	}
	KUNIT_EXPECT_STREQ(test, &found[0], wanted);
}

static void change_sites(struct kunit *test, set_filter_t *set)
{
	/* The last address is not that of a function, so ftrace refuses it. */
	unsigned long ips[] = { (unsigned long)target_0, (unsigned long)target_1,
				(unsigned long)target_2, (unsigned long)&hits };

	mutex_lock(&kft_config_lock);
	KUNIT_EXPECT_EQ(test, set(count_hit, ips + 2, 2, false), -EINVAL);
	expect_hits(test, "000");
	KUNIT_EXPECT_EQ(test, set(count_hit, ips, 2, false), 0);
	expect_hits(test, "110");
	KUNIT_EXPECT_EQ(test, set(count_hit, ips + 2, 2, false), -EINVAL);
	expect_hits(test, "110");
	KUNIT_EXPECT_EQ(test, set(count_hit, ips + 1, 2, false), 0);
	expect_hits(test, "011");
	KUNIT_EXPECT_EQ(test, set(count_hit, NULL, 0, false), 0);
	expect_hits(test, "000");
	mutex_unlock(&kft_config_lock);
}

static void sites_change_whole_or_not_at_all(struct kunit *test)
{
	change_sites(test, kft_filter_set);
}

static void old_form_behaves_the_same(struct kunit *test)
{
	change_sites(test, old_filter_set);
}

static struct kunit_case ftrace_filter_cases[] = {
	KUNIT_CASE(sites_change_whole_or_not_at_all),
	KUNIT_CASE(old_form_behaves_the_same),
	{}
};

struct kunit_suite ftrace_filter_suite = {
	.name = "kftrace_ftrace_filter",
	.test_cases = ftrace_filter_cases,
};
