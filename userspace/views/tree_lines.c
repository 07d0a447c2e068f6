// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/conventions.h"
#include "calls/converters.h"
#include "kmod/lib/escape.h"
#include "trace/bound_event.h"
#include "views/counters.h"
#include "views/ranges.h"
#include "views/source_lines.h"
#include "views/tree_lines.h"
#include "views/values.h"

#define TASK_WIDTH	24
#define TIME_WIDTH	14

const char *const call_endings[] = {
	[CALL_MISSED] = "return missed",
	[CALL_INFERRED] = "inferred",
	[CALL_UNFINISHED] = "no return recorded",
	[CALL_GAP_MARK] = "the callers of these were not recorded",
};

static void put_task(struct tree_lines *lines, const struct kft_event *event)
{
	struct task_label *label = task_label(lines->labels, event);

	if (!label->size) {
		char name[KFT_ESCAPED_SIZE(KFT_COMM_LEN) + 12];
		size_t size = kft_escape(name, task_name(event), strlen(task_name(event)), '|');
		int spare;

		size += (size_t)sprintf(name + size, "-%u", event->tid);
		spare = size < TASK_WIDTH ? TASK_WIDTH - (int)size : 0;
		label->size = (size_t)snprintf(label->text, sizeof(label->text), ") %*s%s%*s | ",
					       spare / 2, "", name, spare - spare / 2, "");
	}
	if (event->cpu == SEVERAL_CPUS)
		put_string(lines->out, "  *");
	else if (event_is_imported(event))
		put_string(lines->out, "  -");
	else
		put_padded(lines->out, event->cpu, 3, ' ');
	put_bytes(lines->out, label->text,
		  view_is_narrow(lines->text.options) ? strlen(") ") : label->size);
}

/* Returns the character with which ftrace marks a duration of @ns. */
static char slowness(u64 ns)
{
	const char *mark = " +!#*@$";
	u64 bound;

	for (bound = 10000; ns > bound && mark[1]; bound *= 10)
		mark++;
	return *mark;
}

static unsigned int time_width(const struct tree_lines *lines)
{
	return TIME_WIDTH - view_is_narrow(lines->text.options);
}

static void put_duration(const struct tree_lines *lines, u64 ns)
{
	struct writer *out = lines->out;
	u64 end = writer_offset(out) + time_width(lines), us = ns / 1000;

	put_char(out, slowness(ns));
	put_char(out, ' ');
	put_decimal(out, us);
	/* Decimals are dropped as needed to keep the number within eight characters. */
	if (us < 1000000)
		put_char(out, '.');
	if (us < 10000)
		put_three_digits(out, ns % 1000);
	else if (us < 100000)
		put_padded(out, ns % 1000 / 10, 2, '0');
	else if (us < 1000000)
		put_decimal(out, ns % 1000 / 100);
	put_string(out, " us");
	if (writer_offset(out) < end)
		put_spaces(out, end - writer_offset(out));
}

static void note_error(struct line_head *head, const struct result *error)
{
	head->outcome = shape_mix(head->outcome, error->number) + 1;
	head->fails = true;
}

/* A completion such as blk_mq_end_request() has its error in an argument. */
static void note_arguments(struct line_head *head, struct source *source,
			   const struct kft_event *entry)
{
	struct conventions built_in = { 0 };
	struct result error;

	if (given_error(&built_in, source, entry, &error))
		note_error(head, &error);
}

/* NULL is no error, but it can be a failure, so it is not folded with an address. */
static void note_result(struct line_head *head, struct source *source, const struct kft_event *exit)
{
	struct conventions built_in = { 0 };
	struct result result;
	struct value value;

	conventions_classify(&built_in, source, exit, &result);
	if (result.kind == RESULT_ERROR)
		note_error(head, &result);
	else if (result.empty && source_result(source, exit, &value))
		head->outcome += type_plain(value.type)->kind == TYPE_POINTER;
}

/*
 * Begins a line of a @kind with the columns for the CPU, the task and the duration, and indents it.
 * @exit is the return that the line shows, or NULL.
 */
static void put_columns(struct tree_lines *lines, const struct kft_event *event, u64 ns,
			enum line_kind kind, const struct kft_event *exit)
{
	u16 indent = (u16)MIN(MAX(event->depth + lines->shift, 0), INDENT_MAX);
	struct writer *out = lines->out;

	if (lines->text.options->marked) {
		struct line_head head = {
			line_owner_of(event), ns, event->func, .indent = indent, .kind = kind,
		};

		if (lines->text.options->loops && (kind == LINE_LEAF || kind == LINE_OPEN))
			note_arguments(&head, lines->text.source, event);
		if (lines->text.options->loops && exit)
			note_result(&head, lines->text.source, exit);
		put_char(out, MARK_HEAD);
		put_bytes(out, &head, sizeof(head));
		return;
	}
	if (lines->text.options->time) {
		text_put_timestamp(out, event->ns);
		put_string(out, " | ");
	}
	put_task(lines, event);
	if (ns == NO_TIME) {
		put_spaces(out, time_width(lines));
	} else if (lines->text.options->colour && slowness(ns) != ' ') {
		put_string(out, ns > 1000000 ? COLOUR_ALARM : COLOUR_SLOW);
		put_duration(lines, ns);
		put_string(out, COLOUR_OFF);
	} else {
		put_duration(lines, ns);
	}
	put_char(out, '|');
	put_spaces(out, 2 - view_is_narrow(lines->text.options) + 2 * (size_t)indent);
}

static void begin_line(struct tree_lines *lines, struct line_owner owner, unsigned int depth,
		       u64 ns, enum line_kind kind)
{
	struct kft_event event = {
		.ns = owner.ns, .cpu = owner.cpu, .tid = owner.tid, .pid = owner.pid,
		.depth = (u16)depth,
	};

	memcpy(event.comm, owner.comm, sizeof(event.comm));
	put_columns(lines, &event, ns, kind, NULL);
}

void tree_begin_line(struct tree_lines *lines, struct line_owner owner, unsigned int depth, u64 ns)
{
	begin_line(lines, owner, depth, ns, LINE_OTHER);
}

void tree_begin_note(struct tree_lines *lines, struct line_owner owner, unsigned int depth, u64 ns)
{
	tree_begin_line(lines, owner, depth, ns);
	put_colour(&lines->text, lines->out, COLOUR_NOTE);
	put_string(lines->out, "/* ");
}

static void end_comment(struct tree_lines *lines)
{
	put_string(lines->out, " */");
	put_colour(&lines->text, lines->out, COLOUR_OFF);
}

void tree_end_note(struct tree_lines *lines)
{
	end_comment(lines);
	put_char(lines->out, '\n');
}

void tree_put_request(struct tree_lines *lines, u64 number)
{
	put_char(lines->out, ' ');
	put_colour(&lines->text, lines->out, COLOUR_HANDOFF);
	put_string(lines->out, "/* request ");
	put_mark(&lines->text, lines->out, MARK_NUMBERS);
	put_decimal(lines->out, number);
	put_mark(&lines->text, lines->out, MARK_END);
	end_comment(lines);
}

static void put_call(struct tree_lines *lines, const struct kft_event *entry, enum line_kind kind,
		     const struct kft_event *exit)
{
	put_columns(lines, entry, exit ? exit->duration_ns : NO_TIME, kind, exit);
	text_put_function(&lines->text, lines->out, entry);
	text_put_args(&lines->text, lines->out, entry, "()");
}

static void put_counts(struct tree_lines *lines, const struct kft_event *exit)
{
	put_mark(&lines->text, lines->out, MARK_NUMBERS);
	put_counters(lines->out, exit);
	put_mark(&lines->text, lines->out, MARK_END);
}

/* Prints @prefix, and then @note as a C comment. */
static void put_note(struct tree_lines *lines, const char *prefix, const char *note)
{
	put_string(lines->out, prefix);
	put_colour(&lines->text, lines->out, COLOUR_NOTE);
	put_string(lines->out, "/* ");
	put_string(lines->out, note);
	end_comment(lines);
}

static void end_entry(struct tree_lines *lines, const struct kft_event *entry, u64 count)
{
	struct text_view *text = &lines->text;
	const struct line_info *where = caller_line_info(text->options->lines, text->source, entry);

	put_mark(text, lines->out, MARK_NOTES);
	if (where) {
		put_char(lines->out, ' ');
		put_colour(text, lines->out, COLOUR_NOTE);
		put_string(lines->out, "/*");
		put_call_site(lines->out, where);
		put_string(lines->out, " */");
		put_colour(text, lines->out, COLOUR_OFF);
	}
	if (entry->call & KFT_CALL_INFERRED)
		put_note(lines, " ", call_endings[CALL_INFERRED]);
	if (!entry->depth && !lines->shift && kft_event_level(entry))
		put_note(lines, " ", level_name(kft_event_level(entry)));
	if (lines->request && !entry->depth)
		tree_put_request(lines, lines->request);
	text_end_line(text, lines->out, entry, count);
}

void tree_write_title(const struct tree_lines *lines, struct writer *out)
{
	writer_printf(out, "# tracer: kftrace\n#\n#%s CPU",
		      lines->text.options->time ? "  TIMESTAMP | " : "");
	if (!view_is_narrow(lines->text.options))
		writer_printf(out, " %-*s | ", TASK_WIDTH - 1, "       TASK-TID");
	writer_printf(out, "%-*s|  FUNCTION CALLS\n", (int)time_width(lines), "  DURATION");
}

void tree_write_open(struct tree_lines *lines, const struct kft_event *entry)
{
	put_call(lines, entry, LINE_OPEN, NULL);
	put_string(lines->out, " {");
	end_entry(lines, entry, 1);
	put_mark(&lines->text, lines->out, MARK_CALL_END);
}

void tree_write_leaf(struct tree_lines *lines, const struct kft_event *entry, enum call_end how,
		     const struct kft_event *exit, u64 count)
{
	bool is_usual = exit || how == CALL_INFERRED;

	put_call(lines, entry, is_usual ? LINE_LEAF : LINE_OTHER, exit);
	put_char(lines->out, ';');
	if (exit && text_put_result(&lines->text, lines->out, " /* = ", exit))
		put_string(lines->out, " */");
	if (exit)
		put_counts(lines, exit);
	else if (!is_usual)
		put_note(lines, " ", call_endings[how]);
	end_entry(lines, entry, count);
	if (is_usual)
		put_mark(&lines->text, lines->out, MARK_CALL_END);
}

static void put_return(struct tree_lines *lines, const struct kft_event *exit, enum line_kind kind)
{
	put_columns(lines, exit, exit->duration_ns, kind, exit);
	put_string(lines->out, "} /* ");
	text_put_function(&lines->text, lines->out, exit);
	text_put_result(&lines->text, lines->out, " = ", exit);
	put_string(lines->out, " */");
	put_counts(lines, exit);
}

void tree_write_close(struct tree_lines *lines, const struct track *track,
		      const struct kft_event *entry, enum call_end how,
		      const struct kft_event *exit)
{
	enum line_kind kind = exit || how == CALL_INFERRED ? LINE_CLOSE : LINE_OTHER;

	if (exit) {
		put_return(lines, exit, kind);
	} else {
		begin_line(lines, line_owner_on(track), entry->depth, NO_TIME, kind);
		put_string(lines->out, "} /* ");
		text_put_function(&lines->text, lines->out, entry);
		put_string(lines->out, ": ");
		put_string(lines->out, call_endings[how]);
		put_string(lines->out, " */");
	}
	put_char(lines->out, '\n');
	if (kind == LINE_CLOSE)
		put_mark(&lines->text, lines->out, MARK_CALL_END);
}

void tree_write_gap_mark(struct tree_lines *lines, const struct kft_event *mark)
{
	put_columns(lines, mark, NO_TIME, LINE_OTHER, NULL);
	put_note(lines, GAP_MARK " { ", call_endings[CALL_GAP_MARK]);
	if (lines->request && !mark->depth)
		tree_put_request(lines, lines->request);
	put_char(lines->out, '\n');
}

void tree_write_gap_end(struct tree_lines *lines, const struct track *track,
			const struct kft_event *mark)
{
	tree_begin_line(lines, line_owner_on(track), mark->depth, NO_TIME);
	put_note(lines, "} ", GAP_MARK);
	put_char(lines->out, '\n');
}

void tree_write_orphan(struct tree_lines *lines, const struct kft_event *exit)
{
	put_return(lines, exit, LINE_OTHER);
	put_note(lines, " ", "entry not recorded");
	put_char(lines->out, '\n');
}

void tree_write_note(struct tree_lines *lines, struct line_owner owner, unsigned int depth,
		     const char *note)
{
	tree_begin_note(lines, owner, depth, NO_TIME);
	put_string(lines->out, note);
	tree_end_note(lines);
}

void tree_write_event(struct tree_lines *lines, const struct kft_event *event, unsigned int depth)
{
	tree_begin_note(lines, line_owner_of(event), depth, NO_TIME);
	event_kind_of(event)->put_text(lines->out, lines->text.source, event);
	end_comment(lines);
	if (!depth && !lines->shift && event_context(event))
		put_note(lines, " ", level_name(event_context(event)));
	text_end_line(&lines->text, lines->out, event, 1);
}
