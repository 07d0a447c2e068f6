/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the open NVTX ranges of a process and writes their markers. Any thread may call these
 * functions, and none of them changes errno.
 */
#ifndef NVTX_MARKERS_H
#define NVTX_MARKERS_H

#include <stdint.h>
#include <wchar.h>

/* A text in one of NVTX's three forms. With none of them, it is empty. */
struct text {
	const char *bytes;
	const wchar_t *wide;
	const void *handle;	/* of a registered string */
};

/* Prints a line on standard error. */
void warn_user(const char *what, const char *subject, const char *why);

/* Call this once, before the others. */
void markers_init(void);

void mark(struct text text);

/* These two return the range's level in its thread's stack for @domain, or -1 if there is none. */
int range_push(const void *domain, struct text name);
int range_pop(const void *domain);

/* Returns the range's id, which is @id unless that is 0. */
uint64_t range_start(const void *domain, struct text name, uint64_t id);
void range_end(const void *domain, uint64_t id);

/* Makes @handle stand for @text, and returns it. For NULL, equal texts get one new handle. */
const void *text_register(struct text text, const void *handle);

#endif /* NVTX_MARKERS_H */
