/* SPDX-License-Identifier: GPL-2.0 */
/* The report on the console after an oops or a panic. It takes no lock and allocates nothing. */
#ifndef KFT_OUTPUT_CRASH_H
#define KFT_OUTPUT_CRASH_H

#include "hooks/oops.h"

extern const struct kft_crash_ops kft_crash_report;

#endif /* KFT_OUTPUT_CRASH_H */
