// SPDX-License-Identifier: GPL-2.0

#include "base/memory.h"
#include "calls/blame.h"
#include "calls/converters.h"

#define FAILED_CALLS_MAX	8

/* The children of an open call that had an error in them, the oldest first. */
struct failed_calls {
	struct route_slot slot;
	bool was_given;		/* it or a caller in its run has an error as an argument */
	struct error_link *all[FAILED_CALLS_MAX];
	unsigned int count;
	u64 dismissed;		/* the last result of a child that was taken for a plain number */
	u64 log_count;		/* that of its track's log when the call began */
	struct trail *trail;	/* NULL until a callee has ended */
};

static struct failed_calls *failed_in(struct call *call)
{
	return (void *)call->data;
}

static struct recent_log *log_of(struct track *track)
{
	return (void *)track->data;
}

static void report(struct findings *findings, const struct finding *finding)
{
	struct blame *blame = (void *)((char *)findings - offsetof(struct blame, findings));

	blame->found(blame, finding);
}

/* @route leads to the caller of @chain, and @call is any call of the same request. */
static void report_chain(struct blame *blame, enum outcome outcome, const struct call *call,
			 struct route *route, struct error_link *chain)
{
	struct finding finding = {
		.outcome = outcome, .selected = call->selected, .route = route, .chain = chain,
	};

	findings_add(&blame->findings, call->request, &finding);
}

static struct error_link *take(struct failed_calls *failed, unsigned int index)
{
	struct error_link *link = failed->all[index];

	for (failed->count--; index < failed->count; index++)
		failed->all[index] = failed->all[index + 1];
	return link;
}

static void report_handled(struct blame *blame, struct call *call, unsigned int index)
{
	report_chain(blame, OUTCOME_HANDLED, call, route_to(call), take(failed_in(call), index));
}

/* Returns how well @child explains the @result of its caller, or 0 if it does not. */
static int likelihood(const struct error_link *child, const struct result *result)
{
	const struct result *error = child->error;

	if (result->kind != RESULT_ERROR)
		return child->passed ? 0 : 1 + !!error;
	if (!error)
		return 0;
	if (error->number == result->number ||
	    (child->converted && child->became == (u32)result->number))
		return 2;
	/* What may be a plain number does not explain another error. */
	return !child->passed && (!error->guessed || error->untyped);
}

static struct error_link *take_cause(struct failed_calls *failed, const struct result *result)
{
	unsigned int i, best = 0;
	int highest = 0;

	for (i = 0; i < failed->count; i++) {
		int score = likelihood(failed->all[i], result);

		if (score >= highest) {
			highest = score;
			best = i;
		}
	}
	return highest ? take(failed, best) : NULL;
}

/*
 * A function without a type, such as a clone, fails if it returns the code of a failed child. So
 * does one whose results looked like plain numbers, if there is no doubt about the child.
 */
static void inherit(const struct failed_calls *failed, struct result *result)
{
	bool untyped = result->untyped, dismissed = result->dismissed;

	for (unsigned int i = 0; i < failed->count; i++) {
		const struct result *error = failed->all[i]->error;

		if (error && error->number && error->number == result->number &&
		    !(dismissed && error->guessed)) {
			*result = *error;
			result->untyped = untyped;
			result->guessed = true;
		}
	}
}

/*
 * Whether @call was given the error of a sibling, and only returned it or turned it into another,
 * as dev_err_probe() and nv_status_to_errno() do. A @converter that gives the same error as a
 * sibling has read the status that the sibling failed with.
 */
static bool converts_sibling(struct blame *blame, struct call *call, const struct result *result,
			     bool converter)
{
	const struct failed_calls *siblings = failed_in(caller_of(call));

	for (unsigned int i = siblings->count; i--;) {
		struct error_link *sibling = siblings->all[i];

		if (!sibling->error)
			continue;
		if (converter && !sibling->is_converter && sibling->error->number == result->number)
			return true;
		if (converts_error(blame->source, &call->entry.event, sibling->error, result)) {
			sibling->converted = true;
			sibling->became = (u32)result->number;
			return true;
		}
	}
	return false;
}

static void count_dismissed(struct blame *blame, const struct symbol *symbol)
{
	struct dismissed *dismissed = map_get(&blame->dismissed, (size_t)symbol);

	if (!dismissed) {
		dismissed = xcalloc(1, sizeof(*dismissed));
		dismissed->symbol = symbol;
		map_put(&blame->dismissed, (size_t)symbol, dismissed);
	}
	dismissed->count++;
}

/*
 * @call has succeeded, so its caller went on after any errors. An error that it retried is handled.
 */
static void note_success(struct blame *blame, struct call *call)
{
	struct failed_calls *siblings = failed_in(caller_of(call));
	unsigned int i = siblings->count;

	while (i--) {
		siblings->all[i]->passed = true;
		if (siblings->all[i]->entry.event.func == call->entry.event.func)
			report_handled(blame, caller_of(call), i);
	}
}

/* The outcome of an error that has no caller to go to. */
static enum outcome outcome_at_top(const struct call *call, const struct error_link *link)
{
	if (call->run)
		return call->run->queue_lost ? OUTCOME_UNKNOWN : OUTCOME_UNREPORTED;
	return link->result.kind == RESULT_ERROR ? OUTCOME_FAILED : OUTCOME_UNREPORTED;
}

static void pass_to_caller(struct blame *blame, struct call *call, struct error_link *link)
{
	struct call *parent = caller_of(call);
	struct failed_calls *siblings;

	if (!parent || parent->is_gap_mark) {
		report_chain(blame, parent ? OUTCOME_UNKNOWN : outcome_at_top(call, link), call,
			     route_above(call), link);
		return;
	}
	siblings = failed_in(parent);
	if (siblings->count == FAILED_CALLS_MAX)
		report_handled(blame, parent, 0);
	siblings->all[siblings->count++] = link;
}

static void classify(struct blame *blame, struct call *call, const struct kft_event *exit,
		     struct result *result)
{
	const struct failed_calls *failed = failed_in(call);

	conventions_classify(blame->conventions, blame->source, exit, result);
	/* A function without a type may be void, with its child's number still in the register. */
	if (result->untyped && result->is_errno && result->number == failed->dismissed)
		*result = (struct result){
			RESULT_NEUTRAL, .untyped = true, .dismissed = true, .number = result->number
		};
	if ((result->untyped || result->dismissed) && result->kind == RESULT_NEUTRAL)
		inherit(failed, result);
	if (result->dismissed && caller_of(call))
		failed_in(caller_of(call))->dismissed = result->number;
	if (result->dismissed && !result->untyped)
		count_dismissed(blame, source_func(blame->source, exit));
}

static void keep_trail(struct blame *blame, struct track *track, struct call *call,
		       struct error_link *link)
{
	const struct error_link *cause = link->cause;

	if (failed_in(call)->trail)
		link->trail = *failed_in(call)->trail;
	link->has_gap = call_spans_gap(&blame->calls, call) ||
			link->exit.event.epoch != link->entry.event.epoch;
	link->log_count = log_of(track)->count;
	link->log = recent_log_since(log_of(track), cause && !cause->is_converter ?
				     cause->log_count : failed_in(call)->log_count);
}

static void end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		const struct kft_event *exit)
{
	struct result result = { .kind = RESULT_UNRECORDED };
	struct failed_calls *failed = failed_in(call);
	struct trail *trail __free(free) = failed->trail;
	struct blame *blame = (struct blame *)calls;
	struct error_link *cause, *link;
	bool converter;

	if (call->is_gap_mark) {
		route_end_call(call, NULL, &result);
		return;
	}
	if (exit)
		classify(blame, call, exit, &result);
	blame->result = result;
	blame->returns += !!exit;
	blame->unreturned += !exit;
	blame->guesses += result.untyped;

	if (caller_of(call)) {
		struct failed_calls *above = failed_in(caller_of(call));

		above->trail = above->trail ?: xcalloc(1, sizeof(*trail));
		trail_add(above->trail, &call->entry.event, &result);
	}
	cause = take_cause(failed, &result);
	while (failed->count)
		report_handled(blame, call, 0);
	route_end_call(call, exit, &result);
	if (caller_of(call) && result.kind == RESULT_SUCCESS)
		note_success(blame, call);
	if (!cause && result.kind != RESULT_ERROR)
		return;
	converter = !cause && is_converter(blame->source, &call->entry.event, &result);
	if (!cause && caller_of(call) && converts_sibling(blame, call, &result, converter))
		return;

	link = xcalloc(1, sizeof(*link));
	link->cause = cause;
	link->result = result;
	link->is_converter = converter;
	event_keep(&link->entry, &call->entry.event);
	if (exit)
		event_keep(&link->exit, exit);
	if (result.kind == RESULT_ERROR)
		link->error = &link->result;
	else if ((!exit || result.empty) && cause)
		link->error = cause->error;
	keep_trail(blame, track, call, link);
	pass_to_caller(blame, call, link);
}

/* A completion has no caller to return an error to, so it passes it on as an argument. */
static void begin(struct calls *calls, struct track *track, struct call *call)
{
	struct failed_calls *failed = failed_in(call);
	struct blame *blame = (struct blame *)calls;
	struct finding finding;

	failed->log_count = log_of(track)->count;
	if (!call->run)
		return;
	failed->was_given = caller_of(call) && failed_in(caller_of(call))->was_given;
	if (failed->was_given || call->is_gap_mark)
		return;
	finding = (struct finding){
		.outcome = call->run->queue_lost ? OUTCOME_UNKNOWN : OUTCOME_UNREPORTED,
		.selected = call->selected,
	};
	failed->was_given = given_error(blame->conventions, blame->source, &call->entry.event,
					&finding.status);
	if (!failed->was_given)
		return;
	finding.route = route_to(call);
	findings_add(&blame->findings, call->request, &finding);
}

static void on_handoff(struct calls *calls, struct track *track, struct handoff *handoff,
		       const struct kft_event *step)
{
	route_note_handoff(track, handoff);
}

static void on_handoff_end(struct calls *calls, struct handoff *handoff)
{
	route_end_handoff(handoff);
}

static void on_request_end(struct calls *calls, struct traced_request *request)
{
	findings_settle(&((struct blame *)calls)->findings, request);
}

static void orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	((struct blame *)calls)->unreturned++;
}

/* A line has a depth only if its call is certainly open. */
static void other(struct calls *calls, const struct kft_event *event)
{
	if (event->type == KFT_REC_LOG && event->depth && calls->place.call)
		recent_log_add(log_of(calls->place.track), event);
}

static void leave(struct calls *calls, struct track *track)
{
	recent_log_free(log_of(track));
}

const struct calls_ops blame_ops = {
	.call_size = sizeof(struct failed_calls),
	.track_size = sizeof(struct recent_log),
	.request_size = sizeof(struct held_findings),
	.handoff_size = sizeof(struct route_slot),
	.begin = begin,
	.end = end,
	.orphan = orphan,
	.other = other,
	.leave = leave,
	.handoff = on_handoff,
	.handoff_end = on_handoff_end,
	.request_end = on_request_end,
};

void blame_start(struct blame *blame)
{
	blame->findings = (struct findings){ .source = blame->source, .report = report };
	blame->calls = (struct calls){
		.ops = blame->ops ?: &blame_ops, .ahead.source = blame->source,
		.selection = blame->selection,
	};
}

void blame_run(struct blame *blame)
{
	blame_start(blame);
	calls_read(&blame->calls);
}
