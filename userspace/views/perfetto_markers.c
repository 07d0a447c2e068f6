// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "trace/marker.h"
#include "views/perfetto_markers.h"

struct open_range {
	struct lane *lane;
	u64 ns;
	bool wanted;
	size_t name_size;
	char name[];
};

static void write_instant(struct lanes *lanes, struct lane *lane, u64 ns,
			  const struct marker *marker, const char *suffix)
{
	lanes_write(lanes, lane, &(struct item){
		.ns = ns, .category = "marker", .name = marker->name,
		.name_size = marker->name_size, .suffix = suffix,
	});
}

/*
 * A range begins and ends inside write() calls, so it cannot nest among the calls of a thread.
 * @placed says how the position of a span was chosen, and is NULL for a range.
 */
static void write_range(struct lanes *lanes, struct lane *lane, u64 ns,
			const struct marker *marker, bool spans_gap, const char *placed)
{
	struct item item = {
		.shape = SHAPE_RANGE, .ns = ns, .end_ns = ns + marker->duration_ns,
		.category = marker->kind == MARKER_SPAN ? "span" : "range",
		.name = marker->name, .name_size = marker->name_size, .has_args = true,
	};
	struct json *json = lanes_open(lanes, lane, &item);

	json_u64(json, "duration_ns", marker->duration_ns);
	json_flag(json, "spans_gap", spans_gap);
	if (placed)
		json_string(json, "placed", placed);
	lanes_close(lanes, &item);
}

static void remove_range(struct markers *markers, size_t i)
{
	markers->open[i]->lane->users--;
	free(markers->open[i]);
	markers->count--;
	memmove(markers->open + i, markers->open + i + 1,
		(markers->count - i) * sizeof(struct open_range *));
}

static void give_up_oldest(struct markers *markers)
{
	const struct open_range *range = markers->open[0];
	const struct marker marker = { .name = range->name, .name_size = range->name_size };

	if (range->wanted)
		write_instant(markers->lanes, range->lane, range->ns, &marker, " (no end recorded)");
	remove_range(markers, 0);
}

static void begin_range(struct markers *markers, struct lane *lane, u64 ns,
			const struct marker *marker, bool wanted)
{
	struct open_range *range = xcalloc(1, sizeof(*range) + marker->name_size);

	if (markers->count == OPEN_RANGES_MAX)
		give_up_oldest(markers);
	range->lane = lane;
	lane->users++;
	range->ns = ns;
	range->wanted = wanted;
	range->name_size = marker->name_size;
	memcpy(range->name, marker->name, marker->name_size);
	markers->open[markers->count++] = range;
}

/*
 * Finds the range that an end marker closes: the thread's latest of that name, or else that of any
 * thread, since each "kftrace mark" is a new process. Returns @markers->count if there is none.
 */
static size_t find_range(const struct markers *markers, const struct lane *lane,
			 const struct marker *marker)
{
	size_t i, found = markers->count;

	for (i = markers->count; i--;) {
		const struct open_range *range = markers->open[i];

		if (range->name_size != marker->name_size ||
		    memcmp(range->name, marker->name, marker->name_size))
			continue;
		if (range->lane == lane)
			return i;
		if (found == markers->count)
			found = i;
	}
	return found;
}

static void end_range(struct markers *markers, struct lane *lane, u64 ns, struct marker *marker,
		      bool wanted)
{
	size_t i = find_range(markers, lane, marker);
	const struct open_range *range;

	if (i == markers->count) {
		if (wanted)
			write_instant(markers->lanes, lane, ns, marker, " (no beginning recorded)");
		return;
	}
	range = markers->open[i];
	marker->duration_ns = ns > range->ns ? ns - range->ns : 0;
	if (range->wanted)
		write_range(markers->lanes, range->lane, range->ns, marker,
			    markers->gap_until_ns > range->ns, NULL);
	remove_range(markers, i);
}

/* A span has a length but no start. It was over when it was reported, so it is drawn up to then. */
static void write_span(struct lanes *lanes, struct lane *lane, u64 ns, const struct marker *span)
{
	u64 start_ns = lanes->source->info.start_ns;

	if (ns >= start_ns && span->duration_ns <= ns - start_ns)
		write_range(lanes, lane, ns - span->duration_ns, span, false,
			    "to end where it was reported");
	else
		write_range(lanes, lane, start_ns, span, false, "at the start");
}

void markers_add(struct markers *markers, const struct kft_event *event, bool wanted)
{
	struct marker marker = marker_parse(event->text, event->text_size);
	struct lane *lane = lanes_get(markers->lanes, event);

	/* Importers hold a time in 63 bits. */
	if (marker.duration_ns >> 62)
		marker = (struct marker){ .name = event->text, .name_size = event->text_size };
	if (marker.kind == MARKER_BEGIN)
		begin_range(markers, lane, event->ns, &marker, wanted);
	else if (marker.kind == MARKER_END)
		end_range(markers, lane, event->ns, &marker, wanted);
	else if (wanted && marker.kind == MARKER_SPAN)
		write_span(markers->lanes, lane, event->ns, &marker);
	else if (wanted)
		write_instant(markers->lanes, lane, event->ns, &marker, "");
}

void markers_finish(struct markers *markers)
{
	while (markers->count)
		give_up_oldest(markers);
}
