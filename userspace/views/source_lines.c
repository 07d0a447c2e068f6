// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "kmod/lib/escape.h"
#include "views/source_lines.h"

static char *put_escaped(char *at, const char *text)
{
	return at + kft_escape(at, text, strlen(text), 0);
}

static char *put_line_text(char *at, const struct source_line *line)
{
	at = put_escaped(put_string(at, " at "), line->file);
	return put_decimal(put_string(at, ":"), line->number);
}

char *put_place_text(char *at, const struct place *place)
{
	return place ? put_line_text(at, &place->lines[place->count - 1]) : at;
}

char *put_call_site_text(char *at, const struct place *place)
{
	if (!place)
		return at;
	at = put_line_text(at, &place->lines[0]);
	if (place->count > 1)
		at = put_escaped(put_string(at, " in "), place->lines[0].function);
	return at;
}

void write_inlined_text(struct writer *out, const struct place *place)
{
	size_t i;

	for (i = 0; place && i + 1 < place->count; i++) {
		char *at = put_string(writer_begin(out), " => ");

		at = put_string(put_escaped(at, place->lines[i].function), " [inlined]");
		writer_end(out, put_string(put_line_text(at, &place->lines[i]), "\n"));
	}
}

static char *put_line_json(char *at, const struct source_line *line)
{
	at = put_json(put_string(at, "\"file\":"), line->file, strlen(line->file));
	return put_decimal(put_string(at, ",\"line\":"), line->number);
}

void write_place_json(struct writer *out, const char *before, const struct place *place)
{
	size_t i;

	if (!place)
		return;
	writer_end(out, put_line_json(put_string(writer_begin(out), before),
				      &place->lines[place->count - 1]));
	for (i = 0; i + 1 < place->count; i++) {
		const struct source_line *line = &place->lines[i];
		char *at = put_string(writer_begin(out), i ? "," : ",\"inlined\":[");

		at = put_json(put_string(at, "{\"func\":"), line->function, strlen(line->function));
		at = put_line_json(put_string(at, ","), line);
		writer_end(out, put_string(at, i + 2 < place->count ? "}" : "}]"));
	}
}
