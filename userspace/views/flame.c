// SPDX-License-Identifier: GPL-2.0
/* Draws a flame graph as SVG. */
#include "base/array.h"
#include "base/message.h"
#include "kmod/lib/escape.h"
#include "views/totals.h"

/* Sizes are in pixels. No common monospace font has letters wider than 0.61 of its size. */
#define WIDTH		1400
#define MARGIN		12
#define INNER		(WIDTH - 2 * MARGIN)
#define ROW		30
#define ONE_LINE	19	/* baselines within a row */
#define FIRST_LINE	12
#define SECOND_LINE	24
#define NOTE_ROW	18
#define PADDING		3
#define LETTER		(0.61 * 11)
#define TITLE_LETTER	(0.61 * 17)
#define NARROWEST	0.1

#define SHORTEST_LABEL	5
#define ELLIPSIS	"&#8230;"

struct flame {
	const struct paths *paths;
	struct writer *out;
	bool by_time;
	u32 depth;		/* of the deepest frame that is drawn */
	size_t hidden;		/* paths too narrow to draw */
	unsigned int bottom;	/* the top edge of the root's row */
};

static u64 weight_of(const struct flame *flame, const struct path *path)
{
	return flame->by_time ? path->ns_within : path->calls_within;
}

static double share_of(const struct flame *flame, u64 weight)
{
	return weight ? (double)weight / (double)weight_of(flame, &flame->paths->root) : 0;
}

static bool is_drawn(const struct flame *flame, const struct path *path)
{
	return share_of(flame, weight_of(flame, path)) * INNER >= NARROWEST;
}

static const struct replacements xml = { { ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;" } };

static void write_title(struct writer *out, const char *title)
{
	char *safe __free(free) = xcalloc(KFT_ESCAPED_SIZE(strlen(title)), 1), *at;
	size_t size = kft_escape(safe, title, strlen(title), 0);
	size_t room = (size_t)(INNER / TITLE_LETTER) - 1;

	/* XML forbids U+FFFE and U+FFFF, even as references. */
	for (at = safe; (at = strstr(at, "\xef\xbf")); at += 2) {
		if ((u8)at[2] >= 0xbe)
			at[2] = (char)0xbd;
	}
	while (size > room && (safe[room] & 0xc0) == 0x80)
		room--;
	writer_printf(out, "<text class=\"title\" x=\"%d\" y=\"26\">", MARGIN);
	put_replaced(out, safe, MIN(size, room), &xml);
	writer_printf(out, "%s</text>\n", size > room ? ELLIPSIS : "");
}

/* Picks a light colour by the name alone, so that a function looks the same in every picture. */
static u32 colour_of(const struct func *func)
{
	u32 hash;

	if (!func || func->is_gap_mark)
		return 0xd8d8d8;
	hash = hash_bytes(func->name, strlen(func->name));
	hash ^= hash >> 15;
	if (func->is_user)
		return (130 + hash % 50) << 16 | (190 + (hash >> 8) % 40) << 8 | 240;
	return (240 + (hash & 15)) << 16 | (140 + (hash >> 4) % 90) << 8 | (80 + (hash >> 16) % 50);
}

static void write_line(struct writer *out, double x, unsigned int y, const char *before,
		       const char *text, int size, const char *after)
{
	writer_printf(out, "<text x=\"%.2f\" y=\"%u\">%s", x + PADDING, y, before);
	put_replaced(out, text, (size_t)size, &xml);
	writer_printf(out, "%s</text>", after);
}

/*
 * Writes @size bytes of @text if they fit on one line, or on two. Only a lone,
 * long word is split.
 */
static bool write_fitted(struct writer *out, double x, unsigned int y, int room, const char *text,
			 int size, bool shortened)
{
	const char *before = shortened ? ELLIPSIS : "", *bar;
	int first = room - shortened;

	if (size <= first) {
		write_line(out, x, y + ONE_LINE, before, text, size, "");
		return true;
	}
	bar = memrchr(text, '_', (size_t)first);
	if (size <= room || memchr(text, '_', (size_t)size))
		first = bar ? (int)(bar - text) + 1 : 0;
	if (size - first > room)
		return false;
	write_line(out, x, y + FIRST_LINE, before, text, first, "");
	write_line(out, x, y + SECOND_LINE, "", text + first, size - first, "");
	return true;
}

/*
 * Writes as much of a label as fits. A suffix such as ".isra.0" goes first, and then the leading
 * words, because the functions of a driver begin alike and differ in their ends.
 */
static void write_label(struct writer *out, const char *label, double x, unsigned int y,
			double width)
{
	int room = (int)((width - 2 * PADDING) / LETTER), size = (int)strlen(label);
	const char *end = label + strcspn(label, ". #"), *word = label;
	char percent[NUMBER_MAX];

	if (room < SHORTEST_LABEL)
		return;
	if (size + snprintf(percent, sizeof(percent), " (%.1f%%)", 100 * width / INNER) <= room) {
		write_line(out, x, y + ONE_LINE, "", label, size, percent);
		return;
	}
	if (write_fitted(out, x, y, room, label, size, false))
		return;
	while (word < end && !write_fitted(out, x, y, room, word, (int)(end - word), word > label))
		word += strcspn(word, "_") + !!strchr(word, '_');
}

static void write_tooltip(const struct flame *flame, const struct path *path, const char *label)
{
	u64 calls = path->func ? path->calls : path->calls_within;
	struct writer *out = flame->out;
	char text[NUMBER_MAX];

	writer_printf(out, "<title>");
	put_replaced(out, label, strlen(label), &xml);
	writer_printf(out, ": %.2f%%", 100 * share_of(flame, weight_of(flame, path)));
	if (flame->by_time)
		writer_printf(out, ", %s", duration_text(path->calls ? path->total_ns : path->ns_within,
							 text));
	else if (calls != path->calls_within)
		writer_printf(out, ", %llu with its callees", path->calls_within);
	if (flame->by_time && path->func && path->func->is_gap_mark)
		writer_printf(out, ", %s in no recorded call", duration_text(path->self_ns, text));
	if (flame->by_time && path->returned)
		writer_printf(out, ", self %s", duration_text(path->self_ns, text));
	if (calls)
		writer_printf(out, ", %llu call%s", calls, plural(calls));
	if (flame->by_time && path->calls > path->returned)
		writer_printf(out, ", %llu with no duration", path->calls - path->returned);
	writer_printf(out, "</title>");
}

static void write_frame(const struct flame *flame, const struct path *path, u64 before)
{
	const char *label = path->func ? path->func->label : "all";
	double width = share_of(flame, weight_of(flame, path)) * INNER;
	double x = MARGIN + share_of(flame, before) * INNER;
	unsigned int y = flame->bottom - path->depth * ROW;

	writer_printf(flame->out, "<g data-weight=\"%llu\">", weight_of(flame, path));
	write_tooltip(flame, path, label);
	/* A narrow frame keeps its full width, or the space between frames would hide it. */
	writer_printf(flame->out,
		      "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" fill=\"#%06x\"/>",
		      x, y, width > 3 ? width - 1 : width, ROW - 1, colour_of(path->func));
	write_label(flame->out, label, x, y, width);
	writer_printf(flame->out, "</g>\n");
}

static void write_frames(const struct flame *flame)
{
	/* For each depth, this holds the weight to the left of the next frame. */
	u64 *before __free(free) = xcalloc(flame->paths->count + 2, sizeof(*before));
	const struct path *path;

	for (path = &flame->paths->root; path && !flame->out->error; path = path_next(path)) {
		if (is_drawn(flame, path))
			write_frame(flame, path, before[path->depth]);
		before[path->depth + 1] = before[path->depth];
		before[path->depth] += weight_of(flame, path);
	}
}

static void write_summary(const struct flame *flame)
{
	const struct paths *paths = flame->paths;
	struct writer *out = flame->out;
	char text[NUMBER_MAX];

	writer_printf(out, "<text class=\"note\" x=\"%d\" y=\"46\">", MARGIN);
	put_call_count(out, paths);
	if (flame->by_time)
		writer_printf(out, " in %s", duration_text(paths->root.ns_within, text));
	writer_printf(out, ". Width is %s", flame->by_time ? "time" : "calls");
	if (flame->by_time && paths->only)
		writer_printf(out, " spent %s", paths->only->phrase);
	put_string(out, "; callees stand on their callers, in order of name.");
	if (flame->hidden)
		writer_printf(out, " Paths too narrow to draw: %zu.", flame->hidden);
	writer_printf(out, "</text>\n");
}

/* Writes each clause of the caveat on its own line, so that none runs off the picture. */
static void write_caveat(struct writer *out, char *caveat)
{
	unsigned int y = 46;

	while (caveat) {
		const char *clause = strsep(&caveat, ";");

		y += NOTE_ROW;
		clause += *clause == ' ';
		writer_printf(out, "<text class=\"caveat\" x=\"%d\" y=\"%u\">Warning: ", MARGIN, y);
		put_replaced(out, clause, strlen(clause), &xml);
		writer_printf(out, "</text>\n");
	}
}

void view_flame(const struct paths *paths, bool by_time, const char *title, struct writer *out)
{
	char *caveat __free(free) = losses_caveat(&paths->losses);
	struct flame flame = { .paths = paths, .out = out, .by_time = by_time };
	unsigned int notes = 0, height;
	const char *clause;
	size_t i;

	for (i = 0; i < paths->count; i++) {
		const struct path *path = paths->all[i];

		if (!is_drawn(&flame, path))
			flame.hidden += paths->only ? !!path->ns_within : !!path->calls_within;
		else if (path->depth > flame.depth)
			flame.depth = path->depth;
	}
	for (clause = caveat; clause; clause = strchr(clause + 1, ';'))
		notes++;
	flame.bottom = 60 + notes * NOTE_ROW + flame.depth * ROW;
	height = flame.bottom + ROW + MARGIN;
	writer_printf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\">\n"
		      "<style>\n"
		      "text { font-family: 'DejaVu Sans Mono', Menlo, monospace; font-size: 11px }\n"
		      ".title { font-size: 17px; font-weight: bold }\n"
		      ".note { fill: #555; font-size: 12px }\n"
		      ".caveat { fill: #b00020; font-size: 12px; font-weight: bold }\n"
		      "g:hover rect { stroke: #000 }\n"
		      "</style>\n"
		      "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		      WIDTH, height, WIDTH, height);
	write_title(out, title);
	write_summary(&flame);
	write_caveat(out, caveat);
	write_frames(&flame);
	writer_printf(out, "</svg>\n");
}
