// SPDX-License-Identifier: GPL-2.0
/* Has the suites run as the module is loaded. */
#include <linux/module.h>

#include "suites.h"

#if IS_ENABLED(CONFIG_KUNIT)

kunit_test_suites(&capture_suite, &nesting_suite, &pattern_suite, &race_suite, &ring_suite,
		  &rules_suite, &unwind_suite);

#else

/* KUnit was built apart from this kernel, whose module loader knows nothing of suites. */
static struct kunit_suite *suites[] = {
	&capture_suite, &nesting_suite, &pattern_suite, &race_suite, &ring_suite,
	&rules_suite, &unwind_suite
};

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
