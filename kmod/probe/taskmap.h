/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash set of tasks that any context can search and change without a lock. Each key hashes
 * to one bucket, which fills one cache line, and takes a free word of it. The same key must
 * not be added or removed from two places at once.
 */
#ifndef KFT_PROBE_TASKMAP_H
#define KFT_PROBE_TASKMAP_H

#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/slab.h>

#define KFT_TASKMAP_WAYS	7

/*
 * Word 0 of a bucket counts its keys, so that a search of an empty bucket ends at once. The
 * index of a key's word is the key's number.
 */
#define KFT_BUCKET_WORDS	(KFT_TASKMAP_WAYS + 1)

struct kft_taskmap {
	unsigned long *words;
	u32 mask;	/* turns a hash into the index of a bucket's word 0 */
};

static inline int kft_taskmap_init(struct kft_taskmap *map, unsigned int bits)
{
	map->mask = (BIT(bits) - 1) * KFT_BUCKET_WORDS;
	map->words = kvcalloc(BIT(bits), KFT_BUCKET_WORDS * sizeof(*map->words), GFP_KERNEL);
	return map->words ? 0 : -ENOMEM;
}

static inline void kft_taskmap_free(struct kft_taskmap *map)
{
	kvfree(map->words);
}

static __always_inline u32 kft_taskmap_bucket(const struct kft_taskmap *map, unsigned long key)
{
	return key * GOLDEN_RATIO_32 >> 28 & map->mask;
}

static __always_inline unsigned long kft_taskmap_key(const struct kft_taskmap *map, u32 number)
{
	return READ_ONCE(map->words[number]);
}

/* This and kft_taskmap_find() return the key's number, or -1 if it is not in the set. */
static __always_inline int kft_taskmap_add(struct kft_taskmap *map, unsigned long key)
{
	u32 first = kft_taskmap_bucket(map, key), way;
	unsigned long *bucket = &map->words[first];

	for (way = 1; way < KFT_BUCKET_WORDS; way++) {
		/* Pairs with kft_taskmap_remove(). */
		if (likely(!cmpxchg_acquire(&bucket[way], 0, key))) {
			atomic_long_inc((atomic_long_t *)bucket);
			return first + way;
		}
	}
	return -1;
}

static __always_inline int kft_taskmap_find(const struct kft_taskmap *map, unsigned long key)
{
	u32 number = kft_taskmap_bucket(map, key);

	if (likely(!READ_ONCE(map->words[number])))
		return -1;
	while (++number % KFT_BUCKET_WORDS)
		if (kft_taskmap_key(map, number) == key)
			return number;
	return -1;
}

static __always_inline void kft_taskmap_remove(struct kft_taskmap *map, u32 number)
{
	unsigned long *words = map->words;

	atomic_long_dec((atomic_long_t *)&words[number & -KFT_BUCKET_WORDS]);
	/* Pairs with kft_taskmap_add(): this key's data is not used after the word is free. */
	smp_store_release(&words[number], 0);
}

#endif /* KFT_PROBE_TASKMAP_H */
