// SPDX-License-Identifier: GPL-2.0
/* The timeline as Chrome trace JSON. */
#include "base/memory.h"
#include "views/event_format.h"
#include "views/perfetto_format.h"

/* Writes @ns in microseconds, which are the format's unit. */
static __always_inline void json_microseconds(struct json *json, const char *key, u64 ns)
{
	json_u64(json, key, ns / 1000);
	put_char(json->out, '.');
	put_three_digits(json->out, ns % 1000);
}

static void begin_object(struct json *json, struct row row, char phase)
{
	json_break_line(json);
	json_object(json, NULL);
	json_plain(json, "ph", &phase, 1);
	json_u64(json, "pid", row.pid);
	json_u64(json, "tid", row.tid);
}

static void start(struct perfetto *timeline)
{
	struct json *json = xcalloc(1, sizeof(*json));

	timeline->state = json;
	json->out = timeline->out;
	json_object(json, NULL);
	json_string(json, "displayTimeUnit", "ns");
	json_array(json, "traceEvents");
}

static void write_name(struct perfetto *timeline, struct row row, bool of_process, const char *name)
{
	struct json *json = timeline->state;

	begin_object(json, row, 'M');
	json_string(json, "name", of_process ? "process_name" : "thread_name");
	json_object(json, "args");
	json_string(json, "name", name);
	json_end_object(json);
	json_end_object(json);
}

static void begin_event(struct perfetto *timeline, const struct item *item, char phase, u64 ns)
{
	struct json *json = timeline->state;

	begin_object(json, item->row, phase);
	json_microseconds(json, "ts", ns);
	if (phase == 'X')
		json_microseconds(json, "dur", item->end_ns - ns);
	else if (phase == 'i')
		json_plain(json, "s", item->shape == SHAPE_INSTANT ? "t" : "p", 1);
	json_plain(json, "cat", item->category, strlen(item->category));
	if (item->shape == SHAPE_RANGE) {
		json_object(json, "id2");
		json_hex(json, "local", timeline->ranges);
		json_end_object(json);
	}
	json_item_name(json, "name", item);
}

static struct json *open_item(struct perfetto *timeline, const struct item *item)
{
	static const char phases[] = {
		[SHAPE_INSTANT] = 'i', [SHAPE_PROCESS_INSTANT] = 'i', [SHAPE_SLICE] = 'X',
		[SHAPE_RANGE] = 'b',
	};

	begin_event(timeline, item, phases[item->shape], item->ns);
	if (item->has_args)
		json_object(timeline->state, "args");
	return timeline->state;
}

/* An end of an arrow belongs to the latest slice or instant of its row, so it follows its item. */
static void write_arrow(struct json *json, const struct item *item, u64 id)
{
	begin_object(json, item->row, item->arrows.end_here ? 'f' : 's');
	json_microseconds(json, "ts", item->ns);
	json_string(json, "cat", "flow");
	json_string(json, "name", item->arrows.name);
	json_u64(json, "id", id);
	if (item->arrows.end_here)
		json_string(json, "bp", "e");
	json_end_object(json);
}

static void close_item(struct perfetto *timeline, const struct item *item)
{
	struct json *json = timeline->state;

	if (item->duration_ns)
		json_u64(json, "duration_ns", *item->duration_ns);
	if (item->has_args)
		json_end_object(json);
	json_end_object(json);
	if (item->shape == SHAPE_RANGE) {
		begin_event(timeline, item, 'e', item->end_ns);
		json_end_object(json);
	}
	for (u64 i = 0; i < item->arrows.count; i++)
		write_arrow(json, item, item->arrows.id + i);
}

static void finish(struct perfetto *timeline, const char *caveat)
{
	struct json *json = timeline->state;

	put_char(json->out, '\n');
	json_end_array(json);
	json_object(json, "otherData");
	json_date(json, "start_wall", timeline->zero_ns);
	if (caveat)
		json_string(json, "caveat", caveat);
	json_end_object(json);
	json_end_line(json);
	free(json);
}

const struct perfetto_format perfetto_json = {
	/* Importers add "ts" and "dur" as doubles, which can reorder edges at the same time. */
	.margin_ns = 1,
	.start = start,
	.name = write_name,
	.open = open_item,
	.close = close_item,
	.finish = finish,
};
