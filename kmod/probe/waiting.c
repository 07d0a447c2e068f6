// SPDX-License-Identifier: GPL-2.0
/*
 * The table is set-associative, with four times as many slots as may be in use. Whoever sets a
 * slot's bit in kft_waiting_used owns the slot until it publishes an id there. Whoever then swaps
 * that id for 0 owns it until it clears the bit. No id is used twice, so a copy of a slot is whole
 * if the slot has the same id before and after.
 */
#include <linux/slab.h>

#include "../../uapi/kftrace.h"
#include "waiting.h"

#define WAYS		16
#define WITHDRAWN	BIT_ULL(63)

struct slot {
	atomic64_t id;		/* of @waiter, perhaps with WITHDRAWN */
	struct kft_waiter waiter;
};

static struct slot (*sets)[WAYS];
static atomic64_t last_id;

DEFINE_STATIC_KEY_FALSE(kft_following);
unsigned long kft_waiting_used[1 << KFT_WAITING_SET_BITS];
struct kft_handoff_stats kft_handoff_stats;

static bool free_slot(u32 set, unsigned int way, u64 id)
{
	if (atomic64_cmpxchg(&sets[set][way].id, id, 0) != id)
		return false;
	if (!(id & WITHDRAWN))
		atomic_dec(&kft_handoff_stats.waiting);
	clear_bit_unlock(way, &kft_waiting_used[set]);	/* pairs with claim_slot() */
	return true;
}

/* Copies the slot. Returns its id, or 0 if it is empty or has changed meanwhile. */
static u64 read_slot(u32 set, unsigned int way, struct kft_waiter *copy)
{
	struct slot *slot = &sets[set][way];
	u64 id = atomic64_read_acquire(&slot->id);	/* pairs with kft_waiting_add() */

	/* The copy may be torn, which the second look at the id shows. */
	*copy = data_race(slot->waiter);
	smp_rmb();	/* pairs with the swap in free_slot(), which precedes any new contents */
	return (atomic64_read(&slot->id) | WITHDRAWN) == (id | WITHDRAWN) ? id : 0;
}

/* Withdrawn waiters stay until their key is queued again, or their room is needed. */
static int claim_slot(u32 set)
{
	unsigned int way;

	for (way = 0; way < WAYS; way++)
		if (!test_and_set_bit_lock(way, &kft_waiting_used[set]))
			return way;
	for (way = 0; way < WAYS; way++) {
		u64 id = atomic64_read(&sets[set][way].id);

		if (id & WITHDRAWN && free_slot(set, way, id) &&
		    !test_and_set_bit_lock(way, &kft_waiting_used[set]))
			return way;
	}
	return -ENOSPC;
}

/* The key of a tracepoint is an address, and must get the set that kft_may_be_waiting() tests. */
static u32 set_of(const struct kft_waiter *waiter)
{
	if (waiter->channel < KFT_VIAS)
		return kft_waiting_set(waiter->key);
	return hash_64(waiter->key + waiter->channel, KFT_WAITING_SET_BITS);
}

bool kft_waiting_add(struct kft_waiter *waiter)
{
	u32 set = set_of(waiter);
	int way = atomic_inc_return(&kft_handoff_stats.waiting) <= KFT_WAITING_MAX ?
		  claim_slot(set) : -ENOSPC;

	if (way < 0) {
		atomic_dec(&kft_handoff_stats.waiting);
		return false;
	}
	waiter->id = atomic64_inc_return(&last_id);
	sets[set][way].waiter = *waiter;
	atomic64_set_release(&sets[set][way].id, waiter->id);
	return true;
}

/* Returns whether the waiter counts as found. */
static bool act_on(u32 set, unsigned int way, u64 id, enum kft_waiting_action action)
{
	switch (action) {
	case KFT_TAKE:
		/* It may be withdrawn at this very moment, which then comes too late. */
		return free_slot(set, way, id) || free_slot(set, way, id | WITHDRAWN);
	case KFT_REMOVE:
		return free_slot(set, way, id) && !(id & WITHDRAWN);
	case KFT_WITHDRAW:
		if (id & WITHDRAWN ||
		    atomic64_cmpxchg(&sets[set][way].id, id, id | WITHDRAWN) != id)
			return false;
		atomic_dec(&kft_handoff_stats.waiting);
		return true;
	case KFT_PURGE:
		return id & WITHDRAWN && free_slot(set, way, id);
	default:
		return !(id & WITHDRAWN);
	}
}

bool kft_waiting_find(struct kft_waiter *waiter, enum kft_waiting_action action)
{
	u32 set = set_of(waiter), best_way = 0;
	struct kft_waiter copy, best;
	unsigned long used;
	u64 best_id = 0;

	for (used = READ_ONCE(kft_waiting_used[set]); used; used &= used - 1) {
		u64 id = read_slot(set, __ffs(used), &copy);

		if (!id || copy.key != waiter->key || copy.channel != waiter->channel ||
		    (best_id && (copy.id < best.id) != (action == KFT_TAKE)))
			continue;
		best = copy;
		best_id = id;
		best_way = __ffs(used);
	}
	if (!best_id || !act_on(set, best_way, best_id, action))
		return false;
	*waiter = best;
	return true;
}

long kft_waiting_sift(bool (*keep)(const struct kft_waiter *waiter, void *data), void *data)
{
	unsigned long used;
	long removed = 0;
	u32 set;

	for (set = 0; sets && set < ARRAY_SIZE(kft_waiting_used); set++) {
		for (used = READ_ONCE(kft_waiting_used[set]); used; used &= used - 1) {
			struct kft_waiter copy;
			u64 id = read_slot(set, __ffs(used), &copy);

			if (id && !(keep && keep(&copy, data)))
				removed += act_on(set, __ffs(used), id, KFT_TAKE);
		}
	}
	return removed;
}

int kft_waiting_alloc(void)
{
	sets = sets ?: kvcalloc(ARRAY_SIZE(kft_waiting_used), sizeof(*sets), GFP_KERNEL);
	if (!sets)
		return -ENOMEM;
	static_branch_enable(&kft_following);
	return 0;
}

void kft_waiting_free(void)
{
	static_branch_disable(&kft_following);
	kft_waiting_sift(NULL, NULL);
	atomic_set(&kft_handoff_stats.running, 0);
	kvfree(sets);
	sets = NULL;
}
