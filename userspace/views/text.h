/* SPDX-License-Identifier: GPL-2.0 */
/* Prints single events as lines of text. The flat view and the tree view both use this. */
#ifndef VIEWS_TEXT_H
#define VIEWS_TEXT_H

#include "trace/event.h"
#include "views/event_format.h"
#include "views/event_kinds.h"
#include "views/marks.h"
#include "views/views.h"

#define COLOUR_ALARM	"\033[31m"
#define COLOUR_SLOW	"\033[33m"
#define COLOUR_NAME	"\033[1m"
#define COLOUR_NOTE	"\033[36m"
#define COLOUR_HANDOFF	"\033[35m"
#define COLOUR_OFF	"\033[m"

/* Set the first three fields, and zero the rest. */
struct text_view {
	struct source *source;
	struct view_options *options;
	struct writer *out;
	struct task_label labels[TASK_LABELS];
	struct kept_event run;	/* an entry that is held back, since the next may repeat it */
	u64 run_count;
};

static inline void put_colour(const struct text_view *view, struct writer *out, const char *colour)
{
	if (view->options->colour)
		put_string(out, colour);
}

static inline void put_mark(const struct text_view *view, struct writer *out, enum line_mark mark)
{
	if (view->options->marked)
		put_char(out, mark);
}

/* Prints a time by the trace's clock, as in " 1234.567890". */
void text_put_timestamp(struct writer *out, u64 ns);

void text_put_function(struct text_view *view, struct writer *out, const struct kft_event *event);

/* Prints the arguments of @entry, or @otherwise if it has none or they are hidden. */
void text_put_args(struct text_view *view, struct writer *out, const struct kft_event *entry,
		   const char *otherwise);

/* Prints the result of @exit as put_result() does. */
bool text_put_result(struct text_view *view, struct writer *out, const char *before,
		     const struct kft_event *exit);

/* Ends the line of @event, which stands for @count identical ones, and prints its stack. */
void text_end_line(struct text_view *view, struct writer *out, const struct kft_event *event,
		   u64 count);

/* Returns whether two entries may be folded into one line. */
bool text_entries_alike(struct text_view *view, const struct kft_event *a,
			const struct kft_event *b);

/* Returns whether events of this kind are printed. The functions below pass over all others. */
static inline bool text_shows(const struct kft_event *event)
{
	return event_is_basic(event) || event_kind_of(event);
}

void text_write_title(struct text_view *view);
void text_write_stack(struct text_view *view, struct writer *out, const struct kft_event *event);

/* Prints an event at once, to any writer. */
void text_write_event(struct text_view *view, struct writer *out, const struct kft_event *event,
		      u64 count);

/* Prints an event to the view's writer, but may hold it back until text_flush() to fold it. */
void text_add(struct text_view *view, const struct kft_event *event);
void text_flush(struct text_view *view);

/* Flushes the view and frees its memory. */
void text_finish(struct text_view *view);

#endif /* VIEWS_TEXT_H */
