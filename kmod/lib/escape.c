// SPDX-License-Identifier: GPL-2.0
#include "escape.h"

/* C1 controls, line separators and direction overrides are harmful, since they move other text. */
static bool is_harmless(u32 code)
{
	return code >= 0xa0 && code <= 0x10ffff && !(code >= 0xd800 && code <= 0xdfff) &&
	       !(code >= 0x2028 && code <= 0x202e) && !(code >= 0x2066 && code <= 0x2069);
}

/* The length of the harmless multibyte character at @text, or 0. */
static size_t utf8_length(const u8 *text, size_t size)
{
	static const u32 least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0), i;
	u32 code = text[0] & (0x7fU >> length);

	if (text[0] < 0xc0 || text[0] > 0xf4 || length > size)
		return 0;
	for (i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code >= least[length] && is_harmless(code) ? length : 0;
}

size_t kft_escape(char *out, const char *text, size_t size, char quote)
{
	static const char hex[] = "0123456789abcdef";
	const u8 *in = (const u8 *)text, *end = in + size;
	char *at = out;

	while (in < end) {
		size_t plain = *in >= 0x80 ? utf8_length(in, (size_t)(end - in)) :
					     *in >= ' ' && *in != 0x7f && *in != (u8)quote;

		if (*in == '\\')
			*at++ = '\\';
		if (plain) {
			while (plain--)
				*at++ = (char)*in++;
			continue;
		}
		*at++ = '\\';
		*at++ = 'x';
		*at++ = hex[*in >> 4];
		*at++ = hex[*in++ & 0xf];
	}
	*at = '\0';
	return (size_t)(at - out);
}
