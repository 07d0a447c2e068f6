// SPDX-License-Identifier: GPL-2.0
/* Following errors across hand-offs. */
#include "base/memory.h"
#include "commands/select.h"
#include "tests/explain.h"
#include "tests/steps.h"
#include "tests/test.h"
#include "tests/types.h"

enum { READ, WAIT, GET, SUBMIT, WORK, COMPLETE, END_IO, CALLBACK, TO_STATUS, TO_ERRNO };
enum { READER = 1, OTHER, WORKER, TASKS };
enum { MEDIUM = 7 };

static const char names[] = "image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t read\nffffffff81000010 10 t wait\nffffffff81000020 10 t get\n"
	"ffffffff81000030 10 t submit\nffffffff81000040 10 t work\n"
	"ffffffff81000050 10 t complete\nffffffff81000060 10 t end_io\n"
	"ffffffff81000070 10 t callback\nffffffff81000080 10 t to_status\n"
	"ffffffff81000090 10 t to_errno\n";

static const struct type t_void = { .kind = TYPE_VOID };
static const struct type t_int = INTEGER("int", 4, true);
static const struct type t_u32 = INTEGER("unsigned int", 4, false);
static const struct type t_status = { TYPE_TYPEDEF, "blk_status_t", .size = 4, .target = &t_u32 };

static const struct piece argument = { .source = PIECE_ARGUMENT, .size = 4 };
static const struct piece word = { .source = PIECE_RETVAL, .size = 4 };
static const struct slot n = { "n", &t_int, &argument, 1, NULL };
static const struct slot err = { "err", &t_int, &argument, 1, NULL };
static const struct slot status = { "status", &t_status, &argument, 1, NULL };

static const struct signature functions[] = {
	[READ ... GET] = { &n, 1, .result = { NULL, &t_int, &word, 1, NULL } },
	[SUBMIT ... COMPLETE] = { &n, 1, .result = { .type = &t_void } },
	[END_IO] = { &status, 1, .result = { .type = &t_void } },
	[CALLBACK] = { &err, 1, .result = { .type = &t_void } },
	[TO_STATUS] = { &err, 1, .result = { NULL, &t_status, &word, 1, NULL } },
	[TO_ERRNO] = { &status, 1, .result = { NULL, &t_int, &word, 1, NULL } },
};

static struct task {
	struct { u32 func, since; } stack[8];
	u16 depth;
	u64 run;
} tasks[TASKS], *task;

static struct errors_options options;
static union block blocks[512], *block;
static const char *messages, *text;
static u32 now;

static const struct signature *function(struct signatures *self, const struct symbol *symbol)
{
	return &functions[(symbol->address - TEXT_BASE) / 16];
}

static void release(struct signatures *self)
{
}

static void as(u32 tid)
{
	if (block->head.used > KFT_BLOCK_SIZE - 1024)
		block_begin(++block, 0, 1000);
	task = &tasks[tid];
	block_task(block, tid, tid, "task");
}

static void enter(u32 func, long arg)
{
	task->stack[task->depth].func = 16 * func;
	task->stack[task->depth].since = ++now;
	block_call(block, now, 16 * func, task->depth++, KFT_CALL_RETURNS, (u64)arg);
}

static void leave(long result)
{
	u16 depth = --task->depth;

	block_exit(block, ++now, task->stack[depth].func, depth, task->stack[depth].since,
		   (u64)result);
}

static void leaf(u32 func, long arg, long result)
{
	enter(func, arg);
	leave(result);
}

/* An odd @id is a device's, and an even one a work item. */
static void step(enum kft_handoff_what what, u64 id, u8 flags)
{
	struct kft_handoff handoff = {
		what, id % 2 ? KFT_VIA_LINK : KFT_VIA_WORKQUEUE, .flags = flags,
		.depth = task->depth, .id = id, .parent = what == KFT_HANDOFF_QUEUE ? task->run : 0,
	};

	block_add_handoff(block, ++now, 0, 16 * WORK, handoff, id % 2 ? "block" : "");
}

static void submit(u64 id)
{
	enter(SUBMIT, (long)id);
	step(KFT_HANDOFF_QUEUE, id, 0);
	leave(0);
}

static void start(u32 tid, u64 id)
{
	as(tid);
	step(KFT_HANDOFF_START, id, 0);
	task->run = id;
}

static void end(void)
{
	step(KFT_HANDOFF_END, task->run, 0);
	task->run = 0;
}

static void begin_read(u32 tid, u64 id)
{
	as(tid);
	enter(READ, tid);
	submit(id);
	enter(WAIT, tid);
}

static void end_read(u32 tid, long result)
{
	as(tid);
	leave(result);
	leave(result);
}

static void work(u64 id, long result)
{
	start(WORKER, id);
	enter(WORK, 1);
	leaf(GET, 1, result);
	leave(0);
	end();
}

static const char *explain(void)
{
	static struct signatures signatures = { .function = function, .release = release };
	struct source *source = blocks_source(blocks, (size_t)(block - blocks) + 1, names);

	source->signatures = &signatures;
	text = explain_errors(source, &options, &messages);
	return text;
}

static int reset(void **state)
{
	options = (struct errors_options){ .all = true };
	memset(tasks, 0, sizeof(tasks));
	block = blocks;
	block_begin(block, 0, 1000);
	return 0;
}

static void a_workers_error_is_not_blamed_on_the_waiter(void **state)
{
	begin_read(READER, 2);
	work(2, -ENOMEM);
	end_read(READER, -ENOMEM);
	assert_string_equal(explain(), "1 x -ENOMEM from get\n"
			    "  read(n=1) = -ENOMEM (-12)\n"
			    "    submit(n=2)\n"
			    "      => workqueue work\n"
			    "        work(n=1)\n"
			    "          get(n=1) = -ENOMEM (-12)\n");
	options.json = true;
	assert_contains(explain(), "\"outcome\":\"failed\"");
	assert_contains(text, "{\"func\":\"work\",\"handoffs\":[{\"via\":\"workqueue\",");
	assert_contains(text, "\"func\":\"work\"}]");
}

static void a_status_is_reported_once_though_the_waiter_returns_first(void **state)
{
	begin_read(READER, 1);
	start(WORKER, 1);
	enter(COMPLETE, 1);
	leaf(TO_STATUS, 641, MEDIUM);
	leaf(GET, 1, 20);
	enter(END_IO, MEDIUM);
	leaf(TO_ERRNO, MEDIUM, -ENODATA);
	as(READER);
	leaf(TO_ERRNO, MEDIUM, -ENODATA);
	end_read(READER, -ENODATA);
	as(WORKER);
	leave(0);
	leave(0);
	end();
	assert_string_equal(explain(), "1 x BLK_STS_MEDIUM from complete\n"
			    "  read(n=1) = -ENODATA (-61)\n"
			    "    submit(n=1)\n"
			    "      => link block\n"
			    "        complete(n=1)\n"
			    "          to_status(err=641) = BLK_STS_MEDIUM (only converts it)\n");
}

static void a_status_that_is_only_an_argument_is_followed(void **state)
{
	begin_read(READER, 1);
	start(WORKER, 1);
	enter(END_IO, MEDIUM);
	leaf(END_IO, MEDIUM, 0);
	leave(0);
	end();
	end_read(READER, -ENODATA);
	assert_string_equal(explain(), "1 x BLK_STS_MEDIUM from end_io\n"
			    "  read(n=1) = -ENODATA (-61)\n"
			    "    submit(n=1)\n"
			    "      => link block\n"
			    "        end_io(status=BLK_STS_MEDIUM)\n");
}

static void completions_after_the_root_fail_each_on_its_own(void **state)
{
	as(READER);
	enter(READ, 1);
	for (u64 id = 1; id <= 5; id += 2)
		submit(id);
	leave(0);
	for (u64 id = 1; id <= 5; id += 2) {
		start(WORKER, id);
		enter(COMPLETE, 1);
		leaf(CALLBACK, id == 3 ? 4096 : -EIO, 0);
		leave(0);
		end();
	}
	assert_string_equal(explain(), "2 x -EIO from complete, not returned by the top-level call\n"
			    "  read(n=1) = 0\n"
			    "    submit(n=1)\n"
			    "      => link block\n"
			    "        complete(n=1)\n"
			    "          callback(err=-5) (is given it)\n");
}

static void two_requests_stay_apart(void **state)
{
	begin_read(READER, 2);
	begin_read(OTHER, 4);
	work(2, 0);
	work(4, -EIO);
	end_read(READER, -EIO);
	end_read(OTHER, -EIO);
	assert_contains(explain(), "1 x -EIO from wait\n  read(n=1)");
	assert_contains(text, "1 x -EIO from get\n  read(n=2)");
	assert_int_equal(select_option(&options.selection, SELECT_REQUEST, "2"), 0);
	assert_contains(explain(), "1 x -EIO from get\n");
	assert_null(strstr(text, "wait"));
	selection_free(&options.selection);
}

static void a_run_inside_a_strangers_call_is_not_its_callee(void **state)
{
	begin_read(READER, 2);
	as(OTHER);
	enter(READ, OTHER);
	start(OTHER, 2);
	leaf(GET, 1, -EIO);
	end();
	leave(0);
	end_read(READER, -EIO);
	assert_contains(explain(), "1 x -EIO from get\n  read(n=1)");
	assert_null(strstr(text, "read(n=2)"));
}

static void a_timeout_and_an_earlier_failure_are_the_waiters_own(void **state)
{
	begin_read(READER, 2);
	work(2, -EIO);
	end_read(READER, -ETIMEDOUT);
	begin_read(OTHER, 4);
	end_read(OTHER, -ENOMEM);
	work(4, -ENOMEM);
	assert_contains(explain(), "1 x -ETIMEDOUT from wait\n");
	assert_contains(text, "1 x -EIO from get, not returned");
	assert_contains(text, "1 x -ENOMEM from wait\n");
	assert_contains(text, "1 x -ENOMEM from get, not returned");
}

static void an_error_comes_back_over_two_hops(void **state)
{
	begin_read(READER, 2);
	start(OTHER, 2);
	enter(WORK, 1);
	submit(3);
	enter(WAIT, 1);
	start(WORKER, 3);
	leaf(END_IO, MEDIUM, 0);
	end();
	end_read(OTHER, -EIO);
	end();
	end_read(READER, -EIO);
	assert_contains(explain(), "1 x BLK_STS_MEDIUM from end_io\n  read(n=1) = -EIO (-5)\n");
	assert_contains(text, "=> workqueue work\n        work(n=1)\n          submit(n=3)\n");
	assert_null(strstr(text, "wait"));
}

static void work_that_rearms_itself_gives_one_short_chain(void **state)
{
	as(READER);
	enter(READ, 1);
	submit(2);
	leave(0);
	for (u64 id = 2; id <= 140; id += 2) {
		start(WORKER, id);
		step(KFT_HANDOFF_QUEUE, id + 2, KFT_HANDOFF_REARM);
		leaf(GET, 1, id == 2 ? 0 : -EIO);
		end();
	}
	assert_string_equal(explain(), "69 x -EIO from get, not returned by the top-level call\n"
			    "  read(n=1) = 0\n"
			    "    submit(n=2)\n"
			    "      => workqueue work (after earlier rounds)\n"
			    "        get(n=1) = -EIO (-5)\n");
}

static void of_many_retries_one_is_shown(void **state)
{
	begin_read(READER, 1);
	for (u64 id = 1; id <= 9; id += 2) {
		start(WORKER, id);
		enter(COMPLETE, (long)id);
		if (id < 9)
			submit(id + 2);
		else
			leaf(END_IO, MEDIUM, 0);
		leave(0);
		end();
	}
	end_read(READER, -EIO);
	assert_string_equal(explain(), "1 x BLK_STS_MEDIUM from complete\n"
			    "  read(n=1) = -EIO (-5)\n"
			    "    submit(n=1)\n"
			    "      => link block (after 3 earlier rounds)\n"
			    "        complete(n=7)\n"
			    "          submit(n=9)\n"
			    "            => link block\n"
			    "              complete(n=9)\n"
			    "                end_io(status=BLK_STS_MEDIUM) (is given it)\n");
}

static void requests_that_never_complete_do_not_crowd_out_others(void **state)
{
	for (u64 id = 4; id < 4 + 2 * 130; id += 2) {
		as(OTHER);
		enter(READ, 1);
		submit(id);
		for (int i = 0; i < 64; i++) {
			as(OTHER);
			leaf(GET, 1, -ENOENT);
		}
		leaf(GET, 1, 0);
		leave(0);
	}
	begin_read(READER, 2);
	work(2, -ENOMEM);
	end_read(READER, -ENOMEM);
	assert_contains(explain(), "1 x -ENOMEM from get\n");
	assert_contains(text, "8320 x -ENOENT from get, handled\n");
	assert_null(strstr(text, "wait"));
}

static void a_lost_queueing_is_marked(void **state)
{
	work(2, -EIO);
	assert_contains(explain(), "1 x -EIO from get, returned to a caller that was not recorded\n"
			"  => workqueue work (its queueing was not recorded)\n");
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, reset)
	const struct CMUnitTest tests[] = {
		TEST(a_workers_error_is_not_blamed_on_the_waiter),
		TEST(a_status_is_reported_once_though_the_waiter_returns_first),
		TEST(a_status_that_is_only_an_argument_is_followed),
		TEST(completions_after_the_root_fail_each_on_its_own),
		TEST(two_requests_stay_apart),
		TEST(a_run_inside_a_strangers_call_is_not_its_callee),
		TEST(a_timeout_and_an_earlier_failure_are_the_waiters_own),
		TEST(an_error_comes_back_over_two_hops),
		TEST(work_that_rearms_itself_gives_one_short_chain),
		TEST(of_many_retries_one_is_shown),
		TEST(requests_that_never_complete_do_not_crowd_out_others),
		TEST(a_lost_queueing_is_marked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
