// SPDX-License-Identifier: GPL-2.0
/* Applies the operators that follow pointers, select members and cast. */
#include <stdint.h>

#include "base/memory.h"
#include "expr/basic_types.h"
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

int reject_type(struct kft_parse_error *error, const struct type *type, const char *why)
{
	char *name __free(free) = type_declaration(type, NULL);

	reject("'%s' %s", name, why);
	return -EINVAL;
}

int operand_set_base(struct operand *operand, struct kft_parse_error *error, const char *format,
		     ...)
{
	char *text __free(free) = NULL;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	if (strlen(text) >= sizeof(operand->base))
		return reject("this is too complex for the module");
	memcpy(operand->base, text, strlen(text) + 1);
	operand->depth = 0;
	return 0;
}

int operand_resolve(struct operand *operand, struct kft_parse_error *error)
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

int operand_memory(const struct operand *operand, char text[FETCH_TEXT_MAX + 16],
		   struct kft_parse_error *error)
{
	bool negative = (s64)operand->offset < 0;
	u64 distance = negative ? -operand->offset : operand->offset;

	if (operand->depth >= KFT_FETCH_DEPTH)
		return reject("this follows more than %d pointers", KFT_FETCH_DEPTH);
	if (distance > INT32_MAX)
		return reject("this is more than 2 GiB from its pointer");
	sprintf(text, "%c%s%llu(%s)", negative ? '-' : '+', operand->user ? "u" : "", distance,
		operand->base);
	return 0;
}

int operand_load(struct operand *operand, struct kft_parse_error *error)
{
	unsigned int depth = operand->depth;
	char text[FETCH_TEXT_MAX + 16];

	if (operand_resolve(operand, error))
		return -EINVAL;
	if (operand->width)
		return reject("this is only part of a word, so it cannot be an address");
	if (operand->kind == OPERAND_NUMBER) {
		sprintf(operand->base, "\\0x%llx", operand->offset);
		operand->offset = 0;
	} else if (operand->kind == OPERAND_MEMORY) {
		if (operand_memory(operand, text, error) ||
		    operand_set_base(operand, error, "%s", text))
			return -EINVAL;
		operand->depth = depth + 1;
		operand->offset = 0;
		operand->user = false;
		operand->on_this_cpu = false;
	}
	operand->kind = OPERAND_WORD;
	operand->user |= type_plain(operand->type)->is_user;
	operand->percpu |= type_plain(operand->type)->is_percpu;
	return 0;
}

int operand_this_cpu(struct operand *operand, struct kft_parse_error *error)
{
	if (operand_load(operand, error))
		return -EINVAL;
	operand->percpu = false;
	if (operand->on_this_cpu)
		return 0;
	operand->on_this_cpu = true;
	return operand_set_base(operand, error, "$percpu(%s)", operand->base);
}

int operand_decay(struct operand *operand, struct kft_parse_error *error)
{
	const struct type *type = type_plain(operand->type);

	if (type->kind != TYPE_ARRAY)
		return 0;
	operand->type = type->target;
	return operand_address(operand, error);
}

const struct type *operand_complete(const struct operand *operand, const struct type *type)
{
	if (operand->types && type_plain(type)->kind == TYPE_OPAQUE)
		return types_complete(operand->types, type_plain(type));
	return type;
}

int operand_index(struct operand *operand, s64 index, struct kft_parse_error *error)
{
	const struct type *type = type_plain(operand->type), *element;

	if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)
		return reject_type(error, operand->type, "is no pointer or array; cast it to one");
	element = type_target(type);
	if (!element || type_plain(element)->kind == TYPE_VOID ||
	    type_plain(element)->kind == TYPE_FUNCTION)
		return reject_type(error, operand->type, "points to no data of a known type; cast it");
	element = operand_complete(operand, element);
	if (type_plain(element)->kind == TYPE_OPAQUE)
		return reject_type(error, element, "is not defined in this function's types");
	if (type->kind == TYPE_POINTER) {
		if (operand_load(operand, error) ||
		    (operand->percpu && operand_this_cpu(operand, error)))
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

int operand_member(struct operand *operand, const char *name, struct kft_parse_error *error)
{
	const struct type *type = type_plain(operand_complete(operand, operand->type));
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
	const struct operand zero = { .type = &int_type };

	if (!type_is_scalar(type))
		return reject_type(error, type, "is no number or pointer, so nothing can be cast to it");
	if (from->kind == TYPE_ARRAY) {
		if (operand_address(operand, error))
			return -EINVAL;
	} else if (!type_is_scalar(from)) {
		return reject_type(error, operand->type, "cannot be cast; cast its address");
	}
	if (operand->kind != OPERAND_NUMBER && type->size > operand->type->size) {
		if (type_plain(type)->kind == TYPE_POINTER)
			return reject_type(error, operand->type,
					   "is narrower than a pointer, so it holds no address");
		/* As any cast, this one takes the bytes as they are, whatever their order. */
		operand->type = from;
		if (operand_compute(operand, "add", &zero, error))
			return -EINVAL;
	}
	if (type_plain(type)->kind == TYPE_BOOL && from->kind != TYPE_BOOL && from->size > 1)
		return reject("a cast to bool would keep only the low byte; cast to u8 for that");
	if (operand->width && type_plain(type)->is_signed != from->is_signed)
		return reject("a cast cannot change the sign of a bit-field");
	if ((from->is_user || from->is_percpu) && operand_load(operand, error))
		return -EINVAL;
	if (operand->kind == OPERAND_NUMBER)
		operand->offset = number_as(type, operand->offset);
	if (operand->width > 8 * type->size)
		operand->width = 8 * (u32)type->size;
	operand->type = type;
	return 0;
}
