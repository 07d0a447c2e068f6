// SPDX-License-Identifier: GPL-2.0
/*
 * The view of "profile --diff", which pairs the functions of two profiles and prints the changes.
 */
#include "base/array.h"
#include "base/number.h"
#include "views/profile.h"

/* One row in both profiles. If one has no such calls, that row has no @func and sums of 0. */
struct change {
	struct profile_row before, after;
};

struct changes {
	struct change *all;
	size_t count;
};

struct side {
	struct func **funcs;
	size_t count, at;
};

static const struct profile_row absent = {
	.of[PROFILE_MEAN ... PROFILE_MAX] = NO_TIME,
};

static int by_name(const struct func *a, const struct func *b)
{
	return strcmp(a->name, b->name) ?: strcmp(a->module ?: "", b->module ?: "");
}

static int by_identity(const void *one, const void *other)
{
	const struct func *a = *(struct func *const *)one, *b = *(struct func *const *)other;

	return by_name(a, b) ?: descending(a->size, b->size) ?: descending(a->address, b->address);
}

static bool name_is_shared(const struct side *side)
{
	struct func **func = &side->funcs[side->at];

	return (side->at && !by_name(func[-1], *func)) ||
	       (side->at + 1 < side->count && !by_name(func[1], *func));
}

/* Merges two sorted sides. Sizes change between builds, so they count only if a name is shared. */
static int which_is_next(const struct side *before, const struct side *after)
{
	const struct func *a, *b;

	if (before->at == before->count || after->at == after->count)
		return before->at == before->count ? 1 : -1;
	a = before->funcs[before->at];
	b = after->funcs[after->at];
	return by_name(a, b) ?:
	       name_is_shared(before) || name_is_shared(after) ? descending(a->size, b->size) : 0;
}

static struct side side_of(const struct paths *paths)
{
	struct side side = { 0 };

	for (size_t i = 0; i < paths->funcs.count; i++) {
		if (profile_shows(paths, paths->funcs.all[i]))
			array_add(side.funcs, side.count, paths->funcs.all[i]);
	}
	array_sort(side.funcs, side.count, by_identity);
	return side;
}

/* Adds the rows of one function, which is NULL on a side that lacks it. */
static void pair_rows(struct changes *changes, struct func *before, struct func *after)
{
	static const struct func none;
	struct group **earlier __free(free) = groups_sorted(before ?: &none), **a = earlier;
	struct group **later __free(free) = groups_sorted(after ?: &none), **b = later;

	/* Without groups, one round pairs the whole functions. */
	do {
		int next = *a && *b ? groups_compare(*a, *b) : !*a - !*b;

		array_add(changes->all, changes->count, (struct change){
			before && next <= 0 ? profile_group_row(before, *a) : absent,
			after && next >= 0 ? profile_group_row(after, *b) : absent,
		});
		a += *a && next <= 0;
		b += *b && next >= 0;
	} while (*a || *b);
}

static struct changes pair(const struct paths *earlier, const struct paths *later)
{
	struct side before = side_of(earlier), after = side_of(later);
	struct changes changes = { 0 };

	while (before.at < before.count || after.at < after.count) {
		int next = which_is_next(&before, &after);

		pair_rows(&changes, next <= 0 ? before.funcs[before.at++] : NULL,
			  next >= 0 ? after.funcs[after.at++] : NULL);
	}
	free(before.funcs);
	free(after.funcs);
	return changes;
}

static const struct profile_row *row_of(const struct change *change)
{
	return change->after.func ? &change->after : &change->before;
}

static bool is_known(const struct change *change, enum profile_column column)
{
	return change->before.of[column] != NO_TIME && change->after.of[column] != NO_TIME;
}

/* Returns the size of a change for sorting, which is 0 only if it is unknown. */
static u64 weight(const struct change *change, enum profile_column column)
{
	return is_known(change, column) ?
	       abs_diff(change->before.of[column], change->after.of[column]) + 1 : 0;
}

static int in_order(const void *a, const void *b, void *context)
{
	enum profile_column order = *(const enum profile_column *)context;
	const struct profile_row *one = row_of(a), *other = row_of(b);
	int result = 0;

	if (order != PROFILE_NAME)
		result = descending(weight(a, order), weight(b, order)) ?:
			 descending(weight(a, PROFILE_CALLS), weight(b, PROFILE_CALLS));
	return result ?: strcmp(one->func->label, other->func->label) ?:
	       (one->group && other->group ? groups_compare(one->group, other->group) : 0);
}

static void json_side(struct json *json, const char *key, const struct profile_row *row,
		      unsigned int columns)
{
	if (!row->func) {
		json_null(json, key);
		return;
	}
	json_object(json, key);
	json_profile_row(json, row, columns);
	json_end_object(json);
}

static void write_json(struct writer *out, const struct change *change, unsigned int columns)
{
	struct json json = { .out = out };

	json_open_row(&json, row_of(change));
	json_side(&json, "before", &change->before, columns);
	json_side(&json, "after", &change->after, columns);
	json_object(&json, "change");
	for (unsigned int i = 0; i < NR_PROFILE_COLUMNS; i++) {
		if (!(columns & 1U << i))
			continue;
		if (is_known(change, i))
			json_number(&json, column_keys[i], "%lld",
				    (s64)(change->after.of[i] - change->before.of[i]));
		else
			json_null(&json, column_keys[i]);
	}
	json_end_object(&json);
	json_end_line(&json);
}

static const char *ratio_text(const struct change *change, enum profile_column column,
			      char text[NUMBER_MAX])
{
	u64 before = change->before.of[column], after = change->after.of[column];
	char share[NUMBER_MAX];

	if (!change->before.func || !change->after.func)
		return change->after.func ? "new" : "gone";
	if (!is_known(change, column) || !before || before == after)
		return "";
	if (after / before >= 10)
		snprintf(text, NUMBER_MAX, "x%.0f", (double)after / (double)before);
	else
		snprintf(text, NUMBER_MAX, "%c%.22s", after > before ? '+' : '-',
			 share_text(abs_diff(before, after), before, share));
	return text;
}

static void write_time(struct writer *out, const struct profile_row *side,
		       enum profile_column column)
{
	char text[NUMBER_MAX];

	writer_printf(out, " %10s", duration_text(side->func ? side->of[column] : NO_TIME, text));
}

static void write_row(struct writer *out, const struct change *change, enum profile_column column)
{
	const u64 *before = change->before.of, *after = change->after.of;
	char text[NUMBER_MAX];

	writer_printf(out, "%9llu %9llu", before[PROFILE_CALLS], after[PROFILE_CALLS]);
	if (column == PROFILE_CALLS) {
		writer_printf(out, before[column] == after[column] ? " %10lld" : " %+10lld",
			      (s64)(after[column] - before[column]));
	} else {
		write_time(out, &change->before, column);
		write_time(out, &change->after, column);
		writer_printf(out, " %11s", time_change_text(before[column], after[column], text));
	}
	writer_printf(out, " %8s", ratio_text(change, column, text));
	if (column == PROFILE_TOTAL)
		writer_printf(out, " %11s",
			      time_change_text(before[PROFILE_SELF], after[PROFILE_SELF], text));
	put_spaces(out, 2);
	put_row_name(out, row_of(change));
	put_char(out, '\n');
}

static void write_title(struct writer *out, enum profile_column column)
{
	const char *title = column_titles[column];
	bool self = column == PROFILE_TOTAL;

	if (column == PROFILE_CALLS) {
		writer_printf(out, "#%8s %9s\n#%8s %9s %10s %8s  FUNCTION\n", title, title, "BEFORE",
			      "AFTER", "CHANGE", "");
		return;
	}
	if (column >= PROFILE_SELF_SPLIT)
		writer_printf(out, "#%29s %10s %11s\n", "SELF", "SELF", "SELF");
	writer_printf(out, "#%8s %9s %10s %10s %11s%s\n", "CALLS", "CALLS", title, title, title,
		      self ? "                 SELF" : "");
	writer_printf(out, "#%8s %9s %10s %10s %11s %8s%s  FUNCTION\n", "BEFORE", "AFTER", "BEFORE",
		      "AFTER", "CHANGE", "", self ? "      CHANGE" : "");
}

void view_diff(const struct paths *before, const struct paths *after,
	       const struct profile_options *options, struct writer *out)
{
	enum profile_column order = options->order;
	enum profile_column column = order == PROFILE_NAME ? PROFILE_TOTAL : order;
	unsigned int columns = profile_columns(before) & profile_columns(after);
	struct changes changes = pair(before, after);

	if (before->open.calls || after->open.calls)
		columns |= OPEN_COLUMN;
	if ((!before->timed || !after->timed) &&
	    !(columns & OPEN_COLUMN && order == PROFILE_OPEN)) {
		column = PROFILE_CALLS;
		order = order == PROFILE_NAME ? order : column;
	}
	if (changes.count)
		qsort_r(changes.all, changes.count, sizeof(*changes.all), in_order, &order);
	if (!options->json)
		write_title(out, column);
	for (size_t i = 0; i < changes.count; i++) {
		if (options->json)
			write_json(out, &changes.all[i], columns);
		else
			write_row(out, &changes.all[i], column);
	}
	free(changes.all);
}
