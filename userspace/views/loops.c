// SPDX-License-Identifier: GPL-2.0
/*
 * Each call that ends joins the list of its siblings, and the end of that list is folded at once.
 * So a loop takes the memory of two rounds, however long it runs.
 */
#include "base/array.h"
#include "views/loops.h"

#define HELD_MAX	(12U << 20)

/* No more open calls are held. This also bounds the recursion through folds. */
#define LEVELS_MAX	128

/* A call whose closing line has not come yet. */
struct level {
	struct line_head head;
	struct bytes text;
	struct fold_list callees;
};

struct loops {
	struct fold_printer printer;
	struct level levels[LEVELS_MAX + 1];	/* the first is no call, but what is around them */
	unsigned int depth;
	size_t held, held_max;
};

static void free_list_of(struct loops *loops, struct fold_list *list);

static void free_fold(struct loops *loops, struct fold *fold)
{
	loops->held -= sizeof(*fold) + fold->text.size;
	free_list_of(loops, &fold->inner);
	ranged_free(&fold->text);
	free(fold);
}

static void free_list_of(struct loops *loops, struct fold_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free_fold(loops, list->all[i]);
	free(list->all);
	*list = (struct fold_list){ 0 };
}

/* Makes a fold around @inner, with @shape as the hash of all but that. */
static struct fold *new_fold(struct loops *loops, const struct line_head *head,
			     struct fold_list inner, u64 shape)
{
	struct fold *fold = xrealloc(NULL, 1, sizeof(*fold));
	u64 comm[2];

	*fold = (struct fold){
		.inner = inner, .lines = 1, .repeats = 1, .fewest = ~0ULL, .head = *head,
	};
	for (size_t i = 0; i < inner.count; i++) {
		shape = shape_mix(shape, inner.all[i]->shape);
		fold->fails |= inner.all[i]->fails;
		fold->lines += inner.all[i]->lines;
	}
	memcpy(comm, head->owner.comm, sizeof(comm));
	fold->shape = shape;
	fold->key = shape_mix(shape_mix(shape_mix(shape, comm[0]), comm[1]),
			      (u64)head->owner.tid << 16 | head->indent);
	loops->held += sizeof(*fold);
	return fold;
}

/* Adds @other to @fold. It either goes on with the latest row of repeats, or is a new one. */
static void merge(struct fold *fold, const struct fold *other, bool goes_on)
{
	if (!goes_on) {
		fold->fewest = MIN(MIN(fold->fewest, other->fewest), fold->repeats);
		fold->most = MAX(MAX(fold->most, other->most), fold->repeats);
		fold->repeats = 0;
	}
	fold->repeats += other->repeats;
	fold->calls += other->calls;
	fold->total_ns = add_times(fold->total_ns, other->total_ns);
	fold->least_ns = MIN(fold->least_ns, other->least_ns);
	fold->most_ns = MAX(fold->most_ns, other->most_ns);
	if (fold->head.owner.cpu != other->head.owner.cpu)
		fold->head.owner.cpu = SEVERAL_CPUS;
	ranged_merge(&fold->text, &other->text);
	for (size_t i = 0; i < MIN(fold->inner.count, other->inner.count); i++)
		merge(fold->inner.all[i], other->inner.all[i], false);
}

static bool are_alike(struct fold *const *a, struct fold *const *b, size_t count)
{
	while (count && a[count - 1]->key == b[count - 1]->key)
		count--;
	return !count;
}

/*
 * Adds the @count folds at @round to @fold if they are one more round of it. They can also be one
 * more of the inner loop with which its latest round ended.
 */
static bool add_round(struct fold *fold, struct fold *const *round, size_t count)
{
	struct fold_list *body = &fold->inner;

	if (count == 1 && fold->key == round[0]->key) {
		merge(fold, round[0], true);
		return true;
	}
	if (!fold->is_loop)
		return false;
	if (body->count == count && are_alike(body->all, round, count)) {
		for (size_t i = 0; i < count; i++)
			merge(body->all[i], round[i], false);
		fold->repeats++;
	} else if (!add_round(body->all[body->count - 1], round, count)) {
		return false;
	}
	return true;
}

/* Makes a loop that has had one round, of the @count folds at @round. */
static struct fold *new_loop(struct loops *loops, struct fold *const *round, size_t count)
{
	struct fold_list body = { xcalloc(count, sizeof(*round)), count };
	struct fold *loop;

	memcpy(body.all, round, count * sizeof(*round));
	loop = new_fold(loops, &round[0]->head, body, 0);
	loop->is_loop = true;
	/* The rounds of a loop at the top can be the trees of several tasks. */
	for (size_t i = 0; i < count; i++)
		loop->key = shape_mix(loop->key, round[i]->key);
	return loop;
}

/* Folds the last items of @list into those before them, if they repeat those. */
static bool fold_end(struct loops *loops, struct fold_list *list)
{
	for (size_t count = 1; count <= LOOP_BODY_MAX && count < list->count; count++) {
		struct fold **round = list->all + list->count - count;

		if (add_round(round[-1], round, count)) {
			list->count -= count;
		} else if (2 * count <= list->count && are_alike(round - count, round, count)) {
			round[-count] = new_loop(loops, round - count, count);
			add_round(round[-count], round, count);
			list->count -= 2 * count - 1;
		} else {
			continue;
		}
		while (count--)
			free_fold(loops, round[count]);
		return true;
	}
	return false;
}

/* Prints and frees the oldest folds of @list, so that @kept are left. */
static void print_oldest(struct loops *loops, struct fold_list *list, size_t kept)
{
	size_t count = list->count - kept;

	for (size_t i = 0; i < count; i++) {
		fold_print(&loops->printer, list->all[i]);
		free_fold(loops, list->all[i]);
	}
	if (kept)
		memmove(list->all, list->all + count, kept * sizeof(*list->all));
	list->count = kept;
}

/* Prints all that is held. The calls that are open can then no longer be folded. */
static void flush(struct loops *loops)
{
	for (struct level *level = loops->levels; level <= loops->levels + loops->depth; level++) {
		const char *text = (const char *)level->text.data;

		if (level != loops->levels)
			fold_print_line(&loops->printer, &level->head, text,
					text + level->text.size);
		print_oldest(loops, &level->callees, 0);
	}
	loops->depth = 0;
}

static void add_call(struct loops *loops, const struct line_head *head,
		     const struct line_head *tail, struct fold_list callees, const char *text,
		     size_t size)
{
	struct fold_list *siblings = &loops->levels[loops->depth].callees;
	struct ranged_text ranged;
	u64 shape = shape_mix(ranged_init(&ranged, text, size), head->outcome);
	struct fold *call = new_fold(loops, head, callees, shape_mix(shape, tail->outcome));

	call->text = ranged;
	call->tail = *tail;
	call->fails |= head->fails || tail->fails;
	call->calls = 1;
	call->total_ns = tail->ns;
	call->least_ns = tail->ns;
	call->most_ns = tail->ns;
	loops->held += size;
	array_add(siblings->all, siblings->count, call);
	while (fold_end(loops, siblings))
		;
}

/* Whether a line with @head can be held, as part of the innermost open call if there is one. */
static bool belongs(const struct loops *loops, const struct line_head *head)
{
	const struct line_head *open = &loops->levels[loops->depth].head;

	if (!line_is_call(head))
		return false;
	if (!loops->depth)
		return head->kind != LINE_CLOSE;
	return head->owner.tid == open->owner.tid &&
	       head->indent == open->indent + (head->kind != LINE_CLOSE) &&
	       (head->kind != LINE_OPEN || loops->depth < LEVELS_MAX);
}

void loops_add(struct loops *loops, const struct line_head *head, const char *at, const char *end)
{
	struct fold_list *outermost = &loops->levels[0].callees, callees = { 0 };
	size_t size = (size_t)(end - at);
	struct level *level;

	if (!belongs(loops, head)) {
		flush(loops);
		fold_print_line(&loops->printer, head, at, end);
	} else if (head->kind == LINE_OPEN) {
		level = &loops->levels[++loops->depth];
		level->head = *head;
		level->text.size = 0;
		bytes_add(&level->text, at, size);
	} else if (head->kind == LINE_CLOSE) {
		level = &loops->levels[loops->depth--];
		callees = level->callees;
		level->callees = (struct fold_list){ 0 };
		bytes_add(&level->text, at, size);
		add_call(loops, &level->head, head, callees, (const char *)level->text.data,
			 level->text.size);
	} else {
		add_call(loops, head, head, callees, at, size);
	}
	if (outermost->count > 4 * LOOP_BODY_MAX)
		print_oldest(loops, outermost, 3 * LOOP_BODY_MAX);
	while (loops->held > loops->held_max && outermost->count)
		print_oldest(loops, outermost, outermost->count - 1);
	if (loops->held > loops->held_max)
		flush(loops);
}

struct loops *loops_new(struct fit *fit, size_t held_max)
{
	struct loops *loops = xcalloc(1, sizeof(*loops));

	fold_printer_init(&loops->printer, fit);
	loops->held_max = held_max ?: HELD_MAX;
	return loops;
}

void loops_finish(struct loops *loops)
{
	flush(loops);
	fold_printer_finish(&loops->printer);
	for (size_t i = 0; i < ARRAY_SIZE(loops->levels); i++) {
		bytes_free(&loops->levels[i].text);
		free(loops->levels[i].callees.all);
	}
	free(loops);
}
