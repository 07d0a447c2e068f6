// SPDX-License-Identifier: GPL-2.0
#include "base/number.h"

bool parse_number(const char *text, unsigned int base, u64 *value)
{
	*value = 0;
	if (!text || !*text)
		return false;
	for (; *text; text++) {
		unsigned int digit = (u8)*text - '0', letter = ((u8)*text | 0x20) - 'a';

		if (digit > 9)
			digit = letter < 6 ? letter + 10 : base;
		if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
		    __builtin_add_overflow(*value, digit, value))
			return false;
	}
	return true;
}
