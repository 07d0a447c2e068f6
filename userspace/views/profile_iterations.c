// SPDX-License-Identifier: GPL-2.0
/* The view of "profile --iterations": where the time of each iteration went, and the average. */
#include "base/array.h"
#include "base/message.h"
#include "calls/iterations.h"
#include "kmod/lib/escape.h"
#include "views/event_format.h"
#include "views/profile.h"

#define FUNCS_SHOWN	5
#define COLUMNS		"%10s %7s %9s %10s  "

struct iterations_view {
	struct iterations iterations;	/* first, so that a callback can cast to this struct */
	struct writer *out;
	u64 start_ns;
	bool json;
};

/* One iteration, or the sum of @count of them, which is shown as their average. */
struct breakdown {
	struct writer *out;
	struct iteration *iteration;
	u64 count;
};

enum bottleneck { IN_SPANS, IN_BOTH, IN_OVERHEAD, UNKNOWN };

static const struct {
	const char *key, *sentence, *band;
} bottlenecks[] = {
	[IN_SPANS] = { "spans", "the work in the spans", "above 80%" },
	[IN_BOTH] = { "mixed", "both the spans and the overhead", "between 50 and 80%" },
	[IN_OVERHEAD] = { "overhead", "the overhead around the spans", "below 50%" },
	[UNKNOWN] = { NULL, "unknown, without spans (S|NAME|NANOSECONDS) to compare with", NULL },
};

static enum bottleneck bottleneck_of(const struct iteration *sum)
{
	unsigned __int128 spans = sum->spans.sum.ns, total = sum->total_ns;

	if (!sum->spans.sum.count || !total)
		return UNKNOWN;
	if (spans * 5 > total * 4)
		return IN_SPANS;
	return spans * 2 >= total ? IN_BOTH : IN_OVERHEAD;
}

/* Returns the time outside the spans. It is unknown if they add up to more than their range. */
static u64 overhead_of(const struct iteration *iteration)
{
	u64 spans_ns = iteration->spans.sum.ns;

	return spans_ns > iteration->total_ns ? NO_TIME : iteration->total_ns - spans_ns;
}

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
	return stat->count ? stat->ns / stat->count : NO_TIME;
}

static const char *count_text(const struct breakdown *table, u64 count, char text[NUMBER_MAX])
{
	if (count % table->count)
		snprintf(text, NUMBER_MAX, "%.*f", count < table->count ? 4 : 2,
			 (double)count / (double)table->count);
	else
		snprintf(text, NUMBER_MAX, "%llu", count / table->count);
	return text;
}

static int by_time(const void *one, const void *other)
{
	const struct range_stat *a = *(struct range_stat *const *)one;
	const struct range_stat *b = *(struct range_stat *const *)other;

	return descending(a->ns, b->ns) ?: descending(a->count, b->count);
}

static void sort_stats(struct iteration *iteration)
{
	array_sort(iteration->spans.all, iteration->spans.count, by_time);
	array_sort(iteration->funcs.all, iteration->funcs.count, by_time);
}

/* Adds the members PREFIX_ns and PREFIX_percent. */
static void json_share(struct json *json, const struct breakdown *table, const char *prefix, u64 ns)
{
	u64 total_ns = table->iteration->total_ns;
	char key[NUMBER_MAX];

	snprintf(key, sizeof(key), "%s_ns", prefix);
	json_time(json, key, averaged(table, ns));
	snprintf(key, sizeof(key), "%s_percent", prefix);
	if (ns == NO_TIME || !total_ns)
		json_null(json, key);
	else
		json_number(json, key, "%.3f", 100.0 * (double)ns / (double)total_ns);
}

static void json_stat(struct json *json, const struct breakdown *table, const char *prefix,
		      const struct range_stat *stat, bool span)
{
	char text[NUMBER_MAX];

	json_share(json, table, prefix, time_of(stat));
	json_number(json, span ? "launches" : "calls", "%s", count_text(table, stat->count, text));
	if (span)
		json_time(json, "mean_ns", mean_of(stat));
}

static void json_stats(struct json *json, const struct breakdown *table, const char *key,
		       const struct range_stats *stats)
{
	json_array(json, key);
	for (size_t i = 0; i < stats->count; i++) {
		const struct range_item *item = stats->all[i]->item;

		if (item->func) {
			json_open_func(json, item->func);
		} else {
			json_object(json, NULL);
			json_text(json, "name", item->name, item->name_size, "");
		}
		json_stat(json, table, "total", stats->all[i], !item->func);
		json_end_object(json);
	}
	json_end_array(json);
}

/* Adds the members that an iteration and the average have in common, and ends the line. */
static void json_breakdown(struct json *json, const struct breakdown *table)
{
	const struct iteration *iteration = table->iteration;

	json_time(json, "total_ns", averaged(table, iteration->total_ns));
	json_stat(json, table, "span", &iteration->spans.sum, true);
	json_share(json, table, "overhead", overhead_of(iteration));
	json_stat(json, table, "traced", &iteration->funcs.sum, false);
	json_stats(json, table, "spans", &iteration->spans);
	json_stats(json, table, "funcs", &iteration->funcs);
	json_end_line(json);
}

static void write_columns(const struct breakdown *table, u64 ns, const char *count,
			  const char *mean)
{
	char time[NUMBER_MAX], share[NUMBER_MAX];

	writer_printf(table->out, COLUMNS, duration_text(averaged(table, ns), time),
		      share_text(ns, table->iteration->total_ns, share), count, mean);
}

static void write_stats(const struct breakdown *table, const char *title,
			const struct range_stats *stats, bool spans)
{
	char count[NUMBER_MAX], mean[NUMBER_MAX];
	size_t i;

	if (!stats->count)
		return;
	for (i = 0; i <= stats->count; i++) {
		const struct range_stat *stat = i ? stats->all[i - 1] : &stats->sum;
		const struct range_item *item = stat->item;

		/* Leave out the sum if there is only one row, which it would repeat. */
		if (!i && stats->count == 1)
			continue;
		if (!spans && i > FUNCS_SHOWN) {
			writer_printf(table->out, COLUMNS "    and %zu more\n", "", "", "", "",
				      stats->count - FUNCS_SHOWN);
			break;
		}
		write_columns(table, time_of(stat), count_text(table, stat->count, count),
			      spans ? duration_text(mean_of(stat), mean) : "");
		if (!i) {
			writer_printf(table->out, "  %s:\n", title);
			continue;
		}
		writer_printf(table->out, stats->count == 1 ? "  %s: " : "    ", title);
		if (spans)
			put_escaped(table->out, item->name, item->name_size, 0);
		else
			put_string(table->out, item->func->label ?: item->func->name);
		put_char(table->out, '\n');
	}
}

static void write_breakdown(const struct breakdown *table)
{
	const struct iteration *iteration = table->iteration;

	write_stats(table, "spans", &iteration->spans, true);
	if (iteration->spans.count) {
		write_columns(table, overhead_of(iteration), "", "");
		writer_printf(table->out, "  overhead%s\n", overhead_of(iteration) != NO_TIME ? "" :
			      " unknown: the spans overlap, or began before the range");
	}
	write_stats(table, "traced", &iteration->funcs, false);
}

static void write_iteration(struct iterations *iterations, struct iteration *iteration)
{
	struct iterations_view *view = (struct iterations_view *)iterations;
	const struct breakdown table = { view->out, iteration, 1 };
	const struct kft_event *begin = &iteration->begin;
	struct writer *out = view->out;
	struct json json = { .out = out };
	char time[NUMBER_MAX];

	sort_stats(iteration);
	if (view->json) {
		json_begin_line(&json, "iteration");
		json_string(&json, "name", iterations->name);
		json_u64(&json, "number", iterations->count);
		json_u64(&json, "ts", begin->ns - view->start_ns);
		json_task(&json, begin, begin->comm);
		json_bool(&json, "incomplete", iteration->incomplete);
		json_breakdown(&json, &table);
		return;
	}
	if (iterations->count == 1)
		writer_printf(out, "#%9s %7s %9s %10s\n", "TIME", "SHARE", "COUNT", "MEAN");
	writer_printf(out, COLUMNS "iteration %llu", duration_text(iteration->total_ns, time), "",
		      "", "", iterations->count);
	put_task_and_time(out, begin->comm, begin->tid, begin->ns - view->start_ns);
	put_string(out, iteration->incomplete ? "; events were lost\n" : "\n");
	write_breakdown(&table);
	writer_printf(out, "\n");
}

static void write_average(struct iterations_view *view)
{
	struct iterations *iterations = &view->iterations;
	struct iteration *sum = &iterations->sum;
	const struct breakdown table = { view->out, sum, iterations->complete };
	char time[NUMBER_MAX], shortest[NUMBER_MAX], longest[NUMBER_MAX], share[NUMBER_MAX];
	enum bottleneck bottleneck = bottleneck_of(sum);
	struct writer *out = view->out;
	struct json json = { .out = out };

	sort_stats(sum);
	if (view->json) {
		json_begin_line(&json, "average");
		json_string(&json, "name", iterations->name);
		json_u64(&json, "iterations", table.count);
		json_time(&json, "min_ns", iterations->shortest_ns);
		json_time(&json, "max_ns", iterations->longest_ns);
		json_string(&json, "bottleneck", bottlenecks[bottleneck].key);
		json_breakdown(&json, &table);
		return;
	}
	writer_printf(out, COLUMNS "average of %llu iteration%s, from %s to %s\n",
		      duration_text(averaged(&table, sum->total_ns), time), "", "", "", table.count,
		      plural(table.count), duration_text(iterations->shortest_ns, shortest),
		      duration_text(iterations->longest_ns, longest));
	write_breakdown(&table);
	writer_printf(out, "\nbottleneck: %s", bottlenecks[bottleneck].sentence);
	if (bottleneck != UNKNOWN)
		writer_printf(out, " (the spans take %s of the time, %s)",
			      share_text(sum->spans.sum.ns, sum->total_ns, share),
			      bottlenecks[bottleneck].band);
	writer_printf(out, "\n");
}

static void warn_of(u64 count, const char *what)
{
	if (count)
		complain("%s: %llu", what, count);
}

static void warn(const struct iterations *iterations)
{
	losses_warn(&iterations->losses, NULL);
	warn_of(iterations->count - iterations->complete,
		"iterations left out of the average, since events were lost during them");
	warn_of(iterations->unclosed, "ranges left out, since their thread never ended them");
	warn_of(iterations->unopened, "ends left out, since their thread had begun no range");
	warn_of(iterations->enclosing, "ranges left out, since they hold another of that name");
	if (!iterations->count)
		return;
	warn_of(iterations->stray_spans,
		"spans left out, since their process had no range open");
	warn_of(iterations->ambiguous_spans,
		"spans left out, since several other threads had a range open");
}

static int none_found(const struct iterations *iterations)
{
	char *other __free(free) = NULL;

	if (iterations->unselected)
		return complain("no range '%s' lies wholly within the selection" MORE
				"widen --from, --to, -P or --comm", shown(iterations->name));
	if (!iterations->other.name || iterations->unclosed || iterations->unopened)
		return complain("the recording has no whole range '%s'" MORE
				"one thread must write B|NAME and then E|NAME; see kftrace_marker.h",
				shown(iterations->name));
	other = xcalloc(KFT_ESCAPED_SIZE(iterations->other.name_size), 1);
	kft_escape(other, iterations->other.name, iterations->other.name_size, 0);
	return complain("the recording has no range '%s'" MORE "its first range is '%s'",
			shown(iterations->name), other);
}

int view_iterations(struct source *source, struct source *again, const char *name,
		    const struct profile_options *options, struct writer *out)
{
	struct selection calls = options->selection, ranges = options->selection;
	struct iterations_view view = {
		.iterations = { name, &calls, &ranges, .each = write_iteration },
		.out = out, .start_ns = again->info.start_ns, .json = options->json,
	};
	int result;

	/*
	 * --from and --to choose ranges, not calls, since a call may begin before its range. The
	 * tests of functions and CPUs choose calls, not ranges.
	 */
	calls.period = (struct period){ 0 };
	ranges.functions.count = 0;
	ranges.roots.count = 0;
	ranges.cpus.count = 0;
	selection_check(&ranges, source);
	selection_check(&calls, source);
	iterations_read(&view.iterations, source, again);
	selection_finish(&calls);
	if (view.iterations.complete)
		write_average(&view);
	writer_flush(out);
	warn(&view.iterations);
	result = view.iterations.count ? 0 : none_found(&view.iterations);
	iterations_free(&view.iterations);
	return result;
}
