// SPDX-License-Identifier: GPL-2.0
/* Reads the ring through each CPU's snapshot file. */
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

struct snapshot {
	struct source source;	/* first, so that the two can be cast to each other */
	struct cpu_files files;
	u8 *blocks;		/* one for each CPU */
	struct unwinder unwinder;
};

static ssize_t read_block(int fd, u8 *block)
{
	ssize_t got = TEMP_FAILURE_RETRY(read(fd, block, KFT_BLOCK_SIZE));

	return got < 0 ? complain("cannot read a CPU's snapshot: %s", strerror(errno)) : got;
}

static int next_block(struct source *source, unsigned int stream, const void **block, size_t *size)
{
	struct snapshot *snapshot = (struct snapshot *)source;
	u8 *bytes = snapshot->blocks + (size_t)stream * KFT_BLOCK_SIZE;
	ssize_t got = read_block(snapshot->files.fds[stream], bytes);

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

	cpu_files_close(&snapshot->files);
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
	char *const no_arguments[] = { NULL };

	snapshot->unwinder.walk.objects.open_file = control_open_user_file;
	source->release = release;
	source->call_target = control_call_target;
	source->symbols = symbols_new();
	source->signatures = signatures_of_typedb(typedb);
	if (cpu_files_open(&snapshot->files, "snapshot", 0) ||
	    make_header(&source->header, no_arguments)) {
		source_close(source);
		return NULL;
	}
	snapshot->blocks = xcalloc(snapshot->files.count, KFT_BLOCK_SIZE);
	trace_info_from_metadata(&source->info, &source->header);
	source_add_blocks(source, snapshot->files.count, next_block);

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
static int copy_blocks(struct recording *recording, const struct cpu_files *files)
{
	bool *ended __free(free) = xcalloc(files->count, sizeof(*ended));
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
	return err;
}

int snapshot_add(struct recording *recording)
{
	struct cpu_files files;
	int err = cpu_files_open(&files, "snapshot", 0) ?: copy_blocks(recording, &files);

	cpu_files_close(&files);
	return err;
}

static int save(const struct output *output, const struct cpu_files *files, char *const *argv,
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
	failed = failed || copy_blocks(&recording, files) || recording_finish(&recording, stats);
	return failed ? -1 : 0;
}

int snapshot_save(const char *path, char *const *argv, struct typedb *typedb, const char *ioctls)
{
	struct cpu_files files;
	struct output output;
	int err;

	if (output_create(&output, path))
		return -1;
	err = cpu_files_open(&files, "snapshot", 0) ?:
	      save(&output, &files, argv, typedb, ioctls) ?: output_publish(&output);
	cpu_files_close(&files);
	return output_close(&output) ?: err;
}
