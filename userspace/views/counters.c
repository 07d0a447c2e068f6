// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "views/counters.h"

#define CELL_WIDTH	13

void put_counters(struct writer *out, const struct kft_event *exit)
{
	const char *before = " [";
	struct kft_counted counted;

	for (unsigned int at = 0; kft_event_counter(exit, &at, &counted); before = " ") {
		put_string(out, before);
		put_string(out, counted.name);
		put_char(out, '=');
		if (counted.count == KFT_COUNT_UNKNOWN)
			put_char(out, '?');
		else
			put_decimal(out, counted.count);
	}
	if (before[1] != '[')
		put_char(out, ']');
}

void json_counters(struct json *json, const struct kft_event *exit)
{
	struct kft_counted counted;

	if (!exit->body)
		return;
	json_object(json, "counters");
	for (unsigned int at = 0; kft_event_counter(exit, &at, &counted);) {
		if (counted.count != KFT_COUNT_UNKNOWN)
			json_u64(json, counted.name, counted.count);
	}
	json_end_object(json);
}

struct counter_sums counter_columns(const struct funcs *funcs)
{
	struct counter_sums columns = { 0 };

	for (size_t i = 0; i < funcs->count; i++) {
		const struct counter_sums *sums = &funcs->all[i]->counters;

		for (size_t j = 0; j < sums->count && columns.count < COUNTER_SUMS_MAX; j++) {
			if (!counter_sums_find(&columns, sums->all[j].name))
				array_add(columns.all, columns.count, sums->all[j]);
		}
	}
	return columns;
}

static int width_of(const struct counter_sum *column)
{
	return MAX((int)strlen(column->name), CELL_WIDTH);
}

void put_counter_titles(struct writer *out, const struct counter_sums *columns)
{
	for (size_t i = 0; i < columns->count; i++)
		writer_printf(out, " %*s", width_of(&columns->all[i]), columns->all[i].name);
}

void put_counter_cells(struct writer *out, const struct counter_sums *columns,
		       const struct counter_sums *sums)
{
	for (size_t i = 0; i < columns->count; i++) {
		const struct counter_sum *sum = counter_sums_find(sums, columns->all[i].name);
		char text[NUMBER_MAX] = "-";

		if (sum && sum->known)
			snprintf(text, sizeof(text), "%s%llu", sum->unknown ? ">=" : "", sum->count);
		else if (sum)
			*text = '?';
		writer_printf(out, " %*s", width_of(&columns->all[i]), text);
	}
}

void json_counter_sums(struct json *json, const struct counter_sums *sums)
{
	bool is_partial = false;

	if (!sums->count)
		return;
	json_object(json, "counters");
	for (size_t i = 0; i < sums->count; i++) {
		if (sums->all[i].known)
			json_u64(json, sums->all[i].name, sums->all[i].count);
		is_partial |= sums->all[i].unknown;
	}
	json_end_object(json);
	if (!is_partial)
		return;
	json_object(json, "uncounted_calls");
	for (size_t i = 0; i < sums->count; i++) {
		if (sums->all[i].unknown)
			json_u64(json, sums->all[i].name, sums->all[i].unknown);
	}
	json_end_object(json);
}
