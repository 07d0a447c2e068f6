// SPDX-License-Identifier: GPL-2.0
/* Registers the suites with KUnit, which runs them when this module is loaded. */
#include <linux/module.h>

#include "suites.h"

/* If KUnit was built apart from this kernel, the module loader does not look for suites. */
#if !IS_ENABLED(CONFIG_KUNIT)
#undef kunit_test_suites
#define kunit_test_suites(...) static struct kunit_suite *suites[] = { __VA_ARGS__ }
#endif

kunit_test_suites(&capture_suite, &ftrace_filter_suite, &nesting_suite, &open_calls_suite,
		  &paths_suite, &pattern_suite, &race_suite, &record_suite, &returns_suite,
		  &ring_suite, &rules_suite, &scope_suite, &scope_table_suite, &state_suite,
		  &task_filter_suite, &throttle_suite, &unwind_suite, &waiting_suite, &wrap_suite);

#if !IS_ENABLED(CONFIG_KUNIT)

static int __init suites_init(void)
{
	return __kunit_test_suites_init(suites, ARRAY_SIZE(suites));
}

static void __exit suites_exit(void)
{
	__kunit_test_suites_exit(suites, ARRAY_SIZE(suites));
}

module_init(suites_init);
module_exit(suites_exit);

#endif

MODULE_DESCRIPTION("KUnit suites for kftrace");
MODULE_LICENSE("GPL");
