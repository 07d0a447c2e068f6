// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "base/json.h"
#include "base/memory.h"
#include "views/profile_columns.h"

const char *const figure_names[] = { "calls", "total", "self", "mean", "p50", "p99", "max", "name" };
const char *const figure_titles[] = { "CALLS", "TOTAL", "SELF", "MEAN", "P50", "P99", "MAX" };

struct figures figures_of(struct func *func)
{
	struct histogram *durations = &func->durations;
	struct figures figures = { .func = func, .of[FIGURE_CALLS] = func->calls };
	unsigned int i;

	if (!durations->count) {
		for (i = FIGURE_TOTAL; i < NR_FIGURES; i++)
			figures.of[i] = NO_FIGURE;
		if (func_is_timed(func)) {
			figures.of[FIGURE_TOTAL] = func->total_ns;
			figures.of[FIGURE_SELF] = func->self_ns;
		}
		return figures;
	}
	figures.of[FIGURE_TOTAL] = func->total_ns;
	figures.of[FIGURE_SELF] = func->self_ns;
	figures.of[FIGURE_MEAN] = durations->sum / durations->count;
	figures.of[FIGURE_P50] = histogram_percentile(durations, 50);
	figures.of[FIGURE_P99] = histogram_percentile(durations, 99);
	figures.of[FIGURE_MAX] = durations->max;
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

void json_open_func(struct writer *out, const struct func *func)
{
	writer_json(out, "{\"func\":", func->name);
	writer_json(out, ",\"module\":", func->module);
	writer_json(out, ",\"label\":", func->label ?: func->name);
}

void json_figure(struct writer *out, const char *key, u64 value)
{
	if (value == NO_FIGURE)
		writer_printf(out, ",\"%s\":null", key);
	else
		writer_printf(out, ",\"%s\":%llu", key, value);
}

void json_figures(struct writer *out, const struct figures *figures)
{
	char key[NUMBER_MAX];
	unsigned int i;

	writer_printf(out, "\"calls\":%llu", figures->of[FIGURE_CALLS]);
	json_figure(out, "returned", figures->func->durations.count);
	for (i = FIGURE_TOTAL; i < NR_FIGURES; i++) {
		snprintf(key, sizeof(key), "%s_ns", figure_names[i]);
		json_figure(out, key, figures->of[i]);
	}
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

const char *moment_text(u64 ns, char text[NUMBER_MAX])
{
	snprintf(text, NUMBER_MAX, "%llu.%09llus", ns / 1000000000, ns % 1000000000);
	return text;
}
