// SPDX-License-Identifier: GPL-2.0
/*
 * The reader first scans the file and loads every chunk that holds no events. The other chunks form
 * one stream for each CPU, which is decompressed a chunk at a time.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/message.h"
#include "base/number.h"
#include "file/chunk.h"
#include "file/columns.h"
#include "file/reader.h"
#include "file/types.h"
#include "trace/blocks.h"
#include "trace/event.h"
#include "trace/metadata.h"

/* The chunks of one CPU, and how far they have been read. */
struct cpu_chunks {
	u32 cpu;
	u64 *offsets;
	size_t count, next;
	u64 events;		/* how many were handed out, or reported as a gap */
	u64 events_before;	/* that of the current chunk */
	u64 events_in_all;
	bool may_be_cut;	/* its end may be missing, and no gap says so yet */
	struct bytes contents;
	struct unpacker unpacker;
	int held;		/* the size of a block that waits behind a gap */
	struct kft_block gap;
	union {
		struct kft_block head;
		u8 bytes[KFT_BLOCK_SIZE];
	} block;
};

struct reader {
	struct source source;	/* first, so that a callback can cast to this struct */
	char *name;		/* the path, escaped for messages */
	int fd;
	u64 size;
	ZSTD_DCtx *zstd;
	struct bytes stored;
	struct cpu_chunks **cpus;
	unsigned int nr_cpus;
};

static bool read_at(const struct reader *reader, u64 offset, void *to, size_t size)
{
	return TEMP_FAILURE_RETRY(pread(reader->fd, to, size, (off_t)offset)) == (ssize_t)size;
}

static bool read_head(const struct reader *reader, u64 offset, struct chunk_head *head)
{
	return read_at(reader, offset, head, sizeof(*head)) && chunk_head_is_sound(head);
}

static bool read_contents(struct reader *reader, u64 offset, const struct chunk_head *head,
			  struct bytes *contents)
{
	u8 *stored = bytes_reserve(&reader->stored, head->stored_size);

	return read_at(reader, offset + sizeof(*head), stored, head->stored_size) &&
	       chunk_unpack(reader->zstd, head, stored, contents);
}

static void skip_chunk(struct reader *reader, u64 offset, const char *what)
{
	complain("%s: the chunk at byte %llu (%s) is damaged, and is skipped", reader->name, offset,
		 what);
	reader->source.incomplete = true;
}

static void skip_blocks(struct reader *reader, struct cpu_chunks *chunks)
{
	char what[32];

	snprintf(what, sizeof(what), "events of CPU %u", chunks->cpu);
	skip_chunk(reader, chunks->offsets[chunks->next - 1], what);
	unpack_free(&chunks->unpacker);
	chunks->unpacker = (struct unpacker){ 0 };
}

/* Unpacks the CPU's next undamaged block, and returns its size, or 0 at the end. */
static int read_block(struct reader *reader, struct cpu_chunks *chunks)
{
	for (;;) {
		int size = unpack_block(&chunks->unpacker, chunks->block.bytes);
		struct chunk_head head;
		u64 offset;

		if (size > 0)
			return size;
		if (size < 0)
			skip_blocks(reader, chunks);
		if (chunks->next == chunks->count)
			return 0;
		offset = chunks->offsets[chunks->next++];
		if (read_head(reader, offset, &head) &&
		    read_contents(reader, offset, &head, &chunks->contents) &&
		    unpack_start(&chunks->unpacker, chunks->contents.data, chunks->contents.size))
			chunks->events_before = head.events_before;
		else
			skip_blocks(reader, chunks);
	}
}

/* Reports a gap to the decoder, as a block with no records. */
static int give_gap(struct cpu_chunks *chunks, u16 cause, u64 count, u64 until_ns,
		    const void **block, size_t *size)
{
	chunks->gap = (struct kft_block){
		.magic = KFT_BLOCK_MAGIC,
		.version = KFT_BLOCK_VERSION,
		.head_size = sizeof(chunks->gap),
		.used = sizeof(chunks->gap),
		.cpu = chunks->cpu,
		.causes = cause,
		.lost_end = count,
		.read_ns = until_ns,
	};
	*block = &chunks->gap;
	*size = sizeof(chunks->gap);
	return 1;
}

static int next_block(struct source *source, unsigned int stream, const void **block, size_t *size)
{
	struct reader *reader = (struct reader *)source;
	struct cpu_chunks *chunks = reader->cpus[stream];
	const struct kft_block *head = &chunks->block.head;
	int got = chunks->held ?: read_block(reader, chunks);
	u64 due = got ? chunks->events_before : chunks->events_in_all;
	u64 skipped = sub_or_zero(due, chunks->events);
	u64 until_ns = got ? head->read_ns : metadata_number(&source->trailer, "end_ns") ?: FOR_EVER;

	if (skipped) {
		chunks->events = due;
		chunks->held = got;
		return give_gap(chunks, GAP_DAMAGED, skipped, until_ns, block, size);
	}
	if (!got && chunks->may_be_cut) {
		chunks->may_be_cut = false;
		return give_gap(chunks, GAP_CUT, 1, until_ns, block, size);
	}
	chunks->held = 0;
	if (got)
		chunks->events += (u16)(head->events - head->skip);
	*block = head;
	*size = (size_t)got;
	return got > 0;
}

static void release(struct source *source)
{
	struct reader *reader = (struct reader *)source;

	while (reader->nr_cpus) {
		struct cpu_chunks *chunks = reader->cpus[--reader->nr_cpus];

		unpack_free(&chunks->unpacker);
		bytes_free(&chunks->contents);
		free(chunks->offsets);
		free(chunks);
	}
	if (reader->fd >= 0)
		close(reader->fd);
	ZSTD_freeDCtx(reader->zstd);
	bytes_free(&reader->stored);
	free(reader->cpus);
	free(reader->name);
	free(reader);
}

static void index_blocks(struct reader *reader, u64 offset, const struct chunk_head *head)
{
	struct cpu_chunks *chunks;
	unsigned int i = 0;

	while (i < reader->nr_cpus && reader->cpus[i]->cpu != head->cpu)
		i++;
	if (i == reader->nr_cpus)
		array_add(reader->cpus, reader->nr_cpus, xcalloc(1, sizeof(*chunks)));
	chunks = reader->cpus[i];
	chunks->cpu = head->cpu;
	array_add(chunks->offsets, chunks->count, offset);
	chunks->events_in_all = head->events_before + head->events;
}

/*
 * A damaged chunk may have said that a module was unloaded, and another module may have its
 * addresses by now. So a module's symbols are not used until a later chunk lists it again.
 */
static void distrust_modules(struct symbols *symbols)
{
	size_t i;

	for (i = 0; i < symbols->nr_images; i++) {
		struct image *image = symbols->images[i];

		if (image->id && image->unloaded_ns == FOR_EVER)
			image->unloaded_ns = image->loaded_ns;
	}
}

static bool load_names(struct reader *reader, u64 offset, const struct chunk_head *head)
{
	struct bytes text = { 0 };

	if (!read_contents(reader, offset, head, &text))
		bytes_free(&text);
	else if (!symbols_add(reader->source.symbols, (char *)text.data))
		return true;
	distrust_modules(reader->source.symbols);
	return false;
}

static bool load_pointees(struct reader *reader, u64 offset, const struct chunk_head *head)
{
	struct bytes text = { 0 };

	if (read_contents(reader, offset, head, &text))
		return pointees_add(&reader->source.value_names.pointees, (char *)text.data);
	bytes_free(&text);
	return false;
}

static bool load_constants(struct reader *reader, u64 offset, const struct chunk_head *head)
{
	struct value_names *names = &reader->source.value_names;
	struct bytes text __cleanup(bytes_free) = { 0 };
	bool loaded = read_contents(reader, offset, head, &text) &&
		      value_names_load(names, (char *)text.data);

	names->damaged |= !loaded;
	return loaded;
}

static bool load_formats(struct reader *reader, u64 offset, const struct chunk_head *head)
{
	struct bytes text __cleanup(bytes_free) = { 0 };

	return read_contents(reader, offset, head, &text) &&
	       tracepoints_load(&reader->source.tracepoints, &text);
}

static bool load_ustacks(struct reader *reader, u64 offset, const struct chunk_head *head)
{
	struct bytes frames __cleanup(bytes_free) = { 0 };

	return read_contents(reader, offset, head, &frames) &&
	       ustacks_load(&reader->source.ustacks, &frames);
}

static bool load_open_calls(struct reader *reader, u64 offset, const struct chunk_head *head)
{
	struct bytes block __cleanup(bytes_free) = { 0 };
	bool loaded = read_contents(reader, offset, head, &block) &&
		      open_list_add(&reader->source.open, block.data, block.size);

	reader->source.open.damaged |= !loaded;
	return loaded;
}

static void take_chunk(struct reader *reader, u64 offset, const struct chunk_head *head)
{
	struct source *source = &reader->source;
	struct bytes types = { 0 };
	u32 kind = head->kind;

	if (kind == CHUNK_BLOCKS)
		index_blocks(reader, offset, head);
	else if (kind == CHUNK_HEADER && !read_contents(reader, offset, head, &source->header))
		skip_chunk(reader, offset, "the header");
	else if (kind == CHUNK_NAMES && !load_names(reader, offset, head))
		skip_chunk(reader, offset, "names of functions");
	else if (kind == CHUNK_LAYOUTS && !read_contents(reader, offset, head, &source->layouts))
		skip_chunk(reader, offset, "layouts of values");
	else if (kind == CHUNK_TRAILER && !read_contents(reader, offset, head, &source->trailer))
		skip_chunk(reader, offset, "the trailer");
	else if (kind == CHUNK_TYPES && (!read_contents(reader, offset, head, &types) ||
					 !types_load(source->signatures, &types)))
		skip_chunk(reader, offset, "types");
	else if (kind == CHUNK_POINTEES && !load_pointees(reader, offset, head))
		skip_chunk(reader, offset, "names of pointers");
	else if (kind == CHUNK_CONSTANTS && !load_constants(reader, offset, head))
		skip_chunk(reader, offset, "names of constants");
	else if (kind == CHUNK_FORMATS && !load_formats(reader, offset, head))
		skip_chunk(reader, offset, "formats of tracepoints");
	else if (kind == CHUNK_USTACKS && !load_ustacks(reader, offset, head))
		skip_chunk(reader, offset, "user stacks");
	else if (kind == CHUNK_OPEN_CALLS && !load_open_calls(reader, offset, head))
		skip_chunk(reader, offset, "open calls");
	bytes_free(&types);
}

/* Returns the offset of the first valid chunk head from @offset on, or the size of the file. */
static u64 find_head(const struct reader *reader, u64 offset)
{
	struct chunk_head head;
	u8 window[16384];

	while (offset + sizeof(head) <= reader->size) {
		size_t size = MIN(sizeof(window), reader->size - offset), i;

		if (!read_at(reader, offset, window, size))
			break;
		for (i = 0; i + sizeof(head) <= size; i++) {
			memcpy(&head, window + i, sizeof(head));
			if (chunk_head_is_sound(&head))
				return offset + i;
		}
		offset += i;
	}
	return reader->size;
}

/* CPUs are written out one by one, so in a file that was cut off, any of them may lack its end. */
static void note_missing_ends(struct reader *reader, bool ended)
{
	u64 events = 0;
	unsigned int i;

	for (i = 0; i < reader->nr_cpus; i++)
		events += reader->cpus[i]->events_in_all;
	for (i = 0; i < reader->nr_cpus; i++)
		reader->cpus[i]->may_be_cut =
			!ended || events < metadata_number(&reader->source.trailer, "events");
}

/* Loads all but the blocks, and notes where those are. */
static void scan(struct reader *reader)
{
	u64 offset = sizeof(struct file_head);
	struct chunk_head head;
	bool ended = false;

	while (offset + sizeof(head) <= reader->size) {
		if (!read_head(reader, offset, &head)) {
			skip_chunk(reader, offset, "of unknown kind");
			distrust_modules(reader->source.symbols);
			reader->source.value_names.damaged = true;
			reader->source.open.damaged = true;
			offset = find_head(reader, offset + 1);
			continue;
		}
		if (offset + sizeof(head) + head.stored_size > reader->size)
			break;
		take_chunk(reader, offset, &head);
		ended |= head.kind == CHUNK_TRAILER;
		offset += sizeof(head) + head.stored_size;
	}
	note_missing_ends(reader, ended);
	reader->source.cut = !ended;
	reader->source.open.damaged |= !ended;
	if (!ended)
		complain("%s is cut off, or still being written; reading it up to byte %llu",
			 reader->name, offset);
}

static int check_head(const struct reader *reader)
{
	struct file_head head = { 0 };
	size_t size = MIN(reader->size, sizeof(head));

	if (!size)
		return complain("%s is empty" MORE "make a recording with: kftrace record",
				reader->name);
	if (!read_at(reader, 0, &head, size))
		return complain("cannot read %s: %s", reader->name, strerror(errno));
	if (!memcmp(head.magic, "\027\010Dtrac", 7))
		return complain("%s is not a kftrace recording, but one of trace-cmd" MORE
				"try: trace-cmd report", reader->name);
	if (memcmp(head.magic, FILE_MAGIC, MIN(size, sizeof(head.magic))))
		return complain("%s is not a kftrace recording" MORE
				"make one with 'kftrace record' or 'kftrace dump -o'" MORE
				"-i also takes Nsight Systems' SQLite, and PyTorch's trace JSON",
				reader->name);
	if (size < sizeof(head))
		return complain("%s is cut off before its first chunk", reader->name);
	if (head.version > FILE_VERSION)
		return complain("%s has format version %u, and this kftrace reads up to %d" MORE
				"use a newer kftrace", reader->name, head.version, FILE_VERSION);
	return 0;
}

static int open_file(struct reader *reader, const char *path, const struct reader *twin)
{
	struct stat file;

	/* A pipe with no writer must not keep us waiting. */
	reader->fd = twin || !strcmp(path, "-") ? dup(twin ? twin->fd : STDIN_FILENO) :
						  open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (reader->fd < 0 || fstat(reader->fd, &file))
		return complain("cannot open %s: %s" MORE "%s", reader->name, strerror(errno),
				errno == EACCES ?
				"a recording belongs to whoever made it; use sudo, or chown it" :
				"name a recording with -i, or make one with: kftrace record");
	if (S_ISDIR(file.st_mode))
		return complain("%s is a directory; name a recording with -i", reader->name);
	if (!S_ISREG(file.st_mode))
		return complain("%s is a pipe or a device, and reading a recording needs to seek" MORE
				"copy it to a file first", reader->name);
	reader->size = twin ? twin->size : (u64)file.st_size;
	reader->zstd = ZSTD_createDCtx();
	return reader->zstd ? check_head(reader) : complain("out of memory");
}

/* The header has the build ids of the images that were loaded when the recording started. */
static void adopt_build_ids(struct source *source)
{
	for (size_t i = 0; i < source->symbols->nr_images; i++) {
		struct image *image = source->symbols->images[i];
		const char *id;

		if (image->build_id || image->loaded_ns > source->info.start_ns ||
		    image->unloaded_ns <= source->info.start_ns)
			continue;
		id = metadata_build_id(&source->header, image->name);
		if (id && *id && !id[strspn(id, "0123456789abcdef")])
			image->build_id = id;
	}
}

static struct source *reopen(struct source *source);

/* If @twin is given, this reads its file and no more of it, whatever has happened to @path. */
static struct source *open_like(const char *path, const struct reader *twin)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));
	struct source *source = &reader->source;

	source->release = release;
	source->reopen = reopen;
	source->symbols = symbols_new();
	source->signatures = types_new();
	reader->name = xstrdup(shown(path));
	if (open_file(reader, path, twin)) {
		source_close(source);
		return NULL;
	}
	scan(reader);
	results_load(&source->results, &source->trailer);
	trace_info_from_metadata(&source->info, &source->header);
	adopt_build_ids(source);
	pointees_adopt_times(&source->value_names.pointees, source->symbols);
	source_add_blocks(source, reader->nr_cpus, next_block);
	open_list_join(source);
	return source;
}

static struct source *reopen(struct source *source)
{
	return open_like(((struct reader *)source)->name, (struct reader *)source);
}

struct source *reader_open(const char *path)
{
	return open_like(path, NULL);
}
