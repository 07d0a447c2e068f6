/* SPDX-License-Identifier: GPL-2.0 */
/* Spells a number as flags that are ORed together, such as "GFP_KERNEL|__GFP_ZERO|0x100000". */
#ifndef TRACE_FLAGS_H
#define TRACE_FLAGS_H

#include "types/type.h"

/* Room for the name of any value. A set of flags that needs more is shown as its number. */
#define VALUE_NAME_MAX	512

/*
 * Each of these fills in and returns @text, or returns NULL if no flag applies. Of @flags, an
 * earlier one takes its bits away from later ones.
 */
const char *flags_spell(char text[VALUE_NAME_MAX], const struct enumerator *flags, size_t count,
			u64 number);

/* This also returns NULL unless the enum @type is a set of flags. */
const char *flags_spell_enum(char text[VALUE_NAME_MAX], const struct type *type, u64 number);

#endif /* TRACE_FLAGS_H */
