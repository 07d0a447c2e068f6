/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set of tasks that any context can search and change without a lock: a key
 * has one bucket, of one cache line, and takes a free way of it. One key must
 * not be added or removed from two places at once.
 */
#ifndef KFT_TASKMAP_H
#define KFT_TASKMAP_H

#include <linux/atomic.h>
#include <linux/hash.h>

#define KFT_TASKMAP_WAYS	7

struct kft_bucket {
	atomic_long_t used;	/* lets most searches for a stranger end at once */
	unsigned long keys[KFT_TASKMAP_WAYS];
};

struct kft_taskmap {
	struct kft_bucket *buckets;
	unsigned int bits;
};

int kft_taskmap_init(struct kft_taskmap *map, unsigned int bits);
void kft_taskmap_free(struct kft_taskmap *map);

static inline unsigned int kft_taskmap_size(const struct kft_taskmap *map)
{
	return KFT_TASKMAP_WAYS << map->bits;
}

/* Both return a number under kft_taskmap_size() that is the key's alone, or -1. */
int kft_taskmap_add(struct kft_taskmap *map, unsigned long key);

static __always_inline int kft_taskmap_find(const struct kft_taskmap *map, unsigned long key)
{
	u32 index = hash_long(key, map->bits), way;
	const struct kft_bucket *bucket = &map->buckets[index];

	if (!atomic_long_read(&bucket->used))
		return -1;
	for (way = 0; way < KFT_TASKMAP_WAYS; way++)
		if (READ_ONCE(bucket->keys[way]) == key)
			return index * KFT_TASKMAP_WAYS + way;
	return -1;
}

static __always_inline unsigned long kft_taskmap_key(const struct kft_taskmap *map,
						     unsigned int number)
{
	return READ_ONCE(map->buckets[number / KFT_TASKMAP_WAYS].keys[number % KFT_TASKMAP_WAYS]);
}

void kft_taskmap_remove(struct kft_taskmap *map, unsigned int number);

#endif /* KFT_TASKMAP_H */
