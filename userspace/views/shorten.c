// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "views/marks.h"
#include "views/shorten.h"
#include "views/text_width.h"

#define DOTS		"..."
#define DOTS_WIDTH	3

/* A result keeps so many columns for as long as a name can give any. */
#define RESULT_WIDTH		28

/* Nothing is shortened to fewer columns. An argument is dropped instead. */
#define CUT_WIDTH_MIN		10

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

static void add_part(struct parts *parts, const char *at, const char *end, enum rank rank)
{
	int width = text_width(at, end);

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
static void add_arguments(struct parts *parts, const char *at, const char *end)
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
			add_part(parts, start, at, rank_argument(start, at));
			start = at;
		}
	}
	add_part(parts, start, end, rank_argument(start, end));
}

static void split(struct parts *parts, const char *at, const char *end)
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
			add_part(parts, fixed, at + 1, RANK_FIXED);
			add_arguments(parts, at + 1, --span_end);
		} else {
			add_part(parts, fixed, at, RANK_FIXED);
			add_part(parts, at, span_end, rank_span(mark, at, span_end));
		}
		fixed = span_end;
		at = span_end;
	}
	add_part(parts, fixed, end, RANK_FIXED);
}

static bool is_times(const struct part *part)
{
	return part->rank == RANK_LOOP_TIMES || part->rank == RANK_TIMES;
}

/* Returns how much of ", ..." stands for a dropped @part. Earlier dots can speak for it too. */
static int dots_width(const struct part *part, const struct part *last_cut)
{
	if (last_cut && (is_times(part) || last_cut == part - 1))
		return 0;
	return DOTS_WIDTH + (*part->at == ',' ? 2 : is_times(part));
}

static int width_given(const struct parts *parts)
{
	const struct part *last_cut = NULL;
	int width = 0;

	for (const struct part *part = parts->all; part < parts->end; part++) {
		width += part->given;
		if (part->given == part->width)
			continue;
		width += part->given ? 0 : dots_width(part, last_cut);
		last_cut = part;
	}
	return width;
}

/* Returns where a value is cut. In a struct that is after a member, or else inside a name. */
static const char *cut_value(const struct part *part)
{
	const char *end = skip_columns(part->at, part->end, part->given - DOTS_WIDTH);
	const char *brace = find_mark(part->at, end, '{'), *space, *value;

	if (brace == end)
		return end;
	space = memrchr(brace, ' ', (size_t)(end - brace));
	if (space)
		return space + 1;
	value = find_mark(brace, end, '=');
	return end - value > 2 && value[1] >= 'A' && value[1] <= 'Z' ? end : brace + 1;
}

/* Takes columns from the parts of @rank, down to @least each, until all fit @room. */
static void shorten(struct parts *parts, enum rank rank, int least, int room)
{
	for (struct part *part = parts->all; part < parts->end; part++) {
		int excess = part->rank == rank ? width_given(parts) - room : 0;

		if (excess <= 0 || part->given <= least)
			continue;
		part->given = MAX(part->given - excess, least);
		if (rank != RANK_NAME)
			part->given = text_width(part->at, cut_value(part)) + DOTS_WIDTH;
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

struct shortened shorten_line(struct bytes *buffer, const char *at, const char *end, int room)
{
	const struct part *last_cut = NULL;
	struct parts parts;
	char *to;

	split(&parts, at, end);
	if (width_given(&parts) > room)
		share_out(&parts, room);
	to = (char *)bytes_reserve(buffer, (size_t)(end - at) + PARTS_MAX * strlen(", " DOTS));
	for (const struct part *part = parts.all; part < parts.end; part++) {
		if (part->given == part->width) {
			to = mempcpy(to, part->at, (size_t)(part->end - part->at));
			continue;
		}
		if (!part->given) {
			to = stpcpy(to, &(", " DOTS)[2 + DOTS_WIDTH - dots_width(part, last_cut)]);
		} else if (part->rank == RANK_NAME) {
			/* The names of one driver begin alike, so their ends say more. */
			at = skip_columns(part->at, part->end,
					  part->width - part->given + DOTS_WIDTH);
			to = mempcpy(stpcpy(to, DOTS), at, (size_t)(part->end - at));
		} else {
			to = mempcpy(to, part->at, (size_t)(cut_value(part) - part->at));
			to = stpcpy(to, DOTS);
		}
		last_cut = part;
	}
	return (struct shortened){ (const char *)buffer->data, to, width_given(&parts), last_cut };
}
