// SPDX-License-Identifier: GPL-2.0
#include "views/source_lines.h"

static void put_line(struct writer *out, const struct source_line *line)
{
	put_string(out, " at ");
	put_escaped(out, line->file, strlen(line->file), 0);
	put_char(out, ':');
	put_decimal(out, line->number);
}

void put_location(struct writer *out, const struct source_location *location)
{
	if (location)
		put_line(out, &location->lines[location->count - 1]);
}

void put_call_site(struct writer *out, const struct source_location *location)
{
	if (!location)
		return;
	put_line(out, location->lines);
	if (location->count > 1) {
		put_string(out, " in ");
		put_escaped(out, location->lines->function, strlen(location->lines->function), 0);
	}
}

void put_inlined_frames(struct writer *out, const struct source_location *location)
{
	for (size_t i = 0; location && i + 1 < location->count; i++) {
		put_string(out, " => ");
		put_escaped(out, location->lines[i].function, strlen(location->lines[i].function), 0);
		put_string(out, " [inlined]");
		put_line(out, &location->lines[i]);
		put_char(out, '\n');
	}
}

static void json_line(struct json *json, const struct source_line *line)
{
	json_string(json, "file", line->file);
	json_u64(json, "line", line->number);
}

void json_location(struct json *json, const struct source_location *location)
{
	if (!location)
		return;
	json_line(json, &location->lines[location->count - 1]);
	if (location->count == 1)
		return;
	json_array(json, "inlined");
	for (size_t i = 0; i + 1 < location->count; i++) {
		json_object(json, NULL);
		json_string(json, "func", location->lines[i].function);
		json_line(json, &location->lines[i]);
		json_end_object(json);
	}
	json_end_array(json);
}
