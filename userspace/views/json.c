// SPDX-License-Identifier: GPL-2.0
/* The view of "report --json": one JSON object for each event. */
#include "kmod/lib/registers.h"
#include "trace/marker.h"
#include "views/counters.h"
#include "views/event_kinds.h"
#include "views/gpu_event.h"
#include "views/json_view.h"
#include "views/source_lines.h"
#include "views/ustack.h"
#include "views/values.h"

void json_begin_header(struct json *json, const struct source *source)
{
	const struct trace_info *info = &source->info;
	bool recorded = !source->imports || source->imports->recording;

	json_begin_line(json, "header");
	json_string(json, "host", recorded ? info->machine.nodename : NULL);
	json_string(json, "kernel", recorded ? info->machine.release : NULL);
	json_string(json, "arch", recorded ? info->machine.machine : NULL);
	if (recorded || source->imports->has_wall_clock)
		json_date(json, "start_wall", source_wall_start_ns(source));
	else
		json_null(json, "start_wall");
	json_u64_or_null(json, "start_monotonic_ns", recorded, info->start_ns);
	json_profiles(json, source);
}

void json_write_header(struct json *json, const struct source *source)
{
	json_begin_header(json, source);
	json_end_line(json);
}

static void write_task(struct json_view *view, const struct kft_event *event)
{
	struct task_label *label = task_label(view->labels, event);
	char flags[6];

	if (!label->size) {
		struct writer text = writer_on(label->text, sizeof(label->text));
		struct json fragment = json_fragment(&text);

		json_task(&fragment, event, task_name(event));
		label->size = writer_offset(&text);
	}
	json_splice(&view->json, label->text, label->size);
	kft_state_text(event->state, flags);
	if (event_is_imported(event))
		json_null(&view->json, "flags");
	else
		json_plain(&view->json, "flags", flags, sizeof(flags) - 1);
}

/* Opens the object of an event, and writes the members that every kind has. */
static __always_inline void begin_event(struct json_view *view, const char *type,
					const struct kft_event *event)
{
	json_begin_line(&view->json, type);
	json_u64(&view->json, "ts", source_elapsed_ns(view->source, event->ns));
	if (event_is_imported(event))
		json_null(&view->json, "cpu");
	else
		json_u64(&view->json, "cpu", event->cpu);
	if (event->type != KFT_REC_LOST)
		write_task(view, event);
}

void json_begin_event(struct json_view *view, const char *type, const struct kft_event *event)
{
	begin_event(view, type, event);
}

/* Adds the numbers of the call and the request that the current event is of, or fell in. */
static inline void write_numbers(struct json_view *view)
{
	const struct calls *calls = &view->calls;

	if (calls->call_number)
		json_u64(&view->json, "call", calls->call_number);
	else
		json_null(&view->json, "call");
	if (calls->follows)
		json_u64_or_null(&view->json, "request", calls->request_number,
				 calls->request_number);
}

void json_put_symbol(struct json *json, const struct symbol *symbol, u64 address)
{
	json_symbol(json, "func", symbol, address);
	if (symbol && symbol->image->id)
		json_plain(json, "module", symbol->image->name, symbol->image->name_size);
	else
		json_null(json, "module");
}

static void write_function(struct json_view *view, const struct kft_event *event)
{
	struct json *json = &view->json;

	json_put_symbol(json, source_func(view->source, event), event->func);
	json_hex(json, "addr", event->func);
	if (event_nests(event)) {
		json_u64(json, "depth", event->depth);
		json_u64(json, "level", kft_event_level(event));
	} else {
		json_null(json, "depth");
	}
}

void json_put_entry(struct json_view *view, const struct kft_event *entry)
{
	struct json *json = &view->json;

	write_function(view, entry);
	json_symbol(json, "caller", source_caller(view->source, entry), entry->caller);
	json_hex(json, "call_site", entry->caller);
	json_flag(json, "inferred", entry->call & KFT_CALL_INFERRED);
	json_args(json, view->source, entry);
}

static void write_entry(struct json_view *view, const struct kft_event *entry)
{
	const struct call *begun = view->calls.begun;

	begin_event(view, "entry", entry);
	json_put_entry(view, entry);
	json_flag(&view->json, "recovered", entry->call & CALL_RECOVERED);
	json_flag(&view->json, "parent_unknown", begun && call_is_unplaced(begun));
	if (begun)
		write_numbers(view);
}

static void write_split(struct json *json, const struct time_split *split)
{
	if (!split) {
		json_null(json, "time");
		return;
	}
	json_object(json, "time");
	for (int kind = 0; kind < TIME_KINDS; kind++)
		json_u64(json, time_names[kind].key, split->ns[kind]);
	json_end_object(json);
}

static void write_exit(struct json_view *view, const struct kft_event *exit)
{
	begin_event(view, "exit", exit);
	write_function(view, exit);
	json_result(&view->json, view->source, exit);
	json_u64(&view->json, "duration_ns", exit->duration_ns);
	write_numbers(view);
	if (view->source->info.sched)
		write_split(&view->json, view->calls.split);
	json_counters(&view->json, exit);
}

static void write_gap(struct json_view *view, const struct kft_event *gap)
{
	begin_event(view, "lost", gap);
	json_u64_or_null(&view->json, "count", gap->count, gap->count);
	json_u64(&view->json, "until_ts", source_elapsed_ns(view->source, gap->until_ns));
	json_causes(&view->json, gap);
}

static void write_marker(struct json_view *view, const struct kft_event *event)
{
	struct marker marker = marker_parse(event->text, event->text_size);
	struct json *json = &view->json;

	begin_event(view, "marker", event);
	json_text(json, "text", event->text, event->text_size, "");
	json_string(json, "kind", marker_kind_name(marker.kind));
	if (marker.kind != MARKER_TEXT)
		json_text(json, "name", marker.name, marker.name_size, "");
	if (marker.kind == MARKER_SPAN)
		json_u64(json, "duration_ns", marker.duration_ns);
}

static void write_trigger(struct json_view *view, const struct kft_event *trigger)
{
	begin_event(view, "trigger", trigger);
	write_function(view, trigger);
	json_text(&view->json, "text", trigger->text, trigger->text_size, "");
}

/* The number of registers tells which architecture they are of. */
static void write_registers(struct json *json, const struct kft_event *event)
{
	static const char *const x86_64[] = KFT_X86_64_PTRACE_NAMES;
	static const char *const arm64[] = KFT_ARM64_PTRACE_NAMES;
	const char *const *names = event->nr_regs == ARRAY_SIZE(x86_64) ? x86_64 :
				   event->nr_regs == ARRAY_SIZE(arm64) ? arm64 : NULL;

	json_object(json, "regs");
	for (unsigned int i = 0; names && i < event->nr_regs; i++) {
		if (event->regs_known >> i & 1)
			json_hex(json, names[i], kft_word64(event->regs, i));
	}
	json_end_object(json);
}

static void write_frame(struct json_view *view, const struct kft_event *event, unsigned int level)
{
	struct kft_frame frame = backtrace_frame(event, level);
	const struct symbol *symbol = source_frame_symbol(view->source, frame, event->ns);
	struct json *json = &view->json;
	struct kft_event entry;

	json_object(json, NULL);
	json_put_symbol(json, symbol, frame.address);
	if (frames_entry(event, level, &entry))
		json_args(json, view->source, &entry);
	else if (!level)
		json_args(json, view->source, event);
	json_line_info(json, frame_line_info(view->lines, symbol, frame));
	json_end_object(json);
	for (unsigned int i = 0; frames_tail_caller(event, level, i, &entry); i++) {
		json_object(json, NULL);
		json_put_symbol(json, source_func(view->source, &entry), entry.func);
		json_args(json, view->source, &entry);
		json_flag(json, "tail_call", true);
		json_end_object(json);
	}
}

void json_put_stack(struct json_view *view, const struct kft_event *event)
{
	if (event->stack_flags & KFT_STACK_SHED) {
		json_stack_flags(&view->json, KFT_STACK_SHED);
		return;
	}
	json_stack_flags(&view->json, event->stack_flags);
	json_array(&view->json, "stack");
	for (unsigned int level = !kft_stack_has_func(event); level <= event->nr_frames; level++)
		write_frame(view, event, level);
	json_end_array(&view->json);
}

static void write_other(struct json_view *view, const struct kft_event *event,
			const struct event_kind *kind)
{
	json_begin_event(view, kind->json_type, event);
	kind->put_json(&view->json, view->source, event);
	if (view->source->info.graph)
		write_numbers(view);
}

void json_put_attachments(struct json_view *view, const struct kft_event *event)
{
	const struct line_info *where;

	if (event->regs)
		write_registers(&view->json, event);
	where = event->caller ? caller_line_info(view->lines, view->source, event) : NULL;
	if (where) {
		json_object(&view->json, "call_source");
		json_line_info(&view->json, where);
		json_end_object(&view->json);
	}
	if (event->frames)
		json_put_stack(view, event);
	if (event->ustack)
		json_ustack(&view->json, view->source, event);
}

void json_end_event(struct json_view *view, const struct kft_event *event)
{
	json_put_attachments(view, event);
	json_end_line(&view->json);
}

bool json_begin_kind(struct json_view *view, const struct kft_event *event)
{
	if (event_is_entry(event))
		write_entry(view, event);
	else if (event->type == KFT_REC_EXIT)
		write_exit(view, event);
	else if (event->type == KFT_REC_LOST)
		write_gap(view, event);
	else if (event->type == KFT_REC_MARKER)
		write_marker(view, event);
	else if (event->type == KFT_REC_TRIGGER)
		write_trigger(view, event);
	else if (event_kind_of(event))
		write_other(view, event, event_kind_of(event));
	else
		return false;
	json_put_attachments(view, event);
	return true;
}

void view_json(struct source *source, struct view_options *options, struct writer *out)
{
	static const struct calls_ops ops = {
		.end = calls_select_exit,
		.handoff_end = json_write_never_ran,
	};
	struct json_view view = {
		.calls = view_calls(source, options),
		.json.out = out, .source = source, .lines = options->lines,
	};
	const struct kft_event *event;

	view.calls.ops = &ops;
	json_write_header(&view.json, source);
	while (!out->error && (event = calls_next_selected(&view.calls))) {
		if (event->type == KFT_REC_SCHED)
			json_write_sched(&view, event);
		else if (event->type == KFT_REC_HANDOFF)
			json_write_step(&view, event);
		else if (json_begin_kind(&view, event))
			json_end_line(&view.json);
	}
	calls_finish(&view.calls);
	options->losses.handoffs_forgotten = view.calls.losses.handoffs_forgotten;
}
