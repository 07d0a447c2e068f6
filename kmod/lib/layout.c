// SPDX-License-Identifier: GPL-2.0
#include "escape.h"
#include "layout.h"

bool kft_number_parse(const char **at, u64 *number)
{
	bool hex = (*at)[0] == '0' && ((*at)[1] == 'x' || (*at)[1] == 'X');
	const char *first = *at + (hex ? 2 : 0), *c;
	u64 value = 0, base = hex ? 16 : 10;

	for (c = first; hex ? isxdigit((u8)*c) : isdigit((u8)*c); c++) {
		u64 digit = (u64)(*c <= '9' ? *c - '0' : (*c | 0x20) - 'a' + 10);

		if (value > (~0ULL - digit) / base)
			return false;
		value = value * base + digit;
	}
	if (c == first)
		return false;
	*number = value;
	*at = c;
	return true;
}

static bool take(const char **at, const char *word)
{
	if (strncmp(*at, word, strlen(word)) != 0)
		return false;
	*at += strlen(word);
	return true;
}

static bool take_bits(const char **at, struct kft_type *type)
{
	u64 bits;

	if (!kft_number_parse(at, &bits) || (bits != 8 && bits != 16 && bits != 32 && bits != 64))
		return false;
	type->size = (u8)(bits / 8);
	return true;
}

static bool take_bit_field(const char **at, struct kft_type *type)
{
	u64 width, shift;

	if (!kft_number_parse(at, &width) || !take(at, "@") || !kft_number_parse(at, &shift) ||
	    !take(at, "/") || !take_bits(at, type) || !width || width > 64 || shift > 64 ||
	    width + shift > type->size * 8ULL)
		return false;
	type->bit_width = (u8)width;
	type->bit_shift = (u8)shift;
	return true;
}

static bool take_element(const char **at, struct kft_type *type)
{
	static const struct {
		const char *word;
		struct kft_type type;
		bool (*rest)(const char **at, struct kft_type *type);
	} words[] = {
		{ "string", { .form = KFT_FORM_STRING, .size = 1 }, NULL },
		{ "ustring", { .form = KFT_FORM_STRING, .size = 1, .user = true }, NULL },
		{ "symbol", { .form = KFT_FORM_SYMBOL, .size = 8 }, NULL },
		{ "char", { .form = KFT_FORM_CHAR, .size = 1 }, NULL },
		{ "sb", { .form = KFT_FORM_SIGNED }, take_bit_field },
		{ "b", { .form = KFT_FORM_UNSIGNED }, take_bit_field },
		{ "s", { .form = KFT_FORM_SIGNED }, take_bits },
		{ "u", { .form = KFT_FORM_UNSIGNED }, take_bits },
		{ "x", { .form = KFT_FORM_HEX }, take_bits },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(words); i++) {
		if (take(at, words[i].word)) {
			*type = words[i].type;
			return !words[i].rest || words[i].rest(at, type);
		}
	}
	return false;
}

bool kft_type_parse(const char **at, struct kft_type *type)
{
	const char *c = *at;
	u64 count;

	if (!take_element(&c, type))
		return false;
	if (take(&c, "[")) {
		if (type->form > KFT_FORM_CHAR || type->bit_width ||
		    !kft_number_parse(&c, &count) || !count || count > 0xffff || !take(&c, "]"))
			return false;
		type->count = (u16)count;
	}
	if (isalnum((u8)*c))
		return false;
	*at = c;
	return true;
}

bool kft_layout_next(const char **at, struct kft_field *field)
{
	const char *c = *at + strspn(*at, " ");
	bool quoted = take(&c, "\"");

	field->name = c;
	while (*c >= ' ' && *c < 0x7f && *c != (quoted ? '"' : ':'))
		c++;
	field->name_size = (size_t)(c - field->name);
	if (!field->name_size || field->name_size > KFT_VALUE_NAME_MAX ||
	    !take(&c, quoted ? "\":" : ":") || !kft_type_parse(&c, &field->type))
		return false;
	*at = c;
	return true;
}

u64 kft_value_number(const struct kft_type *type, const u8 *data, unsigned int index)
{
	unsigned int shift = 64 - 8U * type->size;
	u64 number = 0;

	memcpy(&number, data + (size_t)index * type->size, type->size);
	return type->form == KFT_FORM_SIGNED ? (u64)((s64)(number << shift) >> shift) : number;
}

static size_t quoted_text(char *out, const u8 *data, size_t size, char quote)
{
	size_t length = 1 + kft_escape(out + 1, (const char *)data, size, quote);

	out[0] = quote;
	out[length++] = quote;
	return length;
}

static size_t element_text(char *out, const struct kft_type *type, const u8 *data,
			   unsigned int index)
{
	u64 number = kft_value_number(type, data, index);

	switch (type->form) {
	case KFT_FORM_CHAR:
		return quoted_text(out, data + index, 1, '\'');
	case KFT_FORM_SIGNED:
		return (size_t)sprintf(out, "%lld", (s64)number);
	case KFT_FORM_UNSIGNED:
		return (size_t)sprintf(out, "%llu", number);
	default:
		return (size_t)sprintf(out, "0x%llx", number);
	}
}

size_t kft_value_text(char out[KFT_VALUE_TEXT_MAX], const struct kft_type *type,
		      const struct kft_fetched *value)
{
	unsigned int count = value->size / type->size, i;
	size_t length = 0;

	if (value->status == KFT_VALUE_FAULT)
		return (size_t)sprintf(out, "%s", kft_value_is_io(value) ? "<io>" : "<fault>");
	if (type->form == KFT_FORM_STRING && value->size <= KFT_VALUES_ROOM) {
		length = quoted_text(out, value->data, value->size, '"');
		return length + (size_t)sprintf(out + length, "%s",
						value->status == KFT_VALUE_CUT ? "..." : "");
	}
	/* An array with a count has only so many of its elements. */
	if (value->size > KFT_VALUES_ROOM || value->size % type->size ||
	    (type->count ? count > type->count : count != 1))
		return (size_t)sprintf(out, "<unknown>");
	if (!type->count)
		return element_text(out, type, value->data, 0);

	out[length++] = '{';
	for (i = 0; i < count; i++) {
		if (i)
			out[length++] = ',';
		length += element_text(out + length, type, value->data, i);
	}
	return length + (size_t)sprintf(out + length, "}%s",
					value->status == KFT_VALUE_CUT ? "..." : "");
}
