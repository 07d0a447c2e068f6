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

	return strcmp(a->func, b->func) ?: strcmp(a->module ?: "", b->module ?: "");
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

static double per_second(const struct rates *rates, u64 calls)
{
	return (double)calls * 1e9 / (double)(rates->interval_ns ?: 1);
}

void rates_print(const struct rates *rates, size_t lines, bool idle_too, struct writer *out)
{
	struct rate **list = rates->list;
	size_t busy = 0, i;
	u64 calls = 0;

	for (; busy < rates->count && list[busy]->calls; busy++)
		calls += list[busy]->calls;
	writer_printf(out, "# %.1f s: %.0f calls/s in %zu function%s", (double)rates->ns / 1e9,
		      per_second(rates, calls), busy, plural(busy));
	if (busy > lines)
		writer_printf(out, ", of which the busiest %zu", lines);
	writer_printf(out, "\n# %10s %6s %14s  %s\n", "CALLS/S", "SHARE", "TOTAL", "FUNCTION");
	for (i = 0; i < lines && i < (idle_too ? rates->count : busy); i++) {
		writer_printf(out, "%12.1f %5.1f%% %14llu  %s", per_second(rates, list[i]->calls),
			      100.0 * (double)list[i]->calls / (double)(calls ?: 1), list[i]->total,
			      list[i]->func);
		if (list[i]->module)
			writer_printf(out, " [%s]", list[i]->module);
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
		json_u64(&json, "calls", list[i]->calls);
		json_number(&json, "per_second", "%.1f", per_second(rates, list[i]->calls));
		json_u64(&json, "total", list[i]->total);
		json_end_line(&json);
	}
}

void rates_free(struct rates *rates)
{
	tdestroy(rates->by_name, free_rate);
	free(rates->list);
}
