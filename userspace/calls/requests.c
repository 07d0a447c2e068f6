// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/number.h"
#include "calls/calls.h"

/* A timer is queued again just after its END, and a run can follow a CANCEL that came too late. */
#define LINGER_NS	100000000
#define LINGERING_MAX	1024

/* Two CPUs' clocks can put a START before its QUEUE, but by no more than this. */
#define SKEW_NS		1000000
#define SKEW_EVENTS	256

/* More runs than this on one track mean that ENDs are missing. */
#define NESTING_MAX	32

static struct traced_request *request_new(struct calls *calls, u64 func, u64 ns)
{
	size_t size = sizeof(struct traced_request) + calls->ops->request_size;
	struct requests *requests = &calls->requests;
	struct traced_request *request = requests->spare ?: xcalloc(1, size);

	memset(request, 0, size);
	requests->spare = NULL;
	request->number = ++requests->count;
	request->func = func;
	request->begin_ns = ns;
	request->end_ns = ns;
	return request;
}

static void request_put(struct calls *calls, struct traced_request *request)
{
	if (--request->holders)
		return;
	if (calls->ops->request_end)
		calls->ops->request_end(calls, request);
	if (calls->requests.spare)
		free(request);
	else
		calls->requests.spare = request;
}

static void unlist(struct handoff *handoff)
{
	struct handoff_list *list = handoff->list;

	if (!list)
		return;
	*(handoff->previous ? &handoff->previous->next : &list->first) = handoff->next;
	*(handoff->next ? &handoff->next->previous : &list->last) = handoff->previous;
	list->count--;
	handoff->list = NULL;
}

static void enlist(struct handoff_list *list, struct handoff *handoff)
{
	unlist(handoff);
	handoff->list = list;
	handoff->previous = list->last;
	handoff->next = NULL;
	*(list->last ? &list->last->next : &list->first) = handoff;
	list->last = handoff;
	list->count++;
}

static void drop(struct calls *calls, struct handoff *handoff)
{
	unlist(handoff);
	if (map_get(&calls->requests.by_id, handoff->id) == handoff)
		map_remove(&calls->requests.by_id, handoff->id);
	if (calls->ops->handoff_end)
		calls->ops->handoff_end(calls, handoff);
	request_put(calls, handoff->request);
	free(handoff);
}

static void drop_passing(struct calls *calls)
{
	if (calls->requests.passing)
		drop(calls, calls->requests.passing);
	calls->requests.passing = NULL;
}

static void drop_old(struct calls *calls)
{
	struct requests *requests = &calls->requests;
	struct handoff *oldest;

	drop_passing(calls);
	while ((oldest = requests->lingering.first) &&
	       (requests->lingering.count > LINGERING_MAX ||
		sub_or_zero(calls->now_ns, oldest->end_ns) > LINGER_NS))
		drop(calls, oldest);
	while (requests->waiting.count > HANDOFFS_WAITING_MAX) {
		requests->waiting.first->forgotten = true;
		calls->losses.handoffs_forgotten++;
		drop(calls, requests->waiting.first);
	}
}

static void set_state(struct calls *calls, struct track *track, struct handoff *handoff,
		      enum handoff_state state, const struct kft_event *event)
{
	handoff->state = state;
	if (event) {
		handoff->flags |= kft_event_handoff(event).flags;
		handoff->func = event->func ?: handoff->func;
	}
	if (calls->ops->handoff)
		calls->ops->handoff(calls, track, handoff, event);
	handoff->parent = NULL;
}

/* Ends the innermost run of @track. @end is NULL if its END is missing. */
static void end_run(struct calls *calls, struct track *track, const struct kft_event *end)
{
	struct handoff *run = track->run;

	run->end_lost = !end;
	run->end_ns = MAX(end ? end->ns : track->last.ns, run->start_ns);
	run->request->end_ns = MAX(run->request->end_ns, run->end_ns);
	set_state(calls, track, run, HANDOFF_RAN, end);
	track->run = run->outer;
	enlist(&calls->requests.lingering, run);
}

void requests_end_runs(struct calls *calls, struct track *track, const struct call *host)
{
	while (track->run && track->run->host == host)
		end_run(calls, track, NULL);
}

void requests_set_doubt(struct track *track, bool doubt)
{
	for (struct handoff *run = track->run; run; run = run->outer)
		run->in_doubt = doubt;
}

/* Returns the run that has no open call above @top. One in doubt ends, since nothing proves it. */
static struct handoff *run_on(struct calls *calls, struct track *track, const struct call *top)
{
	while (track->run && track->run->host == top && track->run->in_doubt)
		end_run(calls, track, NULL);
	return track->run && track->run->host == top ? track->run : NULL;
}

void requests_begin_call(struct calls *calls, struct track *track, struct call *call)
{
	const struct kft_event *entry = &call->entry.event;
	struct handoff *run = run_on(calls, track, call->below);

	if (run) {
		call->run = run;
		call->request = run->request;
		ancestry_merge(&call->ancestry, &run->ancestry);
	} else if (call->parent) {
		call->run = call->parent->run;
		call->request = call->parent->request;
	} else {
		drop_old(calls);
		call->request = request_new(calls, entry->func, entry->ns);
		call->request->holders = 1;
		call->begins_request = true;
		call->ancestry.request = call->request->number;
	}
}

void requests_end_call(struct calls *calls, struct call *call)
{
	call->request->end_ns = MAX(call->request->end_ns, calls->now_ns);
	request_put(calls, call->request);
}

struct handoff handoff_of_step(const struct kft_event *step)
{
	struct kft_handoff body = kft_event_handoff(step);
	struct handoff handoff = {
		.via = body.via, .flags = body.flags, .id = body.id, .object = body.object,
		.func = step->func, .hops = 1, .wait_ns = step->duration_ns,
		.queued_ns = sub_or_zero(step->ns, step->duration_ns), .epoch = step->epoch,
	};

	if (step->text_size)
		memcpy(handoff.link, step->text, MIN(step->text_size, LINK_NAME_SIZE - 1));
	return handoff;
}

/* Makes a hand-off of @request, or of a new request if that is NULL. */
static struct handoff *handoff_new(struct calls *calls, struct traced_request *request,
				   const struct kft_event *event)
{
	struct handoff *handoff = xcalloc(1, sizeof(*handoff) + calls->ops->handoff_size);

	*handoff = handoff_of_step(event);
	handoff->request = request ?: request_new(calls, 0, handoff->queued_ns);
	handoff->request->holders++;
	handoff->request->handoffs++;
	handoff->ancestry.request = handoff->request->number;
	return handoff;
}

/* Makes the hand-off of a QUEUE or a JOIN. Its @parent overrides the run of the track. */
static struct handoff *handoff_from(struct calls *calls, struct track *track,
				    const struct kft_event *event)
{
	struct handoff *parent = map_get(&calls->requests.by_id, kft_event_handoff(event).parent);
	struct handoff *bare = run_on(calls, track, track->top), *handoff;
	struct call *call = bare ? NULL : track->top;

	parent = parent ?: call ? call->run : bare;
	if (call && parent && call->run != parent)
		call = NULL;
	handoff = handoff_new(calls, parent ? parent->request : call ? call->request : NULL, event);
	handoff->parent = parent;
	if (parent) {
		handoff->hops = parent->hops + 1;
		handoff->ancestry = parent->ancestry;
	}
	if (call) {
		handoff->ancestry = call->ancestry;
		handoff->queuer = call->number;
		handoff->queuer_func = call->entry.event.func;
	}
	handoff->selected = selection_has_queue(calls->selection, calls->ahead.source, event,
						&handoff->ancestry, handoff->queuer_func);
	return handoff;
}

static struct handoff *add_queue(struct calls *calls, struct track *track,
				 const struct kft_event *event)
{
	struct handoff *handoff = handoff_from(calls, track, event);
	struct requests *requests = &calls->requests;

	if (handoff->id) {
		map_put(&requests->by_id, handoff->id, handoff);
		enlist(&requests->waiting, handoff);
	} else {
		drop_passing(calls);
		requests->passing = handoff;
	}
	set_state(calls, track, handoff, handoff->id ? HANDOFF_WAITING : HANDOFF_UNFOLLOWED, event);
	return handoff;
}

static struct handoff *add_join(struct calls *calls, struct track *track,
				const struct kft_event *event, const struct handoff *waiting)
{
	struct handoff *handoff = handoff_from(calls, track, event);

	if (waiting) {
		handoff->joined = waiting->request->number;
		handoff->func = waiting->func;
	}
	calls->requests.passing = handoff;
	set_state(calls, track, handoff, HANDOFF_JOINED, event);
	return handoff;
}

/* Looks ahead for the QUEUE of the current event, and takes it now. */
static struct handoff *queue_early(struct calls *calls, u64 id)
{
	u64 until_ns = calls->ahead.event->ns + SKEW_NS;
	const struct kft_event *next;
	struct handoff *handoff;
	struct track *track;

	if (!id || calls->ahead.event->duration_ns > SKEW_NS)
		return NULL;
	for (size_t distance = 1; distance <= SKEW_EVENTS; distance++) {
		next = lookahead_peek(&calls->ahead, distance);
		if (!next || next->ns > until_ns)
			break;
		if (next->type != KFT_REC_HANDOFF || kft_event_handoff(next).id != id ||
		    kft_event_handoff(next).what != KFT_HANDOFF_QUEUE)
			continue;
		track = calls_track(calls, next);
		if (!track || (!track->top && !track->run && !kft_event_handoff(next).parent))
			break;
		handoff = add_queue(calls, track, next);
		handoff->queued_early = true;
		return handoff;
	}
	return NULL;
}

static struct handoff *add_start(struct calls *calls, struct track *track, struct handoff *run)
{
	const struct kft_event *event = calls->ahead.event;

	run_on(calls, track, track->top);
	if (!run || run->state >= HANDOFF_RUNNING) {
		run = handoff_new(calls, NULL, event);
		run->queue_lost = true;
		if (run->id)
			map_put(&calls->requests.by_id, run->id, run);
	}
	unlist(run);
	if (track->run && track->run->nesting >= NESTING_MAX)
		requests_end_runs(calls, track, track->top);
	run->start_ns = event->ns;
	run->wait_ns = event->duration_ns;
	run->host = track->top;
	run->depth = event->depth;
	run->outer = track->run;
	run->nesting = run->outer ? MIN(run->outer->nesting + 1, NESTING_MAX) : 1;
	track->run = run;
	run->selected = selection_has_step(calls->selection, calls->ahead.source, event,
					   &run->ancestry, run->queuer_func);
	set_state(calls, track, run, HANDOFF_RUNNING, event);
	return run;
}

struct handoff *requests_find_run(const struct track *track, const struct kft_event *end)
{
	struct handoff *run = track->run;

	for (unsigned int i = 0; run && i < NESTING_MAX; run = run->outer, i++) {
		if (run->id == kft_event_handoff(end).id)
			return run;
	}
	return NULL;
}

static struct handoff *add_end(struct calls *calls, struct track *track)
{
	struct handoff *run = requests_find_run(track, calls->ahead.event);

	while (run && run->state == HANDOFF_RUNNING)
		end_run(calls, track, track->run == run ? calls->ahead.event : NULL);
	return run;
}

static struct handoff *add_cancel(struct calls *calls, struct handoff *handoff)
{
	const struct kft_event *event = calls->ahead.event;

	if (handoff && handoff->state == HANDOFF_WAITING) {
		handoff->end_ns = event->ns;
		handoff->wait_ns = event->duration_ns;
		enlist(&calls->requests.lingering, handoff);
		set_state(calls, NULL, handoff, HANDOFF_CANCELLED, event);
	}
	return handoff;
}

struct handoff *requests_add(struct calls *calls, struct track *track)
{
	struct kft_handoff step = kft_event_handoff(calls->ahead.event);
	struct handoff *known;

	drop_old(calls);
	known = map_get(&calls->requests.by_id, step.id);
	switch (step.what) {
	case KFT_HANDOFF_QUEUE:
		if (!known || !known->queued_early)
			return add_queue(calls, track, calls->ahead.event);
		known->queued_early = false;
		return known;
	case KFT_HANDOFF_JOIN:
		return add_join(calls, track, calls->ahead.event, known);
	case KFT_HANDOFF_START:
		return add_start(calls, track, known ?: queue_early(calls, step.id));
	case KFT_HANDOFF_END:
		return add_end(calls, track);
	default:
		return add_cancel(calls, known ?: queue_early(calls, step.id));
	}
}

void requests_finish(struct calls *calls)
{
	struct requests *requests = &calls->requests;

	drop_passing(calls);
	while (requests->lingering.first)
		drop(calls, requests->lingering.first);
	while (requests->waiting.first)
		drop(calls, requests->waiting.first);
	map_clear(&requests->by_id, NULL);
	free(requests->spare);
	requests->spare = NULL;
}
