// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "kmod/lib/decode.h"
#include "unwind/unwinder.h"

#define EVENT_HEAD_SIZE	8	/* the first word and the stamp */

/* One block on its way into unwinder->block. */
struct pass {
	struct unwinder *unwinder;
	struct ustacks *ustacks;
	struct bytes *chunk;
	struct stack_copy *copy;
	struct kft_block head;	/* of the new block */
	u16 moved_to[KFT_BLOCK_SIZE / 4];	/* the new offset of each record that was kept */
};

static bool is_copy(unsigned int type)
{
	return type >= KFT_REC_USER_REGS && type <= KFT_REC_USER_MAP;
}

static void begin_copy(struct stack_copy *copy, const u8 *body, size_t size)
{
	size_t nr_regs = (size - sizeof(copy->head)) / sizeof(u64);

	copy->nr_regs = 0;
	if (size < sizeof(copy->head) || nr_regs > USER_REGS_MAX)
		return;
	memcpy(&copy->head, body, sizeof(copy->head));
	if (copy->head.size > KFT_USER_STACK_MAX)
		return;
	memcpy(copy->regs, body + sizeof(copy->head), nr_regs * sizeof(u64));
	copy->nr_regs = nr_regs;
	memset(copy->has_word, false, (copy->head.size + 7) / 8);
	free(copy->maps);
	copy->maps = NULL;
	copy->nr_maps = 0;
}

static void add_bytes(struct stack_copy *copy, const u8 *body, size_t size)
{
	u64 offset = kft_word64(body, 0) - copy->head.start;

	size -= sizeof(u64);
	if (offset > copy->head.size || size > copy->head.size - offset)
		return;
	memcpy(&copy->words[offset / sizeof(u64)], body + sizeof(u64), size);
	memset(&copy->has_word[offset / sizeof(u64)], true, size / 8);
}

static void add_to_copy(struct stack_copy *copy, unsigned int type, const u8 *body, size_t size)
{
	struct kft_user_map map;

	if (type == KFT_REC_USER_REGS) {
		begin_copy(copy, body, size);
	} else if (copy->nr_regs && type == KFT_REC_USER_BYTES && size >= sizeof(u64)) {
		add_bytes(copy, body, size);
	} else if (copy->nr_regs && type == KFT_REC_USER_MAP && size >= sizeof(map)) {
		memcpy(&map, body, sizeof(map));
		array_add(copy->maps, copy->nr_maps, map);
	}
}

/* Returns the number of the stack. */
static u32 unwind(struct pass *pass)
{
	struct unwinder *unwinder = pass->unwinder;
	u32 number = walk_stack(&unwinder->walk, pass->copy);

	for (unsigned int i = unwinder->walk.count; i--; ) {
		const struct user_place *place = unwinder->walk.frames[i];
		u64 key = (u64)place->id << 32 | number;

		number = (uintptr_t)map_get(&unwinder->frames, key) ?:
			 ustacks_add(pass->ustacks, number, place->func, place->object,
				     place->offset, pass->chunk);
		map_put(&unwinder->frames, key, (void *)(uintptr_t)number);
	}
	return number;
}

/* @is_skipped says that the record is of an event that an earlier copy of the block had. */
static void keep(struct pass *pass, const u8 *from, u32 offset, bool is_skipped)
{
	u8 *to = pass->unwinder->block + pass->head.used;
	struct kft_record record;
	u32 number;

	memcpy(&record, from + offset, sizeof(record));
	memcpy(to, from + offset, record.words * 4U);
	pass->moved_to[offset / 4] = pass->head.used;
	pass->head.used += record.words * 4U;
	if (record.type == KFT_REC_STACK_REF && record.aux < offset) {
		record.aux = pass->moved_to[record.aux / 4];
		memcpy(to, &record, sizeof(record));
	} else if (record.type == KFT_REC_USTACK && record.words > 1 && !is_skipped) {
		number = pass->copy->nr_regs && record.aux & KFT_USTACK_COPIED ? unwind(pass) :
										 USTACK_LOST;
		memcpy(to + sizeof(record), &number, sizeof(number));
		pass->copy->nr_regs = 0;
	}
}

/* A gap with no event after it in its block lasts until read_ns, so that must not be too late. */
static void end_gaps(struct kft_block *head, const u8 *block)
{
	struct kft_decoder decoder = { 0 };
	struct kft_event event;
	u64 ns = head->read_ns;

	kft_decoder_load(&decoder, block, KFT_BLOCK_SIZE);
	while (kft_decode(&decoder, &event) > 0)
		ns = is_copy(event.type) ? event.ns : head->read_ns;
	head->read_ns = ns;
}

static void rewrite(struct pass *pass, const struct kft_block *head, const u8 *block)
{
	unsigned int events = 0, type, size;
	bool ends_in_copy = false;

	for (u32 at = head->head_size; at + sizeof(struct kft_record) <= head->used; at += size) {
		type = block[at];
		size = block[at + 1] * 4U;
		if (!size || at + size > head->used)
			break;
		if (type >= KFT_REC_FIRST_EVENT && type < KFT_REC_FIRST_ATTACHMENT) {
			events++;
			ends_in_copy = is_copy(type);
		}
		if (!is_copy(type)) {
			keep(pass, block, at, events <= head->skip);
			continue;
		}
		pass->head.events--;
		if (events <= head->skip)
			pass->head.skip--;
		else if (size >= EVENT_HEAD_SIZE)
			add_to_copy(pass->copy, type, block + at + EVENT_HEAD_SIZE,
				    size - EVENT_HEAD_SIZE);
	}
	if (ends_in_copy)
		end_gaps(&pass->head, block);
}

static bool has_copies(const struct kft_block *head, const u8 *block)
{
	u32 at = head->head_size;

	if (head->version < KFT_BLOCK_VERSION_2)
		return false;
	for (; at + 1 < head->used && block[at + 1]; at += block[at + 1] * 4U)
		if (is_copy(block[at]))
			return true;
	return false;
}

static const u8 *filter(struct pass *pass, const struct kft_block *head, const u8 *block)
{
	u8 *out = pass->unwinder->block;

	if (!pass->copy) {
		pass->copy = xcalloc(1, sizeof(*pass->copy));
		map_put(&pass->unwinder->copies, head->cpu, pass->copy);
	}
	/* The start of one copy must not be joined to the end of another. */
	if (head->overwritten)
		pass->copy->nr_regs = 0;
	pass->head.used = head->head_size;
	rewrite(pass, head, block);
	pass->head.version = kft_block_version(out, pass->head.used);
	memcpy(out, block, head->head_size);
	memcpy(out, &pass->head, sizeof(pass->head));
	memset(out + pass->head.used, 0, KFT_BLOCK_SIZE - pass->head.used);
	return out;
}

const u8 *unwinder_filter(struct unwinder *unwinder, const u8 *block, struct ustacks *ustacks,
			  struct bytes *chunk)
{
	struct kft_decoder decoder = { 0 };
	const struct kft_block *head = &decoder.head;
	struct stack_copy *copy;

	/* The caller will refuse such a block too. */
	if (kft_decoder_load(&decoder, block, KFT_BLOCK_SIZE))
		return block;
	copy = map_get(&unwinder->copies, head->cpu);
	if (!(copy && copy->nr_regs) && !has_copies(head, block))
		return block;
	return filter(&(struct pass){ unwinder, ustacks, chunk, copy, *head, { 0 } }, head, block);
}

static void free_copy(void *copy)
{
	free(((struct stack_copy *)copy)->maps);
	free(copy);
}

void unwinder_free(struct unwinder *unwinder)
{
	objects_free(&unwinder->walk.objects);
	map_clear(&unwinder->copies, free_copy);
	map_clear(&unwinder->frames, NULL);
}
