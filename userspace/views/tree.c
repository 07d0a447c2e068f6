// SPDX-License-Identifier: GPL-2.0
/*
 * Prints call trees as text. A call is written when it ends, preceded by the opening lines of any
 * of its callers that have none yet. That lets a selection go by duration, and a selected call
 * always shows with the path to it. A gap mark is never selected, so it shows only on such a path.
 *
 * Each outermost call and each run of a hand-off writes to a strand of its own, and pieces.c puts
 * those in order.
 */
#include "base/array.h"
#include "trace/counters.h"
#include "views/tree_view.h"
#include "views/values.h"

static void select_strand(struct tree_view *view, struct strand *strand)
{
	piece_select(&view->pieces, &strand->piece);
	view->lines.shift = strand->shift;
	view->lines.request = view->calls.follows && !strand->nesting ? strand->request : 0;
}

void tree_flush(struct tree_view *view, struct strand *strand)
{
	struct leaves *leaves = strand->leaves;

	if (!leaves || !leaves->count)
		return;
	select_strand(view, strand);
	tree_write_leaf(&view->lines, &leaves->entry.event, leaves->how,
			leaves->how == CALL_RETURNED ? &leaves->exit.event : NULL, leaves->count);
	leaves->count = 0;
}

void tree_write_to(struct tree_view *view, struct strand *strand)
{
	select_strand(view, strand);
	tree_flush(view, strand);
}

static void free_leaves(struct leaves *leaves)
{
	if (!leaves)
		return;
	event_forget(&leaves->entry);
	event_forget(&leaves->exit);
	free(leaves);
}

struct strand *tree_new_strand(struct tree_view *view, const struct kft_event *event, u64 request)
{
	struct strand *strand = (struct strand *)piece_new(&view->pieces, NULL);

	strand->owner = line_owner_of(event);
	strand->request = request;
	return strand;
}

void tree_begin_on(struct tree_view *view, struct strand *strand, struct track *track)
{
	/* A gap's event comes at its start, so a tree can begin while the gap still lasts. */
	if (view->calls.gaps.until_ns <= view->calls.now_ns)
		track_state(track)->noted_gaps = view->calls.gaps.count;
	strand->gaps = track_state(track)->noted_gaps;
	strand->track = track;
}

void tree_close_strand(struct tree_view *view, struct strand *strand)
{
	tree_flush(view, strand);
	if (strand->leaves) {
		free_leaves(view->spare_leaves);
		view->spare_leaves = strand->leaves;
		strand->leaves = NULL;
	}
	piece_close(&view->pieces, &strand->piece);
}

static void end_waiting(struct tree_view *view)
{
	if (view->waiting)
		tree_close_strand(view, view->waiting);
	view->waiting = NULL;
}

/* Writes the first lines that @call, which may be NULL, and its callers in @strand lack. */
static void open_path(struct tree_view *view, struct strand *strand, struct call *call)
{
	struct call *first = NULL;

	for (; call && !call_state(call)->opened && call_state(call)->strand == strand;
	     call = call->parent) {
		call_state(call)->child = first;
		first = call;
	}
	if (strand->handoff)
		tree_open_run(view, strand);
	for (call = first; call; call = call_state(call)->child) {
		tree_write_to(view, strand);
		if (call->is_gap_mark)
			tree_write_gap_mark(&view->lines, &call->entry.event);
		else
			tree_write_open(&view->lines, &call->entry.event);
		call_state(call)->opened = true;
		if (piece_has_parts_since(&strand->piece, call_state(call)->born))
			piece_pull_parts(&view->pieces, &strand->piece, call_state(call)->born);
	}
}

/* Notes a gap in each tree that was open across it, before the next line of that tree. */
static void note_gaps(struct tree_view *view, struct strand *strand, struct call *inside)
{
	if (strand->gaps == view->calls.gaps.count || !inside ||
	    call_state(inside)->strand != strand)
		return;
	if (!call_state(inside)->opened &&
	    (!inside->selected || view->calls.selection->by_duration))
		return;
	strand->gaps = view->calls.gaps.count;
	track_state(strand->track)->noted_gaps = strand->gaps;
	strand_keep(strand);
	open_path(view, strand, inside);
	tree_write_to(view, strand);
	tree_write_note(&view->lines, line_owner_on(strand->track), inside->entry.event.depth + 1U,
			"events were lost about here");
}

unsigned int tree_open_place(struct tree_view *view, const struct place *place)
{
	struct strand *strand = strand_at(place);

	open_path(view, strand, place->call);
	note_gaps(view, strand, place->call);
	tree_write_to(view, strand);
	return place->call ? place->call->entry.event.depth + 1U : place->run->depth;
}

static bool add_to_leaves(struct tree_view *view, struct leaves *leaves,
			  const struct kft_event *entry, enum call_end how,
			  const struct kft_event *exit)
{
	struct text_view *text = &view->lines.text;

	if (!leaves || !leaves->count || leaves->how != how ||
	    !text_entries_alike(text, &leaves->entry.event, entry) ||
	    (exit && (!values_alike(text->source, &leaves->exit.event, exit) ||
		      !counters_fold(&leaves->exit, exit))))
		return false;
	leaves->count++;
	leaves->exit.event.duration_ns += exit ? exit->duration_ns : 0;
	return true;
}

static void add_leaf(struct tree_view *view, struct strand *strand, const struct kft_event *entry,
		     enum call_end how, const struct kft_event *exit)
{
	struct leaves *leaves = strand->leaves;

	if (add_to_leaves(view, leaves, entry, how, exit))
		return;
	tree_write_to(view, strand);
	/* loops.c needs the duration of each call. */
	if (!view->lines.text.options->fold || view->lines.text.options->loops) {
		tree_write_leaf(&view->lines, entry, how, exit, 1);
		return;
	}
	if (!leaves) {
		leaves = view->spare_leaves ?: xcalloc(1, sizeof(*leaves));
		view->spare_leaves = NULL;
		strand->leaves = leaves;
	}
	event_keep(&leaves->entry, entry);
	if (exit)
		event_keep(&leaves->exit, exit);
	leaves->how = how;
	leaves->count = 1;
}

/*
 * Adds a tree of one line. It is folded into the tree before it only if no other began in between,
 * or if a selection may hide such a one.
 */
static void add_lone_leaf(struct tree_view *view, struct strand *strand,
			  const struct kft_event *entry, enum call_end how,
			  const struct kft_event *exit)
{
	struct strand *last = view->waiting;

	if (last && (strand->piece.previous == &last->piece || view->calls.selection->narrowed) &&
	    add_to_leaves(view, last->leaves, entry, how, exit)) {
		tree_close_strand(view, strand);
		return;
	}
	end_waiting(view);
	add_leaf(view, strand, entry, how, exit);
	view->waiting = strand;
	/* Each request has a number to show. */
	if (view->calls.follows)
		end_waiting(view);
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct tree_view *view = (struct tree_view *)calls;
	struct call_state *state = call_state(call);

	state->born = ++view->births;
	if (call->begins_request) {
		state->strand = tree_new_strand(view, &call->entry.event, call->request->number);
		tree_begin_on(view, state->strand, track);
		return;
	}
	state->strand = call->run ? strand_of_run(call->run) : call_state(call->parent)->strand;
	if (call->run)
		strand_did(state->strand, call->entry.event.func);
	note_gaps(view, state->strand, call->below);
}

static bool is_slow_enough(struct tree_view *view, const struct call *call, enum call_end how,
			   const struct kft_event *exit)
{
	u64 ns = exit ? exit->duration_ns : 0;

	if (how == CALL_UNFINISHED)
		ns = view->calls.now_ns - call->entry.event.ns;
	return selection_has_duration(view->calls.selection, ns);
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct tree_view *view = (struct tree_view *)calls;
	struct call_state *state = call_state(call);
	const struct kft_event *entry = &call->entry.event;
	bool shown = call->selected && is_slow_enough(view, call, how, exit);
	struct strand *strand = state->strand;

	if (view->at_end)
		tree_note_last_sleep(view, track);
	/* A round of work that fails is not like one that succeeds. */
	if (call->run && exit && (s32)exit->retval < 0 && (s32)exit->retval > -4096)
		strand_did(strand, (u32)exit->retval);
	note_gaps(view, strand, call);
	if (shown && piece_has_parts_since(&strand->piece, state->born))
		open_path(view, strand, call);
	if (state->opened) {
		tree_write_to(view, strand);
		if (call->is_gap_mark)
			tree_write_gap_end(&view->lines, track, entry);
		else
			tree_write_close(&view->lines, track, entry, how, exit);
	} else if (shown && !call->begins_request) {
		open_path(view, strand, call->parent);
		note_gaps(view, strand, call->parent);
		add_leaf(view, strand, entry, how, exit);
	}
	if (!call->begins_request)
		return;
	strand->owner = line_owner_on(track);
	strand->track = NULL;
	if (shown && !state->opened) {
		add_lone_leaf(view, strand, entry, how, exit);
		return;
	}
	if (state->opened)
		end_waiting(view);
	tree_close_strand(view, strand);
}

/* Makes @view->lines write at @place, or to a new tree, which it returns, if that is nowhere. */
static struct strand *begin_line(struct tree_view *view, const struct place *place,
				 const struct kft_event *event, unsigned int *depth)
{
	struct strand *strand;

	if (place->call || place->run) {
		*depth = tree_open_place(view, place);
		/* A tracepoint's record begins with the number of its format. */
		if (event->type == KFT_REC_TRACEPOINT)
			strand_did(strand_at(place),
				   hash_bytes(event->text, MIN(event->text_size, sizeof(u16))));
		else
			strand_keep(strand_at(place));
		return NULL;
	}
	*depth = 0;
	end_waiting(view);
	strand = tree_new_strand(view, event, 0);
	tree_write_to(view, strand);
	return strand;
}

static void on_orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	struct tree_view *view = (struct tree_view *)calls;
	struct place place = calls_place_on(track);
	struct strand *own;
	unsigned int depth;

	if (!selection_has_duration(calls->selection, exit->duration_ns))
		return;
	own = begin_line(view, &place, exit, &depth);
	tree_write_orphan(&view->lines, exit);
	if (own)
		tree_close_strand(view, own);
}

static void on_other(struct calls *calls, const struct kft_event *event)
{
	struct tree_view *view = (struct tree_view *)calls;
	struct text_view *text = &view->lines.text;
	bool gap = event->type == KFT_REC_LOST;
	struct place place = calls->place;
	struct strand *own;
	unsigned int depth;

	if (event->type == KFT_REC_SCHED)
		tree_on_sched(view, event);
	if (!text_shows(event) || !calls->selected ||
	    (!gap && !selection_has_duration(calls->selection,
					     event_is_imported(event) ? event->duration_ns : 0)))
		return;
	if (!gap && event_is_basic(event) && !event_is_imported(event))
		place = calls_place_on(calls_track(calls, event));
	if (!place.call && !place.run && !view->pieces.line.first &&
	    (event_is_basic(event) || !text->source->info.graph)) {
		pieces_break(&view->pieces);
		text_add(text, event);
		return;
	}
	own = begin_line(view, &place, event, &depth);
	if (event_is_basic(event))
		text_write_event(text, view->lines.out, event, 1);
	else
		tree_write_event(&view->lines, event, depth);
	if (own)
		tree_close_strand(view, own);
}

void view_tree(struct source *source, struct view_options *options, struct writer *out)
{
	static const struct calls_ops ops = {
		.call_size = sizeof(struct call_state),
		.track_size = sizeof(struct track_state),
		.handoff_size = sizeof(struct handoff_lines),
		.begin = on_begin,
		.end = on_end,
		.orphan = on_orphan,
		.other = on_other,
		.handoff = tree_on_handoff,
		.handoff_end = tree_on_handoff_end,
	};
	struct tree_view view = {
		.calls = view_calls(source, options),
		.lines.text = { .source = source, .options = options, .out = out },
	};

	view.calls.ops = &ops;
	pieces_init(&view.pieces, &tree_pieces_ops, out, options->held_max);
	view.lines.out = view.pieces.in;
	if (source->info.graph)
		tree_write_title(&view.lines, out);
	else
		text_write_title(&view.lines.text);
	while (!out->error && calls_next(&view.calls)) {
		if (view.pieces.held > view.pieces.held_max) {
			end_waiting(&view);
			pieces_split(&view.pieces);
		}
	}
	view.at_end = true;
	calls_finish(&view.calls);
	end_waiting(&view);
	options->losses = view.calls.losses;
	text_finish(&view.lines.text);
	pieces_free(&view.pieces);
	free_leaves(view.spare_leaves);
}
