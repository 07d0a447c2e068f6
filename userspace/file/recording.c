// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "file/columns.h"
#include "file/recording.h"
#include "trace/metadata.h"

/* A reader holds one chunk of each CPU in memory, so chunks get smaller as there are more CPUs. */
#define CHUNKS_BUDGET	(16U << 20)
#define CHUNK_LEAST	(64U << 10)
#define CHUNK_MOST	(1U << 20)

/* One CPU's blocks on their way into a chunk. */
struct cpu_chunks {
	struct packer packer;
	struct chunk_head head;
};

static int write_out(struct recording *recording, const void *data, size_t size)
{
	int err;

	if (recording->failed)
		return -1;
	err = write_all(recording->output->fd, data, size);
	if (!err) {
		recording->size += size;
		return 0;
	}
	recording->failed = true;
	return complain("cannot write %s: %s" MORE "%s; make room, or name another file with -o",
			shown(recording->output->path), strerror(-err),
			recording->output->temporary ? "it is left as it was" :
						       "what it holds can be read");
}

static int write_chunk(struct recording *recording, struct chunk_head head,
		       const struct bytes *parts, size_t count)
{
	chunk_pack(recording->zstd, head, parts, count, &recording->packed);
	return write_out(recording, recording->packed.data, recording->packed.size);
}

int recording_add_chunk(struct recording *recording, enum chunk_kind kind,
			const struct bytes *contents)
{
	if (contents->size > CHUNK_SIZE_MAX) {
		recording->failed = true;
		return complain("%zu bytes are too many for a chunk of kind %d; trace less",
				contents->size, kind);
	}
	return write_chunk(recording, (struct chunk_head){ .kind = kind }, contents, 1);
}

int recording_start(struct recording *recording, const struct output *output,
		    char *(*read_names)(const char *file), struct name_finder *finder)
{
	struct file_head head = { .version = FILE_VERSION };

	*recording = (struct recording){
		.output = output,
		.read_names = read_names,
		.modules_file = finder ? "names/at" : "names/modules",
		.used_symbols.finder = finder,
	};
	if (!finder) {
		char *kernel = read_names("names/kernel");

		if (!kernel)
			return -1;
		used_symbols_set_kernel(&recording->used_symbols, kernel);
	}
	recording->zstd = ZSTD_createCCtx();
	if (!recording->zstd)
		return complain("out of memory");
	memcpy(head.magic, FILE_MAGIC, sizeof(head.magic));
	return write_out(recording, &head, sizeof(head));
}

static void refresh_names(struct recording *recording)
{
	char *modules = recording->read_names(recording->modules_file);
	char *layouts = recording->read_names("names/layouts");

	if (modules)
		used_symbols_set_modules(&recording->used_symbols, modules);
	used_types_forget(&recording->used_types);
	if (!layouts)
		return;
	if (!recording->layouts || strcmp(layouts, recording->layouts)) {
		struct bytes text = { .data = (u8 *)layouts, .size = strlen(layouts) };

		recording_add_chunk(recording, CHUNK_LAYOUTS, &text);
	}
	free(recording->layouts);
	recording->layouts = layouts;
}

static void flush_text(struct recording *recording, enum chunk_kind kind, struct bytes *text)
{
	if (text->size)
		recording_add_chunk(recording, kind, text);
	text->size = 0;
}

static void flush_names(struct recording *recording)
{
	flush_text(recording, CHUNK_USTACKS, &recording->new_frames);
	flush_text(recording, CHUNK_NAMES, &recording->used_symbols.names);
	flush_text(recording, CHUNK_POINTEES, &recording->used_types.names.new_pointees);
	flush_text(recording, CHUNK_CONSTANTS, &recording->used_types.names.new_constants);
	flush_text(recording, CHUNK_FORMATS, &recording->tracepoints.found);
}

static void flush_types(struct recording *recording)
{
	struct types_packer *packer = &recording->used_types.packer;

	if (packer->contents.size)
		recording_add_chunk(recording, CHUNK_TYPES, &packer->contents);
	types_restart(packer);
}

static void flush_cpu(struct recording *recording, struct cpu_chunks *chunks)
{
	struct bytes parts[NR_COLUMNS + 1];
	u32 sizes[NR_COLUMNS];

	if (!pack_size(&chunks->packer))
		return;
	/* Write names and types first, so that a file cut anywhere has those of all its events. */
	flush_names(recording);
	flush_types(recording);

	pack_parts(&chunks->packer, sizes, parts);
	write_chunk(recording, chunks->head, parts, ARRAY_SIZE(parts));
	pack_restart(&chunks->packer);
	chunks->head.events_before += chunks->head.events;
	chunks->head.events = 0;
}

static struct cpu_chunks *chunks_of(struct recording *recording, u32 cpu)
{
	struct cpu_chunks *chunks = map_get(&recording->cpus, cpu);

	if (!chunks) {
		chunks = xcalloc(1, sizeof(*chunks));
		chunks->head = (struct chunk_head){ .kind = CHUNK_BLOCKS, .cpu = cpu };
		map_put(&recording->cpus, cpu, chunks);
	}
	return chunks;
}

static bool is_full(const struct recording *recording, const struct packer *packer)
{
	size_t shapes = packer->history.nr_shapes;
	size_t size = pack_size(packer) + shapes * sizeof(struct shape);

	return size >= CHUNK_MOST || shapes > SHAPES_MAX - KFT_BLOCK_SIZE / 16 ||
	       (size >= CHUNK_LEAST && size * recording->cpus.count >= CHUNKS_BUDGET);
}

/* Notes the names and types that the events of @block need. Returns false if it is no block. */
static bool note_events(struct recording *recording, const u8 *block, struct kft_block *head)
{
	struct kft_decoder decoder = { 0 };
	struct kft_event event;

	if (kft_decoder_load(&decoder, block, KFT_BLOCK_SIZE) ||
	    decoder.head.cpu >= CHUNK_CPUS_MAX) {
		complain("the module gave a block that is not of format %d" MORE
			 "it may be of another version; try: rmmod kftrace", KFT_BLOCK_VERSION_2);
		recording->failed = true;
		return false;
	}
	*head = decoder.head;
	/* Reread the names only for a newer version. The current ones cover any older block. */
	if (!recording->has_names || (s32)(head->names - recording->names) > 0) {
		recording->has_names = true;
		recording->names = head->names;
		refresh_names(recording);
	}
	while (kft_decode(&decoder, &event) > 0) {
		used_symbols_add(&recording->used_symbols, &event);
		recording->markers += event.type == KFT_REC_MARKER;
		if (event.type == KFT_REC_TRACEPOINT)
			used_formats_add(&recording->tracepoints, &recording->used_symbols, &event);
		used_pids_add(&recording->used_pids, &event);
		direct_calls_add(&recording->direct_calls, &event);
		results_add(&recording->results, &event);
		if (event.ustack)
			recording->ustack_ends[ustacks_end(&recording->ustacks, event.ustack)]++;
		used_types_add(&recording->used_types, &recording->used_symbols, recording->layouts,
			       &event);
	}
	if (recording->used_types.packer.contents.size >= CHUNK_SIZE_MAX / 8)
		flush_types(recording);
	if (recording->new_frames.size >= CHUNK_SIZE_MAX / 8)
		flush_names(recording);
	return true;
}

static void add_block(struct recording *recording, const u8 *block)
{
	struct cpu_chunks *chunks;
	struct kft_block head;

	block = unwinder_filter(&recording->unwinder, block, &recording->ustacks,
				&recording->new_frames);
	if (!note_events(recording, block, &head))
		return;
	chunks = chunks_of(recording, head.cpu);
	pack_block(&chunks->packer, block);
	chunks->head.events += head.events - head.skip;
	recording->events += head.events - head.skip;
	if (is_full(recording, &chunks->packer))
		flush_cpu(recording, chunks);
}

int recording_add_blocks(struct recording *recording, const u8 *blocks, size_t size)
{
	size_t at;

	for (at = 0; at + KFT_BLOCK_SIZE <= size && !recording->failed; at += KFT_BLOCK_SIZE)
		add_block(recording, blocks + at);
	return recording->failed ? -1 : 0;
}

/* The calls of a list are oldest first, so readers can be told to skip those before @ns. */
static void skip_calls_before(u8 *block, u64 ns)
{
	struct kft_decoder decoder = { 0 };
	struct kft_event entry;

	if (kft_decoder_load(&decoder, block, KFT_BLOCK_SIZE))
		return;
	while (kft_decode(&decoder, &entry) > 0 && entry.ns < ns)
		((struct kft_block *)block)->skip++;
}

int recording_add_open_calls(struct recording *recording, const struct bytes *blocks)
{
	struct kft_block head;

	for (size_t at = 0; at + KFT_BLOCK_SIZE <= blocks->size; at += KFT_BLOCK_SIZE) {
		struct bytes block = { .data = blocks->data + at };

		skip_calls_before(block.data, recording->open_since_ns);
		if (!note_events(recording, block.data, &head))
			break;
		block.size = head.used;
		flush_names(recording);
		flush_types(recording);
		recording_add_chunk(recording, CHUNK_OPEN_CALLS, &block);
	}
	return recording->failed ? -1 : 0;
}

int recording_flush(struct recording *recording)
{
	size_t i;

	used_pids_collect(&recording->used_pids);
	for (i = 0; i < recording->cpus.size; i++) {
		if (recording->cpus.slots[i].value)
			flush_cpu(recording, recording->cpus.slots[i].value);
	}
	return recording->failed ? -1 : 0;
}

int recording_finish(struct recording *recording, const char *stats)
{
	struct bytes metadata __cleanup(bytes_free) = { 0 };
	char *live_pids __free(free) = NULL;

	recording_flush(recording);
	used_symbols_close(&recording->used_symbols);
	flush_names(recording);
	metadata_add_number(&metadata, "end_ns", clock_ns(CLOCK_MONOTONIC));
	metadata_add_number(&metadata, "events", recording->events);
	metadata_add(&metadata, "stats", stats);
	direct_calls_save(&recording->direct_calls, &metadata);
	results_store(&recording->results, &metadata);
	if (recording->used_pids.exits)
		live_pids = recording->read_names("names/pids");
	used_pids_save(&recording->used_pids, live_pids, &metadata);
	return recording_add_chunk(recording, CHUNK_TRAILER, &metadata);
}

static void free_cpu(void *value)
{
	struct cpu_chunks *chunks = value;

	pack_free(&chunks->packer);
	free(chunks);
}

void recording_free(struct recording *recording)
{
	map_clear(&recording->cpus, free_cpu);
	used_types_free(&recording->used_types);
	used_pids_free(&recording->used_pids);
	tracepoints_free(&recording->tracepoints);
	direct_calls_free(&recording->direct_calls);
	results_free(&recording->results);
	used_symbols_free(&recording->used_symbols);
	unwinder_free(&recording->unwinder);
	ustacks_free(&recording->ustacks);
	bytes_free(&recording->new_frames);
	bytes_free(&recording->packed);
	free(recording->layouts);
	ZSTD_freeCCtx(recording->zstd);
}
