/* SPDX-License-Identifier: GPL-2.0 */
/* Strict parsers for numbers and times. Each returns false unless all of the text is valid. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "kmod/lib/portable.h"

/* Takes digits of @base, 10 or 16, and nothing else: no sign, blank or prefix. */
bool parse_number(const char *text, unsigned int base, u64 *value);

/* Takes a number with a unit, such as 50us or 1.5s, or a bare 0. */
bool parse_duration(const char *text, u64 *ns);

#endif /* BASE_NUMBER_H */
