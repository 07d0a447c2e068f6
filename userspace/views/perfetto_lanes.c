// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "views/event_format.h"
#include "views/perfetto_lanes.h"

/* Invented pids and tids start here, above any that a kernel gives out. */
#define FIRST_MADE_UP	10000000

/* A sweep comes after LANES_NEW new lanes, and keeps those of the last LANES_RECENT events. */
#define LANES_NEW	32768
#define LANES_RECENT	16384

/* How many of a lane's extra rows are tried for a slice. */
#define OVERLAPS_MAX	64

/* Keys of lanes and processes that are no task's. */
#define GAPS_KEY	(~0ULL)
#define UNKNOWN_KEY	(~1ULL)
#define GPU_KEY		(1ULL << 63)

struct lane_process {
	u64 key;
	u32 id;			/* its "pid" in the output */
	u32 pid;
	u32 main_id;		/* the id of its main thread, or else of the first one seen */
	char comm[KFT_COMM_LEN];	/* the latest name of that thread */
	char *label;		/* its name, unless it is a task's */
	u32 nr_lanes;
	bool used, named;
};

/*
 * Importers assume one machine and take 0 for no task, so 0 and all ids of later files are
 * replaced.
 */
static u32 number_for(struct perfetto *timeline, u32 real)
{
	if (!timeline->sources && real && real < FIRST_MADE_UP)
		return real;
	return FIRST_MADE_UP + timeline->made_up++;
}

static struct lane_process *process_of(struct lanes *lanes, u64 key, u32 pid)
{
	struct lane_process *process = map_get(&lanes->processes, key);

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->key = key;
		process->id = number_for(lanes->timeline, pid);
		process->pid = pid;
		memcpy(process->comm, UNKNOWN_COMM, sizeof(UNKNOWN_COMM));
		map_put(&lanes->processes, key, process);
	}
	return process;
}

/* @tid is 0 unless the lane is that of a thread outside interrupts. */
static struct lane *new_lane(struct lanes *lanes, struct lane_process *process, u32 tid)
{
	struct lane *lane = xcalloc(1, sizeof(*lane));

	lane->process = process;
	lane->row.pid = process->id;
	/* Importers recognise a main thread by its having the id of its process. */
	lane->row.tid = tid && tid == process->pid ? process->id : number_for(lanes->timeline, tid);
	process->nr_lanes++;
	return lane;
}

struct row lanes_use(struct lanes *lanes, struct lane *lane)
{
	if (!lane->used && lanes->timeline->format->add_row)
		lanes->timeline->format->add_row(lanes->timeline, lane->row);
	lane->used = true;
	lane->process->used = true;
	return lane->row;
}

struct json *lanes_open(struct lanes *lanes, struct lane *lane, struct item *item)
{
	item->row = lanes_use(lanes, lane);
	item->ns = lanes_time(lanes, item->ns);
	item->end_ns = lanes_time(lanes, item->end_ns);
	lanes->timeline->ranges += item->shape == SHAPE_RANGE;
	return lanes->timeline->format->open(lanes->timeline, item);
}

void lanes_write(struct lanes *lanes, struct lane *lane, struct item *item)
{
	lanes_open(lanes, lane, item);
	lanes_close(lanes, item);
}

static char *process_name(const struct lanes *lanes, const struct lane_process *process)
{
	const char *host = lanes->source->info.machine.nodename, *colon = *host ? ": " : "";

	if (process->label)
		return xasprintf("%s%s%s", host, colon, process->label);
	return xasprintf("%s%s%s-%u", host, colon, process->comm, process->pid);
}

static char *lane_name(const struct lane *lane)
{
	static const char *const levels[] = { "", " (softirq)", " (irq)", " (NMI)" };

	if (lane->label)
		return xstrdup(lane->label);
	if (!lane->tid)
		return xasprintf("%s CPU %u%s", lane->comm, lane->cpu, levels[lane->level]);
	return xasprintf("%s-%u%s", lane->comm, lane->tid, levels[lane->level]);
}

static void name_process(struct lanes *lanes, const struct lane *lane)
{
	if (lane->process->used && !lane->process->named) {
		char *name __free(free) = process_name(lanes, lane->process);

		lanes->timeline->format->name(lanes->timeline, lane->row, true, name);
	}
	lane->process->named = true;
}

/* Names and frees a lane without its extra rows. It is called @name, followed by @suffix. */
static void drop_row(struct lanes *lanes, struct lane *lane, const char *name, const char *suffix)
{
	if (lane->used) {
		char *whole __free(free) = xasprintf("%s%s", name, suffix);

		lanes->timeline->format->name(lanes->timeline, lane->row, false, whole);
	}
	if (!--lane->process->nr_lanes) {
		name_process(lanes, lane);
		free(lane->process->label);
		free(lane->process);
	}
	free(lane->label);
	free(lane);
}

static void drop_overlaps(struct lanes *lanes, struct lane *lane, const char *name)
{
	for (struct lane *extra; (extra = lane->overlaps);) {
		lane->overlaps = extra->overlaps;
		drop_row(lanes, extra, name, " (overlapping)");
	}
}

static void drop_lane(struct lanes *lanes, struct lane *lane)
{
	static const char *const suffixes[NR_SIDES] = { " (state)", " (ranges)" };

	char *name __free(free) = lane_name(lane);

	drop_overlaps(lanes, lane, name);
	for (int side = 0; side < NR_SIDES; side++) {
		if (lane->sides[side])
			drop_row(lanes, lane->sides[side], name, suffixes[side]);
	}
	drop_row(lanes, lane, name, "");
}

/* Writes out and frees a thread's lane that has been quiet, so that memory stays bounded. */
static bool drop_if_idle(void *value, void *context)
{
	struct lanes *lanes = context;
	struct lane *lane = value;

	if (lane->users || lanes->clock - lane->seen < LANES_RECENT) {
		map_put(&lanes->processes, lane->process->key, lane->process);
		return false;
	}
	drop_lane(lanes, lane);
	return true;
}

static struct lane *add_lane(struct lanes *lanes, u64 key, u64 process_key, u32 pid, u32 tid)
{
	struct lane *lane;

	if (lanes->nr_new++ == LANES_NEW) {
		map_clear(&lanes->processes, NULL);
		ordered_sweep(&lanes->all, drop_if_idle, lanes);
		lanes->nr_new = 1;
	}
	lane = new_lane(lanes, process_of(lanes, process_key, pid), tid);
	ordered_add(&lanes->all, key, lane);
	return lane;
}

static struct lane *add_task_lane(struct lanes *lanes, u64 key, const struct kft_event *event,
				  unsigned int level)
{
	bool lacks_pid = event_is_imported(event) && !event->pid;
	struct lane *lane = add_lane(lanes, key, lacks_pid ? UNKNOWN_KEY : event->pid, event->pid,
				     level ? 0 : event->tid);

	lane->tid = event->tid;
	lane->level = level;
	if (event_is_imported(event) && !event->tid)
		lane->label = xstrdup("unknown thread");
	else if (!lane->process->main_id || lane->row.tid == lane->row.pid)
		lane->process->main_id = lane->row.tid;
	if (lacks_pid && !lane->process->label)
		lane->process->label = xstrdup("unknown process");
	return lane;
}

static struct lane *gaps_lane(struct lanes *lanes)
{
	struct lane *lane = map_get(&lanes->all.by_key, GAPS_KEY);

	if (!lane) {
		lane = add_lane(lanes, GAPS_KEY, GAPS_KEY, 0, 0);
		lane->label = xstrdup("lost events");
		lane->process->label = xstrdup(lane->label);
		lane->users++;
	}
	return lane;
}

struct lane *lanes_get(struct lanes *lanes, const struct kft_event *event)
{
	bool has_level = event_nests(event) || event->type == KFT_REC_HANDOFF;
	unsigned int level = has_level ? kft_event_level(event) : event_context(event);
	u64 key = (u64)event->pid << 34 | event_track(event) | level;
	struct lane *lane;

	if (event->type == KFT_REC_LOST)
		return gaps_lane(lanes);
	lane = map_get(&lanes->all.by_key, key) ?: add_task_lane(lanes, key, event, level);
	lane->seen = lanes->clock++;
	if (event_is_imported(event) &&
	    (!event->tid || (*lane->comm && !strcmp(event->comm, UNKNOWN_COMM))))
		return lane;
	lane->cpu = event->cpu;
	memcpy(lane->comm, task_name(event), strlen(task_name(event)) + 1);
	if (lane->row.tid == lane->process->main_id)
		memcpy(lane->process->comm, lane->comm, sizeof(lane->comm));
	return lane;
}

static char *numbered(const char *word, u64 number)
{
	return number == GPU_UNKNOWN ? xstrdup(word) : xasprintf("%s %llu", word, number);
}

struct lane *lanes_get_gpu(struct lanes *lanes, const struct kft_event *event)
{
	struct gpu_detail detail = event_gpu_detail(event);
	u64 device = GPU_KEY | hash_mix(0, detail.device);
	u64 key = GPU_KEY | hash_mix(hash_mix(hash_mix(device, detail.profile), detail.stream),
				     event->type);
	struct lane *lane = map_get(&lanes->all.by_key, key);
	/* Each process numbers its own streams. */
	bool is_taken = lane && lane->owner && event->pid && lane->owner != event->pid;

	if (is_taken) {
		key = GPU_KEY | hash_mix(key, event->pid);
		lane = map_get(&lanes->all.by_key, key);
	}
	if (!lane) {
		char *label __free(free) = event->type == EVENT_GPU ?
					   numbered("stream", detail.stream) : xstrdup("faults");

		lane = add_lane(lanes, key, device, 0, 0);
		lane->label = is_taken ? xasprintf("%s of process %u", label, event->pid) :
					 xstrdup(label);
		if (!lane->process->label)
			lane->process->label = numbered("GPU", detail.device);
	}
	lane->owner = lane->owner ?: event->pid;
	lane->seen = lanes->clock++;
	return lane;
}

struct lane *lanes_overlaps(struct lanes *lanes, struct lane *lane, u64 ns)
{
	u64 margin_ns = lanes->timeline->format->margin_ns;
	struct lane **place = &lane->overlaps;

	for (int tried = 0; *place && (*place)->reached_ns > ns + margin_ns; tried++) {
		if (tried < OVERLAPS_MAX) {
			place = &(*place)->overlaps;
		} else {
			char *name __free(free) = lane_name(lane);

			drop_overlaps(lanes, lane, name);
			place = &lane->overlaps;
		}
	}
	*place = *place ?: new_lane(lanes, lane->process, 0);
	return *place;
}

struct lane *lanes_side(struct lanes *lanes, struct lane *lane, enum side side)
{
	lane->sides[side] = lane->sides[side] ?: new_lane(lanes, lane->process, 0);
	return lane->sides[side];
}

static bool finish_lane(void *lane, void *lanes)
{
	if (((struct lane *)lane)->used)
		name_process(lanes, lane);
	drop_lane(lanes, lane);
	return true;
}

void lanes_finish(struct lanes *lanes)
{
	ordered_sweep(&lanes->all, finish_lane, lanes);
	map_clear(&lanes->processes, NULL);
}
