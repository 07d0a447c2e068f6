// SPDX-License-Identifier: GPL-2.0
/*
 * Prints folds. A single call has the lines that the tree view gave it. One that stands for several
 * has a single line, with its callees indented below. Callees that were already listed the last
 * time that their caller was are not listed again.
 */
#include "base/array.h"
#include "views/loops.h"
#include "views/request_text.h"

/* Outside a loop, where each value is that of one call, "as above" replaces at least so many. */
#define ABOVE_MIN	10

/* So many callees of each function are remembered. */
#define LISTED_MAX	64

struct listed {
	size_t count;
	bool is_whole;
	u64 shapes[LISTED_MAX];
};

static void print_fold(struct fold_printer *printer, struct fold *fold, unsigned int indent);

/* Returns what was written to @printer->out. It is valid until the next flush of that. */
static const char *take_text(struct fold_printer *printer, const char **end)
{
	writer_flush(printer->out);
	*end = (const char *)printer->line.data + printer->line.size;
	printer->line.size = 0;
	return (const char *)printer->line.data;
}

static const struct fold *first_call(const struct fold *fold)
{
	return fold->is_loop ? first_call(fold->inner.all[0]) : fold;
}

/* Adds the durations and the CPUs of the outermost calls in @count @folds to @head. */
static void add_to_head(struct line_head *head, struct fold *const *folds, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct fold *fold = folds[i];

		if (fold->is_loop) {
			add_to_head(head, fold->inner.all, fold->inner.count);
			continue;
		}
		head->ns = add_times(head->ns, fold->total_ns);
		if (fold->head.owner.cpu != head->owner.cpu)
			head->owner.cpu = SEVERAL_CPUS;
	}
}

/* Prints the line that was written, which stands for @count @folds. */
static void end_line(struct fold_printer *printer, struct fold *const *folds, size_t count,
		     unsigned int indent)
{
	struct line_head head = first_call(folds[0])->head;
	const char *end, *text = take_text(printer, &end);

	head.indent = (u16)indent;
	head.ns = NO_TIME;
	add_to_head(&head, folds, count);
	fit_put(printer->fit, &head, text, end);
}

static void put_note_colour(struct fold_printer *printer, const char *colour)
{
	put_colour(&printer->fit->columns.text, printer->out, colour);
}

/* Prints the first span in a text that begins with @mark, after @prefix. */
static void put_span(struct writer *out, const char *prefix, const char *at, const char *end,
		     char mark)
{
	at = find_mark(at, end, mark);
	if (at == end)
		return;
	put_string(out, prefix);
	put_bytes(out, at, (size_t)(find_mark(at, end, MARK_END) - at));
	put_char(out, MARK_END);
}

static u64 calls_in(struct fold *const *folds, size_t count)
{
	u64 calls = 0;

	for (size_t i = 0; i < count; i++)
		calls += folds[i]->calls + calls_in(folds[i]->inner.all, folds[i]->inner.count);
	return calls;
}

static bool repeats(const struct fold *fold)
{
	return MAX(fold->most, fold->repeats) > 1;
}

static void put_repeats(struct writer *out, const struct fold *fold)
{
	u64 fewest = MIN(fold->fewest, fold->repeats), most = MAX(fold->most, fold->repeats);

	if (fewest != most) {
		put_decimal(out, fewest);
		put_string(out, "..");
	}
	put_decimal(out, most);
	put_string(out, " times");
}

/* Prints how often @call came, that its first callees are as @above, and how long each took. */
static void put_tally(struct fold_printer *printer, const struct fold *call, size_t above)
{
	bool has_times = call->calls > 1 && call->total_ns != NO_TIME;
	bool has_words = repeats(call) || above;
	struct writer *out = printer->out;

	if (!has_words && !has_times)
		return;
	put_note_colour(printer, COLOUR_NOTE);
	put_string(out, has_words ? " /* " : "");
	if (repeats(call))
		put_repeats(out, call);
	put_string(out, repeats(call) && above ? ", " : "");
	if (above && above < call->inner.count)
		writer_printf(out, "first %zu ", above);
	put_string(out, above ? "as above" : "");
	if (has_times) {
		put_char(out, MARK_TIMES);
		put_time(out, has_words ? ", " : " /* ", call->least_ns);
		put_time(out, "..", call->most_ns);
		put_string(out, has_words ? "" : " */");
		put_char(out, MARK_END);
	}
	put_string(out, has_words ? " */" : "");
	put_note_colour(printer, COLOUR_OFF);
}

/* Prints "name(arguments) = result" and the comments on one line, and then any stack. */
static void print_summary(struct fold_printer *printer, struct fold *call, unsigned int indent,
			  size_t above)
{
	char *copy __free(free) = NULL;
	const char *text, *end, *args_end, *notes, *line_end, *head_end, *exit, *exit_end;
	struct writer *out = printer->out;

	put_ranged(out, &call->text);
	text = take_text(printer, &end);
	copy = memcpy(xrealloc(NULL, 1, (size_t)(end - text)), text, (size_t)(end - text));
	end = copy + (end - text);
	args_end = find_mark(find_mark(copy, end, MARK_ARGS), end, MARK_END);
	notes = find_mark(args_end, end, MARK_NOTES);
	line_end = find_mark(notes, end, '\n');
	head_end = find_mark(line_end, end, MARK_CALL_END);
	exit = call->head.kind == LINE_LEAF ? args_end : head_end;
	exit_end = call->head.kind == LINE_LEAF ? notes : end;

	put_bytes(out, copy, (size_t)(args_end - copy));
	put_char(out, MARK_END);
	put_span(out, " = ", exit, exit_end, MARK_RESULT);
	put_span(out, "", exit, exit_end, MARK_NUMBERS);
	put_bytes(out, notes, (size_t)(line_end - notes));
	put_tally(printer, call, above);
	put_bytes(out, line_end, (size_t)(head_end - line_end));
	end_line(printer, &call, 1, indent);
	printer->hidden += call->calls - 1;
}

/*
 * Returns how many callees of @call, from number @first on, "as above" stands for. It does for
 * those that were @listed in the same order.
 */
static size_t count_above(const struct listed *listed, const struct fold *call, size_t first)
{
	struct fold *const *folds = call->inner.all + first;
	size_t count = call->inner.count - first, longest = 0, same;
	u64 lines = 0;

	/* The values around a failure are those that explain it. */
	if (!listed || call->fails)
		return 0;
	for (size_t from = 0; from < listed->count; from++) {
		for (same = 0; same < count && from + same < listed->count; same++) {
			if (folds[same]->shape != listed->shapes[from + same])
				break;
		}
		longest = MAX(longest, same);
	}
	for (size_t i = 0; i < longest; i++)
		lines += folds[i]->lines;
	return call->calls > 1 || lines >= ABOVE_MIN ? longest : 0;
}

static bool begins_with(const struct fold *call, const struct listed *listed, size_t count)
{
	while (count && call->inner.all[count - 1]->shape == listed->shapes[count - 1])
		count--;
	return !count;
}

static void hide(struct fold_printer *printer, struct fold *const *folds, size_t count)
{
	printer->hidden += calls_in(folds, count);
	printer->refers |= count > 0;
}

static void print_reference(struct fold_printer *printer, struct fold *const *folds, size_t count,
			    unsigned int indent)
{
	const struct ranged_text *first = &first_call(folds[0])->text;

	put_note_colour(printer, COLOUR_NOTE);
	put_string(printer->out, "/* ");
	put_decimal(printer->out, count);
	put_span(printer->out, " as above, from ", first->text, first->text + first->size,
		 MARK_NAME);
	put_string(printer->out, " */");
	put_note_colour(printer, COLOUR_OFF);
	put_char(printer->out, '\n');
	end_line(printer, folds, count, indent);
	hide(printer, folds, count);
}

/* Prints the callees of @call from number @first on, and remembers them all. */
static void print_callees(struct fold_printer *printer, const struct fold *call, size_t first,
			  unsigned int indent)
{
	struct listed *listed = map_get(&printer->listed, call->head.func), before;

	if (!listed) {
		listed = xcalloc(1, sizeof(*listed));
		map_put(&printer->listed, call->head.func, listed);
	}
	before = *listed;
	listed->count = 0;
	for (size_t i = first, above; i < call->inner.count; i += above ?: 1) {
		above = count_above(&before, call, i);
		if (above > 1)
			print_reference(printer, call->inner.all + i, above, indent);
		else
			print_fold(printer, call->inner.all[i], indent);
	}
	/* If the function called itself, the inner call's list is the last one above. */
	if (listed->count)
		return;
	for (; listed->count < MIN(call->inner.count, LISTED_MAX); listed->count++)
		listed->shapes[listed->count] = call->inner.all[listed->count]->shape;
	listed->is_whole = call->inner.count <= LISTED_MAX;
}

static void print_call(struct fold_printer *printer, struct fold *call, unsigned int indent)
{
	const struct listed *listed = map_get(&printer->listed, call->head.func);
	const char *text = call->text.text, *end = text + call->text.size;
	const char *head_end = find_mark(text, end, MARK_CALL_END);
	size_t count = call->inner.count, above = count ? count_above(listed, call, 0) : 0;
	bool is_same = above && above == count && count == listed->count && listed->is_whole;

	/* The call's own line can say that its first callees are the first of those above. */
	if (!is_same && (above < 2 || above == count || call->calls == 1 ||
			 !begins_with(call, listed, above)))
		above = 0;
	if (is_same || call->calls > 1)
		print_summary(printer, call, indent, above);
	else
		fit_put(printer->fit, &call->head, text, head_end);
	hide(printer, call->inner.all, above);
	if (above < count)
		print_callees(printer, call, above, indent + 1);
	if (!is_same && call->calls == 1 && call->head.kind == LINE_OPEN)
		fit_put(printer->fit, &call->tail, head_end, end);
}

static void print_fold(struct fold_printer *printer, struct fold *fold, unsigned int indent)
{
	if (!fold->is_loop) {
		print_call(printer, fold, indent);
		return;
	}
	put_note_colour(printer, COLOUR_NOTE);
	put_string(printer->out, "/* ");
	put_repeats(printer->out, fold);
	put_string(printer->out, ": */");
	put_note_colour(printer, COLOUR_OFF);
	put_char(printer->out, '\n');
	end_line(printer, &fold, 1, indent);
	for (size_t i = 0; i < fold->inner.count; i++)
		print_fold(printer, fold->inner.all[i], indent + 1);
}

void fold_print(struct fold_printer *printer, struct fold *fold)
{
	print_fold(printer, fold, fold->head.indent);
}

void fold_print_line(struct fold_printer *printer, const struct line_head *head, const char *at,
		     const char *end)
{
	struct listed *listed = map_get(&printer->listed, head->func);

	/* What follows this line is now the last list under its function, and is not known here. */
	if (listed && head->kind != LINE_OTHER)
		listed->count = 0;
	fit_put(printer->fit, head, at, end);
}

void fold_printer_init(struct fold_printer *printer, struct fit *fit)
{
	*printer = (struct fold_printer){ .fit = fit };
	printer->out = writer_open_bytes(&printer->line);
}

void fold_printer_finish(struct fold_printer *printer)
{
	if (printer->refers)
		fit_remark(printer->fit, "\"as above\": as last listed under that function, but for values and counts.");
	if (printer->hidden)
		fit_remark(printer->fit, "Calls folded into other lines: %llu. --no-fold shows them all.",
			   printer->hidden);
	writer_close(printer->out);
	bytes_free(&printer->line);
	map_clear(&printer->listed, free);
}
