// SPDX-License-Identifier: GPL-2.0
#include "views/perfetto_sched.h"

struct thread {
	u32 depth;		/* its open calls and runs */
	enum thread_state state;
	u64 since_ns;
	bool woken;		/* a wake-up has come since it last got a CPU */
	u32 cpu;		/* where it runs, or last ran */
	u16 epoch;
	u16 sleep_flags;
	enum thread_state written;	/* the latest state in the output */
	u64 written_ns;		/* when that began */
	u16 written_flags;
};

static const char *state_name(enum thread_state state, u16 sleep_flags)
{
	if (state != THREAD_SLEEPING)
		return state == THREAD_RUNNING ? "Running" :
		       state == THREAD_WOKEN ? "Runnable" : "Runnable (Preempted)";
	if (!(sleep_flags & KFT_SLEEP_UNINTERRUPTIBLE))
		return "Sleeping";
	return sleep_flags & KFT_SLEEP_IOWAIT ? "Uninterruptible Sleep (IO)" :
						"Uninterruptible Sleep";
}

/* Writes the state that ends at @ns as a slice. */
static void write_slice(struct lanes *lanes, struct lane *lane, u64 ns)
{
	const struct thread *thread = lane->thread;
	struct item item = { .category = "state" };

	if (thread->written == THREAD_UNKNOWN || ns == thread->written_ns)
		return;
	lane = lanes_side(lanes, lane, SIDE_STATES);
	lane_place(lanes, lane, &item, thread->written_ns, ns);
	item_name(&item, state_name(thread->written, thread->written_flags));
	lanes_write(lanes, lane, &item);
}

/* Writes that the thread of @lane is in @state from @ns on. */
static void change(struct states *states, struct lane *lane, enum thread_state state, u64 ns,
		   const struct kft_event *wake)
{
	struct perfetto *timeline = states->lanes->timeline;
	struct thread *thread = lane->thread;

	/* The CPUs of a later recording would be taken for those of the first. */
	if (timeline->format->change_state && !timeline->sources)
		timeline->format->change_state(timeline, &(struct state_change){
			.tid = lanes_use(states->lanes, lane).tid, .cpu = thread->cpu,
			.ns = lanes_time(states->lanes, ns), .from = thread->written, .to = state,
			.sleep_flags = thread->sleep_flags, .wake = wake,
		});
	else if (timeline->format->has_states)
		write_slice(states->lanes, lane, ns);
	thread->written = state;
	thread->written_ns = ns;
	thread->written_flags = thread->sleep_flags;
}

static u64 *cpu_time(struct states *states, u32 cpu)
{
	u64 *ns = map_get(&states->cpus, cpu);

	if (!ns) {
		ns = xcalloc(1, sizeof(*ns));
		map_put(&states->cpus, cpu, ns);
	}
	return ns;
}

/* Returns whether no switch of @thread can be missing since its state began. */
static bool is_sure(const struct states *states, const struct thread *thread, u16 epoch)
{
	return states->calls->sched.gap_until_ns <= thread->since_ns && epoch == thread->epoch;
}

/*
 * Switches on one CPU, and those of one thread, are kept at least 1 ns apart, since importers
 * would order equal times in their own way.
 */
static void begin_running(struct states *states, struct lane *lane, const struct kft_event *event)
{
	u64 *cpu_ns = cpu_time(states, event->cpu);
	struct thread *thread = lane->thread;

	*cpu_ns = MAX(event->ns, MAX(*cpu_ns, MAX(thread->since_ns, thread->written_ns)) + 1);
	thread->state = THREAD_RUNNING;
	thread->since_ns = *cpu_ns;
	thread->cpu = event->cpu;
	thread->epoch = event->epoch;
	thread->woken = false;
	change(states, lane, THREAD_RUNNING, thread->since_ns, NULL);
}

/* Returns whether @event, which may be NULL, proves that the thread has run until then. */
static bool end_running(struct states *states, struct thread *thread, const struct kft_event *event)
{
	u64 *cpu_ns = cpu_time(states, thread->cpu);

	if (thread->state != THREAD_RUNNING || !event || event->cpu != thread->cpu ||
	    *cpu_ns != thread->since_ns || !is_sure(states, thread, event->epoch))
		return false;
	*cpu_ns = MAX(*cpu_ns, event->ns);
	thread->since_ns = *cpu_ns;
	return true;
}

/* Nothing is known of the thread since its state began, so it ends there. */
static void lose_track(struct states *states, struct lane *lane)
{
	if (lane->thread->written != THREAD_UNKNOWN)
		change(states, lane, THREAD_UNKNOWN, lane->thread->since_ns, NULL);
}

static void switch_out(struct states *states, struct lane *lane, const struct kft_event *event)
{
	struct kft_sched sched = kft_event_sched(event);
	struct thread *thread = lane->thread;

	if (!end_running(states, thread, event)) {
		lose_track(states, lane);
		begin_running(states, lane, event);
	}
	thread->state = sched.what == KFT_SCHED_SLEEP ? THREAD_SLEEPING : THREAD_PREEMPTED;
	thread->sleep_flags = sched.flags;
}

static void switch_in(struct states *states, struct lane *lane, const struct kft_event *event)
{
	const struct sleep *sleep = states->calls->sched.sleep;
	struct thread *thread = lane->thread;

	if (thread->state == THREAD_PREEMPTED && is_sure(states, thread, event->epoch)) {
		change(states, lane, THREAD_PREEMPTED, thread->since_ns, NULL);
	} else if (thread->state == THREAD_SLEEPING && sleep && sleep->wake) {
		if (sleep->wake->ns > thread->since_ns)
			change(states, lane, THREAD_SLEEPING, thread->since_ns, NULL);
		if (sleep->runnable_ns || thread->written == THREAD_RUNNING)
			change(states, lane, THREAD_WOKEN, MAX(sleep->wake->ns, thread->since_ns),
			       sleep->wake);
	} else {
		lose_track(states, lane);
	}
	begin_running(states, lane, event);
}

void states_add(struct states *states, struct lane *lane, const struct kft_event *event)
{
	unsigned int what = kft_event_sched(event).what;

	if (!lane->thread)
		return;
	if (what == KFT_SCHED_PREEMPT || what == KFT_SCHED_SLEEP)
		switch_out(states, lane, event);
	else if (what == KFT_SCHED_RUN)
		switch_in(states, lane, event);
	else if (what == KFT_SCHED_WAKE)
		lane->thread->woken = true;
}

void states_enter(struct states *states, struct lane *lane, const struct kft_event *event)
{
	if (!lane->thread) {
		lane->thread = xcalloc(1, sizeof(*lane->thread));
		lane->users++;
		begin_running(states, lane, event);
	}
	lane->thread->depth++;
}

/* The last switch of a task that exits is recorded like the start of an interruptible sleep. */
static bool still_waits(const struct states *states, const struct thread *thread)
{
	return is_sure(states, thread, states->calls->latest_epoch) &&
	       (thread->state == THREAD_PREEMPTED ||
		(thread->state == THREAD_SLEEPING && !thread->woken &&
		 thread->sleep_flags & KFT_SLEEP_UNINTERRUPTIBLE));
}

void states_leave(struct states *states, struct lane *lane, const struct kft_event *event)
{
	struct thread *thread = lane->thread;

	if (--thread->depth)
		return;
	if (states->at_end && still_waits(states, thread)) {
		change(states, lane, thread->state, thread->since_ns, NULL);
		thread->since_ns = MAX(thread->since_ns, states->calls->latest_ns);
	}
	end_running(states, thread, event);
	lose_track(states, lane);
	free(thread);
	lane->thread = NULL;
	lane->users--;
}

void states_finish(struct states *states)
{
	map_clear(&states->cpus, free);
}
