// SPDX-License-Identifier: GPL-2.0
/* Requests and their hand-offs, as the views of "report" show them. */
#include "base/memory.h"
#include "commands/select.h"
#include "tests/steps.h"
#include "tests/test.h"
#include "views/views.h"

enum { ROOT = 0x00, WORK = 0x10, HELPER = 0x20, IRQ = 0x30, DONE = 0x40 };
enum { CAT = 8, DOG = 9, WORKER = 30 };

#define BLOCKS		2048
#define STEP_NS		1000
#define CLOCK_NS	100000

typedef void view_fn(struct source *source, struct view_options *options, struct writer *out);

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t root\n"
	"ffffffff81000010 10 t work\n"
	"ffffffff81000020 10 t helper\n"
	"ffffffff81000030 10 t irq\n"
	"ffffffff81000040 10 t done\n";

/* One CPU runs the script. Each event comes STEP_NS after the one before. */
static struct script {
	union block *blocks;
	size_t count;
	u64 ns, clock_ns;
	u32 tid;
	struct script_track {
		u16 depth;
		u32 funcs[8];
		u64 since[8];
	} tracks[WORKER + 1][3];
	u8 level;
	u16 epoch;
	u64 queued_ns[256];
	struct view_options options;
} script;

static int set_up(void **state)
{
	script = (struct script){ .blocks = xcalloc(BLOCKS, sizeof(union block)), .tid = CAT };
	script.options.fold = true;
	return 0;
}

static int tear_down(void **state)
{
	free(script.blocks);
	return 0;
}

static union block *block(void)
{
	return &script.blocks[script.count - 1];
}

static void as(u32 tid, u8 level)
{
	script.tid = tid;
	script.level = level;
	if (script.count)
		block_task(block(), tid, tid, tid == CAT ? "cat" : tid == DOG ? "dog" : "worker");
}

static u32 tick(void)
{
	script.ns += STEP_NS;
	if (!script.count || block()->head.used > KFT_BLOCK_SIZE - 512) {
		assert_true(script.count++ < BLOCKS);
		block_begin(block(), 0, script.ns);
		block()->head.seq = script.count - 1;
		script.clock_ns = 0;
		as(script.tid, script.level);
	}
	if (!script.clock_ns || script.ns - script.clock_ns > CLOCK_NS) {
		RECORD(block(), KFT_REC_CLOCK, script.epoch, STAMP(script.ns, 0), WIDE(script.ns));
		script.clock_ns = script.ns;
	}
	return (u32)script.ns;
}

static struct script_track *track(void)
{
	return &script.tracks[script.tid][script.level];
}

static u16 context(void)
{
	return script.level == 2 ? KFT_STATE_HARDIRQ : script.level ? KFT_STATE_SOFTIRQ : 0;
}

static u32 nesting(void)
{
	u32 flags = KFT_CALL_RETURNS | script.level << KFT_CALL_LEVEL_SHIFT;

	return flags << 16 | track()->depth;
}

static void enter(u32 func)
{
	u32 ticks = tick();

	RECORD(block(), KFT_REC_CALL, context(), STAMP(ticks, 0), func, 0x8, nesting());
	track()->funcs[track()->depth] = func;
	track()->since[track()->depth++] = script.ns;
}

static void leave(void)
{
	u32 ticks = tick(), depth = --track()->depth;

	RECORD(block(), KFT_REC_EXIT, context(), STAMP(ticks, 0), track()->funcs[depth], nesting(),
	       WIDE(script.ns - track()->since[depth]), WIDE(0));
}

static void leaf(u32 func)
{
	enter(func);
	leave();
}

static void add_step(struct kft_handoff step)
{
	u64 *queued_ns = &script.queued_ns[step.id % ARRAY_SIZE(script.queued_ns)];
	bool is_link = step.via == KFT_VIA_LINK;
	u32 ticks = tick();

	step.level = script.level;
	step.depth = track()->depth;
	step.object = step.object ?: step.id;
	if (step.what == KFT_HANDOFF_QUEUE)
		*queued_ns = script.ns;
	else if ((step.what == KFT_HANDOFF_START || step.what == KFT_HANDOFF_CANCEL) && *queued_ns)
		step.queued_ticks = script.ns - *queued_ns;
	block_add_handoff(block(), ticks, context(), is_link ? DONE : WORK, step,
			  is_link ? "disk" : "");
}

#define STEP(kind, ...)	add_step((struct kft_handoff){ .what = KFT_HANDOFF_##kind, __VA_ARGS__ })

static void sched(u8 what, u32 tid)
{
	u32 ticks = tick();

	block_add_sched(block(), ticks, context(), (struct kft_sched){ .what = what, .tid = tid });
}

static void lose(void)
{
	RECORD(block(), KFT_REC_LOST, 1 << KFT_LOST_FULL, WIDE(1));
}

static void submit(u32 tid, u64 id)
{
	as(tid, 0);
	enter(ROOT);
	STEP(QUEUE, .id = id);
	leave();
}

static void run_work(u64 id, u32 func)
{
	as(WORKER, 0);
	STEP(START, .id = id);
	leaf(func);
	STEP(END, .id = id);
}

/* Returns the output of @view, until the next call. @option is one of the selection, or 0. */
static const char *show(view_fn *view, int option, const char *value)
{
	struct source *source = blocks_source(script.blocks, script.count, names);
	struct view_options options = script.options;
	static struct bytes text;
	struct writer *out = writer_open_bytes(&text);

	text.size = 0;
	source->info.graph = true;
	source->info.sched = true;
	source->info.follow = true;
	if (option)
		assert_int_equal(select_option(&options.selection, option, value), 0);
	selection_check(&options.selection, source);
	view(source, &options, out);
	put_char(out, 0);
	writer_close(out);
	assert_int_equal(source_close(source), 0);
	selection_free(&options.selection);
	script.options.losses = options.losses;
	return (const char *)text.data;
}

/* Returns the tree without its title, its columns and the results. */
static const char *tree(int option, const char *value)
{
	const char *line = show(view_tree, option, value);
	static struct bytes text;

	text.size = 0;
	bytes_printf(&text, "%s", "");
	for (size_t size; *line; line += size + 1) {
		const char *bar = memrchr(line, '|', size = strcspn(line, "\n"));
		const char *start = bar ? bar + 3 : line, *end = line + size;
		const char *result = memmem(start, (size_t)(end - start), " /* = 0x0 */", 12);

		if (*line == '#')
			continue;
		bytes_printf(&text, "%.*s", (int)((result ?: end) - start), start);
		bytes_printf(&text, "%.*s\n", result ? (int)(end - result - 12) : 0, result ? result + 12 : "");
	}
	return (const char *)text.data;
}

static size_t count_of(const char *text, const char *part)
{
	size_t count = 0;

	for (size_t size = strlen(part); *text; text++)
		count += *text == *part && !strncmp(text, part, size);
	return count;
}

static void two_requests_stay_apart(void **state)
{
	submit(CAT, 1);
	submit(DOG, 2);
	run_work(2, HELPER);
	run_work(1, WORK);
	assert_string_equal(tree(0, NULL),
			    "root() { /* request 1 */\n"
			    "  --> workqueue work: queued for 9.00 us, run by worker-30 {\n"
			    "    work();\n"
			    "  } /* workqueue work */\n"
			    "} /* root = 0x0 */\n"
			    "root() { /* request 2 */\n"
			    "  --> workqueue work: queued for 2.00 us, run by worker-30 {\n"
			    "    helper();\n"
			    "  } /* workqueue work */\n"
			    "} /* root = 0x0 */\n");
	assert_contains(show(view_json, 0, NULL),
			"{\"type\":\"handoff\",\"ts\":6000,\"cpu\":0,\"pid\":30,\"tid\":30,\"comm\":\"worker\",\"flags\":\".....\",\"context\":\"task\",\"request\":2,\"id\":2,\"via\":\"workqueue\",\"object\":\"0x2\",\"func\":\"work\",\"module\":null,\"queued_by\":2,\"queued_ns\":2000}\n");
	assert_int_equal(count_of(show(view_json, 0, NULL), "\"call\":3,\"request\":2"), 2);
	assert_contains(show(view_text, 0, NULL),
			": starts workqueue work, queued for 9.00 us [request 1]\n");
}

static void selections_keep_the_handoffs(void **state)
{
	static const char second[] =
		"root() { /* request 2 */\n"
		"  --> workqueue work: queued for 2.00 us, run by worker-30 {\n"
		"    helper();\n"
		"  } /* workqueue work */\n"
		"} /* root = 0x0 */\n";

	submit(CAT, 1);
	submit(DOG, 2);
	run_work(2, HELPER);
	run_work(1, WORK);
	assert_string_equal(tree('P', "9"), second);
	assert_string_equal(tree(SELECT_COMM, "dog"), second);
	assert_string_equal(tree(SELECT_REQUEST, "2"), second);
	assert_int_equal(count_of(tree('g', "root"), "();"), 2);
	assert_int_equal(count_of(show(view_json, SELECT_REQUEST, "2"), "\"call\":3,"), 2);
	assert_int_equal(count_of(show(view_json, 'P', "9"), "\"request\":1"), 0);
	assert_string_equal(tree('l', "helper"),
			    "  --> workqueue work: queued for 2.00 us, run by worker-30 { /* request 2, queued by root */\n"
			    "    helper();\n"
			    "  } /* workqueue work */\n");
	assert_string_equal(tree(SELECT_SLOWER, "10us"),
			    "  --> workqueue work: queued for 9.00 us, run by worker-30 { /* request 1, queued by root */\n"
			    "  } /* workqueue work */\n");
}

static void work_that_does_not_run(void **state)
{
	enter(ROOT);
	STEP(QUEUE, .id = 1);
	STEP(QUEUE, .id = 2);
	STEP(QUEUE, .id = 3);
	STEP(QUEUE, .flags = KFT_HANDOFF_FULL);
	STEP(QUEUE, .flags = KFT_HANDOFF_UNTRACED, .via = KFT_VIA_RCU);
	leave();
	as(DOG, 0);
	enter(ROOT);
	STEP(JOIN, .id = 1);
	STEP(JOIN, .object = 9);
	leave();
	STEP(CANCEL, .id = 2);
	STEP(CANCEL, .id = 3);
	run_work(3, WORK);
	assert_string_equal(tree(0, NULL),
			    "root() { /* request 1 */\n"
			    "  --> workqueue work: never ran; still waiting at the trace's last event, 15.00 us later\n"
			    "  --> workqueue work: cancelled after 9.00 us by dog-9\n"
			    "  --> workqueue work: queued for 10.00 us, run by worker-30 {\n"
			    "    work();\n"
			    "  } /* workqueue work */\n"
			    "  --> workqueue work: not followed, since too many objects were waiting; try narrower roots with -g\n"
			    "  --> rcu work: not followed, since its callback is not traced; try: -l work\n"
			    "} /* root = 0x0 */\n"
			    "root() { /* request 2 */\n"
			    "  --> workqueue work: joined request 1, which had queued it already\n"
			    "  --> workqueue work: joined work that was queued already, by no request in the trace\n"
			    "} /* root = 0x0 */\n");
	assert_int_equal(count_of(show(view_json, 0, NULL), "\"type\":\"handoff\""), 1);
	assert_int_equal(count_of(show(view_json, 0, NULL), "\"type\":\"never_ran\""), 1);
	assert_int_equal(count_of(show(view_json, 0, NULL), "\"joined_request\":1}"), 1);
	assert_int_equal(count_of(show(view_json, 0, NULL), "\"cause\":\"untraced\""), 1);
}

static void one_interrupt_completes_many(void **state)
{
	for (u64 id = 1; id <= 2; id++) {
		as(id == 1 ? CAT : DOG, 0);
		enter(ROOT);
		STEP(QUEUE, .id = id, .via = KFT_VIA_LINK, .flags = KFT_HANDOFF_DEVICE);
		sched(KFT_SCHED_SLEEP, script.tid);
	}
	as(WORKER, 2);
	enter(IRQ);
	for (u64 id = 2; id; id--) {
		STEP(START, .id = id, .via = KFT_VIA_LINK);
		enter(DONE);
		if (id == 1) {
			sched(KFT_SCHED_WAKE, CAT);
			RECORD(block(), KFT_REC_STACK, 0, FRAME(DONE + 8, 0), FRAME(IRQ + 8, 0));
		}
		leave();
		STEP(END, .id = id, .via = KFT_VIA_LINK);
	}
	leave();
	as(WORKER, 0);
	sched(KFT_SCHED_RUN, CAT);
	as(CAT, 0);
	leave();
	assert_string_equal(tree(0, NULL),
			    "root() { /* request 1 */\n"
			    "  --> link disk: in the device for 10.00 us, run by an interrupt on CPU 0 {\n"
			    "    done() {\n"
			    "      /* wakes cat-8 */\n"
			    "    } /* done = 0x0 */\n"
			    "  } /* link disk */\n"
			    "  /* asleep for 11.00 us, woken by an interrupt on CPU 0, then 4.00 us waiting for a CPU */\n"
			    "    /* waker: done <- irq */\n"
			    "} /* root = 0x0 */\n"
			    "root() { /* request 2 */\n"
			    "  --> link disk: in the device for 3.00 us, run by an interrupt on CPU 0 {\n"
			    "    done();\n"
			    "  } /* link disk */\n"
			    "  /* went to sleep, and had not run again by the trace's last event, 13.00 us later */\n"
			    "} /* root: no return recorded */\n"
			    "irq() { /* irq */ /* request 3 */\n"
			    "  /* runs link disk, shown where request 2 queued it */\n"
			    "  /* runs link disk, shown where request 1 queued it */\n"
			    "} /* irq = 0x0 */\n");
	assert_contains(show(view_json, 'P', "8"),
			"{\"type\":\"wake\",\"ts\":13000,\"cpu\":0,\"pid\":8,\"tid\":8,\"comm\":\"cat\",\"call\":1,\"request\":1,\"waker\":{\"pid\":30,\"tid\":30,\"comm\":\"worker\",\"cpu\":0,\"flags\":\"..h..\",\"context\":\"irq\",\"call\":5,\"request\":1,\"stack\":[{\"func\":\"done\",");
	assert_contains(show(view_json, 0, NULL),
			"\"time\":{\"running_ns\":3000,\"irq_ns\":0,\"runnable_ns\":4000,\"sleeping_ns\":11000}");
}

/* The same object goes through two queues, and the request's own task serves the first. */
static void a_request_runs_its_own_work(void **state)
{
	enter(ROOT);
	STEP(QUEUE, .id = 1, .object = 7);
	leaf(HELPER);
	STEP(START, .id = 1, .object = 7);
	enter(WORK);
	STEP(QUEUE, .id = 2, .object = 7, .parent = 1, .via = KFT_VIA_LINK);
	leave();
	STEP(END, .id = 1, .object = 7);
	leave();
	assert_string_equal(tree(0, NULL),
			    "root() { /* request 1 */\n"
			    "  /* queues workqueue work, shown where this request runs it */\n"
			    "  helper();\n"
			    "  --> workqueue work: queued for 3.00 us, run by cat-8 {\n"
			    "    work() {\n"
			    "      --> link disk: never ran; still waiting at the trace's last event, 3.00 us later\n"
			    "    } /* work = 0x0 */\n"
			    "  } /* workqueue work */\n"
			    "} /* root = 0x0 */\n");
}

static void rearming_work_is_folded(void **state)
{
	const char *text;

	enter(ROOT);
	STEP(QUEUE, .id = 1, .object = 5, .via = KFT_VIA_HRTIMER);
	leave();
	as(WORKER, 2);
	for (u64 id = 1; id <= 3000; id++) {
		STEP(START, .id = id, .object = 5, .via = KFT_VIA_HRTIMER);
		leaf(id == 100 ? HELPER : WORK);
		STEP(END, .id = id, .object = 5, .via = KFT_VIA_HRTIMER);
		STEP(QUEUE, .id = id + 1, .parent = id, .object = 5, .via = KFT_VIA_HRTIMER,
		     .flags = KFT_HANDOFF_REARM);
	}
	text = tree(0, NULL);
	assert_int_equal(count_of(text, "\n"), 2 + 5 * 3 + 2 + 1);
	assert_contains(text,
			"  /* re-armed itself: 96 more rounds like those above, over 480.00 us; --no-fold shows them */\n"
			"  --> hrtimer work: round 100, armed for 1.00 us, run by an interrupt on CPU 0 {\n"
			"    helper();\n");
	assert_contains(text, "2899 more rounds");
	assert_contains(text, "\n  --> hrtimer work: round 3001, never ran;");
	script.options.fold = false;
	assert_int_equal(count_of(tree(0, NULL), "\n    work();"), 2999);
}

/* A timer and a work item queue each other, and then each run queues a new object. */
static void endless_chains_stay_flat(void **state)
{
	submit(CAT, 1);
	as(WORKER, 0);
	for (u64 id = 1; id <= 2000; id++) {
		STEP(START, .id = id);
		enter(WORK);
		STEP(QUEUE, .id = id + 1, .parent = id, .object = id < 1000 ? 1 + id % 2 : 0);
		leave();
		STEP(END, .id = id);
	}
	assert_in_range(count_of(tree(0, NULL), "\n"), 50, 150);
	assert_int_equal(count_of(tree(0, NULL), "more rounds"), 1);
	assert_int_equal(count_of(tree(0, NULL), "more hops"), 1);
	assert_contains(tree(0, NULL), "hop 2001, never ran");
	assert_int_equal(count_of(show(view_json, 0, NULL), "\"request\":2"), 0);
}

/* Each round of a timer queues work, which runs five rounds later. */
static void folding_hides_nothing_unusual(void **state)
{
	const char *text;

	submit(CAT, 1);
	for (u64 id = 1; id <= 100; id++) {
		as(DOG, 0);
		STEP(START, .id = id);
		enter(WORK);
		STEP(QUEUE, .id = id + 1, .parent = id, .object = 1);
		STEP(QUEUE, .id = id + 128, .parent = id);
		if (id == 30 || id == 40)
			block_marker(block(), tick(), "timeout");
		for (u64 i = 70; i <= id && id < 90; i++)
			leaf(IRQ);
		leave();
		STEP(END, .id = id);
		if (id > 5 && id != 65)
			run_work(id + 123, id == 55 ? DONE : HELPER);
	}
	text = tree(0, NULL);
	assert_int_equal(count_of(text, "timeout"), 2);
	assert_int_equal(count_of(text, "done();"), 1);
	assert_int_equal(count_of(text, "irq();"), 20);
	assert_int_equal(count_of(text, "never ran"), 1 + 5 + 1);
	assert_contains(text, "itself: 26 more rounds");
}

static void start_before_its_queue(void **state)
{
	enter(ROOT);
	as(WORKER, 0);
	STEP(START, .id = 1);
	enter(WORK);
	as(CAT, 0);
	STEP(QUEUE, .id = 1);
	leave();
	as(WORKER, 0);
	leave();
	STEP(END, .id = 1);
	assert_string_equal(tree(0, NULL),
			    "root() { /* request 1 */\n"
			    "  --> workqueue work: queued for 0 ns, run by worker-30 {\n"
			    "    work();\n"
			    "  } /* workqueue work */\n"
			    "} /* root = 0x0 */\n");
}

static void lost_steps_join_no_wrong_request(void **state)
{
	submit(CAT, 1);
	submit(CAT, 2);
	as(WORKER, 0);
	STEP(START, .id = 1);
	leaf(WORK);
	lose();
	leaf(HELPER);
	STEP(END, .id = 2);
	run_work(3, DONE);
	assert_string_equal(tree(0, NULL),
			    "root() { /* request 1 */\n"
			    "  --> workqueue work: queued for 5.00 us, run by worker-30 {\n"
			    "    work();\n"
			    "  } /* workqueue work: no end recorded */\n"
			    "} /* root = 0x0 */\n"
			    "root() { /* request 2 */\n"
			    "  --> workqueue work: no run recorded; it may be among the lost events\n"
			    "} /* root = 0x0 */\n"
			    "CPU:0 [LOST 1 EVENTS] (full)\n"
			    "helper(); /* request 3 */\n"
			    "--> workqueue work: queued for 0 ns by a call that was not recorded, run by worker-30 { /* request 4 */\n"
			    "  done();\n"
			    "} /* workqueue work */\n");
}

static void a_pause_hides_steps(void **state)
{
	submit(CAT, 1);
	submit(CAT, 2);
	as(WORKER, 0);
	STEP(START, .id = 1);
	leaf(WORK);
	script.epoch += 2;
	script.clock_ns = 0;
	leaf(ROOT);
	assert_string_equal(tree(0, NULL),
			    "root() { /* request 1 */\n"
			    "  --> workqueue work: queued for 5.00 us, run by worker-30 {\n"
			    "    work();\n"
			    "  } /* workqueue work: no end recorded */\n"
			    "} /* root = 0x0 */\n"
			    "root() { /* request 2 */\n"
			    "  --> workqueue work: no run recorded; tracing was paused or changed while it waited\n"
			    "} /* root = 0x0 */\n"
			    "root(); /* request 3 */\n");
	assert_int_equal(count_of(show(view_json, 0, NULL), "\"tracing_changed\":true"), 1);
}

static void work_of_a_lost_start_stands_below_it(void **state)
{
	submit(CAT, 1);
	as(WORKER, 0);
	lose();
	STEP(QUEUE, .id = 2, .parent = 1);
	STEP(END, .id = 1);
	run_work(2, DONE);
	assert_contains(tree(0, NULL),
			"root() { /* request 1 */\n"
			"  --> workqueue work: no run recorded; it may be among the lost events\n"
			"    --> workqueue work: queued for 2.00 us, run by worker-30 {\n");
}

static void the_oldest_waiting_are_given_up(void **state)
{
	enter(ROOT);
	for (u64 id = 1; id <= HANDOFFS_WAITING_MAX + 2; id++)
		STEP(QUEUE, .id = id);
	leave();
	run_work(3, WORK);
	assert_int_equal(count_of(show(view_json, 0, NULL), "\"given_up\":true"), 2);
	assert_int_equal(script.options.losses.handoffs_forgotten, 2);
	assert_int_equal(count_of(tree(0, NULL), "given up after"), 2);
	assert_contains(tree(0, NULL), "\n    work();\n");
}

static void a_sleeper_is_split(void **state)
{
	enter(ROOT);
	STEP(QUEUE, .id = 1);
	as(DOG, 0);
	for (int i = 0; i < 2; i++)
		leaf(HELPER);
	run_work(1, WORK);
	as(CAT, 0);
	leave();
	script.options.held_max = 500;
	script.options.time = true;
	assert_string_equal(tree(0, NULL),
			    "root() { /* request 1 */\n"
			    "  --> workqueue work: the rest of this follows below\n"
			    "/* request 1 continues below */\n"
			    "helper(); /* request 2 */\n"
			    "helper(); /* request 3 */\n"
			    "/* request 1 continued */\n"
			    "  --> workqueue work: queued for 5.00 us, run by worker-30 {\n"
			    "    work();\n"
			    "  } /* workqueue work */\n"
			    "} /* root = 0x0 */\n");
	assert_contains(show(view_tree, 0, NULL), "\n    0.000003 |   0)          dog-9 ");
}

static void add_random_event(void)
{
	u8 what = (u8)(random() % 16);
	struct kft_handoff step = {
		.what = what % 5, .id = (u64)random() % 12, .parent = (u64)random() % 40,
		.object = (u64)random() % 3,
	};

	if (what < 10)
		add_step(step);
	else if (what < 13 && track()->depth < ARRAY_SIZE(track()->funcs))
		enter(0x10 * (u32)(random() % 3));
	else if (what < 15 && track()->depth)
		leave();
	else
		sched((u8)(random() % 4), random() & 1 ? CAT : DOG);
	if (!(random() % 4))
		as(random() & 1 ? CAT : DOG, (u8)(random() % 2));
	if (!(random() % 300)) {
		lose();
		track()->depth = (u16)(random() % (track()->depth + 1));
	}
}

/* However the steps are jumbled, and wherever trees are split, each call is printed once. */
static void no_call_is_dropped(void **state)
{
	size_t calls;

	srandom(1);
	for (int i = 0; i < 20000; i++)
		add_random_event();
	calls = count_of(show(view_json, 0, NULL), "\"type\":\"entry\"");
	for (size_t limit = 0; limit < 100000; limit = 8 * limit + 700) {
		script.options.held_max = limit;
		script.options.fold = false;
		assert_int_equal(count_of(show(view_tree, 0, NULL), "()"), calls);
		script.options.fold = true;
		assert_in_range(count_of(show(view_tree, 0, NULL), "()"), calls / 2, calls);
		assert_in_range(count_of(show(view_tree, SELECT_SLOWER, "20us"), "()"), 1, calls);
		assert_in_range(count_of(show(view_tree, 'l', "work"), "()"), 1, calls);
	}
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(two_requests_stay_apart),
		TEST(selections_keep_the_handoffs),
		TEST(work_that_does_not_run),
		TEST(one_interrupt_completes_many),
		TEST(a_request_runs_its_own_work),
		TEST(rearming_work_is_folded),
		TEST(endless_chains_stay_flat),
		TEST(folding_hides_nothing_unusual),
		TEST(start_before_its_queue),
		TEST(lost_steps_join_no_wrong_request),
		TEST(a_pause_hides_steps),
		TEST(work_of_a_lost_start_stands_below_it),
		TEST(the_oldest_waiting_are_given_up),
		TEST(a_sleeper_is_split),
		TEST(no_call_is_dropped),
	};

	return cmocka_run_group_tests_name("requests", tests, NULL, NULL);
}
