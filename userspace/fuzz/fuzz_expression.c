// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes the values of --arg, --out and --if. Each is refused, or gives a rule that the module
 * takes. It is also evaluated on a recorded call, as a reader's --by and --if are.
 */
#include "base/message.h"
#include "expr/rule.h"
#include "fuzz/fuzz.h"
#include "kmod/lib/fetch_spec.h"
#include "kmod/lib/pattern.h"
#include "tests/recorded_call.h"
#include "views/values.h"

static void require_module_takes(const struct rule *rule, enum architecture architecture)
{
	static const struct kft_registers registers[] = {
		KFT_X86_64_REGISTERS, KFT_ARM64_REGISTERS
	};
	char *text = rule_text(rule), *line = xasprintf("f { %s }", text);
	struct kft_spec_room room;
	struct kft_fetch_spec spec = kft_fetch_spec_in(&room, text);
	struct kft_parse_error error = { 0 };
	struct kft_pattern pattern;
	const char *at = line;

	if (kft_pattern_next(&at, &pattern, &error) > 0 && !*at)
		kft_fetch_spec_parse(&spec, &registers[architecture], &error);
	if (error.why[0])
		dprintf(1, "%s: %s\n", line, error.why);
	require(!error.why[0] && !*at);
	free(line);
	free(text);
}

static void compile(const char *text, const struct prototype *of, enum architecture architecture)
{
	struct signature *signature = of ? signature_new(of, architecture) : NULL;
	struct rule rule = { .scope = { .prototype = of, .signature = signature } };
	enum spec_kind kind;

	for (kind = SPEC_ARG; kind <= SPEC_IF; kind++) {
		struct kft_parse_error error = { 0 };

		if (rule_add(&rule, kind, text, &error))
			require_reason(&error, text);
		else
			require_module_takes(&rule, architecture);
	}
	rule_free(&rule);
	signature_free(signature);
}

/* A value equals its copy, and what the exit is asked for is decided once it is given. */
static void evaluate(struct source *source, const char *text, const struct kft_event *entry)
{
	struct recorded_expr *expr = call_expr("*", text, false);
	struct recorded_expr *condition = call_expr("*", text, true);
	struct kft_event exit = call_exit;
	struct recorded_value value;
	bool holds;

	exit.func = entry->func;
	recorded_expr_check(expr, source);
	if (recorded_expr_read(expr, source, entry, &exit, &value) == RECORDED_VALUE) {
		struct recorded_value *kept = recorded_value_keep(&value);

		require(recorded_values_equal(&value, kept));
		free(recorded_text(source, kept));
		recorded_value_free(kept);
	}
	if (recorded_condition_test(condition, source, entry, NULL, &holds) == RECORDED_AT_EXIT)
		require(recorded_condition_test(condition, source, entry, &exit, &holds) !=
			RECORDED_AT_EXIT);
	recorded_expr_free(expr);
	recorded_expr_free(condition);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = text_of(data, size);
	static struct source *source;
	struct kft_event untyped = call_entry;

	compile(text, &prototype, ARCH_X86_64);
	compile(text, &prototype, ARCH_ARM64);
	compile(text, NULL, ARCH_X86_64);
	messages_mute(true);
	source = source ?: call_source();
	untyped.func = UNTYPED_ADDRESS;
	/* Each input takes one of the two functions, since this is slow under the sanitizers. */
	evaluate(source, text, size % 4 ? &call_entry : &untyped);
	map_clear(&source->bindings, bindings_free);
	free(text);
	return 0;
}
