// SPDX-License-Identifier: GPL-2.0
/* The default view of "profile": a table with a row for each function. */
#include "base/array.h"
#include "base/message.h"
#include "base/number.h"
#include "views/counters.h"
#include "views/profile.h"

struct table {
	const struct paths *paths;
	const struct profile_options *options;
	enum profile_column split;	/* the first of the four parts that are shown */
	struct counter_sums counters;
	struct writer *out;
};

/* A row that is yet to be worked out. It is small, since --by can make a million. */
struct item {
	struct func *func;
	struct group *group;
	u64 weight;		/* 1 + the figure that orders it, or 0 if it has none */
	u64 open_ns, calls;	/* these order rows of equal weight */
};

static int in_order(const void *one, const void *other)
{
	const struct item *a = one, *b = other;

	return descending(a->weight, b->weight) ?: descending(a->open_ns, b->open_ns) ?:
	       descending(a->calls, b->calls) ?:
	       (a->func == b->func ? groups_compare(a->group, b->group) :
				     strcmp(a->func->label, b->func->label));
}

static struct item item_of(struct func *func, struct group *group, enum profile_column order)
{
	struct profile_row row;

	if (order == PROFILE_NAME)
		return (struct item){ .func = func, .group = group };
	row = profile_group_row(func, group);
	/* Adding one wraps NO_TIME to 0. */
	return (struct item){ func, group, row.of[order] + 1, row.sums->open_ns, row.sums->calls };
}

static struct item *sorted_items(const struct paths *paths, enum profile_column order,
				 size_t *count)
{
	struct item *all = NULL;

	for (size_t i = 0; i < paths->funcs.count; i++) {
		struct func *func = paths->funcs.all[i];

		if (profile_shows(paths, func) && !func->groups.count)
			array_add(all, *count, item_of(func, NULL, order));
		for (size_t j = 0; j < func->groups.size; j++) {
			struct group *group = func->groups.slots[j].value;

			if (group)
				array_add(all, *count, item_of(func, group, order));
		}
	}
	array_sort(all, *count, in_order);
	return all;
}

/* The tracer's share of the total time in percent, or 0 unless that is over a tenth. */
static u64 tracer_percent(const struct profile_row *row)
{
	u64 total_ns = row->of[PROFILE_TOTAL], tracer_ns = row->sums->tracer_ns;

	if (total_ns == NO_TIME || tracer_ns <= total_ns / 10 || tracer_ns > total_ns)
		return 0;
	return (u64)(100.0 * (double)tracer_ns / (double)total_ns + 0.5);
}

/* The table has room for one split, so it shows that of the time by which it is sorted. */
static enum profile_column split_shown(enum profile_column order)
{
	bool by_self = order == PROFILE_SELF ||
		       (order >= PROFILE_SELF_SPLIT && order != PROFILE_NAME);

	return by_self ? PROFILE_SELF_SPLIT : PROFILE_SPLIT;
}

static void put_cell(struct writer *out, const char *text, size_t width)
{
	put_spaces(out, 1 + sub_or_zero(width, strlen(text)));
	put_string(out, text);
}

void put_profile_notes(struct writer *out, const struct paths *paths,
		       const struct profile_row *row)
{
	const struct call_sums *sums = row->sums;
	u64 returned = sums->durations.count;

	if (returned && returned < sums->calls)
		writer_printf(out, "  (%llu returned)", returned);
	if (sums->open_calls > 1)
		writer_printf(out, "  (%llu open)", sums->open_calls);
	if (paths->sched && sums_split_calls(sums) < returned)
		writer_printf(out, "  (%llu not split)", returned - sums_split_calls(sums));
	if (tracer_percent(row))
		writer_printf(out, "  (tracer %llu%%)", tracer_percent(row));
}

static void write_row(const struct table *table, const struct profile_row *row)
{
	const struct paths *paths = table->paths;
	struct writer *out = table->out;
	char text[NUMBER_MAX];
	unsigned int i;

	put_padded(out, row->of[PROFILE_CALLS], 9, ' ');
	for (i = PROFILE_TOTAL; paths->timed && i <= PROFILE_MAX; i++) {
		put_cell(out, duration_text(row->of[i], text), 10);
		if (i == PROFILE_SELF)
			put_cell(out, share_text(row->of[i], paths->root.ns_within, text), 6);
	}
	if (paths->open.calls)
		put_cell(out, duration_text(row->of[PROFILE_OPEN] ?: NO_TIME, text), 10);
	for (i = 0; paths->timed && paths->sched && i < TIME_KINDS; i++)
		put_cell(out, duration_text(row->of[table->split + i], text), 10);
	put_counter_cells(out, &table->counters, &row->sums->counters);
	put_spaces(out, 2);
	put_row_name(out, row);
	put_profile_notes(out, paths, row);
	put_char(out, '\n');
}

static void write_json(const struct table *table, const struct profile_row *row)
{
	struct json json = { .out = table->out };

	json_open_row(&json, row);
	json_profile_row(&json, row, profile_columns(table->paths));
	if (tracer_percent(row)) {
		json_u64(&json, "tracer_ns", row->sums->tracer_ns);
		json_u64(&json, "tracer_percent", tracer_percent(row));
	}
	json_counter_sums(&json, &row->sums->counters);
	json_end_line(&json);
}

void put_time_in_all(struct writer *out, const struct paths *paths)
{
	char text[NUMBER_MAX];

	if (paths->open.calls)
		writer_printf(out, "%s in %llu still open%s", duration_text(paths->open.ns, text),
			      paths->open.calls, paths->timed ? " and " : "");
	if (paths->timed)
		writer_printf(out, "%s in %s", duration_text(paths->root.ns_within, text),
			      paths->open.calls ? "those that returned" : "all");
}

void put_longest_open(struct writer *out, const struct paths *paths)
{
	const struct open_totals *open = &paths->open;
	char text[NUMBER_MAX];

	writer_printf(out, "open longest: %s, for %s", open->longest.func->label,
		      duration_text(open->longest.age_ns, text));
	put_task_and_time(out, open->longest.comm, open->longest.tid, open->longest.elapsed_ns);
	if (open->longest.innermost)
		writer_printf(out, ", now in %s", open->longest.innermost->label);
}

static void write_title(const struct table *table)
{
	const struct paths *paths = table->paths;
	const char *path = table->options->path;
	bool has_split = paths->timed && paths->sched;
	struct writer *out = table->out;
	unsigned int i;

	put_string(out, "# ");
	put_call_count(out, paths);
	if (paths->timed || paths->open.calls)
		put_string(out, ", ");
	else if (paths->root.calls_within)
		put_string(out, "; times need returns: record with --graph");
	put_time_in_all(out, paths);
	put_char(out, '\n');
	if (paths->open.calls) {
		put_string(out, "# ");
		put_longest_open(out, paths);
		writer_printf(out, "\n# to see the open calls: kftrace report --open%s%s\n",
			      path ? " -i " : "", path ? shown(path) : "");
	}
	if (has_split)
		writer_printf(out, "# the last four times add up to %s\n", table->split == PROFILE_SPLIT ?
			      "TOTAL; with --sort self or self-running, to SELF" : "SELF");
	writer_printf(out, "#%8s", column_titles[PROFILE_CALLS]);
	for (i = PROFILE_TOTAL; paths->timed && i <= PROFILE_MAX; i++)
		writer_printf(out, " %10s%s", column_titles[i], i == PROFILE_SELF ? "  SELF%" : "");
	if (paths->open.calls)
		put_cell(out, column_titles[PROFILE_OPEN], 10);
	for (i = 0; has_split && i < TIME_KINDS; i++)
		put_cell(out, column_titles[table->split + i], 10);
	put_counter_titles(out, &table->counters);
	writer_printf(out, "  FUNCTION\n");
}

void view_profile(const struct paths *paths, const struct profile_options *options,
		  struct writer *out)
{
	enum profile_column order = options->order;
	struct table table = {
		paths, options, split_shown(order), counter_columns(&paths->funcs), out,
	};
	size_t count = 0;
	struct item *items __free(free) = sorted_items(paths, order, &count);

	if (!count && paths->grouping && paths->root.calls_within)
		complain("--by names no function whose calls are selected");
	if (!options->json)
		write_title(&table);
	for (size_t i = 0; i < count; i++) {
		struct profile_row row = profile_group_row(items[i].func, items[i].group);

		(options->json ? write_json : write_row)(&table, &row);
	}
	free(table.counters.all);
}
