// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "base/memory.h"
#include "views/parts.h"
#include "views/perfetto_lanes.h"

/* No kernel gives out a number as high. */
#define FIRST_MADE_UP	10000000

struct lane_process {
	u32 id;			/* its "pid" */
	u32 pid;
	const struct lane *namer;	/* its main thread, or else the first that was seen */
	bool named;
};

/* Importers take a number for one task on one machine, and 0 for none. */
static u32 number_for(struct perfetto *timeline, u32 real)
{
	if (!timeline->sources && real && real < FIRST_MADE_UP)
		return real;
	return FIRST_MADE_UP + timeline->made_up++;
}

static struct lane *add_lane(struct lanes *lanes, u64 process_key, u32 pid, u32 tid,
			     unsigned int level)
{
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
	/* A main thread is known by having the number of its process. */
	if (pid && tid == pid && !level)
		lane->id = process->id;
	else
		lane->id = number_for(lanes->timeline, level ? 0 : tid);
	if (!process->namer || lane->id == process->id)
		process->namer = lane;
	*(lanes->last ? &lanes->last->next : &lanes->first) = lane;
	lanes->last = lane;
	return lane;
}

struct lane *lanes_get(struct lanes *lanes, const struct kft_event *event)
{
	bool nests = event->type == KFT_REC_CALL || event->type == KFT_REC_EXIT;
	unsigned int level = nests ? kft_event_level(event) : kft_state_level(event->state);
	u64 key = (u64)event->pid << 34 | event_track(event) | level;
	struct lane *lane;

	if (event->type == KFT_REC_LOST) {
		lanes->gaps = lanes->gaps ?: add_lane(lanes, ~0ULL, 0, 0, 0);
		return lanes->gaps;
	}
	lane = map_get(&lanes->by_key, key);
	if (!lane) {
		lane = add_lane(lanes, event->pid, event->pid, event->tid, level);
		map_put(&lanes->by_key, key, lane);
	}
	lane->cpu = event->cpu;
	memcpy(lane->comm, task_name(event), strlen(task_name(event)) + 1);
	return lane;
}

static char *begin_object(struct perfetto *timeline, const struct lane *lane, char phase)
{
	char *at = writer_begin(timeline->out);

	if (timeline->events++)
		*at++ = ',';
	at = put_string(at, "\n{\"ph\":\"");
	*at++ = phase;
	at = put_decimal(put_string(at, "\",\"pid\":"), lane->process->id);
	return put_decimal(put_string(at, ",\"tid\":"), lane->id);
}

char *lanes_begin(struct lanes *lanes, struct lane *lane, char phase, u64 ns)
{
	u64 start_ns = lanes->source->origin.start_ns;
	u64 since_ns = perfetto_start(lanes->source) - lanes->timeline->zero_ns +
		       (ns > start_ns ? ns - start_ns : 0);

	lane->used = true;
	return put_microseconds(put_string(begin_object(lanes->timeline, lane, phase), ",\"ts\":"),
				since_ns);
}

static void write_name(struct perfetto *timeline, const struct lane *lane, const char *of,
		       char *name)
{
	writer_end(timeline->out, begin_object(timeline, lane, 'M'));
	writer_printf(timeline->out, ",\"name\":\"%s_name\"", of);
	writer_json(timeline->out, ",\"args\":{\"name\":", name);
	writer_printf(timeline->out, "}}");
	free(name);
}

static char *process_name(const struct lanes *lanes, const struct lane *lane)
{
	const char *host = lanes->source->origin.machine.nodename;

	if (lane == lanes->gaps)
		return xasprintf("%s: lost events", host);
	return xasprintf("%s: %s-%u", host, lane->process->namer->comm, lane->process->pid);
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

void lanes_finish(struct lanes *lanes)
{
	struct lane *lane;

	for (lane = lanes->first; lane; lane = lane->next) {
		if (!lane->used)
			continue;
		if (!lane->process->named)
			write_name(lanes->timeline, lane, "process", process_name(lanes, lane));
		lane->process->named = true;
		write_name(lanes->timeline, lane, "thread", thread_name(lanes, lane));
	}
	map_clear(&lanes->by_key, free);
	map_clear(&lanes->processes, free);
	free(lanes->gaps);
}
