// SPDX-License-Identifier: GPL-2.0
#include "views/source_lines.h"

static void put_line(struct writer *out, const struct source_line *line)
{
	put_string(out, " at ");
	put_escaped(out, line->file, strlen(line->file), 0);
	put_char(out, ':');
	put_decimal(out, line->number);
}

void put_place(struct writer *out, const struct place *place)
{
	if (place)
		put_line(out, &place->lines[place->count - 1]);
}

void put_call_site(struct writer *out, const struct place *place)
{
	if (!place)
		return;
	put_line(out, place->lines);
	if (place->count > 1) {
		put_string(out, " in ");
		put_escaped(out, place->lines->function, strlen(place->lines->function), 0);
	}
}

void put_inlined_frames(struct writer *out, const struct place *place)
{
	for (size_t i = 0; place && i + 1 < place->count; i++) {
		put_string(out, " => ");
		put_escaped(out, place->lines[i].function, strlen(place->lines[i].function), 0);
		put_string(out, " [inlined]");
		put_line(out, &place->lines[i]);
		put_char(out, '\n');
	}
}

static void json_line(struct json *json, const struct source_line *line)
{
	json_string(json, "file", line->file);
	json_u64(json, "line", line->number);
}

void json_place(struct json *json, const struct place *place)
{
	if (!place)
		return;
	json_line(json, &place->lines[place->count - 1]);
	if (place->count == 1)
		return;
	json_array(json, "inlined");
	for (size_t i = 0; i + 1 < place->count; i++) {
		json_object(json, NULL);
		json_string(json, "func", place->lines[i].function);
		json_line(json, &place->lines[i]);
		json_end_object(json);
	}
	json_end_array(json);
}
