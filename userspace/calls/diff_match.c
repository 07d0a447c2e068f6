// SPDX-License-Identifier: GPL-2.0
/* Pairs the tasks and the interrupts of two runs by what they do, whatever their order. */
#include "calls/diff_align.h"

#define KEY_ID		0x01
#define KEY_LABEL	0x02
#define KEY_SHAPE	0x04
#define KEY_FIRST_ARGS	0x10	/* the name and the arguments of its first call */
#define KEY_FIRST_LABEL	0x20
#define KEY_CHILDREN	0x40
#define KEY_TASKS_ONLY	0x80

/* Nodes are paired if these parts of them are equal. The strictest test comes first. */
static const u8 rounds[] = {
	KEY_ID,
	KEY_TASKS_ONLY | KEY_CHILDREN,
	KEY_LABEL | KEY_SHAPE | KEY_FIRST_ARGS,
	KEY_LABEL | KEY_FIRST_ARGS,
	KEY_LABEL | KEY_SHAPE,
	KEY_TASKS_ONLY | KEY_LABEL | KEY_FIRST_LABEL,
	KEY_LABEL,
	KEY_TASKS_ONLY | KEY_SHAPE,
	KEY_TASKS_ONLY | KEY_FIRST_ARGS,
	KEY_TASKS_ONLY | KEY_FIRST_LABEL,
};

struct keyed {
	u64 key;
	u32 index;
};

static int by_key(const void *first, const void *second)
{
	const struct keyed *a = first, *b = second;

	return ascending(a->key, b->key) ?: ascending(a->index, b->index);
}

static u64 key_of(const struct diff_trees *trees, u32 id, unsigned int parts)
{
	const struct diff_node *node = diff_node(trees, id), *first = node;
	struct node_list children = diff_children(trees, id);
	u64 key = hash_mix(0, node->kind);

	if (node->kind == NODE_TASK && children.count)
		first = diff_node(trees, children.ids[0]);
	key = hash_mix(key, parts & KEY_ID ? id & ~AFTER_GAP : 0);
	key = hash_mix(key, parts & KEY_LABEL ? node->label : 0);
	key = hash_mix(key, parts & KEY_SHAPE ? node->shape : 0);
	if (parts & (KEY_FIRST_ARGS | KEY_FIRST_LABEL))
		key = hash_mix(key, first->label);
	for (u32 i = 0; parts & KEY_FIRST_ARGS && i < first->nr_args; i++)
		key = hash_mix(key, first->fields[i].value);
	for (u32 i = 0; parts & KEY_CHILDREN && i < children.count; i++)
		key = hash_mix(key, children.ids[i]);
	return key;
}

/* Returns how many nodes of @list are still alone, and puts them into @sorted. */
static size_t sort_alone(const struct diff_trees *trees, const struct node_list *list,
			 const u32 *partners, unsigned int parts, struct keyed *sorted)
{
	size_t count = 0;

	for (u32 i = 0; i < list->count; i++) {
		bool is_task = diff_node(trees, list->ids[i])->kind == NODE_TASK;

		if (partners[i] == NO_PARTNER && (is_task || !(parts & KEY_TASKS_ONLY)))
			sorted[count++] = (struct keyed){ key_of(trees, list->ids[i], parts), i };
	}
	array_sort(sorted, count, by_key);
	return count;
}

void align_unordered(const struct diff_trees *trees, const struct node_list lists[2],
		     u32 *partners[2])
{
	struct keyed *good __free(free) = xcalloc(lists[GOOD].count + 1, sizeof(*good));
	struct keyed *bad __free(free) = xcalloc(lists[BAD].count + 1, sizeof(*bad));

	for (int side = GOOD; side <= BAD; side++) {
		partners[side] = xcalloc(lists[side].count + 1, sizeof(u32));
		memset(partners[side], 0xff, lists[side].count * sizeof(u32));
	}
	for (size_t round = 0; round <= ARRAY_SIZE(rounds); round++) {
		bool last = round == ARRAY_SIZE(rounds);
		unsigned int parts = last ? KEY_TASKS_ONLY : rounds[round];
		size_t goods = sort_alone(trees, &lists[GOOD], partners[GOOD], parts, good);
		size_t bads = sort_alone(trees, &lists[BAD], partners[BAD], parts, bad);

		/* If each run has one task left, they are the workloads, however unlike. */
		if (last && (goods != 1 || bads != 1))
			break;
		for (size_t i = 0, j = 0; i < goods && j < bads;) {
			int order = ascending(good[i].key, bad[j].key);

			if (!order) {
				partners[GOOD][good[i].index] = bad[j].index;
				partners[BAD][bad[j].index] = good[i].index;
			}
			i += order <= 0;
			j += order >= 0;
		}
	}
}
