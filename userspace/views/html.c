// SPDX-License-Identifier: GPL-2.0
/* Writes the web page, which is the files of page/ and the JSON that page/model.js describes. */
#include "views/counters.h"
#include "views/html.h"
#include "views/kept_lines.h"
#include "views/profile.h"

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
	".incbin \"views/page/address.js\"\n"
	".incbin \"views/page/list.js\"\n"
	".incbin \"views/page/table.js\"\n"
	".incbin \"views/page/tree.js\"\n"
	".incbin \"views/page/details.js\"\n"
	".incbin \"views/page/flame.js\"\n"
	".incbin \"views/page/main.js\"\n"
	".byte 0\n"
	".globl page_html, page_style, page_script\n"
	".popsection");

/* Room for the notes of a row, and for its counters. */
#define ROW_TEXT_MAX	4096

struct page {
	struct json json;
	const struct paths *paths;
	struct examples *examples;
	struct kept_lines lines;
	struct map kept;		/* the lines of examples, by their id */
	struct counter_sums counters;
	double path_limit, edge_limit;	/* what has no greater share than this is left out */
	u64 paths_left_out, edges_left_out;
};

/* Escapes each '<', so that the data can neither end its script element nor open a comment. */
static void escape_markup(void *out, const char *data, size_t size)
{
	static const struct replacements script = { { ['<'] = "\\u003c" } };

	put_replaced(out, data, size, &script);
}

/*
 * Returns the greater of a part's shares of all calls and of all time. A higher @rank makes it very
 * slightly less, so that a limit can fall among equal parts.
 */
static double share_of(const struct paths *paths, u64 calls, u64 ns, size_t rank)
{
	return MAX((double)calls / (double)MAX(paths->root.calls_within, 1),
		   paths->timed ? (double)ns / (double)MAX(paths->root.ns_within, 1) : 0) /
	       (1 + 1e-12 * (double)rank);
}

static double edge_share(const struct paths *paths, const struct edge *edge)
{
	return share_of(paths, edge->calls, edge->total_ns, edge->from->index + edge->to->index);
}

static double path_share(const struct paths *paths, const struct path *path)
{
	return share_of(paths, path->calls_within, path->ns_within, path->index);
}

static int by_share(const void *one, const void *other)
{
	double a = *(const double *)one, b = *(const double *)other;

	return (a < b) - (a > b);
}

/* Returns the greatest of the @count @shares for which there is no room. Frees them. */
static double limit_of(double *shares, size_t count)
{
	double limit;

	qsort(shares, count, sizeof(*shares), by_share);
	limit = shares[PAGE_PATHS_MAX];
	free(shares);
	return limit;
}

/* A path with no share at all is left over from calls that were not selected. */
static double path_limit(const struct paths *paths)
{
	double *shares;

	if (paths->count <= PAGE_PATHS_MAX)
		return 0;
	shares = xcalloc(paths->count, sizeof(*shares));
	for (size_t i = 0; i < paths->count; i++)
		shares[i] = path_share(paths, paths->all[i]);
	return limit_of(shares, paths->count);
}

static double edge_limit(const struct paths *paths)
{
	size_t count = 0;
	double *shares;

	if (paths->edges.count <= PAGE_PATHS_MAX)
		return -1;
	shares = xcalloc(paths->edges.count, sizeof(*shares));
	for (size_t i = 0; i < paths->edges.size; i++) {
		if (paths->edges.slots[i].value)
			shares[count++] = edge_share(paths, paths->edges.slots[i].value);
	}
	return limit_of(shares, count);
}

static bool has_room_for(const struct page *page, const struct edge *edge)
{
	return edge_share(page->paths, edge) > page->edge_limit;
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

static void write_edges(struct page *page, const struct func *func)
{
	u64 callers = 0, callees = 0;

	json_array(&page->json, "edges");
	for (const struct edge *edge = func->callers; edge; edge = edge->next_caller) {
		if (has_room_for(page, edge))
			write_edge(&page->json, edge);
		else
			callers++;
	}
	json_end_array(&page->json);
	for (const struct edge *edge = func->callees; edge; edge = edge->next_callee)
		callees += !has_room_for(page, edge);
	if (callers)
		json_u64(&page->json, "moreCallers", callers);
	if (callees)
		json_u64(&page->json, "moreCallees", callees);
	page->edges_left_out += callers;
}

static void write_histogram(struct json *json, const struct histogram *durations)
{
	json_u64(json, "firstOctave", octave_of(durations->min));
	json_array(json, "octaves");
	for (unsigned int bit = octave_of(durations->min); bit <= octave_of(durations->max); bit++)
		json_u64(json, NULL, histogram_octave(durations, bit));
	json_end_array(json);
}

/* A list ends before its first call that was not kept, so that those in it are its slowest. */
static void write_group(struct page *page, const struct example_group *group)
{
	struct json *json = &page->json;
	size_t count = 0;

	while (count < group->count && map_get(&page->kept, group->all[count].id))
		count++;
	if (!count && group->kind == EXAMPLE_RETURNED)
		return;
	json_array(json, NULL);
	json_u64(json, NULL, group->kind);
	json_string(json, NULL, group->error ?: "");
	json_u64(json, NULL, group->octave);
	json_u64(json, NULL, group->calls);
	for (size_t i = 0; i < count; i++)
		json_example_id(json, group->all[i].id);
	json_end_array(json);
}

/* Adds what has been printed to @text, which writer_on() made, unless that is nothing. */
static void write_printed(struct json *json, const char *key, struct writer *text)
{
	if (text->at != text->data)
		json_text(json, key, text->data, (size_t)(text->at - text->data), "");
	text->at = text->data;
}

/* A page that is weighted by calls or by one kind of time has no ages. */
static bool shows_open(const struct paths *paths)
{
	return paths->open.calls && !paths->only && (paths->timed || !paths->returned);
}

/* The page has the columns that "profile" prints by default. */
static bool has_column(const struct paths *paths, enum profile_column column)
{
	if (column == PROFILE_OPEN)
		return shows_open(paths);
	if (column >= PROFILE_SPLIT)
		return paths->timed && paths->sched && !paths->only && column < PROFILE_SELF_SPLIT;
	return paths->timed || column == PROFILE_CALLS;
}

static void write_func(struct page *page, struct func *func)
{
	const struct func_examples *examples = map_get(&page->examples->funcs.by_key, func->index);
	struct profile_row row = profile_row_of(func);
	struct json *json = &page->json;
	char buffer[ROW_TEXT_MAX];
	struct writer text = writer_on(buffer, sizeof(buffer));

	json_break_line(json);
	json_object(json, NULL);
	json_string(json, "name", func->label);
	json_string(json, "module", func->module);
	row.of[PROFILE_OPEN] = row.of[PROFILE_OPEN] ?: NO_TIME;
	for (int i = 0; i < NR_PROFILE_COLUMNS; i++) {
		if (has_column(page->paths, i) && row.of[i] != NO_TIME)
			json_u64(json, column_names[i], row.of[i]);
	}
	if (page->paths->timed || shows_open(page->paths))
		put_profile_notes(&text, page->paths, &row);
	write_printed(json, "notes", &text);
	put_counter_cells(&text, &page->counters, &func->counters);
	write_printed(json, "counters", &text);
	if (page->paths->timed && func->durations.count)
		write_histogram(json, &func->durations);
	json_flag(json, "gap", func->is_gap_mark);
	write_edges(page, func);
	if (examples) {
		json_array(json, "groups");
		for (size_t i = 0; i < examples->count; i++)
			write_group(page, examples->groups[i]);
		json_end_array(json);
	}
	json_end_object(json);
}

static void write_columns(struct page *page)
{
	char buffer[ROW_TEXT_MAX];
	struct writer text = writer_on(buffer, sizeof(buffer));

	json_array(&page->json, "columns");
	for (int i = 0; i < NR_PROFILE_COLUMNS; i++) {
		if (has_column(page->paths, i))
			json_string(&page->json, NULL, column_names[i]);
	}
	json_end_array(&page->json);
	put_counter_titles(&text, &page->counters);
	write_printed(&page->json, "counters", &text);
}

static void write_open(struct page *page)
{
	char buffer[ROW_TEXT_MAX];
	struct writer text = writer_on(buffer, sizeof(buffer));

	json_object(&page->json, "open");
	put_time_in_all(&text, page->paths);
	write_printed(&page->json, "inAll", &text);
	put_longest_open(&text, page->paths);
	write_printed(&page->json, "longest", &text);
	json_string(&page->json, "name", page->paths->open.longest.func->label);
	json_end_object(&page->json);
}

static void write_path(struct page *page, const struct path *path)
{
	enum { MORE_CALLS = 4, MORE_NS };
	u64 row[MORE_NS + 1] = {
		path->depth, path->func ? path->func->index : 0, path->calls, path->self_ns,
	};

	for (const struct path *child = path->children; child; child = child->sibling) {
		double share = path_share(page->paths, child);

		if (share > 0 && share <= page->path_limit) {
			row[MORE_CALLS] += child->calls_within;
			row[MORE_NS] += child->ns_within;
		}
	}
	json_break_line(&page->json);
	write_row(&page->json, row, row[MORE_CALLS] || row[MORE_NS] ? ARRAY_SIZE(row) : MORE_CALLS);
}

static void write_paths(struct page *page)
{
	const struct path *path = &page->paths->root;

	json_array(&page->json, "paths");
	write_path(page, path);
	while ((path = path_next(path))) {
		if (path_share(page->paths, path) > page->path_limit)
			write_path(page, path);
		else
			page->paths_left_out += path_share(page->paths, path) > 0;
	}
	json_end_array(&page->json);
}

static void write_data(struct page *page, const char *title, struct writer *out)
{
	char *caveat __free(free) = losses_caveat(&page->paths->losses);
	const struct paths *paths = page->paths;
	struct json *json = &page->json;

	json->out = writer_open_sink(escape_markup, out);
	json_object(json, NULL);
	json_string(json, "title", title);
	json_string(json, "caveat", caveat);
	json_bool(json, "timed", paths->timed);
	json_flag(json, "lacksCallees", paths->losses.unselected_time);
	if (paths->only)
		json_string(json, "only", paths->only->phrase);
	json_array(json, "files");
	for (size_t i = 0; i < page->examples->files.count; i++)
		json_string(json, NULL, page->examples->files.all[i]);
	json_end_array(json);
	write_columns(page);
	if (shows_open(paths))
		write_open(page);
	json_array(json, "funcs");
	for (size_t i = 0; i < paths->funcs.count; i++)
		write_func(page, paths->funcs.all[i]);
	json_end_array(json);
	write_paths(page);
	json_u64(json, "morePaths", page->paths_left_out);
	json_u64(json, "moreEdges", page->edges_left_out);
	kept_lines_write(&page->lines, json, "lines");
	json_end_object(json);
	writer_close(json->out);
}

/* Writes @text up to @placeholder, which must be in it, and returns the text after that. */
static const char *write_until(const char *text, const char *placeholder, struct writer *out)
{
	const char *at = strstr(text, placeholder);

	put_bytes(out, text, (size_t)(at - text));
	return at + strlen(placeholder);
}

static int read_examples(struct page *page)
{
	struct kept_line *line;

	if (examples_choose(page->examples) || kept_lines_read(&page->lines, page->examples))
		return -1;
	for (line = TAILQ_FIRST(&page->lines.all); line; line = TAILQ_NEXT(line, node)) {
		if (line->func && map_get(&page->examples->by_id, line->id))
			map_put(&page->kept, line->id, line);
	}
	return 0;
}

int view_page(struct examples *examples, const char *title, struct writer *out)
{
	struct page page = { .paths = examples->paths, .examples = examples };
	const char *rest;
	int err = 0;

	kept_lines_init(&page.lines, KEPT_LINES_ROOM);
	if (page.paths->timed || shows_open(page.paths))
		err = read_examples(&page);
	if (!err) {
		page.counters = counter_columns(&page.paths->funcs);
		page.path_limit = path_limit(page.paths);
		page.edge_limit = edge_limit(page.paths);
		rest = write_until(page_html, "/* STYLE */", out);
		put_string(out, page_style);
		rest = write_until(rest, "/* DATA */", out);
		write_data(&page, title, out);
		rest = write_until(rest, "/* SCRIPT */", out);
		writer_printf(out, "%s%s", page_script, rest);
	}
	free(page.counters.all);
	map_clear(&page.kept, NULL);
	kept_lines_free(&page.lines);
	return err;
}
