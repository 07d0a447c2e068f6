// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "base/number.h"
#include "calls/gpu_time.h"

/* The cause of a running thing that is a kernel. */
#define KERNEL	IDLE_CAUSES

/* A kernel, a copy or a CUDA call, or all the open calls of one traced function. */
struct running {
	const struct range_item *item;
	enum idle_cause cause;
	const struct gpu_device *device;	/* of a kernel or a copy */
	u32 pid;
	u64 start_ns, until_ns;
};

static u64 device_key(const struct gpu_detail *detail)
{
	return detail->profile << 32 | (u32)detail->device;
}

static u64 user_key(const struct gpu_device *device, u32 pid)
{
	return hash_mix((size_t)device, 0) + pid;
}

void gpu_sweep_learn(struct gpu_sweep *sweep, const struct source *source,
		     const struct kft_event *event)
{
	struct gpu_device *device;
	struct gpu_detail detail;

	if (event->type != EVENT_GPU)
		return;
	detail = event_gpu_detail(event);
	device = map_get(&sweep->devices.by_key, device_key(&detail));
	if (!device) {
		device = xcalloc(1, sizeof(*device));
		device->number = detail.device;
		device->profile = &source->imports->profiles[detail.profile];
		ordered_add(&sweep->devices, device_key(&detail), device);
	}
	map_put(&sweep->users, user_key(device, event->pid), device);
}

static void idle_add(struct idle_time *sum, const struct idle_time *more)
{
	sum->ns = add_capped(sum->ns, more->ns);
	sum->unseen_ns = add_capped(sum->unseen_ns, more->unseen_ns);
	for (int cause = 0; cause < IDLE_CAUSES; cause++)
		range_stats_add(&sum->causes[cause], &more->causes[cause]);
}

static void idle_free(struct idle_time *idle)
{
	for (int cause = 0; cause < IDLE_CAUSES; cause++)
		range_stats_free(&idle->causes[cause]);
}

/* Puts @gap among the longest of @time, or frees it. It is left empty. */
static void offer_gap(struct gpu_time *time, struct idle_gap *gap)
{
	size_t at = time->nr_longest;

	while (at && time->longest[at - 1].idle.ns < gap->idle.ns)
		at--;
	if (at == LONGEST_GAPS || !gap->idle.ns) {
		idle_free(&gap->idle);
	} else {
		if (time->nr_longest == LONGEST_GAPS)
			idle_free(&time->longest[--time->nr_longest].idle);
		memmove(time->longest + at + 1, time->longest + at,
			(time->nr_longest++ - at) * sizeof(*gap));
		time->longest[at] = *gap;
	}
	*gap = (struct idle_gap){ 0 };
}

static void end_gap(struct gpu_time *time, struct device_time *device)
{
	device->nr_gaps += !!device->gap.idle.ns;
	if (device->gap.idle.ns)
		idle_add(&device->idle, &device->gap.idle);
	offer_gap(time, &device->gap);
}

static struct device_time *find_device(const struct gpu_time *time, const struct gpu_device *device)
{
	for (size_t i = 0; i < time->nr_devices; i++) {
		if (time->devices[i].device == device)
			return &time->devices[i];
	}
	return NULL;
}

/* Work whose process is unknown belongs to whoever uses its device. */
static bool is_own(const struct gpu_time *time, const struct running *thing)
{
	return (!time->pid || !thing->pid || thing->pid == time->pid) &&
	       (!thing->device || find_device(time, thing->device));
}

static bool explains_idle(const struct gpu_time *time, const struct device_time *device,
			  const struct running *thing)
{
	return thing->cause == IDLE_COPY ? thing->device == device->device :
					   thing->cause != KERNEL && is_own(time, thing);
}

/* Adds the stretch to @stat, unless something else that counts there has run during it too. */
static void add_once(struct range_stat *stat, u64 from_ns, u64 to_ns)
{
	if (stat->until_ns < to_ns)
		range_stat_add(stat, 0, to_ns - from_ns, true);
	stat->until_ns = to_ns;
}

static void add_idle(const struct gpu_sweep *sweep, const struct gpu_time *time,
		     struct device_time *device, u64 from_ns, u64 to_ns)
{
	struct idle_gap *gap = &device->gap;
	bool seen = false;

	if (!gap->idle.ns) {
		gap->device = device->device;
		gap->start_ns = from_ns;
		gap->calls_from_ns = from_ns;
	}
	for (size_t i = 0; i < sweep->nr_running; i++) {
		const struct running *thing = &sweep->running[i];

		if (!explains_idle(time, device, thing))
			continue;
		add_once(range_stat_of(&gap->idle.causes[thing->cause], thing->item), from_ns,
			 to_ns);
		add_once(&gap->idle.causes[thing->cause].sum, from_ns, to_ns);
		if (thing->cause == IDLE_DRIVER)
			gap->calls_from_ns = MIN(gap->calls_from_ns, thing->start_ns);
		seen = true;
	}
	gap->idle.ns += to_ns - from_ns;
	gap->idle.unseen_ns += seen ? 0 : to_ns - from_ns;
}

static struct range_stats *work_of(struct gpu_time *time, const struct running *thing)
{
	if (!thing->device || !is_own(time, thing))
		return NULL;
	return thing->cause == KERNEL ? &time->kernels : &time->copies;
}

/* Adds the time from the sweep's present to @to_ns, in which nothing begins or ends. */
static void add_stretch(const struct gpu_sweep *sweep, struct gpu_time *time, u64 to_ns)
{
	u64 ns = to_ns - sweep->now_ns;
	bool busy = false;

	for (size_t i = 0; i < sweep->nr_running; i++) {
		struct range_stats *work = work_of(time, &sweep->running[i]);

		if (work) {
			range_stat_add(range_stat_of(work, sweep->running[i].item), 0, ns, true);
			range_stat_add(&work->sum, 0, ns, true);
		}
	}
	for (size_t i = 0; i < time->nr_devices; i++) {
		struct device_time *device = &time->devices[i];
		const struct imported_profile *profile = device->device->profile;
		bool inside = profile->may_be_longer && time->start_ns <= profile->span.last_ns;
		u64 first_ns = inside ? sweep->now_ns : MAX(sweep->now_ns, profile->span.first_ns);
		u64 last_ns = inside ? to_ns : MIN(to_ns, profile->span.last_ns);

		if (device->device->busy_until_ns > sweep->now_ns) {
			end_gap(time, device);
			device->busy_ns += ns;
			busy = true;
		} else if (first_ns < last_ns) {
			add_idle(sweep, time, device, first_ns, last_ns);
		}
	}
	time->all_idle_ns += busy ? 0 : ns;
}

static void advance(struct gpu_sweep *sweep, u64 ns)
{
	while (sweep->now_ns < ns) {
		u64 next_ns = ns;
		size_t kept = 0;

		for (size_t i = 0; i < sweep->nr_running; i++) {
			if (sweep->running[i].until_ns <= sweep->now_ns)
				continue;
			next_ns = MIN(next_ns, sweep->running[i].until_ns);
			sweep->running[kept++] = sweep->running[i];
		}
		sweep->nr_running = kept;
		for (struct gpu_time *time = sweep->open; time; time = time->next_open)
			add_stretch(sweep, time, next_ns);
		sweep->now_ns = next_ns;
	}
}

static void count_cause(struct gpu_sweep *sweep, const struct running *thing)
{
	for (struct gpu_time *time = sweep->open; time; time = time->next_open) {
		for (size_t i = 0; i < time->nr_devices; i++) {
			struct device_time *device = &time->devices[i];
			struct range_stats *stats = &device->gap.idle.causes[thing->cause];

			if (device->device->busy_until_ns > sweep->now_ns ||
			    !explains_idle(time, device, thing))
				continue;
			range_stat_of(stats, thing->item)->count++;
			stats->sum.count++;
		}
	}
}

static void count_work(struct gpu_sweep *sweep, const struct running *thing, u64 launch_ns)
{
	bool counted = false;

	for (struct gpu_time *time = sweep->open; time; time = time->next_open) {
		struct range_stats *work = work_of(time, thing);

		if (!work)
			continue;
		range_stats_count(work, thing->item, 0, thing->until_ns - thing->start_ns);
		time->launched_earlier += thing->cause == KERNEL && launch_ns < time->start_ns;
		counted = true;
	}
	sweep->kernels_outside += thing->cause == KERNEL && !counted;
}

static void count_faults(struct gpu_sweep *sweep, const struct kft_event *event)
{
	struct gpu_detail detail = event_gpu_detail(event);
	u64 faults = detail.faults == GPU_UNKNOWN ? 1 : detail.faults;
	const struct running fault = { .pid = event->pid };

	for (struct gpu_time *time = sweep->open; time; time = time->next_open) {
		u64 *count = detail.device == GPU_UNKNOWN ? &time->cpu_faults : &time->gpu_faults;

		if (is_own(time, &fault))
			*count = add_capped(*count, faults);
	}
}

void gpu_sweep_add(struct gpu_sweep *sweep, const struct kft_event *event)
{
	struct running thing = { .cause = IDLE_API, .pid = event->pid, .start_ns = event->ns };

	if (event->type == EVENT_FAULT)
		count_faults(sweep, event);
	if (event->type != EVENT_GPU && event->type != EVENT_API)
		return;
	advance(sweep, event->ns);
	thing.item = range_item_named(&sweep->names, event->text, event->text_size);
	thing.until_ns = event->ns + event->duration_ns;
	if (event->type == EVENT_GPU) {
		struct gpu_detail detail = event_gpu_detail(event);
		struct gpu_device *device = map_get(&sweep->devices.by_key, device_key(&detail));

		if (!device)
			return;
		thing.device = device;
		thing.cause = detail.kind == GPU_KERNEL ? KERNEL : IDLE_COPY;
		if (thing.cause == KERNEL)
			device->busy_until_ns = MAX(device->busy_until_ns, thing.until_ns);
		count_work(sweep, &thing, detail.launch_ns);
	}
	if (thing.cause != KERNEL)
		count_cause(sweep, &thing);
	array_add(sweep->running, sweep->nr_running, thing);
}

void gpu_sweep_enter(struct gpu_sweep *sweep, const struct range_item *func, u64 ns)
{
	if (!sweep->devices.count)
		return;
	advance(sweep, ns);
	array_add(sweep->running, sweep->nr_running, (struct running){
		.item = func, .cause = IDLE_DRIVER, .start_ns = ns, .until_ns = FOR_EVER,
	});
}

void gpu_sweep_leave(struct gpu_sweep *sweep, const struct range_item *func, u64 ns)
{
	advance(sweep, ns);
	for (size_t i = 0; i < sweep->nr_running; i++) {
		if (sweep->running[i].item == func)
			sweep->running[i].until_ns = 0;
	}
}

void gpu_sweep_count(struct gpu_sweep *sweep, const struct range_item *func, u64 ns)
{
	advance(sweep, ns);
	count_cause(sweep, &(struct running){ .item = func, .cause = IDLE_DRIVER });
}

static bool free_device(void *device, void *unused)
{
	free(device);
	return true;
}

void gpu_sweep_free(struct gpu_sweep *sweep)
{
	ordered_sweep(&sweep->devices, free_device, NULL);
	map_clear(&sweep->users, NULL);
	range_items_free(sweep->names);
	free(sweep->running);
}

static int by_number(const void *a, const void *b)
{
	return ascending(((const struct device_time *)a)->device->number,
			 ((const struct device_time *)b)->device->number);
}

static void add_devices(const struct gpu_sweep *sweep, struct gpu_time *time, bool only_current)
{
	for (size_t i = 0; i < sweep->devices.count; i++) {
		const struct gpu_device *device = sweep->devices.items[i].value;
		struct time_span span = device->profile->span;

		if (only_current &&
		    (time->start_ns < span.first_ns || time->start_ns > span.last_ns))
			continue;
		if (!time->pid || map_get(&sweep->users, user_key(device, time->pid)))
			array_add(time->devices, time->nr_devices,
				  (struct device_time){ .device = device, .ranges = 1 });
	}
	array_sort(time->devices, time->nr_devices, by_number);
}

struct gpu_time *gpu_time_begin(struct gpu_sweep *sweep, u32 pid, u64 ns)
{
	struct gpu_time *time;

	if (!sweep->devices.count)
		return NULL;
	advance(sweep, ns);
	time = xcalloc(1, sizeof(*time));
	time->start_ns = ns;
	time->pid = pid;
	/* A process may write one profile after another, and then only the current one counts. */
	add_devices(sweep, time, pid != 0);
	if (!time->nr_devices)
		add_devices(sweep, time, false);
	if (!time->nr_devices) {
		time->pid = 0;
		add_devices(sweep, time, false);
	}
	time->next_open = sweep->open;
	sweep->open = time;
	return time;
}

void gpu_time_end(struct gpu_sweep *sweep, struct gpu_time *time, u64 ns)
{
	struct gpu_time **link = &sweep->open;

	while (*link && *link != time)
		link = &(*link)->next_open;
	if (!*link)
		return;
	advance(sweep, ns);
	*link = time->next_open;
	for (size_t i = 0; i < time->nr_devices; i++)
		end_gap(time, &time->devices[i]);
}

void gpu_time_add(struct gpu_time *sum, struct gpu_time *time, u64 number)
{
	range_stats_add(&sum->kernels, &time->kernels);
	range_stats_add(&sum->copies, &time->copies);
	sum->all_idle_ns = add_capped(sum->all_idle_ns, time->all_idle_ns);
	sum->launched_earlier += time->launched_earlier;
	sum->cpu_faults = add_capped(sum->cpu_faults, time->cpu_faults);
	sum->gpu_faults = add_capped(sum->gpu_faults, time->gpu_faults);
	for (size_t i = 0; i < time->nr_devices; i++) {
		const struct device_time *from = &time->devices[i];
		struct device_time *to;

		if (!find_device(sum, from->device)) {
			array_add(sum->devices, sum->nr_devices,
				  (struct device_time){ .device = from->device });
			array_sort(sum->devices, sum->nr_devices, by_number);
		}
		to = find_device(sum, from->device);
		to->ranges++;
		to->busy_ns = add_capped(to->busy_ns, from->busy_ns);
		to->nr_gaps += from->nr_gaps;
		idle_add(&to->idle, &from->idle);
	}
	for (size_t i = 0; i < time->nr_longest; i++) {
		time->longest[i].iteration = number;
		offer_gap(sum, &time->longest[i]);
	}
	time->nr_longest = 0;
}

void gpu_time_free(struct gpu_time *time)
{
	if (!time)
		return;
	range_stats_free(&time->kernels);
	range_stats_free(&time->copies);
	for (size_t i = 0; i < time->nr_devices; i++)
		idle_free(&time->devices[i].idle);
	for (size_t i = 0; i < time->nr_longest; i++)
		idle_free(&time->longest[i].idle);
	free(time->devices);
	free(time);
}
