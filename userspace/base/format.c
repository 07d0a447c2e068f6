// SPDX-License-Identifier: GPL-2.0
#include <endian.h>

#include "base/format.h"

#define EACH_BYTE(value)	(0x0101010101010101ULL * (value))

static unsigned int decimal_length(u64 value)
{
	static const u64 powers[] = {
		0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
		1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
	};
	/* 1233 / 4096 is the logarithm of 2. */
	unsigned int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + (value >= powers[guess]);
}

char *put_padded(char *at, u64 value, unsigned int width, char pad)
{
	unsigned int length = decimal_length(value);
	char *end;

	memset(at, pad, NUMBER_MAX);
	end = at + (length > width ? length : width);
	for (at = end; value >= 100; value /= 100) {
		unsigned int pair = value % 100;

		*--at = (char)('0' + pair % 10);
		*--at = (char)('0' + pair / 10);
	}
	*--at = (char)('0' + value % 10);
	if (value >= 10)
		*--at = (char)('0' + value / 10);
	return end;
}

/* Gives each nibble a byte, then turns all eight into digits at once. */
static void put_eight_digits(char *at, u32 value)
{
	u64 word = value, letters;

	word = (word | word << 16) & 0x0000ffff0000ffffULL;
	word = (word | word << 8) & 0x00ff00ff00ff00ffULL;
	word = (word | word << 4) & EACH_BYTE(0x0f);
	letters = (word + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);
	word = htobe64(word + EACH_BYTE('0') + letters * ('a' - '0' - 10));
	memcpy(at, &word, sizeof(word));
}

char *put_hex(char *at, u64 value)
{
	unsigned int zeroes = __builtin_clzll(value | 1) / 4;

	value <<= 4 * zeroes;
	at = put_string(at, "0x");
	put_eight_digits(at, (u32)(value >> 32));
	if (zeroes < 8)
		put_eight_digits(at + 8, (u32)value);
	return at + 16 - zeroes;
}
