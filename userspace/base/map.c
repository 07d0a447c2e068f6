// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/map.h"

static void enlarge(struct map *map)
{
	struct map old = *map;
	size_t i;

	map->size = old.size ? 2 * old.size : 64;
	map->slots = xcalloc(map->size, sizeof(*map->slots));
	for (i = 0; i < old.size; i++) {
		if (old.slots[i].value)
			*map_slot(map, old.slots[i].key) = old.slots[i];
	}
	free(old.slots);
}

void map_put(struct map *map, u64 key, void *value)
{
	struct map_slot *slot;

	if (2 * map->count >= map->size)
		enlarge(map);
	slot = map_slot(map, key);
	map->count += !slot->value;
	*slot = (struct map_slot){ key, value };
}

void map_remove(struct map *map, u64 key)
{
	struct map_slot *slot = map->size ? map_slot(map, key) : NULL;

	if (!slot || !slot->value)
		return;
	slot->value = NULL;
	map->count--;
	/* A search stops at a free slot, so the entries behind this one are placed anew. */
	for (size_t at = (size_t)(slot - map->slots) + 1; ; at++) {
		struct map_slot moved;

		slot = &map->slots[at & (map->size - 1)];
		if (!slot->value)
			return;
		moved = *slot;
		slot->value = NULL;
		*map_slot(map, moved.key) = moved;
	}
}

void ordered_add(struct ordered_map *map, u64 key, void *value)
{
	map_put(&map->by_key, key, value);
	array_add(map->items, map->count, (struct map_slot){ key, value });
}

void ordered_sweep(struct ordered_map *map, bool (*drop)(void *value, void *context), void *context)
{
	struct ordered_map old = *map;

	*map = (struct ordered_map){ 0 };
	map_clear(&old.by_key, NULL);
	for (size_t i = 0; i < old.count; i++) {
		if (!drop(old.items[i].value, context))
			ordered_add(map, old.items[i].key, old.items[i].value);
	}
	free(old.items);
}

void map_clear(struct map *map, void (*release)(void *value))
{
	size_t i;

	for (i = 0; release && i < map->size; i++) {
		if (map->slots[i].value)
			release(map->slots[i].value);
	}
	free(map->slots);
	*map = (struct map){ 0 };
}
