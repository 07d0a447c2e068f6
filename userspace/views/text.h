/* SPDX-License-Identifier: GPL-2.0 */
/* Single events as lines of text, for the views that print text. */
#ifndef VIEWS_TEXT_H
#define VIEWS_TEXT_H

#include "trace/event.h"
#include "views/event_format.h"
#include "views/views.h"

#define COLOUR_ALARM	"\033[31m"
#define COLOUR_SLOW	"\033[33m"
#define COLOUR_NAME	"\033[1m"
#define COLOUR_NOTE	"\033[36m"
#define COLOUR_OFF	"\033[m"

#define SHORT_TEXT	48

/* The text of a timestamp up to its point, which seldom changes. */
struct second_label {
	u64 ns;			/* when that second began */
	size_t size;		/* 0 until the first */
	char text[SHORT_TEXT];
};

/* Starts zeroed but for the first three fields. */
struct text_view {
	struct source *source;
	struct view_options *options;
	struct writer *out;
	struct task_label labels[TASK_LABELS];
	struct second_label second;
	struct kept_event run;	/* an entry that the next may repeat */
	u64 run_count;
};

/*
 * put_bytes() from a buffer of at least SHORT_TEXT bytes. A copy of a fixed size
 * needs no call, and it may scribble on what follows.
 */
static inline char *put_short(char *at, const char *text, size_t size)
{
	if (size > SHORT_TEXT)
		return put_bytes(at, text, size);
	memcpy(at, text, SHORT_TEXT);
	return at + size;
}

/* @value is below 1000. */
static inline char *put_three_digits(char *at, u32 value)
{
	at[0] = (char)('0' + value / 100);
	at[1] = (char)('0' + value / 10 % 10);
	at[2] = (char)('0' + value % 10);
	return at + 3;
}

static inline char *put_colour(const struct text_view *view, char *at, const char *colour)
{
	return view->options->colour ? put_string(at, colour) : at;
}

char *text_put_function(struct text_view *view, char *at, const struct kft_event *event);

/* The comment that ends a folded line; nothing for a @count of 1. */
char *text_put_count(const struct text_view *view, char *at, u64 count);

/* Whether two entries may be folded into one line. */
bool text_entries_alike(struct text_view *view, const struct kft_event *a,
			const struct kft_event *b);

void text_write_title(struct text_view *view);
void text_write_stack(struct text_view *view, struct writer *out, const struct kft_event *event);

/* Writes an event now, to any writer. */
void text_write_event(struct text_view *view, struct writer *out, const struct kft_event *event,
		      u64 count);

/* Writes an event to the view's writer, but may hold it back until text_flush() to fold it. */
void text_add(struct text_view *view, const struct kft_event *event);
void text_flush(struct text_view *view);

/* Flushes and frees. */
void text_finish(struct text_view *view);

#endif /* VIEWS_TEXT_H */
