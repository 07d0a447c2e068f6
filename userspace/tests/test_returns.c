// SPDX-License-Identifier: GPL-2.0
/* Finding the checks that lead to a result, in x86-64 and arm64 code. */
#include <stdio.h>

#include "disasm/returns.h"
#include "tests/test.h"

#define TEXT_ADDRESS	0x1000
#define TABLE_ADDRESS	0x2000

#define X86(...) \
	load(ARCH_X86_64, (const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ }))
#define ARM64(...) \
	load(ARCH_ARM64, (const u32[]){ __VA_ARGS__ }, sizeof((const u32[]){ __VA_ARGS__ }))
#define CALLS(...)	((const u32[]){ __VA_ARGS__, 0 })

/* The word at @offset of a table, if it points to the instruction at @to. */
#define POINTER(offset, to)	(TEXT_ADDRESS + (to) - TABLE_ADDRESS - (offset))

static struct section sections[3];
static struct routine routines[2];
static struct code code;
static char text[256];
static bool are_traced;

static void load(enum architecture architecture, const void *bytes, size_t size)
{
	sections[0] = (struct section){ .name = "" };
	sections[1] = (struct section){
		".text", 1, TEXT_ADDRESS, bytes, size, .executable = true,
	};
	sections[2] = sections[0];
	are_traced = true;
	routines[0] = (struct routine){ "f", .section = 1, .size = size, .whole = routines };
	code = (struct code){
		.routines = routines, .count = 1, .architecture = architecture,
		.sections = sections, .nr_sections = ARRAY_SIZE(sections),
	};
}

static void add_table(const char *name, const int *words, size_t size)
{
	sections[2] = (struct section){ name, 2, TABLE_ADDRESS, (const u8 *)words, .size = size };
}

/* Lists the offsets of the causes that are @possible, with a "c" for a call and "?" for others. */
static const char *list(const struct causes *causes, const bool *possible)
{
	char *at = text;

	for (u64 offset = 0; offset < sections[1].size; offset++) {
		for (size_t i = 0; i < causes->count; i++) {
			if (causes->all[i].at->address != TEXT_ADDRESS + offset ||
			    (possible && !possible[i]))
				continue;
			at += sprintf(at, "%llu%s ", offset, causes->all[i].load ? "" : "c");
			break;
		}
	}
	sprintf(at, "%s", causes->incomplete ? "?" : "");
	return text;
}

static const char *checks(long value, unsigned int size)
{
	struct flow *flow = flow_read(&code, routines);
	struct causes causes = causes_find(flow, (u64)value, size);

	list(&causes, NULL);
	free(causes.all);
	flow_free(flow);
	return text;
}

/* @calls has the offsets of the recorded calls and ends with 0. The last one gave @result. */
static const char *checks_after(bool has_all, const u32 *calls, u64 result)
{
	struct flow *flow = flow_read(&code, routines);
	struct causes causes = causes_find(flow, (u64)-EINVAL, 4);
	struct passed_call passed[4];
	bool traced[64], possible[16];
	struct passage passage = { passed, 0, has_all, traced };

	for (size_t i = 0; i < flow->count; i++)
		traced[i] = are_traced && flow->nodes[i]->insn.flow == FLOW_CALL;
	for (; *calls; calls++)
		passed[passage.count++] = (struct passed_call){
			map_get(&flow->by_address, TEXT_ADDRESS + *calls), result, calls[1] ? 0 : 1,
		};
	if (causes_narrow(flow, &causes, &passage, possible))
		list(&causes, possible);
	else
		sprintf(text, "no way");
	free(causes.all);
	flow_free(flow);
	return text;
}

static void returns_that_share_a_constant_have_their_own_checks(void **state)
{
	X86(
		0xb8, 0xea, 0xff, 0xff, 0xff,	/* 0: mov eax, -22 */
		0x85, 0xff,			/* 5: test edi, edi */
		0x78, 0x0b,			/* 7: js 20 */
		0x85, 0xf6,			/* 9: test esi, esi */
		0x74, 0x05,			/* 11: je 18 */
		0x83, 0xff, 0x09,		/* 13: cmp edi, 9 */
		0x77, 0x02,			/* 16: ja 20 */
		0x31, 0xc0,			/* 18: xor eax, eax */
		0xc3				/* 20: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "7 16 ");
	assert_string_equal(checks(-ENOMEM, 4), "");
}

static void arguments_and_comparisons_are_no_results(void **state)
{
	X86(
		0xbf, 0xea, 0xff, 0xff, 0xff,	/* 0: mov edi, -22 */
		0xff, 0xd3,			/* 5: call rbx */
		0x83, 0xf8, 0xea,		/* 7: cmp eax, -22 */
		0x75, 0x07,			/* 10: jne 19 */
		0xb8, 0xea, 0xff, 0xff, 0xff,	/* 12: mov eax, -22 */
		0x89, 0x03,			/* 17: mov [rbx], eax */
		0x31, 0xc0,			/* 19: xor eax, eax */
		0xc3				/* 21: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "");
}

static void clean_up_after_a_check_is_no_check(void **state)
{
	X86(
		0x31, 0xdb,			/* 0: xor ebx, ebx */
		0x85, 0xff,			/* 2: test edi, edi */
		0x75, 0x05,			/* 4: jne 11 */
		0xbb, 0xea, 0xff, 0xff, 0xff,	/* 6: mov ebx, -22 */
		0x48, 0x85, 0xed,		/* 11: test rbp, rbp */
		0x74, 0x02,			/* 14: je 18 */
		0xff, 0xd5,			/* 16: call rbp */
		0x89, 0xd8,			/* 18: mov eax, ebx */
		0x85, 0xdb,			/* 20: test ebx, ebx */
		0x75, 0x03,			/* 22: jne 27 */
		0x41, 0xff, 0xd4,		/* 24: call r12 */
		0xc3				/* 27: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "4 24c ");
}

static void x86_choices_are_checks(void **state)
{
	X86(
		0x48, 0x83, 0xff, 0x01,	/* 0: cmp rdi, 1 */
		0x19, 0xc0,		/* 4: sbb eax, eax */
		0x83, 0xe0, 0x0a,	/* 6: and eax, 10 */
		0x83, 0xe8, 0x16,	/* 9: sub eax, 22 */
		0xc3			/* 12: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "4 ");
	assert_string_equal(checks(-ENOMEM, 4), "4 ");
	assert_string_equal(checks(-EIO, 4), "");
	X86(
		0x48, 0xc7, 0xc2, 0xea, 0xff, 0xff, 0xff,	/* 0: mov rdx, -22 */
		0x31, 0xc0,					/* 7: xor eax, eax */
		0x85, 0xff,					/* 9: test edi, edi */
		0x48, 0x0f, 0x48, 0xc2,				/* 11: cmovs rax, rdx */
		0xc3						/* 15: ret */
	);
	assert_string_equal(checks(-EINVAL, 8), "11 ");
	X86(
		0x85, 0xff,		/* 0: test edi, edi */
		0x0f, 0x94, 0xc0,	/* 2: sete al */
		0x0f, 0xb6, 0xc0,	/* 5: movzx eax, al */
		0x8d, 0x04, 0x80,	/* 8: lea eax, [rax + 4*rax] */
		0x01, 0xc0,		/* 11: add eax, eax */
		0xc3			/* 13: ret */
	);
	assert_string_equal(checks(10, 1), "2 ");
}

static void other_sources_are_admitted(void **state)
{
	X86(
		0x8b, 0x07,	/* 0: mov eax, [rdi] */
		0xc3		/* 2: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "?");
	X86(
		0x89, 0xf8,	/* 0: mov eax, edi */
		0xc3		/* 2: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "?");
	X86(
		0xb8, 0xea, 0xff, 0xff, 0xff,	/* 0: mov eax, -22 */
		0x01, 0xf0,			/* 5: add eax, esi */
		0xc3				/* 7: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "?");
}

static void a_constant_is_followed_through_the_stack(void **state)
{
	X86(
		0xc7, 0x44, 0x24, 0x08, 0xea, 0xff, 0xff, 0xff,	/* 0: mov [rsp + 8], -22 */
		0x85, 0xff,					/* 8: test edi, edi */
		0x74, 0x08,					/* 10: je 20 */
		0xc7, 0x44, 0x24, 0x08, 0, 0, 0, 0,		/* 12: mov [rsp + 8], 0 */
		0x57,						/* 20: push rdi */
		0x8b, 0x44, 0x24, 0x10,				/* 21: mov eax, [rsp + 16] */
		0x5f,						/* 25: pop rdi */
		0xc3						/* 26: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "10 ?");
}

static void a_cold_part_belongs_to_its_function(void **state)
{
	X86(
		0x31, 0xc0,			/* 0: xor eax, eax */
		0x85, 0xff,			/* 2: test edi, edi */
		0x78, 0x01,			/* 4: js 7 */
		0xc3,				/* 6: ret */
		0x85, 0xf6,			/* 7: test esi, esi */
		0x74, 0xfb,			/* 9: je 6 */
		0xb8, 0xea, 0xff, 0xff, 0xff,	/* 11: mov eax, -22 */
		0xeb, 0xf4			/* 16: jmp 6 */
	);
	routines[0].size = 7;
	routines[1] = (struct routine){ "f.cold", 1, 7, sections[1].size - 7, .whole = routines };
	code.count = 2;
	assert_string_equal(checks(-EINVAL, 4), "9 ");
}

static void the_kernels_tables_change_the_flow(void **state)
{
	const int key[] = { POINTER(0, 0), POINTER(4, 12), 0, 0 };
	const int bug[] = { POINTER(0, 10), 0, 0 }, warning[] = { POINTER(0, 10), 0, 1 << 16 };

	X86(
		0x90,				/* 0: nop */
		0x31, 0xc0,			/* 1: xor eax, eax */
		0x85, 0xff,			/* 3: test edi, edi */
		0x74, 0x03,			/* 5: je 10 */
		0xc3,				/* 7: ret */
		0x90,				/* 8: nop */
		0x90,				/* 9: nop */
		0x0f, 0x0b,			/* 10: ud2 */
		0xb8, 0xea, 0xff, 0xff, 0xff,	/* 12: mov eax, -22 */
		0xc3				/* 17: ret */
	);
	add_table("__bug_table", warning, sizeof(warning));
	assert_string_equal(checks(-EINVAL, 4), "5 ");
	/* Nothing is then seen to reach the constant, so it has no check. */
	add_table("__bug_table", bug, sizeof(bug));
	assert_string_equal(checks(-EINVAL, 4), "12 ?");
	add_table("__jump_table", key, sizeof(key));
	assert_string_equal(checks(-EINVAL, 4), "0 5 ");
}

static void unknown_code_is_refused(void **state)
{
	load(ARCH_X86_64, "\x06\xc3", 2);
	assert_null(flow_read(&code, routines));
}

static void recorded_calls_rule_checks_out(void **state)
{
	X86(
		0xbb, 0xea, 0xff, 0xff, 0xff,	/* 0: mov ebx, -22 */
		0x85, 0xff,			/* 5: test edi, edi */
		0x78, 0x15,			/* 7: js 30 */
		0xff, 0xd5,			/* 9: call rbp */
		0x84, 0xc0,			/* 11: test al, al */
		0x74, 0x0f,			/* 13: je 30 */
		0x41, 0x83, 0xfc, 0x09,		/* 15: cmp r12d, 9 */
		0x77, 0x09,			/* 19: ja 30 */
		0xff, 0xd5,			/* 21: call rbp */
		0x45, 0x85, 0xe4,		/* 23: test r12d, r12d */
		0x74, 0x02,			/* 26: je 30 */
		0x31, 0xdb,			/* 28: xor ebx, ebx */
		0xff, 0xd5,			/* 30: call rbp */
		0x89, 0xd8,			/* 32: mov eax, ebx */
		0xc3				/* 34: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "7 13 19 26 ");
	assert_string_equal(checks_after(true, CALLS(30), 0), "7 ");
	assert_string_equal(checks_after(true, CALLS(9, 30), 0), "13 19 ");
	assert_string_equal(checks_after(true, CALLS(9, 21, 30), 0), "26 ");
	assert_string_equal(checks_after(false, CALLS(30), 0), "7 13 19 26 ");
	assert_string_equal(checks_after(true, CALLS(21, 30), 0), "no way");
}

static void the_result_of_a_call_rules_checks_out(void **state)
{
	X86(
		0x90,				/* 0: nop */
		0xff, 0xd5,			/* 1: call rbp */
		0x89, 0xc2,			/* 3: mov edx, eax */
		0xb8, 0xea, 0xff, 0xff, 0xff,	/* 5: mov eax, -22 */
		0x84, 0xd2,			/* 10: test dl, dl */
		0x74, 0x06,			/* 12: je 20 */
		0x85, 0xdb,			/* 14: test ebx, ebx */
		0x78, 0x02,			/* 16: js 20 */
		0x31, 0xc0,			/* 18: xor eax, eax */
		0xc3				/* 20: ret */
	);
	assert_string_equal(checks_after(true, CALLS(1), 0), "12 ");
	assert_string_equal(checks_after(true, CALLS(1), 1), "16 ");
}

static void a_loop_may_repeat_a_recorded_call_unrecorded(void **state)
{
	X86(
		0x90,				/* 0: nop */
		0xff, 0xd5,			/* 1: call rbp */
		0x84, 0xc0,			/* 3: test al, al */
		0x74, 0x0b,			/* 5: je 18 */
		0x85, 0xdb,			/* 7: test ebx, ebx */
		0x78, 0x07,			/* 9: js 18 */
		0xff, 0xcb,			/* 11: dec ebx */
		0x75, 0xf2,			/* 13: jne 1 */
		0x31, 0xc0,			/* 15: xor eax, eax */
		0xc3,				/* 17: ret */
		0xb8, 0xea, 0xff, 0xff, 0xff,	/* 18: mov eax, -22 */
		0xc3				/* 23: ret */
	);
	assert_string_equal(checks_after(true, CALLS(1), 1), "9 ");
	are_traced = false;
	assert_string_equal(checks_after(true, CALLS(1), 1), "5 9 ");
	X86(
		0x90,		/* 0: nop */
		0xff, 0xd5,	/* 1: call rbp */
		0xc3		/* 3: ret */
	);
	are_traced = false;
	assert_string_equal(checks(-EINVAL, 4), "1c ");
	assert_string_equal(checks_after(true, CALLS(1), 1), "");
}

static void arm64_jumps_are_checks(void **state)
{
	ARM64(
		0xd503233f,	/* 0: paciasp */
		0x128002b3,	/* 4: mov w19, #-22 */
		0x37f800e0,	/* 8: tbnz w0, #31, 36 */
		0xb40000c1,	/* 12: cbz x1, 36 */
		0xd63f0040,	/* 16: blr x2 */
		0x2a0003f3,	/* 20: mov w19, w0 */
		0x3100581f,	/* 24: cmn w0, #22 */
		0x54000041,	/* 28: b.ne 36 */
		0x52800013,	/* 32: mov w19, #0 */
		0x34000093,	/* 36: cbz w19, 52 */
		0xb8e300a4,	/* 40: ldaddal w3, w4, [x5] */
		0x2a1303e0,	/* 44: mov w0, w19 */
		0xd65f0bff,	/* 48: retaa */
		0x52800000,	/* 52: mov w0, #0 */
		0xd65f03c0	/* 56: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "8 12 ");
	assert_string_equal(checks(-EIO, 4), "16c ");
}

static void arm64_choices_are_checks(void **state)
{
	ARM64(
		0xf100141f,	/* 0: cmp x0, #5 */
		0x928002a1,	/* 4: mov x1, #-22 */
		0x9a9fc020,	/* 8: csel x0, x1, xzr, gt */
		0xd65f03c0	/* 12: ret */
	);
	assert_string_equal(checks(-EINVAL, 8), "8 ");
	ARM64(
		0x7100001f,	/* 0: cmp w0, #0 */
		0x528002c1,	/* 4: mov w1, #22 */
		0x5a8117e0,	/* 8: csneg w0, wzr, w1, ne */
		0xd65f03c0	/* 12: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "8 ");
	assert_string_equal(checks(EINVAL, 4), "");
	ARM64(
		0x7100001f,	/* 0: cmp w0, #0 */
		0x5a9f13e0,	/* 4: csetm w0, eq */
		0x121c6c00,	/* 8: and w0, w0, #0xfffffff0 */
		0xd65f03c0	/* 12: ret */
	);
	assert_string_equal(checks(-EBUSY, 4), "4 ");
	ARM64(
		0x128002a1,	/* 0: mov w1, #-22 */
		0xb9000fe1,	/* 4: str w1, [sp, #12] */
		0x34000040,	/* 8: cbz w0, 16 */
		0xb9000fff,	/* 12: str wzr, [sp, #12] */
		0xb9400fe0,	/* 16: ldr w0, [sp, #12] */
		0xd65f03c0	/* 20: ret */
	);
	assert_string_equal(checks(-EINVAL, 4), "8 ?");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(returns_that_share_a_constant_have_their_own_checks),
		cmocka_unit_test(arguments_and_comparisons_are_no_results),
		cmocka_unit_test(clean_up_after_a_check_is_no_check),
		cmocka_unit_test(x86_choices_are_checks),
		cmocka_unit_test(other_sources_are_admitted),
		cmocka_unit_test(a_constant_is_followed_through_the_stack),
		cmocka_unit_test(a_cold_part_belongs_to_its_function),
		cmocka_unit_test(the_kernels_tables_change_the_flow),
		cmocka_unit_test(unknown_code_is_refused),
		cmocka_unit_test(recorded_calls_rule_checks_out),
		cmocka_unit_test(the_result_of_a_call_rules_checks_out),
		cmocka_unit_test(a_loop_may_repeat_a_recorded_call_unrecorded),
		cmocka_unit_test(arm64_jumps_are_checks),
		cmocka_unit_test(arm64_choices_are_checks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
