// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/number.h"
#include "calls/sched_times.h"

/* At this many tasks the quieter half is forgotten, and their open calls get no split. */
#define TASKS_MAX	65536

/* A gap with only these causes holds calls, and no SCHED event. */
#define SPARES_SCHED	(1U << KFT_LOST_SHED | 1U << KFT_LOST_MISSED | 1U << KFT_LOST_SCOPE)

const struct time_name time_names[TIME_KINDS] = {
	[TIME_RUNNING] = { "running", "running_ns", "running" },
	[TIME_IRQ] = { "irq", "irq_ns", "in interrupts" },
	[TIME_RUNNABLE] = { "runnable", "runnable_ns", "waiting for a CPU" },
	[TIME_SLEEPING] = { "sleeping", "sleeping_ns", "asleep" },
};

enum task_place {
	ON_CPU,
	PREEMPTED,
	ASLEEP,			/* also after its wake-up, until it runs */
};

struct sched_task {
	u32 key;
	u32 cpu;		/* where it runs, or last ran */
	u64 since_ns;		/* the clocks have counted up to here */
	u64 era;
	u64 irq_ns[2];		/* as seen by the task's own calls, and by those of a softirq */
	u64 runnable_ns, sleeping_ns;
	u32 handlers[3];	/* how many are open at each level */
	u16 epoch;
	u16 sleep_flags;
	enum task_place place;
	bool has_wake;		/* @wake came after the task last got a CPU */
	bool woke_early;	/* and before it went to sleep */
	struct kept_event *wake;
};

static void free_task(struct sched_task *task)
{
	if (task->wake)
		event_forget(task->wake);
	free(task->wake);
	free(task);
}

static bool drop_if_quiet(void *value, void *context)
{
	struct sched_task *task = value;

	if (task->since_ns > *(u64 *)context)
		return false;
	free_task(task);
	return true;
}

static void forget_until(struct sched_times *times, u64 ns)
{
	ordered_sweep(&times->tasks, drop_if_quiet, &ns);
	times->current = NULL;
}

static int by_time(const void *a, const void *b)
{
	return ascending(*(const u64 *)a, *(const u64 *)b);
}

static void forget_quiet_half(struct sched_times *times)
{
	size_t count = times->tasks.count;
	u64 *all = xcalloc(count, sizeof(*all));

	for (size_t i = 0; i < count; i++)
		all[i] = ((struct sched_task *)times->tasks.items[i].value)->since_ns;
	array_sort(all, count, by_time);
	forget_until(times, all[count / 2]);
	free(all);
}

/* Events of @task are missing, so no earlier reading of its clocks can be used. */
static void begin_era(struct sched_times *times, struct sched_task *task)
{
	task->era = ++times->eras;
}

static struct sched_task *task_of(struct sched_times *times, u32 key, const struct kft_event *event)
{
	struct sched_task *task = times->current;

	if (task && task->key == key)
		return task;
	task = map_get(&times->tasks.by_key, key);
	if (task)
		return task;
	if (times->tasks.count >= TASKS_MAX)
		forget_quiet_half(times);
	task = xcalloc(1, sizeof(*task));
	*task = (struct sched_task){
		.key = key, .cpu = event->cpu, .since_ns = event->ns, .epoch = event->epoch,
	};
	begin_era(times, task);
	ordered_add(&times->tasks, key, task);
	return task;
}

/*
 * Whether a gap may hold events of @task since its last one. While it runs, they would be on its
 * own CPU. Otherwise any CPU could have woken it, or run it.
 */
static bool is_in_gap(const struct sched_times *times, const struct sched_task *task)
{
	const u64 *until_ns;

	if (times->gap_until_ns <= task->since_ns)
		return false;
	if (task->place != ON_CPU)
		return true;
	until_ns = map_get(&times->gaps, task->cpu);
	return until_ns && *until_ns > task->since_ns;
}

/* A new epoch can mean that tracing was paused. */
static bool may_have_missed(const struct sched_times *times, const struct sched_task *task,
			    const struct kft_event *event)
{
	return event->epoch != task->epoch || is_in_gap(times, task);
}

static bool is_interrupted(const struct sched_task *task, unsigned int level)
{
	return (level < 1 && task->handlers[1]) || (level < 2 && task->handlers[2]);
}

static void move_to(struct sched_task *task, const struct kft_event *event)
{
	task->since_ns = event->ns;
	task->cpu = event->cpu;
	task->epoch = event->epoch;
}

/*
 * A switch is recorded before it is made, so the task can make a few more calls on its way off
 * the CPU.
 */
static bool is_switching(const struct sched_task *task, const struct kft_event *event)
{
	return event->type != KFT_REC_SCHED && event->state & KFT_STATE_IRQS_OFF;
}

/* Counts the time up to @event, which shows that @task is on that event's CPU. */
static void count_on_cpu(struct sched_times *times, struct sched_task *task,
			 const struct kft_event *event)
{
	u64 ns = sub_or_zero(event->ns, task->since_ns);

	if (may_have_missed(times, task, event) || event->cpu != task->cpu ||
	    (task->place != ON_CPU && !is_switching(task, event))) {
		begin_era(times, task);
		task->place = ON_CPU;
		task->has_wake = false;
	}
	for (unsigned int level = 0; level < ARRAY_SIZE(task->irq_ns); level++)
		task->irq_ns[level] += is_interrupted(task, level) ? ns : 0;
	move_to(task, event);
}

/* Code of @level runs, so any handler above it has ended, even if its end was not recorded. */
static void close_handlers(struct sched_times *times, struct sched_task *task, unsigned int level)
{
	while (++level < ARRAY_SIZE(task->handlers)) {
		if (task->handlers[level])
			begin_era(times, task);
		task->handlers[level] = 0;
	}
}

/*
 * A WAKE that comes before a SLEEP either ends that sleep or has prevented an earlier one. It is
 * the latter if another WAKE follows.
 */
static void add_wake(struct sched_task *task, const struct kft_event *event)
{
	if (task->place == ASLEEP && task->has_wake && !task->woke_early)
		return;
	if (!task->wake)
		task->wake = xcalloc(1, sizeof(*task->wake));
	event_keep(task->wake, event);
	task->has_wake = true;
	task->woke_early = task->place != ASLEEP;
}

static void end_sleep(struct sched_times *times, struct sched_task *task, u64 ns, bool is_sure)
{
	struct sleep *sleep = &times->ended;

	*sleep = (struct sleep){
		.task = task->key, .level = !!task->handlers[1], .flags = task->sleep_flags,
		.ns = task->since_ns, .sleeping_ns = ns,
	};
	if (is_sure) {
		sleep->wake = &task->wake->event;
		sleep->sleeping_ns = MIN(ns, sub_or_zero(sleep->wake->ns, sleep->ns));
		sleep->runnable_ns = ns - sleep->sleeping_ns;
	}
	task->sleeping_ns += sleep->sleeping_ns;
	task->runnable_ns += sleep->runnable_ns;
	times->sleep = sleep;
}

static void add_run(struct sched_times *times, struct sched_task *task,
		    const struct kft_event *event)
{
	bool is_sure = !may_have_missed(times, task, event) &&
		       (task->place == PREEMPTED || (task->place == ASLEEP && task->has_wake));
	u64 ns = sub_or_zero(event->ns, task->since_ns);

	if (!is_sure)
		begin_era(times, task);
	if (task->place == ASLEEP)
		end_sleep(times, task, ns, is_sure);
	else
		task->runnable_ns += ns;
	task->place = ON_CPU;
	task->has_wake = false;
	move_to(task, event);
}

static void add_sched(struct sched_times *times, const struct kft_event *event)
{
	struct sched_task *task = task_of(times, sched_event_task(event), event);
	struct kft_sched sched = kft_event_sched(event);

	if (sched.what != KFT_SCHED_WAKE && sched.what != KFT_SCHED_RUN)
		count_on_cpu(times, task, event);
	switch (sched.what) {
	case KFT_SCHED_PREEMPT:
	case KFT_SCHED_SLEEP:
		close_handlers(times, task, 1);
		task->place = sched.what == KFT_SCHED_SLEEP ? ASLEEP : PREEMPTED;
		task->sleep_flags = sched.flags;
		break;
	case KFT_SCHED_WAKE:
		add_wake(task, event);
		break;
	case KFT_SCHED_RUN:
		add_run(times, task, event);
		break;
	case KFT_SCHED_IRQ_ENTER:
		task->handlers[sched.level]++;
		break;
	case KFT_SCHED_IRQ_LEAVE:
		if (task->handlers[sched.level])
			task->handlers[sched.level]--;
		else
			begin_era(times, task);
		break;
	}
}

static void add_gap(struct sched_times *times, const struct kft_event *gap)
{
	u64 *until_ns = map_get(&times->gaps, gap->cpu);

	if (gap->causes && !(gap->causes & ~SPARES_SCHED))
		return;
	if (!until_ns) {
		until_ns = xcalloc(1, sizeof(*until_ns));
		map_put(&times->gaps, gap->cpu, until_ns);
	}
	*until_ns = MAX(*until_ns, gap->until_ns);
	times->gap_until_ns = MAX(times->gap_until_ns, gap->until_ns);
}

void sched_times_add(struct sched_times *times, const struct kft_event *event)
{
	times->sleep = NULL;
	if (event_nests(event) || event->type == KFT_REC_HANDOFF) {
		times->current = task_of(times, event_task(event), event);
		count_on_cpu(times, times->current, event);
		if (event_nests(event))
			close_handlers(times, times->current, kft_event_level(event));
	} else if (event->type == KFT_REC_SCHED) {
		add_sched(times, event);
	} else if (event->type == KFT_REC_LOST) {
		add_gap(times, event);
	}
}

static struct sched_mark mark_of(const struct sched_task *task, unsigned int level)
{
	return (struct sched_mark){
		task->era, level < ARRAY_SIZE(task->irq_ns) ? task->irq_ns[level] : 0,
		task->runnable_ns, task->sleeping_ns,
	};
}

struct sched_mark sched_times_mark(const struct sched_times *times, const struct kft_event *event)
{
	return mark_of(times->current, kft_event_level(event));
}

struct sched_mark sched_times_read(const struct sched_times *times, u32 task, unsigned int level,
				   u64 ns)
{
	const struct sched_task *known = map_get(&times->tasks.by_key, task);
	struct sched_mark mark;

	if (!known || (ns > known->since_ns && (known->place != ON_CPU || is_in_gap(times, known))))
		return (struct sched_mark){ 0 };
	mark = mark_of(known, level);
	if (is_interrupted(known, level))
		mark.irq_ns += sub_or_zero(ns, known->since_ns);
	return mark;
}

/* Sets the running time. A duration is rounded on its own, so the other parts can exceed it. */
static void fill_to(struct time_split *split, u64 ns)
{
	for (int kind = TIME_KINDS - 1; kind > TIME_RUNNING; kind--) {
		split->ns[kind] = MIN(split->ns[kind], ns);
		ns -= split->ns[kind];
	}
	split->ns[TIME_RUNNING] = ns;
}

bool sched_split(const struct sched_mark *from, const struct sched_mark *to, u64 ns,
		 struct time_split *split)
{
	if (!from->era || from->era != to->era)
		return false;
	split->ns[TIME_IRQ] = to->irq_ns - from->irq_ns;
	split->ns[TIME_RUNNABLE] = to->runnable_ns - from->runnable_ns;
	split->ns[TIME_SLEEPING] = to->sleeping_ns - from->sleeping_ns;
	fill_to(split, ns);
	return true;
}

struct time_split split_less(const struct time_split *whole, const struct time_split *part, u64 ns)
{
	struct time_split rest;

	for (int kind = 0; kind < TIME_KINDS; kind++)
		rest.ns[kind] = sub_or_zero(whole->ns[kind], part->ns[kind]);
	fill_to(&rest, ns);
	return rest;
}

void sched_times_free(struct sched_times *times)
{
	forget_until(times, ~0ULL);
	map_clear(&times->gaps, free);
	times->sleep = NULL;
}
