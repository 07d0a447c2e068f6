// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/intern.h"
#include "base/message.h"

static u32 hash_of(const u8 *data, size_t size)
{
	u64 hash = size, word;

	for (; size >= sizeof(word); data += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, data, sizeof(word));
		hash = hash_mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *data++;
	return hash_mix(hash, word) >> 32;
}

static void enlarge(struct intern_table *table)
{
	size_t size = table->nr_slots ? 2 * table->nr_slots : 256;
	u64 *slots = xcalloc(size, sizeof(*slots));

	for (size_t i = 0; i < table->nr_slots; i++) {
		size_t at = table->slots[i] >> 32;

		if (!table->slots[i])
			continue;
		while (slots[at & (size - 1)])
			at++;
		slots[at & (size - 1)] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->nr_slots = size;
}

static size_t item_size(size_t size)
{
	return sizeof(struct interned) + roundup(size, sizeof(u32));
}

static u32 append(struct intern_table *table, const void *data, size_t size)
{
	size_t whole = item_size(size);
	size_t id = table->items.size / sizeof(u32) + 1;
	struct interned *item;

	if (id + whole / sizeof(u32) >= INTERN_ID_LIMIT) {
		complain("the distinct data would take over 4 GiB" MORE "select fewer calls");
		exit(EXIT_FAILURE);
	}
	item = (struct interned *)bytes_reserve(&table->items, whole);
	*item = (struct interned){ .size = size };
	memcpy(item->data, data, size);
	table->items.size += whole;
	table->count++;
	return id;
}

u32 intern(struct intern_table *table, const void *data, size_t size)
{
	u64 hash = hash_of(data, size);

	if (4 * table->count >= 3 * table->nr_slots)
		enlarge(table);
	for (size_t at = hash; ; at++) {
		u64 *slot = &table->slots[at & (table->nr_slots - 1)];
		const struct interned *item;

		if (!*slot) {
			*slot = hash << 32 | append(table, data, size);
			return (u32)*slot;
		}
		if (*slot >> 32 != hash)
			continue;
		item = interned(table, (u32)*slot);
		if (item->size == size && !memcmp(item->data, data, size))
			return (u32)*slot;
	}
}

u32 intern_next(const struct intern_table *table, u32 id)
{
	id += id ? item_size(interned(table, id)->size) / sizeof(u32) : 1;
	return id <= table->items.size / sizeof(u32) ? id : 0;
}

void intern_free(struct intern_table *table)
{
	bytes_free(&table->items);
	free(table->slots);
	*table = (struct intern_table){ 0 };
}
