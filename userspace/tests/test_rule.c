// SPDX-License-Identifier: GPL-2.0
/* Expressions and conditions, compiled and then read by the module's own parser. */
#include "base/memory.h"
#include "expr/basic_types.h"
#include "expr/expression.h"
#include "kmod/lib/fetch_spec.h"
#include "rules/arg_specs.h"
#include "tests/prototype.h"
#include "tests/test.h"

static void check_module_takes(const char *text, enum architecture architecture)
{
	static const struct kft_registers registers[] = {
		KFT_X86_64_REGISTERS, KFT_ARM64_REGISTERS
	};
	struct kft_spec_room room;
	struct kft_fetch_spec spec = kft_fetch_spec_in(&room, text);
	struct kft_parse_error error = { 0 };

	if (kft_fetch_spec_parse(&spec, &registers[architecture], &error))
		fail_msg("%s: %s", text, error.why);
}

/* @want is the first fetch or the condition, or "@COLUMN" and the start of an error message. */
static void check_on(enum architecture architecture, const struct prototype *of,
		     enum spec_kind kind, const char *text, const char *want)
{
	struct signature *signature = of ? signature_new(of, architecture) : NULL;
	struct rule rule = { .scope = { .prototype = of, .signature = signature } };
	struct kft_parse_error error = { 0 };
	char *got;

	if (rule_add(&rule, kind, text, &error)) {
		got = xasprintf("@%td %s", error.at - text, error.why);
		if (strncmp(got, want, strlen(want)))
			fail_msg("%s: %s", text, got);
	} else {
		got = rule_text(&rule);
		check_module_takes(got, architecture);
		assert_string_equal(kind == SPEC_IF ? rule.condition : rule.values->fetch, want);
	}
	free(got);
	rule_free(&rule);
	signature_free(signature);
}

static void check(enum spec_kind kind, const char *text, const char *want)
{
	check_on(ARCH_X86_64, &prototype, kind, text, want);
}

static void expressions_become_fetches(void **state)
{
	check(SPEC_ARG, "node->next->last", "+12(+0($arg1)):s32");
	check(SPEC_ARG, "(*node).flag", "+16($arg1):b3@9/32");
	check(SPEC_ARG, "node[1].delta", "+1664($arg1):sb5@12/32");
	check(SPEC_ARG, "node->words[2]", "+64($arg1):u64");
	check(SPEC_ARG, "node->name", "+24($arg1):s8[8]");
	check(SPEC_ARG, "(char *)node->name", "+24($arg1):string");
	check(SPEC_ARG, "node->from[-1]", "-u4(+32($arg1)):s32");
	check(SPEC_ARG, "*(u16 *)&node->span.last", "+44($arg1):u16");
	check(SPEC_ARG, "*(const int *)arg", "+0($arg5):s32");
	check(SPEC_ARG, "*(int *)0x1000", "+0(\\0x1000):s32");
	check(SPEC_ARG, "span.first", "$arg3:s32");
	check(SPEC_ARG, "span.last", "$arg3:sb32@32/64");
	check(SPEC_OUT, "big.b->mode", "+20($stack2):u32");
	check(SPEC_OUT, "$retval->next", "+0($retval):x64");
	check_on(ARCH_ARM64, &prototype, SPEC_ARG, "big.b->mode", "+20(+8($arg4)):u32");
	check_on(ARCH_ARM64, NULL, SPEC_ARG, "(int)arg9", "$arg9:s32");
	check_on(ARCH_ARM64, &(struct prototype){ "g", .result = &big }, SPEC_OUT, "$retval.a",
		 "+0($result):u64");
	assert_ptr_equal(expression_type(NULL, &prototype, "big.b->span"), &pair);
	assert_null(expression_type(NULL, &prototype, "big.1"));
}

static void conditions_become_tests(void **state)
{
	check(SPEC_IF, "cmd == 0x5e01 && arg > 0", "$arg2:u32 == 0x5e01 && $arg5:u64 > 0");
	check(SPEC_IF, "cmd == -1", "$arg2:u32 == 0xffffffff");
	check(SPEC_IF, "(int)arg < -2", "$arg5:s32 < -2");
	check(SPEC_IF, "node->mode != MODE_ON", "+20($arg1):u32 != 5");
	check(SPEC_IF, "!(cmd & 4 || !node)", "!(($arg2:u32 & 4 || !($arg1:x64)))");
	check(SPEC_IF, "(cmd & 010) == 0", "!($arg2:u32 & 8)");
	check(SPEC_IF, "(node->mode & 4) == 0",
	      "(+20($arg1):u32 == +20($arg1):u32 && !(+20($arg1):u32 & 4))");
	check(SPEC_IF, "((cmd & node->mode)) == 0",
	      "(+20($arg1):u32 == +20($arg1):u32 && !(($arg2:u32 & +20($arg1):u32)))");
	check(SPEC_IF, "((*node).next == NULL)", "(+0($arg1):x64 == 0)");
	check(SPEC_IF, "path ~ \"*.c\" || node->name[0] == 'a'",
	      "+0($arg4):string ~ \"*.c\" || +24($arg1):s8 == 97");
}

static void sums_follow_the_rules_of_c(void **state)
{
	check(SPEC_ARG, "&node->span", "$add($arg1,40):x64");
	check(SPEC_ARG, "cmd + 1", "$add($arg2:u32,1):u32");
	check(SPEC_ARG, "cmd - 1L", "$sub($arg2:u32,1):s64");
	check(SPEC_ARG, "cmd + 0xffffffff", "$add($arg2:u32,4294967295):u32");
	check(SPEC_ARG, "cmd + 4294967295", "$add($arg2:u32,4294967295):s64");
	check(SPEC_ARG, "(u32)0 - 1", "\\0xffffffff:u32");
	check(SPEC_IF, "node->mode > span.first - MODE_ON", "+20($arg1):u32 > $sub($arg3:s32,5):s32");
	check(SPEC_ARG, "span.first - arg", "$sub($arg3:s32,$arg5:u64):u64");
	check(SPEC_ARG, "node->flag - 1", "$sub(+16($arg1):b3@9/32,1):s32");
	check(SPEC_ARG, "-span.first", "$sub(0,$arg3:s32):s32");
	check(SPEC_ARG, "(long)span.first", "$add($arg3:s32,0):s64");
	check(SPEC_ARG, "(1 + node - 2)->mode", "-1628($arg1):u32");
	check(SPEC_ARG, "*(node->words + 3 - 1)", "+64($arg1):u64");
	check(SPEC_ARG, "node->words[cmd]", "+48($add($arg1,$mul($arg2:u32,8):s64)):u64");
	check(SPEC_ARG, "node->from[span.first]", "+u0($add(+32($arg1),$mul($arg3:s32,4):s64)):s32");
	check(SPEC_ARG, "path + cmd", "+0($add($arg4,$arg2:u32)):string");
	check(SPEC_ARG, "node->next - node", "$div($sub(+0($arg1):x64,$arg1:x64):s64,1648):s64");
	check(SPEC_ARG, "node->words[(u8)257]", "+56($arg1):u64");
	check(SPEC_IF, "(cmd + 1) - 2 > arg", "$sub($add($arg2:u32,1):u32,2):u32 > $arg5:u64");
	check(SPEC_OUT, "big.a + 1", "$add($stack1:u64,1):u64");
	check_on(ARCH_ARM64, &prototype, SPEC_OUT, "cmd + big.a", "@0 the function may have");
	check(SPEC_ARG, "node + node", "@5 two pointers cannot be added");
	check(SPEC_ARG, "node - path", "@5 these point to things of different sizes");
	check(SPEC_ARG, "span + 1", "@5 'struct pair' is no number or pointer");
}

static void counts_bound_what_is_read(void **state)
{
	check(SPEC_ARG, "*path@cmd", "+0($arg4):char[256]@$arg2:u32");
	check(SPEC_ARG, "*path@4", "+0($arg4):char[4]");
	check(SPEC_ARG, "*(void *)arg@cmd - 1", "+0($arg5):u8[256]@$sub($arg2:u32,1):u32");
	check(SPEC_ARG, "node->words[1]@span.first", "+56($arg1):u64[32]@$arg3:s32");
	check(SPEC_ARG, "*&node->span@span.first", "+40($arg1):x64[32]@$mul($arg3:s32,1):s64");
	check(SPEC_OUT, "*path@$retval->last", "+0($arg4):char[256]@+12($retval):s32");
	check(SPEC_IF, "*path@cmd == \"ab\"", "+0($arg4):string@$arg2:u32 == \"ab\"");
	check(SPEC_IF, "node->name ~ \"a*\"", "+24($arg1):string@8 ~ \"a*\"");
	check(SPEC_ARG, "path@cmd", "@4 '@' takes the first element");
	check(SPEC_ARG, "*path@0", "@5 a constant count is at least 1");
	check(SPEC_ARG, "*path@node", "@5 'struct node *' cannot be a count");
	check(SPEC_ARG, "*path@2000", "@0 this takes 2000 bytes");
}

static void big_endian_numbers_are_swapped_for_use(void **state)
{
	const struct type ports = STRUCT("ports", 4, 2, { "from", basic_type("__be16"), 0, 0 },
					 { "to", basic_type("__be16"), 16, 0 });
	const struct prototype by_value = {
		"g", &i32, &(struct parameter){ "ports", .type = &ports }, .nr_parameters = 1
	};

	check(SPEC_ARG, "*(__be16 *)arg", "+0($arg5):u16");
	check(SPEC_IF, "*(__be16 *)arg == 80", "$swab(+0($arg5):u16):u16 == 80");
	check(SPEC_IF, "*(__le16 *)arg == 80", "+0($arg5):u16 == 80");
	check(SPEC_IF, "(u16)*(__be16 *)arg == 80", "+0($arg5):u16 == 80");
	check(SPEC_ARG, "(__be32)cmd + 1", "$add($swab($arg2:u32):u32,1):u32");
	check(SPEC_ARG, "*path@(__be32)cmd", "+0($arg4):char[256]@$swab($arg2:u32):u32");
	check(SPEC_IF, "(__be32)(u32)node->last == 1", "$swab(+12($arg1):u32):u32 == 1");
	check_on(ARCH_X86_64, &by_value, SPEC_IF, "ports.to == 80",
		 "$swab($add($arg1:b16@16/32,0):u16):u16 == 80");
	check(SPEC_IF, "cmd == htons(80)", "@7 leave out htons()");
}

static void pointers_keep_their_address_space(void **state)
{
	static const struct type counts = {
		TYPE_POINTER, .size = 8, .align = 8, .is_percpu = true, .target = &i32
	};
	static const struct type user_text = {
		TYPE_POINTER, .size = 8, .align = 8, .is_user = true, .target = &constant
	};
	static const struct parameter three[] = {
		{ "counts", .type = &counts }, { "text", .type = &user_text }, { "n", .type = &i32 },
	};
	static const struct prototype of = { "g", &i32, three, .nr_parameters = 3 };
	struct signature *signature = signature_new(&of, ARCH_X86_64);
	struct rule rule = { .scope = { .prototype = &of, .signature = signature } };
	struct kft_parse_error error;

	check_on(ARCH_X86_64, &of, SPEC_ARG, "counts[1]", "+4($percpu($arg1)):s32");
	check_on(ARCH_X86_64, &of, SPEC_ARG, "*this_cpu_ptr(&counts[n])",
		 "+0($add($percpu($arg1),$mul($arg3:s32,4):s64)):s32");
	assert_int_equal(rule_add(&rule, SPEC_ARG, "*text@n", &error), 0);
	assert_null(rule_add_signature(&rule, true));
	assert_int_equal(rule.nr_values, 1);
	assert_string_equal(rule.values->fetch, "+u0($arg2):char[256]@$arg3:s32");
	rule_free(&rule);
	signature_free(signature);
}

static void what_is_unsupported_says_so(void **state)
{
	check(SPEC_ARG, "*(u8 (*)[32])node->next", "@2 a cast to a pointer to an array");
	check(SPEC_ARG, "(void (*)(int))arg", "@1 a cast to a pointer to an array or a function");
	check(SPEC_ARG, "(u8[4])cmd", "@1 a cast to an array is not supported");
	check(SPEC_ARG, "cmd * 2", "@4 the operator '*' is not supported");
	check(SPEC_ARG, "(cmd * arg)", "@5 the operator '*' is not supported");
	check(SPEC_ARG, "cmd & 2", "@4 the operator '&' is not supported here");
	check(SPEC_ARG, "~cmd", "@0 the operator '~' is not supported");
	check(SPEC_ARG, "cmd ? 1 : 2", "@4 the operator '?' is not supported");
	check(SPEC_IF, "cmd >> 8 == 1", "@4 the operator '>>' is not supported");
	check(SPEC_IF, "cmd & (1 | 2)", "@9 the operator '|' is not supported");
	check(SPEC_ARG, "sizeof(cmd)", "@0 sizeof() is not supported");
	check(SPEC_ARG, "container_of(node, typeof(*node), next)", "@19 expected the name of a type");
	check(SPEC_ARG, "path(node)", "@5 'struct node *' has no path");
	check(SPEC_ARG, "*path(node)", "@1 path() stands alone");
	check(SPEC_ARG, "dev_name(node)", "@0 'struct node *' is no struct device *");
}

static void mistakes_get_a_place(void **state)
{
	check(SPEC_ARG, "node->nxet", "@6 'struct node' has no member 'nxet'; did you mean next?");
	check(SPEC_ARG, "nod", "@0 there is no parameter 'nod'; did you mean node?");
	check(SPEC_ARG, "node.next", "@5 'struct node *' is a pointer; use '->'");
	check(SPEC_ARG, "*node", "@0 this takes 1648 bytes, and the record has room for 1008; name");
	check(SPEC_ARG, "node->words[200]", "@11 'unsigned long");
	check(SPEC_ARG, "*(int *)cmd", "@1 'unsigned int' is narrower");
	check(SPEC_ARG, "(struct x *)arg", "@1 'struct x' is not among");
	check(SPEC_ARG, "$retval", "@0 $retval is known only at return");
	check(SPEC_ARG, "arg1", "@0 there is no parameter");
	check(SPEC_ARG, "node\t->name", "@4 an expression names its value");
	check(SPEC_ARG, "path['\"']", "@6 an expression names its value");
	check(SPEC_IF, "path == \"\303\251\"", "@0 the module cannot take this: expected printable");
	check(SPEC_OUT, "big", "@0 the function may have overwritten");
	check_on(ARCH_ARM64, &prototype, SPEC_OUT, "big.a", "@0 the function may have");
	check_on(ARCH_ARM64, &prototype, SPEC_OUT, "big.b->mode", "@0 the function may have");
	check_on(ARCH_ARM64, &prototype, SPEC_OUT, "(char *)big.b", "@0 the function may have");
	check(SPEC_IF, "cmd = 1", "@4 expected a comparison");
	check(SPEC_IF, "(cmd && node->mode == MODE_OM)", "@22 this enum has no constant 'MODE_OM'; did");
	check(SPEC_IF, "!cmd == 1", "@5 '!' applies");
	check(SPEC_IF, "span == 1", "@0 this is no number");
	check(SPEC_IF, "path == \"a", "@10 expected '\"'");
}

static void rules_hold_only_what_registers_lack(void **state)
{
	struct prototype plain = prototype;
	struct signature *signature = signature_new(&prototype, ARCH_X86_64);
	struct rule rule = { .scope.signature = signature };
	char *text;

	assert_null(rule_add_signature(&rule, true));
	text = rule_text(&rule);
	assert_string_equal(text,
			    "exact args=5 \"big\"=+8($stack):x64[3] \"path\"=+0($arg4):string retry \"path\"=+0($arg4):string");
	check_module_takes(text, ARCH_X86_64);
	free(text);
	rule.build_id = "0a1b";
	text = rule_text(&rule);
	assert_contains(text, "exact build=0a1b args=5 ");
	check_module_takes(text, ARCH_X86_64);
	free(text);
	rule_free(&rule);
	signature_free(signature);

	plain.nr_parameters = 3;
	plain.result = &node;
	signature = signature_new(&plain, ARCH_X86_64);
	rule = (struct rule){ .scope.signature = signature };
	assert_null(rule_add_signature(&rule, false));
	assert_string_equal(rule_add_signature(&rule, true), "$retval");
	assert_true(rule_is_plain(&rule));
	signature_free(signature);
}

/* @want is the rule for @of with @expression, which may be NULL; or NULL for no rule. */
static void check_registers(const struct prototype *of, const char *expression, const char *want)
{
	struct signature *signature = signature_new(of, ARCH_X86_64);
	struct rule rule = {
		.scope = { .prototype = of, .signature = signature }, .has_registers = true
	};
	struct kft_parse_error error;
	char *text;

	if (expression)
		assert_int_equal(rule_add(&rule, SPEC_ARG, expression, &error), 0);
	text = rule_text(&rule);
	assert_string_equal(text ?: "none", want ?: "none");
	free(text);
	rule_free(&rule);
	signature_free(signature);
}

static void rules_record_only_the_registers_in_use(void **state)
{
	static const struct type word = { TYPE_INTEGER, .name = "long", .size = 8, .align = 8 };
	static const struct parameter six[] = {
		{ .name = "a", .type = &word }, { .name = "b", .type = &word },
		{ .name = "c", .type = &word }, { .name = "d", .type = &word },
		{ .name = "e", .type = &word }, { .name = "f", .type = &word },
	};
	struct prototype of = { .name = "f", .result = &word, .parameters = six };

	check_registers(&of, NULL, "exact args=0");
	of.nr_parameters = 3;
	check_registers(&of, NULL, "exact args=3");
	check_registers(&of, "b", "exact args=3");
	check_registers(&of, "(u8)b", "exact args=3 \"(u8)b\"=$arg2:u8");
	of.variadic = true;
	check_registers(&of, NULL, NULL);
	of.variadic = false;
	of.nr_parameters = 6;
	check_registers(&of, NULL, NULL);
	check_registers(&prototype, "path", "exact args=5 \"path\"=+0($arg4):string");
}

static void arg_specs_part_the_function_from_the_text(void **state)
{
	struct arg_specs specs = { 0 };
	char *module = module_of_path("a.b/nvidia-uvm.ko.xz");

	assert_int_equal(arg_specs_add(&specs, SPEC_IF, "f*:mod:a-b: s == \"x:y\" "), 0);
	assert_string_equal(specs.list->pattern.module, "a_b");
	assert_string_equal(specs.list->text, "s == \"x:y\"");
	assert_string_equal(module, "nvidia_uvm");
	assert_null(module_of_path("a.kox"));
	free(module);
	arg_specs_free(&specs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(expressions_become_fetches),
		cmocka_unit_test(conditions_become_tests),
		cmocka_unit_test(sums_follow_the_rules_of_c),
		cmocka_unit_test(counts_bound_what_is_read),
		cmocka_unit_test(big_endian_numbers_are_swapped_for_use),
		cmocka_unit_test(pointers_keep_their_address_space),
		cmocka_unit_test(what_is_unsupported_says_so),
		cmocka_unit_test(mistakes_get_a_place),
		cmocka_unit_test(rules_hold_only_what_registers_lack),
		cmocka_unit_test(rules_record_only_the_registers_in_use),
		cmocka_unit_test(arg_specs_part_the_function_from_the_text),
	};

	return cmocka_run_group_tests_name("rule", tests, NULL, NULL);
}
