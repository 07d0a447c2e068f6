// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/number.h"
#include "calls/strands.h"

/* How long after a completion the rest of its batch may wake a task; more after a long wait. */
#define BATCH_NS	1000000

static struct context context_of(const struct kft_event *event, unsigned int level)
{
	struct context context = { event->tid, event->pid, event->cpu, level, "" };

	memcpy(context.comm, event->comm, sizeof(context.comm));
	return context;
}

static u32 task_of(const struct strand *strand)
{
	return strand->context.tid ?: ~strand->context.cpu;
}

static struct sched_mark read_clocks(const struct strand *strand, const struct calls *calls, u64 ns)
{
	return sched_times_read(&calls->sched, task_of(strand), strand->context.level, ns);
}

static struct step step_of(const struct strand *strand)
{
	/* If its START was lost, nothing says where it ran. */
	return (struct step){
		.func = strand->func, .context = strand->context, .is_mixed = !strand->begin_ns,
	};
}

/*
 * Adds the time up to @ns that @strand spent on its CPU to @path, and returns the whole split. If
 * there is none, all the time is added as unknown.
 */
static struct time_split add_on_cpu(const struct strand *strand, const struct calls *calls, u64 ns,
				    struct critical_path *path)
{
	struct sched_mark now = read_clocks(strand, calls, ns);
	struct step step = step_of(strand);
	struct time_split split = { 0 };

	ns = sub_or_zero(ns, path->until_ns);
	if (!sched_split(&strand->mark, &now, ns, &split))
		critical_path_add(path, &step, STEP_UNKNOWN, ns);
	critical_path_add(path, &step, TIME_RUNNING, split.ns[TIME_RUNNING]);
	critical_path_add(path, &step, TIME_IRQ, split.ns[TIME_IRQ]);
	return split;
}

void strand_begin(struct strand *strand, const struct calls *calls, const struct kft_event *event)
{
	strand->context = context_of(event, kft_event_level(event));
	strand->mark = read_clocks(strand, calls, event->ns);
	strand->begin_ns = event->ns;
}

void strand_end(struct strand *strand, const struct calls *calls, u64 ns)
{
	strand->running_ns += add_on_cpu(strand, calls, ns, &strand->path).ns[TIME_RUNNING];
	strand->mark = read_clocks(strand, calls, ns);
}

void strand_branch(const struct strand *strand, const struct calls *calls, u64 ns,
		   struct critical_path *path)
{
	critical_path_copy(path, &strand->path);
	add_on_cpu(strand, calls, ns, path);
}

/*
 * A driver may complete a batch of requests first, and only then wake their tasks. The bounds of
 * its interrupt are not recorded, so a wake-up counts as part of it if it comes soon after.
 */
static bool is_in_batch(const struct strand *ended, const struct kft_event *wake)
{
	return ended->link_wait_ns && task_of(ended) == event_task(wake) &&
	       ended->context.level == kft_state_level(wake->state) &&
	       wake->ns - ended->path.until_ns <= MAX(BATCH_NS, ended->link_wait_ns / 4);
}

void strand_wake(struct strand *strand, const struct calls *calls, const struct kft_event *wake,
		 struct strand *waker, const struct strand *ended)
{
	if (waker) {
		waker->has_woken = true;
		strand_branch(waker, calls, wake->ns, &strand->waker);
		strand->waker_end_ns = wake->ns;
	} else if (is_in_batch(ended, wake)) {
		struct step step = step_of(ended);

		critical_path_copy(&strand->waker, &ended->path);
		critical_path_add(&strand->waker, &step,
				  ended->context.level ? TIME_IRQ : TIME_RUNNING,
				  wake->ns - ended->path.until_ns);
		strand->waker_end_ns = ended->path.until_ns;
	}
}

static bool slept_for_own_request(const struct strand *strand, const struct sleep *sleep)
{
	return sleep && sleep->wake && sleep->sleeping_ns &&
	       strand->waker.until_ns == sleep->wake->ns && strand->waker_end_ns >= sleep->ns;
}

/* A worker often preempts the task that has woken it, which then never has to sleep for it. */
static bool was_preempted_by(const struct strand *strand, const struct strand *ended,
			     const struct time_split *split)
{
	u64 off_ns = split->ns[TIME_RUNNABLE];

	return off_ns && ended->running_ns > off_ns / 2 &&
	       ended->context.cpu == strand->context.cpu &&
	       ended->begin_ns >= strand->path.until_ns;
}

void strand_resume(struct strand *strand, const struct calls *calls, const struct kft_event *run,
		   const struct func *where, const struct strand *ended)
{
	struct time_split split = add_on_cpu(strand, calls, run->ns, &strand->path);
	const struct sleep *sleep = calls->sched.sleep;
	struct step step = step_of(strand);

	strand->running_ns += split.ns[TIME_RUNNING];
	step.func = where ?: step.func;
	if (slept_for_own_request(strand, sleep)) {
		critical_path_copy(&strand->path, &strand->waker);
	} else if (!sleep && was_preempted_by(strand, ended, &split)) {
		critical_path_copy(&strand->path, &ended->path);
	} else if (sleep && sleep->wake) {
		struct step asleep = step;

		asleep.has_waker = true;
		asleep.waker = context_of(sleep->wake, kft_state_level(sleep->wake->state));
		critical_path_add(&strand->path, &asleep, TIME_SLEEPING, split.ns[TIME_SLEEPING]);
	}
	critical_path_add(&strand->path, &step, TIME_RUNNABLE,
			  sub_or_zero(run->ns, strand->path.until_ns));
	critical_path_free(&strand->waker);
	strand->context.cpu = run->cpu;
	strand->mark = read_clocks(strand, calls, run->ns);
}

void strand_free(struct strand *strand)
{
	critical_path_free(&strand->path);
	critical_path_free(&strand->waker);
	*strand = (struct strand){ 0 };
}
