/* SPDX-License-Identifier: GPL-2.0 */
/* A .kft file is a sequence of compressed chunks. Documentation/file-format.md specifies it. */
#ifndef FILE_CHUNK_H
#define FILE_CHUNK_H

#include <zstd.h>

#include "base/bytes.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "blocks and files are little-endian, and are read in place"
#endif

#define FILE_MAGIC		"\211KFT\r\n\032\n"
#define FILE_VERSION		1
#define FILE_DEFAULT		"trace.kft"

struct file_head {
	char magic[8];
	u32 version;
	u32 reserved;
};

#define CHUNK_MAGIC		"KFTC"
#define CHUNK_SIZE_MAX		(64U << 20)
#define CHUNK_CPUS_MAX		8192

/* A reader skips a kind that it does not know. */
enum chunk_kind {
	CHUNK_HEADER = 1,
	CHUNK_NAMES = 2,
	CHUNK_LAYOUTS = 3,
	CHUNK_BLOCKS = 4,
	CHUNK_TRAILER = 5,
	CHUNK_TYPES = 6,
	CHUNK_POINTEES = 7,
	CHUNK_CONSTANTS = 8,
	CHUNK_FORMATS = 9,
	CHUNK_USTACKS = 10,
	CHUNK_OPEN_CALLS = 11,
};

struct chunk_head {
	char magic[4];
	u32 kind;
	u32 stored_size;	/* of the zstd frame that follows */
	u32 size;		/* of what the frame holds */
	u64 events_before;	/* this and the next two are 0 but in CHUNK_BLOCKS */
	u32 events;
	u32 cpu;
	u32 reserved;
	u32 check;
};

/* Makes a whole chunk in @out, of the kind and counts in @head and the contents in @parts. */
void chunk_pack(ZSTD_CCtx *zstd, struct chunk_head head, const struct bytes *parts, size_t count,
		struct bytes *out);

bool chunk_head_is_sound(const struct chunk_head *head);

/* Replaces @out with the contents, followed by a zero byte. Returns false for damage. */
bool chunk_unpack(ZSTD_DCtx *zstd, const struct chunk_head *head, const void *stored,
		  struct bytes *out);

#endif /* FILE_CHUNK_H */
