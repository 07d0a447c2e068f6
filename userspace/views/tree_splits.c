// SPDX-License-Identifier: GPL-2.0
/* What the tree view does as pieces.c prints a tree, or splits one that holds too much back. */
#include <stddef.h>

#include "views/tree_view.h"

static struct tree_view *view_of(struct pieces *pieces)
{
	return (struct tree_view *)((char *)pieces - offsetof(struct tree_view, pieces));
}

/* A call that is still open is opened now, or it would show after trees that began later. */
static void flush_piece(struct pieces *pieces, struct text_piece *piece)
{
	struct tree_view *view = view_of(pieces);
	struct strand *strand = (struct strand *)piece;
	struct call *call = strand->track ? strand->track->top : NULL;

	tree_flush(view, strand);
	if (strand->track)
		strand->owner = line_owner_on(strand->track);
	while (call && (call_state(call)->strand != strand || !call->selected))
		call = call->below;
	if (call && !view->calls.selection->by_duration)
		tree_open_place(view, &(struct place){ .track = strand->track, .call = call });
}

/* A run that is over stays open for a moment, in case it is queued again. That does not count. */
static bool has_more_to_come(const struct text_piece *piece)
{
	const struct text_piece *part = piece->parts.first;

	if (piece->text.size || (piece->is_open && !((const struct strand *)piece)->has_run))
		return true;
	while (part && !has_more_to_come(part))
		part = part->next;
	return part;
}

static bool note_split(struct pieces *pieces, struct text_piece *piece, bool resumes)
{
	struct tree_view *view = view_of(pieces);
	struct strand *strand = (struct strand *)piece;
	struct tree_lines *lines = &view->lines;
	const char *words = resumes ? "continued" : "continues below";
	char note[64];
	bool noted = true;

	lines->out = pieces->out;
	lines->shift = 0;
	snprintf(note, sizeof(note), "request %llu %s", strand->request, words);
	if (piece->parent)
		noted = tree_note_split_handoff(view, strand, resumes);
	else if (resumes || has_more_to_come(piece))
		tree_write_note(lines, strand->owner, 0, view->calls.follows ? note : words);
	lines->out = pieces->in;
	return noted;
}

static void before_part(struct pieces *pieces, struct text_piece *part)
{
	struct tree_view *view = view_of(pieces);

	if (!((struct strand *)part)->folded)
		return;
	view->lines.out = pieces->out;
	view->lines.shift = 0;
	tree_note_folded(view, (struct strand *)part);
	view->lines.out = pieces->in;
}

static void before_tree(struct pieces *pieces)
{
	text_flush(&view_of(pieces)->lines.text);
}

const struct pieces_ops tree_pieces_ops = {
	.size = sizeof(struct strand),
	.flush = flush_piece,
	.note_split = note_split,
	.before_part = before_part,
	.before_tree = before_tree,
};
