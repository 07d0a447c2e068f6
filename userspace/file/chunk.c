// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/map.h"
#include "base/message.h"
#include "file/chunk.h"

#define ZSTD_LEVEL	3

/* The check covers only the head. The contents have zstd's own checksum. */
static u32 head_check(const struct chunk_head *head)
{
	return hash_bytes(head, offsetof(struct chunk_head, check));
}

static void add_part(ZSTD_CCtx *zstd, const struct bytes *part, ZSTD_EndDirective end,
		     struct bytes *out)
{
	ZSTD_inBuffer from = { part->data, part->size, 0 };
	size_t left;

	do {
		size_t room = ZSTD_compressBound(part->size) + 64;
		ZSTD_outBuffer to = { bytes_reserve(out, room), room, 0 };

		left = ZSTD_compressStream2(zstd, &to, &from, end);
		if (ZSTD_isError(left)) {
			complain("cannot compress: %s", ZSTD_getErrorName(left));
			exit(EXIT_FAILURE);
		}
		out->size += to.pos;
	} while (left);
}

void chunk_pack(ZSTD_CCtx *zstd, struct chunk_head head, const struct bytes *parts, size_t count,
		struct bytes *out)
{
	size_t i;

	for (i = 0; i < count; i++)
		head.size += (u32)parts[i].size;
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
	ZSTD_CCtx_setPledgedSrcSize(zstd, head.size);

	out->size = 0;
	bytes_add(out, &head, sizeof(head));
	/*
	 * Flush after each part, so that it gets entropy tables of its own and compresses better.
	 */
	for (i = 0; i < count; i++)
		add_part(zstd, &parts[i], i + 1 < count ? ZSTD_e_flush : ZSTD_e_end, out);

	memcpy(head.magic, CHUNK_MAGIC, sizeof(head.magic));
	head.stored_size = (u32)(out->size - sizeof(head));
	head.check = head_check(&head);
	memcpy(out->data, &head, sizeof(head));
}

bool chunk_head_is_sound(const struct chunk_head *head)
{
	return !memcmp(head->magic, CHUNK_MAGIC, sizeof(head->magic)) &&
	       head->check == head_check(head) && head->size <= CHUNK_SIZE_MAX &&
	       head->stored_size <= 2 * CHUNK_SIZE_MAX && head->cpu < CHUNK_CPUS_MAX;
}

bool chunk_unpack(ZSTD_DCtx *zstd, const struct chunk_head *head, const void *stored,
		  struct bytes *out)
{
	out->size = 0;
	if (ZSTD_decompressDCtx(zstd, bytes_reserve(out, head->size + 1), head->size, stored,
				head->stored_size) != head->size)
		return false;
	out->size = head->size;
	out->data[out->size] = 0;
	return true;
}
