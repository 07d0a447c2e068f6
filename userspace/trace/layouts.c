// SPDX-License-Identifier: GPL-2.0
#include "trace/layouts.h"

unsigned int layouts_fields(const char *text, u32 layout, struct field fields[FIELDS_MAX])
{
	struct kft_field field;
	unsigned int count;
	u64 number;

	while (text && (!kft_number_parse(&text, &number) || number != layout)) {
		text = strchr(text, '\n');
		text = text ? text + 1 : NULL;
	}
	for (count = 0; text && count < FIELDS_MAX && kft_layout_next(&text, &field); count++) {
		memcpy(fields[count].name, field.name, field.name_size);
		fields[count].name[field.name_size] = '\0';
		fields[count].type = field.type;
	}
	return count;
}
