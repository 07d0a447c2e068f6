// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>

#include "base/headroom.h"
#include "base/threads.h"
#include "perf_counts.h"
#include "ring/record.h"

#define OPEN_MAX	64
#define MIN_BUCKET_BITS	8
#define MAX_BUCKET_BITS	12

/* An interrupt's calls end before those that it interrupted, so all levels share one stack. */
struct open_call {
	u64 ticks;
	u16 depth;
	u8 level;
	u8 known;		/* a bit for each counter that has counted ever since */
};

/* Only its own task changes a tally, or the CPU that is switching to it, with interrupts off. */
struct tally {
	u64 away[KFT_COUNTERS_MAX];	/* the CPU's count less the task's */
	u64 left[KFT_COUNTERS_MAX];	/* the CPU's count when the task last left it */
	u32 generation;			/* of that CPU */
	u8 left_known;
	u8 left_open;			/* what @nr_open was then */
	u8 nr_open;
	struct open_call open[OPEN_MAX];
	u64 starts[];			/* the task's counts at each of @open */
};

struct reading {
	u64 of[KFT_COUNTERS_MAX];
	u32 generation;
	u8 known;
};

struct kft_perf_set __rcu *kft_perf_set;

int kft_perf_set_alloc(struct kft_perf_set *set)
{
	unsigned int bits = order_base_2(kft_thread_count()), i;
	size_t size;

	bits = clamp_t(unsigned int, bits, MIN_BUCKET_BITS, MAX_BUCKET_BITS);
	set->record_size = sizeof(struct kft_record);
	for (i = 0; i < set->count; i++)
		set->record_size += sizeof(u64) + kft_text_size(strlen(set->counters[i].name));
	set->tally_size = sizeof(struct tally) + OPEN_MAX * set->count * sizeof(u64);
	size = set->tally_size * KFT_BUCKET_WORDS << bits;
	set->tallies = kft_has_headroom(size) ? kvzalloc(size, GFP_KERNEL) : NULL;
	set->cpus = alloc_percpu_gfp(struct kft_perf_cpu, GFP_KERNEL | __GFP_NOWARN);
	return set->tallies && set->cpus ? kft_taskmap_init(&set->tasks, bits) : -ENOMEM;
}

void kft_perf_set_free(struct kft_perf_set *set)
{
	kft_taskmap_free(&set->tasks);
	free_percpu(set->cpus);
	kvfree(set->tallies);
}

#ifdef CONFIG_PERF_EVENTS

/* A pinned event that has once lost its place in the PMU never gets it back. */
bool kft_perf_is_counting(const struct perf_event *event, int cpu)
{
	return event && READ_ONCE(event->oncpu) == cpu &&
	       READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE;
}

/*
 * This stands in for perf_event_read_local(), which is not exported. Its other checks hold for
 * every event of ours. A traced call can also come from the PMU's driver or from idle code,
 * while the counter is stopped and its register does not hold the count.
 */
static bool read_event(struct perf_event *event, u64 *count)
{
	if (!kft_perf_is_counting(event, raw_smp_processor_id()) ||
	    event->hw.state & PERF_HES_STOPPED)
		return false;
	event->pmu->read(event);
	*count = local64_read(&event->count);
	return true;
}

#else

static bool read_event(struct perf_event *event, u64 *count)
{
	return false;
}

#endif

/* Interrupts must be off, which keeps perf from moving the events. */
static void read_counters(const struct kft_perf_set *set, struct reading *now)
{
	struct kft_perf_cpu *cpu = raw_cpu_ptr(set->cpus);
	u32 outer = kft_recursion_block_irqs_off();
	unsigned int count = rcu_is_watching() ? set->count : 0, i;

	*now = (struct reading){};
	for (i = 0; i < count; i++)
		/* Pairs with open_on(): a new event comes with a new generation. */
		if (read_event(smp_load_acquire(&cpu->events[i]), &now->of[i]))
			now->known |= BIT(i);
	now->generation = READ_ONCE(cpu->generation);
	kft_recursion_unblock(outer);
}

static struct tally *tally_at(const struct kft_perf_set *set, int number)
{
	return set->tallies + number * set->tally_size;
}

/* Gives up the counters outside @known, for the open calls from @first on. */
static void keep_only(struct tally *tally, unsigned int first, u8 known)
{
	while (known != U8_MAX && first < tally->nr_open)
		tally->open[first++].known &= known;
}

/* Reads the counters for the running task, whose @tally it is. */
static void read_for(const struct kft_perf_set *set, struct tally *tally, struct reading *now)
{
	read_counters(set, now);
	if (unlikely(now->generation != tally->generation))
		keep_only(tally, 0, 0);
	tally->generation = now->generation;
}

static u8 level_in(u32 nesting)
{
	return (nesting >> 16 & KFT_CALL_LEVEL) >> KFT_CALL_LEVEL_SHIFT;
}

/* Drops the calls that ended unseen before this one, and what interrupted them. */
static void drop_ended(struct tally *tally, u32 nesting)
{
	unsigned int i = tally->nr_open;

	while (i--) {
		if (tally->open[i].level != level_in(nesting))
			continue;
		if (tally->open[i].depth < (u16)nesting)
			break;
		tally->nr_open = i;
	}
}

static void push(const struct kft_perf_set *set, struct tally *tally, u32 nesting, u64 ticks)
{
	struct reading now;
	unsigned int i;

	drop_ended(tally, nesting);
	if (tally->nr_open == OPEN_MAX)
		return;
	read_for(set, tally, &now);
	for (i = 0; i < set->count; i++)
		tally->starts[tally->nr_open * set->count + i] = now.of[i] - tally->away[i];
	tally->open[tally->nr_open++] = (struct open_call){
		.ticks = ticks, .depth = nesting, .level = level_in(nesting), .known = now.known,
	};
}

/* An NMI never gets here, since the returns of its calls are not hooked. */
void kft_perf_call(u32 nesting, u64 ticks)
{
	struct kft_perf_set *set = rcu_dereference_raw(kft_perf_set);
	unsigned long flags;
	int number;

	if (!set || !(nesting >> 16 & KFT_CALL_RETURNS))
		return;
	raw_local_irq_save(flags);
	number = kft_taskmap_find(&set->tasks, (unsigned long)current);
	if (number < 0)
		number = kft_taskmap_add(&set->tasks, (unsigned long)current);
	if (number >= 0)
		push(set, tally_at(set, number), nesting, ticks);
	raw_local_irq_restore(flags);
}

static void pop(struct tally *tally, const struct kft_return_data *data,
		struct kft_perf_counts *counts)
{
	const struct kft_perf_set *set = counts->set;
	const struct open_call *open;
	int at = tally->nr_open;
	struct reading now;
	unsigned int i;

	do {
		if (--at < 0)
			return;
		open = &tally->open[at];
	} while (open->ticks != data->ticks || open->depth != (u16)data->nesting ||
		 open->level != level_in(data->nesting));
	read_for(set, tally, &now);
	for (i = 0; i < set->count; i++)
		if (open->known & now.known & BIT(i))
			counts->of[i] = now.of[i] - tally->away[i] -
					tally->starts[at * set->count + i];
	tally->nr_open = at;
}

static void release(struct kft_perf_set *set, int number)
{
	tally_at(set, number)->nr_open = 0;
	tally_at(set, number)->left_open = 0;
	kft_taskmap_remove(&set->tasks, number);
}

u32 kft_perf_return(const struct kft_return_data *data, struct kft_perf_counts *counts)
{
	struct kft_perf_set *set = rcu_dereference_raw(kft_perf_set);
	unsigned long flags;
	unsigned int i;
	int number;

	if (!set)
		return 0;
	counts->set = set;
	for (i = 0; i < KFT_COUNTERS_MAX; i++)
		counts->of[i] = KFT_COUNT_UNKNOWN;
	raw_local_irq_save(flags);
	number = kft_taskmap_find(&set->tasks, (unsigned long)current);
	if (number >= 0) {
		pop(tally_at(set, number), data, counts);
		if (!tally_at(set, number)->nr_open)
			release(set, number);
	}
	raw_local_irq_restore(flags);
	return set->record_size;
}

void kft_perf_put(u32 *at, const struct kft_perf_counts *counts)
{
	const struct kft_perf_set *set = counts->set;
	unsigned int i;

	*at++ = kft_first_word(KFT_REC_COUNTERS, set->record_size, 0);
	for (i = 0; i < set->count; i++)
		at = kft_put_text(kft_put64(at, counts->of[i]), set->counters[i].name,
				  strlen(set->counters[i].name));
}

static void switch_out(struct tally *tally, const struct reading *now)
{
	memcpy(tally->left, now->of, sizeof(tally->left));
	tally->left_known = now->generation == tally->generation ? now->known : 0;
	tally->left_open = tally->nr_open;
}

static void switch_in(const struct kft_perf_set *set, struct tally *tally,
		      const struct reading *now)
{
	unsigned int i;

	for (i = 0; i < set->count; i++)
		tally->away[i] += now->of[i] - tally->left[i];
	keep_only(tally, 0, (tally->left_known & now->known) | U8_MAX << set->count);
	/* The task ran on after the tracepoint, so a call that it began then has no true start. */
	keep_only(tally, tally->left_open, 0);
	tally->generation = now->generation;
}

static noinline void switch_tallies(struct kft_perf_set *set, int out, int in, bool is_dead)
{
	struct kft_writer writer = {};
	struct reading now = {};

	/* Only a writer can keep the PMU's functions from being traced. */
	if (!(kft_slow_flags() & BIT(KFT_SLOW_RESIZE)) && kft_enter_outermost(&writer, 1)) {
		read_counters(set, &now);
		kft_leave(&writer);
	}
	if (out >= 0 && is_dead)
		release(set, out);
	else if (out >= 0)
		switch_out(tally_at(set, out), &now);
	if (in >= 0)
		switch_in(set, tally_at(set, in), &now);
}

void kft_perf_switch(struct task_struct *prev, struct task_struct *next)
{
	struct kft_perf_set *set = rcu_dereference_raw(kft_perf_set);
	int out, in;

	if (!set)
		return;
	out = kft_taskmap_find(&set->tasks, (unsigned long)prev);
	in = kft_taskmap_find(&set->tasks, (unsigned long)next);
	if (out >= 0 || in >= 0)
		switch_tallies(set, out, in, prev->exit_state);
}
