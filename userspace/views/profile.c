// SPDX-License-Identifier: GPL-2.0
/* The default view of "profile": a table with a row for each function. */
#include "base/array.h"
#include "views/counters.h"
#include "views/profile.h"

static int in_order(const void *one, const void *other, void *context)
{
	const struct profile_row *a = one, *b = other;
	enum profile_column order = *(const enum profile_column *)context;
	int result = 0;

	/* Adding one wraps NO_TIME to 0, so that rows without the time come last. */
	if (order != PROFILE_NAME)
		result = descending(a->of[order] + 1, b->of[order] + 1) ?:
			 descending(a->of[PROFILE_CALLS], b->of[PROFILE_CALLS]);
	return result ?: strcmp(a->func->label, b->func->label);
}

/* The tracer's share of the total time in percent, or 0 unless that is over a tenth. */
static u64 tracer_percent(const struct func *func)
{
	if (!func_is_timed(func) || func->tracer_ns <= func->total_ns / 10 ||
	    func->tracer_ns > func->total_ns)
		return 0;
	return (u64)(100.0 * (double)func->tracer_ns / (double)func->total_ns + 0.5);
}

/* The table has room for one split, so it shows that of the time by which it is sorted. */
static enum profile_column split_shown(enum profile_column order)
{
	bool by_self = order == PROFILE_SELF ||
		       (order >= PROFILE_SELF_SPLIT && order != PROFILE_NAME);

	return by_self ? PROFILE_SELF_SPLIT : PROFILE_SPLIT;
}

static void write_row(struct writer *out, const struct paths *paths, const struct profile_row *row,
		      enum profile_column split, const struct counter_sums *counters)
{
	const struct func *func = row->func;
	char text[NUMBER_MAX];
	unsigned int i;

	writer_printf(out, "%9llu", func->calls);
	for (i = PROFILE_TOTAL; paths->timed && i <= PROFILE_MAX; i++) {
		writer_printf(out, " %10s", duration_text(row->of[i], text));
		if (i == PROFILE_SELF)
			writer_printf(out, " %6s", share_text(row->of[i], paths->root.ns_within, text));
	}
	for (i = 0; paths->timed && paths->sched && i < TIME_KINDS; i++)
		writer_printf(out, " %10s", duration_text(row->of[split + i], text));
	put_counter_cells(out, counters, func);
	writer_printf(out, "  %s", func->label);
	if (func->durations.count && func->durations.count < func->calls)
		writer_printf(out, "  (%llu returned)", func->durations.count);
	if (paths->sched && func->split_calls < func->durations.count)
		writer_printf(out, "  (%llu not split)", func->durations.count - func->split_calls);
	if (tracer_percent(func))
		writer_printf(out, "  (tracer %llu%%)", tracer_percent(func));
	writer_printf(out, "\n");
}

static void write_title(struct writer *out, const struct paths *paths, enum profile_column split,
			const struct counter_sums *counters)
{
	bool has_split = paths->timed && paths->sched;
	char text[NUMBER_MAX];
	unsigned int i;

	put_string(out, "# ");
	put_call_count(out, paths);
	if (paths->timed)
		writer_printf(out, ", %s in all\n", duration_text(paths->root.ns_within, text));
	else
		put_string(out, paths->root.calls_within ?
			   "; times need returns: record with --graph\n" : "\n");
	if (has_split)
		writer_printf(out, "# the last four times add up to %s\n", split == PROFILE_SPLIT ?
			      "TOTAL; with --sort self or self-running, to SELF" : "SELF");
	writer_printf(out, "#%8s", column_titles[PROFILE_CALLS]);
	for (i = PROFILE_TOTAL; paths->timed && i <= PROFILE_MAX; i++)
		writer_printf(out, " %10s%s", column_titles[i], i == PROFILE_SELF ? "  SELF%" : "");
	for (i = 0; has_split && i < TIME_KINDS; i++)
		writer_printf(out, " %10s", column_titles[split + i]);
	put_counter_titles(out, counters);
	writer_printf(out, "  FUNCTION\n");
}

void view_profile(const struct paths *paths, const struct profile_options *options,
		  struct writer *out)
{
	struct counter_sums counters = counter_columns(&paths->funcs);
	enum profile_column order = options->order;
	struct json json = { .out = out };
	size_t count, i;
	struct profile_row *rows __free(free) = profile_rows(paths, &count);

	qsort_r(rows, count, sizeof(*rows), in_order, &order);
	if (!options->json)
		write_title(out, paths, split_shown(order), &counters);
	for (i = 0; i < count; i++) {
		if (!options->json) {
			write_row(out, paths, &rows[i], split_shown(order), &counters);
			continue;
		}
		json_open_func(&json, rows[i].func);
		json_profile_row(&json, &rows[i], profile_columns(paths));
		if (tracer_percent(rows[i].func)) {
			json_u64(&json, "tracer_ns", rows[i].func->tracer_ns);
			json_u64(&json, "tracer_percent", tracer_percent(rows[i].func));
		}
		json_counter_sums(&json, rows[i].func);
		json_end_line(&json);
	}
	free(counters.all);
}
