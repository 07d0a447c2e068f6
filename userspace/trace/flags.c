// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/writer.h"
#include "trace/flags.h"

static bool is_one_bit(u64 value)
{
	return value && !(value & (value - 1));
}

static const char *spell(char text[VALUE_NAME_MAX], const struct enumerator *flags, size_t count,
			 u64 number, u64 mask, bool only_single_bits)
{
	char *at = text;

	for (size_t i = 0; i < count && number; i++) {
		u64 bits = flags[i].value & mask;

		if (!bits || (number & bits) != bits || (only_single_bits && !is_one_bit(bits)))
			continue;
		if (strlen(flags[i].name) + NUMBER_MAX + 2 >= (size_t)(text + VALUE_NAME_MAX - at))
			return NULL;
		at = stpcpy(stpcpy(at, flags[i].name), "|");
		number &= ~bits;
	}
	if (at == text)
		return NULL;
	at = number ? format_hex(at, number) : at - 1;
	*at = '\0';
	return text;
}

const char *flags_spell(char text[VALUE_NAME_MAX], const struct enumerator *flags, size_t count,
			u64 number)
{
	return spell(text, flags, count, number, ~0ULL, false);
}

/* Powers of two also measure things, as in enum dma_slave_buswidth. */
static bool names_a_measure(const char *name)
{
	static const char *const words[] = { "size", "width", "speed", "length", "align", "burst" };

	for (size_t i = 0; name && i < ARRAY_SIZE(words); i++) {
		if (strcasestr(name, words[i]))
			return true;
	}
	return false;
}

/*
 * C does not say which enums are flags, so this goes by their values. There must be three single
 * bits, since 0, 1, 2 is how every enum begins. Any other value must be made of those bits, and
 * there may be half as many. An enum that counts 2, 3, 4 is a list, whatever follows.
 */
static bool is_set_of_flags(const struct type *type, u64 mask)
{
	const struct enumerator *all = type->enumerators;
	u64 bits = 0, combined = 0, nr_combined = 0;

	for (u64 i = 0; i < type->count; i++) {
		u64 value = all[i].value & mask;

		if (value == 3 && i && i + 1 < type->count && all[i - 1].value == 2 &&
		    all[i + 1].value == 4)
			return false;
		if (is_one_bit(value)) {
			bits |= value;
		} else if (value && value != mask) {
			combined |= value;
			nr_combined++;
		}
	}
	return __builtin_popcountll(bits) >= 3 && !(combined & ~bits) &&
	       2 * nr_combined <= (u64)__builtin_popcountll(bits);
}

const char *flags_spell_enum(char text[VALUE_NAME_MAX], const struct type *type, u64 number)
{
	u64 mask = type->size < sizeof(mask) ? (1ULL << 8 * type->size) - 1 : ~0ULL;

	if (!is_set_of_flags(type, mask) || names_a_measure(type->name) ||
	    names_a_measure(type->enumerators[0].name))
		return NULL;
	return spell(text, type->enumerators, type->count, number & mask, mask, true);
}
