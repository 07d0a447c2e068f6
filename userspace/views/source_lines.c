// SPDX-License-Identifier: GPL-2.0
#include "views/source_lines.h"

static void put_line(struct writer *out, const struct source_line *line)
{
	put_string(out, " at ");
	put_escaped(out, line->file, strlen(line->file), 0);
	put_char(out, ':');
	put_decimal(out, line->number);
}

void put_line_info(struct writer *out, const struct line_info *where)
{
	if (where)
		put_line(out, &where->lines[where->count - 1]);
}

void put_call_site(struct writer *out, const struct line_info *where)
{
	if (!where)
		return;
	put_line(out, where->lines);
	if (where->count > 1) {
		put_string(out, " in ");
		put_escaped(out, where->lines->function, strlen(where->lines->function), 0);
	}
}

void put_inlined_frames(struct writer *out, const struct line_info *where)
{
	for (size_t i = 0; where && i + 1 < where->count; i++) {
		put_string(out, " => ");
		put_escaped(out, where->lines[i].function, strlen(where->lines[i].function), 0);
		put_string(out, " [inlined]");
		put_line(out, &where->lines[i]);
		put_char(out, '\n');
	}
}

static void json_line(struct json *json, const struct source_line *line)
{
	json_string(json, "file", line->file);
	json_u64(json, "line", line->number);
}

void json_line_info(struct json *json, const struct line_info *where)
{
	if (!where)
		return;
	json_line(json, &where->lines[where->count - 1]);
	if (where->count == 1)
		return;
	json_array(json, "inlined");
	for (size_t i = 0; i + 1 < where->count; i++) {
		json_object(json, NULL);
		json_string(json, "func", where->lines[i].function);
		json_line(json, &where->lines[i]);
		json_end_object(json);
	}
	json_end_array(json);
}
