// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/number.h"

bool parse_number(const char *text, unsigned int base, u64 *value)
{
	const char *digits = base == 16 ? "0123456789abcdefABCDEF" : "0123456789";

	errno = 0;
	*value = text ? strtoull(text, NULL, (int)base) : 0;
	return text && *text && !text[strspn(text, digits)] && !errno;
}

bool parse_duration(const char *text, u64 *ns)
{
	static const char *const names[] = { "ns", "us", "\u00b5s", "ms", "s" };
	static const u64 units[] = { 1, 1000, 1000, 1000000, 1000000000 };
	const char *end = text + strspn(text, "0123456789.");
	int found = match_string(names, ARRAY_SIZE(names), end);
	u64 unit = found < 0 ? 0 : units[found];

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
