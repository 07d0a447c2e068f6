/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KFT_KUNIT_SUITES_H
#define KFT_KUNIT_SUITES_H

#include <kunit/test.h>

extern struct kunit_suite capture_suite, ftrace_filter_suite, nesting_suite, open_calls_suite,
			  paths_suite, pattern_suite, race_suite, record_suite, returns_suite,
			  ring_suite, rules_suite, scope_suite, scope_table_suite, state_suite,
			  task_filter_suite, throttle_suite, unwind_suite, waiting_suite,
			  wrap_suite;

#endif /* KFT_KUNIT_SUITES_H */
