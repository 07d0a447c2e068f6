/* SPDX-License-Identifier: GPL-2.0 */
/* For the fuzzers that run a verb: makes a .kft file of an input, as plain.h describes. */
#ifndef FUZZ_READER_H
#define FUZZ_READER_H

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "commands/command.h"
#include "file/chunk.h"
#include "file/columns.h"
#include "fuzz/fuzz.h"
#include "fuzz/plain.h"

#define WORDS_MAX	8
#define PATH_SIZE	32

static inline void add_chunk(struct bytes *file, struct chunk_head head, const struct bytes *parts,
			     size_t count)
{
	static ZSTD_CCtx *zstd;
	static struct bytes packed;

	zstd = zstd ?: ZSTD_createCCtx();
	chunk_pack(zstd, head, parts, count, &packed);
	bytes_add(file, packed.data, packed.size);
}

static inline void add_block(struct bytes *file, struct chunk_head head,
			     const struct bytes *contents)
{
	static struct packer packer;
	union {
		struct kft_block head;
		u8 bytes[KFT_BLOCK_SIZE];
	} block;
	struct bytes parts[NR_COLUMNS + 1];
	u32 sizes[NR_COLUMNS];

	if (contents->size < sizeof(block.head) || contents->size > sizeof(block))
		return;
	memcpy(&block, contents->data, contents->size);
	block.head.used = (u16)contents->size;
	pack_block(&packer, &block);
	pack_parts(&packer, sizes, parts);
	head.kind = CHUNK_BLOCKS;
	add_chunk(file, head, parts, ARRAY_SIZE(parts));
	pack_restart(&packer);
}

static inline void add_part(struct bytes *file, const u8 *data, size_t size, u64 *events)
{
	struct chunk_head head;
	struct plain_head part;
	struct bytes contents;

	if (size < sizeof(part))
		return;
	memcpy(&part, data, sizeof(part));
	contents = (struct bytes){ (u8 *)data + sizeof(part), size - sizeof(part), 0 };
	head = (struct chunk_head){
		.kind = part.kind,
		.cpu = part.cpu,
		.events_before = events[part.cpu] + part.missing,
		.events = part.events,
	};
	events[part.cpu] = head.events_before + head.events;
	if (part.kind == PLAIN_BYTES)
		bytes_add(file, contents.data, contents.size);
	else if (part.kind == PLAIN_BLOCK)
		add_block(file, head, &contents);
	else
		add_chunk(file, head, &contents, 1);
}

static inline void write_file(int fd, const u8 *data, size_t size)
{
	const u8 *at = memmem(data, size, PLAIN_MARK, PLAIN_MARK_SIZE), *end = data + size;
	struct file_head head = { .version = FILE_VERSION };
	struct bytes file = { 0 };
	u64 events[256] = { 0 };

	memcpy(head.magic, FILE_MAGIC, sizeof(head.magic));
	bytes_add(&file, &head, sizeof(head));
	while (at) {
		const u8 *start = at + PLAIN_MARK_SIZE;

		at = memmem(start, (size_t)(end - start), PLAIN_MARK, PLAIN_MARK_SIZE);
		add_part(&file, start, (size_t)((at ?: end) - start), events);
	}
	require(!write_all(fd, file.data, file.size));
	bytes_free(&file);
}

static inline void check_output(void *unused, const char *data, size_t size)
{
	require_harmless(data, size);
}

static inline int open_file(char name[PATH_SIZE], const u8 *data, size_t size)
{
	int fd = memfd_create("recording", 0);

	require(fd >= 0);
	snprintf(name, PATH_SIZE, "/proc/self/fd/%d", fd);
	write_file(fd, data, size);
	return fd;
}

#endif /* FUZZ_READER_H */
