// SPDX-License-Identifier: GPL-2.0
#include "base/number.h"
#include "views/event_format.h"
#include "views/request_text.h"
#include "views/totals.h"

void put_time(struct writer *out, const char *before, u64 ns)
{
	char text[NUMBER_MAX];

	put_string(out, before);
	put_string(out, duration_text(ns, text));
}

void put_task_name(struct writer *out, const char *comm, u32 tid)
{
	comm = tid ? comm ?: "<...>" : "<idle>";
	put_escaped(out, comm, strlen(comm), '|');
	put_char(out, '-');
	put_decimal(out, tid);
}

void put_context(struct writer *out, unsigned int level, u32 cpu, const char *comm, u32 tid)
{
	static const char *const names[] = { NULL, "a softirq", "an interrupt", "an NMI" };

	if (!level) {
		put_task_name(out, comm, tid);
		return;
	}
	put_string(out, names[level]);
	put_string(out, " on CPU ");
	put_decimal(out, cpu);
}

void put_actor(struct writer *out, const struct kft_event *event, unsigned int level)
{
	put_context(out, level, event->cpu, event->comm, event->tid);
}

static void put_callback(struct writer *out, struct source *source, const struct handoff *handoff)
{
	put_symbol(out, symbols_find(source->symbols, handoff->func, handoff->queued_ns),
		   handoff->func ?: handoff->object);
}

void put_handoff_name(struct writer *out, struct source *source, const struct handoff *handoff)
{
	put_string(out, kft_via_name(handoff->via));
	put_char(out, ' ');
	if (*handoff->link)
		put_escaped(out, handoff->link, strlen(handoff->link), '|');
	else
		put_callback(out, source, handoff);
}

void put_handoff_wait(struct writer *out, const struct handoff *handoff)
{
	bool is_timer = handoff->via == KFT_VIA_TIMER || handoff->via == KFT_VIA_HRTIMER;

	put_time(out, handoff->flags & KFT_HANDOFF_DEVICE ? "in the device for " :
		      is_timer ? "armed for " : "queued for ", handoff->wait_ns);
}

void put_handoff_refusal(struct writer *out, struct source *source, const struct handoff *handoff)
{
	if (handoff->state == HANDOFF_JOINED && handoff->joined == handoff->request->number) {
		put_string(out, "this request had queued it already");
	} else if (handoff->state == HANDOFF_JOINED && handoff->joined) {
		put_string(out, "joined request ");
		put_decimal(out, handoff->joined);
		put_string(out, ", which had queued it already");
	} else if (handoff->state == HANDOFF_JOINED) {
		put_string(out, "joined work that was queued already, by no request in the trace");
	} else if (handoff->flags & KFT_HANDOFF_FULL) {
		put_string(out, "not followed, since too many objects were waiting; try narrower roots with -g");
	} else if (handoff->flags & KFT_HANDOFF_UNTRACED) {
		put_string(out, "not followed, since its callback is not traced");
		if (!symbols_find(source->symbols, handoff->func, handoff->queued_ns))
			return;
		put_string(out, "; try: -l ");
		put_callback(out, source, handoff);
	} else {
		put_string(out, "not followed");
	}
}

void put_run(struct writer *out, const struct handoff *run, const struct kft_event *start)
{
	put_handoff_wait(out, run);
	put_string(out, run->queue_lost ? " by a call that was not recorded, run by " : ", run by ");
	put_actor(out, start, event_context(start));
}

u64 handoff_waited_ns(const struct calls *calls, const struct handoff *handoff)
{
	return handoff->state == HANDOFF_CANCELLED ? handoff->wait_ns :
	       sub_or_zero(calls->latest_ns, handoff->queued_ns);
}

void put_no_run(struct writer *out, const struct calls *calls, const struct handoff *handoff,
		const struct kft_event *step)
{
	u64 waited_ns = handoff_waited_ns(calls, handoff);

	if (handoff->state == HANDOFF_CANCELLED) {
		put_time(out, "cancelled after ", waited_ns);
		put_string(out, " by ");
		put_actor(out, step, kft_state_level(step->state));
		if (handoff->flags & KFT_HANDOFF_REPLACED)
			put_string(out, ", which queued it anew");
	} else if (handoff->forgotten) {
		put_time(out, "given up after ", waited_ns);
		put_string(out, ", since too many hand-offs were waiting");
	} else if (handoff_spans_gap(calls, handoff)) {
		put_string(out, "no run recorded; it may be among the lost events");
	} else if (handoff_spans_change(calls, handoff)) {
		put_string(out, "no run recorded; tracing was paused or changed while it waited");
	} else {
		put_time(out, "never ran; still waiting at the trace's last event, ", waited_ns);
		put_string(out, " later");
	}
}

void put_sleep_kind(struct writer *out, unsigned int flags)
{
	if (flags & KFT_SLEEP_IOWAIT)
		put_string(out, " (I/O)");
	else if (flags & KFT_SLEEP_UNINTERRUPTIBLE)
		put_string(out, " (uninterruptible)");
}

void put_sleep(struct writer *out, const struct sleep *sleep, u64 waker_request)
{
	if (!sleep->wake) {
		put_string(out, "asleep");
		put_sleep_kind(out, sleep->flags);
		put_string(out, "; the wake-up was not recorded, or events were lost");
		return;
	}
	put_time(out, "asleep for ", sleep->sleeping_ns);
	put_sleep_kind(out, sleep->flags);
	put_string(out, ", woken by ");
	put_actor(out, sleep->wake, kft_state_level(sleep->wake->state));
	if (waker_request) {
		put_string(out, " in request ");
		put_decimal(out, waker_request);
	}
	put_time(out, ", then ", sleep->runnable_ns);
	put_string(out, " waiting for a CPU");
}

static void put_sched(struct writer *out, const struct calls *calls, const struct kft_event *event)
{
	static const char *const verbs[] = {
		[KFT_SCHED_PREEMPT] = "preempted", [KFT_SCHED_SLEEP] = "sleeps",
		[KFT_SCHED_WAKE] = "wakes ", [KFT_SCHED_RUN] = "switches to ",
		[KFT_SCHED_IRQ_ENTER] = " begins", [KFT_SCHED_IRQ_LEAVE] = " ends",
	};
	const struct sleep *sleep = calls->sched.sleep;
	const struct track *track = calls->place.track;
	struct kft_sched sched = kft_event_sched(event);

	if (sched.what >= KFT_SCHED_IRQ_ENTER)
		put_string(out, level_name(sched.level));
	put_string(out, verbs[sched.what]);
	if (sched.what == KFT_SCHED_SLEEP)
		put_sleep_kind(out, sched.flags);
	if (sched.what == KFT_SCHED_WAKE || sched.what == KFT_SCHED_RUN)
		put_task_name(out, track ? track->comm : NULL, sched.tid);
	if (sleep && sleep->wake) {
		put_time(out, ", after ", sleep->sleeping_ns);
		put_time(out, " asleep and ", sleep->runnable_ns);
		put_string(out, " waiting for a CPU");
	}
}

static void put_step(struct writer *out, const struct calls *calls, const struct kft_event *event)
{
	static const char *const verbs[] = {
		[KFT_HANDOFF_QUEUE] = "queues ", [KFT_HANDOFF_JOIN] = "queues ",
		[KFT_HANDOFF_START] = "starts ", [KFT_HANDOFF_END] = "ends ",
		[KFT_HANDOFF_CANCEL] = "cancels ",
	};
	struct kft_handoff step = kft_event_handoff(event);
	struct handoff unknown = handoff_of_step(event);
	const struct handoff *handoff = calls->handoff ?: &unknown;

	put_string(out, step.what == KFT_HANDOFF_QUEUE && step.flags & KFT_HANDOFF_REARM ?
			"re-arms " : verbs[step.what]);
	put_handoff_name(out, calls->ahead.source, handoff);
	if (step.what == KFT_HANDOFF_START || step.what == KFT_HANDOFF_CANCEL) {
		unknown.flags |= handoff->flags;
		put_string(out, ", ");
		put_handoff_wait(out, &unknown);
	} else if (handoff->state == HANDOFF_JOINED || handoff->state == HANDOFF_UNFOLLOWED) {
		put_string(out, ": ");
		put_handoff_refusal(out, calls->ahead.source, handoff);
	}
}

void put_request_event(struct writer *out, const struct calls *calls)
{
	const struct kft_event *event = calls->ahead.event;

	if (event->type == KFT_REC_SCHED)
		put_sched(out, calls, event);
	else
		put_step(out, calls, event);
	if (!calls->request_number)
		return;
	put_string(out, " [request ");
	put_decimal(out, calls->request_number);
	put_char(out, ']');
}
