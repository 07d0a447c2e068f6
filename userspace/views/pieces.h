/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts text that is written in many places at once into reading order. A piece is the text of one
 * tree, or of a part that belongs at some line of another piece. Trees are printed in the order in
 * which they began, each as soon as it and all before it are complete.
 *
 * When too much is held back, the oldest tree is split: what it has is printed, and the rest
 * takes its turn again from its next line on.
 */
#ifndef VIEWS_PIECES_H
#define VIEWS_PIECES_H

#include "base/writer.h"

#define PIECES_HELD_MAX	(12U << 20)

struct piece_list {
	struct text_piece *first, *last;
};

/* The user's struct begins with this. Its user only reads it, except for @born. */
struct text_piece {
	struct text_piece *parent;		/* NULL for a tree */
	struct text_piece *tree;		/* the outermost parent, or itself */
	struct text_piece *previous, *next;	/* among @parent's parts, or the trees in line */
	struct piece_list parts;
	struct bytes text;
	size_t offset;			/* its place in the text of @parent */
	u64 born;			/* any rising number; see piece_pull_parts() */
	size_t pending;			/* its incomplete parts, plus one while it is open */
	bool is_open;
	bool in_line;			/* a tree that is among @pieces->line */
	bool was_split;			/* the output says that it continues */
	bool is_muted;			/* its text is thrown away */
};

struct pieces;

struct pieces_ops {
	size_t size;			/* of the user's struct */
	/* Writes what an open @piece still holds back, since its tree is about to be split. */
	void (*flush)(struct pieces *pieces, struct text_piece *piece);
	/* Prints to @pieces->out that @piece breaks off or @resumes. Returns whether it did. */
	bool (*note_split)(struct pieces *pieces, struct text_piece *piece, bool resumes);
	/* These are called before the text of a tree, or of a part, is printed. */
	void (*before_part)(struct pieces *pieces, struct text_piece *part);
	void (*before_tree)(struct pieces *pieces);
};

struct pieces {
	const struct pieces_ops *ops;
	struct writer *out;
	struct writer *in;		/* writes to the piece given to piece_select() */
	struct text_piece *selected;
	struct piece_list line;
	struct text_piece *broken_off;	/* the output ends in the middle of this tree */
	size_t held, held_max;
	struct text_piece *spare;
	struct bytes spare_text;	/* reused, since fresh pages cost more than formatting */
};

/* A @held_max of 0 stands for PIECES_HELD_MAX. */
void pieces_init(struct pieces *pieces, const struct pieces_ops *ops, struct writer *out,
		 size_t held_max);

/* Every piece must have been closed. */
void pieces_free(struct pieces *pieces);

/* Makes a zeroed, open piece: a tree if @parent is NULL, or else a part at the end of its text. */
struct text_piece *piece_new(struct pieces *pieces, struct text_piece *parent);

/* Makes a part that directly follows @sibling. Their parent must be incomplete. */
struct text_piece *piece_new_after(struct pieces *pieces, struct text_piece *sibling);

void piece_switch(struct pieces *pieces, struct text_piece *piece);

/* Makes @pieces->in write to @piece, which must be open. */
static inline void piece_select(struct pieces *pieces, struct text_piece *piece)
{
	if (pieces->selected != piece)
		piece_switch(pieces, piece);
}

static inline bool piece_has_parts_since(const struct text_piece *piece, u64 born)
{
	return piece->parts.last && piece->parts.last->born >= born;
}

/* Moves the last parts of @piece, those from @born on, to the end of its text. */
void piece_pull_parts(struct pieces *pieces, struct text_piece *piece, u64 born);

/* No more is written to @piece. It may be freed at once. */
void piece_close(struct pieces *pieces, struct text_piece *piece);

/* Throws away @part and its parts. Those that are open must still be closed. */
void piece_discard(struct pieces *pieces, struct text_piece *part);

/* Prints the note that the last tree continues, if that is due. Call this before other output. */
void pieces_break(struct pieces *pieces);

/* Splits trees until little enough is held back. It must not be called from @ops. */
void pieces_split(struct pieces *pieces);

#endif /* VIEWS_PIECES_H */
