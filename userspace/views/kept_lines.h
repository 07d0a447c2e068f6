/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lines of call trees that a web page has room for. Each line has a weight. Whenever the lines
 * outgrow the room, the least weight that earns a place goes up, and the lighter lines are dropped.
 * A line that is kept keeps all those above it. A tree that lies inside another is stored once.
 */
#ifndef VIEWS_KEPT_LINES_H
#define VIEWS_KEPT_LINES_H

#include <sys/queue.h>

#include "base/json.h"
#include "calls/examples.h"

#define KEPT_LINES_ROOM	4000000
#define KEPT_WEIGHT_MAX	16

/* page/model.js has these too. */
enum {
	LINE_FAILED	= 1 << 0,
	LINE_SPANS_GAP	= 1 << 1,
	LINE_HANDOFF	= 1 << 2,
};

/* A call, a hand-off with its run, or a note such as a marker. */
struct kept_line {
	TAILQ_ENTRY(kept_line) node;
	struct kept_line *parent;
	struct kept_line *shows;	/* a hand-off of another tree that ran here, or NULL */
	u64 holders;			/* its user, and the lines that point to it */
	double weight;
	size_t size;			/* in the page, at most; 0 until it is closed */
	size_t index;			/* in the page */

	const struct func *func;	/* NULL unless it is a call or a gap mark */
	unsigned int flags;
	u64 id, request, start_ns;	/* for a call */
	u64 ns;				/* or NO_TIME */
	u64 children, children_ns;	/* of all its lines, also those that are not kept */
	char *text;			/* a call's arguments, or the whole of another line */
	char *result;			/* or why there is none; may be NULL */
	char *actor;			/* who runs a call that has no caller, or NULL */

	/* The rest is for kept_trees.c, which weighs the lines. */
	struct kept_line *example;	/* the nearest example around it, or else its root */
	u64 nr_lines, nr_notable;	/* how many that example has had so far */
	double to_share;		/* in an example, the weight of its first notable line */
	double reach;			/* the weight of the heaviest example that it is in */
	double per_ns;			/* the weight that a nanosecond has in here */
	struct kept_line *cause;	/* its latest failed callee, which it holds */
};

TAILQ_HEAD(kept_line_list, kept_line);

struct kept_lines {
	struct kept_line_list all;	/* the oldest first */
	size_t size, room;
	double least_weight;
};

void kept_lines_init(struct kept_lines *lines, size_t room);

/* Adds a line, which its user holds, as the last child of @parent. That may be NULL. */
struct kept_line *kept_line_new(struct kept_lines *lines, struct kept_line *parent);

/* Whether @line would stay if it were closed now. If not, it needs no text. */
static inline bool kept_line_stays(const struct kept_lines *lines, const struct kept_line *line)
{
	return line->holders > 1 || line->weight >= lines->least_weight;
}

/* Takes note of the finished @line, and releases it. Any line that is not held may be freed. */
void kept_line_close(struct kept_lines *lines, struct kept_line *line);
void kept_line_release(struct kept_lines *lines, struct kept_line *line);

/* Writes the lines as the array @key. All must be closed. */
void kept_lines_write(struct kept_lines *lines, struct json *json, const char *key);

/* Adds @id to an array: the number of the call, or "CALL.FILE" in a file after the first. */
void json_example_id(struct json *json, u64 id);

void kept_lines_free(struct kept_lines *lines);

/* Reads the files of @examples once more, and keeps the lines of their trees. Returns 0 or -1. */
int kept_lines_read(struct kept_lines *lines, struct examples *examples);

#endif /* VIEWS_KEPT_LINES_H */
