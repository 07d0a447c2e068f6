// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/holds.h"

void traced_caller_put(struct traced_caller *caller)
{
	while (caller && !--caller->users) {
		struct traced_caller *parent = caller->parent;

		event_forget(&caller->entry);
		free(caller);
		caller = parent;
	}
}

static void set_or_remove(struct map *map, u64 key, void *value)
{
	if (value)
		map_put(map, key, value);
	else
		map_remove(map, key);
}

struct held_value *holds_find(const struct holds *holds, const struct recorded_value *value)
{
	struct held_value *of = map_get(&holds->by_hash, recorded_value_hash(value));

	while (of && !recorded_values_equal(of->value, value))
		of = of->next;
	return of;
}

static struct held_value *add_value(struct holds *holds, const struct recorded_value *value)
{
	struct held_value *of = xcalloc(1, sizeof(*of));

	of->value = recorded_value_keep(value);
	of->hash = recorded_value_hash(value);
	of->serial = ++holds->serial;
	of->next = map_get(&holds->by_hash, of->hash);
	map_put(&holds->by_hash, of->hash, of);
	return of;
}

static void remove_value(struct holds *holds, struct held_value *of)
{
	struct held_value *first = map_get(&holds->by_hash, of->hash), **link = &first;

	while (*link != of)
		link = &(*link)->next;
	*link = of->next;
	set_or_remove(&holds->by_hash, of->hash, first);
	recorded_value_free(of->value);
	free(of);
}

struct hold *hold_new(struct holds *holds, const struct recorded_value *value,
		      const struct kft_event *entry)
{
	struct hold *hold = xcalloc(1, sizeof(*hold));

	event_keep(&hold->entry, entry);
	hold->begin_ns = entry->ns;
	hold->of = holds_find(holds, value) ?: add_value(holds, value);
	hold->of->users++;
	return hold;
}

static u64 task_key(const struct held_value *of, const struct kft_event *event)
{
	return (u64)event_task(event) << 32 | of->serial;
}

struct hold *holds_of_task(const struct holds *holds, const struct held_value *of,
			   const struct kft_event *event)
{
	return map_get(&holds->by_task, task_key(of, event));
}

static void unlink_hold(struct holds *holds, struct hold *hold)
{
	u64 key = task_key(hold->of, &hold->entry.event);
	struct hold *first, **link = &first;

	*(hold->older ? &hold->older->newer : &hold->list->oldest) = hold->newer;
	*(hold->newer ? &hold->newer->older : &hold->list->newest) = hold->older;
	if (hold->list != &hold->of->held)
		return;
	for (first = map_get(&holds->by_task, key); *link != hold;)
		link = &(*link)->older_of_task;
	*link = hold->older_of_task;
	set_or_remove(&holds->by_task, key, first);
}

void hold_move(struct holds *holds, struct hold *hold, struct hold_list *list)
{
	if (hold->list)
		unlink_hold(holds, hold);
	hold->list = list;
	if (!list)
		return;
	hold->older = list->newest;
	hold->newer = NULL;
	*(list->newest ? &list->newest->newer : &list->oldest) = hold;
	list->newest = hold;
	if (list != &hold->of->held)
		return;
	hold->older_of_task = holds_of_task(holds, hold->of, &hold->entry.event);
	map_put(&holds->by_task, task_key(hold->of, &hold->entry.event), hold);
}

void hold_free(struct holds *holds, struct hold *hold)
{
	if (!hold)
		return;
	hold_free(holds, hold->early);
	hold_move(holds, hold, NULL);
	if (!--hold->of->users)
		remove_value(holds, hold->of);
	traced_caller_put(hold->caller);
	event_forget(&hold->entry);
	free(hold);
}

/* The newest of each value come first, which is the cheapest order in which to remove them. */
struct hold **holds_list(const struct holds *holds, size_t *count)
{
	struct hold **all = NULL;

	*count = 0;
	for (size_t i = 0; i < holds->by_hash.size; i++) {
		for (struct held_value *of = holds->by_hash.slots[i].value; of; of = of->next) {
			for (struct hold *hold = of->held.newest; hold; hold = hold->older)
				array_add(all, *count, hold);
		}
	}
	return all;
}

void holds_free(struct holds *holds)
{
	map_clear(&holds->by_hash, NULL);
	map_clear(&holds->by_task, NULL);
}
