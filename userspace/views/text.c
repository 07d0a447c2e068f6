// SPDX-License-Identifier: GPL-2.0
#include "kmod/escape.h"
#include "views/parts.h"
#include "views/views.h"

struct text_view {
	struct source *source;
	struct writer *out;
	struct task_label labels[TASK_LABELS];
};

static char *put_task(struct text_view *view, char *at, const struct kft_event *event)
{
	struct task_label *label = task_label(view->labels, event);

	if (!label->size) {
		char comm[KFT_ESCAPED_SIZE(KFT_COMM_LEN)];

		kft_escape(comm, task_name(event), strlen(task_name(event)), 0);
		label->size = (size_t)snprintf(label->text, sizeof(label->text), "%16s-%-7u [",
					       comm, event->tid);
	}
	return put_bytes(at, label->text, label->size);
}

static char *put_prefix(struct text_view *view, char *at, const struct kft_event *event)
{
	at = put_task(view, at, event);
	at = put_padded(at, event->cpu, 3, '0');
	at = put_string(at, "] ");
	at = put_state(at, event->state);
	*at++ = ' ';
	at = put_padded(at, event->ns / NS_PER_SECOND, 5, ' ');
	*at++ = '.';
	at = put_padded(at, event->ns % NS_PER_SECOND / 1000, 6, '0');
	return put_string(at, ": ");
}

static char *put_function(struct text_view *view, char *at, const struct kft_event *event)
{
	return put_symbol(at, symbols_find(view->source->symbols, event->func, event->ns),
			  event->func);
}

static char *put_entry(struct text_view *view, char *at, const struct kft_event *event)
{
	unsigned int i;

	at = put_function(view, at, event);
	for (i = 0; i < event->nr_args; i++) {
		at = i ? put_string(at, ", ") : put_string(at, "(");
		at = put_hex(at, kft_word64(event->args, i));
	}
	if (event->nr_args)
		*at++ = ')';
	at = put_string(at, " <-");
	return put_symbol(at, symbols_find_caller(view->source->symbols, event->caller, event->ns),
			  event->caller);
}

static char *put_exit(struct text_view *view, char *at, const struct kft_event *event)
{
	at = put_function(view, at, event);
	at = put_hex(put_string(at, " returned "), event->retval);
	at = put_decimal(put_string(at, " after "), event->duration_ns);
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
	at = put_decimal(put_string(at, " [LOST "), event->count);
	at = put_causes(put_string(at, " EVENTS] ("), event->causes, "", ", ");
	return put_string(at, ")");
}

static char *put_event(struct text_view *view, char *at, const struct kft_event *event)
{
	if (event->type == KFT_REC_LOST)
		return put_gap(at, event);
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

static void write_frame(struct writer *out, const struct symbol *symbol, u64 address)
{
	char *at = put_string(writer_begin(out), " => ");

	writer_end(out, put_string(put_symbol(at, symbol, address), "\n"));
}

static void write_stack(struct text_view *view, const struct kft_event *event)
{
	struct writer *out = view->out;
	unsigned int i;

	if (event->stack_flags & KFT_STACK_SHED) {
		writer_end(out, put_string(writer_begin(out), " => (stack shed)\n"));
		return;
	}
	if (event->func)
		write_frame(out, symbols_find(view->source->symbols, event->func, event->ns),
			    event->func);
	for (i = 0; i < event->nr_frames; i++) {
		struct kft_frame frame = kft_event_frame(event, i);

		write_frame(out, source_frame_symbol(view->source, frame, event->ns),
			    frame.address);
	}
	if (event->stack_flags & KFT_STACK_CUT)
		writer_end(out, put_string(writer_begin(out), " => ...\n"));
}

void view_text(struct source *source, struct writer *out)
{
	struct text_view view = { .source = source, .out = out };
	const struct kft_event *event;

	writer_printf(out, "# tracer: kftrace\n#\n#%15s-%-7s %-5s %s %12s  %s\n",
		      "TASK", "TID", "CPU", "FLAGS", "TIMESTAMP", "FUNCTION");
	while (!out->error && (event = source_next(source))) {
		writer_end(out, put_string(put_event(&view, writer_begin(out), event), "\n"));
		if (event->frames)
			write_stack(&view, event);
	}
}
