// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "disasm/returns.h"
#include "views/error_lines.h"
#include "views/error_text.h"

/* How far from a check the line of its constant is believed, if the text cannot confirm it. */
#define UNSEEN_LINES_MAX	2

struct image_code {
	struct code *code;
	const char *why;	/* there is none */
};

/* The work on one failure. */
struct analysis {
	struct line_finder *finder;
	const struct symbol *origin;
	const struct failure *failure;
	struct flow *flow;
	struct causes causes;
	struct passed_call calls[TRAIL_CALLS];
	struct passage passage;
};

static const struct image_code *code_of(struct line_finder *finder, const struct image *image)
{
	struct image_code *known = map_get(&finder->codes, (size_t)image);

	if (!known) {
		known = xcalloc(1, sizeof(*known));
		known->code = code_open(lines_binary(finder->lines, image), &known->why);
		map_put(&finder->codes, (size_t)image, known);
	}
	return known;
}

static void free_code(void *value)
{
	struct image_code *known = value;

	if (known->code)
		code_free(known->code);
	free(known);
}

void line_finder_free(struct line_finder *finder)
{
	map_clear(&finder->codes, free_code);
	coverage_free(&finder->coverage);
	pool_free(&finder->pool);
	source_texts_free(&finder->texts);
}

/* Returns the instruction that made @call, or NULL if an untraced callee made it. */
static const struct flow_node *node_of(const struct analysis *analysis,
				       const struct trail_call *call)
{
	const struct symbol *caller = symbols_find_caller(analysis->finder->source->symbols,
							  call->return_address,
							  analysis->failure->ns);
	Dwarf_Addr start;

	if (!caller || caller->image != analysis->origin->image ||
	    !lines_locate(analysis->finder->lines, caller, &start))
		return NULL;
	return map_get(&analysis->flow->by_return, start + call->return_address - caller->address);
}

/* Returns false if the recording may lack a call that the origin made after these. */
static bool find_passage(struct analysis *analysis, const bool *traced)
{
	const struct coverage *coverage = &analysis->finder->coverage;
	const struct failure *failure = analysis->failure;
	const struct trail *trail = &failure->trail;
	bool whole = !failure->has_gap && coverage->max_depth != failure->depth + 1;
	struct passage *passage = &analysis->passage;

	*passage = (struct passage){ analysis->calls, 0, trail->count <= TRAIL_CALLS, traced };
	for (u64 i = MIN(trail->count, TRAIL_CALLS); i--;) {
		const struct trail_call *call = trail_call(trail, i);
		const struct flow_node *node = node_of(analysis, call);

		/* A tail call has no place, and a trail that was cut short has empty entries. */
		whole &= call->return_address || !call->func;
		if (node)
			analysis->calls[passage->count++] = (struct passed_call){
				node, call->result, (unsigned int)call->result_size
			};
	}
	return whole;
}

/* Whether each call that @node makes would have been recorded. */
static bool is_traced(const struct analysis *analysis, const struct flow_node *node)
{
	const struct coverage *coverage = &analysis->finder->coverage;
	const struct symbols *symbols = analysis->finder->source->symbols;

	/* The rules of a dump may not be those under which the call was recorded. */
	if (!node->callee || coverage->is_dump || analysis->finder->is_pruned)
		return false;
	for (size_t i = 0; i < symbols->nr_images; i++) {
		const struct image *image = symbols->images[i];

		/* An import may be in any image. A trigger attaches functions too. */
		if ((image == analysis->origin->image) == !!node->target &&
		    (!coverage->filter.count ||
		     patterns_match(&coverage->filter, node->callee, image->name)) &&
		    coverage_has(coverage, node->callee, image->id ? image->name : NULL,
				 node->target && node->target->hookable, false))
			return true;
	}
	return false;
}

enum recorded { NOT_RECORDED, GAVE_OTHER_RESULT, GAVE_ERROR };

/* A callee can give the error and not be the origin, if its result was taken for a plain number. */
static enum recorded recorded_at(const struct analysis *analysis, const struct flow_node *call)
{
	enum recorded found = NOT_RECORDED;

	for (size_t i = 0; i < analysis->passage.count; i++) {
		if (analysis->calls[i].node != call)
			continue;
		if (is_error_of(analysis->failure, analysis->calls[i].result))
			return GAVE_ERROR;
		found = GAVE_OTHER_RESULT;
	}
	return found;
}

static const struct line_info *line_at(const struct analysis *analysis,
				       const struct flow_node *node)
{
	const struct line_info *where = lines_at(analysis->finder->lines, analysis->origin,
						 node->address);

	return where && where->lines->number ? where : NULL;
}

static const struct line_info *line_of_cause(const struct analysis *analysis,
					     const struct cause *cause)
{
	const struct flow_node *at = cause->at;

	if (at->insn.nr_terms < 2)
		return line_at(analysis, at);
	/* A choice between two values, and its test, often have the line of the other value. */
	return lines_of_statement(analysis->finder->lines, analysis->origin, at->address) ?:
	       line_at(analysis, flow_comparer(at) ?: at);
}

/* Returns the line of @where that has @depth inlined calls above it. */
static const struct source_line *at_depth(const struct line_info *where, size_t depth)
{
	return &where->lines[where->count - 1 - depth];
}

static void keep_to_depth(struct line_info *where, size_t depth)
{
	where->lines += where->count - 1 - depth;
	where->count = depth + 1;
}

/* Orders two places by their outermost @count lines. */
static int compare_places(const struct line_info *a, const struct line_info *b, size_t count)
{
	int order = 0;

	for (size_t i = 0; !order && i < count; i++) {
		if (i >= a->count || i >= b->count)
			return ascending(a->count, b->count);
		order = strcmp(at_depth(a, i)->file, at_depth(b, i)->file) ?:
			ascending(at_depth(a, i)->number, at_depth(b, i)->number);
	}
	return order;
}

static struct error_text text_at(const struct analysis *analysis, const struct line_info *where,
				 size_t depth)
{
	struct error_text text = {
		&analysis->finder->texts, *where, analysis->failure->error.name
	};

	keep_to_depth(&text.where, depth);
	return text;
}

/* Whether @check is in the same copy of the same function as @load, and not after it. */
static bool comes_before(const struct line_info *check, const struct line_info *load)
{
	size_t depth = load->count - 1;

	return check && check->count > depth && !compare_places(check, load, depth) &&
	       !strcmp(at_depth(check, depth)->function, load->lines->function) &&
	       !strcmp(at_depth(check, depth)->file, load->lines->file) &&
	       at_depth(check, depth)->number <= load->lines->number;
}

/* A constant can get the line of the code around it, or of another value. */
static bool is_confirmed(const struct analysis *analysis, const struct line_info *load,
			 bool otherwise)
{
	struct error_text text = text_at(analysis, load, load->count - 1);

	return error_text_gives(&text, load->lines->number, otherwise);
}

/*
 * The line table gives a constant that several returns share the line of one of them. That line is
 * taken to belong only to the last check before it.
 */
static void result_in_line_table(const struct analysis *analysis, const struct cause *cause,
				 struct error_line *line)
{
	const struct line_info *load = line_at(analysis, cause->load);
	unsigned int distance;

	if (!load || !comes_before(&line->where, load) ||
	    !lines_begin_at(load, cause->load->address))
		return;
	distance = load->lines->number - at_depth(&line->where, load->count - 1)->number;
	if (distance && !is_confirmed(analysis, load,
				      distance <= UNSEEN_LINES_MAX && cause->at->insn.nr_terms < 2))
		return;
	for (size_t i = 0; i < analysis->causes.count; i++) {
		const struct cause *other = &analysis->causes.all[i];
		const struct line_info *where = other->load ? line_of_cause(analysis, other) : NULL;

		if (comes_before(where, load) &&
		    compare_places(where, &line->where, load->count) > 0)
			return;
	}
	keep_to_depth(&line->where, load->count - 1);
	line->result = load->lines->number;
}

static void find_result(const struct analysis *analysis, const struct cause *cause,
			struct error_line *line)
{
	for (size_t depth = line->where.count; depth--;) {
		struct error_text text = text_at(analysis, &line->where, depth);

		line->result = error_text_result(&text, text.where.lines->number);
		if (line->result) {
			keep_to_depth(&line->where, depth);
			return;
		}
	}
	result_in_line_table(analysis, cause, line);
}

/* Whether a check other than @except is at @where, or in code that was inlined there. */
static bool has_check(const struct analysis *analysis, const struct line_info *where,
		      const struct flow_node *except)
{
	for (size_t i = 0; i < analysis->causes.count; i++) {
		const struct cause *cause = &analysis->causes.all[i];
		const struct line_info *other = cause->load && cause->at != except ?
						line_of_cause(analysis, cause) : NULL;

		if (other && !compare_places(other, where, where->count))
			return true;
	}
	return false;
}

/*
 * A compiler joins neighbouring conditions with the same outcome, and gives all their code the line
 * of the last. Only the starts of their statements remain. The text tells which are conditions.
 */
static void add_joined(const struct analysis *analysis, const struct cause *cause,
		       struct error_line *line, struct error_lines *lines)
{
	struct error_text text = text_at(analysis, &line->where, line->where.count - 1);
	unsigned int numbers[STATEMENTS_MAX], check = line->where.lines->number;
	size_t count = lines_before(&line->where, cause->at->address, numbers);
	size_t size = line->where.count * sizeof(struct source_line);
	bool suspect = !error_text_line(&text, check) &&
		       (flow_is_compound(cause->at) ||
			has_check(analysis, &line->where, cause->at));

	for (size_t i = 0; i < count; i++) {
		struct error_line twin = *line;

		twin.where.lines = memcpy(pool_alloc(&analysis->finder->pool, 1, size),
					  line->where.lines, size);
		twin.where.lines->number = numbers[i];
		if (has_check(analysis, &twin.where, NULL))
			break;
		if (suspect)
			line->joined_from = numbers[i];
		if (!error_text_is_twin(&text, numbers[i], check))
			continue;
		twin.result = error_text_result(&text, numbers[i]);
		array_add(lines->all, lines->count, twin);
	}
}

static void add_line(const struct analysis *analysis, const struct cause *cause, bool possible,
		     struct error_lines *lines)
{
	const struct line_info *where = line_of_cause(analysis, cause);
	struct error_line line = { .possible = possible, .callee = cause->at->callee };

	line.kind = !cause->load ? LINE_CALL :
		    cause->at == cause->load && cause->at->insn.nr_terms == 1 ? LINE_CONSTANT :
										LINE_CHECK;
	if (!where || (line.kind == LINE_CONSTANT && !is_confirmed(analysis, where, true))) {
		lines->incomplete |= possible;
		return;
	}
	line.where = *where;
	/* The inside of IS_ERR() or copy_from_user() tells a driver's author nothing. */
	for (size_t depth = 1; depth < line.where.count; depth++) {
		if (strstr(at_depth(where, depth)->file, "include/"))
			keep_to_depth(&line.where, depth - 1);
	}
	if (line.kind == LINE_CHECK) {
		find_result(analysis, cause, &line);
		add_joined(analysis, cause, &line, lines);
	}
	array_add(lines->all, lines->count, line);
}

static int by_place(const void *left, const void *right)
{
	const struct error_line *a = left, *b = right;

	return compare_places(&a->where, &b->where, SIZE_MAX) ?: ascending(a->kind, b->kind) ?:
	       descending(a->possible, b->possible) ?: descending(a->result, b->result) ?:
	       descending(a->joined_from, b->joined_from) ?:
	       strcmp(a->callee ?: "", b->callee ?: "");
}

static void merge_lines(struct error_lines *lines)
{
	size_t kept = 0;

	array_sort(lines->all, lines->count, by_place);
	for (size_t i = 0; i < lines->count; i++) {
		struct error_line *line = &lines->all[i];

		if (line->result == line->where.lines->number)
			line->result = 0;
		if (!kept || compare_places(&line->where, &lines->all[kept - 1].where, SIZE_MAX))
			lines->all[kept++] = *line;
		else if (line->possible && !lines->all[kept - 1].possible)
			lines->all[kept - 1] = *line;
	}
	lines->count = kept;
}

static void list_lines(struct analysis *analysis, struct error_lines *lines)
{
	const struct causes *causes = &analysis->causes;
	const struct flow *flow = analysis->flow;

	bool *possible __free(free) = xcalloc(causes->count + 1, sizeof(bool));
	bool *traced __free(free) = xcalloc(flow->count, sizeof(bool));
	bool narrowed;

	lines->incomplete = causes->incomplete;
	for (size_t i = 0; i < flow->count; i++)
		traced[i] = is_traced(analysis, flow->nodes[i]);
	narrowed = find_passage(analysis, traced) &&
		   causes_narrow(flow, causes, &analysis->passage, possible);
	for (size_t i = 0; i < causes->count; i++) {
		const struct cause *cause = &causes->all[i];

		possible[i] |= !cause->load && recorded_at(analysis, cause->at) == GAVE_ERROR;
	}
	/* If nothing fits, the code was misread. */
	narrowed &= causes->incomplete || memchr(possible, 1, causes->count);
	for (size_t i = 0; i < causes->count; i++) {
		const struct cause *cause = &causes->all[i];
		enum recorded seen = recorded_at(analysis, cause->at);
		bool always = traced[cause->at->index], cleared;

		/* A call is not listed if the recording shows that it did not give the error. */
		if (narrowed)
			cleared = always || (seen && !possible[i]);
		else
			cleared = always && seen && !analysis->failure->has_gap;
		if (cause->load || seen == GAVE_ERROR || !cleared)
			add_line(analysis, cause, !narrowed || possible[i], lines);
	}
	merge_lines(lines);
}

struct error_lines error_lines_find(struct line_finder *finder, const struct symbol *origin,
				    const struct failure *failure)
{
	struct analysis analysis = { .finder = finder, .origin = origin, .failure = failure };
	const struct image_code *image = code_of(finder, origin->image);
	struct error_lines lines = { .unknown = image->why };
	const struct routine *func;
	Dwarf_Addr start;

	if (lines.unknown)
		return lines;
	func = lines_locate(finder->lines, origin, &start) ?
	       code_func_at_address(image->code, start) : NULL;
	analysis.flow = func ? flow_read(image->code, func) : NULL;
	if (!analysis.flow) {
		lines.unknown = func ? "it is too long, or has an unknown instruction" :
				       "it is not among the file's symbols";
		return lines;
	}
	if (!finder->coverage.metadata)
		coverage_read(&finder->coverage, &finder->source->header);
	analysis.causes = causes_find(analysis.flow, failure->error.number,
				      failure->error.size ?: sizeof(int));
	list_lines(&analysis, &lines);
	free(analysis.causes.all);
	flow_free(analysis.flow);
	return lines;
}
