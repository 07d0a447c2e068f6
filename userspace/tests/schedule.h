/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a trace with calls, switches and hand-offs from ready-made events, in time order. */
#ifndef TESTS_SCHEDULE_H
#define TESTS_SCHEDULE_H

#include "views/profile.h"

enum {
	FN_ROOT = 0x00, FN_SUBMIT = 0x10, FN_WAIT = 0x20, FN_SCHEDULE = 0x30, FN_DONE = 0x40,
	FN_WORK = 0x50, FN_TICK = 0x60,
};

/* Empties the trace. Events are then of task 8 on CPU 0. */
int schedule_reset(void **state);

/* Sets where the next events happen. A task's name is "t". */
void at_task(u32 tid, u32 cpu, unsigned int level);

/* Each of these adds an event, and returns it so that it can be changed. */
struct kft_event *ev_call(u64 ns, u32 func, u16 depth);
struct kft_event *ev_exit(u64 ns, u16 depth);
struct kft_event *ev_sched(u64 ns, enum kft_sched_what what, u32 tid);
struct kft_event *ev_irq(u64 ns, enum kft_sched_what what, u8 level);
struct kft_event *ev_gap(u64 ns, u64 until_ns, enum kft_lost_cause cause);

/* A link is called "disk". */
struct kft_event *ev_handoff(u64 ns, u32 func, struct kft_handoff step);

/* Returns the trace, as one that was recorded with --follow. */
struct source *schedule_source(void);

/* Adds up the trace in @paths, with the selection of @options. */
void schedule_add_up(struct paths *paths, struct profile_options *options);

/* The first returns a writer. The second closes it and returns its text until the next use. */
struct writer *output_begin(void);
const char *output_end(void);

#endif /* TESTS_SCHEDULE_H */
