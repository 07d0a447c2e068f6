/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The report that kftrace prints on the console after an oops or a panic: a backtrace with the
 * arguments of traced calls, and each CPU's last events. Making it takes no lock and allocates
 * nothing.
 */
#ifndef KFT_OUTPUT_CRASH_H
#define KFT_OUTPUT_CRASH_H

#include "hooks/oops.h"

extern const struct kft_crash_ops kft_crash_report;

#endif /* KFT_OUTPUT_CRASH_H */
