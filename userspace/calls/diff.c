// SPDX-License-Identifier: GPL-2.0
/*
 * Within a task, the order of the walk is that of time. Between tasks it is not, and the nodes hold
 * no times. So the first differences of each strand are kept until the second reading has dated
 * them. Each task is a strand, and all other children of the root together are strand 0.
 */
#include "calls/diff.h"
#include "calls/diff_places.h"

/* A pair of nodes that is being compared. Trees can be too deep for recursion. */
struct level {
	struct diff_pair pair;
	const struct diff_pair *kept;	/* a lasting copy of @pair, once a difference needs it */
	u32 indices[2];			/* in the level before */
	u64 serial;			/* of the walk when it began */
	struct difference empty;	/* the last child that gave NULL or false only in BAD */
	struct aligner aligner;
};

/* What is still to be kept of a strand. */
struct strand {
	u32 number;
	u64 differences;
	bool has_call;
	struct difference last, outermost;	/* failures, unless their serial is 0 */
};

struct walk {
	struct diff *diff;
	const struct diff_trees *trees;
	struct level *levels;
	size_t depth, room;
	struct strand *strand;
	u64 serial;
};

static struct level *top(const struct walk *walk)
{
	return &walk->levels[walk->depth - 1];
}

static struct diff_pair *copy_pair(struct walk *walk, struct diff_pair pair)
{
	return memcpy(pool_alloc(&walk->diff->pool, 1, sizeof(pair)), &pair, sizeof(pair));
}

static const struct diff_pair *keep_path(struct walk *walk)
{
	size_t i = walk->depth;

	while (i && !walk->levels[i - 1].kept)
		i--;
	for (; i < walk->depth; i++) {
		walk->levels[i].pair.parent = i ? walk->levels[i - 1].kept : NULL;
		walk->levels[i].kept = copy_pair(walk, walk->levels[i].pair);
	}
	return top(walk)->kept;
}

static u32 child(const struct walk *walk, int side, u32 index)
{
	return top(walk)->aligner.lists[side].ids[index];
}

static struct tally *count(struct walk *walk, enum difference_kind kind, int side, u32 id,
			   u32 detail, u64 number)
{
	u32 label = diff_node(walk->trees, id)->label;
	u64 key = hash_mix(hash_mix(2 * kind + side, (u64)label << 32), detail);
	struct tally *tally = map_get(&walk->diff->tallies.by_key, key);

	if (!tally) {
		tally = pool_alloc(&walk->diff->pool, 1, sizeof(*tally));
		*tally = (struct tally){ kind, label, detail, .side = side };
		ordered_add(&walk->diff->tallies, key, tally);
	}
	tally->count += number;
	return tally;
}

/* Returns the label of the call whose children are being compared, or 0. */
static u32 caller(const struct walk *walk)
{
	const struct diff_node *node = diff_node(walk->trees, top(walk)->pair.nodes[BAD]);

	return node->kind == NODE_TASK ? 0 : node->label;
}

static struct difference make(struct walk *walk, enum difference_kind kind, const struct step *step)
{
	return (struct difference){
		kind, .first = { step->first[GOOD], step->first[BAD] },
		.count = { step->count[GOOD], step->count[BAD] },
		.strand = walk->strand->number, .serial = ++walk->serial,
	};
}

/* Counts @difference, and returns its copy if it is kept. */
static struct difference *add(struct walk *walk, struct difference difference)
{
	struct strand *strand = walk->strand;
	struct diff *diff = walk->diff;

	diff->total++;
	if (strand->differences++ < diff->wanted)
		difference.shown |= SHOWN_FIRST;
	if (difference.kind >= DIFF_EXTRA && !strand->has_call) {
		difference.shown |= SHOWN_CALL;
		strand->has_call = true;
	}
	if (!difference.shown)
		return NULL;
	difference.parent = keep_path(walk);
	array_add(diff->kept, diff->nr_kept, difference);
	return &diff->kept[diff->nr_kept - 1];
}

/* Notes that the strand's last failure has reached a call at @depth. */
static void raise_failure(struct strand *strand, u32 depth)
{
	strand->last.depth = depth;
	strand->last.shown = SHOWN_FAILURE;
	if (!strand->outermost.serial || depth <= strand->outermost.depth)
		strand->outermost = strand->last;
}

static bool fails(const struct walk *walk, u32 id)
{
	return diff_node(walk->trees, id)->flags & (NODE_FAILED | NODE_OPEN);
}

/* Returns the last of the @ids before @end that holds a new failure, or that fails @itself. */
static u32 find_failure(const struct walk *walk, const u32 *ids, u32 first, u32 end, bool itself)
{
	while (end-- > first) {
		u32 id = ids[end];

		if (diff_node(walk->trees, id)->flags & NODE_HOLDS_FAILURE &&
		    (itself ? fails(walk, id) : !diff_run_has_shape(walk->trees, GOOD, id)))
			return end;
	}
	return NO_PARTNER;
}

/* Follows the last failure in the calls that only BAD made down to where it began. */
static void search_extra(struct walk *walk, const struct difference *extra)
{
	struct node_list list = top(walk)->aligner.lists[BAD];
	u32 at = find_failure(walk, list.ids, extra->first[BAD],
			      extra->first[BAD] + extra->count[BAD], false);
	struct difference found = *extra;
	u32 depth = walk->depth, reached = 0;

	if (at == NO_PARTNER)
		return;
	found.parent = keep_path(walk);
	for (const struct diff_pair *parent = found.parent; at != NO_PARTNER; depth++) {
		u32 id = list.ids[at];

		if (fails(walk, id) && !reached)
			reached = depth;
		/* One of the extra calls that are shown needs no difference of its own. */
		if (fails(walk, id) && (!parent->nodes[GOOD] ||
					at >= extra->first[BAD] + SHOWN_MAX))
			found = (struct difference){
				DIFF_EXTRA, parent, { 0, at }, { 0, 1 },
				.strand = extra->strand, .serial = ++walk->serial,
			};
		parent = copy_pair(walk, (struct diff_pair){
			parent, { 0, id }, { 0, child_position(parent->positions[BAD], at) },
		});
		list = diff_children(walk->trees, id);
		at = find_failure(walk, list.ids, 0, list.count, reached);
	}
	if (!reached)
		return;
	walk->strand->last = found;
	raise_failure(walk->strand, reached);
}

static void add_unpaired(struct walk *walk, const struct step *step)
{
	int side = !!step->count[BAD];
	enum difference_kind kind = !side ? DIFF_MISSING :
				    step->count[GOOD] ? DIFF_OTHER : DIFF_EXTRA;
	struct difference difference = make(walk, kind, step);

	count(walk, kind, side, child(walk, side, step->first[side]), caller(walk), 1);
	add(walk, difference);
	search_extra(walk, &difference);
}

static void add_loop(struct walk *walk, const struct step *step)
{
	int side = !!step->count[BAD];
	u32 id = child(walk, side, step->first[side]);
	struct tally *tally = count(walk, DIFF_LOOP, 0, id, caller(walk), 1);
	struct difference *kept = NULL;

	if (tally->count == 1)
		align_rounds(&top(walk)->aligner, step, tally->rounds);
	if (walk->diff->loops_count)
		kept = add(walk, make(walk, DIFF_LOOP, step));
	if (kept)
		align_rounds(&top(walk)->aligner, step, kept->rounds);
}

/* Returns the first of the arguments, or of the results, in which two nodes differ; or NULL. */
static const struct diff_field *first_unequal(struct walk *walk, const u32 ids[2], bool results)
{
	const struct diff_node *good = diff_node(walk->trees, ids[GOOD]);
	const struct diff_node *bad = diff_node(walk->trees, ids[BAD]);
	const struct diff_field *fields = good->fields + (results ? good->nr_args : 0);
	const struct diff_field *others = bad->fields + (results ? bad->nr_args : 0);
	u32 nr_fields = results ? good->nr_fields - good->nr_args : good->nr_args;
	u32 nr_others = results ? bad->nr_fields - bad->nr_args : bad->nr_args;

	for (u32 i = 0; i < nr_fields; i++) {
		if (!diff_field_differs(&fields[i], others, nr_others, i))
			continue;
		if (!diff_field_is_unsure(&walk->trees->values, &fields[i]) ||
		    (results && (good->flags ^ bad->flags) & NODE_FAILED))
			return &fields[i];
		count(walk, DIFF_UNSURE, BAD, ids[BAD], fields[i].name, 1);
	}
	return NULL;
}

static struct step pair_step(u32 good, u32 bad)
{
	return (struct step){ STEP_PAIR, .first = { good, bad }, .count = { 1, 1 } };
}

static void push(struct walk *walk, struct diff_pair pair, const u32 indices[2])
{
	if (walk->depth == walk->room)
		array_add(walk->levels, walk->room, (struct level){ 0 });
	walk->levels[walk->depth++] = (struct level){
		pair, .indices = { indices[GOOD], indices[BAD] }, .serial = walk->serial,
		.aligner = {
			walk->trees,
			.lists = { diff_list(walk->diff, &pair, GOOD),
				   diff_list(walk->diff, &pair, BAD) },
		},
	};
}

static void enter_pair(struct walk *walk, const struct step *step)
{
	const struct diff_field *field;
	struct diff_pair pair = { 0 };

	for (int side = GOOD; side <= BAD; side++) {
		pair.nodes[side] = child(walk, side, step->first[side]);
		pair.positions[side] = child_position(top(walk)->pair.positions[side],
						      step->first[side]);
	}
	field = first_unequal(walk, pair.nodes, false);
	if (field) {
		count(walk, DIFF_ARGUMENT, BAD, pair.nodes[BAD], field->name, 1);
		add(walk, make(walk, DIFF_ARGUMENT, step));
	}
	push(walk, pair, step->first);
}

static void leave_pair(struct walk *walk)
{
	struct level level = *top(walk);
	const u32 *ids = level.pair.nodes;
	struct step step = pair_step(level.indices[GOOD], level.indices[BAD]);
	const struct diff_field *field = first_unequal(walk, ids, true);
	struct strand *strand = walk->strand;
	struct difference difference;
	/* Only the innermost of the open calls is a difference. */
	bool hangs = diff_node(walk->trees, ids[BAD])->flags & NODE_OPEN &&
		     diff_node(walk->trees, ids[GOOD])->flags & NODE_RETURNED;
	bool passes_on = strand->last.serial > level.serial && strand->last.depth == walk->depth;

	align_free(&level.aligner);
	walk->depth--;
	if (!field && !hangs)
		return;
	difference = make(walk, hangs ? DIFF_OPEN : DIFF_RESULT, &step);
	if (!hangs || !passes_on) {
		count(walk, difference.kind, BAD, ids[BAD], field ? field->name : 0, 1);
		add(walk, difference);
	}
	if (diff_node(walk->trees, ids[BAD])->flags & NODE_EMPTY)
		top(walk)->empty = difference;
	if (!fails(walk, ids[BAD]))
		return;
	if (!passes_on && level.empty.serial && !hangs) {
		level.pair.parent = keep_path(walk);
		strand->last = level.empty;
		strand->last.parent = level.kept ?: copy_pair(walk, level.pair);
	} else if (!passes_on) {
		strand->last = difference;
		strand->last.parent = keep_path(walk);
	}
	raise_failure(strand, walk->depth);
}

/* Compares the children of the roots that @step pairs. */
static void compare_pair(struct walk *walk, struct step step)
{
	enter_pair(walk, &step);
	while (walk->depth > 1) {
		struct aligner *aligner = &top(walk)->aligner;
		int side;

		if (!align_next(aligner, &step)) {
			leave_pair(walk);
			continue;
		}
		side = !!step.count[BAD];
		if (step.kind == STEP_PAIR)
			enter_pair(walk, &step);
		else if (step.kind == STEP_UNPAIRED)
			add_unpaired(walk, &step);
		else if (step.kind == STEP_LOOP)
			add_loop(walk, &step);
		else if (side == BAD || !(aligner->lists[BAD].flags & NODE_OPEN))
			count(walk, DIFF_HIDDEN, side, child(walk, side, step.first[side]),
			      caller(walk), step.count[side]);
	}
}

/* Returns how many children of the root of @side have @label. */
static u32 count_labelled(struct walk *walk, int side, u32 label)
{
	struct aligner *aligner = &top(walk)->aligner;
	size_t first, end;

	align_look_up(aligner, side, BY_LABEL, label, 0, &first);
	align_look_up(aligner, side, BY_LABEL, label + 1, 0, &end);
	return end - first;
}

/* Deals with child @index of the root of @side, which has no partner. */
static void add_alone(struct walk *walk, int side, u32 index)
{
	const struct diff_run *other = &walk->trees->runs[!side];
	u32 id = child(walk, side, index);
	const struct diff_node *node = diff_node(walk->trees, id);
	struct step step = { .kind = STEP_UNPAIRED };
	const u32 rounds[2] = {
		count_labelled(walk, GOOD, node->label), count_labelled(walk, BAD, node->label),
	};

	step.first[side] = index;
	step.count[side] = 1;
	if (node->flags & NODE_INTERRUPT && other->filters_tasks) {
		count(walk, DIFF_CHANCE, side, id, 0, 1);
	} else if (!walk->diff->loops_count &&
		   align_is_usual(walk->trees, side, id, rounds[!side])) {
		struct tally *tally = count(walk, DIFF_LOOP, 0, id, 0, 0);

		memcpy(tally->rounds, rounds, sizeof(rounds));
		tally->count = 1;
	} else if (top(walk)->aligner.lists[!side].flags & NODE_CUT) {
		count(walk, DIFF_HIDDEN, side, id, 0, 1);
	} else {
		add_unpaired(walk, &step);
	}
}

static void end_strand(struct diff *diff, const struct strand *strand)
{
	if (strand->last.serial)
		array_add(diff->kept, diff->nr_kept, strand->last);
	if (strand->outermost.serial != strand->last.serial)
		array_add(diff->kept, diff->nr_kept, strand->outermost);
}

static void compare_roots(struct walk *walk)
{
	struct strand pool = { 0 }, task;
	u32 *partners[2], tasks = 0;

	align_unordered(walk->trees, top(walk)->aligner.lists, partners);
	for (int side = BAD; side >= GOOD; side--) {
		for (u32 i = 0; i < top(walk)->aligner.lists[side].count; i++) {
			u32 partner = partners[side][i], id = child(walk, side, i);
			bool is_task = diff_node(walk->trees, id)->kind == NODE_TASK;

			task = (struct strand){ .number = ++tasks };
			walk->strand = is_task ? &task : &pool;
			if (partner == NO_PARTNER)
				add_alone(walk, side, i);
			else if (side == BAD && (id ^ child(walk, GOOD, partner)) & ~AFTER_GAP)
				compare_pair(walk, pair_step(partner, i));
			end_strand(walk->diff, &task);
		}
		free(partners[side]);
	}
	end_strand(walk->diff, &pool);
	walk->strand = NULL;
}

void diff_compare(struct diff *diff)
{
	const struct diff_run *runs = diff->trees.runs;
	struct walk walk = { diff, .trees = &diff->trees };
	const struct diff_pair roots = {
		.nodes = { runs[GOOD].root, runs[BAD].root },
		.positions = { ROOT_POSITION, ROOT_POSITION },
	};
	const u32 indices[2] = { 0 };

	align_mark_new_results(&diff->trees);
	push(&walk, roots, indices);
	compare_roots(&walk);
	align_free(&top(&walk)->aligner);
	free(walk.levels);
	diff_want_spots(diff);
}

void diff_free(struct diff *diff)
{
	diff_trees_free(&diff->trees);
	free(diff->kept);
	map_clear(&diff->tallies.by_key, NULL);
	free(diff->tallies.items);
	pool_free(&diff->pool);
}
