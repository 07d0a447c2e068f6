/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs a fetch at once, on the kernel's memory. "$stackN" stands for the address of @captured[N].
 * Both functions return what kernel_read() does.
 */
#ifndef MONITOR_FETCH_H
#define MONITOR_FETCH_H

#include "trace/value.h"

#define CAPTURED_MAX	16

/* An argument, as a frame's entry recorded it. */
struct captured {
	const char *name;
	struct kft_event entry;
	struct value value;
};

int fetch_word(const struct captured *captured, const char *fetch, u64 *word);

/* Reads the memory at @offset from the address that @fetch gives. */
int fetch_bytes(const struct captured *captured, const char *fetch, u64 offset, void *to,
		size_t size);

#endif /* MONITOR_FETCH_H */
