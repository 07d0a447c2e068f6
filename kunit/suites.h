/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KFT_KUNIT_SUITES_H
#define KFT_KUNIT_SUITES_H

#include <kunit/test.h>

extern struct kunit_suite capture_suite, nesting_suite, pattern_suite, race_suite, ring_suite,
			  rules_suite, unwind_suite;

#endif /* KFT_KUNIT_SUITES_H */
