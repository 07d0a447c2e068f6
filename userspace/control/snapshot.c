// SPDX-License-Identifier: GPL-2.0
/* Reads the ring through each CPU's snapshot file. */
#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "control/call_target.h"
#include "control/cpus.h"
#include "control/files.h"
#include "control/header.h"
#include "control/names.h"
#include "control/snapshot.h"
#include "control/tracepoints.h"
#include "control/user_files.h"
#include "control/value_names.h"
#include "trace/blocks.h"

#define OPEN_CALLS	"open_calls_raw"

/* The rings' files, and the blocks of the calls that were open at their end. */
struct rings {
	struct cpu_files files;
	struct bytes open_calls;
};

struct snapshot {
	struct source source;	/* first, so that the two can be cast to each other */
	struct rings rings;
	u8 *blocks;		/* one for each CPU */
	struct unwinder unwinder;
};

static ssize_t read_block(int fd, u8 *block)
{
	ssize_t got = TEMP_FAILURE_RETRY(read(fd, block, KFT_BLOCK_SIZE));

	return got < 0 ? complain("cannot read the module's events: %s", strerror(errno)) : got;
}

/* The list needs kernel memory. Without it the events are still worth having. */
static void read_open_calls(int fd, struct bytes *blocks)
{
	ssize_t got;

	while ((got = read_block(fd, bytes_reserve(blocks, KFT_BLOCK_SIZE))) > 0)
		blocks->size += (size_t)got;
	if (!got)
		return;
	complain("the list of open calls is left out, so they are known only from the ring");
	blocks->size = 0;
}

/* The list has the calls that began before it was opened and last until it is read. */
static int rings_open(struct rings *rings, bool with_events)
{
	int list = control_has(OPEN_CALLS) ? control_open(OPEN_CALLS, O_RDONLY) : -1;
	int err = with_events ? cpu_files_open(&rings->files, "snapshot", 0) : 0;

	if (list < 0)
		return err;
	if (!err)
		read_open_calls(list, &rings->open_calls);
	close(list);
	return err;
}

static void rings_close(struct rings *rings)
{
	cpu_files_close(&rings->files);
	bytes_free(&rings->open_calls);
}

static int next_block(struct source *source, unsigned int stream, const void **block, size_t *size)
{
	struct snapshot *snapshot = (struct snapshot *)source;
	u8 *bytes = snapshot->blocks + (size_t)stream * KFT_BLOCK_SIZE;
	ssize_t got = read_block(snapshot->rings.files.fds[stream], bytes);

	if (got > 0)
		memmove(bytes, unwinder_filter(&snapshot->unwinder, bytes, &source->ustacks, NULL),
			KFT_BLOCK_SIZE);
	*block = bytes;
	*size = (size_t)got;
	return got < 0 ? -1 : got > 0;
}

static void release(struct source *source)
{
	struct snapshot *snapshot = (struct snapshot *)source;

	rings_close(&snapshot->rings);
	unwinder_free(&snapshot->unwinder);
	free(snapshot->blocks);
	free(snapshot);
}

static int make_header(struct bytes *header, char *const *argv)
{
	char *functions __free(free) = control_read("functions");

	return functions ? header_make(header, argv, functions) : -1;
}

/* A failure here does not end the reading, since events can be shown with bare addresses. */
static void read_names(struct source *source, const char *name)
{
	char *text = control_read(name);
	size_t bad_line = text ? symbols_add(source->symbols, text) : 0;

	if (bad_line)
		complain("line %zu of %s is malformed; later functions are shown as addresses",
			 bad_line, name);
	source->incomplete |= !text || bad_line;
}

static void read_layouts(struct source *source)
{
	char *text __free(free) = control_read("names/layouts");

	if (text)
		bytes_printf(&source->layouts, "%s", text);
	source->incomplete |= !text;
}

struct source *snapshot_open(struct typedb *typedb)
{
	struct snapshot *snapshot = xcalloc(1, sizeof(*snapshot));
	struct source *source = &snapshot->source;
	struct rings *rings = &snapshot->rings;
	char *const no_arguments[] = { NULL };

	snapshot->unwinder.walk.objects.open_file = control_open_user_file;
	source->release = release;
	source->call_target = control_call_target;
	source->symbols = symbols_new();
	source->signatures = signatures_of_typedb(typedb);
	if (rings_open(rings, true) || make_header(&source->header, no_arguments)) {
		source_close(source);
		return NULL;
	}
	snapshot->blocks = xcalloc(rings->files.count, KFT_BLOCK_SIZE);
	trace_info_from_metadata(&source->info, &source->header);
	source_add_blocks(source, rings->files.count, next_block);
	for (size_t at = 0; at < rings->open_calls.size; at += KFT_BLOCK_SIZE)
		source->open.damaged |= !open_list_add(&source->open, rings->open_calls.data + at,
						       rings->open_calls.size - at);
	open_list_join(source);

	/* Opening the snapshots fixed their last events, so names read now cover them all. */
	if (source->nr_waiting) {
		read_names(source, "names/kernel");
		read_names(source, "names/modules");
		read_layouts(source);
		source->value_names.live = live_names_open();
		source->tracepoints.finder = format_finder_open();
		value_names_prepare(&source->value_names);
	}
	return source;
}

/* Reads the CPUs in turn: a large ring is read in place, so its writer may overwrite it. */
static int copy_blocks(struct recording *recording, const struct rings *rings)
{
	bool *ended __free(free) = xcalloc(rings->files.count, sizeof(*ended));
	const struct cpu_files *files = &rings->files;
	unsigned int left = files->count, i;
	u8 block[KFT_BLOCK_SIZE];
	int err = 0;

	for (i = 0; left && !err; i = (i + 1) % files->count) {
		ssize_t got;

		if (ended[i])
			continue;
		got = read_block(files->fds[i], block);
		err = got < 0 ? -1 : recording_add_blocks(recording, block, (size_t)got);
		ended[i] = !got;
		left -= ended[i];
	}
	return err ?: recording_add_open_calls(recording, &rings->open_calls);
}

int snapshot_add(struct recording *recording)
{
	struct rings rings __cleanup(rings_close) = { 0 };

	return rings_open(&rings, true) ?: copy_blocks(recording, &rings);
}

int snapshot_add_open_calls(struct recording *recording)
{
	struct rings rings __cleanup(rings_close) = { 0 };

	return rings_open(&rings, false) ?: recording_add_open_calls(recording, &rings.open_calls);
}

int snapshot_skip_open_calls(struct recording *recording)
{
	struct rings rings __cleanup(rings_close) = { 0 };
	int err = rings_open(&rings, false);

	/* This time is the module's, which a time namespace does not shift. */
	if (rings.open_calls.size)
		recording->open_since_ns = ((struct kft_block *)rings.open_calls.data)->read_ns;
	return err;
}

static int save(const struct output *output, const struct rings *rings, char *const *argv,
		struct typedb *typedb, const char *ioctls)
{
	struct recording recording __cleanup(recording_free) = { 0 };
	char *stats __free(free) = control_read("stats");
	struct bytes header __cleanup(bytes_free) = { 0 };
	bool failed = !stats || make_header(&header, argv) ||
		      recording_start_live(&recording, output) ||
		      recording_add_chunk(&recording, CHUNK_HEADER, &header);

	recording_set_types(&recording, signatures_of_typedb(typedb));
	recording.direct_calls.target_of = control_call_target;
	recording_add_ioctls(&recording, ioctls);
	failed = failed || copy_blocks(&recording, rings) || recording_finish(&recording, stats);
	return failed ? -1 : 0;
}

int snapshot_write(const struct output *output, char *const *argv, struct typedb *typedb,
		   const char *ioctls)
{
	struct rings rings __cleanup(rings_close) = { 0 };

	return rings_open(&rings, true) ?: save(output, &rings, argv, typedb, ioctls);
}

int snapshot_save(const char *path, char *const *argv, struct typedb *typedb, const char *ioctls)
{
	struct output output;
	int err;

	if (output_create(&output, path))
		return -1;
	err = snapshot_write(&output, argv, typedb, ioctls) ?: output_publish(&output);
	return output_close(&output) ?: err;
}
