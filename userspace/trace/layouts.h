/* SPDX-License-Identifier: GPL-2.0 */
/* A layout lists the names and fetch types of the values that an event carries. */
#ifndef TRACE_LAYOUTS_H
#define TRACE_LAYOUTS_H

#include "kmod/lib/layout.h"

#define FIELDS_MAX	48

struct field {
	char name[KFT_VALUE_NAME_MAX + 1];
	struct kft_type type;
};

static inline u64 field_size(const struct field *field)
{
	return (u64)field->type.size * (field->type.count ?: 1);
}

/* Finds @layout in the text of names/layouts, which may be NULL. Returns its number of fields. */
unsigned int layouts_fields(const char *text, u32 layout, struct field fields[FIELDS_MAX]);

#endif /* TRACE_LAYOUTS_H */
