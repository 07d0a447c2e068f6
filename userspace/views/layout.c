// SPDX-License-Identifier: GPL-2.0
#include "views/layout.h"
#include "views/loops.h"

struct layout {
	struct writer *in, *out;
	struct bytes text;	/* from the first line that is not yet whole */
	struct fit fit;
	struct loops *loops;	/* NULL if they are not folded */
};

/* Passes on the line at @at, with its stack if it is a call's. Returns its end, or NULL. */
static const char *take_line(struct layout *layout, const char *at, const char *end)
{
	struct line_head head = { .kind = LINE_PLAIN };
	const char *last;

	if (*at == MARK_HEAD) {
		if ((size_t)(end - at) <= sizeof(head))
			return NULL;
		memcpy(&head, at + 1, sizeof(head));
		at += 1 + sizeof(head);
	}
	last = find_mark(at, end, line_is_call(&head) ? MARK_CALL_END : '\n');
	if (last++ == end)
		return NULL;
	if (layout->loops)
		loops_add(layout->loops, &head, at, last);
	else
		fit_put(&layout->fit, &head, at, last);
	return last;
}

static void take(void *context, const char *data, size_t size)
{
	struct layout *layout = context;
	const char *at, *end, *next;

	if (!size)
		return;
	bytes_add(&layout->text, data, size);
	at = (const char *)layout->text.data;
	end = at + layout->text.size;
	while (at < end && (next = take_line(layout, at, end)))
		at = next;
	layout->text.size = (size_t)(end - at);
	memmove(layout->text.data, at, layout->text.size);
	/* The view stops reading when its writer fails, as when the user has left the pager. */
	layout->in->error = layout->out->error;
}

struct writer *layout_open(struct view_options *options, struct writer *out)
{
	struct layout *layout;

	if (!options->loops && !options->width)
		return out;
	layout = xcalloc(1, sizeof(*layout));
	fit_init(&layout->fit, options, out);
	if (options->loops)
		layout->loops = loops_new(&layout->fit, options->held_max);
	layout->out = out;
	layout->in = writer_open_sink(take, layout);
	options->marked = true;
	return layout->in;
}

void layout_close(struct view_options *options, struct writer *in)
{
	struct layout *layout = in->context;

	if (!options->marked)
		return;
	options->marked = false;
	writer_flush(in);
	/* Whoever closes the real output reports its failure. */
	in->error = 0;
	writer_close(in);
	if (layout->loops)
		loops_finish(layout->loops);
	fit_finish(&layout->fit);
	bytes_free(&layout->text);
	free(layout);
}
