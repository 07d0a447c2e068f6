// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "base/clock.h"
#include "base/memory.h"
#include "views/profile_columns.h"

const char *const figure_names[] = {
	"calls", "total", "self", "mean", "p50", "p99", "max", "name",
};

const char *const figure_titles[] = { "CALLS", "TOTAL", "SELF", "MEAN", "P50", "P99", "MAX" };
const char *const figure_keys[] = {
	"calls", "total_ns", "self_ns", "mean_ns", "p50_ns", "p99_ns", "max_ns",
};

struct figures figures_of(struct func *func)
{
	struct histogram *durations = &func->durations;
	struct figures figures = {
		.func = func,
		.of = { func->calls, [FIGURE_TOTAL ... FIGURE_MAX] = NO_FIGURE },
	};

	if (func_is_timed(func)) {
		figures.of[FIGURE_TOTAL] = func->total_ns;
		figures.of[FIGURE_SELF] = func->self_ns;
	}
	if (durations->count) {
		figures.of[FIGURE_MEAN] = durations->sum / durations->count;
		figures.of[FIGURE_P50] = histogram_percentile(durations, 50);
		figures.of[FIGURE_P99] = histogram_percentile(durations, 99);
		figures.of[FIGURE_MAX] = durations->max;
	}
	return figures;
}

struct figures *figures_of_all(const struct paths *paths, size_t *count)
{
	struct figures *all = xcalloc(paths->funcs.count + 1, sizeof(*all));
	size_t i;

	*count = 0;
	for (i = 0; i < paths->funcs.count; i++) {
		if (paths->funcs.all[i]->calls || func_is_timed(paths->funcs.all[i]))
			all[(*count)++] = figures_of(paths->funcs.all[i]);
	}
	return all;
}

void json_open_func(struct json *json, const struct func *func)
{
	json_object(json, NULL);
	json_string(json, "func", func->name);
	json_string(json, "module", func->module);
	json_string(json, "label", func->label ?: func->name);
}

void json_figure(struct json *json, const char *key, u64 value)
{
	json_u64_or_null(json, key, value != NO_FIGURE, value);
}

void json_figures(struct json *json, const struct figures *figures)
{
	json_u64(json, "calls", figures->of[FIGURE_CALLS]);
	json_u64(json, "returned", figures->func->durations.count);
	for (unsigned int i = FIGURE_TOTAL; i < NR_FIGURES; i++)
		json_figure(json, figure_keys[i], figures->of[i]);
}

const char *share_text(u64 part, u64 whole, char text[NUMBER_MAX])
{
	unsigned __int128 tenths;

	if (part == NO_FIGURE || !whole)
		return "-";
	tenths = ((unsigned __int128)part * 2000 / whole + 1) / 2;
	if (tenths > 99999)
		return ">9999%";
	snprintf(text, NUMBER_MAX, "%u.%u%%", (unsigned int)tenths / 10, (unsigned int)tenths % 10);
	return text;
}

const char *time_change_text(u64 before_ns, u64 after_ns, char text[NUMBER_MAX])
{
	char size[NUMBER_MAX];

	if (before_ns == NO_FIGURE || after_ns == NO_FIGURE)
		return "-";
	if (before_ns == after_ns)
		return "0";
	snprintf(text, NUMBER_MAX, "%c%.22s", after_ns > before_ns ? '+' : '-',
		 duration_text(distance(before_ns, after_ns), size));
	return text;
}

void put_task_and_time(struct writer *out, const char *comm, u32 tid, u64 ns)
{
	put_string(out, ", by ");
	put_escaped(out, comm, strlen(comm), 0);
	writer_printf(out, "-%u at %llu.%09llus", tid, ns / NS_PER_SECOND, ns % NS_PER_SECOND);
}
