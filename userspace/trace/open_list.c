// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "trace/blocks.h"

/* The two entries of a call differ in time by rounding. A stamp repeats after more than this. */
#define SAME_CALL_NS	50000

struct listed_call {
	u64 ns;
	u16 flags;
	bool given;
};

static u64 key_of(const struct kft_event *entry)
{
	return ((u64)entry->tid << 32 | entry->stamp) ^ (u64)entry->depth << 56;
}

static bool read_listing(const struct kft_decoder *decoder, struct kft_listing *listing)
{
	const u8 *at = decoder->block + decoder->offset;
	size_t size = sizeof(struct kft_record) + sizeof(*listing);

	if (decoder->offset + size > decoder->head.used || at[0] != KFT_REC_LISTING)
		return false;
	memcpy(listing, at + sizeof(struct kft_record), sizeof(*listing));
	return true;
}

bool open_list_add(struct open_list *list, const void *block, size_t size)
{
	struct kft_decoder decoder = { 0 };
	struct kft_event entry;
	u8 *copy;

	if (kft_decoder_load(&decoder, block, size) || !read_listing(&decoder, &list->listing))
		return false;
	list->read_ns = decoder.head.read_ns;
	copy = memset(bytes_reserve(&list->blocks, KFT_BLOCK_SIZE), 0, KFT_BLOCK_SIZE);
	memcpy(copy, block, decoder.head.used);
	list->blocks.size += KFT_BLOCK_SIZE;
	while (kft_decode(&decoder, &entry) > 0) {
		struct listed_call *call;

		if (map_get(&list->calls, key_of(&entry)))
			continue;
		call = xcalloc(1, sizeof(*call));
		call->ns = entry.ns;
		call->flags = entry.call & (KFT_CALL_OPEN | KFT_CALL_OVER);
		map_put(&list->calls, key_of(&entry), call);
	}
	return true;
}

static int next_block(struct source *source, unsigned int index, const void **block, size_t *size)
{
	struct open_list *list = &source->open;

	if (list->next == list->blocks.size)
		return 0;
	*block = list->blocks.data + list->next;
	*size = KFT_BLOCK_SIZE;
	list->next += KFT_BLOCK_SIZE;
	return 1;
}

void open_list_join(struct source *source)
{
	source_add_blocks(source, 1, next_block);
}

const struct kft_event *open_list_mark(struct open_list *list, const struct kft_event *entry)
{
	struct listed_call *call = map_get(&list->calls, key_of(entry));

	if (!call || MAX(call->ns, entry->ns) - MIN(call->ns, entry->ns) > SAME_CALL_NS)
		return entry;
	if (call->given)
		return NULL;
	call->given = true;
	list->marked = *entry;
	list->marked.call |= entry->call & KFT_CALL_OPEN ? CALL_RECOVERED : call->flags;
	return &list->marked;
}

void open_list_free(struct open_list *list)
{
	bytes_free(&list->blocks);
	map_clear(&list->calls, free);
}
