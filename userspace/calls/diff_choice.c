// SPDX-License-Identifier: GPL-2.0
/* Asks for the events of the kept differences, and chooses by their times which are shown. */
#include "calls/diff.h"

void diff_context(const struct diff *diff, const struct difference *difference, u32 *first,
		  u32 *end)
{
	u32 at = difference->first[BAD];

	*first = at;
	*end = at + difference->count[BAD];
	if (!difference->parent->parent)
		return;
	*first -= MIN(at, CONTEXT_BEFORE);
	if (difference->kind >= DIFF_EXTRA)
		*end = MIN(*end + CONTEXT_AFTER, diff_list(diff, difference->parent, BAD).count);
}

/* Returns false if the spot was wanted already. */
static bool want(struct diff *diff, int side, u64 position)
{
	struct map *spots = &diff->trees.runs[side].spots;

	if (map_get(spots, position))
		return false;
	map_put(spots, position, xcalloc(1, sizeof(struct diff_spot)));
	return true;
}

static void want_children(struct diff *diff, const struct diff_pair *parent, int side, u32 first,
			  u32 end)
{
	for (u32 i = first; i < end; i++)
		want(diff, side, child_position(parent->positions[side], i));
}

static void want_spots(struct diff *diff, const struct difference *difference)
{
	const struct diff_pair *parent = difference->parent;
	u32 first, end;

	for (int side = GOOD; side <= BAD; side++) {
		for (const struct diff_pair *pair = parent; pair->parent; pair = pair->parent) {
			if (pair->nodes[side] && !want(diff, side, pair->positions[side]))
				break;
		}
		want_children(diff, parent, side, difference->first[side],
			      difference->first[side] + MIN(difference->count[side], SHOWN_MAX));
	}
	diff_context(diff, difference, &first, &end);
	want_children(diff, parent, BAD, first, difference->first[BAD]);
	want_children(diff, parent, BAD, difference->first[BAD] + difference->count[BAD], end);
}

void diff_want_spots(struct diff *diff)
{
	for (size_t i = 0; i < diff->nr_kept; i++)
		want_spots(diff, &diff->kept[i]);
}

/* Returns when @difference showed, by the nearest event of BAD if it has one. */
static u64 time_of(const struct diff *diff, const struct difference *difference)
{
	const struct diff_pair *parent = difference->parent;
	int side = difference->count[BAD] || parent->parent;
	const struct diff_run *run = &diff->trees.runs[side];
	bool before = !difference->count[side];
	u32 index = difference->first[side];
	const struct diff_spot *spot = map_get(&run->spots, before && !index ?
		parent->positions[side] : child_position(parent->positions[side], index - before));
	bool at_exit = spot->exit.event.type &&
		       (difference->kind == DIFF_RESULT || (before && index));

	return source_elapsed_ns(run->source, at_exit ? spot->exit.event.ns : spot->entry.event.ns);
}

static int by_strand(const void *first, const void *second)
{
	const struct difference *a = first, *b = second;

	return ascending(a->strand, b->strand) ?: ascending(a->serial, b->serial);
}

static int by_time(const void *first, const void *second)
{
	const struct difference *a = first, *b = second;

	return ascending(a->ns, b->ns) ?: ascending(a->serial, b->serial);
}

/* Dates the differences and sorts them, and merges one that was kept for two reasons. */
static void sort_kept(struct diff *diff)
{
	size_t count = 0;

	array_sort(diff->kept, diff->nr_kept, by_strand);
	for (size_t i = 0; i < diff->nr_kept; i++) {
		struct difference *next = &diff->kept[i];
		struct difference *last = count ? &diff->kept[count - 1] : NULL;

		if (last && last->serial == next->serial) {
			last->shown |= next->shown;
			last->depth = MAX(last->depth, next->depth);
			continue;
		}
		next->ns = time_of(diff, next);
		/* A hand-off's run comes where it was queued, however late it ran. */
		if (last && last->strand && last->strand == next->strand)
			next->ns = MAX(next->ns, last->ns);
		diff->kept[count++] = *next;
	}
	diff->nr_kept = count;
	array_sort(diff->kept, diff->nr_kept, by_time);
}

void diff_choose(struct diff *diff)
{
	const struct difference *call = NULL, *last = NULL, *outermost = NULL;
	size_t count = 0, firsts = 0;

	sort_kept(diff);
	for (size_t i = 0; i < diff->nr_kept; i++) {
		const struct difference *at = &diff->kept[i];

		if (at->shown & SHOWN_CALL && !call)
			call = at;
		if (!(at->shown & SHOWN_FAILURE))
			continue;
		last = at;
		/* A task's own node does not count as a level. */
		if (!outermost ||
		    at->depth - !!at->strand <= outermost->depth - !!outermost->strand)
			outermost = at;
	}
	for (size_t i = 0; i < diff->nr_kept; i++) {
		struct difference *at = &diff->kept[i];

		at->shown = (at->shown & SHOWN_FIRST && firsts++ < diff->wanted ? SHOWN_FIRST : 0) |
			    (at == call ? SHOWN_CALL : 0) |
			    (at == last || at == outermost ? SHOWN_FAILURE : 0);
		if (at->shown)
			diff->kept[count++] = *at;
	}
	diff->nr_kept = count;
}
