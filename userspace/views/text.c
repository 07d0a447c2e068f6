// SPDX-License-Identifier: GPL-2.0
#include "kmod/lib/escape.h"
#include "views/source_lines.h"
#include "views/stream.h"
#include "views/text.h"
#include "views/values.h"

static char *put_task(struct text_view *view, char *at, const struct kft_event *event)
{
	struct task_label *label = task_label(view->labels, event);

	if (!label->size) {
		char comm[KFT_ESCAPED_SIZE(KFT_COMM_LEN)];

		kft_escape(comm, task_name(event), strlen(task_name(event)), 0);
		label->size = (size_t)snprintf(label->text, sizeof(label->text), "%16s-%-7u [",
					       comm, event->tid);
	}
	return put_short(at, label->text, label->size);
}

static char *put_time(struct second_label *second, char *at, u64 ns)
{
	u32 us;

	if (!second->size || ns < second->ns || ns - second->ns >= NS_PER_SECOND) {
		second->ns = ns - ns % NS_PER_SECOND;
		second->size = (size_t)(put_padded(second->text, ns / NS_PER_SECOND, 5, ' ') -
					second->text);
	}
	us = (u32)(ns - second->ns) / 1000;
	at = put_string(put_short(at, second->text, second->size), ".");
	return put_three_digits(put_three_digits(at, us / 1000), us % 1000);
}

static char *put_prefix(struct text_view *view, char *at, const struct kft_event *event)
{
	at = put_task(view, at, event);
	at = event->cpu < 1000 ? put_three_digits(at, event->cpu) : put_decimal(at, event->cpu);
	at = put_string(at, "] ");
	at = put_state(at, event->state);
	*at++ = ' ';
	return put_string(put_time(&view->second, at, event->ns), ": ");
}

char *text_put_function(struct text_view *view, char *at, const struct kft_event *event)
{
	at = put_symbol(put_colour(view, at, COLOUR_NAME),
			symbols_find(view->source->symbols, event->func, event->ns), event->func);
	return put_colour(view, at, COLOUR_OFF);
}

static char *put_entry(struct text_view *view, char *at, const struct kft_event *event)
{
	at = put_args_text(view->source, text_put_function(view, at, event), event);
	at = put_string(at, " <-");
	at = put_symbol(at, symbols_find_caller(view->source->symbols, event->caller, event->ns),
			event->caller);
	return put_call_site_text(at, caller_place(view->options->lines, view->source, event));
}

static char *put_exit(struct text_view *view, char *at, const struct kft_event *event)
{
	char *result = put_string(text_put_function(view, at, event), " returned ");

	at = put_result_text(view->source, result, event);
	at = put_decimal(put_string(at - (at == result), " after "), event->duration_ns);
	return put_string(at, " ns");
}

static char *put_text(char *at, const char *kind, const struct kft_event *event)
{
	at = put_string(at, kind);
	return at + kft_escape(at, event->text, event->text_size, 0);
}

static char *put_gap(char *at, const struct kft_event *event)
{
	at = put_decimal(put_string(at, "CPU:"), event->cpu);
	at = put_string(at, " [LOST");
	if (event->count)
		at = put_decimal(put_string(at, " "), event->count);
	at = put_causes(put_string(at, " EVENTS] ("), event->causes, "", ", ");
	return put_string(at, ")");
}

static char *put_event(struct text_view *view, char *at, const struct kft_event *event)
{
	if (event->type == KFT_REC_LOST)
		return put_colour(view, put_gap(put_colour(view, at, COLOUR_ALARM), event),
				  COLOUR_OFF);
	at = put_prefix(view, at, event);
	switch (event->type) {
	case KFT_REC_EXIT:
		return put_exit(view, at, event);
	case KFT_REC_MARKER:
		return put_text(at, "tracing_mark_write: ", event);
	case KFT_REC_TRIGGER:
		return put_text(at, "trigger: ", event);
	default:
		return put_entry(view, at, event);
	}
}

static void write_frame(struct text_view *view, struct writer *out, const struct kft_event *event,
			unsigned int level)
{
	struct kft_frame frame = backtrace_frame(event, level);
	const struct symbol *symbol = source_frame_symbol(view->source, frame, event->ns);
	const struct place *place = frame_place(view->options->lines, symbol, frame);
	struct kft_event entry;
	char *at;

	write_inlined_text(out, place);
	at = put_symbol(put_string(writer_begin(out), " => "), symbol, frame.address);
	if (frames_entry(event, level, &entry))
		at = put_args_text(view->source, at, &entry);
	writer_end(out, put_string(put_place_text(at, place), "\n"));
}

void text_write_stack(struct text_view *view, struct writer *out, const struct kft_event *event)
{
	unsigned int i;

	if (event->stack_flags & KFT_STACK_SHED) {
		writer_end(out, put_string(writer_begin(out), " => (stack shed)\n"));
		return;
	}
	for (i = !event->func; i <= event->nr_frames; i++)
		write_frame(view, out, event, i);
	if (event->stack_flags & KFT_STACK_CUT)
		writer_end(out, put_string(writer_begin(out), " => ...\n"));
}

char *text_put_count(const struct text_view *view, char *at, u64 count)
{
	if (count == 1)
		return at;
	at = put_decimal(put_string(put_colour(view, at, COLOUR_NOTE), " /* "), count);
	return put_colour(view, put_string(at, " times */"), COLOUR_OFF);
}

void text_write_event(struct text_view *view, struct writer *out, const struct kft_event *event,
		      u64 count)
{
	char *at = put_event(view, writer_begin(out), event);

	writer_end(out, put_string(text_put_count(view, at, count), "\n"));
	if (event->frames)
		text_write_stack(view, out, event);
}

static bool callers_alike(struct source *source, const struct kft_event *a,
			  const struct kft_event *b, unsigned int level)
{
	struct kft_event of_a, of_b;
	bool known = frames_entry(a, level, &of_a);

	return known == frames_entry(b, level, &of_b) &&
	       (!known || values_alike(source, &of_a, &of_b));
}

static bool stacks_alike(struct source *source, const struct kft_event *a,
			 const struct kft_event *b)
{
	unsigned int i;

	if (!a->frames != !b->frames || a->nr_frames != b->nr_frames ||
	    a->stack_flags != b->stack_flags)
		return false;
	for (i = 0; i < a->nr_frames; i++) {
		if (kft_event_frame(a, i).address != kft_event_frame(b, i).address ||
		    !callers_alike(source, a, b, i + 1))
			return false;
	}
	return true;
}

bool text_entries_alike(struct text_view *view, const struct kft_event *a,
			const struct kft_event *b)
{
	struct symbols *symbols = view->source->symbols;

	return a->func == b->func && a->caller == b->caller && a->type == b->type &&
	       a->tid == b->tid && a->cpu == b->cpu && a->state == b->state &&
	       a->depth == b->depth && a->call == b->call && values_alike(view->source, a, b) &&
	       !memcmp(a->comm, b->comm, sizeof(a->comm)) && stacks_alike(view->source, a, b) &&
	       symbols_find(symbols, a->func, a->ns) == symbols_find(symbols, b->func, b->ns);
}

void text_flush(struct text_view *view)
{
	if (view->run_count)
		text_write_event(view, view->out, &view->run.event, view->run_count);
	view->run_count = 0;
}

void text_add(struct text_view *view, const struct kft_event *event)
{
	if (view->run_count && text_entries_alike(view, &view->run.event, event)) {
		view->run_count++;
		return;
	}
	text_flush(view);
	if (view->options->fold && event->type == KFT_REC_ENTRY) {
		event_keep(&view->run, event);
		view->run_count = 1;
	} else {
		text_write_event(view, view->out, event, 1);
	}
}

void text_finish(struct text_view *view)
{
	text_flush(view);
	event_forget(&view->run);
}

void text_write_title(struct text_view *view)
{
	writer_printf(view->out, "# tracer: kftrace\n#\n#%15s-%-7s %-5s %s %12s  %s\n",
		      "TASK", "TID", "CPU", "FLAGS", "TIMESTAMP", "FUNCTION");
}

void view_text(struct source *source, struct view_options *options, struct writer *out)
{
	struct text_view view = { .source = source, .options = options, .out = out };
	const struct kft_event *event;
	struct event_stream stream;

	text_write_title(&view);
	event_stream_start(&stream, source, options);
	while (!out->error && (event = event_stream_next(&stream)))
		text_add(&view, event);
	event_stream_finish(&stream);
	text_finish(&view);
}
