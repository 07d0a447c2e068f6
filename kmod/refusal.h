/* SPDX-License-Identifier: GPL-2.0 */
/* Why a line of input was refused, and where. Shared with the CLI. */
#ifndef KFT_REFUSAL_H
#define KFT_REFUSAL_H

#include "portable.h"

struct kft_refusal {
	const char *at;		/* within the line, or NULL for all of it */
	char why[200];
};

/* Fills in @refusal and returns -EINVAL. */
__printf(3, 4)
int kft_refuse(struct kft_refusal *refusal, const char *at, const char *format, ...);

#endif /* KFT_REFUSAL_H */
