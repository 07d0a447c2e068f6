// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/sort.h>

#include "base/headroom.h"
#include "open_list.h"
#include "probe/open_calls.h"
#include "symbols/images.h"

#define LISTING_SIZE	(4 + sizeof(struct kft_listing))
#define OPEN_SIZE	8
#define FIRST_ROOM	SZ_64K

/* The most that the records of one call take. A far address takes two more words. */
#define CALL_ROOM	(KFT_CLOCK_SIZE + KFT_TASK_SIZE + KFT_CALL_SIZE + 2 * sizeof(u64) + \
			 KFT_ARG_REGS * sizeof(u64) + KFT_RECORD_MAX + OPEN_SIZE)

/* Where the records of one call are. */
struct item {
	u64 ns;
	u32 offset;
	u16 size;
	u16 depth;
};

/* Records fill @bytes from the start, and items from the end. */
struct gathering {
	u8 *bytes;
	size_t room, used, count;
	u64 before_ns;
	struct kft_open_copy call;
};

static struct item *items_of(const struct gathering *all)
{
	return (struct item *)(all->bytes + all->room) - all->count;
}

static u32 *put_call(u32 *at, const struct kft_open_copy *call)
{
	u32 *first;

	first = kft_put_task(kft_put_clock(at, call->ticks, call->ns), &call->task);
	first[1] = kft_stamp(call->ticks, call->frame_addr);
	at = kft_put_address(kft_put_address(first + 2, call->func), call->entry.caller);
	if (call->type == KFT_REC_CALL)
		*at++ = (call->call & ~KFT_CALL_LISTED) << 16 | call->depth;
	memcpy(at, call->entry.args, call->nr_args * sizeof(u64));
	at += 2 * call->nr_args;
	first[0] = kft_first_word(call->type, (at - first) * sizeof(u32), call->state);
	memcpy(at, call->values, call->values_size);
	at += call->values_size / sizeof(u32);
	*at++ = kft_first_word(KFT_REC_OPEN, OPEN_SIZE, call->call & KFT_CALL_LISTED);
	*at++ = call->entry.cpu->number;
	return at;
}

static int gather_scope(struct gathering *all, const struct kft_scope *scope)
{
	unsigned int depth = kft_open_call_slots(scope);
	struct kft_open_copy *call = &all->call;
	bool encloses = false;

	while (depth--) {
		u32 *at = (u32 *)(all->bytes + all->used);
		u16 size;

		/* A call without a return hook is known to be open only while a callee is. */
		if (!kft_open_call_copy(scope, depth, 0, all->before_ns, call) ||
		    (call->call & KFT_CALL_INFERRED && !encloses))
			continue;
		if (all->used + CALL_ROOM + (all->count + 1) * sizeof(struct item) > all->room)
			return -ENOSPC;
		encloses = true;
		size = (put_call(at, call) - at) * sizeof(u32);
		all->count++;
		*items_of(all) = (struct item){ call->ns, all->used, size, depth };
		all->used += size;
	}
	return 0;
}

/* Returns 1 after the last list, and -ENOENT if there are no scopes. */
static int gather_list(struct gathering *all, unsigned int index, struct kft_listing *listing)
{
	const struct kft_scope *scope;
	int err = 0;

	if (!kft_sites_live()->scoped)
		return -ENOENT;
	if (!index)
		listing->since_ns = kft_scope_chains.since_ns;
	if (listing->since_ns != kft_scope_chains.since_ns)
		return -ENOENT;
	if (index == kft_scope_lists())
		return 1;
	for (scope = kft_scope_list(index); scope && !err; scope = READ_ONCE(scope->next))
		if (READ_ONCE(scope->task) != current)
			err = gather_scope(all, scope);
	return err;
}

static void *alloc(size_t size)
{
	return size <= INT_MAX && kft_has_headroom(size) ? kvzalloc(size, GFP_KERNEL) : NULL;
}

static int gather(struct gathering *all, struct kft_listing *listing)
{
	unsigned int index;
	int result = 0;

	kvfree(all->bytes);
	all->bytes = alloc(all->room);
	if (!all->bytes)
		return -ENOMEM;
	all->used = 0;
	all->count = 0;
	for (index = 0; !result; index++) {
		rcu_read_lock();
		result = gather_list(all, index, listing);
		rcu_read_unlock();
		if (need_resched())
			cond_resched();
	}
	return min(result, 0);
}

static int oldest_first(const void *one, const void *other)
{
	const struct item *a = one, *b = other;

	return a->ns != b->ns ? (a->ns < b->ns ? -1 : 1) : a->depth - b->depth;
}

static struct kft_block *begin_block(struct kft_open_list *list, u64 read_ns)
{
	struct kft_block *block = list->blocks + list->nr_blocks++ * KFT_BLOCK_SIZE;
	u32 *at = (u32 *)(block + 1);

	*block = (struct kft_block){
		.magic = KFT_BLOCK_MAGIC,
		.version = KFT_BLOCK_VERSION,
		.head_size = sizeof(*block),
		.used = sizeof(*block) + LISTING_SIZE,
		.names = atomic_read(&kft_names_generation),
		.text_base = KFT_TEXT_BASE,
		.tick_ns = kft_clock.tick_ns,
		.read_ns = read_ns,
	};
	*at = kft_first_word(KFT_REC_LISTING, LISTING_SIZE, 0);
	memcpy(at + 1, &list->listing, sizeof(list->listing));
	return block;
}

static int pack(struct kft_open_list *list, const struct gathering *all)
{
	size_t least_used = KFT_BLOCK_SIZE - sizeof(struct kft_block) - LISTING_SIZE - CALL_ROOM;
	u64 paused_ns = READ_ONCE(kft_live.paused_ns), read_ns = ktime_get_ns();
	struct item *item = items_of(all), *end = item + all->count;
	struct kft_block *block;

	list->blocks = alloc((all->used / least_used + 1) * KFT_BLOCK_SIZE);
	if (!list->blocks)
		return -ENOMEM;
	list->paused = paused_ns && kft_slow_flags() & KFT_PAUSED;
	list->listing.until_ns = list->paused ? paused_ns : read_ns;
	sort(item, all->count, sizeof(*item), oldest_first, NULL);
	for (block = begin_block(list, read_ns); item < end; item++) {
		if (block->used + item->size > KFT_BLOCK_SIZE)
			block = begin_block(list, read_ns);
		memcpy((void *)block + block->used, all->bytes + item->offset, item->size);
		block->used += item->size;
		block->events++;
	}
	return 0;
}

int kft_open_list_take(struct kft_open_list *list, u64 before_ns)
{
	struct gathering *all = kzalloc(sizeof(*all), GFP_KERNEL);
	int err;

	*list = (struct kft_open_list){};
	if (!all)
		return -ENOMEM;
	all->before_ns = before_ns;
	all->room = FIRST_ROOM;
	while ((err = gather(all, &list->listing)) == -ENOSPC)
		all->room *= 4;
	err = err ?: pack(list, all);
	kvfree(all->bytes);
	kfree(all);
	return err == -ENOENT ? 0 : err;
}
