// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "base/array.h"
#include "base/json.h"
#include "base/message.h"
#include "base/number.h"
#include "views/rates.h"

static int by_name(const void *first, const void *second)
{
	const struct rate *a = first, *b = second;

	return strcmp(a->func, b->func) ?: strcmp(a->module ?: "", b->module ?: "") ?:
	       strcmp(a->value ?: "", b->value ?: "") ?: a->is_rest - b->is_rest;
}

static int by_calls(const void *first, const void *second)
{
	const struct rate *a = *(struct rate *const *)first, *b = *(struct rate *const *)second;

	return descending(a->calls, b->calls) ?: descending(a->total, b->total) ?: by_name(a, b);
}

static void free_rate(void *rate)
{
	free(((struct rate *)rate)->func);
	free(((struct rate *)rate)->module);
	free(((struct rate *)rate)->value);
	free(rate);
}

/* Adds a line of the counts file, such as "12 name [module]", to the rate of its function. */
static int add_line(struct rates *rates, char *line)
{
	const char *number = strsep(&line, " "), *func = strsep(&line, " ");
	struct rate *rate, *known;
	u64 total;

	if (!func || !parse_number(number, 10, &total) || (line && *line != '['))
		return complain("the module's counts file has a line that makes no sense");
	rate = xcalloc(1, sizeof(*rate));
	rate->func = printable(xstrdup(func));
	if (line)
		rate->module = printable(xasprintf("%.*s", (int)strcspn(line + 1, "]"), line + 1));
	known = xtsearch(rate, &rates->by_name, by_name);
	known->total += total;
	if (known == rate)
		array_add(rates->list, rates->count, rate);
	else
		free_rate(rate);
	return 0;
}

int rates_update(struct rates *rates, char *counts, u64 ns)
{
	struct rates now = { .ns = ns, .interval_ns = ns - rates->ns };
	char *line;
	size_t i;

	while ((line = strsep(&counts, "\n"))) {
		if (*line && add_line(&now, line)) {
			rates_free(&now);
			return -1;
		}
	}
	for (i = 0; i < now.count; i++) {
		struct rate *rate = now.list[i], **before = tfind(rate, &rates->by_name, by_name);

		/* A total that has fallen was cleared, or lost the calls of an unloaded module. */
		rate->calls = sub_or_zero(rate->total, before ? (*before)->total : 0);
	}
	array_sort(now.list, now.count, by_calls);
	rates_free(rates);
	*rates = now;
	return 0;
}

static char *copy_of(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

void rates_add(struct rates *rates, const struct tallied *counted)
{
	struct rate key = {
		(char *)counted->func, (char *)counted->module, .value = (char *)counted->value
	};
	struct rate **found = tfind(&key, &rates->by_name, by_name), *rate;

	if (!found && key.value && rates->count >= RATES_MAX) {
		key.value = NULL;
		key.is_rest = true;
		found = tfind(&key, &rates->by_name, by_name);
	}
	if (found) {
		(*found)->added += counted->calls;
		return;
	}
	rate = xcalloc(1, sizeof(*rate));
	*rate = (struct rate){
		xstrdup(key.func), copy_of(key.module), copy_of(key.value), key.is_rest,
		.added = counted->calls,
	};
	xtsearch(rate, &rates->by_name, by_name);
	array_add(rates->list, rates->count, rate);
}

void rates_sample(struct rates *rates, u64 ns)
{
	rates->interval_ns = ns - rates->ns;
	rates->ns = ns;
	for (size_t i = 0; i < rates->count; i++) {
		struct rate *rate = rates->list[i];

		rate->calls = rate->added;
		rate->total += rate->added;
		rate->added = 0;
	}
	array_sort(rates->list, rates->count, by_calls);
	while (rates->count > RATES_MAX / 2 && !rates->list[rates->count - 1]->calls) {
		tdelete(rates->list[--rates->count], &rates->by_name, by_name);
		free_rate(rates->list[rates->count]);
	}
}

static double per_second(const struct rates *rates, u64 calls)
{
	return (double)calls * 1e9 / (double)(rates->interval_ns ?: 1);
}

void rates_print(const struct rates *rates, size_t lines, bool idle_too, struct writer *out)
{
	struct rate **list = rates->list;
	size_t busy = 0, i;
	const char *noun = "function";
	u64 calls = 0;

	for (; busy < rates->count && list[busy]->calls; busy++) {
		calls += list[busy]->calls;
		noun = list[busy]->value ? "row" : noun;
	}
	writer_printf(out, "# %.1f s: %.0f calls/s in %zu %s%s", (double)rates->ns / 1e9,
		      per_second(rates, calls), busy, noun, plural(busy));
	if (busy > lines)
		writer_printf(out, ", of which the busiest %zu", lines);
	if (rates->lost)
		writer_printf(out, "; %llu event%s lost", rates->lost, plural(rates->lost));
	writer_printf(out, "\n# %10s %6s %14s  %s\n", "CALLS/S", "SHARE", "TOTAL", "FUNCTION");
	for (i = 0; i < lines && i < (idle_too ? rates->count : busy); i++) {
		writer_printf(out, "%12.1f %5.1f%% %14llu  %s", per_second(rates, list[i]->calls),
			      100.0 * (double)list[i]->calls / (double)(calls ?: 1), list[i]->total,
			      list[i]->func);
		if (list[i]->module)
			writer_printf(out, " [%s]", list[i]->module);
		if (list[i]->value || list[i]->is_rest)
			writer_printf(out, "  %s", list[i]->value ?: "<other values>");
		writer_printf(out, "\n");
	}
}

void rates_print_json(const struct rates *rates, size_t lines, struct writer *out)
{
	struct rate **list = rates->list;
	struct json json = { .out = out };

	for (size_t i = 0; i < lines && i < rates->count && list[i]->calls; i++) {
		json_object(&json, NULL);
		json_u64(&json, "ts", rates->ns);
		json_u64(&json, "interval_ns", rates->interval_ns);
		json_string(&json, "func", list[i]->func);
		json_string(&json, "module", list[i]->module);
		if (list[i]->value)
			json_splice(&json, list[i]->value, strlen(list[i]->value));
		if (list[i]->is_rest) {
			json_null(&json, "value");
			json_string(&json, "missing", "other values");
		}
		json_u64(&json, "calls", list[i]->calls);
		json_number(&json, "per_second", "%.1f", per_second(rates, list[i]->calls));
		json_u64(&json, "total", list[i]->total);
		if (rates->lost)
			json_u64(&json, "lost", rates->lost);
		json_end_line(&json);
	}
}

void rates_free(struct rates *rates)
{
	tdestroy(rates->by_name, free_rate);
	free(rates->list);
}
