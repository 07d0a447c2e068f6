/* SPDX-License-Identifier: GPL-2.0 */
/* Why a line of input was refused, and where. Shared with the CLI. */
#ifndef KFT_PARSE_ERROR_H
#define KFT_PARSE_ERROR_H

#include "portable.h"

struct kft_parse_error {
	const char *at;		/* within the line, or NULL for all of it */
	char why[200];
};

/* Fills in @error and returns -EINVAL. */
__printf(3, 4)
int kft_reject(struct kft_parse_error *error, const char *at, const char *format, ...);

#endif /* KFT_PARSE_ERROR_H */
