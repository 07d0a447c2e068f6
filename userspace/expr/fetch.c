// SPDX-License-Identifier: GPL-2.0
/* Prints an operand as a fetch for the module. */
#include "base/memory.h"
#include "expr/operand.h"
#include "kmod/lib/fetch_spec.h"
#include "types/endian.h"

#define reject(...)	kft_reject(error, NULL, __VA_ARGS__)

static char type_letter(const struct type *type)
{
	type = type_plain(type);
	if (type->kind == TYPE_POINTER || !type_is_scalar(type))
		return 'x';
	return type->is_signed ? 's' : 'u';
}

static unsigned int container_bits(u64 bits)
{
	return bits <= 8 ? 8 : bits <= 16 ? 16 : bits <= 32 ? 32 : 64;
}

/* The size of the numbers that an aggregate is copied as. It divides that of an array's element. */
static u64 word_size(const struct type *plain)
{
	if (plain->kind != TYPE_ARRAY)
		return plain->size % 8 ? 1 : 8;
	return type_is_scalar(plain->target) ? plain->target->size :
	       plain->target->size % 8 ? 1 : 8;
}

/* @type is NULL for bytes that are only part of a value. */
static void format_fetch(struct fetch *fetch, const char *from, bool in_memory,
			 const struct type *type, u64 size)
{
	const struct type *plain = type ? type_plain(type) : NULL;
	char sign = type ? type_letter(type) : 'x';
	u64 step = plain ? word_size(plain) : size % 8 ? 1 : 8;

	if (!in_memory ||
	    (size <= 8 && !(size & (size - 1)) && !(plain && plain->kind == TYPE_ARRAY))) {
		fetch->size = container_bits(8 * size) / 8;
		sprintf(fetch->text, "%s:%c%llu", from, sign, 8 * fetch->size);
		return;
	}
	if (plain && plain->kind == TYPE_ARRAY)
		sign = type_letter(plain->target);
	fetch->size = size;
	sprintf(fetch->text, "%s:%c%llu[%llu]", from, sign, 8 * step, size / step);
}

void piece_fetch(const struct piece *piece, const struct type *whole, struct fetch *fetch)
{
	*fetch = (struct fetch){ 0 };
	format_fetch(fetch, piece->fetch, piece->in_memory,
		     piece->size == whole->size ? whole : NULL, piece->size);
}

/* A bit-field is read from the aligned word of its own type, unless packing has it cross two. */
static void align_bit_field(struct operand *operand)
{
	u64 size = operand->type->size, back = size ? operand->offset % size : 0;

	if (8 * back + operand->shift + operand->width <= 8 * size) {
		operand->offset -= back;
		operand->shift += 8 * (u32)back;
	}
}

int operand_fetch(const struct operand *operand, struct fetch *fetch,
		  struct kft_parse_error *error)
{
	const struct type *type = operand->type;
	struct operand at = *operand;
	char from[FETCH_TEXT_MAX + 32];
	unsigned int bits;

	if (!type->size)
		return reject_type(error, type, "has no size; name an element or a member");
	if (operand_resolve(&at, error) || (at.kind == OPERAND_NUMBER && operand_load(&at, error)))
		return -EINVAL;
	*fetch = (struct fetch){ .via_copy = at.via_copy, .counted = at.counted };
	if (at.kind == OPERAND_MEMORY && at.width)
		align_bit_field(&at);
	if (at.kind == OPERAND_WORD && at.offset)
		sprintf(from, "$add(%s,%lld)", at.base, (s64)at.offset);
	else if (at.kind == OPERAND_WORD)
		sprintf(from, "%s", at.base);
	else if (operand_memory(&at, from, error))
		return -EINVAL;
	if (!at.width) {
		format_fetch(fetch, from, at.kind == OPERAND_MEMORY, type, type->size);
		return 0;
	}
	if (at.shift + at.width > 64 || type->size > 8)
		return reject("this bit-field does not lie in one word");
	bits = container_bits(at.shift + at.width > 8 * type->size ? at.shift + at.width :
								      8 * type->size);
	fetch->size = bits / 8;
	sprintf(fetch->text, "%s:%sb%u@%u/%u", from, type_letter(type) == 's' ? "s" : "", at.width,
		at.shift, bits);
	return 0;
}

int operand_fetch_number(const struct operand *operand, struct fetch *fetch,
			 struct kft_parse_error *error)
{
	u64 bits = 8 * operand->type->size;
	char *raw;

	if (!type_is_scalar(operand->type))
		return reject("this is no number or pointer; name a member or an element");
	if (operand->kind == OPERAND_NUMBER) {
		*fetch = (struct fetch){ .size = sizeof(u64) };
		sprintf(fetch->text, "%lld", (s64)operand->offset);
		return 0;
	}
	if (operand_fetch(operand, fetch, error))
		return -EINVAL;
	if (!type_is_big_endian(operand->type) || operand->width)
		return 0;
	raw = xstrdup(fetch->text);
	/* A member of a struct in a register is fetched as a bit-field of a wider word. */
	if (fetch->size == bits / 8)
		sprintf(fetch->text, "$swab(%s):u%llu", raw, bits);
	else
		sprintf(fetch->text, "$swab($add(%s,0):u%llu):u%llu", raw, bits, bits);
	free(raw);
	return 0;
}

bool operand_is_text(const struct operand *operand)
{
	const struct type *type = type_plain(operand->type);

	if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)
		return false;
	type = type_target(type);
	return type && type_plain(type)->kind == TYPE_INTEGER && type->size == 1;
}

int operand_fetch_text(const struct operand *operand, struct fetch *fetch,
		       struct kft_parse_error *error)
{
	const struct type *type = type_plain(operand->type);
	struct operand first = *operand;
	char from[FETCH_TEXT_MAX + 16];
	int size;
	bool user;

	if (operand->kind == OPERAND_PATHNAME) {
		*fetch = (struct fetch){ .size = KFT_PATHNAME_MAX, .via_copy = operand->via_copy };
		sprintf(fetch->text, "%s:string", operand->base);
		return 0;
	}
	if (operand_index(&first, 0, error))
		return -EINVAL;
	if (first.kind != OPERAND_MEMORY)
		return reject("an array that is passed by value cannot be read as text");
	*fetch = (struct fetch){
		.size = KFT_STRING_MAX, .via_copy = first.via_copy, .is_string = true
	};
	user = first.user;
	first.user = false;
	if (operand_memory(&first, from, error))
		return -EINVAL;
	size = sprintf(fetch->text, "%s:%sstring", from, user ? "u" : "");
	if (*operand->count)
		sprintf(fetch->text + size, "@%s", operand->count);
	else if (type->kind == TYPE_ARRAY && type->count)
		sprintf(fetch->text + size, "@%llu", type->count);
	return 0;
}

int operand_fetch_counted(const struct operand *operand, struct fetch *fetch,
			  struct kft_parse_error *error)
{
	const struct type *type = operand->type, *element = type->target;
	bool scalar = type_is_scalar(element), is_signed = operand->count_is_signed;
	char *end;

	if (operand_fetch(operand, fetch, error))
		return -EINVAL;
	/* A reader shows the type "char" as text with all of its bytes. */
	end = strrchr(fetch->text, ':');
	end += type_is_plain_char(element) ? (size_t)sprintf(end, ":char[%llu]", type->count) :
					     strlen(end);
	/* The module counts in the words or bytes that it copies a struct in. */
	if (*operand->count && scalar)
		sprintf(end, "@%s", operand->count);
	else if (*operand->count)
		sprintf(end, "@$mul(%s,%llu):%c64", operand->count,
			element->size / word_size(type), is_signed ? 's' : 'u');
	return 0;
}
