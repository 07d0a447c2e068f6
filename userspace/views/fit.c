// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "views/fit.h"
#include "views/request_text.h"
#include "views/shorten.h"
#include "views/text_width.h"

/* A terminal with fewer columns indents each level by one, and not by two. */
#define WIDE_INDENT_FROM	100

/* Indentation leaves so many columns for the text. */
#define TEXT_WIDTH_MIN	32

/* A line that continues the one before is indented by so much more. */
#define WRAP_INDENT	4

static void put_unmarked(struct writer *out, const char *at, const char *end)
{
	while (at < end) {
		const char *stop = at + MIN(end - at, 256);
		char *to = writer_reserve(out, 256);

		for (; at < stop; at++) {
			*to = *at;
			to += !is_mark(*at);
		}
		out->at = to;
	}
}

/* Without a column for the task, a line names it whenever it changes. */
static void name_task(struct fit *fit, const struct line_owner *owner)
{
	if (fit->has_task && fit->task.tid == owner->tid &&
	    !memcmp(fit->task.comm, owner->comm, sizeof(owner->comm)))
		return;
	fit->task = *owner;
	fit->has_task = true;
	put_string(fit->out, "# ");
	put_task_name(fit->out, owner->comm[0] ? owner->comm : NULL, owner->tid);
	put_string(fit->out, ":\n");
}

/* Prints the columns of @head and its indentation. Returns how much of the width is left. */
static int begin_line(struct fit *fit, const struct line_head *head)
{
	int width = (int)fit->options.width ?: INT_MAX;
	int indent = head->indent * (width < WIDE_INDENT_FROM ? 1 : 2), deepest;
	char text[256];
	struct writer columns = writer_on(text, sizeof(text));

	if (head->kind == LINE_PLAIN)
		return width;
	if (view_is_narrow(&fit->options))
		name_task(fit, &head->owner);
	fit->columns.out = &columns;
	tree_begin_line(&fit->columns, head->owner, 0, head->ns);
	put_bytes(fit->out, text, (size_t)(columns.at - text));
	if (fit->options.width)
		width -= text_width(text, columns.at);
	deepest = MAX(width - TEXT_WIDTH_MIN, 6);
	if (indent <= deepest) {
		put_spaces(fit->out, (size_t)indent);
		return width - indent;
	}
	/* The level is given as a number where the indentation cannot show it. */
	writer_printf(fit->out, "%*u> ", deepest - 2, head->indent);
	return width - deepest;
}

/* Prints text on as many lines as it needs, the first of which has @room columns left. */
static void put_wrapped(struct fit *fit, const struct line_head *head, const char *at,
			const char *end, int room)
{
	struct line_head next = *head;

	next.ns = NO_TIME;
	for (;;) {
		const char *stop = skip_columns(at, end, MAX(room, 4)), *space;

		if (stop == end)
			break;
		/* The end of a comment, or a brace, takes the last word along. */
		space = memrchr(at, ' ', (size_t)(MAX(MIN(stop + 1, end - 3), at) - at));
		if (space && space - at > (stop - at) / 3)
			stop = space;
		put_unmarked(fit->out, at, stop);
		put_char(fit->out, '\n');
		at = stop + (*stop == ' ');
		room = begin_line(fit, &next) - WRAP_INDENT;
		put_spaces(fit->out, WRAP_INDENT);
	}
	put_unmarked(fit->out, at, end);
}

static void put_line(struct fit *fit, const struct line_head *head, const char *at,
		     const char *end)
{
	struct shortened line = { .at = at, .end = end };
	int room = begin_line(fit, head);
	/* A single event's columns fill most of a narrow terminal, so it may take two lines. */
	bool runs_on = head->kind == LINE_PLAIN && view_is_narrow(&fit->options);

	if (end - at > room) {
		line = shorten_line(&fit->line, at, end,
				    runs_on ? 2 * room - TEXT_WIDTH_MIN : room);
		fit->shortened += line.is_cut;
	}
	if (line.width <= room)
		put_unmarked(fit->out, line.at, line.end);
	else
		put_wrapped(fit, head, line.at, line.end, room);
	put_char(fit->out, '\n');
}

void fit_put(struct fit *fit, const struct line_head *head, const char *at, const char *end)
{
	static const struct line_head plain = { .kind = LINE_PLAIN };

	for (const char *line_end; (line_end = find_mark(at, end, '\n')) < end; at = line_end + 1) {
		put_line(fit, head, at, line_end);
		head = &plain;
	}
}

void fit_remark(struct fit *fit, const char *format, ...)
{
	char *text __free(free) = NULL, *line __free(free) = NULL;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	line = xasprintf("# %s\n", text);
	fit_put(fit, &(struct line_head){ .kind = LINE_PLAIN }, line, line + strlen(line));
}

void fit_init(struct fit *fit, const struct view_options *options, struct writer *out)
{
	*fit = (struct fit){ .out = out, .options = *options };
	fit->columns.text.options = &fit->options;
}

void fit_finish(struct fit *fit)
{
	if (fit->shortened)
		fit_remark(fit, "Lines shortened to fit: %llu. --width 0 shows them whole.",
			   fit->shortened);
	bytes_free(&fit->line);
}
