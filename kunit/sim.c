// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the scripts that sim.h describes, on a simulated CPU with simulated stacks. On those, each
 * function has a frame record, which is the caller's frame pointer and the return address, and
 * below that its frame. Each call in a script is also a real call of call_function(), so that the
 * unwinder has a real stack to look at.
 */
#include <linux/ctype.h>

#include "sim.h"

#include "arch/wrap.h"

#define RECORD_SIZE	(2 * sizeof(long))

enum stack { OWN_STACK, OTHER_TASKS_STACK, IRQ_STACK, STACKS };

/* One stack more than is used, so that each can be aligned as a real one is. */
static u8 stacks[(STACKS + 1) * THREAD_SIZE];

void *sim_task_stack;

struct machine {
	unsigned long sp;	/* on x86-64, as it is before a call pushes its return address */
	unsigned long fp;
	unsigned long lr;	/* the return address, as a function is entered */
	u16 state;		/* KFT_STATE_* */
	u16 stack_added;	/* by the stub */
};

static struct {
	struct kunit *test;
	const char *at;		/* the rest of the script */
	struct machine now;
	struct machine callers[SIM_MAX_DEPTH];	/* as each of sim.frames was called */
	struct machine entries[SIM_MAX_DEPTH];	/* and as its body began */
} run;

static bool uses_real_stack(void)
{
	return test_bit(KFT_SLOW_STACK, &kft_live.slow_flags);
}

static void push_frame(unsigned int size)
{
	unsigned long *record = (unsigned long *)(run.now.sp - RECORD_SIZE);

	record[0] = run.now.fp;
	record[1] = run.now.lr;
	run.now.fp = (unsigned long)record;
	run.now.sp = run.now.fp - size;
}

/* Pushes the frame of the untraced code from which a context's outermost calls are made. */
static void begin_context(void)
{
	run.now.lr = sim_address('y');
	push_frame(sim.frame_sizes['x' - 'a']);
}

static void switch_to_stack(enum stack stack)
{
	u8 *page = PTR_ALIGN(&stacks[0], THREAD_SIZE) + stack * THREAD_SIZE;

	if (stack != IRQ_STACK)
		sim_task_stack = uses_real_stack() ? NULL : page;
	/* The top of a task's stack is taken up by its user registers. */
	if (run.now.sp - (unsigned long)page >= THREAD_SIZE)
		run.now.sp = (unsigned long)page + THREAD_SIZE - SZ_1K;
	begin_context();
}

#ifdef CONFIG_X86_64

static void fill_regs(struct pt_regs *regs, const struct kft_call *call, unsigned long body)
{
	memcpy(regs, sim.regs, sizeof(sim.regs));
	regs->sp = call->sp;
	regs->bp = call->fp;
	regs->ip = body;
}

/* Reads the registers as the stub does, and undoes kft_wrap(). Returns the bytes to copy, or -1. */
static int unwrap(struct pt_regs *regs, const struct kft_call *call)
{
	int copy_size = (regs->ax >> 32) - KFT_STUB_FRAME;

	/* The high half of ax means nothing to a function, so kft_wrap_prepare() may spoil it. */
	regs->ax = (u32)regs->ax | (sim.regs[KFT_REG(ax)] & GENMASK(63, 32));
	if (regs->ip != SIM_STUB_ENTRY)
		return -1;
	regs->ip = (s32)regs->ax;
	regs->ax = sim.regs[KFT_REG(ax)];
	return copy_size;
}

#else

static void fill_regs(struct pt_regs *regs, const struct kft_call *call, unsigned long body)
{
	struct ftrace_regs *fregs = (void *)regs;

	memcpy(regs, sim.regs, sizeof(sim.regs));
#ifdef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
	arch_ftrace_regs(fregs)->sp = call->sp;
	arch_ftrace_regs(fregs)->fp = call->fp;
#else
	regs->sp = call->sp;
	regs->regs[KFT_FP_REG] = call->fp;
#endif
	kft_ftrace_lr(fregs) = call->caller;
	kft_ftrace_pc(fregs) = body;
}

static int unwrap(struct pt_regs *regs, const struct kft_call *call)
{
	struct ftrace_regs *fregs = (void *)regs;
	s64 offsets = kft_ftrace_lr(fregs);

	if (kft_ftrace_pc(fregs) != SIM_STUB_ENTRY)
		return -1;
	kft_ftrace_pc(fregs) = SIM_STUB_ENTRY + (offsets >> 32);
	kft_ftrace_lr(fregs) = SIM_STUB_ENTRY + (s32)offsets;
	return ALIGN(call->fp - call->sp, 16);
}

#endif

/* Does what the stub does before it calls the function. */
static void enter_stub(struct sim_frame *frame, unsigned int copy_size)
{
	KUNIT_EXPECT_EQ(run.test, frame->hook, SIM_UNHOOKED);
	KUNIT_EXPECT_GE(run.test, copy_size, run.now.fp - run.now.sp);
	KUNIT_EXPECT_EQ(run.test, copy_size % 16, 0);
	push_frame(copy_size);
	frame->hook = SIM_WRAPPED;
	frame->stub_frame = run.now.fp;
	run.now.lr = SIM_STUB_RETURN;
	run.now.stack_added += KFT_STUB_FRAME + copy_size;
	sim.stack_added = max_t(unsigned int, sim.stack_added, run.now.stack_added);
}

/* Reports the call as ftrace would, and carries out what the tracer has asked for. */
static void pass_site(struct sim_frame *frame)
{
	unsigned long body = sim_site(frame->func)->site->ip + 4;
	size_t logged = strlen(sim.hooks);
	static struct pt_regs regs, before;
	int copy_size;

	fill_regs(&regs, &frame->call, body);
	fill_regs(&before, &frame->call, body);
	sim_hook_call(frame, (struct ftrace_regs *)&regs, run.now.state);
	copy_size = unwrap(&regs, &frame->call);
	KUNIT_EXPECT_EQ_MSG(run.test, memcmp(&regs, &before, sizeof(regs)), 0,
			    "the registers of %c have changed", frame->func);
	if (copy_size >= 0)
		enter_stub(frame, copy_size);
	else if (frame->hook == SIM_KRETPROBED)
		run.now.lr = SIM_TRAMPOLINE;
	if (logged < sizeof(sim.hooks) - 1)
		sim.hooks[logged] = frame->hook;
}

/* No ORC entry describes a simulated frame, so its size is cached as if it had been learnt. */
static void note_callers_frame(void)
{
#ifdef CONFIG_UNWINDER_ORC
	u32 size = run.now.fp - run.now.sp;

	size = size > KFT_COPY_MAX ? KFT_CANNOT_WRAP : KFT_STUB_FRAME + size;
	if (kft_is_near(run.now.lr))
		kft_wrap_sizes[(u16)run.now.lr] = size ^ (u32)run.now.lr;
#endif
}

/* @real_record is the frame record of call_function(). */
static noinline void enter_function(bool by_jump, const unsigned long *real_record)
{
	const unsigned int pushed = IS_ENABLED(CONFIG_X86_64) ? sizeof(long) : 0;
	struct sim_frame *frame = &sim.frames[sim.depth];
	struct machine *now = &run.now;

	run.callers[sim.depth] = *now;
	if (!by_jump) {
		now->lr = sim.caller + sim.depth;
		note_callers_frame();
	}
	((unsigned long *)now->sp)[-1] = now->lr;
	frame->func = *run.at++;
	frame->hook = SIM_UNHOOKED;
	frame->call = (struct kft_call){ sim.regs, now->sp - pushed, now->fp, now->lr };
	if (uses_real_stack()) {
		frame->call.sp = (unsigned long)real_record + pushed;
		frame->call.fp = READ_ONCE_NOCHECK(real_record[0]);
		frame->call.caller = READ_ONCE_NOCHECK(real_record[1]);
#ifdef CONFIG_ARM64
		frame->call.caller = kft_strip_pac(frame->call.caller);
#endif
	}
	if (sim_site(frame->func))
		pass_site(frame);
	run.entries[sim.depth++] = *now;
	push_frame(sim.frame_sizes[frame->func - 'a']);
}

/* Moves past @c if it comes next in the script. */
static bool take(char c)
{
	if (*run.at != c)
		return false;
	run.at++;
	return true;
}

static void run_list(void);

static noinline __noclone void call_function(bool by_jump)
{
	enter_function(by_jump, __builtin_frame_address(0));
	if (take('('))
		run_list();
	run.now = run.entries[sim.depth - 1];
	if (take('>'))
		call_function(true);
	if (!take('!'))
		sim_hook_return(&sim.frames[sim.depth - 1], run.now.state);
	run.now = run.callers[--sim.depth];
}

static int run_in_other_task(void *unused)
{
	run.now.fp = 0;
	switch_to_stack(OTHER_TASKS_STACK);
	run_list();
	return 0;
}

static noinline void run_in_context(void)
{
	static const u16 states[] = {
		['S'] = KFT_STATE_SOFTIRQ,
		['I'] = KFT_STATE_HARDIRQ | KFT_STATE_IRQS_OFF,
		['N'] = KFT_STATE_NMI | KFT_STATE_HARDIRQ | KFT_STATE_IRQS_OFF,
		['E'] = KFT_STATE_IRQS_OFF,
		['O'] = KFT_STATE_IRQS_OFF,
		['P'] = 1,
		['B'] = KFT_STATE_BH_OFF,
	};
	void *task_stack = sim_task_stack;
	struct machine outer = run.now;
	u8 context = *run.at++;

	take('(');
	if (context == 'T') {
		smp_call_on_cpu(raw_smp_processor_id(), run_in_other_task, NULL, false);
	} else {
		run.now.state |= states[context];
		if (context == 'I' || context == 'E')
			switch_to_stack(IRQ_STACK);
		else if (context == 'S' || context == 'N')
			begin_context();
		run_list();
	}
	run.now = outer;
	sim_task_stack = task_stack;
}

/* Runs the script up to its end, or up to the parenthesis that closes the current list. */
static noinline __noclone void run_list(void)
{
	while (*run.at && !take(')')) {
		if (take('*'))
			sim.action(run.test);
		else if (isupper(*run.at))
			run_in_context();
		else if (!take(' '))
			call_function(false);
	}
}

void sim_run(struct kunit *test, const char *script)
{
	run.test = test;
	run.at = script;
	run.now = (struct machine){};
	memset(sim.hooks, 0, sizeof(sim.hooks));
	sim.stack_added = 0;
	switch_to_stack(OWN_STACK);
	run_list();
	sim_task_stack = NULL;
}

const char *sim_repeat(struct kunit *test, const char *before, const char *text, unsigned int count,
		       const char *after)
{
	size_t size = strlen(before) + count * strlen(text) + strlen(after) + 1, used;
	char *all = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, all);
	used = scnprintf(all, size, "%s", before);
	while (count--)
		used += scnprintf(all + used, size - used, "%s", text);
	scnprintf(all + used, size - used, "%s", after);
	return all;
}

static char func_at(u64 address)
{
	char func;

	for (func = 'a'; func <= 'z'; func++)
		if (sim_address(func) == address)
			return func;
	return '#';
}

static int show_event(char *out, size_t size, const struct kft_event *event)
{
	static const char *const levels[] = { "", "@1", "@2", "@3" };
	char func = func_at(event->func);

	switch (event->type) {
	case KFT_REC_ENTRY:
		return scnprintf(out, size, " %c%s%s", func,
				 event->state & KFT_STATE_OUTERMOST ? "R" : "",
				 levels[kft_state_level(event->state)]);
	case KFT_REC_CALL:
		return scnprintf(out, size, " %c%u%s%s%s%s", func, event->depth,
				 event->call & KFT_CALL_ROOT ? "R" : "",
				 event->call & KFT_CALL_INFERRED ? "?" : "",
				 event->call & KFT_CALL_TAIL ? ">" : "",
				 levels[kft_event_level(event)]);
	case KFT_REC_EXIT:
		return scnprintf(out, size, " /%c%u", func, event->depth);
	case KFT_REC_LOST:
		return scnprintf(out, size, " lost:%llu", event->count);
	case KFT_REC_MARKER:
		return scnprintf(out, size, " marker");
	default:
		return scnprintf(out, size, " type:%u", event->type);
	}
}

void sim_expect(struct kunit *test, const char *script, const char *wanted)
{
	char events[256] = "";
	size_t used = 0;

	sim_run(test, script);
	while (trace_next(test))
		used += show_event(events + used, sizeof(events) - used, &trace.event);
	KUNIT_EXPECT_STREQ_MSG(test, skip_spaces(events), wanted, "after '%s'", script);
}
