// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "kmod/lib/escape.h"
#include "views/counters.h"
#include "views/request_text.h"
#include "views/source_lines.h"
#include "views/text.h"
#include "views/ustack.h"
#include "views/values.h"

void text_put_timestamp(struct writer *out, u64 ns)
{
	u32 us = (u32)(ns % NS_PER_SECOND) / 1000;

	put_padded(out, ns / NS_PER_SECOND, 5, ' ');
	put_char(out, '.');
	put_three_digits(out, us / 1000);
	put_three_digits(out, us % 1000);
}

static void put_prefix(struct text_view *view, struct writer *out, const struct kft_event *event)
{
	struct task_label *label = task_label(view->labels, event);

	if (!label->size) {
		char comm[KFT_ESCAPED_SIZE(KFT_COMM_LEN)];

		kft_escape(comm, task_name(event), strlen(task_name(event)), 0);
		label->size = (size_t)snprintf(label->text, sizeof(label->text), "%16s-%-7u [",
					       comm, event->tid);
	}
	put_bytes(out, label->text, label->size);
	if (event_is_imported(event)) {
		put_string(out, "---] -----");
	} else {
		if (event->cpu >= 1000)
			put_decimal(out, event->cpu / 1000);
		put_three_digits(out, event->cpu % 1000);
		put_string(out, "] ");
		kft_state_text(event->state, writer_reserve(out, sizeof(".....")));
		out->at += strlen(".....");
	}
	put_char(out, ' ');
	text_put_timestamp(out, event->ns);
	put_string(out, ": ");
}

void text_put_function(struct text_view *view, struct writer *out, const struct kft_event *event)
{
	put_colour(view, out, COLOUR_NAME);
	put_mark(view, out, MARK_NAME);
	put_symbol(out, source_func(view->source, event), event->func);
	put_mark(view, out, MARK_END);
	put_colour(view, out, COLOUR_OFF);
}

void text_put_args(struct text_view *view, struct writer *out, const struct kft_event *entry,
		   const char *otherwise)
{
	put_mark(view, out, MARK_ARGS);
	if (view->options->no_args || !put_args(out, view->source, entry))
		put_string(out, otherwise);
	put_mark(view, out, MARK_END);
}

bool text_put_result(struct text_view *view, struct writer *out, const char *before,
		     const struct kft_event *exit)
{
	char marked[16];

	if (view->options->marked) {
		memcpy(stpcpy(marked, before), (char[]){ MARK_RESULT, 0 }, 2);
		before = marked;
	}
	if (!put_result(out, before, view->source, exit))
		return false;
	put_mark(view, out, MARK_END);
	return true;
}

static void put_entry(struct text_view *view, struct writer *out, const struct kft_event *entry)
{
	text_put_function(view, out, entry);
	text_put_args(view, out, entry, "");
	put_string(out, " <-");
	put_symbol(out, source_caller(view->source, entry), entry->caller);
	put_call_site(out, caller_line_info(view->options->lines, view->source, entry));
}

static void put_exit(struct text_view *view, struct writer *out, const struct kft_event *exit)
{
	text_put_function(view, out, exit);
	put_string(out, " returned");
	text_put_result(view, out, " ", exit);
	put_string(out, " after ");
	put_decimal(out, exit->duration_ns);
	put_string(out, " ns");
	put_counters(out, exit);
}

static void put_text(struct writer *out, const char *kind, const struct kft_event *event)
{
	put_string(out, kind);
	put_escaped(out, event->text, event->text_size, 0);
}

static void put_gap(struct text_view *view, struct writer *out, const struct kft_event *gap)
{
	put_colour(view, out, COLOUR_ALARM);
	writer_printf(out, gap->count ? "CPU:%u [LOST %llu" : "CPU:%u [LOST", gap->cpu, gap->count);
	put_string(out, " EVENTS] (");
	for (unsigned int causes = gap->causes; causes; causes &= causes - 1)
		writer_printf(out, "%s%s", causes == gap->causes ? "" : ", ",
			      gap_cause_name(causes));
	put_char(out, ')');
	put_colour(view, out, COLOUR_OFF);
}

static void write_frame(struct text_view *view, struct writer *out, const struct kft_event *event,
			unsigned int level)
{
	struct kft_frame frame = backtrace_frame(event, level);
	const struct symbol *symbol = source_frame_symbol(view->source, frame, event->ns);
	const struct line_info *where = frame_line_info(view->options->lines, symbol, frame);
	struct kft_event entry;

	put_inlined_frames(out, where);
	put_string(out, " => ");
	put_symbol(out, symbol, frame.address);
	if (frames_entry(event, level, &entry))
		text_put_args(view, out, &entry, "");
	put_line_info(out, where);
	put_char(out, '\n');
	for (unsigned int i = 0; frames_tail_caller(event, level, i, &entry); i++) {
		put_string(out, " => ");
		put_symbol(out, source_func(view->source, &entry), entry.func);
		text_put_args(view, out, &entry, "");
		put_string(out, " [tail call]\n");
	}
}

void text_write_stack(struct text_view *view, struct writer *out, const struct kft_event *event)
{
	if (event->stack_flags & KFT_STACK_SHED) {
		put_string(out, " => (stack shed)\n");
		return;
	}
	for (unsigned int level = !kft_stack_has_func(event); level <= event->nr_frames; level++)
		write_frame(view, out, event, level);
	if (event->stack_flags & KFT_STACK_CUT)
		put_string(out, " => ...\n");
}

void text_end_line(struct text_view *view, struct writer *out, const struct kft_event *event,
		   u64 count)
{
	if (count != 1) {
		put_colour(view, out, COLOUR_NOTE);
		put_string(out, " /* ");
		put_decimal(out, count);
		put_string(out, " times */");
		put_colour(view, out, COLOUR_OFF);
	}
	put_char(out, '\n');
	if (event->frames)
		text_write_stack(view, out, event);
	if (event->ustack)
		put_ustack(out, view->source, event);
}

void text_write_event(struct text_view *view, struct writer *out, const struct kft_event *event,
		      u64 count)
{
	if (!text_shows(event))
		return;
	if (event->type == KFT_REC_LOST)
		put_gap(view, out, event);
	else
		put_prefix(view, out, event);
	if (event_is_entry(event))
		put_entry(view, out, event);
	else if (event->type == KFT_REC_EXIT)
		put_exit(view, out, event);
	else if (event->type == KFT_REC_MARKER)
		put_text(out, "tracing_mark_write: ", event);
	else if (event->type == KFT_REC_TRIGGER)
		put_text(out, "trigger: ", event);
	else if (event->type != KFT_REC_LOST)
		event_kind_of(event)->put_text(out, view->source, event);
	text_end_line(view, out, event, count);
}

static bool callers_alike(struct source *source, const struct kft_event *a,
			  const struct kft_event *b, unsigned int level)
{
	struct kft_event of_a, of_b;
	bool known = frames_entry(a, level, &of_a);

	return known == frames_entry(b, level, &of_b) &&
	       (!known || values_alike(source, &of_a, &of_b));
}

static bool tail_callers_alike(struct source *source, const struct kft_event *a,
			       const struct kft_event *b, unsigned int level)
{
	struct kft_event of_a, of_b;
	unsigned int i;

	for (i = 0; frames_tail_caller(a, level, i, &of_a); i++) {
		if (!frames_tail_caller(b, level, i, &of_b) || of_a.func != of_b.func ||
		    !values_alike(source, &of_a, &of_b))
			return false;
	}
	return !frames_tail_caller(b, level, i, &of_b);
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
		    !callers_alike(source, a, b, i + 1) || !tail_callers_alike(source, a, b, i + 1))
			return false;
	}
	return !a->frames || tail_callers_alike(source, a, b, 0);
}

bool text_entries_alike(struct text_view *view, const struct kft_event *a,
			const struct kft_event *b)
{
	return a->func == b->func && a->caller == b->caller && a->type == b->type &&
	       a->tid == b->tid && a->cpu == b->cpu && a->state == b->state &&
	       a->depth == b->depth && a->call == b->call &&
	       (view->options->no_args || values_alike(view->source, a, b)) &&
	       !memcmp(a->comm, b->comm, sizeof(a->comm)) && stacks_alike(view->source, a, b) &&
	       a->ustack == b->ustack &&
	       source_func(view->source, a) == source_func(view->source, b);
}

void text_flush(struct text_view *view)
{
	if (view->run_count)
		text_write_event(view, view->out, &view->run.event, view->run_count);
	view->run_count = 0;
}

void text_add(struct text_view *view, const struct kft_event *event)
{
	if (!text_shows(event))
		return;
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

static void add_request_event(struct text_view *view, const struct calls *calls)
{
	text_flush(view);
	put_prefix(view, view->out, calls->ahead.event);
	put_request_event(view->out, calls);
	text_end_line(view, view->out, calls->ahead.event, 1);
}

void view_text(struct source *source, struct view_options *options, struct writer *out)
{
	struct text_view view = { .source = source, .options = options, .out = out };
	struct calls calls = view_calls(source, options);
	const struct kft_event *event;

	text_write_title(&view);
	while (!out->error && (event = calls_next_selected(&calls))) {
		if (event->type == KFT_REC_SCHED || event->type == KFT_REC_HANDOFF)
			add_request_event(&view, &calls);
		else
			text_add(&view, event);
	}
	calls_finish(&calls);
	options->losses.handoffs_forgotten = calls.losses.handoffs_forgotten;
	text_finish(&view);
}
