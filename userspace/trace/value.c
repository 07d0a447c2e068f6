// SPDX-License-Identifier: GPL-2.0
#include "trace/value.h"

#define ERRNO_MAX		4095
#define ERRNO_FIRST_INTERNAL	512

enum value_state value_bytes(const struct value *value, u64 offset, void *to, size_t size)
{
	const struct span *end = value->spans + value->nr_spans;
	u8 *out = to;

	while (size) {
		const struct span *span = value->spans;
		size_t part;

		while (span < end && (offset < span->offset || offset - span->offset >= span->size))
			span++;
		if (span == end)
			return VALUE_UNKNOWN;
		if (!span->data)
			return VALUE_FAULT;
		part = span->size - (offset - span->offset);
		part = part < size ? part : size;
		memcpy(out, span->data + (offset - span->offset), part);
		out += part;
		offset += part;
		size -= part;
	}
	return VALUE_KNOWN;
}

enum value_state value_bits(const struct value *value, u64 bit_offset, unsigned int width,
			    bool is_signed, u64 *number)
{
	unsigned int shift = bit_offset % 8;
	u64 words[2] = { 0 }, bits;
	enum value_state state = value_bytes(value, bit_offset / 8, words, (shift + width + 7) / 8);

	bits = shift ? words[0] >> shift | words[1] << (64 - shift) : words[0];
	bits <<= 64 - width;
	*number = is_signed ? (u64)((s64)bits >> (64 - width)) : bits >> (64 - width);
	return state;
}

enum value_state value_any(const struct value *value, u64 offset, u64 size)
{
	enum value_state state = VALUE_UNKNOWN;
	unsigned int i;

	for (i = 0; i < value->nr_spans; i++) {
		const struct span *span = &value->spans[i];

		if (offset < span->offset ? span->offset - offset >= size :
					    offset - span->offset >= span->size)
			continue;
		if (span->data)
			return VALUE_KNOWN;
		state = VALUE_FAULT;
	}
	return state;
}

bool value_number(const struct value *value, u64 *number)
{
	const struct type *type = type_plain(value->type);

	if (type->kind != TYPE_INTEGER && type->kind != TYPE_BOOL && type->kind != TYPE_ENUM &&
	    type->kind != TYPE_POINTER)
		return false;
	return type->size && type->size <= sizeof(*number) &&
	       value_bits(value, 0, 8 * (unsigned int)type->size, type->is_signed, number) ==
	       VALUE_KNOWN;
}

const char *value_enumerator(const struct type *type, u64 number)
{
	u64 i;

	for (i = 0; type->kind == TYPE_ENUM && i < type->count; i++) {
		if (type->enumerators[i].value == number)
			return type->enumerators[i].name;
	}
	return NULL;
}

int value_errno(const struct value *value)
{
	const struct type *type = type_plain(value->type);
	u64 number;

	if (type->kind != TYPE_POINTER &&
	    (type->kind != TYPE_INTEGER || !type->is_signed || type->size < sizeof(int)))
		return 0;
	return value_number(value, &number) && -number <= ERRNO_MAX ? (int)-number : 0;
}

/* x86-64 and arm64 number them alike, so the C library knows all but the kernel's own. */
const char *errno_name(int number)
{
	static const char *const internal[] = {
		"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD",
		"ERESTART_RESTARTBLOCK", "EPROBE_DEFER", "EOPENSTALE", "ENOPARAM", NULL,
		"EBADHANDLE", "ENOTSYNC", "EBADCOOKIE", "ENOTSUPP", "ETOOSMALL", "ESERVERFAULT",
		"EBADTYPE", "EJUKEBOX", "EIOCBQUEUED", "ERECALLCONFLICT", "ENOGRACE",
	};
	size_t index = (size_t)number - ERRNO_FIRST_INTERNAL;

	if (number <= 0)
		return NULL;
	return index < ARRAY_SIZE(internal) ? internal[index] : strerrorname_np(number);
}
