/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The types of fetched values: parsing them, and showing a value as text. A layout lists the
 * names and types of the values in a VALUES record, and is one line of the file names/layouts.
 */
#ifndef KFT_LIB_LAYOUT_H
#define KFT_LIB_LAYOUT_H

#include "decode.h"

#define KFT_VALUE_NAME_MAX	127
#define KFT_STRING_MAX		128

/* The bytes that a VALUES record has for values, after its first word and its layout number. */
#define KFT_VALUES_ROOM		(KFT_RECORD_MAX - 8)

/* Room for the text of any one value. */
#define KFT_VALUE_TEXT_MAX	(7 * KFT_VALUES_ROOM + 8)

/* How a value is shown. Only the forms up to KFT_FORM_CHAR can make an array. */
enum kft_form {
	KFT_FORM_HEX,
	KFT_FORM_UNSIGNED,
	KFT_FORM_SIGNED,
	KFT_FORM_CHAR,
	KFT_FORM_SYMBOL,
	KFT_FORM_STRING,
};

struct kft_type {
	u8 form;
	u8 size;	/* of one element, in bytes */
	u8 bit_width;	/* 0 unless it is a bit-field */
	u8 bit_shift;
	u16 count;	/* 0 unless it is an array */
	bool user;	/* the type "ustring", a string in user memory */
};

struct kft_field {
	const char *name;	/* not terminated, and without its quotes; printable ASCII */
	size_t name_size;
	struct kft_type type;
};

/* Reads a type at *@at and moves past it. Returns false if there is none. */
bool kft_type_parse(const char **at, struct kft_type *type);

/*
 * Reads the next NAME:TYPE of a layout and moves *@at past it. Returns false if there is none.
 * *@at must start after the layout's number.
 */
bool kft_layout_next(const char **at, struct kft_field *field);

/* Element @index of the value at @data, extended to 64 bits. The caller checks @index. */
u64 kft_value_number(const struct kft_type *type, const u8 *data, unsigned int index);

/* Whether the value was left unread because it is in a device's memory. */
static inline bool kft_value_is_io(const struct kft_fetched *value)
{
	return value->status == KFT_VALUE_FAULT && value->size && value->data[0] == KFT_FAULT_IO;
}

/* Writes a value as the trace file shows it, a symbol as an address. Returns the length. */
size_t kft_value_text(char out[KFT_VALUE_TEXT_MAX], const struct kft_type *type,
		      const struct kft_fetched *value);

/* Reads a decimal or 0x number at *@at and moves past it. Returns false if there is none. */
bool kft_number_parse(const char **at, u64 *number);

#endif /* KFT_LIB_LAYOUT_H */
