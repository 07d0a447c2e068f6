// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "views/event_format.h"
#include "views/event_kinds.h"
#include "views/perfetto_markers.h"
#include "views/profile_columns.h"
#include "views/values.h"

struct pass {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct lanes lanes;
	struct markers markers;
	struct source *source;
	struct json *json;
};

struct slice {
	struct lane *lane;
	u64 start_ns;
	bool wanted;		/* set for a gap mark once a child of it has been written */
};

static struct pass *pass_of(struct calls *calls)
{
	return (struct pass *)calls;
}

static void write_tail_callers(struct pass *pass, const struct kft_event *event, unsigned int level)
{
	struct kft_event entry;

	for (unsigned int i = 0; frames_tail_caller(event, level, i, &entry); i++) {
		const struct symbol *symbol = source_func(pass->source, &entry);

		char *name __free(free) = symbol ? xasprintf("%s [tail call]", symbol->name) :
						   xasprintf("0x%llx [tail call]", entry.func);

		json_string(pass->json, NULL, name);
	}
}

static void write_stack(struct pass *pass, const struct kft_event *event)
{
	if (event->nr_frames) {
		json_array(pass->json, "stack");
		for (unsigned int i = 0; i < event->nr_frames; i++) {
			struct kft_frame frame = kft_event_frame(event, i);

			write_tail_callers(pass, event, i);
			json_symbol(pass->json, NULL,
				    source_frame_symbol(pass->source, frame, event->ns),
				    frame.address);
		}
		json_end_array(pass->json);
	}
	json_stack_flags(pass->json, event->stack_flags);
}

/* Opens the "args" of a trace event. Their members are named as in report --json. */
static void begin_args(struct pass *pass, const struct kft_event *event)
{
	json_object(pass->json, "args");
	json_u64(pass->json, "cpu", event->cpu);
}

/* Closes the "args", and then the trace event. */
static void end_args(struct pass *pass)
{
	json_end_object(pass->json);
	json_end_object(pass->json);
}

/* Names a trace event after the function of @event and @suffix, and opens its "args". */
static void write_function(struct pass *pass, const struct kft_event *event, const char *category,
			   const char *suffix)
{
	const struct symbol *symbol = source_func(pass->source, event);
	struct json *json = pass->json;
	struct writer *out;

	json_plain(json, "cat", category, strlen(category));
	out = json_item(json, "name");
	put_char(out, '"');
	put_symbol(out, symbol, event->func);
	if (*suffix)
		put_string(out, suffix);
	put_char(out, '"');
	begin_args(pass, event);
	if (symbol && symbol->image->id)
		json_plain(json, "module", symbol->image->name, symbol->image->name_size);
}

static void write_entry(struct pass *pass, const struct kft_event *entry, const char *category,
			const char *suffix)
{
	write_function(pass, entry, category, suffix);
	json_symbol(pass->json, "caller", source_caller(pass->source, entry), entry->caller);
	json_args(pass->json, pass->source, entry);
	write_stack(pass, entry);
}

static void write_result(struct pass *pass, const struct kft_event *exit)
{
	json_result(pass->json, pass->source, exit);
	json_u64(pass->json, "duration_ns", exit->duration_ns);
}

static void begin_slice(struct pass *pass, const struct slice *slice, u64 end_ns)
{
	lanes_begin(&pass->lanes, slice->lane, 'X', slice->start_ns);
	json_microseconds(pass->json, "dur", end_ns - slice->start_ns);
	/* Importers add "ts" and "dur" as doubles, which can reorder edges at the same time. */
	slice->lane->reached_ns = end_ns + 1;
}

/*
 * Returns the time for the next edge of a slice on @lane. Times and durations are rounded
 * separately, and the clocks of CPUs differ a little. An importer drops a slice that sticks out of
 * its parent, so an edge must never be earlier than the one before.
 */
static u64 next_edge(struct lane *lane, u64 ns)
{
	lane->reached_ns = MAX(lane->reached_ns, ns);
	return lane->reached_ns;
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct slice *slice = (struct slice *)call->data;
	struct pass *pass = pass_of(calls);

	slice->wanted = call->selected;
	slice->lane = lanes_get(&pass->lanes, &call->entry.event);
	slice->lane->users++;
	slice->start_ns = next_edge(slice->lane, call->entry.event.ns);
}

/* Writes a gap mark as a slice that ends with the last call under it. */
static void write_gap_mark(struct pass *pass, const struct slice *slice)
{
	begin_slice(pass, slice, slice->lane->reached_ns);
	json_string(pass->json, "cat", "gap");
	json_string(pass->json, "name", GAP_MARK);
	json_end_object(pass->json);
}

/* A call is written at its end, since only then is it known whether it has a duration. */
static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	const struct slice *slice = (const struct slice *)call->data;
	const struct kft_event *entry = &call->entry.event;
	struct pass *pass = pass_of(calls);

	slice->lane->users--;
	if (slice->wanted && call->is_gap_mark) {
		write_gap_mark(pass, slice);
		return;
	}
	if (!slice->wanted ||
	    !selection_has_duration(calls->selection, exit ? exit->duration_ns : 0))
		return;
	if (call_is_unplaced(call)) {
		((struct slice *)call->parent->data)->wanted = true;
		calls->losses.unplaced++;
	}
	if (exit) {
		begin_slice(pass, slice, next_edge(slice->lane, entry->ns + exit->duration_ns));
		write_entry(pass, entry, "call", "");
		write_result(pass, exit);
		if (calls->split)
			json_time_split(pass->json, "time", calls->split);
		json_flag(pass->json, "spans_gap", call_spans_gap(calls, call));
	} else if (how == CALL_INFERRED) {
		lanes_begin_instant(&pass->lanes, slice->lane, slice->start_ns);
		write_entry(pass, entry, "entry", "");
	} else {
		calls->losses.unreturned++;
		lanes_begin_instant(&pass->lanes, slice->lane, slice->start_ns);
		write_entry(pass, entry, "unreturned", " (no return recorded)");
	}
	if (pass->source->info.follow)
		json_u64(pass->json, "request", call->request->number);
	end_args(pass);
}

static void on_orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	struct pass *pass = pass_of(calls);

	if (!selection_has_duration(calls->selection, exit->duration_ns))
		return;
	calls->losses.orphans++;
	lanes_begin_instant(&pass->lanes, lanes_get(&pass->lanes, exit), exit->ns);
	write_function(pass, exit, "return", " (no entry recorded)");
	write_result(pass, exit);
	end_args(pass);
}

static void write_gap(struct pass *pass, const struct kft_event *gap)
{
	struct json *json = pass->json;

	lanes_begin_instant(&pass->lanes, lanes_get(&pass->lanes, gap), gap->ns);
	json_string(json, "cat", "lost");
	json_string(json, "name", "lost events");
	begin_args(pass, gap);
	json_u64_or_null(json, "count", gap->count, gap->count);
	if (gap->count && gap->until_ns >= gap->ns)
		json_u64(json, "duration_ns", gap->until_ns - gap->ns);
	json_causes(json, gap);
	end_args(pass);
}

static void write_trigger(struct pass *pass, const struct kft_event *trigger)
{
	struct lane *lane = lanes_get(&pass->lanes, trigger);
	struct json *json = lanes_begin(&pass->lanes, lane, 'i', trigger->ns);

	json_string(json, "s", "p");
	json_string(json, "cat", "trigger");
	json_text(json, "name", trigger->text, trigger->text_size, "");
	begin_args(pass, trigger);
	if (trigger->func)
		json_symbol(json, "func", source_func(pass->source, trigger), trigger->func);
	write_stack(pass, trigger);
	end_args(pass);
}

/* Writes a tracepoint or a line of the log. */
static void write_line(struct pass *pass, const struct kft_event *event)
{
	const struct event_kind *kind = event_kind_of(event);
	struct json *json = pass->json;

	lanes_begin_instant(&pass->lanes, lanes_get(&pass->lanes, event), event->ns);
	json_string(json, "cat", kind->json_type);
	json_string(json, "name", event->type != KFT_REC_TRACEPOINT ? kind->json_type :
		    tracepoint_of(&pass->source->tracepoints, event)->short_name);
	begin_args(pass, event);
	kind->put_json(json, pass->source, event);
	end_args(pass);
}

static void on_other(struct calls *calls, const struct kft_event *event)
{
	struct pass *pass = pass_of(calls);
	bool wanted = calls->selected;

	pass->markers.gap_until_ns = calls->gaps.until_ns;
	if (event->type == KFT_REC_MARKER) {
		markers_add(&pass->markers, event, wanted);
	} else if (event->type == KFT_REC_LOST && wanted) {
		write_gap(pass, event);
	} else if (event->type == KFT_REC_TRIGGER && wanted) {
		write_trigger(pass, event);
	} else if (event->type == KFT_REC_ENTRY && wanted && !calls->selection->by_duration) {
		lanes_begin_instant(&pass->lanes, lanes_get(&pass->lanes, event), event->ns);
		write_entry(pass, event, "entry", "");
		end_args(pass);
	} else if (event_kind_of(event) && wanted && !calls->selection->by_duration) {
		write_line(pass, event);
	}
}

static const struct calls_ops ops = {
	.call_size = sizeof(struct slice),
	.begin = on_begin,
	.end = on_end,
	.orphan = on_orphan,
	.other = on_other,
};

void perfetto_add(struct perfetto *timeline, struct source *source, struct selection *selection)
{
	struct pass pass = {
		.calls = { .ops = &ops, .ahead.source = source, .selection = selection },
		.calls.losses = timeline->losses,
		.lanes = { .timeline = timeline, .source = source },
		.markers.lanes = &pass.lanes,
		.source = source,
		.json = &timeline->json,
	};

	if (!timeline->sources) {
		json_object(pass.json, NULL);
		json_string(pass.json, "displayTimeUnit", "ns");
		json_array(pass.json, "traceEvents");
	}
	selection_check(selection, source);
	pass.calls.ahead.frames = frames_new_for_tail_calls(source);
	while (!pass.json->out->error && calls_next(&pass.calls))
		;
	calls_finish(&pass.calls);
	frames_free(pass.calls.ahead.frames);
	timeline->losses = pass.calls.losses;
	markers_finish(&pass.markers);
	lanes_finish(&pass.lanes);
	selection_finish(selection);
	timeline->sources++;
}

void perfetto_finish(struct perfetto *timeline)
{
	char *caveat __free(free) = losses_caveat(&timeline->losses);
	struct json *json = &timeline->json;

	put_char(json->out, '\n');
	json_end_array(json);
	json_object(json, "otherData");
	json_date(json, "start_wall", timeline->zero_ns);
	if (caveat)
		json_string(json, "caveat", caveat);
	json_end_object(json);
	json_end_line(json);
}
