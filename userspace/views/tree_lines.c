// SPDX-License-Identifier: GPL-2.0
#include "kmod/lib/escape.h"
#include "views/source_lines.h"
#include "views/tree_lines.h"
#include "views/values.h"

#define TASK_WIDTH	24
#define TIME_WIDTH	14
#define INDENT_MAX	512

static const char *const endings[] = {
	[CALL_MISSED] = "return missed",
	[CALL_INFERRED] = "inferred",
	[CALL_UNFINISHED] = "no return recorded",
};

static char *put_task(struct tree_lines *lines, char *at, const struct kft_event *event)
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
	if (event->cpu < 10) {
		at = put_string(at, "  ");
		*at++ = (char)('0' + event->cpu);
	} else {
		at = put_padded(at, event->cpu, 3, ' ');
	}
	return put_short(at, label->text, label->size);
}

static char slowness(u64 ns)
{
	const char *mark = " +!#*@$";
	u64 bound;

	for (bound = 10000; ns > bound && mark[1]; bound *= 10)
		mark++;
	return *mark;
}

static char *put_duration(char *at, u64 ns)
{
	char *start = at, *point;

	*at++ = slowness(ns);
	*at++ = ' ';
	point = put_decimal(at, ns / 1000);
	*point = '.';
	at = put_three_digits(point + 1, ns % 1000);
	/* Eight characters of number, but every digit before the point. */
	if (at > start + 10)
		at = point < start + 9 ? start + 10 : point;
	at = put_string(at, " us");
	memset(at, ' ', TIME_WIDTH);
	return at > start + TIME_WIDTH ? at : start + TIME_WIDTH;
}

static char *put_columns(struct tree_lines *lines, const struct kft_event *event, u64 ns)
{
	size_t indent = 2 * (event->depth < INDENT_MAX ? event->depth : INDENT_MAX);
	char *at = put_task(lines, writer_begin(lines->out), event);

	if (ns == NO_DURATION) {
		at = (char *)memset(at, ' ', TIME_WIDTH) + TIME_WIDTH;
	} else if (lines->text.options->colour && slowness(ns) != ' ') {
		at = put_string(at, ns > 1000000 ? COLOUR_ALARM : COLOUR_SLOW);
		at = put_string(put_duration(at, ns), COLOUR_OFF);
	} else {
		at = put_duration(at, ns);
	}
	at = put_string(at, "|  ");
	memset(at, ' ', SHORT_TEXT);
	if (indent > SHORT_TEXT)
		memset(at, ' ', indent);
	return at + indent;
}

/* For a line that no event stands behind. */
static char *put_track_columns(struct tree_lines *lines, const struct track *track,
			       unsigned int depth)
{
	struct kft_event event = {
		.cpu = track->last.cpu, .tid = track->tid, .pid = track->pid, .depth = (u16)depth,
	};

	memcpy(event.comm, track->comm, sizeof(event.comm));
	return put_columns(lines, &event, NO_DURATION);
}

static char *put_call(struct tree_lines *lines, const struct kft_event *entry, u64 ns)
{
	char *name_end = text_put_function(&lines->text, put_columns(lines, entry, ns), entry);
	char *at = put_args_text(lines->text.source, name_end, entry);

	return at == name_end ? put_string(at, "()") : at;
}

static char *put_note(const struct tree_lines *lines, char *at, const char *note)
{
	at = put_string(put_colour(&lines->text, at, COLOUR_NOTE), "/* ");
	return put_colour(&lines->text, put_string(put_string(at, note), " */"), COLOUR_OFF);
}

/* Puts @before and the result, or nothing if there is none. */
static inline char *put_result(struct tree_lines *lines, char *at, const char *before,
			       const struct kft_event *exit)
{
	char *start = put_string(at, before);
	char *end = put_result_text(lines->text.source, start, exit);

	return end == start ? at : end;
}

static void end_entry(struct tree_lines *lines, char *at, const struct kft_event *entry, u64 count)
{
	static const char *const levels[] = { NULL, "softirq", "irq", "nmi" };
	const struct place *place = caller_place(lines->text.options->lines, lines->text.source,
						 entry);

	if (place) {
		at = put_string(put_colour(&lines->text, put_string(at, " "), COLOUR_NOTE), "/*");
		at = put_string(put_call_site_text(at, place), " */");
		at = put_colour(&lines->text, at, COLOUR_OFF);
	}
	if (entry->call & KFT_CALL_INFERRED)
		at = put_note(lines, put_string(at, " "), endings[CALL_INFERRED]);
	if (!entry->depth && kft_event_level(entry))
		at = put_note(lines, put_string(at, " "), levels[kft_event_level(entry)]);
	writer_end(lines->out, put_string(text_put_count(&lines->text, at, count), "\n"));
	if (entry->frames)
		text_write_stack(&lines->text, lines->out, entry);
}

void tree_write_title(struct writer *out)
{
	writer_printf(out, "# tracer: kftrace\n#\n# CPU %-*s | %-*s|  FUNCTION CALLS\n",
		      TASK_WIDTH - 1, "       TASK-TID", TIME_WIDTH, "  DURATION");
}

void tree_write_open(struct tree_lines *lines, const struct kft_event *entry)
{
	end_entry(lines, put_string(put_call(lines, entry, NO_DURATION), " {"), entry, 1);
}

void tree_write_leaf(struct tree_lines *lines, const struct kft_event *entry, enum call_end how,
		     const struct kft_event *exit, u64 count)
{
	char *at = put_string(put_call(lines, entry, exit ? exit->duration_ns : NO_DURATION), ";");

	if (exit) {
		char *end = put_result(lines, at, " /* = ", exit);

		at = end == at ? at : put_string(end, " */");
	} else if (how != CALL_INFERRED) {
		at = put_note(lines, put_string(at, " "), endings[how]);
	}
	end_entry(lines, at, entry, count);
}

static char *put_return(struct tree_lines *lines, const struct kft_event *exit)
{
	char *at = put_string(put_columns(lines, exit, exit->duration_ns), "} /* ");

	at = put_result(lines, text_put_function(&lines->text, at, exit), " = ", exit);
	return put_string(at, " */");
}

void tree_write_close(struct tree_lines *lines, const struct track *track,
		      const struct kft_event *entry, enum call_end how,
		      const struct kft_event *exit)
{
	char *at;

	if (exit) {
		at = put_return(lines, exit);
	} else {
		at = put_string(put_track_columns(lines, track, entry->depth), "} /* ");
		at = put_string(text_put_function(&lines->text, at, entry), ": ");
		at = put_string(put_string(at, endings[how]), " */");
	}
	writer_end(lines->out, put_string(at, "\n"));
}

void tree_write_gap_mark(struct tree_lines *lines, const struct kft_event *mark, bool opens)
{
	char *at = put_string(put_columns(lines, mark, NO_DURATION), opens ? GAP_MARK " { " : "} ");

	at = put_note(lines, at, opens ? "the callers of these were not recorded" : GAP_MARK);
	writer_end(lines->out, put_string(at, "\n"));
}

void tree_write_orphan(struct tree_lines *lines, const struct kft_event *exit)
{
	char *at = put_note(lines, put_string(put_return(lines, exit), " "), "entry not recorded");

	writer_end(lines->out, put_string(at, "\n"));
}

void tree_write_note(struct tree_lines *lines, const struct track *track, unsigned int depth,
		     const char *note)
{
	char *at = put_note(lines, put_track_columns(lines, track, depth), note);

	writer_end(lines->out, put_string(at, "\n"));
}
