// SPDX-License-Identifier: GPL-2.0
#include "expr/evaluate.h"
#include "types/endian.h"

static int compute(struct evaluator *evaluator, const struct kft_word *start, u64 *word)
{
	u64 a = 0, b = 0;
	int err = evaluate_number(evaluator, start->operands, &a);

	if (start->from == KFT_FROM_SWAB) {
		*word = swap_bytes(a, start->operands->type.size);
		return err;
	}
	err = err ?: evaluate_number(evaluator, start->operands + 1, &b);
	if (start->from == KFT_FROM_DIV)
		*word = (s64)b > 0 ? (u64)((s64)a / (s64)b) : 0;
	else if (start->from == KFT_FROM_MUL)
		*word = a * b;
	else
		*word = start->from == KFT_FROM_ADD ? a + b : a - b;
	return err;
}

int evaluate_number(struct evaluator *evaluator, const struct kft_fetch *fetch, u64 *number)
{
	const struct kft_type *type = &fetch->type;
	unsigned int spare = 64U - (type->bit_width ?: 8U * type->size), from = fetch->start.from;
	u64 word = 0;
	int err = 0;

	if (!fetch->depth && from == KFT_FROM_NUMBER)
		word = fetch->start.number;
	else if (!fetch->depth && from >= KFT_FROM_ADD && from <= KFT_FROM_SWAB)
		err = compute(evaluator, &fetch->start, &word);
	else
		err = evaluator->read(evaluator, fetch, &word);
	word <<= spare - type->bit_shift;
	*number = type->form == KFT_FORM_SIGNED ? (u64)((s64)word >> spare) : word >> spare;
	return err;
}

int evaluate_test(struct evaluator *evaluator, const struct kft_test *test, bool *holds)
{
	u64 left, right = 0;
	int err = evaluate_number(evaluator, &test->left, &left) ?:
		  evaluate_number(evaluator, &test->right, &right);
	bool less = test->is_signed ? (s64)left < (s64)right : left < right, equal = left == right;
	const bool results[] = {
		[KFT_EQ] = equal, [KFT_NE] = !equal, [KFT_LE] = less || equal, [KFT_GE] = !less,
		[KFT_LT] = less, [KFT_GT] = !less && !equal, [KFT_BITS] = left & right,
	};

	*holds = !err && results[test->operator];
	return err;
}

struct kft_parser evaluate_parser(struct kft_fetch_spec *spec, struct kft_parse_error *error)
{
	static const struct kft_registers registers = KFT_X86_64_REGISTERS;

	return (struct kft_parser){ spec, &registers, error, spec->text, false, 0 };
}
