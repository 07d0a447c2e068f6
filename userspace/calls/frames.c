// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/map.h"
#include "calls/frames.h"
#include "kmod/lib/join.h"
#include "trace/event.h"

#define NO_ENTRY	0

struct task {
	u32 pid;
	u64 generation;		/* the last one in which the task had an event */
	struct kft_join join;
	struct kept_event *slots[KFT_JOIN_SLOTS];
};

struct frames {
	struct source *source;
	struct ordered_map tasks;
	u64 generation;		/* it ends when FRAMES_TASKS tasks have had an event in it */
	size_t nr_active;	/* how many have had one so far */
	u64 since_ns;		/* the end of the latest gap */
	struct kft_event event;

	/*
	 * The entries that are joined to @event. First comes a u32 for each level, which is
	 * NO_ENTRY or the offset of a struct kft_event. Its arguments and values follow it. Nothing
	 * is aligned.
	 */
	struct bytes joined;
};

struct frames *frames_new(struct source *source)
{
	struct frames *frames = xcalloc(1, sizeof(*frames));

	frames->source = source;
	return frames;
}

/* Frees a task that has had no event in the current generation. */
static bool drop_if_idle(void *value, void *frames)
{
	struct task *task = value;

	if (task->generation == ((struct frames *)frames)->generation)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(task->slots); i++) {
		if (task->slots[i])
			event_forget(task->slots[i]);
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

static void remember(struct kept_event **slot, const struct kft_event *entry)
{
	struct kft_event bare = *entry;

	bare.frames = NULL;
	bare.nr_frames = 0;
	bare.regs = NULL;
	bare.nr_regs = 0;
	if (!*slot)
		*slot = xcalloc(1, sizeof(**slot));
	event_keep(*slot, &bare);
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
		u64 func = task->slots[i] ? task->slots[i]->event.func : 0;
		const struct symbol *hot = func ? image_search(symbol->image, func) : NULL;

		if (hot && !strcmp(hot->name, symbol->name))
			slot = find_call(frames, task, event, level, hot->address);
	}
	return slot;
}

static void add_joined(struct bytes *joined, unsigned int level, const struct kft_event *entry)
{
	u32 offset = (u32)joined->size;

	memcpy(joined->data + level * sizeof(offset), &offset, sizeof(offset));
	bytes_add(joined, entry, sizeof(*entry));
	bytes_add(joined, entry->args, entry->nr_args * sizeof(u64));
	if (entry->values)
		bytes_add(joined, entry->values, entry->values_size);
}

const struct kft_event *frames_add(struct frames *frames, const struct kft_event *event)
{
	size_t table_size = (event->nr_frames + 1U) * sizeof(u32);
	struct bytes *joined = &frames->joined;
	unsigned int level;
	struct task *task;
	int own;

	if (event->type == KFT_REC_LOST)
		frames->since_ns = MAX(frames->since_ns, event->until_ns);
	if (event->type == KFT_REC_LOST || !event_is_basic(event))
		return event;
	task = task_of(frames, event);
	own = kft_join_add(&task->join, event);
	if (own >= 0)
		remember(&task->slots[own], event);
	if (!event->frames)
		return event;

	joined->size = 0;
	memset(bytes_reserve(joined, table_size), NO_ENTRY, table_size);
	joined->size = table_size;
	for (level = 0; level <= event->nr_frames; level++) {
		int slot = !level && own >= 0 ? own : find_slot(frames, task, event, level);

		if (slot >= 0)
			add_joined(joined, level, &task->slots[slot]->event);
	}
	frames->event = *event;
	frames->event.joined = joined->data;
	frames->event.joined_size = (u32)joined->size;
	return &frames->event;
}

bool frames_entry(const struct kft_event *event, unsigned int level, struct kft_event *entry)
{
	u32 offset;

	if (!event->joined || level > event->nr_frames)
		return false;
	memcpy(&offset, event->joined + level * sizeof(offset), sizeof(offset));
	if (offset == NO_ENTRY)
		return false;
	memcpy(entry, event->joined + offset, sizeof(*entry));
	entry->args = event->joined + offset + sizeof(*entry);
	if (entry->values)
		entry->values = entry->args + entry->nr_args * sizeof(u64);
	return true;
}
