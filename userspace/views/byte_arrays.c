// SPDX-License-Identifier: GPL-2.0
#include "views/byte_arrays.h"

bool type_is_byte(const struct type *type)
{
	type = type_plain(type);
	return type->kind == TYPE_INTEGER && type->size == 1 && !type->is_signed &&
	       !type_is_plain_char(type);
}

static void put_byte(struct writer *out, u8 byte)
{
	static const char digits[] = "0123456789abcdef";

	put_char(out, digits[byte >> 4]);
	put_char(out, digits[byte & 15]);
}

void print_bytes(struct printer *printer, const struct value *value, u64 offset, u64 count,
		 bool cut)
{
	u64 i;

	print_word(printer, "0x[");
	for (i = 0; i < count; i++) {
		enum value_state state;
		u8 byte;

		if (printer_room(printer) <= 0 ||
		    value_any(value, offset + i, count - i) == VALUE_UNKNOWN)
			break;
		if (i)
			put_char(printer->out, ' ');
		state = value_bytes(value, offset + i, &byte, 1);
		if (state == VALUE_KNOWN)
			put_byte(printer->out, byte);
		else
			print_missing(printer, state);
	}
	if (cut || i < count)
		print_word(printer, i ? " ..." : "...");
	put_char(printer->out, ']');
}

bool print_as_text(struct printer *printer, const struct value *value, const struct type *array,
		   u64 offset)
{
	char text[KFT_RECORD_MAX];
	size_t size;

	if (!type_is_plain_char(array->target) || !array->count)
		return false;
	for (size = 0; size < array->count; size++) {
		if (size == sizeof(text) ||
		    value_bytes(value, offset + size, &text[size], 1) != VALUE_KNOWN)
			return false;
		if (!text[size])
			break;
		if ((u8)text[size] < ' ' || (u8)text[size] > '~')
			return false;
	}
	print_string(printer, text, size, false);
	return true;
}
