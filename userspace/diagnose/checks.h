/* SPDX-License-Identifier: GPL-2.0 */
/* Whether this machine can trace, and the cure where it cannot. */
#ifndef DIAGNOSE_CHECKS_H
#define DIAGNOSE_CHECKS_H

#include "kmod/lib/portable.h"

enum verdict {
	VERDICT_OK,
	VERDICT_WARN,		/* tracing works, with less */
	VERDICT_FAIL,		/* tracing cannot work */
};

struct finding {
	const char *check;
	enum verdict verdict;
	char detail[512];
	char cure[256];		/* empty when the verdict is VERDICT_OK */
};

/* Returns how many findings there are. The caller frees *@findings. */
size_t diagnose(struct finding **findings);

#endif /* DIAGNOSE_CHECKS_H */
