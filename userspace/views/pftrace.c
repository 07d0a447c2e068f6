// SPDX-License-Identifier: GPL-2.0
/*
 * The timeline in Perfetto's own format: a series of packets, of which batches are compressed into
 * one packet each. Items are track events, and the states of threads are the scheduler's events.
 */
#include <errno.h>
#include <zlib.h>

#include "base/array.h"
#include "base/protobuf.h"
#include "kmod/lib/escape.h"
#include "views/pftrace_args.h"
#include "views/pftrace_fields.h"

/* Perfetto's own writer keeps a packet below 512 KiB. */
#define BATCH_SIZE	(256 * 1024)

/* Priorities are not recorded, and Perfetto would draw 0 as real-time. No task has this one. */
#define NO_PRIORITY	140

#define RANGE_TRACK	(1ULL << 63)

/* Between two operations, only @batch holds anything. */
struct pftrace {
	struct pftrace_args *args;
	struct bytes batch;
	struct bytes packet;
	struct bytes parts[3];	/* a message in the packet, one in that, and so on */
};

static void write_packet(struct perfetto *timeline)
{
	struct pftrace *trace = timeline->state;

	proto_move(&trace->batch, TRACE_PACKET, &trace->packet);
	put_bytes(timeline->out, trace->batch.data, trace->batch.size);
	trace->batch.size = 0;
}

/* Only the last batch is short, and it can take its time. */
static void write_batch(struct perfetto *timeline)
{
	struct pftrace *trace = timeline->state;
	int level = trace->batch.size < BATCH_SIZE ? Z_BEST_COMPRESSION : Z_BEST_SPEED;
	uLongf size = compressBound(trace->batch.size);
	u8 *packed = bytes_reserve(trace->parts, size);

	if (compress2(packed, &size, trace->batch.data, trace->batch.size, level) != Z_OK)
		timeline->out->error = -ENOMEM;
	proto_string(&trace->packet, PACKET_COMPRESSED_PACKETS, packed, size);
	trace->batch.size = 0;
	write_packet(timeline);
}

/* Ends the packet, whose outermost part becomes its @field. */
static void end_packet(struct perfetto *timeline, u32 field)
{
	struct pftrace *trace = timeline->state;

	proto_number(&trace->packet, PACKET_SEQUENCE_ID, 1);
	proto_move(&trace->packet, field, trace->parts);
	proto_move(&trace->batch, TRACE_PACKET, &trace->packet);
	if (trace->batch.size >= BATCH_SIZE)
		write_batch(timeline);
}

static void add_clock(struct pftrace *trace, u32 id, u64 ns)
{
	proto_number(&trace->parts[1], SNAPSHOT_CLOCK_ID, id);
	proto_number(&trace->parts[1], SNAPSHOT_CLOCK_TIMESTAMP, ns);
	proto_move(trace->parts, SNAPSHOT_CLOCKS, &trace->parts[1]);
}

/* The first packet ties the timeline's clock to the wall clock. */
static void start(struct perfetto *timeline)
{
	struct pftrace *trace = xcalloc(1, sizeof(*trace));

	timeline->state = trace;
	trace->args = pftrace_args_new();
	add_clock(trace, BUILTIN_CLOCK_BOOTTIME, 0);
	add_clock(trace, BUILTIN_CLOCK_REALTIME, timeline->zero_ns);
	proto_move(&trace->packet, PACKET_CLOCK_SNAPSHOT, trace->parts);
	write_packet(timeline);
}

static u64 track_of(struct row row, bool of_process)
{
	return (u64)row.pid << 32 | (of_process ? 0 : row.tid);
}

/* @name may be NULL. A track can be described again, to give it its name. */
static void describe(struct perfetto *timeline, struct row row, bool of_process, const char *name)
{
	struct bytes *parts = ((struct pftrace *)timeline->state)->parts;

	proto_number(&parts[1], DESCRIPTOR_PID, row.pid);
	if (!of_process)
		proto_number(&parts[1], DESCRIPTOR_TID, row.tid);
	if (name) {
		char *safe __free(free) = xcalloc(1, KFT_ESCAPED_SIZE(strlen(name)));

		proto_string(&parts[1],
			     of_process ? DESCRIPTOR_PROCESS_NAME : DESCRIPTOR_THREAD_NAME,
			     safe, kft_escape(safe, name, strlen(name), 0));
	}
	proto_number(parts, TRACK_UUID, track_of(row, of_process));
	proto_move(parts, of_process ? TRACK_PROCESS : TRACK_THREAD, &parts[1]);
	end_packet(timeline, PACKET_TRACK_DESCRIPTOR);
}

static void add_row(struct perfetto *timeline, struct row row)
{
	describe(timeline, row, true, NULL);
	describe(timeline, row, false, NULL);
}

static struct json *open_item(struct perfetto *timeline, const struct item *item)
{
	return pftrace_args_open(((struct pftrace *)timeline->state)->args, item);
}

static void end_event(struct perfetto *timeline, u32 type, u64 track, u64 ns)
{
	struct pftrace *trace = timeline->state;

	proto_number(trace->parts, TRACK_EVENT_TYPE, type);
	proto_number(trace->parts, TRACK_EVENT_TRACK_UUID, track);
	proto_number(&trace->packet, PACKET_TIMESTAMP, ns);
	end_packet(timeline, PACKET_TRACK_EVENT);
}

static void close_item(struct perfetto *timeline, const struct item *item)
{
	u64 track = track_of(item->row, item->shape != SHAPE_INSTANT && item->shape != SHAPE_SLICE);
	u32 flows = item->arrows.end_here ? TRACK_EVENT_TERMINATING_FLOW_IDS : TRACK_EVENT_FLOW_IDS;
	bool lasts = item->shape == SHAPE_SLICE || item->shape == SHAPE_RANGE;
	struct pftrace *trace = timeline->state;

	if (item->shape == SHAPE_RANGE) {
		proto_number(trace->parts, TRACK_PARENT_UUID, track);
		track = RANGE_TRACK | timeline->ranges;
		proto_number(trace->parts, TRACK_UUID, track);
		end_packet(timeline, PACKET_TRACK_DESCRIPTOR);
	}
	if (pftrace_args_close(trace->args, item, trace->parts, &trace->packet))
		timeline->out->error = -EINVAL;
	for (u64 id = item->arrows.id; id < item->arrows.id + item->arrows.count; id++)
		proto_fixed64(trace->parts, flows, &id);
	end_event(timeline, lasts ? TRACK_EVENT_SLICE_BEGIN : TRACK_EVENT_INSTANT, track, item->ns);
	if (lasts)
		end_event(timeline, TRACK_EVENT_SLICE_END, track, item->end_ns);
}

/* Ends an event of task @tid, whose innermost part becomes its @field. */
static void end_ftrace_event(struct perfetto *timeline, u32 field, u32 cpu, u32 tid, u64 ns)
{
	struct bytes *parts = ((struct pftrace *)timeline->state)->parts;

	proto_number(&parts[1], FTRACE_TIMESTAMP, ns);
	proto_number(&parts[1], FTRACE_PID, tid);
	proto_move(&parts[1], field, &parts[2]);
	proto_number(parts, BUNDLE_CPU, cpu);
	proto_move(parts, BUNDLE_EVENT, &parts[1]);
	end_packet(timeline, PACKET_FTRACE_EVENTS);
}

/* Perfetto has no state for "unknown". It leaves "I" blank, and we give that no other use. */
static u32 prev_state(const struct state_change *change)
{
	if (change->to == THREAD_SLEEPING)
		return change->sleep_flags & KFT_SLEEP_UNINTERRUPTIBLE ? PREV_STATE_D :
									 PREV_STATE_S;
	return change->to == THREAD_WOKEN ? PREV_STATE_R :
	       change->to == THREAD_PREEMPTED ? PREV_STATE_R_PLUS : PREV_STATE_I;
}

/* Other tasks are not recorded, so the other side of each switch is task 0. */
static void write_switch(struct perfetto *timeline, const struct state_change *change)
{
	struct bytes *body = &((struct pftrace *)timeline->state)->parts[2];
	u32 next = change->to == THREAD_RUNNING ? change->tid : 0, prev = next ? 0 : change->tid;

	proto_number(body, SWITCH_PREV_PID, prev);
	proto_number(body, SWITCH_PREV_PRIO, NO_PRIORITY);
	proto_number(body, SWITCH_PREV_STATE, next ? PREV_STATE_R : prev_state(change));
	proto_number(body, SWITCH_NEXT_PID, next);
	proto_number(body, SWITCH_NEXT_PRIO, NO_PRIORITY);
	end_ftrace_event(timeline, FTRACE_SCHED_SWITCH, change->cpu, prev, change->ns);
	if (prev_state(change) != PREV_STATE_D)
		return;
	proto_number(body, BLOCKED_PID, change->tid);
	proto_number(body, BLOCKED_IO_WAIT, !!(change->sleep_flags & KFT_SLEEP_IOWAIT));
	end_ftrace_event(timeline, FTRACE_SCHED_BLOCKED_REASON, change->cpu, 0, change->ns);
}

static void change_state(struct perfetto *timeline, const struct state_change *change)
{
	struct bytes *parts = ((struct pftrace *)timeline->state)->parts;
	const struct kft_event *wake = change->wake;

	if (change->to == THREAD_RUNNING || change->from == THREAD_RUNNING) {
		write_switch(timeline, change);
	} else if (change->to == THREAD_WOKEN) {
		unsigned int level = kft_state_level(wake->state);

		proto_number(&parts[1], FTRACE_COMMON_FLAGS,
			     level > 1 ? FTRACE_FLAG_HARDIRQ : level ? FTRACE_FLAG_SOFTIRQ : 0);
		proto_number(&parts[2], WAKING_PID, change->tid);
		end_ftrace_event(timeline, FTRACE_SCHED_WAKING, wake->cpu, wake->tid, change->ns);
	}
}

static void write_metadata(struct perfetto *timeline, const char *name, const char *text)
{
	struct pftrace *trace = timeline->state;

	proto_string(&trace->parts[1], CHROME_METADATA_NAME, name, strlen(name));
	proto_string(&trace->parts[1], CHROME_METADATA_STRING, text, strlen(text));
	proto_move(trace->parts, CHROME_METADATA, &trace->parts[1]);
	proto_number(&trace->packet, PACKET_TIMESTAMP, 0);
	proto_number(&trace->packet, PACKET_CLOCK_ID, BUILTIN_CLOCK_BOOTTIME);
	end_packet(timeline, PACKET_CHROME_EVENTS);
}

static void finish(struct perfetto *timeline, const char *caveat)
{
	struct pftrace *trace = timeline->state;

	if (caveat)
		write_metadata(timeline, "caveat", caveat);
	if (trace->batch.size)
		write_batch(timeline);
	pftrace_args_free(trace->args);
	bytes_free(&trace->batch);
	bytes_free(&trace->packet);
	for (size_t i = 0; i < ARRAY_SIZE(trace->parts); i++)
		bytes_free(&trace->parts[i]);
	free(trace);
}

const struct perfetto_format perfetto_pftrace = {
	.nests_markers = true,
	.has_states = true,
	.start = start,
	.add_row = add_row,
	.name = describe,
	.open = open_item,
	.close = close_item,
	.change_state = change_state,
	.finish = finish,
};
