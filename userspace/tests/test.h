/* SPDX-License-Identifier: GPL-2.0 */
/* cmocka, and a way to see what a test printed. */
#ifndef TESTS_TEST_H
#define TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "kmod/lib/portable.h"

#define assert_contains(text, part) do {				\
	if (!strstr(text, part))					\
		fail_msg("no '%s' in:\n%s", part, text);		\
} while (0)

/* The first opens a file in memory. The second closes it and returns its text, to be freed. */
int scratch_open(void);
char *scratch_close(int fd);

/* Collects standard error between the two. The result lasts until the next use. */
void messages_begin(void);
const char *messages_end(void);

#endif /* TESTS_TEST_H */
