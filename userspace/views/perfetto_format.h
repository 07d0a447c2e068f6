/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the walk over a recording hands to a format of the timeline. Items come in no order of time,
 * since a slice is known only at its end. Importers sort them, and keep the order of equal times.
 */
#ifndef VIEWS_PERFETTO_FORMAT_H
#define VIEWS_PERFETTO_FORMAT_H

#include "views/perfetto.h"

/* A row of the timeline. Both ids may be invented, and neither is 0. */
struct row {
	u32 pid, tid;
};

enum shape {
	SHAPE_INSTANT,
	SHAPE_PROCESS_INSTANT,	/* it is drawn across its process */
	SHAPE_SLICE,		/* it nests among the slices of its row */
	SHAPE_RANGE,		/* it need not nest, so it gets a track of its own */
};

/* Arrows with consecutive ids. Each joins two items, of which the first is no later. */
struct arrows {
	const char *name;
	u64 id, count;
	bool end_here;
};

/* A format gets the times of an item, and of a state, as times of the timeline. */
struct item {
	struct row row;
	enum shape shape;
	u64 ns, end_ns;		/* an instant has no @end_ns */
	const char *category;
	const char *name;	/* not terminated */
	size_t name_size;
	const char *suffix;	/* follows the name; may be NULL */
	bool is_plain;		/* the name needs no escaping */
	bool has_args;
	/* The last member of its arguments, if set. Many calls differ in nothing else. */
	const u64 *duration_ns;
	struct arrows arrows;
};

enum thread_state {
	THREAD_UNKNOWN,
	THREAD_RUNNING,
	THREAD_PREEMPTED,
	THREAD_SLEEPING,
	THREAD_WOKEN,		/* it waits for a CPU after a sleep */
};

/* A thread leaves one state for another. It comes back from an unknown state as running. */
struct state_change {
	u32 tid;
	u32 cpu;		/* the one that it gets or leaves, or else that it last had */
	u64 ns;
	enum thread_state from, to;
	u16 sleep_flags;	/* KFT_SLEEP_* */
	const struct kft_event *wake;	/* for THREAD_WOKEN */
};

struct perfetto_format {
	/* The least time from the end of a slice to the next edge on its row. */
	u64 margin_ns;
	bool nests_markers;	/* a recording's ranges are slices, as a profile's always are */
	bool has_states;	/* it shows the states of threads */
	void (*start)(struct perfetto *timeline);
	/* Comes before the first item on @row. It may be NULL. */
	void (*add_row)(struct perfetto *timeline, struct row row);
	/* Names @row, or its process. This comes after their items. */
	void (*name)(struct perfetto *timeline, struct row row, bool of_process, const char *name);
	/* Returns an object for the members of "args". Use it only if @item->has_args. */
	struct json *(*open)(struct perfetto *timeline, const struct item *item);
	void (*close)(struct perfetto *timeline, const struct item *item);
	/* Takes the states of one machine's threads. Without it, they become slices. */
	void (*change_state)(struct perfetto *timeline, const struct state_change *change);
	/* Ends the output, and frees @timeline->state. @caveat may be NULL. */
	void (*finish)(struct perfetto *timeline, const char *caveat);
};

/* Sets the name of @item to @text, which is terminated and needs no escaping. */
static inline void item_name(struct item *item, const char *text)
{
	item->name = text;
	item->name_size = strlen(text);
	item->is_plain = true;
}

static __always_inline void json_item_name(struct json *json, const char *key,
					   const struct item *item)
{
	if (item->is_plain && !item->suffix)
		json_plain(json, key, item->name, item->name_size);
	else
		json_text(json, key, item->name, item->name_size, item->suffix ?: "");
}

#endif /* VIEWS_PERFETTO_FORMAT_H */
