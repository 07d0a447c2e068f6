/* SPDX-License-Identifier: GPL-2.0 */
/* The words for sleeps and hand-offs, which the tree and the flat view share. */
#ifndef VIEWS_REQUEST_TEXT_H
#define VIEWS_REQUEST_TEXT_H

#include "base/writer.h"
#include "calls/calls.h"

/* Prints @before and then a time such as "52.10 us". */
void put_time(struct writer *out, const char *before, u64 ns);

/* Prints a task as "fio-131". @comm may be NULL if it is not known. */
void put_task_name(struct writer *out, const char *comm, u32 tid);

/* Prints who runs at interrupt @level: "kworker/1:1-33", or "a softirq on CPU 1". */
void put_context(struct writer *out, unsigned int level, u32 cpu, const char *comm, u32 tid);

/* The same for whoever made @event. */
void put_actor(struct writer *out, const struct kft_event *event, unsigned int level);

/* Prints the mechanism and the callback, as in "workqueue fx_work" or "link block". */
void put_handoff_name(struct writer *out, struct source *source, const struct handoff *handoff);

/* Prints how long @handoff waited, and where. */
void put_handoff_wait(struct writer *out, const struct handoff *handoff);

/* Prints what became of a hand-off in HANDOFF_JOINED or HANDOFF_UNFOLLOWED. */
void put_handoff_refusal(struct writer *out, struct source *source, const struct handoff *handoff);

/* Prints how long @run waited, and who began it with @start. */
void put_run(struct writer *out, const struct handoff *run, const struct kft_event *start);

/* Returns how long a hand-off that has not run waited: until it was cancelled, or until now. */
u64 handoff_waited_ns(const struct calls *calls, const struct handoff *handoff);

/* Prints why @handoff, whose last step was @step, has no run. */
void put_no_run(struct writer *out, const struct calls *calls, const struct handoff *handoff,
		const struct kft_event *step);

/* Prints how long @sleep took and who ended it. @waker_request is named unless it is 0. */
void put_sleep(struct writer *out, const struct sleep *sleep, u64 waker_request);

/* Prints the kind of a sleep with @flags, as in " (I/O)", or nothing for a plain one. */
void put_sleep_kind(struct writer *out, unsigned int flags);

/* Prints the text of a line of --flat for the current event of @calls, a SCHED or a HANDOFF. */
void put_request_event(struct writer *out, const struct calls *calls);

#endif /* VIEWS_REQUEST_TEXT_H */
