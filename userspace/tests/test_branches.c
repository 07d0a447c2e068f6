// SPDX-License-Identifier: GPL-2.0
/* Finding the calls in hand-assembled x86-64 and arm64 code. */
#include <stdio.h>

#include "disasm/code.h"
#include "tests/test.h"

#define TEXT		1
#define REPLACEMENTS	2

#define BYTES(...)	.bytes = (const u8[]){ __VA_ARGS__ }, \
			.size = sizeof((const u8[]){ __VA_ARGS__ })
#define INSNS(...)	.bytes = (const u8 *)(const u32[]){ __VA_ARGS__ }, \
			.size = sizeof((const u32[]){ __VA_ARGS__ })
#define RELOCATIONS(...) .relocations = (struct relocation[]){ __VA_ARGS__ }, \
			 .nr_relocations = ARRAY_SIZE(((struct relocation[]){ __VA_ARGS__ }))
#define X86(at, name)	{ at, { .symbol = name, .offset = -4ULL } }
#define ARM64(at, name)	{ at, { .symbol = name } }
#define LOCAL(at, in, to) { at, { .section = in, .offset = to } }

static u64 undecoded;

/* Lists the calls of f, which is all of @text but its last @g_size bytes; those are g. */
static const char *calls_of_f(enum architecture architecture, struct section text, u64 g_size,
			      const struct section *more)
{
	struct section sections[4] = { { .name = "" }, text, { .name = "" }, { .name = "" } };
	struct routine routines[] = {
		{ .name = "f", .section = TEXT, .size = text.size - g_size },
		{ .name = "g", .section = TEXT, .start = text.size - g_size, .size = g_size },
	};
	struct code code = { .routines = routines, .count = g_size ? 2 : 1 };
	static char result[1024];
	char *at = result;

	routines[0].whole = &routines[0];
	routines[1].whole = &routines[1];
	sections[TEXT].name = ".text";
	sections[TEXT].index = TEXT;
	if (more)
		memcpy(&sections[REPLACEMENTS], more, 2 * sizeof(*more));
	assert_int_equal(code_find_calls(&code, architecture, sections, 4), 0);
	*at = '\0';
	for (size_t i = 0; i < routines[0].nr_call_insns; i++) {
		const struct call_insn *each = &routines[0].call_insns[i];

		at += sprintf(at, "%llu %s %s%s%s;", each->offset, each->call ? "call" : "jump",
			      each->indirect ? "*" : "",
			      each->target ? each->target->name : each->name ?: "",
			      each->alternative ? "?" : "");
		free(each->name);
	}
	free(routines[0].call_insns);
	undecoded = code.undecoded;
	return result;
}

static void x86_finds_calls_and_leaves_out_instrumentation(void **state)
{
	const struct section text = {
		BYTES(0xe8, 0, 0, 0, 0, 0xe8, 0, 0, 0, 0, 0xe8, 0, 0, 0, 0,
		      0x74, 0xf4,		/* 15: je 5 */
		      0xe8, 0, 0, 0, 0, 0xe9, 0, 0, 0, 0,
		      0x75, 0x02,		/* 27: jne g */
		      0xeb, 0xe1,		/* 29: jmp 0 */
		      0xc3),
		RELOCATIONS(X86(1, "__fentry__"), X86(6, "kfree"), LOCAL(11, TEXT, 31 - 4),
			    X86(18, "__stack_chk_fail"), X86(23, "__x86_return_thunk")),
	};

	assert_string_equal(calls_of_f(ARCH_X86_64, text, 1, NULL),
			    "5 call kfree;10 call g;27 jump g;");
	assert_int_equal(undecoded, 0);
}

static void x86_knows_each_form_of_indirect_call(void **state)
{
	const struct section text = {
		BYTES(0xff, 0xd0, 0x2e, 0xe8, 0, 0, 0, 0, 0xe8, 0, 0, 0, 0,
		      0xff, 0x15, 0, 0, 0, 0, 0xe9, 0, 0, 0, 0),
		RELOCATIONS(X86(4, "__x86_indirect_thunk_r11"), X86(9, "__SCT__cond_resched"),
			    X86(15, "pv_ops"), X86(20, "__x86_indirect_thunk_rax")),
	};

	assert_string_equal(calls_of_f(ARCH_X86_64, text, 0, NULL),
			    "0 call *;2 call *;8 call *static call cond_resched;13 call *paravirt;19 jump *;");
}

/* 0x06 is no instruction, and 0xb8 would take the call after it for its operand. */
static void x86_gets_back_in_step_after_unknown_bytes(void **state)
{
	const struct section text = {
		BYTES(0x06, 0xb8, 0xe8, 0, 0, 0, 0, 0xe8, 0, 0, 0, 0, 0xc3),
		RELOCATIONS(X86(3, "kfree")),
	};

	assert_string_equal(calls_of_f(ARCH_X86_64, text, 1, NULL), "2 call kfree;7 call g;");
	assert_int_equal(undecoded, 1);
}

static void x86_puts_alternatives_where_they_are_patched_in(void **state)
{
	const struct section text = {
		BYTES(0x90, 0xe8, 0, 0, 0, 0, 0xe8, 0, 0, 0, 0),
		RELOCATIONS(X86(2, "slow"), X86(7, "always")),
	};
	struct section more[] = {
		{ ".altinstr_replacement", REPLACEMENTS, BYTES(0xe8, 0, 0, 0, 0),
		  RELOCATIONS(X86(1, "fast")), .executable = true },
		{ ".altinstructions", 3, BYTES(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 5),
		  RELOCATIONS(LOCAL(0, TEXT, 1), LOCAL(4, REPLACEMENTS, 0)) },
	};
	const char *want = "1 call slow?;6 call always;1 call fast?;";
	static const u8 wider[14] = { [12] = 5, 5 };

	assert_string_equal(calls_of_f(ARCH_X86_64, text, 0, more), want);
	more[1].bytes = wider;
	more[1].size = sizeof(wider);
	assert_string_equal(calls_of_f(ARCH_X86_64, text, 0, more), want);
}

static void arm64_finds_calls_but_no_switch(void **state)
{
	const struct section text = {
		INSNS(0x94000000,	/* bl kfree */
		      0xffffffff,
		      0x94000008,	/* bl g */
		      0xd63f0020,	/* blr x1 */
		      0xd73f0822,	/* blraa x1, x2 */
		      0x8b208820,	/* add x0, x1, w0, sxtb #2 */
		      0xd61f0000,	/* br x0 */
		      0xd61f0200,	/* br x16 */
		      0xb4ffffe0,	/* cbz x0, the instruction before */
		      0x14000000,	/* b vfree */
		      0xd65f03c0),
		RELOCATIONS(ARM64(0, "kfree"), ARM64(36, "vfree")),
	};

	assert_string_equal(calls_of_f(ARCH_ARM64, text, 4, NULL),
			    "0 call kfree;8 call g;12 call *;16 call *;28 jump *;36 jump vfree;");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(x86_finds_calls_and_leaves_out_instrumentation),
		cmocka_unit_test(x86_knows_each_form_of_indirect_call),
		cmocka_unit_test(x86_gets_back_in_step_after_unknown_bytes),
		cmocka_unit_test(x86_puts_alternatives_where_they_are_patched_in),
		cmocka_unit_test(arm64_finds_calls_but_no_switch),
	};

	return cmocka_run_group_tests_name("branches", tests, NULL, NULL);
}
