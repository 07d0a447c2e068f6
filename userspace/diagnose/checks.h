/* SPDX-License-Identifier: GPL-2.0 */
/* The checks of "kftrace doctor": whether this machine can trace, and what to do if not. */
#ifndef DIAGNOSE_CHECKS_H
#define DIAGNOSE_CHECKS_H

#include "kmod/lib/portable.h"

enum check_status {
	CHECK_OK,
	CHECK_WARN,		/* tracing works, but some feature does not */
	CHECK_FAIL,		/* tracing cannot work */
};

struct check_result {
	const char *check;
	enum check_status status;
	char detail[512];
	char advice[256];		/* empty when the status is CHECK_OK */
};

/* Runs all checks, and returns how many there are. The caller frees *@results. */
size_t checks_run(struct check_result **results);

#endif /* DIAGNOSE_CHECKS_H */
