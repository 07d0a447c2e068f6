// SPDX-License-Identifier: GPL-2.0
/* Tests the unwinder, from a real ftrace hook on three functions that call each other. */
#include <kunit/test.h>
#include <linux/irq_work.h>
#include <linux/stacktrace.h>

#include "probe/verify.h"
#include "ring/cpu.h"
#include "suites.h"

enum link { A, B, C, LINKS };

/* The hook fills in the fields up to @scratch. The functions fill in the rest, to compare with. */
static struct chain {
	unsigned int entries;
	unsigned long frame_addrs[LINKS];
	unsigned long callers[LINKS];
	unsigned long first_args[LINKS];
	struct kft_stack stack;		/* at the last entry */
	struct kft_stack scratch;
	unsigned long returns[LINKS];
	unsigned long last_arg;
	unsigned long saved[2 * KFT_STACK_MAX_FRAMES];
	unsigned int nr_saved;
} chain;

/* Each function stores something after its call, so that the call cannot become a tail call. */
static noinline __noclone void chain_c(unsigned long arg)
{
	chain.last_arg = arg;
	chain.nr_saved = stack_trace_save(chain.saved, ARRAY_SIZE(chain.saved), 1);
	chain.returns[C] = _RET_IP_;
}

static noinline __noclone void chain_b(unsigned long arg)
{
	chain_c(arg + 1);
	chain.returns[B] = _RET_IP_;
}

static noinline __noclone void chain_a(unsigned long arg)
{
	chain_b(arg + 1);
	chain.returns[A] = _RET_IP_;
}

static noinline __noclone void descend(unsigned int depth)
{
	if (depth)
		descend(depth - 1);
	else
		chain_a(A);
	barrier();
}

static void on_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);
	unsigned int link = chain.entries++ % LINKS;

	preempt_disable_notrace();
	chain.frame_addrs[link] = kft_frame_addr(&call);
	chain.first_args[link] = call.regs[kft_arg_reg(0)];
	chain.callers[link] = kft_unwind_caller(&call, &chain.scratch);
	kft_walk(&call, &chain.stack);
	preempt_enable_notrace();
}

static struct ftrace_ops ops = { .func = on_entry, .flags = KFT_OPS_FL_REGS };

static unsigned long frame_ip(unsigned int index)
{
	return (s64)chain.stack.frames[index] >> KFT_FRAME_ADDRESS_SHIFT;
}

static void expect_chain(struct kunit *test)
{
	unsigned int link;

	KUNIT_ASSERT_EQ(test, chain.entries, LINKS);
	KUNIT_ASSERT_GE(test, chain.stack.count, LINKS);
	for (link = A; link < LINKS; link++) {
		u16 low = chain.stack.frames[C - link];

		KUNIT_EXPECT_EQ(test, frame_ip(C - link), chain.returns[link]);
		/* The frame's position, which is relative, must give that of the call's entry. */
		KUNIT_EXPECT_EQ(test, low & ~KFT_POSITION_MASK, 0);
		KUNIT_EXPECT_EQ(test,
				(kft_position(chain.frame_addrs[C]) + low) & KFT_POSITION_MASK,
				kft_position(chain.frame_addrs[link]));
	}
	KUNIT_EXPECT_LT(test, chain.frame_addrs[C], chain.frame_addrs[B]);
	KUNIT_EXPECT_LT(test, chain.frame_addrs[B], chain.frame_addrs[A]);
}

static void expect_kernel_agrees(struct kunit *test)
{
	unsigned int i;

	KUNIT_ASSERT_EQ(test, chain.stack.count, min(chain.nr_saved, KFT_STACK_MAX_FRAMES));
	KUNIT_EXPECT_EQ(test, chain.stack.flags,
			chain.nr_saved > KFT_STACK_MAX_FRAMES ? KFT_STACK_CUT : 0);
	for (i = 0; i < chain.stack.count; i++)
		KUNIT_EXPECT_EQ_MSG(test, frame_ip(i), chain.saved[i], "frame %u: %pS, %pS", i,
				    (void *)frame_ip(i), (void *)chain.saved[i]);
}

static void expect_inside(struct kunit *test, unsigned long address, const char *function)
{
	char name[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(name, address);
	name[strcspn(name, " ")] = '\0';
	KUNIT_EXPECT_STREQ(test, &name[0], function);
}

static void stack_reads_c_b_a(struct kunit *test)
{
	unsigned int link;

	descend(0);
	expect_chain(test);
	expect_inside(test, frame_ip(0), "chain_b");
	expect_inside(test, frame_ip(1), "chain_a");
	expect_inside(test, frame_ip(2), "descend");
	KUNIT_EXPECT_EQ(test, chain.first_args[C], chain.last_arg);
	for (link = A; link < LINKS; link++) {
		KUNIT_EXPECT_EQ(test, chain.first_args[link], link);
		/* On arm64, kft_unwind_caller() works only for a hooked return. */
		if (IS_ENABLED(CONFIG_X86_64))
			KUNIT_EXPECT_EQ(test, chain.callers[link], chain.returns[link]);
	}
}

static void task_stack_agrees_with_the_kernel(struct kunit *test)
{
	descend(5);
	expect_chain(test);
	expect_kernel_agrees(test);
}

static void chain_in_interrupt(struct irq_work *work)
{
	descend(0);
}

static void stack_crosses_an_interrupt(struct kunit *test)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(chain_in_interrupt);
	unsigned int interrupted = 0, i;

	irq_work_queue(&work);
	irq_work_sync(&work);
	expect_chain(test);
	expect_kernel_agrees(test);
	for (i = 0; i < chain.stack.count; i++) {
		if (!(chain.stack.frames[i] & KFT_FRAME_INTERRUPTED))
			continue;
		interrupted++;
		KUNIT_EXPECT_TRUE(test, chain.stack.frames[i] & KFT_FRAME_NO_POSITION);
	}
	KUNIT_EXPECT_GE(test, interrupted, 1);
}

static void only_a_stack_past_the_limit_is_cut(struct kunit *test)
{
	unsigned int base, frames;

	descend(0);
	base = chain.nr_saved;
	KUNIT_ASSERT_LT(test, base, KFT_STACK_MAX_FRAMES);
	for (frames = KFT_STACK_MAX_FRAMES - 1; frames <= KFT_STACK_MAX_FRAMES + 2; frames++) {
		chain.entries = 0;
		descend(frames - base);
		KUNIT_ASSERT_EQ(test, chain.nr_saved, frames);
		expect_chain(test);
		expect_kernel_agrees(test);
	}
}

static int reset_chain(struct kunit *test)
{
	memset(&chain, 0, sizeof(chain));
	return 0;
}

static int hook_chain(struct kunit_suite *suite)
{
	unsigned long ips[] = { (unsigned long)chain_a, (unsigned long)chain_b,
				(unsigned long)chain_c };
	int err = ftrace_set_filter_ips(&ops, ips, ARRAY_SIZE(ips), 0, 1);

	err = err ?: register_ftrace_function(&ops);
	if (err)
		ftrace_free_filter(&ops);
	return err;
}

static void unhook_chain(struct kunit_suite *suite)
{
	unregister_ftrace_function(&ops);
	ftrace_free_filter(&ops);
}

static struct kunit_case unwind_cases[] = {
	KUNIT_CASE(stack_reads_c_b_a),
	KUNIT_CASE(task_stack_agrees_with_the_kernel),
	KUNIT_CASE(stack_crosses_an_interrupt),
	KUNIT_CASE(only_a_stack_past_the_limit_is_cut),
	{}
};

struct kunit_suite unwind_suite = {
	.name = "kftrace_unwind",
	.suite_init = hook_chain,
	.suite_exit = unhook_chain,
	.init = reset_chain,
	.test_cases = unwind_cases,
};
