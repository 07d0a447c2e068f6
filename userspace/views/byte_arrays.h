/* SPDX-License-Identifier: GPL-2.0 */
/* Prints arrays of bytes in hex, and arrays of characters as text. */
#ifndef VIEWS_BYTE_ARRAYS_H
#define VIEWS_BYTE_ARRAYS_H

#include "views/typed.h"

/* Whether @type is u8 or unsigned char, and not the char that holds text. */
bool type_is_byte(const struct type *type);

/* Prints "0x[de ad be ef]", which ends with "..." if bytes are missing or it was @cut. */
void print_bytes(struct printer *printer, const struct value *value, u64 offset, u64 count,
		 bool cut);

/* Prints an array of plain char and returns true, if all before its terminator is printable. */
bool print_as_text(struct printer *printer, const struct value *value, const struct type *array,
		   u64 offset);

#endif /* VIEWS_BYTE_ARRAYS_H */
