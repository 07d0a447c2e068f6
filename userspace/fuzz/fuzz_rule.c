// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes the parsers that run in the kernel, with a line as patterns, as a fetch spec, as a
 * condition and as a layout. Whatever they accept must be safe to run without further checks.
 */
#include "fuzz/fuzz.h"
#include "kmod/lib/fetch_spec.h"
#include "kmod/lib/pattern.h"

static void check_fetch(const struct kft_fetch_spec *spec, const struct kft_fetch *fetch,
			const struct kft_registers *registers)
{
	const struct kft_type *type = &fetch->type;
	u64 number = fetch->start.number;

	require(fetch->depth <= KFT_FETCH_DEPTH);
	require(type->size <= 8 && type->bit_width + type->bit_shift <= 8 * type->size);
	require(!type->count || fetch->depth);
	require(fetch->start.from != KFT_FROM_ARG || number < registers->nr_args);
	require(fetch->start.from != KFT_FROM_STACK_WORD || number < KFT_STACK_WORDS_MAX);
	require(fetch->start.from != KFT_FROM_RETURN || number < ARRAY_SIZE(registers->returns));
	require(fetch->start.from != KFT_FROM_SAVED || number < spec->nr_saved);
	require(!kft_is_pathname(fetch) || (type->form == KFT_FORM_STRING && !fetch->depth));
}

/* An operand may refer only to later ones, or evaluating it could recurse for ever. */
static void check_operands(const struct kft_fetch_spec *spec, const struct kft_registers *registers)
{
	const struct kft_fetch *operand, *end = spec->operands + spec->nr_operands;

	for (operand = spec->operands; operand < end; operand++) {
		check_fetch(spec, operand, registers);
		require(!operand->limit && !operand->type.count && !kft_is_pathname(operand));
		require(operand->start.from < KFT_FROM_ADD ||
			(operand->start.operands > operand && operand->start.operands < end));
	}
}

static void check_values(const struct kft_fetch_spec *spec, unsigned int first,
			 unsigned int count, const struct kft_registers *registers)
{
	const struct kft_fetch_arg *value = spec->values + first;
	size_t bytes = 0, length = strlen(spec->text);

	for (; count--; value++) {
		size_t size = kft_fetch_size(&value->fetch);

		check_fetch(spec, &value->fetch, registers);
		require(value->name.at + value->name.size <= (int)length);
		require(value->type.at + value->type.size <= (int)length);
		bytes += sizeof(struct kft_value) + (size + 3) / 4 * 4;
	}
	require(bytes <= KFT_VALUES_ROOM);
}

static void check_tests(const struct kft_fetch_spec *spec,
			const struct kft_registers *registers)
{
	unsigned int i, outcome;

	for (i = 0; i < spec->nr_tests; i++) {
		const struct kft_test *test = &spec->tests[i];

		check_fetch(spec, &test->left, registers);
		check_fetch(spec, &test->right, registers);
		require(test->text.size < KFT_STRING_MAX);
		/* A test may only jump forward, or evaluating the condition could hang a CPU. */
		for (outcome = 0; outcome < 2; outcome++) {
			u8 next = test->next[outcome];

			require(next == KFT_COND_TRUE || next == KFT_COND_FALSE ||
				(next > i && next < spec->nr_tests));
		}
	}
}

static void parse_settings(const char *text)
{
	static const struct kft_registers all[] = { KFT_X86_64_REGISTERS, KFT_ARM64_REGISTERS };
	const struct kft_registers *registers;

	for (registers = all; registers < all + ARRAY_SIZE(all); registers++) {
		struct kft_spec_room room;
		struct kft_fetch_spec spec = kft_fetch_spec_in(&room, text);
		struct kft_parse_error error = { 0 };

		if (kft_fetch_spec_parse(&spec, registers, &error)) {
			require_reason(&error, text);
			continue;
		}
		require(spec.nr_args <= registers->nr_args);
		check_values(&spec, 0, spec.nr_entry, registers);
		check_values(&spec, spec.nr_entry, spec.nr_return, registers);
		check_tests(&spec, registers);
		check_operands(&spec, registers);
		require(spec.nr_retries <= spec.nr_return);
	}
}

static void parse_patterns(const char *line)
{
	const char *at = line, *before = line;
	struct kft_parse_error error = { 0 };
	struct kft_pattern pattern;
	int got;

	for (; (got = kft_pattern_next(&at, &pattern, &error)) > 0; before = at) {
		require(at > before && pattern.name[0]);
		require(kft_is_glob(pattern.name) || kft_name_matches(pattern.name, pattern.name));
		if (pattern.spec) {
			char *text = text_of(pattern.spec, pattern.spec_size);

			parse_settings(text);
			free(text);
		}
	}
	if (got)
		require_reason(&error, line);
}

/* Shows the input's own bytes as a value of each type. */
static void parse_layout(const char *at, const u8 *data, size_t size)
{
	char text[KFT_VALUE_TEXT_MAX];
	struct kft_field field;

	while (kft_layout_next(&at, &field)) {
		size_t wanted = (size_t)field.type.size * (field.type.count ?: 1);
		struct kft_fetched value = { data, (u16)size, 0 };

		if (field.type.form != KFT_FORM_STRING && wanted < size)
			value.size = (u16)wanted;
		require_harmless(text, kft_value_text(text, &field.type, &value));
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *line = text_of(data, size), *condition = xasprintf("if %s", line);

	parse_patterns(line);
	parse_settings(line);
	parse_settings(condition);
	parse_layout(line, data, size);
	free(condition);
	free(line);
	return 0;
}
