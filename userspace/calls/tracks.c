// SPDX-License-Identifier: GPL-2.0
/*
 * A recording has no event for the exit of a task. However, a task that exits leaves behind open
 * calls that never return, such as do_exit(), so their names show that it is gone.
 */
#include "base/array.h"
#include "calls/tracks.h"

/* Below this number no track is dropped, so unfinished trees end in order of appearance. */
#define FIRST_SWEEP	4096

/* A task in do_task_dead() still makes calls on its way off the CPU, but not for this long. */
#define LAST_CALLS_NS	10000000

/* Tracks are dropped in this order. */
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

	if (!real_call(track->top) && !track->run)
		return TASK_GONE;

	/* Follow @parent, since the calls under a gap mark may be an earlier task's. */
	for (call = track->top; call; call = call->parent) {
		const struct kft_event *entry = &call->entry.event;
		enum task_state own, callers;

		if (call->is_gap_mark)
			continue;
		own = state_in(symbols_find(symbols, entry->func, entry->ns));
		callers = state_in(symbols_find_caller(symbols, entry->caller, entry->ns));
		state = MIN(state, MIN(own, callers));
	}
	if (state == TASK_GONE && calls->now_ns - track->last.ns < LAST_CALLS_NS)
		return TASK_EXITING;
	return state;
}

static int in_order_of_dropping(const void *one, const void *other)
{
	const struct candidate *a = one, *b = other;

	return (int)a->state - (int)b->state ?:
	       ascending(a->track->last.serial, b->track->last.serial);
}

/* Frees the tracks that have no open call or run. */
static bool drop_if_empty(void *value, void *context)
{
	struct calls *calls = context;
	struct track *track = value;

	if (track->top || track->run)
		return false;
	if (calls->ops->leave)
		calls->ops->leave(calls, track);
	free(track);
	return true;
}

/* Drops the tracks of tasks that are gone, and at TRACKS_MAX also those of the quietest others. */
static void sweep(struct calls *calls, track_end_fn *end)
{
	size_t count = calls->tracks.count, kept = count < TRACKS_MAX ? count : TRACKS_KEPT, i;
	struct candidate *all __free(free) = xcalloc(count, sizeof(*all));

	for (i = 0; i < count; i++) {
		all[i].track = calls->tracks.items[i].value;
		all[i].state = state_of(calls, all[i].track);
	}
	array_sort(all, count, in_order_of_dropping);
	for (i = 0; i < count && (all[i].state == TASK_GONE || count - i > kept); i++) {
		calls->losses.forgotten += all[i].state == TASK_ALIVE;
		end(calls, all[i].track);
	}
	ordered_sweep(&calls->tracks, drop_if_empty, calls);
	calls->sweep_at = MIN(2 * calls->tracks.count, TRACKS_MAX);
}

struct track *tracks_add(struct calls *calls, const struct kft_event *event, track_end_fn *end)
{
	struct track *track = xcalloc(1, sizeof(*track) + calls->ops->track_size);

	if (calls->tracks.count >= MAX(calls->sweep_at, FIRST_SWEEP))
		sweep(calls, end);
	track->tid = event->tid;
	ordered_add(&calls->tracks, event_track(event), track);
	return track;
}

void tracks_free(struct calls *calls, track_end_fn *end)
{
	for (size_t i = 0; i < calls->tracks.count; i++)
		end(calls, calls->tracks.items[i].value);
	ordered_sweep(&calls->tracks, drop_if_empty, calls);
}
