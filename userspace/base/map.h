/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table from numbers to pointers. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "kmod/lib/portable.h"

struct map_slot {
	u64 key;
	void *value;		/* NULL in a free slot */
};

/* Starts zeroed. */
struct map {
	struct map_slot *slots;
	size_t size;		/* 0, or a power of two */
	size_t count;
};

static inline struct map_slot *map_slot(const struct map *map, u64 key)
{
	size_t at = key * 0x9e3779b97f4a7c15ULL >> 32;

	for (;; at++) {
		struct map_slot *slot = &map->slots[at & (map->size - 1)];

		if (slot->key == key || !slot->value)
			return slot;
	}
}

static inline void *map_get(const struct map *map, u64 key)
{
	return map->size ? map_slot(map, key)->value : NULL;
}

/* The 32-bit FNV-1a hash. Files hold it, so it must not change. */
static inline u32 hash_bytes(const void *data, size_t size)
{
	u32 hash = 2166136261U;

	for (const u8 *byte = data; size--; byte++)
		hash = (hash ^ *byte) * 16777619U;
	return hash;
}

/* Returns a key for a name. Two names may get the same key. */
#define hash_name(name)	hash_bytes(name, strlen(name))

/* Sets the value of @key. @value must not be NULL. */
void map_put(struct map *map, u64 key, void *value);

/* Takes @key out of the map, if it is there. */
void map_remove(struct map *map, u64 key);

/* Empties the map, and gives each value to @release if there is one. */
void map_clear(struct map *map, void (*release)(void *value));

/* A map that also keeps the order in which its values were added. It starts zeroed. */
struct ordered_map {
	struct map by_key;
	struct map_slot *items;
	size_t count;
};

/* Adds @value, whose @key must be new. Look it up with map_get() on @map->by_key. */
void ordered_add(struct ordered_map *map, u64 key, void *value);

/*
 * Calls @drop for each value in order, and removes those for which it returns true. @drop frees
 * them, and must not use the map. A map that is left empty holds no memory. This is how every
 * table of tasks forgets the idle ones, so that a reader's memory stays bounded.
 */
void ordered_sweep(struct ordered_map *map, bool (*drop)(void *value, void *context),
		   void *context);

#endif /* BASE_MAP_H */
