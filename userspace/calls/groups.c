// SPDX-License-Identifier: GPL-2.0
#include <endian.h>

#include "calls/groups.h"

bool grouping_names_funcs(const struct grouping *grouping)
{
	for (size_t i = 0; i < grouping->count; i++) {
		if (!grouping->by[i].any_func)
			return true;
	}
	return false;
}

int grouping_check(struct grouping *grouping, struct source *source)
{
	for (size_t i = 0; i < grouping->count; i++) {
		if (recorded_expr_check(grouping->by[i].expr, source))
			return -1;
	}
	return 0;
}

int grouping_finish(struct grouping *grouping)
{
	int err = 0;

	for (size_t i = 0; i < grouping->count; i++)
		err |= recorded_expr_finish(grouping->by[i].expr);
	return err;
}

void grouping_free(struct grouping *grouping)
{
	for (size_t i = 0; i < grouping->count; i++) {
		recorded_expr_free(grouping->by[i].expr);
		free(grouping->by[i].text);
	}
	if (grouping->writer)
		writer_close(grouping->writer);
	bytes_free(&grouping->scratch);
}

/* Appends bytes that memcmp() orders as recorded_values_compare() does the values. */
static void add_to_key(struct bytes *key, const struct group_value *read)
{
	const struct recorded_value *value = &read->value;
	u8 class = (u8)(read->result << 5);
	u64 last;

	if (read->result == RECORDED_VALUE)
		class |= value->state << 3 | value->kind << 1 |
			 !(value->is_signed && (s64)value->number < 0);
	bytes_add(key, &class, sizeof(class));
	if (read->result != RECORDED_VALUE)
		return;
	if (value->size)
		bytes_add(key, value->data, value->size);
	last = htobe64(value->kind == RECORDED_NUMBER ? value->number :
							value->size << 1 | value->cut);
	bytes_add(key, &last, sizeof(last));
}

static struct group *new_group(struct grouping *grouping, struct source *source,
			       const struct group_value *values, size_t count)
{
	struct bytes *scratch = &grouping->scratch;
	u32 key_size = (u32)scratch->size;
	struct group *group;

	if (!grouping->writer)
		grouping->writer = writer_open_bytes(scratch);
	grouping->describe(grouping->writer, source, values, count);
	writer_flush(grouping->writer);
	group = xcalloc(1, sizeof(*group) + scratch->size + 1);
	group->key_size = key_size;
	memcpy(group->data, scratch->data, scratch->size);
	return group;
}

struct group *grouping_find(struct grouping *grouping, struct source *source, struct func *func,
			    const struct kft_event *entry, const struct kft_event *exit)
{
	struct group_value values[GROUP_BY_MAX];
	struct bytes *key = &grouping->scratch;
	bool is_named = false;
	struct group *group;
	size_t count = 0;
	u64 slot;

	key->size = 0;
	for (size_t i = 0; i < grouping->count; i++) {
		struct group_value *read = &values[count];

		read->by = &grouping->by[i];
		read->result = recorded_expr_read(read->by->expr, source, entry, exit,
						  &read->value);
		if (read->result == RECORDED_OTHER)
			continue;
		is_named |= !read->by->any_func;
		add_to_key(key, read);
		count++;
	}
	if (!count || is_named != grouping_names_funcs(grouping))
		return NULL;
	/* Keys with the same hash differ in the upper half of @slot. */
	for (slot = hash_bytes(key->data, key->size); (group = map_get(&func->groups, slot));
	     slot += 1ULL << 32) {
		if (group->key_size == key->size && !memcmp(group->data, key->data, key->size))
			return group;
	}
	group = new_group(grouping, source, values, count);
	map_put(&func->groups, slot, group);
	return group;
}

/* Returns where the totals of @group go: into the map @held, or without one into the group. */
static struct call_sums *totals_for(struct group *group, struct map *held)
{
	struct call_sums *sums = held ? map_get(held, (size_t)group) : &group->sums;

	if (!sums) {
		sums = xcalloc(1, sizeof(*sums));
		map_put(held, (size_t)group, sums);
	}
	return sums;
}

void group_end_call(struct group *group, const struct counted_call *call, struct map *held,
		    struct map *outer)
{
	struct call_sums *own = map_get(held, (size_t)group);

	if (own) {
		map_remove(held, (size_t)group);
		sums_delete(own);
	}
	/* The smaller map is merged into the larger, which keeps a deep recursion quick. */
	if (outer && outer->count < held->count) {
		struct map larger = *held;

		*held = *outer;
		*outer = larger;
	}
	for (size_t i = 0; i < held->size; i++) {
		const struct map_slot *slot = &held->slots[i];

		if (slot->value)
			sums_merge_totals(totals_for((struct group *)(size_t)slot->key, outer),
					  slot->value);
	}
	map_clear(held, sums_delete);
	if (group) {
		sums_add_call(&group->sums, call);
		sums_add_totals(totals_for(group, outer), call);
	}
}

int groups_compare(const struct group *a, const struct group *b)
{
	return memcmp(a->data, b->data, MIN(a->key_size, b->key_size)) ?:
	       ascending(a->key_size, b->key_size);
}

static int by_value(const void *a, const void *b)
{
	return groups_compare(*(struct group *const *)a, *(struct group *const *)b);
}

struct group **groups_sorted(const struct func *func)
{
	struct group **all = xcalloc(func->groups.count + 1, sizeof(struct group *));
	size_t count = 0;

	for (size_t i = 0; i < func->groups.size; i++) {
		if (func->groups.slots[i].value)
			all[count++] = func->groups.slots[i].value;
	}
	qsort(all, count, sizeof(struct group *), by_value);
	return all;
}
