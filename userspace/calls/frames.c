// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/map.h"
#include "calls/frames.h"
#include "kmod/lib/join.h"
#include "trace/event.h"

#define NO_ENTRY	0

/* An entry that may be open, and those that led to it by tail calls. */
struct open_entry {
	struct kept_event entry;
	struct bytes tail_callers;	/* the innermost first, each as add_entry() writes it */
	u32 nr_tail_callers;
	u64 called;			/* the function of the outermost of them all */
};

struct task {
	u32 pid;
	u64 generation;		/* the last one in which the task had an event */
	struct kft_join join;
	struct open_entry *slots[KFT_JOIN_SLOTS];
};

struct frames {
	struct source *source;
	struct ordered_map tasks;
	u64 generation;		/* it ends when FRAMES_TASKS tasks have had an event in it */
	size_t nr_active;	/* how many have had one so far */
	u64 since_ns;		/* the end of the latest gap */
	struct direct_calls direct_calls;
	bool only_known_sites;	/* only calls from the sites in @direct_calls need joining */
	struct bytes tail_callers;	/* a spare, in which those of the next slot are built */
	struct kft_event event;

	/*
	 * The entries that are joined to @event. First comes a u32 for each level, which is
	 * NO_ENTRY or the offset of a u32 that counts the tail callers. After that come the entry
	 * and those callers, each as add_entry() writes it. Nothing is aligned.
	 */
	struct bytes joined;
};

struct frames *frames_new(struct source *source)
{
	struct frames *frames = xcalloc(1, sizeof(*frames));

	frames->source = source;
	frames->direct_calls.target_of = source->call_target;
	direct_calls_load(&frames->direct_calls, &source->trailer);
	return frames;
}

struct frames *frames_new_for_tail_calls(struct source *source)
{
	bool has_stacks = *(metadata_get(&source->header, "setting:options/stack") ?: "") == '1';
	struct frames *frames;

	if (!direct_calls_are_in(&source->trailer) && !(source->info.graph && has_stacks))
		return NULL;
	frames = frames_new(source);
	frames->only_known_sites = !source->info.graph;
	return frames;
}

static bool is_wanted(const struct frames *frames, u64 return_address)
{
	return !frames->only_known_sites || map_get(&frames->direct_calls.sites, return_address);
}

/* Frees a task that has had no event in the current generation. */
static bool drop_if_idle(void *value, void *frames)
{
	struct task *task = value;

	if (task->generation == ((struct frames *)frames)->generation)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(task->slots); i++) {
		if (!task->slots[i])
			continue;
		event_forget(&task->slots[i]->entry);
		bytes_free(&task->slots[i]->tail_callers);
		free(task->slots[i]);
	}
	free(task);
	return true;
}

void frames_free(struct frames *frames)
{
	if (!frames)
		return;
	frames->generation++;
	ordered_sweep(&frames->tasks, drop_if_idle, frames);
	bytes_free(&frames->joined);
	bytes_free(&frames->tail_callers);
	direct_calls_free(&frames->direct_calls);
	free(frames);
}

static struct task *task_of(struct frames *frames, const struct kft_event *event)
{
	struct task *task = map_get(&frames->tasks.by_key, event_task(event));

	if (!task || task->generation != frames->generation) {
		if (frames->nr_active++ == FRAMES_TASKS) {
			ordered_sweep(&frames->tasks, drop_if_idle, frames);
			frames->generation++;
			frames->nr_active = 1;
			task = NULL;
		}
		if (!task) {
			task = xcalloc(1, sizeof(*task));
			ordered_add(&frames->tasks, event_task(event), task);
		}
		task->generation = frames->generation;
	}
	/* The tid has been reused by a thread of another process. */
	if (task->pid != event->pid)
		memset(task->join.counts, 0, sizeof(task->join.counts));
	task->pid = event->pid;
	return task;
}

static void add_entry(struct bytes *to, const struct kft_event *entry)
{
	bytes_add(to, entry, sizeof(*entry));
	bytes_add(to, entry->args, entry->nr_args * sizeof(u64));
	if (entry->values)
		bytes_add(to, entry->values, entry->values_size);
}

/* Reads what add_entry() wrote at @at, and returns its end. */
static const u8 *take_entry(const u8 *at, struct kft_event *entry)
{
	memcpy(entry, at, sizeof(*entry));
	entry->args = at + sizeof(*entry);
	at = entry->args + entry->nr_args * sizeof(u64);
	if (!entry->values)
		return at;
	entry->values = at;
	return at + entry->values_size;
}

/* Returns the slot of the entry that is known to have jumped to @event, or NULL. */
static const struct open_entry *find_tail_caller(struct frames *frames, const struct task *task,
					   const struct kft_event *event)
{
	bool is_marked = event->type == KFT_REC_CALL && event->call & KFT_CALL_TAIL;
	const struct open_entry *slot;
	int previous;

	if (!is_marked && !(event->type == KFT_REC_ENTRY && event->frames))
		return NULL;
	previous = kft_join_find_previous(&task->join, event, frames->since_ns);
	if (previous < 0)
		return NULL;
	slot = task->slots[previous];
	/* A new call from there would have begun with an entry of the function that is called. */
	if (is_marked || (slot->called != event->func &&
			  direct_calls_have(&frames->direct_calls, event->caller, slot->called)))
		return slot;
	return NULL;
}

/* @slot may be @from, the slot that has jumped to its new entry. */
static void take_tail_callers(struct frames *frames, struct open_entry *slot,
			      const struct open_entry *from)
{
	bool has_room = from->nr_tail_callers < FRAMES_TAIL_CALLERS;
	struct bytes built = frames->tail_callers;

	built.size = 0;
	if (has_room)
		add_entry(&built, &from->entry.event);
	if (from->nr_tail_callers)
		bytes_add(&built, from->tail_callers.data, from->tail_callers.size);
	frames->tail_callers = slot->tail_callers;
	slot->tail_callers = built;
	slot->nr_tail_callers = from->nr_tail_callers + has_room;
	slot->called = from->called;
}

static void remember(struct frames *frames, struct open_entry **place,
		     const struct kft_event *entry, const struct open_entry *tail_caller)
{
	struct open_entry *slot = *place ?: xcalloc(1, sizeof(*slot));
	struct kft_event bare = *entry;

	*place = slot;
	if (tail_caller) {
		take_tail_callers(frames, slot, tail_caller);
	} else {
		slot->nr_tail_callers = 0;
		slot->called = entry->func;
	}
	bare.frames = NULL;
	bare.nr_frames = 0;
	bare.regs = NULL;
	bare.nr_regs = 0;
	event_keep(&slot->entry, &bare);
}

static int find_call(const struct frames *frames, const struct task *task,
		     const struct kft_event *event, unsigned int level, u64 func)
{
	if (!level)
		return kft_join_find_own(&task->join, event, func, frames->since_ns);
	return kft_join_find(&task->join, event, level - 1, func, frames->since_ns);
}

static int find_slot(struct frames *frames, const struct task *task, const struct kft_event *event,
		     unsigned int level)
{
	const struct symbol *symbol = source_frame_symbol(frames->source,
							  backtrace_frame(event, level), event->ns);
	int slot = -1;
	size_t i;

	if (!symbol || !symbol->cold)
		return symbol ? find_call(frames, task, event, level, symbol->address) : -1;
	/* "f.cold" runs in the frame of "f", so look for an "f" that this task has entered. */
	for (i = 0; i < ARRAY_SIZE(task->slots) && slot < 0; i++) {
		u64 func = task->slots[i] ? task->slots[i]->entry.event.func : 0;
		const struct symbol *hot = func ? image_search(symbol->image, func) : NULL;

		if (hot && !strcmp(hot->name, symbol->name))
			slot = find_call(frames, task, event, level, hot->address);
	}
	return slot;
}

static void add_joined(struct bytes *joined, unsigned int level, const struct open_entry *slot)
{
	u32 offset = (u32)joined->size;

	memcpy(joined->data + level * sizeof(offset), &offset, sizeof(offset));
	bytes_add(joined, &slot->nr_tail_callers, sizeof(slot->nr_tail_callers));
	add_entry(joined, &slot->entry.event);
	if (slot->nr_tail_callers)
		bytes_add(joined, slot->tail_callers.data, slot->tail_callers.size);
}

const struct kft_event *frames_add(struct frames *frames, const struct kft_event *event)
{
	size_t table_size = (event->nr_frames + 1U) * sizeof(u32);
	struct bytes *joined = &frames->joined;
	const struct open_entry *tail_caller;
	bool wanted = is_wanted(frames, event->caller);
	unsigned int level;
	struct task *task;
	int own;

	if (event->type == KFT_REC_LOST)
		frames->since_ns = MAX(frames->since_ns, event->until_ns);
	if (event->type == KFT_REC_LOST || !event_is_basic(event) || event_is_imported(event))
		return event;
	task = task_of(frames, event);
	tail_caller = wanted ? find_tail_caller(frames, task, event) : NULL;
	own = kft_join_add(&task->join, event);
	if (!wanted)
		own = -1;
	if (own >= 0)
		remember(frames, &task->slots[own], event, tail_caller);
	if (!event->frames)
		return event;

	joined->size = 0;
	memset(bytes_reserve(joined, table_size), NO_ENTRY, table_size);
	joined->size = table_size;
	for (level = 0; level <= event->nr_frames; level++) {
		int slot = level ? -1 : own;

		if (slot < 0 && level < event->nr_frames &&
		    is_wanted(frames, kft_event_frame(event, level).address))
			slot = find_slot(frames, task, event, level);
		if (slot >= 0 && task->slots[slot])
			add_joined(joined, level, task->slots[slot]);
	}
	frames->event = *event;
	frames->event.joined = joined->data;
	frames->event.joined_size = (u32)joined->size;
	return &frames->event;
}

/* Finds the entry of @level itself for the @number 0, and those of its tail callers from 1 on. */
static bool find_joined(const struct kft_event *event, unsigned int level, unsigned int number,
			struct kft_event *entry)
{
	u32 offset, nr_tail_callers;
	const u8 *at;

	if (!event->joined || level > event->nr_frames)
		return false;
	memcpy(&offset, event->joined + level * sizeof(offset), sizeof(offset));
	if (offset == NO_ENTRY)
		return false;
	memcpy(&nr_tail_callers, event->joined + offset, sizeof(nr_tail_callers));
	if (number > nr_tail_callers)
		return false;
	at = event->joined + offset + sizeof(nr_tail_callers);
	do {
		at = take_entry(at, entry);
	} while (number--);
	return true;
}

bool frames_entry(const struct kft_event *event, unsigned int level, struct kft_event *entry)
{
	return find_joined(event, level, 0, entry);
}

bool frames_tail_caller(const struct kft_event *event, unsigned int level, unsigned int number,
			struct kft_event *entry)
{
	return find_joined(event, level, number + 1, entry);
}
