// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "base/json.h"
#include "kmod/lib/registers.h"
#include "trace/marker.h"
#include "views/event_format.h"
#include "views/source_lines.h"
#include "views/stream.h"
#include "views/values.h"
#include "views/views.h"

struct json_view {
	struct source *source;
	struct lines *lines;
	struct writer *out;
	struct task_label labels[TASK_LABELS];
};

static void write_header(const struct origin *origin, struct writer *out)
{
	u64 wall_ns = origin->start_ns + (u64)origin->wall_offset_ns;
	time_t seconds = (time_t)(wall_ns / NS_PER_SECOND);
	char date[32];
	struct tm tm;

	strftime(date, sizeof(date), "%FT%T", gmtime_r(&seconds, &tm));
	writer_json(out, "{\"type\":\"header\",\"host\":", origin->machine.nodename);
	writer_json(out, ",\"kernel\":", origin->machine.release);
	writer_json(out, ",\"arch\":", origin->machine.machine);
	writer_printf(out, ",\"start_wall\":\"%s.%09lluZ\",\"start_monotonic_ns\":%llu}\n",
		      date, wall_ns % NS_PER_SECOND, origin->start_ns);
}

static char *put_time(const struct json_view *view, char *at, u64 ns)
{
	u64 start_ns = view->source->origin.start_ns;

	return put_decimal(at, ns > start_ns ? ns - start_ns : 0);
}

static char *put_address(char *at, u64 value)
{
	*at++ = '"';
	return put_string(put_hex(at, value), "\"");
}

static char *put_name(char *at, const struct symbol *symbol, u64 address)
{
	*at++ = '"';
	return put_string(put_symbol(at, symbol, address), "\"");
}

static char *put_place(char *at, const struct symbol *symbol, u64 address)
{
	at = put_name(put_string(at, "\"func\":"), symbol, address);
	if (!symbol || !symbol->image->id)
		return put_string(at, ",\"module\":null");
	at = put_string(at, ",\"module\":\"");
	return put_string(put_bytes(at, symbol->image->name, symbol->image->name_size), "\"");
}

static char *put_function(struct json_view *view, char *at, const struct kft_event *event)
{
	return put_place(at, symbols_find(view->source->symbols, event->func, event->ns),
			 event->func);
}

static char *put_task(struct json_view *view, char *at, const struct kft_event *event)
{
	struct task_label *label = task_label(view->labels, event);

	if (!label->size) {
		const char *name = task_name(event);
		char *end = put_decimal(put_string(label->text, ",\"pid\":"), event->pid);

		end = put_decimal(put_string(end, ",\"tid\":"), event->tid);
		end = put_json(put_string(end, ",\"comm\":"), name, strlen(name));
		label->size = (size_t)(end - label->text);
	}
	at = put_bytes(at, label->text, label->size);
	at = put_state(put_string(at, ",\"flags\":\""), event->state);
	return put_string(at, "\"");
}

static char *put_call(struct json_view *view, char *at, const struct kft_event *event)
{
	at = put_function(view, put_string(at, ","), event);
	at = put_address(put_string(at, ",\"addr\":"), event->func);
	at = put_string(at, ",\"depth\":");
	if (event->type != KFT_REC_CALL && event->type != KFT_REC_EXIT)
		return put_string(at, "null");
	at = put_string(put_decimal(at, event->depth), ",\"level\":");
	return put_decimal(at, kft_event_level(event));
}

static char *put_entry(struct json_view *view, char *at, const struct kft_event *event)
{
	const struct symbol *caller = symbols_find_caller(view->source->symbols, event->caller,
							  event->ns);

	at = put_name(put_string(at, ",\"caller\":"), caller, event->caller);
	at = put_address(put_string(at, ",\"call_site\":"), event->caller);
	if (event->call & KFT_CALL_INFERRED)
		at = put_string(at, ",\"inferred\":true");
	return put_args_json(view->source, at, event);
}

static char *put_gap(struct json_view *view, char *at, const struct kft_event *event)
{
	at = put_string(at, ",\"count\":");
	at = event->count ? put_decimal(at, event->count) : put_string(at, "null");
	at = put_time(view, put_string(at, ",\"until_ts\":"), event->until_ns);
	at = put_causes(put_string(at, ",\"causes\":["), event->causes, "\"", ",");
	return put_string(at, "]");
}

static char *put_marker(char *at, const struct kft_event *event)
{
	struct marker marker = marker_parse(event->text, event->text_size);

	at = put_string(put_string(at, ",\"kind\":\""), marker_kind_name(marker.kind));
	at = put_string(at, "\"");
	if (marker.kind != MARKER_TEXT)
		at = put_json(put_string(at, ",\"name\":"), marker.name, marker.name_size);
	if (marker.kind == MARKER_SPAN)
		at = put_decimal(put_string(at, ",\"duration_ns\":"), marker.duration_ns);
	return at;
}

/* Their number tells the architecture. */
static char *put_registers(char *at, const struct kft_event *event)
{
	static const char *const x86_64[] = KFT_X86_64_PTRACE_NAMES;
	static const char *const arm64[] = KFT_ARM64_PTRACE_NAMES;
	const char *const *names = event->nr_regs == ARRAY_SIZE(x86_64) ? x86_64 :
				   event->nr_regs == ARRAY_SIZE(arm64) ? arm64 : NULL;
	const char *before = "\"";
	unsigned int i;
	u64 value;

	at = put_string(at, ",\"regs\":{");
	for (i = 0; names && i < event->nr_regs; i++) {
		if (!(event->regs_known >> i & 1))
			continue;
		memcpy(&value, event->regs + i * sizeof(value), sizeof(value));
		at = put_string(put_string(at, before), names[i]);
		at = put_address(put_string(at, "\":"), value);
		before = ",\"";
	}
	return put_string(at, "}");
}

static const char *type_name(u16 type)
{
	switch (type) {
	case KFT_REC_LOST:
		return "lost";
	case KFT_REC_EXIT:
		return "exit";
	case KFT_REC_MARKER:
		return "marker";
	case KFT_REC_TRIGGER:
		return "trigger";
	default:
		return "entry";
	}
}

static char *put_event(struct json_view *view, char *at, const struct kft_event *event)
{
	at = put_string(put_string(at, "{\"type\":\""), type_name(event->type));
	at = put_time(view, put_string(at, "\",\"ts\":"), event->ns);
	at = put_decimal(put_string(at, ",\"cpu\":"), event->cpu);
	if (event->type == KFT_REC_LOST)
		return put_gap(view, at, event);

	at = put_task(view, at, event);
	if (event->type != KFT_REC_MARKER)
		at = put_call(view, at, event);
	if (event->text)
		return put_json(put_string(at, ",\"text\":"), event->text, event->text_size);
	if (event->type != KFT_REC_EXIT)
		return put_entry(view, at, event);
	at = put_result_json(view->source, at, event);
	return put_decimal(put_string(at, ",\"duration_ns\":"), event->duration_ns);
}

static void write_frame(struct json_view *view, const struct kft_event *event, unsigned int level)
{
	struct kft_frame frame = backtrace_frame(event, level);
	const struct symbol *symbol = source_frame_symbol(view->source, frame, event->ns);
	char *at = writer_begin(view->out);
	struct kft_event entry;

	at = put_place(put_string(at, level > (event->func ? 0U : 1U) ? ",{" : "{"), symbol, frame.address);
	if (frames_entry(event, level, &entry))
		at = put_args_json(view->source, at, &entry);
	else if (!level)
		at = put_args_json(view->source, at, event);
	writer_end(view->out, at);
	write_place_json(view->out, ",", frame_place(view->lines, symbol, frame));
	writer_end(view->out, put_string(writer_begin(view->out), "}"));
}

static void write_call_site(struct json_view *view, const struct kft_event *entry)
{
	const struct place *place = caller_place(view->lines, view->source, entry);

	if (!place)
		return;
	write_place_json(view->out, ",\"call_source\":{", place);
	writer_end(view->out, put_string(writer_begin(view->out), "}"));
}

static void write_stack(struct json_view *view, const struct kft_event *event)
{
	struct writer *out = view->out;
	char *at = writer_begin(out);
	unsigned int i;

	if (event->stack_flags & KFT_STACK_SHED) {
		writer_end(out, put_string(at, ",\"stack_shed\":true"));
		return;
	}
	if (event->stack_flags & KFT_STACK_CUT)
		at = put_string(at, ",\"stack_cut\":true");
	writer_end(out, put_string(at, ",\"stack\":["));
	for (i = !event->func; i <= event->nr_frames; i++)
		write_frame(view, event, i);
	writer_end(out, put_string(writer_begin(out), "]"));
}

void view_json(struct source *source, struct view_options *options, struct writer *out)
{
	struct json_view view = { .source = source, .lines = options->lines, .out = out };
	const struct kft_event *event;
	struct event_stream stream;

	write_header(&source->origin, out);
	event_stream_start(&stream, source, options);
	while (!out->error && (event = event_stream_next(&stream))) {
		writer_end(out, put_event(&view, writer_begin(out), event));
		if (stream.under_gap_mark)
			writer_end(out, put_string(writer_begin(out), ",\"parent_unknown\":true"));
		if (event->type == KFT_REC_MARKER)
			writer_end(out, put_marker(writer_begin(out), event));
		if (event->regs)
			writer_end(out, put_registers(writer_begin(out), event));
		if (view.lines && event->caller)
			write_call_site(&view, event);
		if (event->frames)
			write_stack(&view, event);
		writer_end(out, put_string(writer_begin(out), "}\n"));
	}
	event_stream_finish(&stream);
}
