// SPDX-License-Identifier: GPL-2.0
/*
 * Tests what is captured at a call and at its return: registers, fetched values, conditions and
 * counts. sim.h explains the notation of the scripts and of the events.
 */
#include <linux/vmalloc.h>

#include "sim.h"
#include "suites.h"

/* The fetch specs below spell out these offsets. */
struct object {
	u64 wide;			/* +0 */
	s32 negative;			/* +8 */
	u16 bits;			/* +12 */
	u8 bytes[2];			/* +14 */
	const char *name;		/* +16 */
	const struct object *next;	/* +24 */
};

static const struct object inner = { .wide = 42, .name = "inner" };
static const struct object outer = {
	0x0123456789abcdef, -2, 0x0ab0, { 0x11, 0x22 }, "outer", &inner
};

KUNIT_DEFINE_ACTION_WRAPPER(free_page_action, vfree, const void *);

static void set_arg(unsigned int number, unsigned long value)
{
	sim.regs[kft_arg_reg(number - 1)] = value;
}

/* Returns the end of a page that is filled with 'x'. The page after it is not mapped. */
static char *end_of_page(struct kunit *test)
{
	char *page = vmalloc(PAGE_SIZE);

	KUNIT_ASSERT_NOT_NULL(test, page);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_page_action, page), 0);
	memset(page, 'x', PAGE_SIZE);
	return page + PAGE_SIZE;
}

/* A number gets two hexadecimal digits for each of its bytes, and a cut string gets "...". */
static int show_value(char *out, size_t size, const struct kft_type *type,
		      const struct kft_fetched *value)
{
	u64 number = 0;

	if (value->status == KFT_VALUE_FAULT)
		return scnprintf(out, size, " <fault>");
	if (type->form == KFT_FORM_STRING)
		return scnprintf(out, size, " '%.*s'%s", value->size, value->data,
				 value->status == KFT_VALUE_CUT ? "..." : "");
	if (type->count)
		return scnprintf(out, size, " [%*ph]", value->size, value->data);
	memcpy(&number, value->data, min_t(size_t, value->size, sizeof(number)));
	return scnprintf(out, size, " %0*llx", 2 * value->size, number);
}

/* Takes an event of @type, and compares its fetched values with @wanted. */
static void take_values(struct kunit *test, u16 type, const char *wanted)
{
	bool at_return = type == KFT_REC_EXIT;
	const struct kft_fetch_arg *named = sim.spec->values + (at_return ? sim.spec->nr_entry : 0);
	const struct kft_event *event = trace_take(test, type);
	unsigned int offset = 0, used = 0;
	struct kft_fetched value;
	char text[192] = "";

	while (kft_event_value(event, &offset, &value))
		used += show_value(text + used, sizeof(text) - used, &named++->fetch.type, &value);
	KUNIT_EXPECT_STREQ_MSG(test, skip_spaces(text), wanted, "'%s'", sim.spec->text);
	KUNIT_EXPECT_EQ(test, event->layout, *wanted ? SIM_LAYOUT + at_return : 0);
}

static void expect_values(struct kunit *test, const char *spec, const char *wanted)
{
	sim_configure(test, .filter = "a", .spec = spec);
	sim_run(test, "a");
	take_values(test, KFT_REC_ENTRY, wanted);
}

static void take_args(struct kunit *test, u16 type, unsigned int count)
{
	const struct kft_event *event = trace_take(test, type);

	KUNIT_ASSERT_EQ(test, event->nr_args, count);
	while (count--)
		KUNIT_EXPECT_EQ(test, kft_word64(event->args, count), SIM_ARG(count));
}

static void any_number_of_arguments_is_recorded(struct kunit *test)
{
	unsigned int count;
	char spec[16];

	for (count = 0; count <= KFT_ARG_REGS; count++) {
		scnprintf(spec, sizeof(spec), "args=%u", count);
		sim_configure(test, .filter = "ab", .spec = spec, .graph = true);
		sim_run(test, "a!");
		take_args(test, KFT_REC_CALL, count);
		sim_run(test, "b!");
		take_args(test, KFT_REC_CALL, KFT_ARG_REGS);
	}
	sim_configure(test, .filter = "a");
	sim_run(test, "a");
	take_args(test, KFT_REC_ENTRY, KFT_ARG_REGS);
	sim_configure(test, .filter = "a", .no_args = true);
	sim_run(test, "a");
	take_args(test, KFT_REC_ENTRY, 0);
}

static void registers_follow_the_calling_convention(struct kunit *test)
{
	struct pt_regs regs = {};

#ifdef CONFIG_X86_64
	const char *spec = "%di:x8 %si:x8 %dx:x8 %cx:x8 %r8:x8 %r9:x8";

	regs = (struct pt_regs){ .di = 1, .si = 2, .dx = 3, .cx = 4, .r8 = 5, .r9 = 6 };
#else
	const char *spec = "%x0:x8 %x1:x8 %x2:x8 %x3:x8 %x4:x8 %x5:x8";

	regs = (struct pt_regs){ .regs = { 1, 2, 3, 4, 5, 6 } };
#endif
	memcpy(sim.regs, &regs, sizeof(sim.regs));
	expect_values(test, spec, "01 02 03 04 05 06");
	expect_values(test, "$arg6:x8 $arg4:x8 $arg1:x8", "06 04 01");
}

static void call_and_return_describe_the_same_frame(struct kunit *test)
{
	const struct kft_event *event = &trace.event;
	u32 stamp;

	sim.return_regs[KFT_RETURN_REG] = -EINVAL;
	sim_configure(test, .filter = "z", .graph = true);
	sim_run(test, "P(z)");

	stamp = trace_take(test, KFT_REC_CALL)->stamp;
	KUNIT_EXPECT_EQ(test, event->func, sim_address('z'));
	KUNIT_EXPECT_EQ(test, event->caller, sim.caller);
	KUNIT_EXPECT_EQ(test, event->state, 1);
	KUNIT_EXPECT_EQ(test, event->call, KFT_CALL_RETURNS);
	KUNIT_EXPECT_EQ(test, stamp & KFT_POSITION_MASK,
			kft_position(kft_frame_addr(&sim.frames[0].call)));
	trace_take(test, KFT_REC_EXIT);
	KUNIT_EXPECT_EQ(test, event->func, sim_address('z'));
	KUNIT_EXPECT_EQ(test, event->retval, (u64)-EINVAL);
	KUNIT_EXPECT_EQ(test, event->stamp, stamp);
}

static void stack_begins_with_the_caller(struct kunit *test)
{
	const struct kft_event *event;

	sim_configure(test, .filter = "a", .stack = true);
	sim_run(test, "x(a)");
	event = trace_take(test, KFT_REC_ENTRY);
	KUNIT_ASSERT_GE(test, event->nr_frames, 3);
	KUNIT_EXPECT_EQ(test, event->stack_flags, 0);
	KUNIT_EXPECT_EQ(test, kft_event_frame(event, 0).address, sim.frames[1].call.caller);
	/* The frame between the two is that of the function which runs the script. */
	KUNIT_EXPECT_EQ(test, kft_event_frame(event, 2).address, sim.frames[0].call.caller);
}

static void fields_are_fetched_by_offset_and_type(struct kunit *test)
{
	set_arg(1, (unsigned long)&outer);
	set_arg(2, (unsigned long)&outer.name);
	expect_values(test, "+0($arg1) +0($arg1):u32 +0($arg1):u16 +1($arg1):u8",
		      "0123456789abcdef 89abcdef cdef cd");
	expect_values(test, "+8($arg1):s32 -8($arg2):s16 \\7:u8", "fffffffe fffe 07");
	expect_values(test, "+12($arg1):b8@4/16 +12($arg1):sb8@4/16", "00ab ffab");
	expect_values(test, "+14($arg1):x8[2] +0(+24($arg1)):u8", "[11 22] 2a");
}

/* The fast path reads the fields of such an object in line, unless one of the pointers is bad. */
static void fields_of_an_allocated_object_are_fetched(struct kunit *test)
{
	struct object *object = kunit_kmalloc(test, sizeof(*object), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, object);
	*object = outer;
	set_arg(1, (unsigned long)object);
	set_arg(2, 0);
	expect_values(test, "+0($arg1) +8($arg1):s32 +12($arg1):u16 +15($arg1):u8",
		      "0123456789abcdef fffffffe 0ab0 22");
	expect_values(test, "+0($arg1):u8 +0($arg2):u8 +1($arg1):u8", "ef <fault> cd");
}

static void strings_are_fetched_up_to_their_end(struct kunit *test)
{
	char *end = end_of_page(test);

	set_arg(1, (unsigned long)&outer);
	set_arg(2, (unsigned long)"");
	expect_values(test, "+0(+16($arg1)):string +0($arg2):string +1(+16(+24($arg1))):string",
		      "'outer' '' 'nner'");

	set_arg(1, (unsigned long)end);
	expect_values(test, "-3($arg1):string", "'xxx'...");
	end[-1] = '\0';
	expect_values(test, "-3($arg1):string", "'xx'");
}

static void long_string_is_cut(struct kunit *test)
{
	char *end = end_of_page(test);
	struct kft_fetched value;
	unsigned int extra, offset;

	end[-1] = '\0';
	sim_configure(test, .filter = "a", .spec = "+0($arg1):string");
	for (extra = 0; extra < 2; extra++) {
		set_arg(1, (unsigned long)end - 1 - KFT_STRING_MAX - extra);
		sim_run(test, "a");
		offset = 0;
		KUNIT_ASSERT_TRUE(test, kft_event_value(trace_take(test, KFT_REC_ENTRY), &offset,
							&value));
		KUNIT_EXPECT_EQ(test, value.size, KFT_STRING_MAX);
		KUNIT_EXPECT_EQ(test, value.status, extra ? KFT_VALUE_CUT : KFT_VALUE_OK);
	}
}

static void bad_pointer_spoils_only_its_own_value(struct kunit *test)
{
	unsigned long unmapped = (unsigned long)end_of_page(test);
	const unsigned long pointers[] = { 0, SZ_1M, 0xdead000000000100, -ENOMEM, unmapped };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(pointers); i++) {
		set_arg(1, pointers[i]);
		expect_values(test, "+0($arg1) +0($arg1):string +0(+0($arg1)):x8[3] $arg2:x16",
			      "<fault> <fault> <fault> 7701");
	}
	expect_values(test, "-4($arg1):x32 -4($arg1):x64", "78787878 <fault>");
	set_arg(1, (unsigned long)&inner);
	expect_values(test, "+0(+24($arg1)) +0($arg1):u8", "<fault> 2a");
}

static u8 output;

static void fill_output(struct kunit *test)
{
	output = 0x99;
	set_arg(1, 0);
}

static void return_fetches_through_the_arguments_of_the_call(struct kunit *test)
{
	output = 0x11;
	set_arg(1, (unsigned long)&output);
	sim.return_regs[KFT_RETURN_REG] = (unsigned long)&inner;
	sim.action = fill_output;
	sim_configure(test, .filter = "ab", .graph = true,
		      .spec = "+0($arg1):u8 return +0($arg1):u8 $arg2:x16 +0(+16($retval)):string");
	sim_run(test, "a(b *)");
	take_values(test, KFT_REC_CALL, "11");
	take_values(test, KFT_REC_CALL, "");
	take_values(test, KFT_REC_EXIT, "");
	take_values(test, KFT_REC_EXIT, "99 7701 'inner'");
}

static void conditions_hold_and_fail(struct kunit *test)
{
	static const struct {
		const char *holds, *fails;
	} cases[] = {
		{ "if $arg1 == 5", "if $arg1 == 6" },
		{ "if $arg1 != 6", "if $arg1 != 5" },
		{ "if $arg1 < 6", "if $arg1 < 5" },
		{ "if $arg1 <= 5", "if $arg1 <= 4" },
		{ "if $arg1 > 4", "if $arg1 > 5" },
		{ "if $arg1 >= 5", "if $arg1 >= 6" },
		{ "if $arg1 & 6", "if $arg1 & 2" },
		{ "if $arg1", "if $arg3" },
		{ "if !$arg3", "if !($arg1 == 5)" },
		{ "if $arg1 > $arg3", "if $arg1 == $arg3" },
		{ "if $arg4:u8 == 3", "if $arg4 == 3" },
		{ "if +8($arg2):s32 < 0", "if +8($arg2):u32 < 5" },
		{ "if $arg1 && !$arg3", "if $arg1 && $arg3" },
		{ "if $arg3 || $arg1", "if $arg3 || !$arg1" },
		{ "if $arg1 || $arg3 && $arg3", "if ($arg1 || $arg3) && $arg3" },
		{ "n=+0(+24($arg2)) if n == 42", "n=+0($arg2) if n == 42" },
		{ "if +0(+16($arg2)):string == \"outer\"", "if +0(+16($arg2)):string == \"out\"" },
		{ "if +0(+16($arg2)):string != \"out\"", "if +0(+16($arg2)):string != \"outer\"" },
		{ "if +0(+16($arg2)):string ~ \"o*r\"", "if +0(+16($arg2)):string ~ \"i*\"" },
		/* A comparison is false if its memory cannot be read, whatever its operator. */
		{ "if !(+0($arg3) == 1)", "if +0($arg3) != 1" },
		{ "if +0($arg3) || $arg1", "if +0($arg3):string != \"x\"" },
	};
	unsigned int i;

	set_arg(1, 5);
	set_arg(2, (unsigned long)&outer);
	set_arg(3, 0);
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		sim_configure(test, .filter = "a", .spec = cases[i].holds);
		sim_run(test, "a");
		KUNIT_EXPECT_TRUE_MSG(test, trace_next(test), "%s", cases[i].holds);
		KUNIT_EXPECT_EQ(test, trace.event.state, KFT_STATE_CHOSEN);
		sim_configure(test, .filter = "a", .spec = cases[i].fails);
		sim_run(test, "a");
		KUNIT_EXPECT_FALSE_MSG(test, trace_next(test), "%s", cases[i].fails);
	}
	KUNIT_EXPECT_EQ(test, sim_filtered('a', KFT_BY_CONDITION), ARRAY_SIZE(cases));
}

static void failed_condition_leaves_out_the_return_but_not_the_callees(struct kunit *test)
{
	sim_configure(test, .filter = "abc", .spec = "if $arg1 == 0", .graph = true);
	sim_expect(test, "b(a(c))", "b0 c1 /c1 /b0");
}

static void counted_calls_write_no_event(struct kunit *test)
{
	sim_configure(test, .filter = "abc", .spec = "if $arg1 == 0", .count = true);
	sim_expect(test, "a(b b) I(b) T(c)", "");
	set_arg(1, 0);
	sim_expect(test, "a", "");
	KUNIT_EXPECT_EQ(test, sim_counted('a'), 1);
	KUNIT_EXPECT_EQ(test, sim_counted('b'), 3);
	KUNIT_EXPECT_EQ(test, sim_counted('c'), 1);

	sim_configure(test, .filter = "d", .roots = "e", .count = true);
	sim_expect(test, "d e(d(d)) d", "");
	KUNIT_EXPECT_EQ(test, sim_counted('d'), 2);
	KUNIT_EXPECT_EQ(test, sim_counted('e'), 1);
}

static void suspend(struct kunit *test)
{
	set_bit(KFT_SLOW_SUSPENDED, &kft_live.slow_flags);
}

static void events_during_a_suspend_are_counted(struct kunit *test)
{
	atomic_long_set(&kft_suspend_unrecorded, 0);
	sim_configure(test, .filter = "ab", .graph = true);
	sim.action = suspend;
	/* The two calls of b and the return of a are counted. The returns of b are not hooked. */
	sim_expect(test, "a(* b b)", "a0");
	KUNIT_EXPECT_EQ(test, atomic_long_read(&kft_suspend_unrecorded), 3);
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);

	/* With tracing off, the call would not have been recorded anyway. */
	set_bit(KFT_SLOW_OFF, &kft_live.slow_flags);
	sim_expect(test, "a", "");
	KUNIT_EXPECT_EQ(test, atomic_long_read(&kft_suspend_unrecorded), 3);
}

static struct kunit_case capture_cases[] = {
	KUNIT_CASE(any_number_of_arguments_is_recorded),
	KUNIT_CASE(registers_follow_the_calling_convention),
	KUNIT_CASE(call_and_return_describe_the_same_frame),
	KUNIT_CASE(stack_begins_with_the_caller),
	KUNIT_CASE(fields_are_fetched_by_offset_and_type),
	KUNIT_CASE(fields_of_an_allocated_object_are_fetched),
	KUNIT_CASE(strings_are_fetched_up_to_their_end),
	KUNIT_CASE(long_string_is_cut),
	KUNIT_CASE(bad_pointer_spoils_only_its_own_value),
	KUNIT_CASE(return_fetches_through_the_arguments_of_the_call),
	KUNIT_CASE(conditions_hold_and_fail),
	KUNIT_CASE(failed_condition_leaves_out_the_return_but_not_the_callees),
	KUNIT_CASE(counted_calls_write_no_event),
	KUNIT_CASE(events_during_a_suspend_are_counted),
	{}
};

struct kunit_suite capture_suite = {
	.name = "kftrace_capture",
	.init = sim_init,
	.exit = sim_exit,
	.test_cases = capture_cases,
};
