// SPDX-License-Identifier: GPL-2.0
#include "views/breakdown.h"

static u64 time_of(const struct range_stat *stat)
{
	return stat->timed || !stat->count ? stat->ns : NO_TIME;
}

static u64 averaged(const struct breakdown *table, u64 ns)
{
	return ns == NO_TIME ? ns : ns / table->count;
}

static u64 mean_of(const struct range_stat *stat)
{
	return stat->count ? stat->whole_ns / stat->count : NO_TIME;
}

const char *breakdown_count(const struct breakdown *table, u64 count, char text[NUMBER_MAX])
{
	if (count % table->count)
		snprintf(text, NUMBER_MAX, "%.*f", count < table->count ? 4 : 2,
			 (double)count / (double)table->count);
	else
		snprintf(text, NUMBER_MAX, "%llu", count / table->count);
	return text;
}

void breakdown_json_share(struct json *json, const struct breakdown *table, const char *prefix,
			  u64 ns)
{
	char key[NUMBER_MAX];

	snprintf(key, sizeof(key), "%s_ns", prefix);
	json_time(json, key, averaged(table, ns));
	snprintf(key, sizeof(key), "%s_percent", prefix);
	if (ns == NO_TIME || !table->total_ns)
		json_null(json, key);
	else
		json_number(json, key, "%.3f", 100.0 * (double)ns / (double)table->total_ns);
}

void breakdown_json_stat(struct json *json, const struct breakdown *table, const char *prefix,
			 const struct stats_form *form, const struct range_stat *stat)
{
	char text[NUMBER_MAX];

	breakdown_json_share(json, table, prefix, time_of(stat));
	json_number(json, form->count_key, "%s", breakdown_count(table, stat->count, text));
	if (form->has_mean)
		json_time(json, "mean_ns", mean_of(stat));
}

void breakdown_json_stats(struct json *json, const struct breakdown *table, const char *key,
			  const struct stats_form *form, struct range_stats *stats)
{
	range_stats_sort(stats);
	json_array(json, key);
	for (size_t i = 0; i < stats->count; i++) {
		const struct range_item *item = stats->all[i]->item;

		if (item->func) {
			json_open_func(json, item->func);
		} else {
			json_object(json, NULL);
			json_text(json, "name", item->name, item->name_size, "");
		}
		breakdown_json_stat(json, table, "total", form, stats->all[i]);
		json_end_object(json);
	}
	json_end_array(json);
}

void breakdown_write_title(struct writer *out)
{
	writer_printf(out, "#%9s %7s %9s %10s\n", "TIME", "SHARE", "COUNT", "MEAN");
}

void breakdown_write_columns(const struct breakdown *table, u64 ns, const char *count,
			     const char *mean)
{
	char time[NUMBER_MAX], share[NUMBER_MAX];

	writer_printf(table->out, BREAKDOWN_COLUMNS, duration_text(averaged(table, ns), time),
		      share_text(ns, table->total_ns, share), count, mean);
}

void put_range_item(struct writer *out, const struct range_item *item, size_t name_max)
{
	bool cut = name_max && item->name_size > name_max;

	if (item->func)
		put_string(out, item->func->label ?: item->func->name);
	else
		put_escaped(out, item->name, cut ? name_max : item->name_size, 0);
	if (cut)
		put_string(out, "...");
}

void breakdown_write_stats(const struct breakdown *table, const struct stats_form *form,
			   struct range_stats *stats)
{
	char count[NUMBER_MAX], mean[NUMBER_MAX];

	range_stats_sort(stats);
	/* The sum comes first, unless there is only one row, which it would repeat. */
	for (size_t i = stats->count < 2; i <= stats->count; i++) {
		const struct range_stat *stat = i ? stats->all[i - 1] : &stats->sum;

		if (form->shown && i > form->shown) {
			writer_printf(table->out, BREAKDOWN_COLUMNS "%*s  and %zu more\n", "", "",
				      "", "", form->indent, "", stats->count - form->shown);
			break;
		}
		breakdown_write_columns(table, time_of(stat),
					breakdown_count(table, stat->count, count),
					form->has_mean ? duration_text(mean_of(stat), mean) : "");
		put_spaces(table->out, (size_t)form->indent);
		writer_printf(table->out, !i ? "%s:" : stats->count == 1 ? "%s: " : "  ",
			      form->title);
		if (i)
			put_range_item(table->out, stat->item, form->name_max);
		put_char(table->out, '\n');
	}
}
