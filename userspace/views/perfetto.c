// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "base/json.h"
#include "base/memory.h"
#include "views/event_format.h"
#include "views/perfetto_markers.h"
#include "views/totals.h"
#include "views/values.h"

struct walk {
	struct calls calls;
	struct lanes lanes;
	struct markers markers;
	struct source *source;
	struct selection *selection;
	struct paths *losses;
	struct writer *out;
};

struct slice {
	struct lane *lane;
	u64 start_ns;
	bool wanted;		/* a gap mark is, once a child has been written */
};

static struct walk *walk_of(struct calls *calls)
{
	return (struct walk *)calls;
}

static void write_stack(struct walk *walk, const struct kft_event *event)
{
	unsigned int i;

	for (i = 0; i < event->nr_frames; i++) {
		struct kft_frame frame = kft_event_frame(event, i);
		char *at = put_string(writer_begin(walk->out), i ? ",\"" : ",\"stack\":[\"");

		at = put_symbol(at, source_frame_symbol(walk->source, frame, event->ns),
				frame.address);
		writer_end(walk->out, put_string(at, i + 1 < event->nr_frames ? "\"" : "\"]"));
	}
	if (event->stack_flags & KFT_STACK_SHED)
		writer_printf(walk->out, ",\"stack_shed\":true");
	if (event->stack_flags & KFT_STACK_CUT)
		writer_printf(walk->out, ",\"stack_cut\":true");
}

/* Goes on from lanes_begin(), and leaves "args" open. Its members are named as in report --json. */
static void write_function(struct walk *walk, char *at, const struct kft_event *event,
			   const char *category, const char *suffix)
{
	const struct symbol *symbol = symbols_find(walk->source->symbols, event->func, event->ns);

	at = put_string(put_string(at, ",\"cat\":\""), category);
	at = put_string(put_symbol(put_string(at, "\",\"name\":\""), symbol, event->func), suffix);
	at = put_decimal(put_string(at, "\",\"args\":{\"cpu\":"), event->cpu);
	if (symbol && symbol->image->id) {
		at = put_string(at, ",\"module\":\"");
		at = put_string(put_bytes(at, symbol->image->name, symbol->image->name_size), "\"");
	}
	writer_end(walk->out, at);
}

static void write_entry(struct walk *walk, char *at, const struct kft_event *entry,
			const char *category, const char *suffix)
{
	write_function(walk, at, entry, category, suffix);
	at = put_string(writer_begin(walk->out), ",\"caller\":\"");
	at = put_symbol(at, symbols_find_caller(walk->source->symbols, entry->caller, entry->ns),
			entry->caller);
	writer_end(walk->out, put_args_json(walk->source, put_string(at, "\""), entry));
	write_stack(walk, entry);
}

static void write_result(struct walk *walk, const struct kft_event *exit)
{
	char *at = put_result_json(walk->source, writer_begin(walk->out), exit);

	writer_end(walk->out, put_decimal(put_string(at, ",\"duration_ns\":"), exit->duration_ns));
}

static void end_object(struct walk *walk)
{
	writer_end(walk->out, put_string(writer_begin(walk->out), "}}"));
}

static char *begin_instant(struct walk *walk, struct lane *lane, u64 ns)
{
	return put_string(lanes_begin(&walk->lanes, lane, 'i', ns), ",\"s\":\"t\"");
}

/*
 * Times and durations are rounded apart, and CPUs' clocks differ a little. An
 * importer drops a slice that sticks out of another, so no edge may step back.
 */
static u64 next_edge(struct lane *lane, u64 ns)
{
	if (ns > lane->reached_ns)
		lane->reached_ns = ns;
	return lane->reached_ns;
}

static bool wants(struct walk *walk, const struct kft_event *event, struct call *call)
{
	return selection_has(walk->selection, walk->source, event, call);
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct slice *slice = (struct slice *)call->data;
	struct walk *walk = walk_of(calls);

	slice->wanted = !call->is_gap_mark && wants(walk, &call->entry.event, call);
	slice->lane = lanes_get(&walk->lanes, &call->entry.event);
	slice->lane->users++;
	slice->start_ns = next_edge(slice->lane, call->entry.event.ns);
}

/* It lasts as long as what stands under it. */
static void write_gap_mark(struct walk *walk, const struct slice *slice)
{
	u64 end_ns = slice->lane->reached_ns++;
	char *at = lanes_begin(&walk->lanes, slice->lane, 'X', slice->start_ns);

	at = put_microseconds(put_string(at, ",\"dur\":"), end_ns - slice->start_ns);
	writer_end(walk->out, put_string(at, ",\"cat\":\"gap\",\"name\":\"" GAP_MARK "\"}"));
}

/* A call is written at its end, since only then is it known whether it has a duration. */
static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	const struct slice *slice = (const struct slice *)call->data;
	const struct kft_event *entry = &call->entry.event;
	struct walk *walk = walk_of(calls);

	slice->lane->users--;
	if (slice->wanted && call->is_gap_mark) {
		write_gap_mark(walk, slice);
		return;
	}
	if (!slice->wanted ||
	    !selection_has_duration(walk->selection, exit ? exit->duration_ns : 0))
		return;
	if (call->parent && call->parent->is_gap_mark) {
		((struct slice *)call->parent->data)->wanted = true;
		walk->losses->unplaced++;
	}
	if (exit) {
		u64 end_ns = next_edge(slice->lane, entry->ns + exit->duration_ns);
		char *at = lanes_begin(&walk->lanes, slice->lane, 'X', slice->start_ns);

		/* Importers add "ts" and "dur" as doubles, which can reorder equal edges. */
		slice->lane->reached_ns = end_ns + 1;
		at = put_microseconds(put_string(at, ",\"dur\":"), end_ns - slice->start_ns);
		write_entry(walk, at, entry, "call", "");
		write_result(walk, exit);
		if (call_spans_gap(calls, call))
			writer_printf(walk->out, ",\"spans_gap\":true");
	} else if (how == CALL_INFERRED) {
		write_entry(walk, begin_instant(walk, slice->lane, slice->start_ns), entry,
			    "entry", "");
	} else {
		walk->losses->unreturned++;
		write_entry(walk, begin_instant(walk, slice->lane, slice->start_ns), entry,
			    "unreturned", " (no return recorded)");
	}
	end_object(walk);
}

static void on_orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	struct walk *walk = walk_of(calls);

	if (!wants(walk, exit, track->top) ||
	    !selection_has_duration(walk->selection, exit->duration_ns))
		return;
	walk->losses->orphans++;
	write_function(walk, begin_instant(walk, lanes_get(&walk->lanes, exit), exit->ns), exit,
		       "return", " (no entry recorded)");
	write_result(walk, exit);
	end_object(walk);
}

static void write_gap(struct walk *walk, const struct kft_event *gap)
{
	char *at = begin_instant(walk, lanes_get(&walk->lanes, gap), gap->ns);

	walk->losses->gaps++;
	walk->losses->lost += gap->count;
	at = put_string(at, ",\"cat\":\"lost\",\"name\":\"lost events\",\"args\":{\"cpu\":");
	at = put_string(put_decimal(at, gap->cpu), ",\"count\":");
	at = gap->count ? put_decimal(at, gap->count) : put_string(at, "null");
	if (gap->count && gap->until_ns >= gap->ns)
		at = put_decimal(put_string(at, ",\"duration_ns\":"), gap->until_ns - gap->ns);
	at = put_causes(put_string(at, ",\"causes\":["), gap->causes, "\"", ",");
	writer_end(walk->out, put_string(at, "]}}"));
}

static void write_trigger(struct walk *walk, const struct kft_event *trigger)
{
	char *at = lanes_begin(&walk->lanes, lanes_get(&walk->lanes, trigger), 'i', trigger->ns);

	at = put_string(at, ",\"s\":\"p\",\"cat\":\"trigger\",\"name\":");
	at = put_json(at, trigger->text, trigger->text_size);
	at = put_decimal(put_string(at, ",\"args\":{\"cpu\":"), trigger->cpu);
	if (trigger->func) {
		at = put_symbol(put_string(at, ",\"func\":\""),
				symbols_find(walk->source->symbols, trigger->func, trigger->ns),
				trigger->func);
		at = put_string(at, "\"");
	}
	writer_end(walk->out, at);
	write_stack(walk, trigger);
	end_object(walk);
}

static void on_other(struct calls *calls, const struct kft_event *event)
{
	struct walk *walk = walk_of(calls);
	bool wanted = wants(walk, event, NULL);

	walk->markers.gap_until_ns = calls->gaps.until_ns;
	if (event->type == KFT_REC_MARKER) {
		markers_add(&walk->markers, event, wanted);
		return;
	}
	if (!wanted)
		return;
	if (event->type == KFT_REC_LOST) {
		write_gap(walk, event);
	} else if (event->type == KFT_REC_TRIGGER) {
		write_trigger(walk, event);
	} else if (!walk->selection->by_duration) {
		write_entry(walk, begin_instant(walk, lanes_get(&walk->lanes, event), event->ns),
			    event, "entry", "");
		end_object(walk);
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
	struct walk walk = {
		.calls = { .ops = &ops, .ahead.source = source },
		.lanes = { .timeline = timeline, .source = source },
		.markers.lanes = &walk.lanes,
		.source = source,
		.selection = selection,
		.losses = &timeline->losses,
		.out = timeline->out,
	};

	if (!timeline->sources)
		writer_printf(walk.out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
	selection_check(selection, source);
	while (!walk.out->error && calls_next(&walk.calls))
		;
	calls_finish(&walk.calls);
	timeline->losses.forgotten += walk.calls.forgotten;
	timeline->losses.partial |= source->cut || source->incomplete;
	markers_finish(&walk.markers);
	lanes_finish(&walk.lanes);
	selection_warn(selection);
	selection_rewind(selection);
	timeline->sources++;
}

void perfetto_finish(struct perfetto *timeline)
{
	time_t seconds = (time_t)(timeline->zero_ns / NS_PER_SECOND);
	char *caveat = totals_caveat(&timeline->losses), date[32];
	struct tm tm;

	strftime(date, sizeof(date), "%FT%T", gmtime_r(&seconds, &tm));
	writer_printf(timeline->out, "\n],\"otherData\":{\"start_wall\":\"%s.%09lluZ\"", date,
		      timeline->zero_ns % NS_PER_SECOND);
	if (caveat)
		writer_json(timeline->out, ",\"caveat\":", caveat);
	writer_printf(timeline->out, "}}\n");
	free(caveat);
}
