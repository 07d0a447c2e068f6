// SPDX-License-Identifier: GPL-2.0
/* Applies '+', '-' and gdb's '@' to operands. Constants are folded; the module does the rest. */
#include <stdint.h>

#include "base/array.h"
#include "expr/basic_types.h"
#include "expr/operand.h"

/* The room in a record for an array whose count is known only at run time. */
#define COUNTED_BYTES	256

#define reject(...)	kft_reject(error, NULL, __VA_ARGS__)

static struct operand constant(u64 number)
{
	return (struct operand){ .type = &long_type, .offset = number };
}

int operand_compute(struct operand *left, const char *function, const struct operand *right,
		    struct kft_parse_error *error)
{
	struct fetch a, b;

	if (operand_fetch_number(left, &a, error) || operand_fetch_number(right, &b, error))
		return -EINVAL;
	*left = (struct operand){
		left->type, left->types, OPERAND_WORD, .via_copy = a.via_copy || b.via_copy
	};
	return operand_set_base(left, error, "$%s(%s,%s)", function, a.text, b.text);
}

static bool is_pointer(const struct operand *operand)
{
	return type_plain(operand->type)->kind == TYPE_POINTER;
}

/* As in GNU C, a void pointer moves by bytes. Returns 0 after an error. */
static u64 step_of(const struct operand *pointer, struct kft_parse_error *error)
{
	const struct type *target = type_target(type_plain(pointer->type));
	u64 size = !target || type_plain(target)->kind == TYPE_VOID ? 1 :
		   operand_complete(pointer, target)->size;

	if (!size)
		reject_type(error, pointer->type, "points to something of unknown size; cast it");
	return size;
}

static int move_pointer(struct operand *pointer, struct operand *by, bool back,
			struct kft_parse_error *error)
{
	u64 step = step_of(pointer, error);
	struct operand scale = constant(step);
	struct fetch distance;

	if (!step || operand_load(pointer, error))
		return -EINVAL;
	if (by->kind == OPERAND_NUMBER) {
		pointer->offset += (back ? -by->offset : by->offset) * step;
		return 0;
	}
	if (step > 1) {
		if (operand_compute(by, "mul", &scale, error))
			return -EINVAL;
		by->type = &long_type;
	}
	if (operand_fetch_number(by, &distance, error) ||
	    (pointer->percpu && operand_this_cpu(pointer, error)))
		return -EINVAL;
	pointer->via_copy |= distance.via_copy;
	return operand_set_base(pointer, error, "$%s(%s,%s)", back ? "sub" : "add", pointer->base,
				distance.text);
}

static int subtract_pointers(struct operand *left, const struct operand *right,
			     struct kft_parse_error *error)
{
	u64 step = step_of(left, error), other = step_of(right, error);
	struct operand scale = constant(step);

	if (!step || !other)
		return -EINVAL;
	if (step != other)
		return reject("these point to things of different sizes; cast both to (char *)");
	if (operand_compute(left, "sub", right, error))
		return -EINVAL;
	left->type = &long_type;
	return step > 1 ? operand_compute(left, "div", &scale, error) : 0;
}

/* C's integer promotion. An enum constant is an int, whatever its enum's own type. */
static const struct type *promoted(const struct operand *operand)
{
	const struct type *type = type_plain(operand->type);

	if (operand->kind == OPERAND_NUMBER && type->kind == TYPE_ENUM &&
	    (s64)operand->offset == (s32)operand->offset)
		return &int_type;
	if (type->size < sizeof(int) || (operand->width && operand->width < 32))
		return &int_type;
	return integer_type(type->size, type->is_signed);
}

static int add_numbers(struct operand *left, const struct operand *right, bool subtract,
		       struct kft_parse_error *error)
{
	const struct type *a = promoted(left), *b = promoted(right);
	const struct type *type = a->size > b->size || (a->size == b->size && b->is_signed) ? a : b;

	if (left->kind == OPERAND_NUMBER && right->kind == OPERAND_NUMBER)
		left->offset = number_as(type, subtract ? left->offset - right->offset :
							  left->offset + right->offset);
	else if (operand_compute(left, subtract ? "sub" : "add", right, error))
		return -EINVAL;
	left->type = type;
	return 0;
}

int operand_add(struct operand *left, struct operand *right, bool subtract,
		struct kft_parse_error *error)
{
	struct operand first;

	if (operand_decay(left, error) || operand_decay(right, error))
		return -EINVAL;
	if (!type_is_scalar(left->type) || !type_is_scalar(right->type))
		return reject_type(error, type_is_scalar(left->type) ? right->type : left->type,
				   "is no number or pointer; name a member");
	if (!is_pointer(right))
		return is_pointer(left) ? move_pointer(left, right, subtract, error) :
					  add_numbers(left, right, subtract, error);
	if (is_pointer(left) != subtract)
		return reject(subtract ? "a pointer cannot be taken from a number; cast it" :
					 "two pointers cannot be added; cast one to (long)");
	if (subtract)
		return subtract_pointers(left, right, error);
	first = *left;
	*left = *right;
	return move_pointer(left, &first, false, error);
}

int operand_repeat(struct operand *left, const struct operand *count,
		   struct kft_parse_error *error)
{
	u64 most = count->offset, size = left->type->size;
	struct fetch number;

	if (left->kind != OPERAND_MEMORY || left->width || !size)
		return reject("'@' takes the first element on its left, as in *pointer@count");
	if (!type_is_scalar(count->type) || is_pointer(count))
		return reject_type(error, count->type, "cannot be a count; cast it to a number");
	if (count->kind != OPERAND_NUMBER) {
		if (operand_fetch_number(count, &number, error))
			return -EINVAL;
		if (strlen(number.text) >= sizeof(left->count))
			return reject("this count is too complex for the module");
		memcpy(left->count, number.text, strlen(number.text) + 1);
		left->count_is_signed = type_plain(count->type)->is_signed;
		left->via_copy |= number.via_copy;
		most = COUNTED_BYTES / size ?: 1;
	} else if (!most || most > INT32_MAX / size) {
		return reject("a constant count is at least 1, and covers less than 2 GiB");
	}
	left->type = type_array_of(left->type, most);
	left->counted = true;
	return 0;
}
