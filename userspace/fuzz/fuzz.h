/* SPDX-License-Identifier: GPL-2.0 */
/* What the targets for libFuzzer share. selftests/host/torture-fuzz.sh runs them. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdlib.h>

#include "base/memory.h"
#include "kmod/lib/parse_error.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t max_size);

/* Standard error is closed, since most inputs cause a message. */
#define require(condition) do {						\
	if (!(condition)) {						\
		dprintf(1, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition); \
		abort();						\
	}								\
} while (0)

/* Returns a terminated copy with no spare byte, so that the sanitizer sees a read past its end. */
static inline char *text_of(const void *data, size_t size)
{
	size = strnlen(data, size);
	return memcpy(xcalloc(size + 1, 1), data, size);
}

static inline void require_reason(const struct kft_parse_error *error, const char *text)
{
	require(error->why[0]);
	require(!error->at || (error->at >= text && error->at <= text + strlen(text)));
}

/* Checks that output has no control character, by which a recording could command a terminal. */
static inline void require_harmless(const char *text, size_t size)
{
	size_t i;

	for (i = 0; i < size; i++)
		require((u8)text[i] >= ' ' || text[i] == '\n' || text[i] == '\t');
}

#endif /* FUZZ_FUZZ_H */
