// SPDX-License-Identifier: GPL-2.0
/* The view of "profile --iterations": where the time of each iteration went, and the average. */
#include "base/array.h"
#include "base/message.h"
#include "base/number.h"
#include "calls/iterations.h"
#include "kmod/lib/escape.h"
#include "views/event_format.h"
#include "views/gpu_time.h"
#include "views/profile.h"

static const struct stats_form span_form = { "spans", "launches", 0, 2, true, 0 };
static const struct stats_form func_form = { "traced", "calls", 5, 2, false, 0 };

/* How many gaps the text shows for one iteration. */
#define GAPS_SHOWN	3

struct iterations_view {
	struct iterations iterations;	/* first, so that a callback can cast to this struct */
	struct writer *out;
	const struct source *source;
	bool json;
};

enum bottleneck { IN_SPANS, IN_BOTH, IN_OVERHEAD, UNKNOWN };

static const struct {
	const char *key, *sentence, *with_gpu, *band;
} bottlenecks[] = {
	[IN_SPANS] = { "spans", "the work in the spans", "the GPU's kernels", "above 80%" },
	[IN_BOTH] = { "mixed", "both the spans and the overhead",
		      "both the GPU's kernels and the gaps between them", "between 50 and 80%" },
	[IN_OVERHEAD] = { "overhead", "the overhead around the spans",
			  "the gaps between the GPU's kernels", "below 50%" },
	[UNKNOWN] = { NULL, "unknown, without spans (S|NAME|NANOSECONDS) to compare with",
		      "unknown", NULL },
};

/* Returns the time in the spans, or with a profile the time in which any kernel ran. */
static u64 work_of(const struct iteration *iteration)
{
	return iteration->gpu ? sub_or_zero(iteration->total_ns, iteration->gpu->all_idle_ns) :
				iteration->spans.sum.ns;
}

static enum bottleneck bottleneck_of(const struct iteration *sum)
{
	unsigned __int128 work = work_of(sum), total = sum->total_ns;

	if ((!sum->spans.sum.count && !sum->gpu) || !total)
		return UNKNOWN;
	if (work * 5 > total * 4)
		return IN_SPANS;
	return work * 2 >= total ? IN_BOTH : IN_OVERHEAD;
}

/* Returns the time outside the spans. It is unknown if they add up to more than their range. */
static u64 overhead_of(const struct iteration *iteration)
{
	if (work_of(iteration) > iteration->total_ns ||
	    (iteration->uncovered && iteration->gpu))
		return NO_TIME;
	return iteration->total_ns - work_of(iteration);
}

/* Adds the members that an iteration and the average have in common, and ends the line. */
static void json_breakdown(struct json *json, const struct iterations_view *view,
			   struct iteration *iteration, u64 count)
{
	const struct breakdown table = { view->out, iteration->total_ns, count };
	struct gpu_time *gpu = iteration->gpu;
	struct range_stats *spans = gpu ? &gpu->kernels : &iteration->spans;

	json_time(json, "total_ns", iteration->total_ns / count);
	breakdown_json_stat(json, &table, "span", &span_form, &spans->sum);
	breakdown_json_share(json, &table, "overhead", overhead_of(iteration));
	breakdown_json_stat(json, &table, "traced", &func_form, &iteration->funcs.sum);
	breakdown_json_stats(json, &table, "spans", &span_form, spans);
	breakdown_json_stats(json, &table, "funcs", &func_form, &iteration->funcs);
	if (gpu)
		gpu_time_json(json, &table, view->source, gpu);
	json_end_line(json);
}

static void write_breakdown(const struct iterations_view *view, struct iteration *iteration,
			    u64 count, size_t nr_gaps)
{
	const struct breakdown table = { view->out, iteration->total_ns, count };

	breakdown_write_stats(&table, &span_form, &iteration->spans);
	if (iteration->spans.count) {
		breakdown_write_columns(&table, overhead_of(iteration), "", "");
		writer_printf(view->out, "  overhead%s\n", overhead_of(iteration) != NO_TIME ? "" :
			      " unknown: the spans overlap, or began before the range");
	}
	breakdown_write_stats(&table, &func_form, &iteration->funcs);
	if (iteration->gpu)
		gpu_time_write(&table, view->source, iteration->gpu, nr_gaps);
}

static void write_iteration(struct iterations *iterations, struct iteration *iteration)
{
	struct iterations_view *view = (struct iterations_view *)iterations;
	const struct kft_event *begin = &iteration->begin;
	u64 ts = begin->ns - view->source->info.start_ns;
	struct writer *out = view->out;
	struct json json = { .out = out };
	char time[NUMBER_MAX];

	if (view->json) {
		json_begin_line(&json, "iteration");
		json_text(&json, "name", iterations->name, strlen(iterations->name),
			  iteration->step);
		json_u64(&json, "number", iterations->count);
		json_u64(&json, "ts", ts);
		json_task(&json, begin, begin->comm);
		json_bool(&json, "incomplete", iteration->incomplete || iteration->uncovered);
		json_breakdown(&json, view, iteration, 1);
		return;
	}
	if (iterations->count == 1)
		breakdown_write_title(out);
	writer_printf(out, BREAKDOWN_COLUMNS "iteration %llu",
		      duration_text(iteration->total_ns, time), "", "", "", iterations->count);
	if (*iteration->step)
		writer_printf(out, ", step %s", iteration->step + 1);
	put_task_and_time(out, begin->comm, begin->tid, ts);
	put_string(out, iteration->incomplete ? "; events were lost" : "");
	put_string(out, iteration->uncovered ? "; not all the files cover it\n" : "\n");
	write_breakdown(view, iteration, 1, GAPS_SHOWN);
	writer_printf(out, "\n");
}

static void write_average(struct iterations_view *view)
{
	struct iterations *iterations = &view->iterations;
	struct iteration *sum = &iterations->sum;
	char time[NUMBER_MAX], shortest[NUMBER_MAX], longest[NUMBER_MAX], share[NUMBER_MAX];
	enum bottleneck bottleneck = bottleneck_of(sum);
	u64 count = iterations->complete;
	struct writer *out = view->out;
	struct json json = { .out = out };
	bool has_gpu = sum->gpu;

	if (view->json) {
		json_begin_line(&json, "average");
		json_string(&json, "name", iterations->name);
		json_u64(&json, "iterations", count);
		json_time(&json, "min_ns", iterations->shortest_ns);
		json_time(&json, "max_ns", iterations->longest_ns);
		json_string(&json, "bottleneck", bottlenecks[bottleneck].key);
		json_breakdown(&json, view, sum, count);
		return;
	}
	writer_printf(out, BREAKDOWN_COLUMNS "average of %llu iteration%s, from %s to %s\n",
		      duration_text(sum->total_ns / count, time), "", "", "", count, plural(count),
		      duration_text(iterations->shortest_ns, shortest),
		      duration_text(iterations->longest_ns, longest));
	write_breakdown(view, sum, count, LONGEST_GAPS);
	writer_printf(out, "\nbottleneck: %s",
		      has_gpu ? bottlenecks[bottleneck].with_gpu :
			      bottlenecks[bottleneck].sentence);
	if (bottleneck != UNKNOWN)
		writer_printf(out, " (%s %s of the time, %s)",
			      has_gpu ? "a kernel runs for" : "the spans take",
			      share_text(work_of(sum), sum->total_ns, share),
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
	warn_of(iterations->uncovered,
		"iterations left out of the average, since not all the files cover their time");
	warn_of(iterations->count - iterations->complete - iterations->uncovered,
		"iterations left out of the average, since events were lost during them");
	warn_of(iterations->unclosed, "ranges left out, since their thread never ended them");
	warn_of(iterations->unopened, "ends left out, since their thread had begun no range");
	warn_of(iterations->enclosing, "ranges left out, since they hold another of that name");
	if (!iterations->count)
		return;
	warn_of(iterations->sweep.kernels_outside,
		"kernels that began in no range of their process");
	warn_of(iterations->profiled_spans,
		"spans left out, since the profile has the GPU's times");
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
				"one thread must write B|NAME and then E|NAME; see kftrace_marker.h"
				MORE "NVTX ranges come from record --nvtx, or from nsys profile -t nvtx",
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
		.out = out, .source = again, .json = options->json,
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
