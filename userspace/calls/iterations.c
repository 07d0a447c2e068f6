// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/number.h"
#include "calls/iterations.h"
#include "trace/marker.h"

/* Each "kftrace mark" is a process of its own, so all of them count as one thread. */
#define MARK_COMM	"kftrace"
#define MARK_THREAD	(~0ULL)

/* At this many threads the idle ones are forgotten, and if need be those with the oldest ranges. */
#define THREADS_MAX	32768

#define BITMAP_BITS	(8 * sizeof(size_t))

struct thread {
	struct iteration iteration;
	struct thread *next_open;
	bool open, wanted;
	u64 number;		/* the number of its latest range */
	u64 outer;		/* open ranges in which another has begun */
};

struct pass {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct iterations *iterations;
	u64 nr_calls, nr_ranges;
	u64 imported_ns;	/* the time of the latest event of a profile */
	struct range_item any;	/* stands for all functions together */
	struct ordered_map threads;
	u64 oldest_kept;	/* for a sweep: the number of the oldest range that stays open */
	struct thread *open;
};

struct open_call {
	u64 number;
	struct range_item *item;	/* its function, if its time counts */
	bool covered;			/* its time, or that of a call around it, counts */
};

static struct open_call *open_of(struct call *call)
{
	return (struct open_call *)call->data;
}

static void iteration_clear(struct iterations *iterations, struct iteration *iteration)
{
	gpu_time_end(&iterations->sweep, iteration->gpu, 0);
	gpu_time_free(iteration->gpu);
	range_stats_free(&iteration->spans);
	range_stats_free(&iteration->funcs);
	*iteration = (struct iteration){ 0 };
}

static struct range_item *func_item(struct pass *pass, const struct kft_event *entry)
{
	struct iterations *iterations = pass->iterations;
	struct func *func = funcs_of_event(&iterations->funcs, pass->calls.ahead.source, entry);
	struct range_item *item = map_get(&iterations->by_func, func->index);

	if (!item) {
		item = xcalloc(1, sizeof(*item));
		item->func = func;
		map_put(&iterations->by_func, func->index, item);
	}
	return item;
}

static const struct range_item *name_item(struct iterations *iterations,
					  const struct marker *marker)
{
	return range_item_named(&iterations->by_name, marker->name, marker->name_size);
}

static u64 now_ns(const struct pass *pass)
{
	return MAX(pass->calls.now_ns, pass->imported_ns);
}

/* Returns for how much of @iteration so far @item has been running without a break. */
static u64 running_ns(const struct pass *pass, const struct range_item *item,
		      const struct iteration *iteration)
{
	return sub_or_zero(now_ns(pass), MAX(item->since_ns, iteration->begin.ns));
}

/* Counts a call in every open range. Its time is added when the last call of @item has ended. */
static void count_call(struct pass *pass, const struct range_item *item, bool timed)
{
	struct thread *thread;

	for (thread = pass->open; thread; thread = thread->next_open) {
		struct iteration *iteration = &thread->iteration;
		u64 own_ns = timed && !item->open ? running_ns(pass, item, iteration) : 0;
		u64 any_ns = timed && !pass->any.open ? running_ns(pass, &pass->any, iteration) : 0;

		range_stat_add(range_stat_of(&iteration->funcs, item), 1, own_ns, timed);
		range_stat_add(&iteration->funcs.sum, 1, any_ns, timed);
	}
}

static void count_running(struct pass *pass, struct iteration *iteration)
{
	const struct iterations *iterations = pass->iterations;
	size_t i;

	if (!pass->any.open)
		return;
	range_stat_add(&iteration->funcs.sum, pass->any.open,
		       running_ns(pass, &pass->any, iteration), true);
	for (i = 0; i < iterations->funcs.count; i++) {
		const struct range_item *item = map_get(&iterations->by_func, i);

		if (item && item->open)
			range_stat_add(range_stat_of(&iteration->funcs, item), item->open,
				       running_ns(pass, item, iteration), true);
	}
}

static u64 thread_key(const struct kft_event *event)
{
	return strcmp(event->comm, MARK_COMM) ? (u64)event->pid << 32 | event->tid : MARK_THREAD;
}

static void drop_range(struct pass *pass, struct thread *thread)
{
	struct thread **link = &pass->open;

	while (*link != thread)
		link = &(*link)->next_open;
	*link = thread->next_open;
	thread->open = false;
	iteration_clear(pass->iterations, &thread->iteration);
}

/* Forgets the threads that are in no range, and if that is not enough the longest in one. */
static bool in_range(const struct thread *thread)
{
	return thread && (thread->open || thread->outer);
}

static bool drop_if_idle(void *value, void *pass)
{
	struct thread *thread = value;

	if (in_range(thread) && thread->number >= ((struct pass *)pass)->oldest_kept)
		return false;
	iteration_clear(((struct pass *)pass)->iterations, &thread->iteration);
	free(thread);
	return true;
}

/* Forgets the threads that are in no range, and also those whose range is older than @oldest. */
static void sweep_threads(struct pass *pass, u64 oldest)
{
	for (struct thread **link = &pass->open; *link;) {
		if ((*link)->number < oldest)
			*link = (*link)->next_open;
		else
			link = &(*link)->next_open;
	}
	pass->oldest_kept = oldest;
	ordered_sweep(&pass->threads, drop_if_idle, pass);
}

static struct thread *thread_of(const struct pass *pass, const struct kft_event *event)
{
	return map_get(&pass->threads.by_key, thread_key(event));
}

static void begin_range(struct pass *pass, const struct kft_event *event, const char *step)
{
	struct thread *thread = thread_of(pass, event);

	if (!thread) {
		if (pass->threads.count == THREADS_MAX) {
			sweep_threads(pass, 0);
			if (pass->threads.count > THREADS_MAX / 4 * 3)
				sweep_threads(pass, pass->nr_ranges - THREADS_MAX / 2);
		}
		thread = xcalloc(1, sizeof(*thread));
		ordered_add(&pass->threads, thread_key(event), thread);
	}
	if (thread->open) {
		thread->outer++;
		drop_range(pass, thread);
	}
	pass->iterations->unclosed++;
	thread->iteration.begin = *event;
	thread->iteration.begin.text = NULL;
	memcpy(thread->iteration.step, step, strlen(step) + 1);
	thread->iteration.gpu = gpu_time_begin(&pass->iterations->sweep, event->pid, event->ns);
	thread->number = pass->nr_ranges++;
	thread->wanted = selection_has(pass->iterations->ranges, pass->calls.ahead.source, event,
				       NULL);
	thread->open = true;
	thread->next_open = pass->open;
	pass->open = thread;
}

static void add_to_sum(struct iterations *iterations, struct iteration *iteration)
{
	if (!iterations->complete++ || iteration->total_ns < iterations->shortest_ns)
		iterations->shortest_ns = iteration->total_ns;
	iterations->longest_ns = MAX(iterations->longest_ns, iteration->total_ns);
	iterations->sum.total_ns = add_capped(iterations->sum.total_ns, iteration->total_ns);
	range_stats_add(&iterations->sum.spans, &iteration->spans);
	range_stats_add(&iterations->sum.funcs, &iteration->funcs);
	if (iteration->gpu && !iterations->sum.gpu)
		iterations->sum.gpu = xcalloc(1, sizeof(*iteration->gpu));
	if (iteration->gpu)
		gpu_time_add(iterations->sum.gpu, iteration->gpu, iterations->count);
}

/* Whether @span holds all of @iteration, or with @partly any of it. */
static bool covers(struct time_span span, const struct iteration *iteration, bool partly)
{
	u64 first_ns = iteration->begin.ns, last_ns = first_ns + iteration->total_ns;

	return span.first_ns <= (partly ? last_ns : first_ns) &&
	       span.last_ns >= (partly ? first_ns : last_ns);
}

static bool is_covered(const struct imports *imports, const struct iteration *iteration)
{
	for (size_t i = 0; iteration->gpu && i < iteration->gpu->nr_devices; i++) {
		const struct imported_profile *profile = iteration->gpu->devices[i].device->profile;

		if (!covers(profile->span, iteration, profile->may_be_longer))
			return false;
	}
	return !imports || !imports->recording || covers(imports->recorded, iteration, false);
}

/* Whether @end is that of a profile's range which overlaps the thread's latest. */
static bool ends_another(const struct thread *thread, const struct kft_event *end)
{
	const struct kft_event *begin = &thread->iteration.begin;

	return thread->outer && event_is_imported(begin) && event_is_imported(end) &&
	       begin->count != end->count;
}

static void end_range(struct pass *pass, const struct kft_event *event)
{
	struct thread *thread = thread_of(pass, event);
	struct iterations *iterations = pass->iterations;
	struct iteration *iteration;

	if (!in_range(thread)) {
		iterations->unopened++;
		return;
	}
	iterations->unclosed--;
	if (!thread->open || ends_another(thread, event)) {
		thread->outer--;
		iterations->enclosing++;
		return;
	}
	iteration = &thread->iteration;
	if (thread->wanted &&
	    selection_has(iterations->ranges, pass->calls.ahead.source, event, NULL)) {
		count_running(pass, iteration);
		iteration->total_ns = sub_or_zero(event->ns, iteration->begin.ns);
		iteration->incomplete |= pass->calls.gaps.until_ns > iteration->begin.ns;
		iteration->uncovered = !is_covered(pass->calls.ahead.source->imports, iteration);
		gpu_time_end(&iterations->sweep, iteration->gpu, event->ns);
		iterations->count++;
		iterations->each(iterations, iteration);
		if (!iteration->incomplete && !iteration->uncovered)
			add_to_sum(iterations, iteration);
		iterations->uncovered += iteration->uncovered && !iteration->incomplete;
	} else {
		iterations->unselected++;
	}
	drop_range(pass, thread);
}

/* Returns the thread whose range gets a span: its own, or else the only one open in its process. */
static struct thread *owner_of_span(struct pass *pass, const struct kft_event *event)
{
	struct thread *thread = thread_of(pass, event), *owner = NULL;

	if (thread && thread->open)
		return thread;
	for (thread = pass->open; thread; thread = thread->next_open) {
		const struct kft_event *begin = &thread->iteration.begin;

		if (begin->pid != event->pid && thread_key(event) != MARK_THREAD &&
		    thread_key(begin) != MARK_THREAD)
			continue;
		if (owner) {
			pass->iterations->ambiguous_spans++;
			return NULL;
		}
		owner = thread;
	}
	pass->iterations->stray_spans += !owner;
	return owner;
}

/* Whether @marker has the wanted name. If that has a step's number, it is put in @step. */
static bool is_named(const char *name, const struct marker *marker, char *step, size_t step_size)
{
	size_t size = strlen(name);

	if (marker->name_size < size || marker->name_size - size >= step_size ||
	    memcmp(marker->name, name, size))
		return false;
	*(char *)mempcpy(step, marker->name + size, marker->name_size - size) = 0;
	return marker->name_size == size || (!strcmp(name, PROFILER_STEP) && *step == '#' &&
					     parse_number(step + 1, 10, &(u64){ 0 }));
}

static void add_marker(struct pass *pass, const struct kft_event *event)
{
	struct marker marker = marker_parse(event->text, event->text_size);
	struct iterations *iterations = pass->iterations;
	char step[sizeof(iterations->sum.step)];
	bool named = is_named(iterations->name, &marker, step, sizeof(step));

	/* A profile has the kernels' own times, which the program's spans would repeat. */
	if (marker.kind == MARKER_SPAN && iterations->sweep.devices.count) {
		iterations->profiled_spans++;
	} else if (marker.kind == MARKER_SPAN) {
		struct thread *owner = owner_of_span(pass, event);

		if (owner)
			range_stats_count(&owner->iteration.spans, name_item(iterations, &marker),
					  marker.duration_ns, marker.duration_ns);
	} else if (marker.kind == MARKER_BEGIN && named) {
		begin_range(pass, event, step);
	} else if (marker.kind == MARKER_END && named) {
		end_range(pass, event);
	} else if (marker.kind == MARKER_BEGIN && !iterations->other.name) {
		iterations->other = *name_item(iterations, &marker);
	}
}

static void on_other(struct calls *calls, const struct kft_event *event)
{
	struct pass *pass = (struct pass *)calls;
	struct thread *thread;

	if (event_is_imported(event)) {
		pass->imported_ns = event->ns;
		gpu_sweep_add(&pass->iterations->sweep, event);
	}
	if (event->type == KFT_REC_MARKER)
		add_marker(pass, event);
	if (event->type == KFT_REC_ENTRY && calls->selected) {
		gpu_sweep_count(&pass->iterations->sweep, func_item(pass, event), event->ns);
		count_call(pass, func_item(pass, event), false);
	}
	if (event->type != KFT_REC_LOST)
		return;
	for (thread = pass->open; thread; thread = thread->next_open)
		thread->iteration.incomplete = true;
}

static size_t unreturned_near(const struct iterations *iterations, u64 number)
{
	return (size_t)map_get(&iterations->unreturned, number / BITMAP_BITS);
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct pass *pass = (struct pass *)calls;
	const struct kft_event *entry = &call->entry.event;
	struct open_call *open = open_of(call);
	u64 number = pass->nr_calls++;
	bool unreturned = unreturned_near(pass->iterations, number) >> number % BITMAP_BITS & 1;

	/* The time of a counted call includes all calls inside it, so those are not counted. */
	open->covered = call->below && open_of(call->below)->covered;
	if (!call->selected || open->covered)
		return;
	gpu_sweep_count(&pass->iterations->sweep, func_item(pass, entry), entry->ns);
	if (unreturned || !(entry->call & KFT_CALL_RETURNS)) {
		calls->losses.unreturned += !(entry->call & KFT_CALL_INFERRED);
		count_call(pass, func_item(pass, entry), false);
		return;
	}
	open->covered = true;
	open->item = func_item(pass, entry);
	if (!open->item->open++) {
		open->item->since_ns = entry->ns;
		gpu_sweep_enter(&pass->iterations->sweep, open->item, entry->ns);
	}
	if (!pass->any.open++)
		pass->any.since_ns = entry->ns;
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct range_item *item = open_of(call)->item;
	struct pass *pass = (struct pass *)calls;

	if (!item)
		return;
	if (!--item->open)
		gpu_sweep_leave(&pass->iterations->sweep, item, now_ns(pass));
	pass->any.open--;
	count_call(pass, item, true);
}

static void on_orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	calls->losses.orphans++;
}

static void number_call(struct calls *calls, struct track *track, struct call *call)
{
	open_of(call)->number = ((struct pass *)calls)->nr_calls++;
}

static void note_unreturned(struct calls *calls, struct track *track, struct call *call,
			    enum call_end how, const struct kft_event *exit)
{
	struct iterations *iterations = ((struct pass *)calls)->iterations;
	u64 number = open_of(call)->number;

	if (!exit && (call->entry.event.call & KFT_CALL_RETURNS))
		map_put(&iterations->unreturned, number / BITMAP_BITS,
			(void *)(unreturned_near(iterations, number) |
				 (size_t)1 << number % BITMAP_BITS));
}

/* Finds the calls that never return. Otherwise they would seem to run through all later ranges. */
static void find_unreturned(struct iterations *iterations, struct source *source)
{
	static const struct calls_ops ops = {
		.call_size = sizeof(struct open_call), .begin = number_call, .end = note_unreturned,
	};
	struct pass pass = { { .ops = &ops, .ahead.source = source }, .iterations = iterations };
	const struct kft_event *event;

	while ((event = calls_next(&pass.calls))) {
		/* List every function now, since a label depends on which names are shared. */
		if (event_is_entry(event))
			func_item(&pass, event);
		gpu_sweep_learn(&iterations->sweep, source, event);
	}
	calls_finish(&pass.calls);
	funcs_end_source(&iterations->funcs);
}

void iterations_read(struct iterations *iterations, struct source *source, struct source *again)
{
	static const struct calls_ops ops = {
		.call_size = sizeof(struct open_call),
		.begin = on_begin, .end = on_end, .orphan = on_orphan, .other = on_other,
	};
	struct pass pass = {
		.calls = { .ops = &ops, .ahead.source = again, .selection = iterations->calls },
		.iterations = iterations,
	};

	find_unreturned(iterations, source);
	calls_read(&pass.calls);
	iterations->losses = pass.calls.losses;
	sweep_threads(&pass, pass.nr_ranges);
}

void iterations_free(struct iterations *iterations)
{
	iteration_clear(iterations, &iterations->sum);
	gpu_sweep_free(&iterations->sweep);
	map_clear(&iterations->unreturned, NULL);
	map_clear(&iterations->by_func, free);
	range_items_free(iterations->by_name);
	funcs_free(&iterations->funcs);
}
