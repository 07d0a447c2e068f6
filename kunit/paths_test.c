// SPDX-License-Identifier: GPL-2.0
/*
 * Tests that the fast paths and the slow path agree. Each case makes the same calls twice, first
 * with the fast paths and then with the slow path forced. Apart from the times, both runs must
 * give the same events and the same counts. sim.h explains the notation of the scripts.
 */
#include <linux/jhash.h>
#include <linux/vmalloc.h>

#include "sim.h"
#include "suites.h"

#define FUNCS		"abcdz"
#define MAX_LINES	4096
#define LINE_SIZE	160

/*
 * The first line has ordinary calls, and the second has them in every context. The third has
 * those that a fast path must give up.
 */
#define SCRIPT \
	"a(b(c d) x(c)) b c(c(c(c))) P(a(b)) a(b b(c) d) d(a) " \
	"a(O(b a) B(a(b)) S(c(I(d a(b))) a(b)) T(b(c) a I(a)) b) I(a(c) b) " \
	"a(b>c z(b) c! d(b!) E(b) N(a(b))) z"

struct comparison {
	struct kunit *test;
	char (*lines)[LINE_SIZE];	/* what the first run gave */
	unsigned int count;		/* of the lines that this run has given */
	unsigned int gaps;
	bool forced;			/* this is the second run */
};

KUNIT_DEFINE_ACTION_WRAPPER(free_lines, vfree, const void *);

/* The first run stores a line of its results, and the second must give the same line. */
static __printf(2, 3) void note(struct comparison *cmp, const char *format, ...)
{
	char line[LINE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	KUNIT_ASSERT_LT(cmp->test, cmp->count, MAX_LINES);
	if (cmp->forced)
		KUNIT_ASSERT_STREQ_MSG(cmp->test, &line[0], &cmp->lines[cmp->count][0], "line %u",
				       cmp->count);
	else
		strscpy(cmp->lines[cmp->count], line, LINE_SIZE);
	cmp->count++;
}

static void note_events(struct comparison *cmp)
{
	const struct kft_event *event = &trace.event;
	struct kft_fetched value;
	unsigned int offset;

	while (trace_next(cmp->test)) {
		/* The other task can differ between the runs, so its stack is left out. */
		bool own = event->tid == current->pid;

		cmp->gaps += event->type == KFT_REC_LOST;
		note(cmp, "%llu: type %u own %d state %x func %llx caller %llx depth %u call %x",
		     trace.block.seq, event->type, own, event->state, event->func, event->caller,
		     event->depth, event->call);
		note(cmp, "position %x args %u:%x frames %u:%x:%x retval %llx lost %llu:%x",
		     own ? event->stamp & KFT_POSITION_MASK : 0,
		     event->nr_args, jhash(event->args, event->nr_args * sizeof(u64), 0),
		     event->nr_frames, event->stack_flags,
		     own ? jhash(event->frames, event->nr_frames * sizeof(u64), 0) : 0,
		     event->retval, event->count, event->causes);
		for (offset = 0; kft_event_value(event, &offset, &value); )
			note(cmp, "layout %u status %u value %*ph", event->layout, value.status,
			     value.size, value.data);
	}
}

static void note_counts(struct comparison *cmp)
{
	const char *func;
	unsigned int i;

	for (func = FUNCS; *func; func++) {
		note(cmp, "%c counted %llu", *func, sim_counted(*func));
		for (i = 0; i < KFT_FILTERED_REASONS; i++)
			note(cmp, "%c filtered by %u: %llu", *func, i, sim_filtered(*func, i));
	}
	note(cmp, "scopes %u, returns missed %ld", sim_open_scopes(), sim_returns_missed());
	note(cmp, "wrapped %ld, not wrapped %ld, in the stub %ld",
	     local64_read(&trace.cpu->counters[KFT_CALLS_WRAPPED]),
	     local64_read(&trace.cpu->counters[KFT_CALLS_NOT_WRAPPED]), sim_stub_balance());
}

/* The second argument makes a condition hold in some rounds of the script, and fail in others. */
static void run_script(struct comparison *cmp)
{
	sim.regs[kft_arg_reg(0)]++;
	sim.regs[kft_arg_reg(1)] = !sim.regs[kft_arg_reg(1)];
	sim.regs[kft_arg_reg(2)] = (unsigned long)&sim.regs[kft_arg_reg(0)];
	sim.return_regs[KFT_RETURN_REG]--;
	sim_run(cmp->test, SCRIPT);
	note(cmp, "hooks %s, stack added %u", sim.hooks, sim.stack_added);
}

/* This is not inlined, so that both runs have the same return addresses on their stacks. */
static noinline __noclone void run_once(struct comparison *cmp, const struct sim_config *config)
{
	struct kunit *test = cmp->test;
	unsigned int i;

	sim_set_config(test, config);
	assign_bit(KFT_SLOW_FORCED, &kft_live.slow_flags, cmp->forced);
	/* Fill the ring, and go on for a while. With options/count it never fills. */
	for (i = 0; i < 100 && local64_read(&trace.cpu->counters[KFT_LOST_FULL]) < 50; i++)
		run_script(cmp);
	note_events(cmp);
	/* Reading has made room, so these events follow the gap. */
	run_script(cmp);
	note_events(cmp);
	note_counts(cmp);
	KUNIT_EXPECT_EQ(test, cmp->gaps > 0, !config->count);
}

/* @path is the fast path that @config must select. */
static void compare(struct kunit *test, enum kft_path path, struct sim_config config)
{
	struct comparison cmp = { test, vzalloc(MAX_LINES * LINE_SIZE) };
	unsigned int pass;

	KUNIT_ASSERT_NOT_NULL(test, cmp.lines);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_lines, cmp.lines), 0);
	config.filter = FUNCS;
	for (pass = 0; pass < 2; pass++) {
		/* If the compiler unrolled this loop, the two runs would have different stacks. */
		OPTIMIZER_HIDE_VAR(pass);
		cmp = (struct comparison){ test, cmp.lines, .forced = pass };
		run_once(&cmp, &config);

		/* The comparison proves nothing unless each run has taken the intended paths. */
		if (cmp.forced) {
			KUNIT_EXPECT_EQ(test, sim.fast, 0);
		} else {
			KUNIT_EXPECT_TRUE(test, sim.fast_paths & path);
			KUNIT_EXPECT_GT(test, sim.fast, sim.slow / 2);
			KUNIT_EXPECT_EQ(test, sim.fast_returns > 0,
					config.graph && !config.no_wrap);
		}
		sim_exit(test);
		KUNIT_ASSERT_EQ(test, sim_init(test), 0);
	}
}

static void entries_agree(struct kunit *test)
{
	compare(test, KFT_PATH_ENTRY, (struct sim_config){ .spec = "args=2" });
}

static void entries_of_one_task_agree(struct kunit *test)
{
	compare(test, KFT_PATH_ENTRY, (struct sim_config){ .spec = "args=1", .own_task = true });
}

static void fetches_agree(struct kunit *test)
{
	compare(test, KFT_PATH_FETCH,
		(struct sim_config){ .spec = "$arg1:u8 +0($arg3):u16 +0($arg3) +0($arg2):u32" });
}

static void conditions_agree(struct kunit *test)
{
	compare(test, KFT_PATH_FETCH, (struct sim_config){ .spec = "+0($arg3):u8 if $arg2" });
}

static void conditions_of_one_task_agree(struct kunit *test)
{
	compare(test, KFT_PATH_FETCH,
		(struct sim_config){ .spec = "if +0($arg3) & 2", .own_task = true });
}

static void stacks_agree(struct kunit *test)
{
	compare(test, KFT_PATH_STACK, (struct sim_config){ .stack = true });
}

static void counts_agree(struct kunit *test)
{
	compare(test, KFT_PATH_COUNT, (struct sim_config){ .count = true });
}

static void graphs_agree(struct kunit *test)
{
	compare(test, KFT_PATH_WRAP, (struct sim_config){ .graph = true, .spec = "args=3" });
}

static void graphs_of_one_task_agree(struct kunit *test)
{
	compare(test, KFT_PATH_WRAP, (struct sim_config){ .graph = true, .own_task = true });
}

static void graphs_beneath_a_root_agree(struct kunit *test)
{
	compare(test, KFT_PATH_WRAP, (struct sim_config){ .graph = true, .roots = "a" });
}

static void calls_outside_the_roots_agree(struct kunit *test)
{
	compare(test, KFT_PATH_OUTSIDE,
		(struct sim_config){ .graph = true, .roots = "c", .own_task = true });
}

static void graphs_without_wrapping_agree(struct kunit *test)
{
	compare(test, KFT_PATH_HOOK,
		(struct sim_config){ .graph = true, .no_wrap = true, .own_task = true });
}

static void graphs_without_wrapping_beneath_a_root_agree(struct kunit *test)
{
	compare(test, KFT_PATH_HOOK,
		(struct sim_config){ .graph = true, .no_wrap = true, .roots = "a" });
}

static void graphs_with_fetches_agree(struct kunit *test)
{
	compare(test, KFT_PATH_WRAP,
		(struct sim_config){ .graph = true, .spec = "+0($arg3) return $arg1 if $arg2" });
}

static void graphs_of_limited_depth_agree(struct kunit *test)
{
	compare(test, KFT_PATH_WRAP, (struct sim_config){ .graph = true, .max_depth = 2 });
}

static void graphs_with_inferred_calls_agree(struct kunit *test)
{
	compare(test, KFT_PATH_WRAP, (struct sim_config){ .graph = true, .no_return = "d" });
}

static void expect_paths(struct kunit *test, const char *script, unsigned int fast,
			 unsigned int slow)
{
	sim.fast = 0;
	sim.slow = 0;
	sim_run(test, script);
	KUNIT_EXPECT_EQ_MSG(test, sim.fast, fast, "'%s'", script);
	KUNIT_EXPECT_EQ_MSG(test, sim.slow, slow, "'%s'", script);
}

static void only_unusual_calls_take_the_slow_path(struct kunit *test)
{
	sim_configure(test, .filter = "abz", .spec = "$arg1");
	/* The first event needs TASK and CLOCK records before it, which KFT_PATH_FETCH writes. */
	expect_paths(test, "b", 1, 0);
	KUNIT_EXPECT_EQ(test, sim.fast_paths, KFT_PATH_FETCH);
	expect_paths(test, "b(b) O(b) P(b) B(b) S(b) I(b) N(b)", 8, 0);
	expect_paths(test, "a O(a) S(a) I(a) N(a)", 5, 0);
	expect_paths(test, "z", 0, 1);
	sim_configure(test, .filter = "abz", .spec = "$comm");
	expect_paths(test, "a a", 0, 2);

	sim_configure(test, .filter = "abz", .graph = true);
	/* The first call at each level has to find its scope. */
	expect_paths(test, "a S(a) I(a)", 3, 3);
	expect_paths(test, "a(b(b)) P(b) B(b) S(a(b)) I(a(b))", 18, 0);
	/* On some kernels only an unwind can tell this call from one at the end of an interrupt. */
	expect_paths(test, "O(b)", 2 - KFT_IRQS_END_ON_TASK_STACK, KFT_IRQS_END_ON_TASK_STACK);
	expect_paths(test, "z N(b)", 0, 2);
	sim.shared = "b";
	expect_paths(test, "b(a) I(b)", 4, 0);
	sim.caller = sim_address('z');
	expect_paths(test, "a", 0, 1);
}

static struct kunit_case paths_cases[] = {
	KUNIT_CASE(entries_agree),
	KUNIT_CASE(entries_of_one_task_agree),
	KUNIT_CASE(fetches_agree),
	KUNIT_CASE(conditions_agree),
	KUNIT_CASE(conditions_of_one_task_agree),
	KUNIT_CASE(stacks_agree),
	KUNIT_CASE(counts_agree),
	KUNIT_CASE(graphs_agree),
	KUNIT_CASE(graphs_of_one_task_agree),
	KUNIT_CASE(graphs_beneath_a_root_agree),
	KUNIT_CASE(calls_outside_the_roots_agree),
	KUNIT_CASE(graphs_without_wrapping_agree),
	KUNIT_CASE(graphs_without_wrapping_beneath_a_root_agree),
	KUNIT_CASE(graphs_with_fetches_agree),
	KUNIT_CASE(graphs_of_limited_depth_agree),
	KUNIT_CASE(graphs_with_inferred_calls_agree),
	KUNIT_CASE(only_unusual_calls_take_the_slow_path),
	{}
};

struct kunit_suite paths_suite = {
	.name = "kftrace_paths",
	.init = sim_init,
	.exit = sim_exit,
	.test_cases = paths_cases,
};
