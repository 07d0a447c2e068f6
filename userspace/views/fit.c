// SPDX-License-Identifier: GPL-2.0
#include <wchar.h>

#include "base/array.h"
#include "views/fit.h"
#include "views/request_text.h"

#define DOTS		"..."
#define DOTS_WIDTH	3

/* A terminal with fewer columns indents each level by one, and not by two. */
#define WIDE_INDENT_FROM	100

/* Indentation leaves so many columns for the text. */
#define TEXT_WIDTH_MIN	32

/* A result keeps so many columns for as long as a name can give any. */
#define RESULT_WIDTH		28

/* Nothing is shortened to fewer columns. An argument is dropped instead. */
#define CUT_WIDTH_MIN		12

/* A line that continues the one before is indented by so much more. */
#define WRAP_INDENT	4

#define PARTS_MAX	64

/* Parts up to RANK_ADDRESS can be dropped, and are given room in this order. */
enum rank {
	RANK_VARYING,		/* an argument with a range */
	RANK_NAMED,		/* one with the name of a constant, such as an ioctl's command */
	RANK_LOOP_TIMES,	/* the durations beside a count */
	RANK_ARGUMENT,
	RANK_TIMES,
	RANK_ADDRESS,		/* an argument that is a bare kernel address */
	RANK_RESULT_ADDRESS,
	RANK_RESULT,
	RANK_NAME,
	RANK_FIXED,
};

/* A part of a line. An argument includes the comma before it. */
struct part {
	const char *at, *end;
	enum rank rank;
	int width;
	int given;		/* how many columns it gets, with the dots; 0 if it is dropped */
};

struct parts {
	struct part all[PARTS_MAX];
	struct part *end;
};

static int wide_char_width(const struct fit *fit, wchar_t character)
{
	locale_t before = uselocale(fit->utf8);
	int width = wcwidth(character);

	uselocale(before);
	return width < 0 ? 2 : width;
}

/* Passes what must not be cut: a character, an escape such as \x0a, a colour or a mark. */
static inline const char *skip_unit(const struct fit *fit, const char *at, const char *end,
				    int *width)
{
	u8 first = (u8)*at++;
	wchar_t character;

	if (first >= ' ' && first < 0x80) {
		int more = first != '\\' || at == end ? 0 : MIN(*at == 'x' ? 3 : 1, (int)(end - at));

		*width += 1 + more;
		return at + more;
	}
	if (first == '\033')
		return MIN(find_mark(at, end, 'm') + 1, end);
	if (first < ' ')
		return at;
	character = first & (first < 0xe0 ? 0x1f : first < 0xf0 ? 0x0f : 0x07);
	for (int i = 0; i < 3 && at < end && (*at & 0xc0) == 0x80; i++)
		character = character << 6 | (*at++ & 0x3f);
	*width += wide_char_width(fit, character);
	return at;
}

static int width_of(const struct fit *fit, const char *at, const char *end)
{
	int width = 0;

	while (at < end)
		at = skip_unit(fit, at, end, &width);
	return width;
}

/* Returns the end of as much text as @room columns hold. */
static const char *skip_columns(const struct fit *fit, const char *at, const char *end, int room)
{
	for (int width = 0; at < end;) {
		const char *next = skip_unit(fit, at, end, &width);

		if (width > room)
			break;
		at = next;
	}
	return at;
}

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

static void add_part(const struct fit *fit, struct parts *parts, const char *at, const char *end,
		     enum rank rank)
{
	int width = width_of(fit, at, end);

	if (at < end)
		*parts->end++ = (struct part){ at, end, rank, width, width };
}

static bool is_address(const char *value, const char *end)
{
	value += value < end && *value == MARK_VARIES;
	return end - value >= 18 && !memcmp(value, "0xffff", 6) && !memchr(value, '.', 18);
}

static enum rank rank_argument(const char *at, const char *end)
{
	const char *value = find_mark(at, end, '=');

	value = value == end ? at + (*at == ',' ? 2 : 0) : value + 1;
	if (is_address(value, end))
		return RANK_ADDRESS;
	if (find_mark(at, end, MARK_VARIES) < end)
		return RANK_VARYING;
	return end - value > 4 && *value >= 'A' && *value <= 'Z' ? RANK_NAMED : RANK_ARGUMENT;
}

static enum rank rank_span(char mark, const char *at, const char *end)
{
	if (mark == MARK_NAME)
		return RANK_NAME;
	if (mark == MARK_TIMES)
		return *at == ',' ? RANK_LOOP_TIMES : RANK_TIMES;
	return is_address(at, end) ? RANK_RESULT_ADDRESS : RANK_RESULT;
}

/* Adds the arguments between two parentheses. Those for which no parts are left share the last. */
static void add_arguments(const struct fit *fit, struct parts *parts, const char *at,
			  const char *end)
{
	const char *start = at;
	int depth = 0;

	for (; at < end && parts->end < parts->all + PARTS_MAX / 2; at++) {
		if (*at == '"') {
			at = MIN(find_mark(at + 1, end, '"'), end - 1);
		} else if (*at == '(' || *at == '[' || *at == '{') {
			depth++;
		} else if (*at == ')' || *at == ']' || *at == '}') {
			depth--;
		} else if (*at == ',' && !depth) {
			add_part(fit, parts, start, at, rank_argument(start, at));
			start = at;
		}
	}
	add_part(fit, parts, start, end, rank_argument(start, end));
}

static void split(const struct fit *fit, struct parts *parts, const char *at, const char *end)
{
	const char *fixed = at;

	parts->end = parts->all;
	while (at < end && parts->end < parts->all + PARTS_MAX - 3) {
		const char *span_end;
		char mark = *at++;

		if (mark < MARK_NAME || mark > MARK_TIMES || mark == MARK_NUMBERS)
			continue;
		span_end = find_mark(at, end, MARK_END);
		if (span_end - at <= 2)
			continue;
		if (mark == MARK_ARGS) {
			add_part(fit, parts, fixed, at + 1, RANK_FIXED);
			add_arguments(fit, parts, at + 1, --span_end);
		} else {
			add_part(fit, parts, fixed, at, RANK_FIXED);
			add_part(fit, parts, at, span_end, rank_span(mark, at, span_end));
		}
		fixed = span_end;
		at = span_end;
	}
	add_part(fit, parts, fixed, end, RANK_FIXED);
}

static bool is_times(const struct part *part)
{
	return part->rank == RANK_LOOP_TIMES || part->rank == RANK_TIMES;
}

/* Returns what stands for a dropped @part. Dots that are on the line already can speak for it. */
static const char *dots_for(const struct parts *parts, const struct part *part)
{
	for (const struct part *before = parts->all; before < part; before++) {
		if (before->given < before->width && (is_times(part) || before == part - 1))
			return "";
	}
	return *part->at == ',' ? ", " DOTS : is_times(part) ? " " DOTS : DOTS;
}

static int width_given(const struct parts *parts)
{
	int width = 0;

	for (const struct part *part = parts->all; part < parts->end; part++)
		width += part->given || !part->width ? part->given :
						       (int)strlen(dots_for(parts, part));
	return width;
}

/* Takes columns from the parts of @rank, down to @least each, until all fit @room. */
static void shorten(struct parts *parts, enum rank rank, int least, int room)
{
	for (struct part *part = parts->all; part < parts->end; part++) {
		if (part->rank == rank && part->given > least)
			part->given -= MIN(MAX(width_given(parts) - room, 0), part->given - least);
	}
}

/* Gives a dropped @part its columns back if @room allows. A string or a struct may get some. */
static void restore(struct parts *parts, struct part *part, int room)
{
	int excess;

	part->given = part->width;
	excess = width_given(parts) - room;
	if (excess <= 0)
		return;
	part->given -= excess;
	if (part->given < CUT_WIDTH_MIN + (find_mark(part->at, part->end, '=') - part->at) ||
	    (find_mark(part->at, part->end, '"') == part->end &&
	     find_mark(part->at, part->end, '{') == part->end))
		part->given = 0;
}

static void share_out(struct parts *parts, int room)
{
	struct part *part;

	for (part = parts->all; part < parts->end; part++) {
		if (part->rank <= RANK_ADDRESS)
			part->given = 0;
	}
	/* A part of an address is of no use, but it still shows that there was one. */
	if (width_given(parts) > room)
		shorten(parts, RANK_RESULT_ADDRESS, strlen("0xffff" DOTS), 0);
	shorten(parts, RANK_RESULT, RESULT_WIDTH, room);
	shorten(parts, RANK_NAME, CUT_WIDTH_MIN, room);
	shorten(parts, RANK_RESULT, CUT_WIDTH_MIN, room);
	for (enum rank rank = 0; rank <= RANK_ADDRESS; rank++) {
		for (part = parts->all; part < parts->end; part++) {
			if (part->rank == rank)
				restore(parts, part, room);
		}
	}
}

/* Returns where a value is cut. In a struct that is between two members, not inside a number. */
static const char *cut_value(const struct fit *fit, const struct part *part)
{
	const char *end = skip_columns(fit, part->at, part->end, part->given - DOTS_WIDTH);
	const char *brace = find_mark(part->at, end, '{'), *space;

	if (brace == end)
		return end;
	space = memrchr(brace, ' ', (size_t)(end - brace));
	return (space ?: brace) + 1;
}

/* Puts a line into @fit->line, shortened to @room columns if that can be done. */
static void cut_line(struct fit *fit, const char *at, const char *end, int room)
{
	struct parts parts;
	bool is_cut = false;

	split(fit, &parts, at, end);
	if (width_given(&parts) > room)
		share_out(&parts, room);
	fit->line.size = 0;
	for (const struct part *part = parts.all; part < parts.end; part++) {
		const char *dots = part->given ? DOTS : dots_for(&parts, part);

		at = part->at;
		end = part->end;
		if (part->given == part->width) {
			bytes_add(&fit->line, at, (size_t)(end - at));
			continue;
		}
		is_cut = true;
		/* The names of one driver begin alike, so their ends say more. */
		if (part->rank == RANK_NAME) {
			at = skip_columns(fit, at, end, part->width - part->given + DOTS_WIDTH);
			bytes_add(&fit->line, DOTS, DOTS_WIDTH);
			dots = "";
		} else {
			end = cut_value(fit, part);
		}
		bytes_add(&fit->line, at, (size_t)(end - at));
		bytes_add(&fit->line, dots, strlen(dots));
	}
	fit->shortened += is_cut;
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
		width -= width_of(fit, text, columns.at);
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
		const char *stop = skip_columns(fit, at, end, MAX(room, 4)), *space;

		if (stop == end)
			break;
		space = memrchr(at, ' ', (size_t)(stop + 1 - at));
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
	int room = begin_line(fit, head);
	/* The columns of a single event fill most of a narrow terminal, so it may take two lines. */
	bool runs_on = head->kind == LINE_PLAIN && view_is_narrow(&fit->options);

	if (end - at <= room) {
		put_unmarked(fit->out, at, end);
	} else {
		cut_line(fit, at, end, runs_on ? 2 * room - TEXT_WIDTH_MIN : room);
		at = (const char *)fit->line.data;
		put_wrapped(fit, head, at, at + fit->line.size, room);
	}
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
	fit->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

void fit_finish(struct fit *fit)
{
	if (fit->shortened)
		fit_remark(fit, "Lines shortened to fit: %llu. --width 0 shows them whole.",
			   fit->shortened);
	if (fit->utf8)
		freelocale(fit->utf8);
	bytes_free(&fit->line);
}
