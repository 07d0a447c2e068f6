/* SPDX-License-Identifier: GPL-2.0 */
/* The checks of "kftrace doctor": whether this machine can trace, and what to do if not. */
#ifndef DIAGNOSE_CHECKS_H
#define DIAGNOSE_CHECKS_H

#include "kmod/lib/portable.h"

enum verdict {
	VERDICT_OK,
	VERDICT_WARN,		/* tracing works, but some feature does not */
	VERDICT_FAIL,		/* tracing cannot work */
};

struct finding {
	const char *check;
	enum verdict verdict;
	char detail[512];
	char cure[256];		/* empty when the status is CHECK_OK */
};

/* Runs all checks, and returns how many there are. The caller frees *@results. */
size_t diagnose(struct finding **findings);

#endif /* DIAGNOSE_CHECKS_H */
