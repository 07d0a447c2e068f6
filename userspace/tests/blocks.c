// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "trace/blocks.h"

#define NR_CPUS_USED	8

struct memory_source {
	struct source source;
	const union block *blocks;
	size_t count;
	size_t next[NR_CPUS_USED];
};

void block_init(union block *block, u32 cpu)
{
	memset(block, 0, sizeof(*block));
	block->head = (struct kft_block){
		.magic = KFT_BLOCK_MAGIC,
		.version = KFT_BLOCK_VERSION,
		.head_size = sizeof(block->head),
		.used = sizeof(block->head),
		.cpu = cpu,
		.text_base = TEXT_BASE,
		.tick_ns = 1ULL << 32,
	};
}

void block_begin(union block *block, u32 cpu, u64 ns)
{
	block_init(block, cpu);
	RECORD(block, KFT_REC_CLOCK, 0, STAMP(0, 0), WIDE(ns));
	block_task(block, 8, 7, "cat");
}

u16 block_add(union block *block, u8 type, u16 aux, const void *body, size_t size)
{
	struct kft_record record = { .type = type, .words = 1 + (size + 3) / 4, .aux = aux };
	u16 offset = block->head.used;

	assert_true(offset + record.words * 4 <= KFT_BLOCK_SIZE);
	memcpy(block->bytes + offset, &record, sizeof(record));
	memcpy(block->bytes + offset + sizeof(record), body, size);
	block->head.used += record.words * 4;
	block->head.events += type >= KFT_REC_FIRST_EVENT && type < KFT_REC_FIRST_ATTACHMENT;
	return offset;
}

void block_task(union block *block, u32 tid, u32 pid, const char *comm)
{
	u32 words[2 + KFT_COMM_LEN / 4] = { tid, pid };

	memcpy(words + 2, comm, strnlen(comm, KFT_COMM_LEN));
	block_add(block, KFT_REC_TASK, 0, words, sizeof(words));
}

void block_marker(union block *block, u32 ticks, const char *text)
{
	u32 words[KFT_RECORD_MAX / 4] = { STAMP(ticks, 0), (u32)strlen(text) };

	memcpy(words + 2, text, words[1]);
	block_add(block, KFT_REC_MARKER, 0, words, 8 + words[1]);
}

void block_call(union block *block, u32 ticks, u32 func, u16 depth, u16 flags, u64 arg)
{
	RECORD(block, KFT_REC_CALL, 0, STAMP(ticks, 0), func, 0x8, (u32)flags << 16 | depth,
	       WIDE(arg));
}

void block_exit(union block *block, u32 ticks, u32 func, u16 depth, u32 since, u64 retval)
{
	RECORD(block, KFT_REC_EXIT, 0, STAMP(ticks, 0), func, KFT_CALL_RETURNS << 16 | depth,
	       WIDE(ticks - since), WIDE(retval));
}

static int next_block(struct source *source, unsigned int stream, const void **block, size_t *size)
{
	struct memory_source *memory = (struct memory_source *)source;

	while (memory->next[stream] < memory->count) {
		const union block *next = &memory->blocks[memory->next[stream]++];

		if (next->head.cpu == stream) {
			*block = next;
			*size = sizeof(*next);
			return 1;
		}
	}
	return 0;
}

static void release(struct source *source)
{
	free(source);
}

struct array_stream {
	struct stream stream;	/* first, so that a callback can cast to this struct */
	const struct kft_event *next, *end;
};

static const struct kft_event *next_event(struct stream *stream)
{
	struct array_stream *array = (struct array_stream *)stream;

	return array->next < array->end ? array->next++ : NULL;
}

void events_add_stream(struct source *source, const struct kft_event *events, size_t count)
{
	struct array_stream *array = xcalloc(1, sizeof(*array));

	array->stream = (struct stream){ .next = next_event, .release = free };
	array->next = events;
	array->end = events + count;
	source_add_stream(source, &array->stream);
}

struct source *blocks_source(const union block *blocks, size_t count, const char *names)
{
	struct memory_source *memory = xcalloc(1, sizeof(*memory));
	struct source *source = &memory->source;

	memory->blocks = blocks;
	memory->count = count;
	source->release = release;
	source->info = (struct trace_info){
		.machine = { .nodename = "box", .release = "6.1.0", .machine = "x86_64" },
		.start_ns = FOR_EVER,
		.wall_offset_ns = 86400LL * 1000000000,
	};
	source->symbols = symbols_new();
	assert_int_equal(symbols_add(source->symbols, xstrdup(names)), 0);
	source_add_blocks(source, NR_CPUS_USED, next_block);
	return source;
}
