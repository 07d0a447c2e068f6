// SPDX-License-Identifier: GPL-2.0
/* Makes the rows of a recording: one for each call, and one for each other event. */
#include "base/number.h"
#include "calls/open_calls.h"
#include "views/counters.h"
#include "views/json_view.h"
#include "views/table.h"
#include "views/values.h"

struct pass {
	struct json_view view;		/* first, so that a callback can cast to this struct */
	struct table_writer *writer;
	struct bytes line;		/* what @view.json has written */
	struct table_splitter splitters[NR_TABLES];
};

static struct pass *pass_of(struct calls *calls)
{
	return (struct pass *)calls;
}

/* Adds the line that has just been written, if there is one, to the table @id. */
static void add_line(struct pass *pass, enum table_id id)
{
	const struct table *table = &tables[id];
	struct cell cells[TABLE_COLUMNS_MAX];
	char number[NUMBER_MAX];
	size_t size = (size_t)(format_decimal(number, pass->writer->recordings) - number);

	writer_flush(pass->view.json.out);
	if (!pass->line.size)
		return;
	table_split(&pass->splitters[id], table, (char *)pass->line.data, pass->line.size, cells);
	cells[table->nr_columns - 1] = (struct cell){ CELL_NUMBER, number, size };
	pass->writer->put_row(pass->writer, id, cells);
	pass->line.size = 0;
}

static void end_row(struct pass *pass, enum table_id id)
{
	json_end_line(&pass->view.json);
	add_line(pass, id);
}

static void put_return(struct pass *pass, const struct kft_event *exit)
{
	const struct calls *calls = &pass->view.calls;
	struct json *json = &pass->view.json;

	json_result(json, pass->view.source, exit);
	json_counters(json, exit);
	json_u64(json, "duration_ns", exit->duration_ns);
	json_u64(json, "self_ns", calls->times.self_ns);
	for (int kind = 0; calls->split && kind < TIME_KINDS; kind++)
		json_u64(json, time_names[kind].key, calls->split->ns[kind]);
}

/* The data of a call is only this flag. */
static void on_unreturned(struct calls *calls, struct call *call, bool certain)
{
	call->data[0] = certain;
}

static u64 open_ns(const struct calls *calls, const struct kft_event *entry)
{
	return sub_or_zero(calls_recorded_until(calls), entry->ns);
}

static void put_open(struct pass *pass, const struct kft_event *entry)
{
	struct json *json = &pass->view.json;

	json_u64(json, "open_ns", open_ns(&pass->view.calls, entry));
	json_flag(json, "returned_since", entry->call & KFT_CALL_OVER);
	json_flag(json, "values_lost", entry->call & KFT_CALL_NO_VALUES);
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	const struct kft_event *entry = &call->entry.event;
	bool is_open = !exit && (call->data[0] || entry->call & KFT_CALL_OPEN);
	u64 ns = exit ? exit->duration_ns : is_open ? open_ns(calls, entry) : 0;
	struct pass *pass = pass_of(calls);
	struct json *json = &pass->view.json;

	if (!call->selected || !selection_has_duration(calls->selection, ns))
		return;
	json_begin_event(&pass->view, "call", entry);
	json_put_entry(&pass->view, entry);
	json_put_attachments(&pass->view, entry);
	json_u64(json, "call", call->number);
	if (call->parent && !call_is_unplaced(call))
		json_u64(json, "parent", call->parent->number);
	json_flag(json, "parent_unknown", call_is_unplaced(call));
	json_u64(json, "request", call->request->number);
	if (call->run)
		json_u64(json, "handoff", call->run->id);
	if (exit)
		put_return(pass, exit);
	if (is_open)
		put_open(pass, entry);
	json_flag(json, "unfinished", how == CALL_UNFINISHED);
	json_flag(json, "spans_gap", call_spans_gap(calls, call));
	end_row(pass, TABLE_CALLS);
	calls->losses.unplaced += call_is_unplaced(call);
	calls->losses.unreturned += !exit && !is_open && how != CALL_INFERRED;
}

static void on_orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	struct pass *pass = pass_of(calls);

	if (!selection_has_duration(calls->selection, exit->duration_ns))
		return;
	calls->losses.orphans++;
	if (pass->writer->calls_only)
		return;
	json_begin_kind(&pass->view, exit);
	end_row(pass, TABLE_ORPHANS);
}

/* The entry of a flat recording is a call too. struct calls numbers only those of a graph. */
static void add_flat_entry(struct pass *pass, const struct kft_event *entry)
{
	struct calls *calls = &pass->view.calls;
	bool is_open = entry->call & KFT_CALL_OPEN;

	calls->nr_calls++;
	if (!calls->selected ||
	    !selection_has_duration(calls->selection, is_open ? open_ns(calls, entry) : 0))
		return;
	json_begin_kind(&pass->view, entry);
	json_u64(&pass->view.json, "call", calls->nr_calls);
	if (is_open)
		put_open(pass, entry);
	end_row(pass, TABLE_CALLS);
}

static void add_event(struct pass *pass, const struct kft_event *event, enum table_id id)
{
	const struct calls *calls = &pass->view.calls;
	struct json *json = &pass->view.json;

	json_begin_kind(&pass->view, event);
	json_u64_or_null(json, "call", calls->call_number, calls->call_number);
	json_u64_or_null(json, "request", calls->request_number, calls->request_number);
	end_row(pass, id);
}

static void on_other(struct calls *calls, const struct kft_event *event)
{
	struct pass *pass = pass_of(calls);

	if (event->type == KFT_REC_ENTRY)
		add_flat_entry(pass, event);
	if (pass->writer->calls_only || !calls->selected ||
	    (event->type != KFT_REC_LOST &&
	     !selection_has_duration(calls->selection, event->duration_ns)))
		return;
	switch (event->type) {
	case KFT_REC_MARKER:
		return add_event(pass, event, TABLE_MARKERS);
	case KFT_REC_TRACEPOINT:
		return add_event(pass, event, TABLE_EVENTS);
	case KFT_REC_LOG:
		return add_event(pass, event, TABLE_LOG);
	case KFT_REC_TRIGGER:
		return add_event(pass, event, TABLE_TRIGGERS);
	case EVENT_GPU:
	case EVENT_API:
	case EVENT_FAULT:
		return add_event(pass, event, TABLE_GPU);
	case KFT_REC_LOST:
		return add_event(pass, event, TABLE_LOST);
	case KFT_REC_SCHED:
		json_write_sched(&pass->view, event);
		return add_line(pass, TABLE_SCHED);
	case KFT_REC_HANDOFF:
		json_write_step(&pass->view, event);
		return add_line(pass, TABLE_HANDOFFS);
	}
}

static void on_handoff_end(struct calls *calls, struct handoff *handoff)
{
	if (pass_of(calls)->writer->calls_only)
		return;
	json_write_never_ran(calls, handoff);
	add_line(pass_of(calls), TABLE_HANDOFFS);
}

static void add_metadata(struct pass *pass, const struct bytes *metadata)
{
	const char *key = (const char *)metadata->data, *value, *last;

	for (size_t rest = metadata->size; rest; rest -= (size_t)(last + 1 - key), key = last + 1) {
		value = memchr(key, 0, rest);
		last = value ? memchr(value + 1, 0, rest - strlen(key) - 1) : NULL;
		if (!last)
			return;
		json_object(&pass->view.json, NULL);
		json_string(&pass->view.json, "key", key);
		json_string(&pass->view.json, "value", value + 1);
		end_row(pass, TABLE_METADATA);
	}
}

static void add_recording(struct pass *pass, const char *path)
{
	json_begin_header(&pass->view.json, pass->view.source);
	json_string(&pass->view.json, "file", path);
	end_row(pass, TABLE_RECORDINGS);
	add_metadata(pass, &pass->view.source->header);
	add_metadata(pass, &pass->view.source->trailer);
}

void table_add(struct table_writer *writer, struct source *source, const char *path,
	       struct selection *selection)
{
	static const struct calls_ops ops = {
		.call_size = sizeof(u64), .end = on_end, .orphan = on_orphan, .other = on_other,
		.handoff_end = on_handoff_end,
	};
	struct frames *frames = frames_new(source);
	struct pass pass = { .view.source = source, .writer = writer };
	struct calls *calls = &pass.view.calls;

	*calls = (struct calls){
		.ops = &ops, .ahead = { source, frames }, .selection = selection,
		.follows = source->info.follow, .losses = writer->losses,
		.nr_calls = writer->calls, .requests.count = writer->requests,
	};
	pass.view.json.out = writer_open_bytes(&pass.line);
	writer->recordings++;
	selection_check(selection, source);
	while (!writer->failed && calls_next(calls))
		;
	writer->calls = calls->nr_calls;
	writer->requests = calls->requests.count;
	calls_visit_unreturned(calls, on_unreturned);
	calls_finish(calls);
	writer->losses = calls->losses;
	if (!writer->calls_only)
		add_recording(&pass, path);
	selection_finish(selection);
	writer_close(pass.view.json.out);
	bytes_free(&pass.line);
	for (int id = 0; id < NR_TABLES; id++)
		bytes_free(&pass.splitters[id].unescaped);
	frames_free(frames);
}
