// SPDX-License-Identifier: GPL-2.0
/*
 * Work that queues itself again, directly or through other work, would nest without end. Its
 * rounds are printed one after the other instead, and those that repeat an earlier one are folded.
 * The same goes for the later hops of a long chain.
 */
#include "base/message.h"
#include "base/number.h"
#include "views/request_text.h"
#include "views/tree_view.h"

/* So many rounds are always shown, and so is the last. */
#define ROUNDS_SHOWN	3

/* How many of its neighbours a round looks at. */
#define ROUNDS_SEARCHED	256

static bool is_same_work(const struct strand *strand, const struct handoff *handoff)
{
	return strand->object == handoff->object && strand->queue == handoff_queue(handoff);
}

/* Returns @piece if it is a round of the same work as @round, and otherwise NULL. */
static struct strand *fellow(const struct strand *round, struct text_piece *piece)
{
	return piece && piece->born == round->piece.born ? (struct strand *)piece : NULL;
}

struct strand *tree_earlier_round(struct strand *queuer, const struct handoff *handoff)
{
	for (struct strand *run = queuer; run && run->nesting; run = outer_strand(run)) {
		if (is_same_work(run, handoff))
			return run;
	}
	return queuer->nesting >= TREE_NESTING_MAX ? queuer : NULL;
}

struct strand *tree_add_round(struct tree_view *view, struct strand *earlier,
			      const struct handoff *handoff)
{
	struct strand *last = earlier, *strand;

	for (int i = 0; i < ROUNDS_SEARCHED && fellow(earlier, last->piece.next); i++)
		last = fellow(earlier, last->piece.next);
	strand = (struct strand *)piece_new_after(&view->pieces, &last->piece);
	strand->round = last->round + 1;
	strand->is_hop = !is_same_work(earlier, handoff);
	strand->nesting = earlier->nesting;
	strand->indent = earlier->indent;
	memcpy(strand->courses, last->courses, sizeof(strand->courses));
	return strand;
}

/* Notes the course of @round among those that @latest knows. Returns whether it is new. */
static bool is_new_course(struct strand *latest, const struct strand *round)
{
	u32 course = (round->course + round->inner_courses) | 1, *known = latest->courses;

	for (size_t i = 0; i < ARRAY_SIZE(latest->courses); i++) {
		if (known[i] == course)
			return false;
	}
	memmove(known + 1, known, sizeof(latest->courses) - sizeof(*known));
	known[0] = course;
	return true;
}

/* Leaves out @round if it repeats an earlier one. It is then counted before the next. */
static void fold_round(struct tree_view *view, struct strand *latest, struct strand *round)
{
	struct strand *next = (struct strand *)round->piece.next;

	if (round->is_judged || !round->has_run || strand_has_work_left(round) ||
	    (next != latest && !next->has_heading))
		return;
	round->is_judged = true;
	if (is_new_course(latest, round) || round->round < ROUNDS_SHOWN || round->must_show ||
	    round->piece.was_split || !round->piece.text.size)
		return;
	next->folded += round->folded + 1;
	next->since_ns = round->since_ns;
	piece_discard(&view->pieces, &round->piece);
}

void tree_fold_rounds(struct tree_view *view, struct strand *latest)
{
	struct strand *round = latest, *next;

	if (!latest->round || !view->lines.text.options->fold ||
	    view->calls.selection->by_duration || !latest->handoff->selected)
		return;
	writer_flush(view->pieces.in);
	for (int i = 0; i < ROUNDS_SEARCHED && fellow(latest, round->piece.previous); i++)
		round = fellow(latest, round->piece.previous);
	for (; round != latest; round = next) {
		next = (struct strand *)round->piece.next;
		fold_round(view, latest, round);
	}
}

void tree_note_folded(struct tree_view *view, struct strand *strand)
{
	struct writer *out = view->lines.out;

	tree_begin_note(&view->lines, strand->start, strand->indent, NO_TIME);
	writer_printf(out, "%s%llu more %s%s", strand->is_hop ? "" : "re-armed itself: ",
		      strand->folded, strand->is_hop ? "hop" : "round", plural(strand->folded));
	put_time(out, " like those above, over ", sub_or_zero(strand->start.ns, strand->since_ns));
	put_string(out, "; --no-fold shows them");
	tree_end_note(&view->lines);
	strand->folded = 0;
}

bool strand_has_work_left(const struct strand *strand)
{
	const struct text_piece *part = strand->piece.parts.first;

	/* A hand-off that is over stays open for a moment, in case more comes of it. */
	if (strand->piece.is_open && !strand->has_run &&
	    !(strand->handoff && strand->handoff->state == HANDOFF_CANCELLED))
		return true;
	while (part && !(part->pending && strand_has_work_left((const struct strand *)part)))
		part = part->next;
	return part;
}
