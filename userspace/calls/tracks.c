// SPDX-License-Identifier: GPL-2.0
/*
 * A recording has no event for the exit of a task. But a task can only be left
 * inside calls that never return, and their names tell.
 */
#include "base/array.h"
#include "calls/tracks.h"

/* With fewer tracks none is dropped, and so unfinished trees end in order of appearance. */
#define FIRST_SWEEP	4096

/* A task in do_task_dead() still makes calls on its way off the CPU, but not for this long. */
#define LAST_CALLS_NS	10000000

/* The first are the first to be dropped. */
enum task_state {
	TASK_GONE,	/* it has no open call, or has left the CPU for the last time */
	TASK_EXITING,	/* it is in the exit path, where it may still make calls */
	TASK_ALIVE,
};

struct candidate {
	struct track *track;
	enum task_state state;
};

static enum task_state state_in(const struct symbol *symbol)
{
	static const char *const exits[] = {
		"do_exit", "do_group_exit", "kthread_exit", "__*_sys_exit", "__*_sys_exit_group",
	};
	size_t i;

	if (!symbol || symbol->image->id)
		return TASK_ALIVE;
	if (!strcmp(symbol->name, "do_task_dead"))
		return TASK_GONE;
	/* Matching globs against every open call would take most of a reader's time. */
	if (!strstr(symbol->name, "_exit"))
		return TASK_ALIVE;
	for (i = 0; i < ARRAY_SIZE(exits); i++) {
		if (glob_match(exits[i], symbol->name))
			return TASK_EXITING;
	}
	return TASK_ALIVE;
}

static enum task_state state_of(const struct calls *calls, const struct track *track)
{
	struct symbols *symbols = calls->ahead.source->symbols;
	enum task_state state = TASK_ALIVE;
	const struct call *call;

	if (!real_call(track->top))
		return TASK_GONE;

	/* Below a gap mark with no parent may lie the calls of an earlier task of that number. */
	for (call = track->top; call; call = call->parent) {
		const struct kft_event *entry = &call->entry.event;
		enum task_state own, callers;

		if (call->is_gap_mark)
			continue;
		own = state_in(symbols_find(symbols, entry->func, entry->ns));
		callers = state_in(symbols_find_caller(symbols, entry->caller, entry->ns));
		state = MIN(own, state);
		state = MIN(callers, state);
	}
	return state == TASK_GONE && calls->now_ns - track->last.ns < LAST_CALLS_NS ? TASK_EXITING :
										      state;
}

static int in_order_of_dropping(const void *one, const void *other)
{
	const struct candidate *a = one, *b = other;

	return (int)a->state - (int)b->state ?:
	       ascending(a->track->last.serial, b->track->last.serial);
}

static void append(struct calls *calls, struct track *track)
{
	track->next = NULL;
	*(calls->last_track ? &calls->last_track->next : &calls->tracks) = track;
	calls->last_track = track;
	map_put(&calls->by_key, track->key, track);
}

/* Frees the tracks that have no open call. */
static void drop_empty(struct calls *calls)
{
	struct track *track, *next;

	for (track = calls->tracks; track && calls->ops->leave; track = track->next) {
		if (!track->top)
			calls->ops->leave(calls, track);
	}
	track = calls->tracks;
	calls->tracks = NULL;
	calls->last_track = NULL;
	map_clear(&calls->by_key, NULL);
	for (; track; track = next) {
		next = track->next;
		if (track->top)
			append(calls, track);
		else
			free(track);
	}
}

static void sweep(struct calls *calls, track_end_fn *end)
{
	size_t count = calls->by_key.count, i = 0;
	struct candidate *all = xcalloc(count, sizeof(*all));
	size_t kept = count < TRACKS_MAX ? count : TRACKS_KEPT;
	struct track *track;

	for (track = calls->tracks; track; track = track->next)
		all[i++] = (struct candidate){ track, state_of(calls, track) };
	qsort(all, count, sizeof(*all), in_order_of_dropping);
	for (i = 0; i < count && (all[i].state == TASK_GONE || count - i > kept); i++) {
		calls->forgotten += all[i].state == TASK_ALIVE;
		end(calls, all[i].track);
	}
	free(all);
	drop_empty(calls);
	count = calls->by_key.count;
	calls->sweep_at = 2 * count < TRACKS_MAX ? 2 * count : TRACKS_MAX;
}

struct track *tracks_add(struct calls *calls, const struct kft_event *event, track_end_fn *end)
{
	struct track *track = xcalloc(1, sizeof(*track) + calls->ops->track_size);

	if (calls->by_key.count >= FIRST_SWEEP && calls->by_key.count >= calls->sweep_at)
		sweep(calls, end);
	track->key = event_track(event);
	track->tid = event->tid;
	append(calls, track);
	return track;
}

void tracks_free(struct calls *calls, track_end_fn *end)
{
	struct track *track;

	for (track = calls->tracks; track; track = track->next)
		end(calls, track);
	drop_empty(calls);
}
