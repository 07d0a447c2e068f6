// SPDX-License-Identifier: GPL-2.0
#include "tests/blocks.h"
#include "tests/schedule.h"
#include "tests/test.h"

#define EVENTS_MAX	4096

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t root\n"
	"ffffffff81000010 10 t submit\n"
	"ffffffff81000020 10 t wait\n"
	"ffffffff81000030 10 t schedule\n"
	"ffffffff81000040 10 t done\n"
	"ffffffff81000050 10 t work\n"
	"ffffffff81000060 10 t tick\n";

static struct kft_event events[EVENTS_MAX], next;
static u8 bodies[EVENTS_MAX][sizeof(struct kft_handoff)];
static size_t count;
static struct writer *out;

int schedule_reset(void **state)
{
	count = 0;
	at_task(8, 0, 0);
	return 0;
}

void at_task(u32 tid, u32 cpu, unsigned int level)
{
	static const u16 states[] = { 0, KFT_STATE_SOFTIRQ, KFT_STATE_HARDIRQ };

	next = (struct kft_event){
		.tid = tid, .pid = tid, .cpu = cpu, .comm = "t", .state = states[level],
		.call = (u16)(level << KFT_CALL_LEVEL_SHIFT),
	};
}

static struct kft_event *add(u64 ns, u16 type, const void *body, u16 size)
{
	struct kft_event *event = &events[count];

	assert_true(count < EVENTS_MAX);
	*event = next;
	event->ns = ns;
	event->type = type;
	event->body = body ? memcpy(bodies[count], body, size) : NULL;
	event->body_size = size;
	count++;
	return event;
}

struct kft_event *ev_call(u64 ns, u32 func, u16 depth)
{
	struct kft_event *event = add(ns, KFT_REC_CALL, NULL, 0);

	event->func = TEXT_BASE + func;
	event->caller = TEXT_BASE + 4;
	event->depth = depth;
	event->call |= KFT_CALL_RETURNS;
	event->stamp = STAMP(ns, 0);
	return event;
}

struct kft_event *ev_exit(u64 ns, u16 depth)
{
	struct kft_event *event = add(ns, KFT_REC_EXIT, NULL, 0), *call = event;

	while (call->type != KFT_REC_CALL || call->depth != depth ||
	       event_track(call) != event_track(event))
		call--;
	event->func = call->func;
	event->depth = depth;
	event->stamp = call->stamp;
	event->duration_ns = ns - call->ns;
	return event;
}

static struct kft_event *add_sched(u64 ns, struct kft_sched sched)
{
	struct kft_event *event = add(ns, KFT_REC_SCHED, &sched, sizeof(sched));

	event->call = 0;
	return event;
}

struct kft_event *ev_sched(u64 ns, enum kft_sched_what what, u32 tid)
{
	return add_sched(ns, (struct kft_sched){ .what = what, .tid = tid });
}

struct kft_event *ev_irq(u64 ns, enum kft_sched_what what, u8 level)
{
	return add_sched(ns, (struct kft_sched){ .what = what, .level = level, .tid = next.tid });
}

struct kft_event *ev_gap(u64 ns, u64 until_ns, enum kft_lost_cause cause)
{
	struct kft_event *event = add(ns, KFT_REC_LOST, NULL, 0);

	event->until_ns = until_ns;
	event->count = 1;
	event->causes = (u16)(1 << cause);
	return event;
}

struct kft_event *ev_handoff(u64 ns, u32 func, struct kft_handoff step)
{
	struct kft_event *event;

	step.level = (u8)kft_event_level(&next);
	event = add(ns, KFT_REC_HANDOFF, &step, sizeof(step));
	event->func = TEXT_BASE + func;
	event->depth = (u16)step.depth;
	event->text = "disk";
	event->text_size = step.via == KFT_VIA_LINK ? 4 : 0;
	return event;
}

struct source *schedule_source(void)
{
	struct source *source = blocks_source(NULL, 0, names);

	source->info.graph = true;
	source->info.sched = true;
	source->info.follow = true;
	events_add_stream(source, events, count);
	return source;
}

void schedule_add_up(struct paths *paths, struct profile_options *options)
{
	struct source *source = schedule_source();

	paths_read(paths, source, &options->selection);
	source_close(source);
}

struct writer *output_begin(void)
{
	out = writer_open(scratch_open());
	return out;
}

const char *output_end(void)
{
	static char *text;
	int fd = out->fd;

	writer_close(out);
	free(text);
	text = scratch_close(fd);
	return text;
}
