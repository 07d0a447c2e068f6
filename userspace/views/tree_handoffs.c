// SPDX-License-Identifier: GPL-2.0
/* Prints each hand-off where it was queued, with its run inside, so that a request is one tree. */
#include "base/array.h"
#include "views/request_text.h"
#include "views/tree_view.h"

static struct handoff_lines *lines_of(struct handoff *handoff)
{
	return (struct handoff_lines *)handoff->data;
}

/* Begins the line of @handoff, up to the colon after its name. */
static struct writer *begin_heading(struct tree_view *view, const struct handoff *handoff,
				    const struct kft_event *step, unsigned int depth, u64 ns)
{
	struct tree_lines *lines = &view->lines;

	tree_begin_line(lines, line_owner_of(step), depth, ns);
	put_colour(&lines->text, lines->out, COLOUR_HANDOFF);
	put_string(lines->out, "--> ");
	put_handoff_name(lines->out, lines->text.source, handoff);
	put_string(lines->out, ": ");
	return lines->out;
}

static void end_heading(struct tree_view *view, const struct handoff *handoff, const char *end)
{
	struct symbols *symbols = view->lines.text.source->symbols;
	const struct strand *strand = strand_of_run(handoff);
	struct tree_lines *lines = &view->lines;

	put_colour(&lines->text, lines->out, COLOUR_OFF);
	put_string(lines->out, end);
	if (!strand || strand->in_context) {
		put_char(lines->out, '\n');
		return;
	}
	put_colour(&lines->text, lines->out, COLOUR_NOTE);
	writer_printf(lines->out, " /* request %llu", handoff->request->number);
	if (handoff->queuer_func) {
		put_string(lines->out, ", queued by ");
		put_symbol(lines->out,
			   symbols_find(symbols, handoff->queuer_func, handoff->queued_ns),
			   handoff->queuer_func);
	}
	tree_end_note(lines);
}

/* Makes @view->lines write the lines around the run of @strand, at depth 0. */
static void write_around(struct tree_view *view, struct strand *strand)
{
	tree_write_to(view, strand);
	view->lines.shift = strand->indent;
}

static void put_round(struct writer *out, const struct strand *strand)
{
	if (strand->is_hop)
		writer_printf(out, "hop %llu, ", strand->handoff->hops);
	else if (strand->round)
		writer_printf(out, "round %llu, ", strand->round + 1);
}

void tree_open_run(struct tree_view *view, struct strand *strand)
{
	struct handoff *run = strand->handoff;
	const struct kft_event *start = &lines_of(run)->step;
	struct writer *out = view->lines.out;

	if (strand->has_heading)
		return;
	write_around(view, strand);
	begin_heading(view, run, start, 0, run->wait_ns);
	put_round(out, strand);
	put_run(out, run, start);
	end_heading(view, run, " {");
	strand->has_heading = true;
	piece_pull_parts(&view->pieces, &strand->piece, 0);
}

static struct strand *add_part(struct tree_view *view, struct strand *queuer, unsigned int depth)
{
	struct strand *strand;

	tree_flush(view, queuer);
	strand = (struct strand *)piece_new(&view->pieces, &queuer->piece);
	strand->piece.born = ++view->births;
	strand->nesting = queuer->nesting + 1;
	strand->indent = (u16)MIN(MAX(queuer->shift + (int)depth, 0), INDENT_MAX);
	return strand;
}

static void attach(struct handoff *handoff, struct strand *strand)
{
	lines_of(handoff)->strand = strand;
	strand->handoff = handoff;
	strand->request = handoff->request->number;
	strand->queue = handoff_queue(handoff);
	strand->object = handoff->object;
}

/* Adds the lines of a hand-off that has just been made, which is in one of the first states. */
static void add_queued(struct tree_view *view, struct track *track, struct handoff *handoff,
		       const struct kft_event *step)
{
	bool shown = handoff->selected && !view->calls.selection->by_duration;
	struct place place = calls_place_on(track);
	struct strand *queuer, *own = NULL, *earlier;
	unsigned int depth = 0;

	/* The run that queued it can be over, as with a timer that restarts itself. */
	if (handoff->parent && handoff->parent != place.run) {
		queuer = strand_of_run(handoff->parent);
		depth = (unsigned int)(queuer->indent + 1 - queuer->shift);
		place.track = NULL;
	} else if (place.call || place.run) {
		queuer = strand_at(&place);
		depth = place.call ? place.call->entry.event.depth + 1U : place.run->depth;
		if (shown)
			tree_open_place(view, &place);
	} else {
		own = tree_new_strand(view, step, handoff->request->number);
		queuer = own;
	}
	strand_did(queuer, handoff->func + handoff->state);
	earlier = handoff->state == HANDOFF_WAITING ? tree_earlier_round(queuer, handoff) : NULL;
	if (handoff->state == HANDOFF_WAITING) {
		/* With its callers hidden, it goes just one step in from the hand-off around it. */
		if (!shown && !own)
			depth = (unsigned int)(queuer->indent + 1 - queuer->shift);
		attach(handoff, earlier ? tree_add_round(view, earlier, handoff) :
					  add_part(view, queuer, depth));
		strand_of_run(handoff)->in_context = shown && !own;
	} else if (shown) {
		tree_write_to(view, queuer);
		put_handoff_refusal(begin_heading(view, handoff, step, depth, NO_TIME),
				    view->lines.text.source, handoff);
		end_heading(view, handoff, "");
	}
	if (earlier && shown && place.track) {
		tree_begin_note(&view->lines, line_owner_of(step), depth, NO_TIME);
		put_string(view->lines.out, strand_of_run(handoff)->is_hop ? "queues " : "re-arms ");
		put_handoff_name(view->lines.out, view->lines.text.source, handoff);
		put_string(view->lines.out, ", which follows below");
		tree_end_note(&view->lines);
	}
	if (own)
		tree_close_strand(view, own);
}

/* Leaves a pointer to a run in the call or the run inside which it begins. */
static void note_in_host(struct tree_view *view, const struct place *host,
			 const struct handoff *run, const struct kft_event *start)
{
	struct writer *out = view->lines.out;

	if (!tree_shows_place(view, host))
		return;
	tree_begin_note(&view->lines, line_owner_of(start), tree_open_place(view, host), NO_TIME);
	put_string(out, "runs ");
	put_handoff_name(out, view->lines.text.source, run);
	put_string(out, ", shown where request ");
	put_decimal(out, run->request->number);
	put_string(out, " queued it");
	tree_end_note(&view->lines);
}

/* A run that begins inside its own request is shown there, and leaves a note at its QUEUE. */
static void move_to_host(struct tree_view *view, const struct place *host, struct handoff *run)
{
	struct strand *queued = strand_of_run(run), *strand;
	bool shown = run->selected && !view->calls.selection->by_duration;

	if (queued->in_context) {
		write_around(view, queued);
		tree_begin_note(&view->lines, line_owner_of(&lines_of(run)->step), 0, NO_TIME);
		put_string(view->lines.out, "queues ");
		put_handoff_name(view->lines.out, view->lines.text.source, run);
		put_string(view->lines.out, ", shown where this request runs it");
		tree_end_note(&view->lines);
	}
	if (shown)
		tree_open_place(view, host);
	strand = add_part(view, strand_at(host), run->depth);
	strand->in_context = shown;
	queued->handoff = NULL;
	tree_close_strand(view, queued);
	attach(run, strand);
}

static void begin_run(struct tree_view *view, struct track *track, struct handoff *run,
		      const struct kft_event *start)
{
	struct place host = { .track = track, .call = run->host };
	struct strand *strand, *tree;

	if (run->outer && run->outer->host == run->host)
		host = (struct place){ .track = track, .run = run->outer };
	if (place_request(&host) == run->request->number && !strand_of_run(run)->round &&
	    !strand_of_run(run)->piece.parts.first && strand_at(&host)->nesting < TREE_NESTING_MAX)
		move_to_host(view, &host, run);
	else if (host.call || host.run)
		note_in_host(view, &host, run, start);
	if (run->queue_lost) {
		tree = tree_new_strand(view, start, run->request->number);
		attach(run, add_part(view, tree, 0));
		tree_close_strand(view, tree);
	}
	strand = strand_of_run(run);
	tree_begin_on(view, strand, track);
	strand->shift = strand->indent + 1 - run->depth;
	strand->start = line_owner_of(start);
	strand->since_ns = run->start_ns;
	tree_fold_rounds(view, strand);
}

static void end_run(struct tree_view *view, struct track *track, struct handoff *run)
{
	struct strand *strand = strand_of_run(run);
	struct tree_lines *lines = &view->lines;
	u64 ns = run->end_ns - run->start_ns;

	if (view->at_end)
		tree_note_last_sleep(view, track);
	if (run->selected && selection_has_duration(view->calls.selection, run->wait_ns + ns))
		tree_open_run(view, strand);
	strand->track = NULL;
	strand->has_run = true;
	for (struct strand *outer = outer_strand(strand); outer; outer = outer_strand(outer))
		outer->inner_courses += strand->course;
	if (!strand->has_heading)
		return;
	write_around(view, strand);
	tree_begin_line(lines, line_owner_on(track), 0, run->end_lost ? NO_TIME : ns);
	put_string(lines->out, "} /* ");
	put_handoff_name(lines->out, lines->text.source, run);
	put_string(lines->out, run->end_lost ? ": no end recorded */\n" : " */\n");
}

void tree_on_handoff(struct calls *calls, struct track *track, struct handoff *handoff,
		     const struct kft_event *step)
{
	struct tree_view *view = (struct tree_view *)calls;

	if (handoff->state == HANDOFF_RAN) {
		end_run(view, track, handoff);
		return;
	}
	if (handoff->state == HANDOFF_RUNNING)
		begin_run(view, track, handoff, step);
	else if (handoff->state != HANDOFF_CANCELLED)
		add_queued(view, track, handoff, step);
	lines_of(handoff)->step = *step;
}

/* A cancellation is written only now, since a run could still have followed it. */
void tree_on_handoff_end(struct calls *calls, struct handoff *handoff)
{
	struct tree_view *view = (struct tree_view *)calls;
	struct strand *strand = strand_of_run(handoff);

	if (!strand)
		return;
	if (handoff->state != HANDOFF_RAN && handoff->selected &&
	    selection_has_duration(calls->selection, handoff_waited_ns(calls, handoff))) {
		write_around(view, strand);
		begin_heading(view, handoff, &lines_of(handoff)->step, 0, NO_TIME);
		put_round(view->lines.out, strand);
		put_no_run(view->lines.out, calls, handoff, &lines_of(handoff)->step);
		end_heading(view, handoff, "");
		/* If only its START was lost, what it queued is known, and belongs below this. */
		piece_pull_parts(&view->pieces, &strand->piece, 0);
	}
	strand->handoff = NULL;
	tree_close_strand(view, strand);
}

bool tree_note_split_handoff(struct tree_view *view, struct strand *strand, bool resumes)
{
	struct handoff *handoff = strand->handoff;

	/* Each part's own lines say whose they are. */
	if (resumes)
		return true;
	if (strand->has_run ||
	    (!strand->has_heading && (!handoff->selected || view->calls.selection->by_duration)))
		return false;
	put_string(begin_heading(view, handoff, &lines_of(handoff)->step, strand->indent, NO_TIME),
		   "the rest of this follows below");
	end_heading(view, handoff, "");
	return true;
}
