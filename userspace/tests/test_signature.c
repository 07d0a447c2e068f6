// SPDX-License-Identifier: GPL-2.0
/* Where each calling convention passes arguments and results of every shape. */
#include "base/bytes.h"
#include "tests/types.h"
#include "tests/test.h"
#include "types/signature.h"

static const struct type chr = INTEGER("char", 1, true), i32 = INTEGER("int", 4, true);
static const struct type i64 = INTEGER("long", 8, true), i128 = INTEGER("__int128", 16, true);
static const struct type constant = { TYPE_CONST, .size = 1, .align = 1, .target = &chr };
static const struct type real = { TYPE_FLOAT, "double", .size = 8, .align = 8 };
static const struct type longs = ARRAY(&i64, 3, 24);

/* A prototype is written as these letters, the result first. */
static const struct type *const letters[128] = {
	['c'] = &chr, ['i'] = &i32, ['l'] = &i64, ['q'] = &i128, ['f'] = &real,
	['v'] = &(const struct type){ TYPE_VOID, .name = "void" },
	['b'] = &(const struct type){ TYPE_BOOL, "_Bool", .size = 1, .align = 1 },
	['n'] = &(const struct type){ TYPE_ENUM, "n", .size = 4, .align = 4 },
	['s'] = &(const struct type)POINTER(&constant),
	['m'] = &(const struct type)POINTER(&chr),
	['E'] = &(const struct type){ TYPE_STRUCT, "empty", .align = 1 },
	['O'] = &(const struct type){ TYPE_OPAQUE, .name = "opaque" },
	['T'] = &(const struct type)STRUCT("twelve", 12, 4, { "a", &i32, 0, 0 },
					   { "b", &i32, 32, 0 }, { "c", &i32, 64, 0 }),
	['B'] = &(const struct type)STRUCT("big", 24, 8, { "a", &longs, 0, 0 }),
	['P'] = &(const struct type)STRUCT("packed", 5, 1, { "a", &chr, 0, 0 }, { "b", &i32, 8, 0 }),
	['A'] = &(const struct type)STRUCT("aligned", 16, 16, { "a", &i64, 0, 0 }),
	['H'] = &(const struct type){ TYPE_STRUCT, "hint", .size = 32, .align = 8, .overpadded = true },
	['F'] = &(const struct type)STRUCT("real", 8, 8, { "a", &real, 0, 0 }),
};

#define X86_SIX		" $arg1 $arg2 $arg3 $arg4 $arg5 $arg6"
#define ARM_EIGHT	X86_SIX " $arg7 $arg8"

static const struct {
	const char *prototype;
	const char *fetches[2];	/* on x86-64 and arm64; NULL for uncertain */
} cases[] = {
	{ "v", { "-", "-" } },
	{ "icbn", { "$retval $arg1 $arg2 $arg3", "$retval $arg1 $arg2 $arg3" } },
	{ "vllllllllcilllll", {
		"-" X86_SIX " $stack1 $stack2 $stack3 $stack4 $stack5 $stack6 $stack7 $stack8 $stack9",
		"-" ARM_EIGHT " $stack0 $stack1 $stack2 $stack3 $stack4 $stack5 $stack6" } },
	{ "Bl", { "+0($result) $arg2", "+0($result) $arg1" } },
	{ "TT", { "$retval,%dx $arg1,$arg2", "$retval,%x1 $arg1,$arg2" } },
	{ "vBi", { "- +8($stack) $arg1", "- +0($arg1) $arg2" } },
	{ "vllllllllBi", { "-" X86_SIX " $stack1 $stack2 +24($stack) $stack6",
			   "-" ARM_EIGHT " +0($stack0) $stack1" } },
	{ "vlllllTi", { "- $arg1 $arg2 $arg3 $arg4 $arg5 +8($stack) $arg6",
			"- $arg1 $arg2 $arg3 $arg4 $arg5 $arg6,$arg7 $arg8" } },
	{ "vlllllllTi", { "-" X86_SIX " $stack1 +16($stack) $stack4",
			  "-" X86_SIX " $arg7 +0($stack) $stack2" } },
	{ "qiq", { "$retval,%dx $arg1 $arg2,$arg3", "$retval,%x1 $arg1 $arg3,$arg4" } },
	{ "vlllllllllq", { "-" X86_SIX " $stack1 $stack2 $stack3 +40($stack)",
			   "-" ARM_EIGHT " $stack0 +16($stack)" } },
	{ "EEi", { "- - $arg1", "- - $arg1" } },
	{ "PPi", { "+0($result) +8($stack) $arg2", "$retval $arg1 $arg2" } },
	{ "ssm", { "$retval=$retval $arg1=arg1 $arg2", "$retval=$retval $arg1=arg1 $arg2" } },
	{ "vlllllls", { "-" X86_SIX " $stack1=arg7.text", "-" X86_SIX " $arg7=arg7" } },
	{ "vA", { NULL, "- $arg1,$arg2" } },
	{ "viA", { NULL, NULL } },
	{ "vH", { "- +8($stack)", "- +0($arg1)" } },
	{ "vBH", { NULL, "- +0($arg1) +0($arg2)" } },
	{ "vf", { NULL, NULL } },
	{ "Fi", { NULL, NULL } },
	{ "vO", { NULL, NULL } },
	{ "?i", { NULL, NULL } },
};

static void describe(struct bytes *text, const struct slot *slot)
{
	unsigned int i;

	bytes_printf(text, "%s%s", text->size ? " " : "", slot->nr_pieces ? "" : "-");
	for (i = 0; i < slot->nr_pieces; i++)
		bytes_printf(text, "%s%s", i ? "," : "", slot->pieces[i].fetch);
	if (slot->string)
		bytes_printf(text, "=%s", slot->string);
}

static void check(const struct prototype *prototype, enum architecture architecture,
		  const char *want)
{
	struct signature *signature = signature_new(prototype, architecture);
	struct bytes text = { 0 };
	unsigned int i;

	if (signature)
		describe(&text, &signature->result);
	for (i = 0; signature && i < signature->nr_parameters; i++)
		describe(&text, &signature->parameters[i]);
	assert_string_equal((char *)text.data ?: "uncertain", want ?: "uncertain");
	signature_free(signature);
	bytes_free(&text);
}

static void conventions_place_every_kind(void **state)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *letter = cases[i].prototype;
		struct parameter parameters[16] = { 0 };
		struct prototype prototype = { "f", letters[(u8)*letter], .parameters = parameters };

		while (*++letter)
			parameters[prototype.nr_parameters++].type = letters[(u8)*letter];
		check(&prototype, ARCH_X86_64, cases[i].fetches[ARCH_X86_64]);
		check(&prototype, ARCH_ARM64, cases[i].fetches[ARCH_ARM64]);
	}
}

static void clones_go_by_their_locations(void **state)
{
	const struct parameter parameters[] = {
		{ "gone", &i64, NULL, 0 },
		{ "moved", &i32, &(struct location){ LOCATION_REGISTER, 5, 0, 4 }, 1 },
		{ "fixed", &i32, &(struct location){ LOCATION_CONSTANT, 7, 0, 4 }, 1 },
		{ "pushed", &i64, &(struct location){ LOCATION_STACK, 8, 0, 8 }, 1 },
		{ "elsewhere", &i64, &(struct location){ LOCATION_REGISTER, 12, 0, 8 }, 1 },
	};
	struct prototype clone = { "f", NULL, parameters, ARRAY_SIZE(parameters), .is_clone = true };

	check(&clone, ARCH_X86_64, "- - $arg1 \\0x7 $stack2 -");
	check(&clone, ARCH_ARM64, "- - $arg6 \\0x7 $stack1 -");
	clone.nr_parameters = 1;
	check(&clone, ARCH_X86_64, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(conventions_place_every_kind),
		cmocka_unit_test(clones_go_by_their_locations),
	};

	return cmocka_run_group_tests_name("signature", tests, NULL, NULL);
}
