// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/message.h"
#include "symbols/patterns.h"
#include "trace/event.h"
#include "trace/recorded_run.h"

struct recorded_expr {
	struct expr_text text;
	struct kft_pattern pattern;
	u64 number;			/* unlike its address, no later one has the same */
	u64 found, missing;		/* how many calls of this source had the value, or not */
	u64 unreadable;			/* of @found, for a condition */
	char *failure;			/* why the first call lacked it */
	struct run run;
};

struct kept_value {
	struct recorded_value value;	/* first, so that the two can be cast to each other */
	struct kept_event event;
	u8 data[];
};

struct recorded_expr *recorded_expr_new(const char *option, const struct kft_pattern *pattern,
					const char *function, const char *text)
{
	struct recorded_expr *expr = xcalloc(1, sizeof(*expr));
	static u64 count;

	expr->text = (struct expr_text){ xstrdup(option), xstrdup(function), xstrdup(text), false };
	expr->pattern = *pattern;
	expr->number = ++count;
	return expr;
}

struct recorded_expr *recorded_condition_new(const char *option, const struct kft_pattern *pattern,
					     const char *function, const char *text)
{
	struct recorded_expr *expr = recorded_expr_new(option, pattern, function, text);

	expr->text.is_condition = true;
	return expr;
}

void recorded_expr_free(struct recorded_expr *expr)
{
	if (!expr)
		return;
	free(expr->text.option);
	free(expr->text.function);
	free(expr->text.text);
	free(expr->failure);
	free(expr);
}

const char *recorded_expr_function(const struct recorded_expr *expr)
{
	return expr->text.function;
}

bool recorded_expr_matches(const struct recorded_expr *expr, const struct symbol *symbol)
{
	return symbol && pattern_matches(&expr->pattern, symbol->name, symbol->image->name);
}

void recorded_expr_rewind(struct recorded_expr *expr)
{
	free(expr->failure);
	expr->failure = NULL;
	expr->found = 0;
	expr->missing = 0;
	expr->unreadable = 0;
}

int recorded_expr_check(struct recorded_expr *expr, struct source *source)
{
	char *failure __free(free) = NULL;
	struct signatures *signatures = source->signatures;
	bool typed = false;

	recorded_expr_rewind(expr);
	for (size_t i = 0; i < source->symbols->nr_images; i++) {
		const struct image *image = source->symbols->images[i];

		for (size_t j = 0; j < image->nr_symbols; j++) {
			char *why __free(free) = NULL;
			const struct symbol *symbol = &image->symbols[j];

			if (symbol->cold || !recorded_expr_matches(expr, symbol))
				continue;
			why = program_foresee(&expr->text, source, symbol);
			if (!why)
				return 0;
			/* A function without types may be only a caller, so it explains less. */
			if (typed)
				continue;
			typed = signatures && signatures->function(signatures, symbol);
			free(failure);
			failure = xstrdup(why);
		}
	}
	if (failure)
		return complain_once("%s: %s", expr->text.option, failure);
	return complain_once("%s: no function in the trace matches '%s'" MORE
			     "try: kftrace record -l '%s'", expr->text.option, expr->text.function,
			     expr->text.function);
}

int recorded_expr_finish(struct recorded_expr *expr)
{
	int err = 0;

	if (expr->missing && !expr->found)
		err = complain_once("%s: %s", expr->text.option, expr->failure);
	else if (expr->missing)
		complain("%s '%s' does not fit %llu of %llu calls%s" MORE "%s",
			 expr->text.option, expr->text.text, expr->missing,
			 expr->missing + expr->found,
			 expr->text.is_condition ? ", which are left out" : "", expr->failure);
	if (expr->unreadable)
		complain("%s '%s': in %llu of %llu calls a value is unreadable or cut short, so its comparison is false",
			 expr->text.option, expr->text.text, expr->unreadable, expr->found);
	recorded_expr_rewind(expr);
	return err;
}

/* Finds the program for the bindings of @expr->run, or compiles it. */
static const struct program *program_for(struct recorded_expr *expr, const struct binding *exit)
{
	struct binding *entry = (struct binding *)expr->run.entry.binding;
	struct program *program;

	for (program = entry->programs; program; program = program->next) {
		if (program->owner == expr->number &&
		    (program->exit == exit || program->state == PROGRAM_OTHER))
			return program;
	}
	program = pool_alloc(&entry->pool, 1, sizeof(*program));
	*program = (struct program){
		entry->programs, expr->number, exit,
		.entry_suffices = exit && expr->run.program->state == PROGRAM_READY,
	};
	entry->programs = program;
	if (recorded_expr_matches(expr, entry->function.symbol))
		program_compile(program, &entry->pool, &expr->text, expr->run.source, entry);
	return program;
}

/* Prepares @expr->run for a call. Returns RECORDED_VALUE if its program can be run. */
static enum recorded_result prepare(struct recorded_expr *expr, struct source *source,
				    const struct kft_event *entry, const struct kft_event *exit)
{
	static const enum recorded_result results[] = {
		[PROGRAM_OTHER] = RECORDED_OTHER, [PROGRAM_READY] = RECORDED_VALUE,
		[PROGRAM_NEEDS_EXIT] = RECORDED_AT_EXIT, [PROGRAM_FAILED] = RECORDED_MISSING,
	};
	struct run *run = &expr->run;

	run->source = source;
	run->exit.event = NULL;
	bound_event_init_typed(&run->entry, source, entry);
	run->program = program_for(expr, NULL);
	if (exit && run->program->state != PROGRAM_OTHER) {
		bound_event_init_typed(&run->exit, source, exit);
		run->program = program_for(expr, run->exit.binding);
	}
	return results[run->program->state];
}

static enum recorded_result count_call(struct recorded_expr *expr, enum recorded_result result)
{
	const struct run *run = &expr->run;
	const char *function;

	expr->found += result == RECORDED_VALUE;
	expr->unreadable += result == RECORDED_VALUE && run->unreadable;
	if (result != RECORDED_MISSING || expr->missing++)
		return result;
	function = run->entry.binding->function.symbol->name;
	if (run->program->failure)
		expr->failure = xstrdup(run->program->failure);
	else if (!expr->text.is_condition)
		expr->failure = program_lacks(&expr->text, function, expr->text.text);
	else
		expr->failure = xasprintf("a value of %s that this tests was not recorded" MORE
					  "try: kftrace record --arg '%s:EXPRESSION'", function,
					  expr->text.function);
	return result;
}

enum recorded_result recorded_expr_read(struct recorded_expr *expr, struct source *source,
					const struct kft_event *entry, const struct kft_event *exit,
					struct recorded_value *value)
{
	enum recorded_result result = prepare(expr, source, entry, exit);

	return count_call(expr, result == RECORDED_VALUE ? run_expression(&expr->run, value) :
							   result);
}

enum recorded_result recorded_condition_test(struct recorded_expr *expr, struct source *source,
					     const struct kft_event *entry,
					     const struct kft_event *exit, bool *holds)
{
	enum recorded_result result = prepare(expr, source, entry, exit);

	return count_call(expr, result == RECORDED_VALUE ? run_condition(&expr->run, holds) :
							   result);
}

u64 recorded_value_hash(const struct recorded_value *value)
{
	return value->size ? hash_bytes(value->data, value->size) : value->number + value->state;
}

bool recorded_values_equal(const struct recorded_value *a, const struct recorded_value *b)
{
	return a->number == b->number && a->state == b->state && a->kind == b->kind &&
	       a->cut == b->cut && a->size == b->size &&
	       (!a->size || !memcmp(a->data, b->data, a->size));
}

int recorded_values_compare(const struct recorded_value *a, const struct recorded_value *b)
{
	bool a_negative = a->is_signed && (s64)a->number < 0;
	bool b_negative = b->is_signed && (s64)b->number < 0;
	size_t size = MIN(a->size, b->size);

	if (recorded_values_equal(a, b))
		return 0;
	return descending(b->state, a->state) ?: descending(b->kind, a->kind) ?:
	       descending(a_negative, b_negative) ?: descending(b->number, a->number) ?:
	       (size ? memcmp(a->data, b->data, size) : 0) ?: descending(b->size, a->size) ?:
	       descending(b->cut, a->cut);
}

struct recorded_value *recorded_value_keep(const struct recorded_value *value)
{
	struct kept_value *kept = xcalloc(1, sizeof(*kept) + value->size);
	struct kft_event event = *value->event;

	/* The stack is not needed to print a value. */
	event.frames = NULL;
	event.joined = NULL;
	event.nr_frames = 0;
	event.joined_size = 0;
	event_keep(&kept->event, &event);
	if (value->size)
		memcpy(kept->data, value->data, value->size);
	kept->value = *value;
	kept->value.data = kept->data;
	kept->value.event = &kept->event.event;
	return &kept->value;
}

void recorded_value_free(struct recorded_value *kept)
{
	if (kept)
		event_forget(&((struct kept_value *)kept)->event);
	free(kept);
}
