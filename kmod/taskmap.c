// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "taskmap.h"

int kft_taskmap_init(struct kft_taskmap *map, unsigned int bits)
{
	map->bits = bits;
	map->buckets = kvcalloc(1U << bits, sizeof(*map->buckets), GFP_KERNEL);
	return map->buckets ? 0 : -ENOMEM;
}

void kft_taskmap_free(struct kft_taskmap *map)
{
	kvfree(map->buckets);
}

int kft_taskmap_add(struct kft_taskmap *map, unsigned long key)
{
	u32 index = hash_long(key, map->bits), way;
	struct kft_bucket *bucket = &map->buckets[index];

	for (way = 0; way < KFT_TASKMAP_WAYS; way++) {
		/* Pairs with kft_taskmap_remove(). */
		if (!READ_ONCE(bucket->keys[way]) && !cmpxchg_acquire(&bucket->keys[way], 0, key)) {
			atomic_long_inc(&bucket->used);
			return index * KFT_TASKMAP_WAYS + way;
		}
	}
	return -1;
}

void kft_taskmap_remove(struct kft_taskmap *map, unsigned int number)
{
	struct kft_bucket *bucket = &map->buckets[number / KFT_TASKMAP_WAYS];

	atomic_long_dec(&bucket->used);
	/* Whatever goes with this number is finished with before the next key has it. */
	smp_store_release(&bucket->keys[number % KFT_TASKMAP_WAYS], 0);
}
