/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a .kft file. */
#ifndef FILE_RECORDING_H
#define FILE_RECORDING_H

#include "file/chunk.h"
#include "file/output.h"
#include "file/used_formats.h"
#include "file/used_pids.h"
#include "file/used_symbols.h"
#include "file/used_types.h"
#include "trace/direct_calls.h"
#include "trace/results.h"
#include "unwind/unwinder.h"

/* The first failure to write is reported, and after it every function here returns -1. */
struct recording {
	const struct output *output;
	char *(*read_names)(const char *file);
	const char *modules_file;	/* the names file that lists the modules */
	struct used_symbols used_symbols;
	struct used_types used_types;
	struct used_pids used_pids;
	struct tracepoints tracepoints;	/* give it a finder, to have formats stored */
	struct direct_calls direct_calls;
	struct results results;
	struct unwinder unwinder;
	struct ustacks ustacks;
	u64 ustack_ends[USTACK_FIRST_FRAME];	/* how many stacks ended in each way */
	u64 open_since_ns;	/* open calls that began before this are left out */
	u64 events;
	u64 markers;
	u64 size;		/* of the file so far */
	bool failed;

	ZSTD_CCtx *zstd;
	struct bytes packed;
	struct bytes new_frames;	/* for the next CHUNK_USTACKS */
	struct map cpus;	/* by CPU */
	char *layouts;		/* as last stored */
	u32 names;		/* the newest version of the names that a block has asked for */
	bool has_names;
};

/*
 * @read_names gives the text of a file such as "names/kernel", or NULL after a message. If there is
 * a @finder, the recording takes it over, and reads only the names that its events use.
 */
int recording_start(struct recording *recording, const struct output *output,
		    char *(*read_names)(const char *file), struct name_finder *finder);

/* Makes the recording store types too, from the next block on. It takes over @signatures. */
static inline void recording_set_types(struct recording *recording, struct signatures *signatures)
{
	recording->used_types.signatures = signatures;
}

/* Makes the recording store the names of values too. It takes over @live. */
static inline void recording_set_value_names(struct recording *recording, struct live_names *live)
{
	recording->used_types.names.live = live;
}

/* Adds the user's names for ioctl commands: lines for ioctls_add(), or NULL. */
static inline void recording_add_ioctls(struct recording *recording, const char *names)
{
	if (names)
		ioctls_add(&recording->used_types.names.ioctls, names, true);
}

/* Stores a chunk of any kind but CHUNK_BLOCKS. The first is the CHUNK_HEADER. */
int recording_add_chunk(struct recording *recording, enum chunk_kind kind,
			const struct bytes *contents);

/* Takes whole blocks of KFT_BLOCK_SIZE bytes, each CPU's in order. */
int recording_add_blocks(struct recording *recording, const u8 *blocks, size_t size);

/* Takes the whole of the module's open_calls_raw. */
int recording_add_open_calls(struct recording *recording, const struct bytes *blocks);

/* Writes out all blocks so far, so that they survive the recorder. */
int recording_flush(struct recording *recording);

/* Flushes, and stores the trailer with the text of the module's @stats. No block may follow. */
int recording_finish(struct recording *recording, const char *stats);

/* This also accepts a recording that is still zeroed. */
void recording_free(struct recording *recording);

#endif /* FILE_RECORDING_H */
