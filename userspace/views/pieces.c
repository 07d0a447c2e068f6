// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "views/pieces.h"

/* Puts @piece behind @previous, or first if that is NULL. */
static void insert(struct piece_list *list, struct text_piece *previous, struct text_piece *piece)
{
	piece->previous = previous;
	piece->next = previous ? previous->next : list->first;
	*(previous ? &previous->next : &list->first) = piece;
	*(piece->next ? &piece->next->previous : &list->last) = piece;
}

static void take_out(struct pieces *pieces, struct text_piece *piece)
{
	struct piece_list *list = piece->parent ? &piece->parent->parts : &pieces->line;

	if (!piece->parent && !piece->in_line)
		return;
	*(piece->previous ? &piece->previous->next : &list->first) = piece->next;
	*(piece->next ? &piece->next->previous : &list->last) = piece->previous;
	piece->previous = NULL;
	piece->next = NULL;
	piece->in_line = false;
}

static void hold(void *context, const char *data, size_t size)
{
	struct pieces *pieces = context;
	struct bytes *text = &pieces->selected->text;

	if (pieces->selected->is_muted)
		return;
	if (!text->data) {
		*text = pieces->spare_text;
		pieces->spare_text = (struct bytes){ 0 };
	}
	bytes_add(text, data, size);
	pieces->held += size;
}

static void deselect(struct pieces *pieces)
{
	writer_flush(pieces->in);
	pieces->selected = NULL;
}

static void line_up(struct pieces *pieces, struct text_piece *tree)
{
	insert(&pieces->line, pieces->line.last, tree);
	tree->in_line = true;
}

void piece_switch(struct pieces *pieces, struct text_piece *piece)
{
	writer_flush(pieces->in);
	pieces->selected = piece;
	if (!piece->tree->in_line && !piece->is_muted)
		line_up(pieces, piece->tree);
}

static struct text_piece *make(struct pieces *pieces, bool is_muted)
{
	struct text_piece *piece = pieces->spare ?: xrealloc(NULL, 1, pieces->ops->size);

	pieces->spare = NULL;
	memset(piece, 0, pieces->ops->size);
	piece->tree = piece;
	piece->pending = 1;
	piece->is_open = true;
	piece->is_muted = is_muted;
	return piece;
}

static void adopt(struct text_piece *parent, struct text_piece *previous, struct text_piece *part,
		  size_t offset)
{
	part->parent = parent;
	part->tree = parent->tree;
	part->offset = offset;
	parent->pending++;
	insert(&parent->parts, previous, part);
}

struct text_piece *piece_new(struct pieces *pieces, struct text_piece *parent)
{
	struct text_piece *piece = make(pieces, parent && parent->is_muted);

	if (!parent) {
		line_up(pieces, piece);
	} else if (!parent->is_muted) {
		writer_flush(pieces->in);
		adopt(parent, parent->parts.last, piece, parent->text.size);
	}
	return piece;
}

struct text_piece *piece_new_after(struct pieces *pieces, struct text_piece *sibling)
{
	struct text_piece *piece = make(pieces, sibling->is_muted);

	piece->born = sibling->born;
	if (!sibling->is_muted)
		adopt(sibling->parent, sibling, piece, sibling->offset);
	return piece;
}

void piece_pull_parts(struct pieces *pieces, struct text_piece *piece, u64 born)
{
	writer_flush(pieces->in);
	for (struct text_piece *part = piece->parts.last; part && part->born >= born;
	     part = part->previous)
		part->offset = piece->text.size;
}

static void drop_text(struct pieces *pieces, struct text_piece *piece)
{
	struct bytes *text = &piece->text;

	pieces->held -= text->size;
	/* Free a buffer that was much larger than its text, so that little memory lies idle. */
	if (!text->data || text->room > 4 * text->size + WRITER_SIZE) {
		bytes_free(text);
		return;
	}
	bytes_free(&pieces->spare_text);
	pieces->spare_text = (struct bytes){ .data = text->data, .room = text->room };
	*text = (struct bytes){ 0 };
}

/* A complete piece counts as held with its own size, since printing it frees that too. */
static void free_complete(struct pieces *pieces, struct text_piece *piece)
{
	if (pieces->broken_off == piece)
		pieces->broken_off = NULL;
	take_out(pieces, piece);
	drop_text(pieces, piece);
	pieces->held -= pieces->ops->size;
	free(pieces->spare);
	pieces->spare = piece;
}

static bool has_text(const struct text_piece *piece)
{
	const struct text_piece *part = piece->parts.first;

	while (!piece->text.size && part && !has_text(part))
		part = part->next;
	return piece->text.size || part;
}

static void put_slice(struct pieces *pieces, const struct text_piece *piece, size_t from, size_t to)
{
	if (to > from)
		put_bytes(pieces->out, piece->text.data + from, to - from);
}

/* Prints what @piece has, and frees its complete parts. */
static void print(struct pieces *pieces, struct text_piece *piece)
{
	struct text_piece *part, *next;
	size_t at = 0;

	for (part = piece->parts.first; part; part = next) {
		next = part->next;
		put_slice(pieces, piece, at, part->offset);
		at = part->offset;
		part->offset = 0;
		if (part->was_split && part->text.size) {
			pieces->ops->note_split(pieces, part, true);
			part->was_split = false;
		}
		if (part->text.size)
			pieces->ops->before_part(pieces, part);
		print(pieces, part);
		if (!part->pending)
			free_complete(pieces, part);
		else if (part->is_open && !part->was_split)
			part->was_split = pieces->ops->note_split(pieces, part, false);
	}
	put_slice(pieces, piece, at, piece->text.size);
	drop_text(pieces, piece);
}

void pieces_break(struct pieces *pieces)
{
	struct text_piece *tree = pieces->broken_off;

	if (!tree)
		return;
	pieces->ops->note_split(pieces, tree, false);
	tree->was_split = true;
	pieces->broken_off = NULL;
}

static void print_tree(struct pieces *pieces, struct text_piece *tree)
{
	take_out(pieces, tree);
	if (!has_text(tree))
		return;
	pieces->ops->before_tree(pieces);
	if (pieces->broken_off != tree) {
		pieces_break(pieces);
		if (tree->was_split)
			pieces->ops->note_split(pieces, tree, true);
	}
	print(pieces, tree);
	pieces->broken_off = tree;
}

static void print_complete(struct pieces *pieces)
{
	struct text_piece *tree;

	while ((tree = pieces->line.first) && !tree->pending) {
		print_tree(pieces, tree);
		free_complete(pieces, tree);
	}
}

/* Counts one of the things that @piece waits for as done. */
static void count_down(struct pieces *pieces, struct text_piece *piece)
{
	for (struct text_piece *parent; piece && !--piece->pending; piece = parent) {
		parent = piece->parent;
		pieces->held += pieces->ops->size;
		if (!piece->text.size && !piece->parts.first)
			free_complete(pieces, piece);
	}
	print_complete(pieces);
}

void piece_close(struct pieces *pieces, struct text_piece *piece)
{
	if (pieces->selected == piece)
		deselect(pieces);
	piece->is_open = false;
	count_down(pieces, piece);
}

static void mute(struct pieces *pieces, struct text_piece *piece)
{
	while (piece->parts.first)
		mute(pieces, piece->parts.first);
	if (!piece->is_open) {
		pieces->held += piece->pending ? pieces->ops->size : 0;
		free_complete(pieces, piece);
		return;
	}
	take_out(pieces, piece);
	drop_text(pieces, piece);
	piece->parent = NULL;
	piece->tree = piece;
	piece->pending = 1;
	piece->is_muted = true;
}

void piece_discard(struct pieces *pieces, struct text_piece *part)
{
	struct text_piece *waiting = part->pending ? part->parent : NULL;

	deselect(pieces);
	mute(pieces, part);
	count_down(pieces, waiting);
}

static void flush_open(struct pieces *pieces, struct text_piece *piece)
{
	if (piece->is_open)
		pieces->ops->flush(pieces, piece);
	for (struct text_piece *part = piece->parts.first; part; part = part->next) {
		if (part->pending)
			flush_open(pieces, part);
	}
}

void pieces_split(struct pieces *pieces)
{
	struct text_piece *tree;

	while (pieces->held > pieces->held_max && (tree = pieces->line.first)) {
		flush_open(pieces, tree);
		deselect(pieces);
		print_tree(pieces, tree);
		print_complete(pieces);
	}
}

void pieces_init(struct pieces *pieces, const struct pieces_ops *ops, struct writer *out,
		 size_t held_max)
{
	*pieces = (struct pieces){ .ops = ops, .out = out, .in = writer_open_sink(hold, pieces) };
	pieces->held_max = held_max ?: PIECES_HELD_MAX;
}

void pieces_free(struct pieces *pieces)
{
	writer_close(pieces->in);
	free(pieces->spare);
	bytes_free(&pieces->spare_text);
}
