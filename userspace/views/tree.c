// SPDX-License-Identifier: GPL-2.0
/*
 * Prints call trees as text. A call is written when it ends, preceded by the opening lines of any
 * of its callers that have none yet. That lets a selection go by duration, and a selected call
 * always shows with the path to it. A gap mark is never selected, so it shows only on such a path.
 *
 * The lines of each track are held back until its outermost call ends, or until they take too much
 * memory. This keeps the trees of different tasks apart.
 */
#include "base/memory.h"
#include "views/tree_lines.h"
#include "views/values.h"

#define HELD_BY_TRACK	(8U << 20)
#define HELD_IN_ALL	(24U << 20)

struct call_state {
	struct call *child;	/* the next call on the path that is being opened */
	bool opened;		/* its first line is written */
};

/* A run of identical calls without children, held back since the next call may extend it. */
struct run {
	struct kept_event entry, exit;
	enum call_end how;
	u64 count;
};

struct track_state {
	struct bytes held;
	struct run *run;	/* NULL between trees */
	bool resumes;		/* the first part of its tree is in the output */
	u64 gaps;		/* how many gaps its tree has noted, or began after */
};

struct tree_view {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct tree_lines lines;
	struct writer *out;
	struct track *writing;	/* the track whose lines are in @lines.out */
	struct track *waiting;	/* a track whose last tree the next may repeat */
	struct track *unfinished;	/* the output ends in the middle of this track's tree */
	size_t held;
	struct bytes spare_held;	/* reused, since fresh pages cost more than formatting */
	struct run *spare_run;
};

static struct call_state *call_state(struct call *call)
{
	return (struct call_state *)call->data;
}

static struct track_state *track_state(struct track *track)
{
	return (struct track_state *)track->data;
}

static void hold(void *context, const char *data, size_t size)
{
	struct tree_view *view = context;
	struct bytes *held = &track_state(view->writing)->held;

	if (!held->data) {
		*held = view->spare_held;
		view->spare_held = (struct bytes){ 0 };
	}
	bytes_add(held, data, size);
	view->held += size;
}

static void write_for(struct tree_view *view, struct track *track)
{
	if (view->writing != track)
		writer_flush(view->lines.out);
	view->writing = track;
}

static void end_run(struct tree_view *view, struct track *track)
{
	struct run *run = track_state(track)->run;

	write_for(view, track);
	if (!run || !run->count)
		return;
	tree_write_leaf(&view->lines, &run->entry.event, run->how,
			run->how == CALL_RETURNED ? &run->exit.event : NULL, run->count);
	run->count = 0;
}

static void free_run(struct run *run)
{
	if (!run)
		return;
	event_forget(&run->entry);
	event_forget(&run->exit);
	free(run);
}

static void write_break(struct tree_view *view, struct track *track, const char *note)
{
	struct writer *lines_out = view->lines.out;

	view->lines.out = view->out;
	tree_write_note(&view->lines, track, 0, note);
	view->lines.out = lines_out;
}

static void note_unfinished(struct tree_view *view)
{
	if (view->unfinished)
		write_break(view, view->unfinished, "continues below");
	view->unfinished = NULL;
}

static void recycle(struct tree_view *view, struct bytes *held)
{
	/* Free a buffer that was much larger than its tree, so that little memory lies idle. */
	if (held->room > 4 * held->size + WRITER_SIZE) {
		bytes_free(held);
		return;
	}
	bytes_free(&view->spare_held);
	view->spare_held = (struct bytes){ .data = held->data, .room = held->room };
	*held = (struct bytes){ 0 };
}

/* Moves a track's lines to the output. @whole says that they end its tree. */
static void release(struct tree_view *view, struct track *track, bool whole)
{
	struct track_state *state = track_state(track);

	writer_flush(view->lines.out);
	if (!state->held.size)
		return;
	text_flush(&view->lines.text);
	if (view->unfinished != track) {
		note_unfinished(view);
		if (state->resumes)
			write_break(view, track, "continued");
	}
	put_bytes(view->out, state->held.data, state->held.size);
	view->held -= state->held.size;
	recycle(view, &state->held);
	state->resumes = !whole;
	view->unfinished = whole ? NULL : track;
}

static void end_tree(struct tree_view *view, struct track *track)
{
	struct track_state *state = track_state(track);

	end_run(view, track);
	release(view, track, true);
	if (state->run) {
		free_run(view->spare_run);
		view->spare_run = state->run;
		state->run = NULL;
	}
}

static void end_waiting(struct tree_view *view)
{
	if (view->waiting)
		end_tree(view, view->waiting);
	view->waiting = NULL;
}

static void limit_memory(struct tree_view *view, struct track *track)
{
	if (view->held > HELD_IN_ALL) {
		end_waiting(view);
		for (size_t i = 0; i < view->calls.tracks.count; i++)
			release(view, view->calls.tracks.items[i].value, false);
	} else if (track_state(track)->held.size > HELD_BY_TRACK) {
		end_waiting(view);
		release(view, track, false);
	}
}

/* Writes the first lines that @call and its callers lack. */
static void open_path(struct tree_view *view, struct track *track, struct call *call)
{
	struct call *first = NULL;

	for (; call && !call_state(call)->opened; call = call->parent) {
		call_state(call)->child = first;
		first = call;
	}
	if (!first)
		return;
	if (view->waiting == track)
		end_waiting(view);
	end_run(view, track);
	for (call = first; call; call = call_state(call)->child) {
		if (call->is_gap_mark)
			tree_write_gap_mark(&view->lines, &call->entry.event, true);
		else
			tree_write_open(&view->lines, &call->entry.event);
		call_state(call)->opened = true;
	}
}

/* Notes a gap in each tree that was open across it, before the next line of that tree. */
static void note_gaps(struct tree_view *view, struct track *track, struct call *inside)
{
	struct track_state *state = track_state(track);

	/* A gap's event comes at its start, so a tree can begin while the gap still lasts. */
	if (state->gaps == view->calls.gaps.count ||
	    (!inside && view->calls.gaps.until_ns > view->calls.now_ns))
		return;
	if (inside && !call_state(inside)->opened &&
	    (!inside->selected || view->calls.selection->by_duration))
		return;
	state->gaps = view->calls.gaps.count;
	if (!inside)
		return;
	open_path(view, track, inside);
	end_run(view, track);
	tree_write_note(&view->lines, track, inside->entry.event.depth + 1U,
			"events were lost about here");
}

static void add_leaf(struct tree_view *view, struct track *track, const struct kft_event *entry,
		     enum call_end how, const struct kft_event *exit)
{
	struct text_view *text = &view->lines.text;
	struct track_state *state = track_state(track);
	struct run *run = state->run;

	if (run && run->count && run->how == how &&
	    text_entries_alike(text, &run->entry.event, entry) &&
	    (!exit || values_alike(text->source, &run->exit.event, exit))) {
		run->count++;
		run->exit.event.duration_ns += exit ? exit->duration_ns : 0;
		return;
	}
	if (view->waiting == track)
		end_waiting(view);
	end_run(view, track);
	if (!text->options->fold) {
		tree_write_leaf(&view->lines, entry, how, exit, 1);
		return;
	}
	if (!state->run) {
		state->run = view->spare_run ?: xcalloc(1, sizeof(*run));
		view->spare_run = NULL;
	}
	run = state->run;
	event_keep(&run->entry, entry);
	if (exit)
		event_keep(&run->exit, exit);
	run->how = how;
	run->count = 1;
}

/* Call this after the last line of a call. It ends the tree if the call was @outermost. */
static void end_call(struct tree_view *view, struct track *track, bool outermost)
{
	const struct run *run = track_state(track)->run;

	if (!outermost) {
		limit_memory(view, track);
		return;
	}
	if (view->waiting != track)
		end_waiting(view);
	view->waiting = track;
	if (!run || !run->count)
		end_waiting(view);
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	note_gaps((struct tree_view *)calls, track, call->below);
}

static bool is_slow_enough(struct tree_view *view, const struct call *call, enum call_end how,
			   const struct kft_event *exit)
{
	u64 ns = exit ? exit->duration_ns : 0;

	if (how == CALL_UNFINISHED)
		ns = view->calls.now_ns - call->entry.event.ns;
	return selection_has_duration(view->calls.selection, ns);
}

static bool has_lines(struct tree_view *view, struct track *track)
{
	if (view->writing == track)
		writer_flush(view->lines.out);
	return track_state(track)->held.size;
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct tree_view *view = (struct tree_view *)calls;

	note_gaps(view, track, call);
	if (call_state(call)->opened) {
		end_run(view, track);
		if (call->is_gap_mark)
			tree_write_gap_mark(&view->lines, &call->entry.event, false);
		else
			tree_write_close(&view->lines, track, &call->entry.event, how, exit);
	} else if (call->selected && is_slow_enough(view, call, how, exit)) {
		open_path(view, track, call->parent);
		note_gaps(view, track, call->parent);
		add_leaf(view, track, &call->entry.event, how, exit);
	} else {
		/* A gap mark with no parent may have been written while this call was open. */
		if (!call->below && view->waiting != track && has_lines(view, track))
			end_call(view, track, true);
		return;
	}
	end_call(view, track, !call->below);
}

static void on_orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	struct tree_view *view = (struct tree_view *)calls;

	if (!selection_has_duration(calls->selection, exit->duration_ns))
		return;
	note_gaps(view, track, track->top);
	open_path(view, track, track->top);
	if (view->waiting == track)
		end_waiting(view);
	end_run(view, track);
	tree_write_orphan(&view->lines, exit);
	end_call(view, track, !track->top);
}

static void on_other(struct calls *calls, const struct kft_event *event)
{
	struct tree_view *view = (struct tree_view *)calls;
	struct text_view *text = &view->lines.text;
	bool gap = event->type == KFT_REC_LOST;
	struct track *track = gap ? NULL : calls_track(calls, event);

	if (!text_shows(event) || !calls->selected || (!gap && calls->selection->by_duration))
		return;
	if (track && track->top) {
		open_path(view, track, track->top);
		end_run(view, track);
		text_write_event(text, view->lines.out, event, 1);
		limit_memory(view, track);
		return;
	}
	end_waiting(view);
	note_unfinished(view);
	text_add(text, event);
}

static void on_leave(struct calls *calls, struct track *track)
{
	struct tree_view *view = (struct tree_view *)calls;

	end_waiting(view);
	end_tree(view, track);
	if (view->unfinished == track)
		view->unfinished = NULL;
}

void view_tree(struct source *source, struct view_options *options, struct writer *out)
{
	static const struct calls_ops ops = {
		.call_size = sizeof(struct call_state),
		.track_size = sizeof(struct track_state),
		.begin = on_begin,
		.end = on_end,
		.orphan = on_orphan,
		.other = on_other,
		.leave = on_leave,
	};
	struct tree_view view = {
		.calls = view_calls(source, options),
		.lines.text = { .source = source, .options = options, .out = out },
		.out = out,
	};

	view.calls.ops = &ops;
	view.lines.out = writer_open_sink(hold, &view);
	if (source->info.graph)
		tree_write_title(out);
	else
		text_write_title(&view.lines.text);
	while (!out->error && calls_next(&view.calls))
		;
	calls_finish(&view.calls);
	options->forgotten = view.calls.losses.forgotten;
	text_finish(&view.lines.text);
	writer_close(view.lines.out);
	bytes_free(&view.spare_held);
	free_run(view.spare_run);
}
