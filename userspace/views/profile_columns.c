// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "views/profile_columns.h"

const char *const column_names[] = {
	"calls", "total", "self", "mean", "p50", "p99", "max", "open",
	"running", "irq", "runnable", "sleeping",
	"self-running", "self-irq", "self-runnable", "self-sleeping", "name",
};

const char *const column_titles[] = {
	"CALLS", "TOTAL", "SELF", "MEAN", "P50", "P99", "MAX", "OPEN",
	"RUNNING", "IRQ", "RUNNABLE", "SLEEPING", "RUNNING", "IRQ", "RUNNABLE", "SLEEPING",
};

const char *const column_keys[] = {
	"calls", "total_ns", "self_ns", "mean_ns", "p50_ns", "p99_ns", "max_ns", "open_ns",
	"running_ns", "irq_ns", "runnable_ns", "sleeping_ns",
	"self_running_ns", "self_irq_ns", "self_runnable_ns", "self_sleeping_ns",
};

struct profile_row profile_group_row(struct func *func, struct group *group)
{
	struct call_sums *sums = group ? &group->sums : &func->sums;
	struct histogram *durations = &sums->durations;
	struct profile_row row = { func, group, sums, { sums->calls } };

	for (int i = PROFILE_TOTAL; i < NR_PROFILE_COLUMNS; i++)
		row.of[i] = NO_TIME;
	row.of[PROFILE_OPEN] = sums->open_ns;
	if (durations->count || (func->is_gap_mark && func_is_timed(func))) {
		row.of[PROFILE_TOTAL] = sums->total_ns;
		row.of[PROFILE_SELF] = sums->self_ns;
	}
	if (durations->count) {
		row.of[PROFILE_MEAN] = durations->sum / durations->count;
		row.of[PROFILE_P50] = histogram_percentile(durations, 50);
		row.of[PROFILE_P99] = histogram_percentile(durations, 99);
		row.of[PROFILE_MAX] = durations->max;
	}
	for (int kind = 0; sums_split_calls(sums) && kind < TIME_KINDS; kind++) {
		row.of[PROFILE_SPLIT + kind] = sums->splits->total.ns[kind];
		row.of[PROFILE_SELF_SPLIT + kind] = sums->splits->self.ns[kind];
	}
	return row;
}

bool profile_shows(const struct paths *paths, const struct func *func)
{
	if (func->is_gap_mark)
		return func_is_timed(func);
	return paths->grouping && grouping_names_funcs(paths->grouping) ? func->groups.count :
									  func->calls;
}

void put_row_name(struct writer *out, const struct profile_row *row)
{
	put_string(out, row->func->label);
	if (row->group) {
		put_spaces(out, 2);
		put_string(out, group_text(row->group));
	}
}

void json_open_row(struct json *json, const struct profile_row *row)
{
	json_open_func(json, row->func);
	if (row->group)
		json_splice(json, group_text(row->group), strlen(group_text(row->group)));
}

void json_open_func(struct json *json, const struct func *func)
{
	json_object(json, NULL);
	json_string(json, "func", func->name);
	json_string(json, "module", func->module);
	json_string(json, "label", func->label ?: func->name);
}

void json_time(struct json *json, const char *key, u64 value)
{
	json_u64_or_null(json, key, value != NO_TIME, value);
}

void json_profile_row(struct json *json, const struct profile_row *row, unsigned int columns)
{
	json_u64(json, "calls", row->of[PROFILE_CALLS]);
	json_u64(json, "returned", row->sums->durations.count);
	for (unsigned int i = PROFILE_TOTAL; i < NR_PROFILE_COLUMNS; i++) {
		if (columns & 1U << i)
			json_time(json, column_keys[i], row->of[i]);
	}
	if (columns & OPEN_COLUMN)
		json_u64(json, "open", row->sums->open_calls);
	if (columns & 1U << PROFILE_SPLIT)
		json_u64(json, "split", sums_split_calls(row->sums));
}

void json_time_split(struct json *json, const char *key, const struct time_split *split)
{
	if (!split) {
		json_null(json, key);
		return;
	}
	json_object(json, key);
	for (int kind = 0; kind < TIME_KINDS; kind++)
		json_u64(json, time_names[kind].key, split->ns[kind]);
	json_end_object(json);
}

const char *share_text(u64 part, u64 whole, char text[NUMBER_MAX])
{
	unsigned __int128 tenths;

	if (part == NO_TIME || !whole)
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

	if (before_ns == NO_TIME || after_ns == NO_TIME)
		return "-";
	if (before_ns == after_ns)
		return "0";
	snprintf(text, NUMBER_MAX, "%c%.22s", after_ns > before_ns ? '+' : '-',
		 duration_text(abs_diff(before_ns, after_ns), size));
	return text;
}

void put_task_and_time(struct writer *out, const char *comm, u32 tid, u64 ns)
{
	put_string(out, ", by ");
	put_escaped(out, comm, strlen(comm), 0);
	writer_printf(out, "-%u at %llu.%09llus", tid, ns / NS_PER_SECOND, ns % NS_PER_SECOND);
}
