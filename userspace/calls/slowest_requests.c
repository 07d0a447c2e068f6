// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/number.h"
#include "calls/slowest_requests.h"
#include "calls/strands.h"

/* The longest cycle of hand-offs that is recognised as one. */
#define CYCLE_MAX	16

struct pass {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct slowest_requests *found;
	struct funcs *funcs;
};

struct open_request {
	struct strand root;		/* it has a function only if the request is selected */
	struct slow_request *result;	/* NULL until the root has returned */
	struct strand ended;		/* the latest of its runs to end */
	struct critical_path last;	/* the path to the last end so far */
	struct critical_path once;	/* the same without the work that has repeated */
	u64 link_begin_ns;		/* when the latest run of a link that is over began */
	u64 device_begin_ns;		/* the same for a link that has the device flag */
	u64 unfinished, background, joined;
	bool rearms;
};

struct open_handoff {
	struct strand run;		/* while it waits, only its path is set */
	u32 chain[CYCLE_MAX];		/* by hop: a hash of it, and of those that led to it */
	bool is_traced;			/* it has a path, which leads back to a selected root */
	bool has_queued;		/* its run has handed work on */
	bool is_overtaken;		/* the device and the root finished while it waited */
	bool repeats;			/* its like is among those that led to it */
	bool follows_repeat;		/* it or one of those repeats */
	bool follows_timeout;		/* it or one of those is a late timeout */
};

static struct pass *pass_of(struct calls *calls)
{
	return (struct pass *)calls;
}

static struct open_request *open_request(const struct traced_request *request)
{
	return (struct open_request *)request->data;
}

static struct open_handoff *open_handoff(const struct handoff *handoff)
{
	return (struct open_handoff *)handoff->data;
}

static const struct func *func_at(struct calls *calls, u64 address, u64 ns)
{
	const struct symbol *symbol = symbols_find(calls->ahead.source->symbols, address, ns);

	return address ? funcs_get(pass_of(calls)->funcs, symbol, address) : NULL;
}

static const struct func *func_of(struct calls *calls, const struct call *call)
{
	return func_at(calls, call->entry.event.func, call->entry.event.ns);
}

/* Returns the strand of @run, or if that is NULL of the root. Returns NULL if it is not traced. */
static struct strand *strand_of(const struct traced_request *request, const struct handoff *run)
{
	struct open_request *open = open_request(request);

	if (run)
		return open_handoff(run)->is_traced ? &open_handoff(run)->run : NULL;
	return open->root.func ? &open->root : NULL;
}

static struct track *track_at(const struct calls *calls, u32 task, unsigned int level)
{
	return map_get(&calls->tracks.by_key, (u64)task << 2 | level);
}

/* Returns the innermost strand of @request on @track, which may be NULL. */
static struct strand *strand_on(const struct track *track, const struct traced_request *request)
{
	for (const struct handoff *run = track ? track->run : NULL; run; run = run->outer) {
		if (run->request == request)
			return strand_of(request, run);
	}
	for (const struct call *call = track ? track->top : NULL; call; call = call->below) {
		if (call->begins_request && call->request == request)
			return strand_of(request, NULL);
	}
	return NULL;
}

static void keep_if_last(struct calls *calls, const struct traced_request *request,
			 struct critical_path *path, bool follows_repeat)
{
	struct open_request *open = open_request(request);

	path->spans_gap = calls->gaps.until_ns > request->begin_ns;
	if (path->until_ns >= open->last.until_ns)
		critical_path_copy(&open->last, path);
	if (!follows_repeat && path->until_ns >= open->once.until_ns)
		critical_path_copy(&open->once, path);
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	const struct func *wanted = pass_of(calls)->found->func;
	struct strand *root = &open_request(call->request)->root;

	if (call->run && !open_handoff(call->run)->run.func)
		open_handoff(call->run)->run.func = func_of(calls, call);
	if (!call->begins_request || !call->selected || (wanted && func_of(calls, call) != wanted))
		return;
	root->func = func_of(calls, call);
	root->path.until_ns = call->entry.event.ns;
	strand_begin(root, calls, &call->entry.event);
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct open_request *open = open_request(call->request);

	if (!call->begins_request || !open->root.func || !exit)
		return;
	strand_end(&open->root, calls, call->entry.event.ns + exit->duration_ns);
	keep_if_last(calls, call->request, &open->root.path, false);
	open->result = xcalloc(1, sizeof(*open->result));
	open->result->func = open->root.func;
	event_keep(&open->result->entry, &call->entry.event);
	event_keep(&open->result->exit, exit);
}

static void find_repeat(const struct handoff *handoff)
{
	const u64 likeness[] = { handoff->via, handoff->func, hash_name(handoff->link) };
	u32 hash = hash_bytes(likeness, sizeof(likeness)) ?: 1;
	struct open_handoff *open = open_handoff(handoff);

	if (handoff->parent) {
		memcpy(open->chain, open_handoff(handoff->parent)->chain, sizeof(open->chain));
		open->follows_repeat = open_handoff(handoff->parent)->follows_repeat;
	}
	open->repeats = handoff->flags & KFT_HANDOFF_REARM;
	for (size_t i = 0; i < CYCLE_MAX; i++)
		open->repeats |= open->chain[i] == hash;
	open->chain[handoff->hops % CYCLE_MAX] = hash;
	open->follows_repeat |= open->repeats;
}

static void add_queue(struct calls *calls, struct handoff *handoff)
{
	const struct strand *queuer = strand_of(handoff->request, handoff->parent);
	struct open_handoff *open = open_handoff(handoff);

	if (!queuer)
		return;
	if (handoff->parent)
		open_handoff(handoff->parent)->has_queued = true;
	open->is_traced = true;
	strand_branch(queuer, calls, handoff->queued_ns, &open->run.path);
	open->follows_timeout = handoff->parent && open_handoff(handoff->parent)->follows_timeout;
	find_repeat(handoff);
}

/*
 * A driver arms a timeout for a request that it gives to its device, and often lets it fire long
 * after the request is complete.
 */
static bool is_late_timeout(const struct handoff *handoff)
{
	const struct open_request *request = open_request(handoff->request);

	return (handoff->via == KFT_VIA_TIMER || handoff->via == KFT_VIA_HRTIMER) &&
	       request->result && request->link_begin_ns > handoff->queued_ns;
}

static void add_start(struct calls *calls, struct handoff *handoff, const struct kft_event *start)
{
	struct open_request *request = open_request(handoff->request);
	struct strand *run = &open_handoff(handoff)->run;
	u64 ns = sub_or_zero(start->ns, run->path.until_ns);
	struct step wait = {
		.via = handoff->via, .func = func_at(calls, handoff->func, start->ns),
		.queuer = func_at(calls, handoff->queuer_func, handoff->queued_ns),
	};

	if (!open_handoff(handoff)->follows_timeout && is_late_timeout(handoff)) {
		open_handoff(handoff)->follows_timeout = true;
		request->background++;
	}
	open_handoff(handoff)->is_overtaken = handoff->via != KFT_VIA_LINK && request->result &&
					      request->device_begin_ns > handoff->queued_ns;
	run->func = wait.func;
	run->link_wait_ns = handoff->via == KFT_VIA_LINK ? ns + 1 : 0;
	strand_begin(run, calls, start);
	wait.context = run->context;
	memcpy(wait.link, handoff->link, sizeof(wait.link));
	critical_path_add(&run->path, &wait,
			  handoff->flags & KFT_HANDOFF_DEVICE ? STEP_DEVICE : STEP_QUEUED, ns);
}

/*
 * An RCU callback that sets nothing else off is there to free memory. Work that does the same after
 * it has been overtaken is a kick of the driver's queue that turned out not to be needed.
 */
static bool is_background(const struct handoff *handoff)
{
	const struct open_handoff *open = open_handoff(handoff);

	return (handoff->via == KFT_VIA_RCU || open->is_overtaken) && !open->has_queued &&
	       !open->run.has_woken;
}

static void add_end(struct calls *calls, struct handoff *handoff)
{
	struct open_request *request = open_request(handoff->request);
	struct open_handoff *open = open_handoff(handoff);
	struct strand *run = &open->run, *ended = &request->ended;
	struct critical_path path = ended->path;

	strand_end(run, calls, handoff->end_ns);
	if (handoff->via == KFT_VIA_LINK)
		request->link_begin_ns = MAX(request->link_begin_ns, run->begin_ns);
	if (handoff->flags & KFT_HANDOFF_DEVICE)
		request->device_begin_ns = MAX(request->device_begin_ns, run->begin_ns);
	if (is_background(handoff))
		request->background += !open->follows_timeout;
	else if (!open->follows_timeout)
		keep_if_last(calls, handoff->request, &run->path, open->follows_repeat);
	/* The run keeps its path, since a timer is queued again after its END. */
	critical_path_copy(&path, &run->path);
	*ended = *run;
	ended->path = path;
	ended->waker = (struct critical_path){ 0 };
}

static void on_handoff(struct calls *calls, struct track *track, struct handoff *handoff,
		       const struct kft_event *step)
{
	if (handoff->state == HANDOFF_WAITING || handoff->state == HANDOFF_UNFOLLOWED)
		add_queue(calls, handoff);
	else if (handoff->state == HANDOFF_RUNNING && open_handoff(handoff)->is_traced)
		add_start(calls, handoff, step);
	else if (handoff->state == HANDOFF_RAN && open_handoff(handoff)->is_traced && step)
		add_end(calls, handoff);
	else if (handoff->state == HANDOFF_JOINED && handoff->joined != handoff->request->number)
		open_request(handoff->request)->joined++;
}

/* A chain that repeats would have gone on, unless its last round ended without queueing another. */
static void on_handoff_end(struct calls *calls, struct handoff *handoff)
{
	struct open_request *request = open_request(handoff->request);
	struct open_handoff *open = open_handoff(handoff);

	if (open->is_traced && !open->follows_timeout &&
	    (handoff->state != HANDOFF_RAN || handoff->end_lost)) {
		request->rearms |= open->repeats;
		request->unfinished += !open->repeats && handoff->state != HANDOFF_CANCELLED;
	}
	strand_free(&open->run);
}

static bool is_scheduler(const struct func *func)
{
	static const char *const patterns[] = {
		"schedule", "__schedule", "schedule_*timeout*", "schedule_preempt_disabled",
		"schedule_rtlock", "io_schedule*", "preempt_schedule*", "*cond_resched",
	};

	if (func->module || !strstr(func->name, "sched"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (glob_match(patterns[i], func->name))
			return true;
	}
	return false;
}

/* Returns the innermost function on @track that is outside the scheduler's own, or NULL. */
static const struct func *waiting_func(struct calls *calls, struct track *track)
{
	const struct func *found = NULL;

	for (const struct call *call = calls_place_on(track).call; call; call = call->parent) {
		const struct func *func = func_of(calls, call);

		found = func && is_scheduler(func) ? NULL : found ?: func;
	}
	return found;
}

/* Tells a strand on @track, if it is traced, of the WAKE or the RUN of its task. */
static void tell(struct calls *calls, struct track *track, const struct traced_request *request,
		 const struct handoff *run, const struct kft_event *event)
{
	const struct strand *ended = &open_request(request)->ended;
	struct strand *strand = strand_of(request, run);
	const struct track *waker;

	if (!strand)
		return;
	if (kft_event_sched(event).what == KFT_SCHED_RUN) {
		strand_resume(strand, calls, event, waiting_func(calls, track), ended);
		return;
	}
	waker = track_at(calls, event_task(event), kft_state_level(event->state));
	strand_wake(strand, calls, event, strand_on(waker, request), ended);
}

static void on_other(struct calls *calls, const struct kft_event *event)
{
	if (event->type != KFT_REC_SCHED || (kft_event_sched(event).what != KFT_SCHED_WAKE &&
					     kft_event_sched(event).what != KFT_SCHED_RUN))
		return;
	for (unsigned int level = 0; level < 3; level++) {
		struct track *track = track_at(calls, sched_event_task(event), level);

		if (!track)
			continue;
		for (const struct handoff *run = track->run; run; run = run->outer)
			tell(calls, track, run->request, run, event);
		for (const struct call *call = track->top; call; call = call->below) {
			if (call->begins_request)
				tell(calls, track, call->request, NULL, event);
		}
	}
}

static void free_result(struct slow_request *result)
{
	if (!result)
		return;
	critical_path_free(&result->path);
	event_forget(&result->entry);
	event_forget(&result->exit);
	free(result);
}

static bool is_slower(const struct slow_request *a, const struct slow_request *b)
{
	return (descending(a->total_ns, b->total_ns) ?: ascending(a->number, b->number)) < 0;
}

/* Takes over @result. */
static void rank(struct slowest_requests *found, struct slow_request *result)
{
	struct root_sums *sums = map_get(&found->sums, result->func->index);
	size_t at = found->count;

	if (!sums) {
		sums = xcalloc(1, sizeof(*sums));
		map_put(&found->sums, result->func->index, sums);
	}
	sums->requests++;
	critical_path_sum(&result->path, sums->ns);
	result->sums = sums;
	found->ranked++;
	for (; at && is_slower(result, found->slowest[at - 1]); at--)
		found->slowest[at] = found->slowest[at - 1];
	found->slowest[at] = result;
	if (found->count < found->wanted)
		found->count++;
	else
		free_result(found->slowest[found->count]);
}

static void on_request_end(struct calls *calls, struct traced_request *request)
{
	struct open_request *open = open_request(request);
	struct critical_path *path = open->rearms ? &open->once : &open->last;
	struct slow_request *result = open->result;
	u64 total_ns = path->until_ns - request->begin_ns;

	if (result && selection_has_duration(calls->selection, total_ns)) {
		result->number = request->number;
		result->total_ns = total_ns;
		result->unfinished = open->unfinished;
		result->background = open->background;
		result->joined = open->joined;
		result->rearms = open->rearms;
		critical_path_copy(&result->path, path);
		rank(pass_of(calls)->found, result);
	} else {
		free_result(result);
	}
	strand_free(&open->root);
	strand_free(&open->ended);
	critical_path_free(&open->last);
	critical_path_free(&open->once);
}

void slowest_requests_read(struct slowest_requests *found, struct funcs *funcs,
			   struct source *source, struct selection *selection)
{
	static const struct calls_ops ops = {
		.request_size = sizeof(struct open_request),
		.handoff_size = sizeof(struct open_handoff),
		.begin = on_begin, .end = on_end, .other = on_other, .handoff = on_handoff,
		.handoff_end = on_handoff_end, .request_end = on_request_end,
	};
	struct pass pass = {
		.calls = { .ops = &ops, .ahead.source = source, .selection = selection },
		.found = found, .funcs = funcs,
	};

	/* The extra slot holds the request that is about to drop off the list. */
	found->slowest = xcalloc(found->wanted + 1, sizeof(struct slow_request *));
	calls_read(&pass.calls);
	selection_rewind(selection);
	funcs_end_source(funcs);
}

void slowest_requests_free(struct slowest_requests *found)
{
	array_free(found->slowest, found->count, free_result);
	map_clear(&found->sums, free);
}
