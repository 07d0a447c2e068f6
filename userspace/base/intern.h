/* SPDX-License-Identifier: GPL-2.0 */
/* Stores each distinct string of bytes once, and names it by a number. */
#ifndef BASE_INTERN_H
#define BASE_INTERN_H

#include "base/bytes.h"

/* Every id is below this, so that its user can put a flag beside it. No id is 0. */
#define INTERN_ID_LIMIT	(1U << 30)

struct interned {
	u32 size;
	u32 mark;		/* for the user; it starts as 0 */
	u32 data[];
};

/* Starts zeroed. */
struct intern_table {
	struct bytes items;
	u64 *slots;		/* a hash in the upper half, an id in the lower; or 0 */
	size_t nr_slots, count;
};

/* Returns the id of these bytes. They are copied if they are new, which moves all items. */
u32 intern(struct intern_table *table, const void *data, size_t size);

static inline struct interned *interned(const struct intern_table *table, u32 id)
{
	return (struct interned *)((u32 *)table->items.data + id - 1);
}

/* Returns the id that was made after @id, or the first for 0. Returns 0 after the last. */
u32 intern_next(const struct intern_table *table, u32 id);

void intern_free(struct intern_table *table);

/* Mixes @word into @hash. */
static inline u64 hash_mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return (hash ^ hash >> 32) * 0xd6e8feb86659fd93ULL + 1;
}

#endif /* BASE_INTERN_H */
