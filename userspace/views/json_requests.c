// SPDX-License-Identifier: GPL-2.0
/* The lines of "report --json" for the scheduler's events and the steps of hand-offs. */
#include "base/number.h"
#include "views/json_view.h"

static void put_number(struct json *json, const char *key, u64 number)
{
	json_u64_or_null(json, key, number, number);
}

static void put_waker(struct json_view *view, const struct kft_event *wake)
{
	struct place place = calls_place_of(&view->calls, wake);
	struct json *json = &view->json;
	char flags[6];

	json_object(json, "waker");
	json_task(json, wake, task_name(wake));
	json_u64(json, "cpu", wake->cpu);
	kft_state_text(wake->state, flags);
	json_string(json, "flags", flags);
	json_string(json, "context", level_name(kft_state_level(wake->state)));
	put_number(json, "call", place.call ? place.call->number : 0);
	put_number(json, "request", place_request(&place));
	if (wake->frames)
		json_put_stack(view, wake);
	json_end_object(json);
}

/* The task of a WAKE or a RUN is not the event's own, and only its track knows more than its id. */
static void put_subject(struct json_view *view, const struct kft_event *event, u32 tid)
{
	const struct track *track = view->calls.place.track;
	struct json *json = &view->json;
	bool is_own = tid == event->tid;

	json_u64_or_null(json, "pid", is_own || track, is_own || !track ? event->pid : track->pid);
	json_u64(json, "tid", tid);
	json_string(json, "comm", !tid ? "<idle>" : is_own ? event->comm :
					  track ? track->comm : NULL);
}

void json_write_sched(struct json_view *view, const struct kft_event *event)
{
	static const char *const types[] = {
		[KFT_SCHED_PREEMPT] = "preempt", [KFT_SCHED_SLEEP] = "sleep",
		[KFT_SCHED_WAKE] = "wake", [KFT_SCHED_RUN] = "resume",
		[KFT_SCHED_IRQ_ENTER] = "irq_enter", [KFT_SCHED_IRQ_LEAVE] = "irq_leave",
	};
	const struct sleep *sleep = view->calls.sched.sleep;
	struct kft_sched sched = kft_event_sched(event);
	struct json *json = &view->json;

	json_begin_line(json, types[sched.what]);
	json_u64(json, "ts", source_elapsed_ns(view->source, event->ns));
	json_u64(json, "cpu", event->cpu);
	put_subject(view, event, sched.tid);
	put_number(json, "call", view->calls.call_number);
	put_number(json, "request", view->calls.request_number);
	if (sched.what == KFT_SCHED_SLEEP) {
		json_bool(json, "uninterruptible", sched.flags & KFT_SLEEP_UNINTERRUPTIBLE);
		json_bool(json, "iowait", sched.flags & KFT_SLEEP_IOWAIT);
	} else if (sched.what == KFT_SCHED_WAKE) {
		put_waker(view, event);
	} else if (sched.what >= KFT_SCHED_IRQ_ENTER) {
		json_string(json, "context", level_name(sched.level));
	} else if (sleep && sleep->wake) {
		json_u64(json, "sleeping_ns", sleep->sleeping_ns);
		json_u64(json, "runnable_ns", sleep->runnable_ns);
	}
	json_end_line(json);
}

static void put_handoff(struct json_view *view, const struct handoff *handoff, u64 ns)
{
	struct json *json = &view->json;

	put_number(json, "request", handoff->request ? handoff->request->number : 0);
	put_number(json, "id", handoff->id);
	json_string(json, "via", kft_via_name(handoff->via));
	if (*handoff->link)
		json_string(json, "link", handoff->link);
	json_hex(json, "object", handoff->object);
	if (handoff->func) {
		json_put_symbol(json, symbols_find(view->source->symbols, handoff->func, ns),
				handoff->func);
	} else {
		json_null(json, "func");
		json_null(json, "module");
	}
	put_number(json, "queued_by", handoff->queuer);
	json_flag(json, "device", handoff->flags & KFT_HANDOFF_DEVICE);
	json_flag(json, "rearmed", handoff->flags & KFT_HANDOFF_REARM);
	json_flag(json, "queue_lost", handoff->queue_lost);
}

void json_write_step(struct json_view *view, const struct kft_event *event)
{
	static const char *const types[] = {
		[KFT_HANDOFF_QUEUE] = "queue", [KFT_HANDOFF_JOIN] = "join",
		[KFT_HANDOFF_START] = "handoff", [KFT_HANDOFF_END] = "handoff_end",
		[KFT_HANDOFF_CANCEL] = "cancel",
	};
	struct kft_handoff step = kft_event_handoff(event);
	bool unfollowed = step.what == KFT_HANDOFF_QUEUE && !step.id;
	const struct handoff *handoff = view->calls.handoff;
	struct json *json = &view->json;
	struct handoff unknown;

	if (!handoff) {
		unknown = handoff_of_step(event);
		handoff = &unknown;
	}
	json_begin_event(view, unfollowed ? "unfollowed" : types[step.what], event);
	json_string(json, "context", level_name(event_context(event)));
	put_handoff(view, handoff, event->ns);
	if (unfollowed)
		json_string(json, "cause", step.flags & KFT_HANDOFF_FULL ? "full" :
				   step.flags & KFT_HANDOFF_UNTRACED ? "untraced" : NULL);
	if (step.what == KFT_HANDOFF_JOIN)
		put_number(json, "joined_request", handoff->joined);
	if (step.what == KFT_HANDOFF_START || step.what == KFT_HANDOFF_CANCEL)
		json_u64(json, "queued_ns", event->duration_ns);
	if (step.what == KFT_HANDOFF_END)
		json_u64_or_null(json, "duration_ns", handoff->request,
				 handoff->end_ns - handoff->start_ns);
	json_flag(json, "replaced", step.flags & KFT_HANDOFF_REPLACED);
	json_end_line(json);
}

void json_write_never_ran(struct calls *calls, struct handoff *handoff)
{
	struct json_view *view = (struct json_view *)calls;
	u64 waited_ns = sub_or_zero(calls->latest_ns, handoff->queued_ns);
	struct json *json = &view->json;

	if (handoff->state != HANDOFF_WAITING || !handoff->selected ||
	    !selection_has_duration(calls->selection, waited_ns))
		return;
	json_begin_line(json, "never_ran");
	json_u64(json, "ts", source_elapsed_ns(view->source, calls->latest_ns));
	put_handoff(view, handoff, handoff->queued_ns);
	json_u64(json, "queued_ns", waited_ns);
	json_flag(json, "given_up", handoff->forgotten);
	json_flag(json, "events_lost", handoff_spans_gap(calls, handoff));
	json_flag(json, "tracing_changed", handoff_spans_change(calls, handoff));
	json_end_line(json);
}
