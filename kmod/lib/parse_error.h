/* SPDX-License-Identifier: GPL-2.0 */
/* A parse error: why a line of input was rejected, and at which character. */
#ifndef KFT_LIB_PARSE_ERROR_H
#define KFT_LIB_PARSE_ERROR_H

#include "portable.h"

struct kft_parse_error {
	const char *at;		/* points into the line, or is NULL if the whole line is at fault */
	char why[200];
};

/* Fills in @error and returns -EINVAL. */
__printf(3, 4)
int kft_reject(struct kft_parse_error *error, const char *at, const char *format, ...);

#endif /* KFT_LIB_PARSE_ERROR_H */
