/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf's counters have counted during a call, for "+counter". The counters belong to the
 * CPUs and count for whoever runs. So each task that is inside a call has a tally, with the
 * readings at its open calls and the sum of what was counted while it was off its CPU.
 *
 * Everything here needs preemption off. hooks/perf_events.c opens and closes the counters.
 */
#ifndef KFT_PROBE_PERF_COUNTS_H
#define KFT_PROBE_PERF_COUNTS_H

#include "return_data.h"
#include "ring/cpu.h"
#include "taskmap.h"

struct perf_event;

/* A counter as perf names it, and as struct perf_event_attr does. */
struct kft_perf_counter {
	char name[KFT_COUNTER_NAME_MAX + 1];
	u32 type;
	u64 config;
};

struct kft_perf_cpu {
	struct perf_event *events[KFT_COUNTERS_MAX];	/* NULL where a counter is not open */
	u32 generation;		/* changes before an event is stored, as that counts from 0 */
	struct perf_event *closing[KFT_COUNTERS_MAX];	/* until no writer can be reading them */
};

/* The counters that are in force. Only what @cpus points to changes while they are. */
struct kft_perf_set {
	unsigned int count;
	struct kft_perf_counter counters[KFT_COUNTERS_MAX];
	struct kft_perf_cpu __percpu *cpus;
	struct kft_taskmap tasks;
	void *tallies;		/* by the number of the task in @tasks */
	size_t tally_size;
	u32 record_size;
};

/* KFT_SLOW_PERF is set while there is one, and the site table is that of a graph. */
extern struct kft_perf_set __rcu *kft_perf_set;

/* The counts of a call that has returned. */
struct kft_perf_counts {
	const struct kft_perf_set *set;
	u64 of[KFT_COUNTERS_MAX];
};

/* Completes a @set that has its counters, or returns -ENOMEM. These two may sleep. */
int kft_perf_set_alloc(struct kft_perf_set *set);
void kft_perf_set_free(struct kft_perf_set *set);

/* Whether @event, which may be NULL, is counting on @cpu. */
bool kft_perf_is_counting(const struct perf_event *event, int cpu);

/* These two must be called between kft_enter() and kft_leave(). @ticks is the call's time. */
void kft_perf_call(u32 nesting, u64 ticks);
/* Returns the size of the record that kft_perf_put() will write, which may be 0. */
u32 kft_perf_return(const struct kft_return_data *data, struct kft_perf_counts *counts);

void kft_perf_put(u32 *at, const struct kft_perf_counts *counts);

/* For the tracepoint sched_switch. */
void kft_perf_switch(struct task_struct *prev, struct task_struct *next);

#endif /* KFT_PROBE_PERF_COUNTS_H */
