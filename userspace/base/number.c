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

static u64 unit_ns(const char *name)
{
	static const struct {
		const char *name;
		u64 ns;
	} units[] = {
		{ "ns", 1 }, { "us", 1000 }, { "\u00b5s", 1000 }, { "ms", 1000000 },
		{ "s", 1000000000 },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strcmp(name, units[i].name))
			return units[i].ns;
	}
	return 0;
}

bool parse_duration(const char *text, u64 *ns)
{
	const char *end = text + strspn(text, "0123456789.");
	u64 unit = unit_ns(end);

	*ns = 0;
	if (!unit || !strpbrk(text, "0123456789"))
		return !strcmp(text, "0");
	for (; text < end && *text != '.'; text++) {
		if (__builtin_mul_overflow(*ns, 10, ns) ||
		    __builtin_add_overflow(*ns, (u64)(*text - '0') * unit, ns))
			return false;
	}
	for (text += text < end; text < end; text++) {
		unit /= 10;
		if (*text == '.' || __builtin_add_overflow(*ns, (u64)(*text - '0') * unit, ns))
			return false;
	}
	return true;
}
