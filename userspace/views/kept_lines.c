// SPDX-License-Identifier: GPL-2.0
#include "views/kept_lines.h"
#include "views/profile_columns.h"

#define FIRST_LEAST_WEIGHT	1e-9
#define WEIGHT_STEP		1.1

/* The most that a line's punctuation and indexes take, with its place in two lists of calls. */
#define LINE_OVERHEAD		40

void kept_lines_init(struct kept_lines *lines, size_t room)
{
	*lines = (struct kept_lines){ .room = room, .least_weight = FIRST_LEAST_WEIGHT };
	TAILQ_INIT(&lines->all);
}

struct kept_line *kept_line_new(struct kept_lines *lines, struct kept_line *parent)
{
	struct kept_line *line = xcalloc(1, sizeof(*line));

	line->parent = parent;
	line->holders = 1;
	line->ns = NO_TIME;
	if (parent)
		parent->holders++;
	TAILQ_INSERT_TAIL(&lines->all, line, node);
	return line;
}

static void free_line(struct kept_lines *lines, struct kept_line *line)
{
	TAILQ_REMOVE(&lines->all, line, node);
	lines->size -= line->size;
	free(line->text);
	free(line->result);
	free(line->actor);
	free(line);
}

/* Drops @line if nothing keeps it, and then its parents in turn. It frees no younger line. */
static void drop_if_light(struct kept_lines *lines, struct kept_line *line)
{
	while (line && !line->holders && line->weight < lines->least_weight) {
		struct kept_line *parent = line->parent;

		if (line->shows)
			kept_line_release(lines, line->shows);
		free_line(lines, line);
		line = parent;
		if (line)
			line->holders--;
	}
}

void kept_line_release(struct kept_lines *lines, struct kept_line *line)
{
	line->holders--;
	drop_if_light(lines, line);
}

/* Returns the size of @text in the page, where '<' takes six bytes. */
static size_t text_size(const char *text)
{
	size_t size = strlen(",null");

	for (; text && *text; text++)
		size += *text == '<' ? 6 : *text == '"' || *text == '\\' ? 2 : 1;
	return size;
}

static size_t number_size(u64 number)
{
	char text[NUMBER_MAX];

	return (size_t)(format_decimal(text, number) - text);
}

static void make_room(struct kept_lines *lines)
{
	while (lines->size > lines->room && lines->least_weight <= KEPT_WEIGHT_MAX) {
		lines->least_weight *= WEIGHT_STEP;
		for (struct kept_line *line = TAILQ_FIRST(&lines->all), *next; line; line = next) {
			next = TAILQ_NEXT(line, node);
			drop_if_light(lines, line);
		}
	}
}

void kept_line_close(struct kept_lines *lines, struct kept_line *line)
{
	if (kept_line_stays(lines, line))
		line->size = LINE_OVERHEAD + text_size(line->text) + text_size(line->result) +
			     text_size(line->actor) + number_size(line->id) +
			     number_size(line->request) + number_size(line->start_ns) +
			     number_size(line->ns) + number_size(line->children_ns);
	lines->size += line->size;
	kept_line_release(lines, line);
	make_room(lines);
}

/* page/model.js describes the row. */
static void write_line(struct json *json, const struct kept_line *line)
{
	json_break_line(json);
	json_array(json, NULL);
	json_u64(json, NULL, line->parent ? line->index - line->parent->index : 0);
	json_u64(json, NULL, line->flags);
	json_time(json, NULL, line->ns);
	json_u64(json, NULL, line->children);
	json_u64(json, NULL, line->children_ns);
	json_string(json, NULL, line->text ?: "");
	json_u64_or_null(json, NULL, line->func || line->shows,
			 line->func ? line->func->index : line->shows ? line->shows->index : 0);
	if (line->func) {
		json_string(json, NULL, line->result ?: "");
		json_example_id(json, line->id);
		json_u64(json, NULL, line->request);
		json_u64(json, NULL, line->start_ns);
	}
	if (line->actor)
		json_string(json, NULL, line->actor);
	json_end_array(json);
}

void json_example_id(struct json *json, u64 id)
{
	u64 file = id >> EXAMPLE_FILE_SHIFT;

	if (file)
		json_number(json, NULL, "\"%llu.%llu\"", id - (file << EXAMPLE_FILE_SHIFT), file);
	else
		json_u64(json, NULL, id);
}

void kept_lines_write(struct kept_lines *lines, struct json *json, const char *key)
{
	struct kept_line *line;
	size_t count = 0;

	json_array(json, key);
	for (line = TAILQ_FIRST(&lines->all); line; line = TAILQ_NEXT(line, node)) {
		line->index = count++;
		write_line(json, line);
	}
	json_end_array(json);
}

void kept_lines_free(struct kept_lines *lines)
{
	while (!TAILQ_EMPTY(&lines->all))
		free_line(lines, TAILQ_FIRST(&lines->all));
}
