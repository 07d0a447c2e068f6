// SPDX-License-Identifier: GPL-2.0
/* The view of "profile --slowest" for whole requests, which prints the critical path of each. */
#include "base/message.h"
#include "calls/slowest_requests.h"
#include "views/event_format.h"
#include "views/profile.h"
#include "views/request_text.h"
#include "views/values.h"

/* The order in which the parts of a request's time are listed. */
static const u8 listed[STEP_KINDS] = {
	TIME_RUNNING, TIME_IRQ, TIME_RUNNABLE, STEP_QUEUED, STEP_DEVICE, TIME_SLEEPING,
	STEP_UNKNOWN,
};

struct parts {
	u64 ns[STEP_KINDS];
	u64 mean_ns[STEP_KINDS];
	u64 mean_total_ns;
	unsigned int largest;
};

static struct parts parts_of(const struct slow_request *request)
{
	struct parts parts = { 0 };

	critical_path_sum(&request->path, parts.ns);
	for (unsigned int kind = 0; kind < STEP_KINDS; kind++) {
		parts.mean_ns[kind] = request->sums->ns[kind] / request->sums->requests;
		parts.mean_total_ns += request->sums->ns[kind];
		if (parts.ns[kind] > parts.ns[parts.largest])
			parts.largest = kind;
	}
	parts.mean_total_ns /= request->sums->requests;
	return parts;
}

static const char *comm_of(const struct context *context)
{
	return context->tid ? context->comm : "<idle>";
}

static void json_context(struct json *json, const struct context *context)
{
	json_u64(json, "cpu", context->cpu);
	json_u64(json, "pid", context->pid);
	json_u64(json, "tid", context->tid);
	json_string(json, "comm", comm_of(context));
	json_string(json, "context", level_name(context->level));
}

static void json_step(struct json *json, const struct step *step)
{
	json_object(json, NULL);
	json_string(json, "kind", step_kind_name(step->kind)->word);
	json_u64(json, "duration_ns", step->ns);
	json_u64(json, "count", step->count);
	json_string(json, "func", step->func ? step->func->name : NULL);
	json_string(json, "module", step->func ? step->func->module : NULL);
	if (!step->is_mixed && !step->is_spread)
		json_context(json, &step->context);
	if (!step->is_mixed && step_is_wait(step)) {
		json_string(json, "via", kft_via_name(step->via));
		json_string(json, "link", *step->link ? step->link : NULL);
		json_string(json, "queued_in", step->queuer ? step->queuer->name : NULL);
	}
	if (step->has_waker) {
		json_object(json, "waker");
		json_context(json, &step->waker);
		json_end_object(json);
	}
	json_end_object(json);
}

static void json_parts(struct json *json, const char *key, const u64 ns[STEP_KINDS])
{
	json_object(json, key);
	for (unsigned int i = 0; i < STEP_KINDS; i++)
		json_u64(json, step_kind_name(listed[i])->key, ns[listed[i]]);
	json_end_object(json);
}

static void write_json(struct writer *out, struct source *source,
		       const struct slow_request *request, size_t rank)
{
	const struct kft_event *entry = &request->entry.event;
	struct parts parts = parts_of(request);
	struct json json = { .out = out };

	json_open_func(&json, request->func);
	json_u64(&json, "rank", rank);
	json_u64(&json, "request", request->number);
	json_u64(&json, "ts", entry->ns - source->info.start_ns);
	json_u64(&json, "cpu", entry->cpu);
	json_task(&json, entry, entry->comm);
	json_u64(&json, "duration_ns", request->exit.event.duration_ns);
	json_args(&json, source, entry);
	json_result(&json, source, &request->exit.event);
	json_u64(&json, "total_ns", request->total_ns);
	json_bool(&json, "incomplete", request->path.spans_gap);
	json_bool(&json, "rearms", request->rearms);
	json_u64(&json, "unfinished", request->unfinished);
	json_u64(&json, "background", request->background);
	json_u64(&json, "joined", request->joined);
	json_string(&json, "largest", step_kind_name(parts.largest)->word);
	json_parts(&json, "time", parts.ns);
	json_u64(&json, "requests", request->sums->requests);
	json_parts(&json, "mean", parts.mean_ns);
	json_array(&json, "path");
	for (size_t i = 0; i < request->path.count; i++)
		json_step(&json, &request->path.steps[i]);
	json_end_array(&json);
	json_end_line(&json);
}

static void put_step_context(struct writer *out, const struct context *context)
{
	put_context(out, context->level, context->cpu, context->comm, context->tid);
}

static void put_via(struct writer *out, const struct step *wait)
{
	const char *name = *wait->link ? wait->link : kft_via_name(wait->via);

	put_escaped(out, name, strlen(name), 0);
}

static const char *label_of(const struct func *func)
{
	return func ? func->label : "?";
}

static void put_place(struct writer *out, const struct step *step)
{
	if (step->is_mixed) {
		put_string(out, "elsewhere");
	} else if (step_is_wait(step)) {
		put_via(out, step);
		if (step->queuer)
			writer_printf(out, ": %s", step->queuer->label);
		if (step->func)
			writer_printf(out, " => %s", step->func->label);
	} else if (step->has_waker) {
		writer_printf(out, "%s, woken by ", label_of(step->func));
		put_step_context(out, &step->waker);
	} else if (step->is_spread) {
		writer_printf(out, "%s, in several tasks or interrupts", label_of(step->func));
	} else {
		writer_printf(out, "%s, in ", label_of(step->func));
		put_step_context(out, &step->context);
	}
}

/* Returns the time of all steps that wait in the same way as @like, or are in its function. */
static u64 time_like(const struct critical_path *path, const struct step *like)
{
	u64 ns = 0;

	for (size_t i = 0; i < path->count; i++) {
		const struct step *step = &path->steps[i];

		if (step->kind != like->kind || step->is_mixed)
			continue;
		if (step_is_wait(step) ? step->via == like->via && !strcmp(step->link, like->link) :
					 step->func == like->func)
			ns += step->ns;
	}
	return ns;
}

/* Names the largest part, and the wait or the function that is most of it if there is one. */
static void write_largest(struct writer *out, const struct slow_request *request,
			  const struct parts *parts)
{
	u64 ns = parts->ns[parts->largest];
	char text[NUMBER_MAX];

	if (!ns)
		return;
	writer_printf(out, "# %s, %s, was %s%s",
		      ns > request->total_ns / 2 ? "most of the time" : "the largest part",
		      share_text(ns, request->total_ns, text),
		      parts->largest == STEP_UNKNOWN ? "" : "spent ",
		      step_kind_name(parts->largest)->phrase);
	for (size_t i = 0; i < request->path.count; i++) {
		const struct step *step = &request->path.steps[i];
		u64 like_ns = time_like(&request->path, step);

		if (step->kind != parts->largest || like_ns <= ns / 2 || step->is_mixed)
			continue;
		put_string(out, like_ns == ns ? " (" : " (mostly ");
		if (step_is_wait(step))
			put_via(out, step);
		else
			writer_printf(out, "%s %s", step->kind == TIME_RUNNING ? "under" : "in",
				      label_of(step->func));
		put_char(out, ')');
		break;
	}
	put_char(out, '\n');
}

static void write_head(struct writer *out, struct source *source,
		       const struct slow_request *request)
{
	const struct kft_event *entry = &request->entry.event;
	char text[NUMBER_MAX];

	writer_printf(out, "# %s from end to end", duration_text(request->total_ns, text));
	put_task_and_time(out, task_name(entry), entry->tid, entry->ns - source->info.start_ns);
	writer_printf(out, "%s\n# %s", request->path.spans_gap ? "; events were lost during it" : "",
		      request->func->name);
	put_args(out, source, entry);
	put_result(out, " = ", source, &request->exit.event);
	writer_printf(out, " returned after %s\n",
		      duration_text(request->exit.event.duration_ns, text));
	if (request->rearms)
		put_string(out, "# its work keeps queueing itself again; only the first round counts\n");
	if (request->unfinished)
		writer_printf(out, "# left out: %llu hand-off%s that the recording does not follow to the end\n",
			      request->unfinished, plural(request->unfinished));
	if (request->background)
		writer_printf(out, "# left out: late work and RCU callbacks (%llu)\n",
			      request->background);
	if (request->joined)
		writer_printf(out, "# left out: pending work of others that it joined (%llu)\n",
			      request->joined);
}

static void write_parts(struct writer *out, const struct slow_request *request,
			const struct parts *parts)
{
	char time[NUMBER_MAX], share[NUMBER_MAX], mean[NUMBER_MAX];

	writer_printf(out, "#%9s %6s %10s  PART\n", "TIME", "SHARE", "MEAN");
	for (unsigned int i = 0; i < STEP_KINDS; i++) {
		unsigned int kind = listed[i];

		if (!parts->ns[kind] && !parts->mean_ns[kind])
			continue;
		writer_printf(out, "%10s %6s %10s  %s\n", duration_text(parts->ns[kind], time),
			      share_text(parts->ns[kind], request->total_ns, share),
			      duration_text(parts->mean_ns[kind], mean),
			      step_kind_name(kind)->phrase);
	}
	writer_printf(out, "%10s %6s %10s  in all; the mean is of %llu request%s\n",
		      duration_text(request->total_ns, time), "",
		      duration_text(parts->mean_total_ns, mean), request->sums->requests,
		      plural(request->sums->requests));
}

static void write_steps(struct writer *out, const struct slow_request *request)
{
	char time[NUMBER_MAX], share[NUMBER_MAX];

	writer_printf(out, "#%9s %6s  CRITICAL PATH\n", "TIME", "SHARE");
	for (size_t i = 0; i < request->path.count; i++) {
		const struct step *step = &request->path.steps[i];

		writer_printf(out, "%10s %6s  %-17s  ", duration_text(step->ns, time),
			      share_text(step->ns, request->total_ns, share),
			      step_kind_name(step->kind)->phrase);
		put_place(out, step);
		if (step->count > 1)
			writer_printf(out, "  (%llu times)", step->count);
		put_char(out, '\n');
	}
}

static void write_text(struct writer *out, struct source *source,
		       const struct slow_request *request, size_t rank, u64 ranked)
{
	struct parts parts = parts_of(request);

	writer_printf(out, "%s# %s: request %llu, slowest %zu of %llu\n", rank > 1 ? "\n" : "",
		      request->func->label, request->number, rank, ranked);
	write_head(out, source, request);
	write_largest(out, request, &parts);
	write_parts(out, request, &parts);
	write_steps(out, request);
}

int view_slowest_requests(struct paths *paths, struct source *again, const struct func *root,
			  size_t count, struct profile_options *options, struct writer *out)
{
	struct slowest_requests found __cleanup(slowest_requests_free) = {
		.func = root, .wanted = count,
	};

	slowest_requests_read(&found, &paths->funcs, again, &options->selection);
	for (size_t i = 0; i < found.count; i++) {
		if (options->json)
			write_json(out, again, found.slowest[i], i + 1);
		else
			write_text(out, again, found.slowest[i], i + 1, found.ranked);
	}
	return found.count ? 0 : complain("there is no selected request whose root has returned");
}
