/* SPDX-License-Identifier: GPL-2.0 */
/* The names of error codes, from C headers. */
#ifndef CALLS_CODES_H
#define CALLS_CODES_H

#include "kmod/lib/portable.h"

struct code {
	char *name;
	u64 value;
};

/* Starts zeroed. */
struct codes {
	struct code *all;
	size_t count;
};

/* Takes the numbers of #define, enum and NV_STATUS_CODE(). It overwrites @text. */
void codes_parse(struct codes *codes, char *text);

/* The first name that matches @glob and has @value in its low @size bytes, or NULL. */
const char *codes_name(const struct codes *codes, const char *glob, u64 value, u64 size);

void codes_free(struct codes *codes);

#endif /* CALLS_CODES_H */
