// SPDX-License-Identifier: GPL-2.0
/* Applies C's operators to operands, and prints an operand as a fetch for the module. */
#include <stdint.h>

#include "base/map.h"
#include "base/memory.h"
#include "expr/operand.h"
#include "kmod/lib/fetch_spec.h"

#define NESTING_MAX	32

#define reject(...)	kft_reject(error, NULL, __VA_ARGS__)

const char *did_you_mean(const struct suggestions *found)
{
	static char text[64 * SUGGESTIONS_MAX + 32];
	size_t size = 0, i;

	text[0] = '\0';
	for (i = 0; i < found->count; i++)
		size += (size_t)sprintf(text + size, "%s %.60s%s", i ? " or" : "; did you mean",
					found->names[i], i + 1 == found->count ? "?" : "");
	return text;
}

const struct type *type_pointer_to(const struct type *target)
{
	static struct map made;
	struct type *pointer = map_get(&made, (uintptr_t)target);

	if (!pointer) {
		pointer = xcalloc(1, sizeof(*pointer));
		*pointer = (struct type){ TYPE_POINTER, .size = 8, .align = 8, .target = target };
		map_put(&made, (uintptr_t)target, pointer);
	}
	return pointer;
}

static int reject_type(struct kft_parse_error *error, const struct type *type, const char *why)
{
	char *name __free(free) = type_declaration(type, NULL);

	reject("'%s' %s", name, why);
	return -EINVAL;
}

/* Turns an OPERAND_SLOT into a word or memory, by finding the parameter's piece that holds it. */
static int resolve_slot(struct operand *operand, struct kft_parse_error *error)
{
	u64 first = 8 * operand->offset + operand->shift;
	u64 bits = operand->width ?: 8 * operand->type->size;
	const struct slot *slot = operand->slot;
	unsigned int i;

	if (operand->kind != OPERAND_SLOT)
		return 0;
	for (i = 0; i < slot->nr_pieces; i++) {
		const struct piece *piece = &slot->pieces[i];

		if (first < 8ULL * piece->offset ||
		    first + bits > 8ULL * (piece->offset + piece->size))
			continue;
		first -= 8ULL * piece->offset;
		operand->offset = 0;
		/* Prefer $stackN: the module saves it at entry, before the callee can change it. */
		if (piece->stack_word >= 0 && bits && first % 64 + bits <= 64) {
			sprintf(operand->base, "$stack%llu", piece->stack_word + first / 64);
			first %= 64;
		} else if (!piece->in_memory) {
			sprintf(operand->base, "%s", piece->fetch);
		} else {
			const char *inner = strchr(piece->fetch, '(') + 1;

			sprintf(operand->base, "%.*s", (int)strlen(inner) - 1, inner);
			operand->kind = OPERAND_MEMORY;
			operand->offset = strtoull(piece->fetch, NULL, 10) + first / 8;
			operand->shift = first % 8;
			operand->via_copy = !piece->lasting && strcmp(operand->base, "$result");
			return 0;
		}
		operand->kind = OPERAND_WORD;
		operand->shift = (u32)first;
		if (first || (bits & (bits - 1)))
			operand->width = (u32)bits;
		return 0;
	}
	if (slot->nr_pieces > 1)
		return reject("this part of '%s' is not in one register; name one of its members",
			      slot->name);
	return reject("the debug info does not say where this function receives '%s'", slot->name);
}

static int memory_text(const struct operand *operand, char *text, struct kft_parse_error *error)
{
	bool negative = (s64)operand->offset < 0;
	u64 distance = negative ? -operand->offset : operand->offset;

	if (operand->depth >= KFT_FETCH_DEPTH)
		return reject("this follows more than %d pointers", KFT_FETCH_DEPTH);
	if (distance > INT32_MAX)
		return reject("this is more than 2 GiB from its pointer");
	sprintf(text, "%c%s%llu(%.200s)", negative ? '-' : '+', operand->user ? "u" : "", distance,
		operand->base);
	return 0;
}

/* Turns an operand of 8 bytes into an OPERAND_WORD, so that it can be used as an address. */
static int load(struct operand *operand, struct kft_parse_error *error)
{
	char text[FETCH_TEXT_MAX];

	if (resolve_slot(operand, error))
		return -EINVAL;
	if (operand->width)
		return reject("this is only part of a word, so it cannot be an address");
	if (operand->kind == OPERAND_NUMBER) {
		sprintf(operand->base, "\\0x%llx", operand->offset);
		operand->offset = 0;
	} else if (operand->kind == OPERAND_MEMORY) {
		if (memory_text(operand, text, error))
			return -EINVAL;
		memcpy(operand->base, text, sizeof(text));
		operand->depth++;
		operand->offset = 0;
		operand->user = false;
	}
	operand->kind = OPERAND_WORD;
	operand->user |= type_plain(operand->type)->is_user;
	return 0;
}

static const struct type *completed(struct unit *types, const struct type *type)
{
	if (types && type_plain(type)->kind == TYPE_OPAQUE)
		return types_complete(types, type_plain(type));
	return type;
}

int operand_index(struct operand *operand, struct unit *types, s64 index,
		  struct kft_parse_error *error)
{
	const struct type *type = type_plain(operand->type), *element;

	if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)
		return reject_type(error, operand->type, "is no pointer or array; cast it to one");
	element = type_target(type);
	if (!element || type_plain(element)->kind == TYPE_VOID ||
	    type_plain(element)->kind == TYPE_FUNCTION)
		return reject_type(error, operand->type, "points to no data of a known type; cast it");
	element = completed(types, element);
	if (type_plain(element)->kind == TYPE_OPAQUE)
		return reject_type(error, element, "is not defined in this function's types");
	if (type->kind == TYPE_POINTER) {
		if (load(operand, error))
			return -EINVAL;
		operand->kind = OPERAND_MEMORY;
	} else if (index < 0 || (type->count && (u64)index >= type->count)) {
		return reject_type(error, operand->type, "has no such element");
	}
	operand->type = element;
	operand->offset += (u64)index * element->size;
	return 0;
}

static const struct member *find_member(const struct type *type, const char *name, u64 *bits,
					struct suggestions *suggestions, unsigned int depth)
{
	u64 i;

	if ((type->kind != TYPE_STRUCT && type->kind != TYPE_UNION) || depth > NESTING_MAX)
		return NULL;
	for (i = 0; i < type->count; i++) {
		const struct member *member = &type->members[i], *found = NULL;

		if (!member->name)
			found = find_member(type_plain(member->type), name, bits, suggestions,
					    depth + 1);
		else if (!strcmp(member->name, name))
			found = member;
		else
			suggestions_offer(suggestions, member->name);
		if (found) {
			*bits += member->bit_offset;
			return found;
		}
	}
	return NULL;
}

int operand_member(struct operand *operand, struct unit *types, const char *name,
		   struct kft_parse_error *error)
{
	const struct type *type = type_plain(completed(types, operand->type));
	struct suggestions suggestions = { .wanted = name };
	const struct member *member;
	u64 bits = 0;

	if (type->kind == TYPE_POINTER)
		return reject_type(error, operand->type, "is a pointer; use '->'");
	if (type->kind != TYPE_STRUCT && type->kind != TYPE_UNION)
		return reject_type(error, operand->type, "has no members");
	member = find_member(type, name, &bits, &suggestions, 0);
	if (!member) {
		char *why __free(free) = xasprintf("has no member '%s'%s", name,
						   did_you_mean(&suggestions));

		return reject_type(error, operand->type, why);
	}
	operand->type = member->type;
	operand->offset += bits / 8;
	operand->shift = bits % 8;
	operand->width = member->bit_size;
	return 0;
}

int operand_address(struct operand *operand, struct kft_parse_error *error)
{
	if (operand->kind != OPERAND_MEMORY || operand->width)
		return reject("only what is reached through a pointer, and is no bit-field, has an address");
	operand->kind = OPERAND_WORD;
	operand->type = type_pointer_to(operand->type);
	return 0;
}

int operand_cast(struct operand *operand, const struct type *type, struct kft_parse_error *error)
{
	const struct type *from = type_plain(operand->type);

	if (!type_is_scalar(type))
		return reject_type(error, type, "is no number or pointer, so nothing can be cast to it");
	if (from->kind == TYPE_ARRAY) {
		if (operand_address(operand, error))
			return -EINVAL;
	} else if (!type_is_scalar(from)) {
		return reject_type(error, operand->type, "cannot be cast; cast its address");
	}
	if (operand->kind != OPERAND_NUMBER && type->size > operand->type->size)
		return reject_type(error, operand->type, "is narrower, and a cast cannot widen");
	if (type_plain(type)->kind == TYPE_BOOL && from->kind != TYPE_BOOL && from->size > 1)
		return reject("a cast to bool would keep only the low byte; cast to u8 for that");
	if (operand->width && type_plain(type)->is_signed != from->is_signed)
		return reject("a cast cannot change the sign of a bit-field");
	if (from->is_user && load(operand, error))
		return -EINVAL;
	if (operand->width > 8 * type->size)
		operand->width = 8 * (u32)type->size;
	operand->type = type;
	return 0;
}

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

/* @type is NULL for bytes that are only part of a value. */
static void format_fetch(struct fetch *fetch, const char *from, bool in_memory,
			 const struct type *type, u64 size)
{
	const struct type *plain = type ? type_plain(type) : NULL;
	char sign = type ? type_letter(type) : 'x';
	u64 step = size % 8 ? 1 : 8;

	if (!in_memory ||
	    (size <= 8 && !(size & (size - 1)) && !(plain && plain->kind == TYPE_ARRAY))) {
		fetch->size = container_bits(8 * size) / 8;
		sprintf(fetch->text, "%s:%c%llu", from, sign, 8 * fetch->size);
		return;
	}
	if (plain && plain->kind == TYPE_ARRAY && type_is_scalar(plain->target)) {
		sign = type_letter(plain->target);
		step = plain->target->size;
	}
	fetch->size = size;
	sprintf(fetch->text, "%s:%c%llu[%llu]", from, sign, 8 * step, size / step);
}

void piece_fetch(const struct piece *piece, const struct type *whole, struct fetch *fetch)
{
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
	char from[FETCH_TEXT_MAX];
	unsigned int bits;

	if (!type->size)
		return reject_type(error, type, "has no size; name an element or a member");
	if (resolve_slot(&at, error) || (at.kind == OPERAND_NUMBER && load(&at, error)))
		return -EINVAL;
	fetch->via_copy = at.via_copy;
	if (at.kind == OPERAND_WORD && at.offset)
		return reject("an address that is %lld bytes from a pointer can be followed but not recorded; record the pointer",
			      (s64)at.offset);
	if (at.kind == OPERAND_MEMORY && at.width)
		align_bit_field(&at);
	if (at.kind == OPERAND_WORD)
		memcpy(from, at.base, sizeof(from));
	else if (memory_text(&at, from, error))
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
	struct operand first = *operand;
	char from[FETCH_TEXT_MAX];
	bool user;

	if (operand_index(&first, NULL, 0, error))
		return -EINVAL;
	if (first.kind != OPERAND_MEMORY)
		return reject("an array that is passed by value cannot be read as text");
	fetch->via_copy = first.via_copy;
	user = first.user;
	first.user = false;
	if (memory_text(&first, from, error))
		return -EINVAL;
	fetch->size = KFT_STRING_MAX;
	sprintf(fetch->text, "%s:%sstring", from, user ? "u" : "");
	return 0;
}
