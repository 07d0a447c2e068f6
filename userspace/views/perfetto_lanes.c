// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "views/event_format.h"
#include "views/perfetto_lanes.h"

/* Invented pids and tids start here, above any that a kernel gives out. */
#define FIRST_MADE_UP	10000000

/* A sweep comes after LANES_NEW new lanes, and keeps those of the last LANES_RECENT events. */
#define LANES_NEW	32768
#define LANES_RECENT	16384

#define GAPS_KEY	(~0ULL)

struct lane_process {
	u32 id;			/* its "pid" in the output */
	u32 pid;
	u32 main_id;		/* the id of its main thread, or else of the first one seen */
	char comm[KFT_COMM_LEN];	/* the latest name of that thread */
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

static struct lane *add_lane(struct lanes *lanes, u64 key, u32 pid, u32 tid, unsigned int level)
{
	u64 process_key = key == GAPS_KEY ? GAPS_KEY : pid;
	struct lane_process *process = map_get(&lanes->processes, process_key);
	struct lane *lane = xcalloc(1, sizeof(*lane));

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->id = number_for(lanes->timeline, pid);
		process->pid = pid;
		map_put(&lanes->processes, process_key, process);
	}
	lane->process = process;
	lane->tid = tid;
	lane->level = level;
	/* Importers recognise a main thread by its having the id of its process. */
	if (pid && tid == pid && !level)
		lane->id = process->id;
	else
		lane->id = number_for(lanes->timeline, level ? 0 : tid);
	if (!process->main_id || lane->id == process->id)
		process->main_id = lane->id;
	process->nr_lanes++;
	ordered_add(&lanes->all, key, lane);
	return lane;
}

static void begin_object(struct json *json, const struct lane *lane, char phase)
{
	json_break_line(json);
	json_object(json, NULL);
	json_plain(json, "ph", &phase, 1);
	json_u64(json, "pid", lane->process->id);
	json_u64(json, "tid", lane->id);
}

struct json *lanes_begin(struct lanes *lanes, struct lane *lane, char phase, u64 ns)
{
	u64 start_ns = source_wall_start_ns(lanes->source) - lanes->timeline->zero_ns;
	struct json *json = &lanes->timeline->json;

	lane->used = true;
	lane->process->used = true;
	begin_object(json, lane, phase);
	json_microseconds(json, "ts", start_ns + source_elapsed_ns(lanes->source, ns));
	return json;
}

/* Writes a metadata event of the given @kind, and frees @name. */
static void write_name(struct lanes *lanes, const struct lane *lane, const char *kind, char *name)
{
	struct json *json = &lanes->timeline->json;

	begin_object(json, lane, 'M');
	json_string(json, "name", kind);
	json_object(json, "args");
	json_string(json, "name", name);
	json_end_object(json);
	json_end_object(json);
	free(name);
}

static char *process_name(const struct lanes *lanes, const struct lane *lane)
{
	const char *host = lanes->source->info.machine.nodename;

	if (lane == lanes->gaps)
		return xasprintf("%s: lost events", host);
	return xasprintf("%s: %s-%u", host, lane->process->comm, lane->process->pid);
}

static char *thread_name(const struct lanes *lanes, const struct lane *lane)
{
	static const char *const levels[] = { "", " (softirq)", " (irq)", " (NMI)" };

	if (lane == lanes->gaps)
		return xstrdup("lost events");
	if (!lane->tid)
		return xasprintf("%s CPU %u%s", lane->comm, lane->cpu, levels[lane->level]);
	return xasprintf("%s-%u%s", lane->comm, lane->tid, levels[lane->level]);
}

static void name_process(struct lanes *lanes, const struct lane *lane)
{
	if (lane->process->used && !lane->process->named)
		write_name(lanes, lane, "process_name", process_name(lanes, lane));
	lane->process->named = true;
}

static void drop_lane(struct lanes *lanes, struct lane *lane)
{
	if (lane->used)
		write_name(lanes, lane, "thread_name", thread_name(lanes, lane));
	if (!--lane->process->nr_lanes) {
		name_process(lanes, lane);
		free(lane->process);
	}
	free(lane);
}

/* Writes out and frees a lane that has been quiet, so that memory stays bounded. */
static bool drop_if_idle(void *value, void *context)
{
	struct lanes *lanes = context;
	struct lane *lane = value;

	if (lane == lanes->gaps)
		return false;
	if (lane->users || lanes->clock - lane->seen < LANES_RECENT) {
		map_put(&lanes->processes, lane->process->pid, lane->process);
		return false;
	}
	drop_lane(lanes, lane);
	return true;
}

struct lane *lanes_get(struct lanes *lanes, const struct kft_event *event)
{
	unsigned int level = event_nests(event) ? kft_event_level(event) : event_context(event);
	u64 key = (u64)event->pid << 34 | event_track(event) | level;
	struct lane *lane;

	if (event->type == KFT_REC_LOST) {
		lanes->gaps = lanes->gaps ?: add_lane(lanes, GAPS_KEY, 0, 0, 0);
		return lanes->gaps;
	}
	lane = map_get(&lanes->all.by_key, key);
	if (!lane) {
		if (lanes->nr_new++ == LANES_NEW) {
			map_clear(&lanes->processes, NULL);
			ordered_sweep(&lanes->all, drop_if_idle, lanes);
			lanes->nr_new = 1;
		}
		lane = add_lane(lanes, key, event->pid, event->tid, level);
	}
	lane->seen = lanes->clock++;
	lane->cpu = event->cpu;
	memcpy(lane->comm, task_name(event), strlen(task_name(event)) + 1);
	if (lane->id == lane->process->main_id)
		memcpy(lane->process->comm, lane->comm, sizeof(lane->comm));
	return lane;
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
