// SPDX-License-Identifier: GPL-2.0
/*
 * synthesize FILE EVENTS: writes a recording of any length, to measure readers.
 * Two tasks, each on its own CPU, spend all of it inside one call of "root".
 */
#include "base/memory.h"
#include "base/message.h"
#include "base/number.h"
#include "file/recording.h"
#include "trace/facts.h"

#define TEXT_BASE	0xffffffff81000000ULL
#define FUNCTIONS	64
#define DEPTH		6
#define ROOM		256	/* for an event and the context before it */

struct task {
	union {
		struct kft_block head;
		u8 bytes[KFT_BLOCK_SIZE];
	} block;
	u32 cpu, depth;
	u64 ticks, clock_ticks, seq;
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

/* Moves time on, makes room for an event, and returns its stamp. */
static u32 next_stamp(struct task *task)
{
	u32 stamp, who[6] = { 100 + task->cpu, 100 + task->cpu };

	task->ticks += 100 + (u64)random() % 200;
	stamp = (u32)task->ticks << KFT_POSITION_BITS;
	if (task->block.head.used > KFT_BLOCK_SIZE - ROOM)
		end_block(task);
	if (task->block.head.used)
		return stamp;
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
	memcpy(who + 2, "worker", sizeof("worker"));
	put(task, KFT_REC_TASK, who, ARRAY_SIZE(who));
	return stamp;
}

static void call(struct task *task)
{
	u32 func = task->depth ? 0x100 * (1 + (u32)random() % FUNCTIONS) : 0;
	u32 words[4 + 2 * 6] = {
		next_stamp(task), func, 0x10, KFT_CALL_RETURNS << 16 | task->depth,
		0x04a1c300, 0xffff8880, (u32)random() % 512, 0, 0x00413d58, 0xffffc900, 1,
	};

	put(task, KFT_REC_CALL, words, ARRAY_SIZE(words));
	task->funcs[task->depth] = func;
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

static void add_events(u64 events)
{
	static struct task tasks[2] = { { .cpu = 0 }, { .cpu = 1 } };
	struct task *task;
	u64 done;

	for (done = 0; done + tasks[0].depth + tasks[1].depth < events; done++) {
		task = &tasks[done & 1];
		if (task->depth < 2 || (task->depth < DEPTH && random() & 1))
			call(task);
		else
			leave(task);
	}
	for (task = tasks; task < tasks + ARRAY_SIZE(tasks); task++) {
		while (task->depth)
			leave(task);
		end_block(task);
	}
}

int main(int argc, char **argv)
{
	struct bytes header = { 0 };
	struct output output;
	u64 events;
	int err;

	if (argc != 3 || !parse_number(argv[2], 10, &events)) {
		complain("usage: synthesize FILE EVENTS");
		return EXIT_USAGE;
	}
	if (output_create(&output, argv[1]))
		return EXIT_FAILURE;
	facts_add(&header, "setting:options/graph", "1\n");
	err = recording_start(&recording, &output, read_names) ?:
	      recording_add_chunk(&recording, CHUNK_HEADER, &header);
	if (!err) {
		add_events(events);
		err = recording_finish(&recording, "") ?: output_publish(&output);
	}
	recording_free(&recording);
	bytes_free(&header);
	return output_close(&output) || err ? EXIT_FAILURE : EXIT_SUCCESS;
}
