// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "trace/marker.h"
#include "views/perfetto_markers.h"

struct open_range {
	u64 id;			/* the @count of its markers; see trace/gpu.h */
	struct lane *lane;
	u64 ns;
	struct lane *row;	/* where it would nest, or NULL */
	u64 start_ns;		/* of its slice on @row */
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

/* @item has only its shape and its times. @placed says how a span's were chosen, or is NULL. */
static void write_range(struct lanes *lanes, struct lane *lane, struct item item,
			const struct marker *marker, bool spans_gap, const char *placed)
{
	struct json *json;

	item.category = marker->kind == MARKER_SPAN ? "span" : "range";
	item.name = marker->name;
	item.name_size = marker->name_size;
	item.has_args = true;
	json = lanes_open(lanes, lane, &item);
	json_u64(json, "duration_ns", marker->duration_ns);
	json_flag(json, "spans_gap", spans_gap);
	if (placed)
		json_string(json, "placed", placed);
	lanes_close(lanes, &item);
}

static struct item unnested(u64 ns, const struct marker *marker)
{
	return (struct item){ .shape = SHAPE_RANGE, .ns = ns, .end_ns = ns + marker->duration_ns };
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

/*
 * A range begins and ends inside write() calls, so it cannot nest among the calls of its thread. It
 * nests among that thread's other ranges, on a row of their own: a profile can have thousands of
 * names, and a viewer gives a row to each name of a SHAPE_RANGE.
 */
static void begin_range(struct markers *markers, struct lane *lane, const struct kft_event *event,
			const struct marker *marker, bool wanted)
{
	struct open_range *range = xcalloc(1, sizeof(*range) + marker->name_size);
	struct lanes *lanes = markers->lanes;

	if (markers->count == OPEN_RANGES_MAX)
		give_up_oldest(markers);
	range->lane = lane;
	lane->users++;
	range->ns = event->ns;
	range->id = event->count;
	range->wanted = wanted;
	if (wanted && (event_is_imported(event) || lanes->timeline->format->nests_markers)) {
		range->row = lanes_side(lanes, lane, SIDE_RANGES);
		range->start_ns = lane_begin_slice(range->row, event->ns);
	}
	range->name_size = marker->name_size;
	memcpy(range->name, marker->name, marker->name_size);
	markers->open[markers->count++] = range;
}

/*
 * Finds the range that an end marker closes: the thread's latest of that name, or else that of any
 * thread, since each "kftrace mark" is a new process. Returns @markers->count if there is none.
 */
static size_t find_range(const struct markers *markers, const struct lane *lane,
			 const struct marker *marker, u64 id)
{
	size_t i, found = markers->count;

	for (i = markers->count; i--;) {
		const struct open_range *range = markers->open[i];

		if (range->name_size != marker->name_size ||
		    memcmp(range->name, marker->name, marker->name_size))
			continue;
		if (range->lane == lane && range->id == id)
			return i;
		if (found == markers->count)
			found = i;
	}
	return found;
}

/* Returns whether a range that began inside the one at @i, on the same row, is still open. */
static bool is_crossed(const struct markers *markers, size_t i)
{
	for (size_t later = i + 1; later < markers->count; later++) {
		if (markers->open[later]->row == markers->open[i]->row)
			return true;
	}
	return false;
}

static void write_open_range(struct markers *markers, size_t i, const struct marker *marker)
{
	const struct open_range *range = markers->open[i];
	struct item item = unnested(range->ns, marker);
	struct lanes *lanes = markers->lanes;
	struct lane *lane = range->row ?: range->lane;

	if (range->row && is_crossed(markers, i)) {
		lane = lanes_overlaps(lanes, range->lane, item.ns);
		lane_place(lanes, lane, &item, item.ns, item.end_ns);
	} else if (range->row) {
		item.shape = SHAPE_SLICE;
		item.ns = range->start_ns;
		item.end_ns = lane_end_slice(lanes, lane, item.end_ns);
	}
	write_range(lanes, lane, item, marker, markers->gap_until_ns > range->ns, NULL);
}

static void end_range(struct markers *markers, struct lane *lane, const struct kft_event *event,
		      struct marker *marker, bool wanted)
{
	size_t i = find_range(markers, lane, marker, event->count);
	const struct open_range *range;
	u64 ns = event->ns;

	if (i == markers->count) {
		if (wanted)
			write_instant(markers->lanes, lane, ns, marker, " (no beginning recorded)");
		return;
	}
	range = markers->open[i];
	marker->duration_ns = ns > range->ns ? ns - range->ns : 0;
	if (range->wanted)
		write_open_range(markers, i, marker);
	remove_range(markers, i);
}

/* A span has a length but no start. It was over when it was reported, so it is drawn up to then. */
static void write_span(struct lanes *lanes, struct lane *lane, u64 ns, const struct marker *span)
{
	u64 start_ns = lanes->source->info.start_ns;

	if (ns >= start_ns && span->duration_ns <= ns - start_ns)
		write_range(lanes, lane, unnested(ns - span->duration_ns, span), span, false,
			    "to end where it was reported");
	else
		write_range(lanes, lane, unnested(start_ns, span), span, false, "at the start");
}

void markers_add(struct markers *markers, const struct kft_event *event, bool wanted)
{
	struct marker marker = marker_parse(event->text, event->text_size);
	struct lane *lane = lanes_get(markers->lanes, event);

	/* Importers hold a time in 63 bits. */
	if (marker.duration_ns >> 62)
		marker = (struct marker){ .name = event->text, .name_size = event->text_size };
	if (marker.kind == MARKER_BEGIN)
		begin_range(markers, lane, event, &marker, wanted);
	else if (marker.kind == MARKER_END)
		end_range(markers, lane, event, &marker, wanted);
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
