// SPDX-License-Identifier: GPL-2.0
/* The page is the files of page/ and one JSON object, which page/model.js describes. */
#include <errno.h>

#include "base/json.h"
#include "base/memory.h"
#include "views/html.h"
#include "views/page.h"
#include "views/totals.h"

/* With no '<' in it, the data can neither end its element nor open a comment. */
static void escape_markup(void *out, const char *data, size_t size)
{
	size_t i;

	for (i = 0; i < size; i++) {
		char *at = writer_begin(out);

		writer_end(out, data[i] == '<' ? put_string(at, "\\u003c") :
						 put_bytes(at, data + i, 1));
	}
}

static void write_times(struct func *func, struct writer *out)
{
	struct histogram *durations = &func->durations;
	unsigned int bit, first = 63 - __builtin_clzll(durations->min | 1);
	unsigned int last = 63 - __builtin_clzll(durations->max | 1);

	writer_printf(out, ",\"total\":%llu,\"self\":%llu,\"mean\":%llu", func->total_ns,
		      func->self_ns, durations->sum / durations->count);
	writer_printf(out, ",\"p50\":%llu,\"p99\":%llu,\"max\":%llu,\"firstOctave\":%u",
		      histogram_percentile(durations, 50), histogram_percentile(durations, 99),
		      durations->max, first);
	for (bit = first; bit <= last; bit++)
		writer_printf(out, "%s%llu", bit == first ? ",\"octaves\":[" : ",",
			      histogram_octave(durations, bit));
	writer_printf(out, "]");
}

static void write_callers(const struct func *func, struct writer *out)
{
	const struct call_site *site;
	const struct edge *edge;

	writer_printf(out, ",\"edges\":[");
	for (edge = func->callers; edge; edge = edge->next_caller) {
		u64 tail = 0, untraced = 0;

		for (site = edge->sites; site; site = site->next) {
			tail += site->kind == EDGE_TAIL ? site->calls : 0;
			untraced += site->kind == EDGE_UNTRACED ? site->calls : 0;
		}
		writer_printf(out, "[%zu,%llu,%llu,%llu,%llu]%s", edge->from->index, edge->calls,
			      edge->total_ns, tail, untraced, edge->next_caller ? "," : "");
	}
	writer_printf(out, "]");
}

static void write_funcs(struct funcs *funcs, bool timed, struct writer *out)
{
	size_t i;

	for (i = 0; i < funcs->count; i++) {
		struct func *func = funcs->all[i];

		writer_json(out, i ? ",\n{\"name\":" : "\n{\"name\":", func->label);
		writer_json(out, ",\"module\":", func->module);
		writer_printf(out, ",\"calls\":%llu", func->calls);
		if (timed && func->durations.count)
			write_times(func, out);
		else if (timed && func_is_timed(func))
			writer_printf(out, ",\"total\":%llu,\"self\":%llu", func->total_ns,
				      func->self_ns);
		if (func->is_gap_mark)
			writer_printf(out, ",\"gap\":true");
		write_callers(func, out);
		writer_printf(out, "}");
	}
}

static void write_paths(const struct paths *paths, struct writer *out)
{
	const char *separator = "";
	const struct path *path;

	for (path = path_next(&paths->root); path; path = path_next(path)) {
		if (!path->calls_within && !(paths->timed && path->ns_within))
			continue;
		writer_printf(out, "%s\n[%u,%zu,%llu,%llu]", separator, path->depth,
			      path->func->index, path->calls, path->self_ns);
		separator = ",";
	}
}

static void write_data(struct paths *paths, const char *title, struct writer *page)
{
	struct writer *out = writer_open_sink(escape_markup, page);
	char *caveat = totals_caveat(paths);

	writer_json(out, "{\"title\":", title);
	writer_json(out, ",\"caveat\":", caveat);
	writer_printf(out, ",\"timed\":%s,\"funcs\":[", paths->timed ? "true" : "false");
	write_funcs(&paths->funcs, paths->timed, out);
	writer_printf(out, "],\"paths\":[");
	write_paths(paths, out);
	writer_printf(out, "]}");
	if (writer_close(out))
		page->error = -ENOMEM;
	free(caveat);
}

/* Writes @text up to @mark, which it must hold, and returns what follows that. */
static const char *write_until(const char *text, const char *mark, struct writer *out)
{
	const char *at = strstr(text, mark);

	writer_bytes(out, text, (size_t)(at - text));
	return at + strlen(mark);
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
