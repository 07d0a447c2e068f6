// SPDX-License-Identifier: GPL-2.0
/*
 * synthesize FILE EVENTS [SHAPE]: writes a recording of any length, to measure
 * readers. In each shape, the calls of a task are inside one call of "root".
 *
 *	two	two tasks, each on its own CPU, make all calls; the default
 *	paths	the same, but deeper and among more functions, so that few paths repeat
 *	follow	a task sleeps while a worker runs its work; now and then some never runs
 *	return	task after task begins a range, makes a few calls, and ends both
 *	vanish	the same, but each is left inside its range and its calls
 *	exit	the same, but the innermost of them is do_exit()
 *
 * Around the last three, SLEEPERS tasks enter root() and sleep(), and only at the
 * end call wake() and return.
 */
#include "base/array.h"
#include "base/message.h"
#include "base/number.h"
#include "file/recording.h"
#include "trace/metadata.h"

#define TEXT_BASE	0xffffffff81000000ULL
#define FUNCTIONS	1024
#define DEPTH		16
#define SLEEPERS	10000
#define TASK_DEPTH	6
#define ROOM		256	/* for an event and the context before it */

enum shape { SHAPE_TWO, SHAPE_PATHS, SHAPE_FOLLOW, SHAPE_RETURN, SHAPE_VANISH, SHAPE_EXIT };

/* Functions are numbered: 0 is "root", then come the FUNCTIONS, and then these. */
enum { DO_EXIT = FUNCTIONS + 1, SLEEP, WAKE };

struct task {
	union {
		struct kft_block head;
		u8 bytes[KFT_BLOCK_SIZE];
	} block;
	u32 cpu, tid, depth;
	u32 current_tid;		/* in the block's latest TASK record */
	u64 ticks, seq;
	u32 funcs[DEPTH];
	u64 since[DEPTH];
};

static struct recording recording;

static char *read_names(const char *file)
{
	struct bytes text = { 0 };
	u64 i;

	if (strcmp(file, "names/kernel"))
		return xstrdup("");
	bytes_printf(&text, "image 0 vmlinux 0 0 0 -\n%llx 100 t root\n", TEXT_BASE);
	for (i = 1; i <= FUNCTIONS; i++)
		bytes_printf(&text, "%llx 100 t some_function_%llu\n", TEXT_BASE + 0x100 * i, i);
	bytes_printf(&text, "%llx 100 t do_exit\n%llx 100 t sleep\n%llx 100 t wake\n",
		     TEXT_BASE + 0x100 * DO_EXIT, TEXT_BASE + 0x100 * SLEEP,
		     TEXT_BASE + 0x100 * WAKE);
	return (char *)text.data;
}

static void put(struct task *task, u8 type, const u32 *words, size_t count)
{
	struct kft_record record = { .type = type, .words = (u8)(count + 1) };
	u8 *at = task->block.bytes + task->block.head.used;

	memcpy(at, &record, sizeof(record));
	memcpy(at + sizeof(record), words, count * sizeof(u32));
	task->block.head.used += record.words * sizeof(u32);
	task->block.head.events += type >= KFT_REC_FIRST_EVENT;
}

static void end_block(struct task *task)
{
	if (task->block.head.used)
		recording_add_blocks(&recording, task->block.bytes, KFT_BLOCK_SIZE);
	task->block.head.used = 0;
}

static void begin_block(struct task *task, u32 stamp)
{
	task->block.head = (struct kft_block){
		.magic = KFT_BLOCK_MAGIC,
		.version = KFT_BLOCK_VERSION,
		.head_size = sizeof(struct kft_block),
		.used = sizeof(struct kft_block),
		.cpu = task->cpu,
		.seq = task->seq++,
		.text_base = TEXT_BASE,
		.tick_ns = 1ULL << 32,
	};
	put(task, KFT_REC_CLOCK, (u32[]){ stamp, (u32)task->ticks, (u32)(task->ticks >> 32) }, 3);
	task->current_tid = 0;
}

/* Moves time on, makes room for an event, and returns its stamp. */
static u32 next_stamp(struct task *task)
{
	u32 stamp, who[6] = { task->tid, task->tid };

	task->ticks += 100 + (u64)random() % 200;
	stamp = (u32)task->ticks << KFT_POSITION_BITS;
	if (task->block.head.used > KFT_BLOCK_SIZE - ROOM)
		end_block(task);
	if (!task->block.head.used)
		begin_block(task, stamp);
	if (task->current_tid != task->tid) {
		memcpy(who + 2, "worker", sizeof("worker"));
		put(task, KFT_REC_TASK, who, ARRAY_SIZE(who));
		task->current_tid = task->tid;
	}
	return stamp;
}

static void call(struct task *task, u32 number)
{
	u32 words[4 + 2 * 6] = {
		next_stamp(task), 0x100 * number, 0x10, KFT_CALL_RETURNS << 16 | task->depth,
		0x04a1c300, 0xffff8880, (u32)random() % 512, 0, 0x00413d58, 0xffffc900, 1,
	};

	put(task, KFT_REC_CALL, words, ARRAY_SIZE(words));
	task->funcs[task->depth] = 0x100 * number;
	task->since[task->depth++] = task->ticks;
}

static void leave(struct task *task)
{
	u32 stamp = next_stamp(task), depth = --task->depth;
	u64 ticks = task->ticks - task->since[depth];
	u32 words[7] = {
		stamp, task->funcs[depth], KFT_CALL_RETURNS << 16 | depth, (u32)ticks,
		(u32)(ticks >> 32),
	};

	put(task, KFT_REC_EXIT, words, ARRAY_SIZE(words));
}

/* Adds a marker. @text must have exactly four characters. */
static void mark(struct task *task, const char *text)
{
	u32 words[3] = { next_stamp(task), sizeof(u32) };

	memcpy(words + 2, text, sizeof(u32));
	put(task, KFT_REC_MARKER, words, ARRAY_SIZE(words));
}

static void step(struct task *task, u8 what, u64 id)
{
	struct kft_handoff handoff = { .what = what, .depth = task->depth, .id = id, .object = id };
	u32 words[3 + sizeof(handoff) / sizeof(u32)] = { next_stamp(task), 0x100 * WAKE };

	memcpy(words + 2, &handoff, sizeof(handoff));
	put(task, KFT_REC_HANDOFF, words, ARRAY_SIZE(words));
	task->block.head.version = KFT_BLOCK_VERSION_2;
}

static void sched(struct task *task, u8 what, u32 tid)
{
	put(task, KFT_REC_SCHED, (u32[]){ next_stamp(task), what, tid }, 3);
	task->block.head.version = KFT_BLOCK_VERSION_2;
}

/* Each request has 10 events. One in 10 has another, which queues work that never runs. */
static void add_requests(u64 events)
{
	static struct task task = { .cpu = 0, .tid = 100 }, worker = { .cpu = 1, .tid = 101 };

	for (u64 id = 1; id <= events / 10; id++) {
		call(&task, 0);
		if (!(id % 10))
			step(&task, KFT_HANDOFF_QUEUE, events + id);
		step(&task, KFT_HANDOFF_QUEUE, id);
		sched(&task, KFT_SCHED_SLEEP, task.tid);
		worker.ticks = task.ticks;
		step(&worker, KFT_HANDOFF_START, id);
		call(&worker, WAKE);
		sched(&worker, KFT_SCHED_WAKE, task.tid);
		leave(&worker);
		step(&worker, KFT_HANDOFF_END, id);
		task.ticks = worker.ticks;
		sched(&task, KFT_SCHED_RUN, task.tid);
		leave(&task);
	}
	end_block(&task);
	end_block(&worker);
}

static void add_two_tasks(u64 events, u32 depth, u32 functions)
{
	static struct task tasks[2] = { { .cpu = 0, .tid = 100 }, { .cpu = 1, .tid = 101 } };
	struct task *task;
	u64 done;

	for (done = 0; done + tasks[0].depth + tasks[1].depth < events; done++) {
		task = &tasks[done & 1];
		if (task->depth < 2 || (task->depth < depth && random() & 1))
			call(task, task->depth ? 1 + (u32)random() % functions : 0);
		else
			leave(task);
	}
	for (task = tasks; task < tasks + ARRAY_SIZE(tasks); task++) {
		while (task->depth)
			leave(task);
		end_block(task);
	}
}

/*
 * Adds many short-lived tasks, reusing one struct task. @events leaves out those of the sleepers.
 */
static void add_many_tasks(u64 events, enum shape shape)
{
	u64 count = events / (TASK_DEPTH + 1) / (shape == SHAPE_RETURN ? 2 : 1);
	static u64 since[SLEEPERS][2];
	static struct task task;

	for (task.tid = 1; task.tid <= SLEEPERS; task.tid++) {
		task.depth = 0;
		call(&task, 0);
		call(&task, SLEEP);
		memcpy(since[task.tid - 1], task.since, sizeof(since[0]));
	}
	for (; count--; task.tid++) {
		mark(&task, "B|it");
		for (task.depth = 0; task.depth < TASK_DEPTH - 1;)
			call(&task, task.depth);
		call(&task, shape == SHAPE_EXIT ? DO_EXIT : task.depth);
		while (shape == SHAPE_RETURN && task.depth)
			leave(&task);
		if (shape == SHAPE_RETURN)
			mark(&task, "E|it");
	}
	task.funcs[1] = 0x100 * SLEEP;
	for (task.tid = 1; task.tid <= SLEEPERS; task.tid++) {
		memcpy(task.since, since[task.tid - 1], sizeof(since[0]));
		task.depth = 2;
		mark(&task, "B|it");
		call(&task, WAKE);
		while (task.depth)
			leave(&task);
		mark(&task, "E|it");
	}
	end_block(&task);
}

int main(int argc, char **argv)
{
	static const char *const shapes[] = {
		"two", "paths", "follow", "return", "vanish", "exit",
	};
	int shape = argc == 4 ? match_string(shapes, ARRAY_SIZE(shapes), argv[3]) : SHAPE_TWO;
	struct bytes header __cleanup(bytes_free) = { 0 };
	struct output output;
	u64 events;
	int err;

	if (argc < 3 || argc > 4 || shape < 0 || !parse_number(argv[2], 10, &events)) {
		complain("usage: synthesize FILE EVENTS [two|paths|follow|return|vanish|exit]");
		return EXIT_USAGE;
	}
	if (output_create(&output, argv[1]))
		return EXIT_FAILURE;
	metadata_add(&header, "setting:options/graph", "1\n");
	if (shape == SHAPE_FOLLOW)
		metadata_add(&header, "setting:filter", "+sched\n+follow\n");
	err = recording_start(&recording, &output, read_names, NULL) ?:
	      recording_add_chunk(&recording, CHUNK_HEADER, &header);
	if (!err) {
		if (shape == SHAPE_TWO)
			add_two_tasks(events, 6, 64);
		else if (shape == SHAPE_PATHS)
			add_two_tasks(events, DEPTH, FUNCTIONS);
		else if (shape == SHAPE_FOLLOW)
			add_requests(events);
		else
			add_many_tasks(events, shape);
		err = recording_finish(&recording, "") ?: output_publish(&output);
	}
	recording_free(&recording);
	return output_close(&output) || err ? EXIT_FAILURE : EXIT_SUCCESS;
}
