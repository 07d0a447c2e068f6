/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Works out from SCHED events where the time of a task goes. Each task has clocks that count its
 * time in interrupts, waiting for a CPU and asleep. The split of a call is the difference between
 * two readings of them, and what remains of its duration is running.
 */
#ifndef CALLS_SCHED_TIMES_H
#define CALLS_SCHED_TIMES_H

#include "base/map.h"
#include "trace/event.h"

enum time_kind {
	TIME_RUNNING,
	TIME_IRQ,		/* in a handler of a higher level than the call's own */
	TIME_RUNNABLE,
	TIME_SLEEPING,
	TIME_KINDS
};

/* For each kind: its word in options, its JSON key, and what a sentence calls it. */
extern const struct time_name {
	const char *word, *key, *phrase;
} time_names[TIME_KINDS];

struct time_split {
	u64 ns[TIME_KINDS];
};

static inline void split_add(struct time_split *sum, const struct time_split *part)
{
	for (int kind = 0; kind < TIME_KINDS; kind++)
		sum->ns[kind] += part->ns[kind];
}

/* A reading of one task's clocks, for the calls of one interrupt level. */
struct sched_mark {
	u64 era;		/* two readings compare only if this is the same, and not 0 */
	u64 irq_ns, runnable_ns, sleeping_ns;
};

/* A sleep that is over, since the task has a CPU again. */
struct sleep {
	u32 task;		/* as event_task() gives it */
	u16 level;		/* the task's interrupt level, which is 0 except on PREEMPT_RT */
	u16 flags;		/* KFT_SLEEP_* */
	u64 ns;			/* when it began */
	u64 sleeping_ns;
	u64 runnable_ns;	/* from the wake-up until the task ran */
	/*
	 * The WAKE, whose task, state and stack are the waker's. It is NULL if that event is
	 * missing or a gap may hide another, and then @sleeping_ns is all the time off the CPU.
	 */
	const struct kft_event *wake;
};

/* Starts zeroed. */
struct sched_times {
	const struct sleep *sleep;	/* the sleep that the latest event ended, or NULL */

	struct ordered_map tasks;	/* by event_task() */
	struct sched_task *current;	/* the task of the latest CALL, EXIT or HANDOFF */
	struct map gaps;		/* by CPU: when the last gap that can hide a switch ends */
	u64 gap_until_ns;		/* the latest of those */
	u64 eras;
	struct sleep ended;
};

/* This must see every event of a recording that was made with --sched. */
void sched_times_add(struct sched_times *times, const struct kft_event *event);

/* Reads the clocks at @event, which is the latest event and a CALL, an EXIT or a HANDOFF. */
struct sched_mark sched_times_mark(const struct sched_times *times, const struct kft_event *event);

/*
 * Reads the clocks of any @task, for its calls at @level. It must be on a CPU at @ns, which is
 * about the time of the latest event.
 */
struct sched_mark sched_times_read(const struct sched_times *times, u32 task, unsigned int level,
				   u64 ns);

/*
 * Splits the @ns that lie between two readings, into parts that add up to exactly that. Returns
 * false if events that would tell may be missing.
 */
bool sched_split(const struct sched_mark *from, const struct sched_mark *to, u64 ns,
		 struct time_split *split);

/* Returns the split of the @ns that are left of @whole without @part, such as a self time. */
struct time_split split_less(const struct time_split *whole, const struct time_split *part, u64 ns);

void sched_times_free(struct sched_times *times);

/* Returns the task that the SCHED @event is about, as event_task() would give it. */
static inline u32 sched_event_task(const struct kft_event *event)
{
	return kft_event_sched(event).tid ?: ~event->cpu;
}

#endif /* CALLS_SCHED_TIMES_H */
