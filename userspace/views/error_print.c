// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "views/error_print.h"
#include "views/source_lines.h"

#define LINES_SHOWN	12
#define TEXT_MAX	120

/* A call that the origin made. */
struct made_call {
	const struct symbol *callee, *caller;
	const struct line_info *where;
	bool is_indirect;	/* an untraced callee of the origin made it */
	bool is_tail_call;
};

/* Returns a line of source without its indentation, or NULL. */
static const char *text_of(struct line_finder *finder, const struct line_info *where,
			   unsigned int number, size_t *size)
{
	const char *text = source_text(&finder->texts, where, number);

	if (text) {
		text += strspn(text, " \t");
		*size = strnlen(text, TEXT_MAX);
	}
	return text;
}

static void put_place(struct writer *out, const char *file, unsigned int number)
{
	put_escaped(out, basename(file), strlen(basename(file)), 0);
	writer_printf(out, ":%u", number);
}

static void put_inlining(struct writer *out, const struct line_info *where)
{
	const struct source_line *outermost = &where->lines[where->count - 1];

	put_string(out, "in ");
	put_escaped(out, where->lines->function, strlen(where->lines->function), 0);
	put_string(out, ", inlined at ");
	put_place(out, outermost->file, outermost->number);
}

static void put_source(struct writer *out, struct line_finder *finder,
		       const struct line_info *where, unsigned int number)
{
	size_t size;
	const char *text = text_of(finder, where, number, &size);

	put_string(out, "  ");
	put_place(out, where->lines->file, number);
	if (text)
		put_string(out, "  ");
	for (size_t at = 0, part; text && at < size; at += part + strspn(text + at + part, "\t")) {
		part = MIN(strcspn(text + at, "\t"), size - at);
		put_escaped(out, text + at, part, 0);
		put_string(out, at + part < size ? " " : text[size] ? "..." : "");
	}
}

static void put_error_line(struct writer *out, struct line_finder *finder,
			   const struct error_line *line)
{
	const struct line_info *where = &line->where;

	put_source(out, finder, where, where->lines->number);
	if (line->kind == LINE_CALL) {
		put_string(out, "  [from ");
		put_escaped(out, line->callee ?: "an indirect call",
			    strlen(line->callee ?: "an indirect call"), 0);
		put_char(out, ']');
	}
	if (line->joined_from)
		writer_printf(out, "  [or a condition from line %u on]", line->joined_from);
	if (where->count > 1) {
		put_string(out, "  [");
		put_inlining(out, where);
		put_char(out, ']');
	}
	put_char(out, '\n');
	if (line->result) {
		put_string(out, "  ");
		put_source(out, finder, where, line->result);
		put_char(out, '\n');
	}
}

/* A function that is inlined twice has two entries for one line. Only the first is listed. */
static bool is_ruled_out(const struct error_lines *lines, size_t nth)
{
	const struct source_line *line = lines->all[nth].where.lines;

	for (size_t i = 0; i < lines->count; i++) {
		const struct source_line *other = lines->all[i].where.lines;

		if ((i < nth || lines->all[i].possible) && other->number == line->number &&
		    !strcmp(other->file, line->file))
			return false;
	}
	return true;
}

static void put_ruled_out(struct writer *out, const struct error_lines *lines)
{
	size_t count = 0;

	for (size_t i = 0; i < lines->count; i++) {
		const struct source_line *line = lines->all[i].where.lines;

		if (!is_ruled_out(lines, i) || count++ >= LINES_SHOWN)
			continue;
		put_string(out, count == 1 ? "ruled out by its recorded calls: " : ", ");
		put_place(out, line->file, line->number);
	}
	if (count > LINES_SHOWN)
		writer_printf(out, ", and %zu more", count - LINES_SHOWN);
	if (count)
		put_char(out, '\n');
}

static void put_error_lines(struct writer *out, struct line_finder *finder,
			    const struct error_lines *lines)
{
	size_t count = 0;

	for (size_t i = 0; i < lines->count; i++) {
		if (!lines->all[i].possible)
			continue;
		if (!count)
			put_string(out, "it can fail at:\n");
		if (count++ < LINES_SHOWN)
			put_error_line(out, finder, &lines->all[i]);
	}
	if (count > LINES_SHOWN)
		writer_printf(out, "  and %zu more, which --json lists\n", count - LINES_SHOWN);
	if (lines->unknown)
		writer_printf(out, "its code was not analysed: %s\n", lines->unknown);
	else if (!count)
		put_string(out, "no line was found for the error, which may come from memory\n");
	else if (lines->incomplete)
		put_string(out, "  or elsewhere, since not every source of its result could be followed\n");
	put_ruled_out(out, lines);
}

static void put_call(struct writer *out, const struct site *site, const struct made_call *call)
{
	if (site->kind == SITE_OF_CONVERTER)
		put_string(out, "it passes the status to ");
	else
		put_string(out, site->failure.has_gap ? "last call that was not lost: " : "last call: ");
	writer_printf(out, "%s()", call->callee ? call->callee->name : "?");
	if (call->is_tail_call)
		put_string(out, ", a tail call");
	else if (call->is_indirect)
		writer_printf(out, " from untraced %s", call->caller ? call->caller->name : "code");
	if (call->where) {
		put_string(out, " at ");
		put_place(out, call->where->lines->file, call->where->lines->number);
	}
	if (call->where && call->where->count > 1) {
		put_char(out, ' ');
		put_inlining(out, call->where);
	}
	put_char(out, '\n');
}

static void json_source(struct json *json, struct line_finder *finder,
			const struct line_info *where, unsigned int number)
{
	size_t size;
	const char *text = text_of(finder, where, number, &size);

	if (text)
		json_text(json, "text", text, size, text[size] ? "..." : "");
}

static void json_call(struct json *json, struct line_finder *finder, const struct site *site,
		      const struct made_call *call)
{
	json_object(json, site->kind == SITE_OF_CONVERTER ? "status_call" : "last_call");
	json_string(json, "func", call->callee ? call->callee->name : NULL);
	if (call->is_indirect)
		json_string(json, "caller", call->caller ? call->caller->name : NULL);
	json_flag(json, "tail", call->is_tail_call);
	json_flag(json, "uncertain", site->failure.has_gap);
	json_line_info(json, call->where);
	if (call->where)
		json_source(json, finder, call->where, call->where->lines->number);
	json_end_object(json);
}

static void json_error_lines(struct json *json, struct line_finder *finder,
			     const struct error_lines *lines)
{
	static const char *const kinds[] = {
		[LINE_CHECK] = "check", [LINE_CONSTANT] = "constant", [LINE_CALL] = "call",
	};

	json_array(json, "lines");
	for (size_t i = 0; i < lines->count; i++) {
		const struct error_line *line = &lines->all[i];

		json_object(json, NULL);
		json_string(json, "kind", kinds[line->kind]);
		json_bool(json, "possible", line->possible);
		if (line->kind == LINE_CALL)
			json_string(json, "callee", line->callee);
		json_line_info(json, &line->where);
		json_source(json, finder, &line->where, line->where.lines->number);
		if (line->joined_from)
			json_u64(json, "joined_from", line->joined_from);
		if (line->result) {
			json_object(json, "result");
			json_u64(json, "line", line->result);
			json_source(json, finder, &line->where, line->result);
			json_end_object(json);
		}
		json_end_object(json);
	}
	json_end_array(json);
	json_flag(json, "incomplete", lines->incomplete || lines->unknown);
}

static struct made_call last_call_of(struct line_finder *finder, const struct site *site,
				     const struct symbol *origin)
{
	const struct trail_call *last = trail_call(&site->failure.trail, 0);
	struct symbols *symbols = finder->source->symbols;
	struct made_call call = {
		.callee = symbols_find(symbols, last->func, site->failure.ns),
		.caller = symbols_find_caller(symbols, last->return_address, site->failure.ns),
		.is_tail_call = !last->return_address,
	};

	call.is_indirect = !call.is_tail_call &&
			   (!call.caller || call.caller->image != origin->image ||
			    strcmp(call.caller->name, origin->name));
	if (call.caller && (!call.is_indirect || call.caller->image == origin->image))
		call.where = lines_find(finder->lines, call.caller, last->return_address - 1);
	return call;
}

static void render(struct site_printer *printer, const struct site *site, struct writer *out,
		   bool as_json)
{
	const struct failure *failure = &site->failure;
	struct line_finder *finder = &printer->finder;
	struct json json = json_fragment(out);
	const struct symbol *origin = site->kind == SITE_OF_CONVERTER ?
		symbols_find_caller(finder->source->symbols, failure->trail.calls[0].return_address,
				    failure->ns) :
		symbols_find(finder->source->symbols, failure->func, failure->ns);
	struct error_lines lines;

	if (!origin || !finder->lines)
		return;
	if (!lines_binary(finder->lines, origin->image)) {
		printer->without_dwarf = printer->without_dwarf ?: origin->image;
		return;
	}
	if (failure->trail.count) {
		struct made_call call = last_call_of(finder, site, origin);

		if (as_json)
			json_call(&json, finder, site, &call);
		else
			put_call(out, site, &call);
	}
	if (site->kind != SITE_OF_RETURN)
		return;
	lines = error_lines_find(finder, origin, failure);
	if (as_json)
		json_error_lines(&json, finder, &lines);
	else
		put_error_lines(out, finder, &lines);
	free(lines.all);
}

void site_render(struct site_printer *printer, struct site *site, bool as_json)
{
	struct writer *out = writer_open_bytes(&site->text);

	render(printer, site, out, as_json);
	writer_close(out);
	*bytes_reserve(&site->text, 1) = '\0';
}

static const char *logger_of(struct site_printer *printer, const struct site *site,
			     const struct log_line *line)
{
	const struct symbol *symbol = symbols_find(printer->finder.source->symbols, line->func,
						   site->failure.ns);

	return symbol ? symbol->name : "?";
}

void site_print(struct site_printer *printer, const struct site *site, bool with_count)
{
	size_t indent = with_count ? 4 : 2;
	struct writer *out = printer->out;

	if (with_count)
		writer_printf(out, "  %llu of them:\n", site->count);
	for (const char *line = (char *)site->text.data, *end; *line; line = end) {
		end = strchr(line, '\n') + 1;
		put_spaces(out, indent);
		put_bytes(out, line, (size_t)(end - line));
	}
	for (size_t i = 0; i < site->nr_log_lines; i++) {
		const struct log_line *line = &site->log[i];

		put_spaces(out, indent);
		put_string(out, "log");
		if (line->func)
			writer_printf(out, ", later in %s", logger_of(printer, site, line));
		if (site->count > 1 || line->count > 1)
			writer_printf(out, " (%llu x)", line->count);
		put_string(out, ": ");
		put_escaped(out, (char *)line->text.data, line->text.size, 0);
		put_char(out, '\n');
	}
	if (site->log_omitted) {
		put_spaces(out, indent);
		writer_printf(out, "other log lines, which report shows: %llu\n", site->log_omitted);
	}
}

void site_print_json(struct site_printer *printer, const struct site *site, struct json *json)
{
	json_object(json, NULL);
	json_u64(json, "count", site->count);
	json_splice(json, site->text.data, site->text.size);
	if (site->nr_log_lines)
		json_array(json, "log");
	for (size_t i = 0; i < site->nr_log_lines; i++) {
		const struct log_line *line = &site->log[i];

		json_object(json, NULL);
		json_text(json, "text", (char *)line->text.data, line->text.size, "");
		json_u64(json, "count", line->count);
		if (line->func)
			json_string(json, "func", logger_of(printer, site, line));
		json_end_object(json);
	}
	if (site->nr_log_lines)
		json_end_array(json);
	if (site->log_omitted)
		json_u64(json, "log_omitted", site->log_omitted);
	json_end_object(json);
}
