// SPDX-License-Identifier: GPL-2.0
/* Writes the web page, which is the files of page/ and the JSON that page/model.js describes. */
#include "base/json.h"
#include "base/memory.h"
#include "views/totals.h"

/* The assembler runs in userspace/, and the Makefile knows that this file depends on page/. */
asm(".pushsection .rodata\n"
	"page_html:\n"
	".incbin \"views/page/page.html\"\n"
	".byte 0\n"
	"page_style:\n"
	".incbin \"views/page/page.css\"\n"
	".byte 0\n"
	"page_script:\n"
	".incbin \"views/page/model.js\"\n"
	".incbin \"views/page/table.js\"\n"
	".incbin \"views/page/flame.js\"\n"
	".incbin \"views/page/main.js\"\n"
	".byte 0\n"
	".globl page_html, page_style, page_script\n"
	".popsection");

/* Escapes each '<', so that the data can neither end its script element nor open a comment. */
static void escape_markup(void *out, const char *data, size_t size)
{
	static const struct replacements script = { { ['<'] = "\\u003c" } };

	put_replaced(out, data, size, &script);
}

static void write_durations(struct json *json, struct histogram *durations)
{
	json_u64(json, "mean", durations->sum / durations->count);
	json_u64(json, "p50", histogram_percentile(durations, 50));
	json_u64(json, "p99", histogram_percentile(durations, 99));
	json_u64(json, "max", durations->max);
	json_u64(json, "firstOctave", octave_of(durations->min));
	json_array(json, "octaves");
	for (unsigned int bit = octave_of(durations->min); bit <= octave_of(durations->max); bit++)
		json_u64(json, NULL, histogram_octave(durations, bit));
	json_end_array(json);
}

static void write_row(struct json *json, const u64 *numbers, size_t count)
{
	json_array(json, NULL);
	while (count--)
		json_u64(json, NULL, *numbers++);
	json_end_array(json);
}

static void write_edge(struct json *json, const struct edge *edge)
{
	enum { TAIL = 3, UNTRACED };
	u64 row[UNTRACED + 1] = { edge->from->index, edge->calls, edge->total_ns };

	for (const struct call_site *site = edge->sites; site; site = site->next) {
		row[TAIL] += site->kind == EDGE_TAIL ? site->calls : 0;
		row[UNTRACED] += site->kind == EDGE_UNTRACED ? site->calls : 0;
	}
	write_row(json, row, ARRAY_SIZE(row));
}

static void write_func(struct json *json, struct func *func, bool timed)
{
	json_break_line(json);
	json_object(json, NULL);
	json_string(json, "name", func->label);
	json_string(json, "module", func->module);
	json_u64(json, "calls", func->calls);
	if (timed && func_is_timed(func)) {
		json_u64(json, "total", func->total_ns);
		json_u64(json, "self", func->self_ns);
	}
	if (timed && func->durations.count)
		write_durations(json, &func->durations);
	json_flag(json, "gap", func->is_gap_mark);
	json_array(json, "edges");
	for (const struct edge *edge = func->callers; edge; edge = edge->next_caller)
		write_edge(json, edge);
	json_end_array(json);
	json_end_object(json);
}

static void write_path(struct json *json, const struct path *path)
{
	const u64 row[] = { path->depth, path->func->index, path->calls, path->self_ns };

	json_break_line(json);
	write_row(json, row, ARRAY_SIZE(row));
}

static void write_data(struct paths *paths, const char *title, struct writer *page)
{
	char *caveat __free(free) = losses_caveat(&paths->losses);
	struct json json = { .out = writer_open_sink(escape_markup, page) };

	json_object(&json, NULL);
	json_string(&json, "title", title);
	json_string(&json, "caveat", caveat);
	json_bool(&json, "timed", paths->timed);
	if (paths->only)
		json_string(&json, "only", paths->only->phrase);
	json_array(&json, "funcs");
	for (size_t i = 0; i < paths->funcs.count; i++)
		write_func(&json, paths->funcs.all[i], paths->timed);
	json_end_array(&json);
	json_array(&json, "paths");
	for (const struct path *path = path_next(&paths->root); path; path = path_next(path)) {
		if (path->calls_within || (paths->timed && path->ns_within))
			write_path(&json, path);
	}
	json_end_array(&json);
	json_end_object(&json);
	writer_close(json.out);
}

/* Writes @text up to @placeholder, which must be in it, and returns the text after that. */
static const char *write_until(const char *text, const char *placeholder, struct writer *out)
{
	const char *at = strstr(text, placeholder);

	put_bytes(out, text, (size_t)(at - text));
	return at + strlen(placeholder);
}

void view_html(struct paths *paths, const char *title, struct writer *out)
{
	const char *rest = write_until(page_html, "/* STYLE */", out);

	writer_printf(out, "%s", page_style);
	rest = write_until(rest, "/* DATA */", out);
	write_data(paths, title, out);
	rest = write_until(rest, "/* SCRIPT */", out);
	writer_printf(out, "%s%s", page_script, rest);
}
