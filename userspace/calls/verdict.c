// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/verdict.h"

/* The most callers through which a result is followed. It bounds the stack. */
#define RELAY_DEPTH_MAX	64

/* From so many distinct negative results on, a function is a guess, and then a number. */
#define DISTINCT_UNSURE	5
#define DISTINCT_NUMBER	12

/* What is known of one function. */
struct evidence {
	const struct signature *signature;	/* NULL if unknown */
	const struct type *type;		/* of its result; NULL if unknown */
	const struct seen *seen;
	unsigned int distinct;	/* negative results */
	bool positive;		/* some result was */
	bool partial;		/* more results may follow */
	bool dropped;		/* a caller went on after a negative result */
};

static bool is_named(const struct type *type, const char *name)
{
	for (; type && (type->kind == TYPE_TYPEDEF || type->kind == TYPE_CONST);
	     type = type->target) {
		if (type->name && !strcmp(type->name, name))
			return true;
	}
	return false;
}

static const struct type *const_target(const struct type *type)
{
	type = type ? type_plain(type) : NULL;
	type = type && type->kind == TYPE_POINTER ? type_target(type) : NULL;
	return type && type->kind == TYPE_CONST ? type->target : NULL;
}

/*
 * A comparison returns an int, and takes two pointers to const objects of one type, next to each
 * other. Many functions take two names, so strings count only if they come first, as for strcmp().
 */
static bool is_like_comparison(const struct signature *signature)
{
	if (!signature || !signature->result.type || signature->result.type->size != sizeof(int))
		return false;
	for (unsigned int i = 1; i < signature->nr_parameters; i++) {
		const struct type *a = const_target(signature->parameters[i - 1].type);
		const struct type *b = const_target(signature->parameters[i].type);

		if (a && b && a->kind == b->kind && !strcmp(a->name ?: "", b->name ?: "") &&
		    (i == 1 || !type_is_plain_char(a)))
			return true;
	}
	return false;
}

/* An errno comes in an int or a long. A type such as s64 or ktime_t mostly holds a quantity. */
static bool is_quantity(const struct type *type)
{
	return type && type->kind == TYPE_TYPEDEF && type->size == 8 && !is_named(type, "loff_t");
}

/* A few strays prove nothing, since a driver may have codes of its own among its errnos. */
static bool is_scattered(const struct evidence *evidence)
{
	const struct seen *seen = evidence->seen;

	return evidence->positive && __builtin_popcountll(seen->stray_bits) >= 3 &&
	       seen->strays >= seen->negatives / 4;
}

/* A list that is in order already gives a comparison results of one sign only. */
static enum verdict judge_comparison(const struct evidence *evidence)
{
	bool only_minus_one = !(evidence->seen->flags & SEEN_LESS);

	if (evidence->positive)
		return evidence->dropped || only_minus_one || evidence->distinct > 2 ?
		       VERDICT_NUMBER : VERDICT_UNSURE;
	if (!evidence->dropped && !evidence->partial)
		return VERDICT_ERRNO;
	return evidence->distinct > 2 ? VERDICT_NUMBER : VERDICT_UNSURE;
}

/* Judges a function that no caller is known to take an errno from. */
static enum verdict judge_alone(const struct evidence *evidence)
{
	bool only_minus_one = !(evidence->seen->flags & SEEN_LESS);
	bool doubtful = evidence->dropped || evidence->partial || !evidence->type;
	bool is_long = evidence->type && evidence->type->size == 8;

	if (is_like_comparison(evidence->signature))
		return judge_comparison(evidence);
	if (is_quantity(evidence->type))
		return evidence->dropped || evidence->distinct >= DISTINCT_NUMBER ? VERDICT_NUMBER :
										    VERDICT_UNSURE;
	if (!evidence->positive)
		return only_minus_one && doubtful ? VERDICT_UNSURE : VERDICT_ERRNO;
	/* A system call returns a long, and its caller only stores that. */
	if (is_long)
		return only_minus_one && evidence->dropped ? VERDICT_UNSURE : VERDICT_ERRNO;
	if (only_minus_one)
		return evidence->dropped || !(evidence->seen->flags & SEEN_MORE) ?
		       VERDICT_NUMBER : VERDICT_UNSURE;
	if (evidence->distinct >= DISTINCT_NUMBER)
		return evidence->dropped ? VERDICT_NUMBER : VERDICT_UNSURE;
	return evidence->dropped && evidence->distinct >= DISTINCT_UNSURE ? VERDICT_UNSURE :
									    VERDICT_ERRNO;
}

static enum verdict judge(struct source *source, struct func_results *func, unsigned int depth);

static enum verdict weigh(struct source *source, struct func_results *func,
			  struct evidence *evidence, unsigned int depth)
{
	bool undecided = false;

	if (is_scattered(evidence))
		return VERDICT_NUMBER;
	evidence->dropped = func->dropped;
	for (size_t i = 0; i < func->nr_relays; i++) {
		struct func_results *caller = map_get(&source->results.funcs, func->relays[i]);
		enum verdict verdict;

		if (!caller || caller == func || depth == RELAY_DEPTH_MAX)
			continue;
		verdict = judge(source, caller, depth + 1);
		if (verdict == VERDICT_ERRNO)
			return verdict;
		undecided |= verdict == VERDICT_UNSURE;
		evidence->dropped |= verdict == VERDICT_NUMBER || caller->dropped_later;
	}
	func->dropped_later = evidence->dropped;
	return undecided && !evidence->dropped ? MAX(judge_alone(evidence), VERDICT_UNSURE) :
						 judge_alone(evidence);
}

static enum verdict examine(struct source *source, struct func_results *func, unsigned int depth)
{
	const struct symbol *first = symbols_find(source->symbols, func->func, func->first_ns);
	const struct symbol *last = symbols_find(source->symbols, func->func, func->last_ns);
	struct evidence evidence = { .seen = &func->as_int, .partial = !source->results.complete };

	/* The results of two functions that had the address in turn say nothing about either. */
	if (first && last && strcmp(first->name, last->name))
		return VERDICT_ERRNO;
	if (first && source->signatures)
		evidence.signature = source->signatures->function(source->signatures, first);
	if (evidence.signature)
		evidence.type = evidence.signature->result.type;
	if (evidence.type) {
		const struct type *plain = type_plain(evidence.type);

		if (plain->kind == TYPE_POINTER || is_named(evidence.type, "ssize_t"))
			return VERDICT_ERRNO;
		/* A void caller leaves its last callee's result in the register. */
		if (plain->kind != TYPE_INTEGER || !plain->is_signed || plain->size < sizeof(int))
			return VERDICT_NUMBER;
		if (plain->size == 8)
			evidence.seen = &func->as_long;
	} else if (func->as_long.strays > func->as_int.strays &&
		   !(func->as_long.flags & (SEEN_ONE | SEEN_MORE))) {
		/* It returns the kernel's addresses, whose lower halves look like any number. */
		return VERDICT_ERRNO;
	}
	evidence.distinct = __builtin_popcountll(evidence.seen->negative_bits);
	evidence.positive = evidence.seen->flags & (SEEN_ONE | SEEN_MORE);
	return weigh(source, func, &evidence, depth);
}

static enum verdict judge(struct source *source, struct func_results *func, unsigned int depth)
{
	if (func->judged_at != source->results.version + 1) {
		/* Callers that call each other find this in the meantime. */
		func->judged_at = source->results.version + 1;
		func->verdict = VERDICT_UNSURE;
		func->verdict = examine(source, func, depth);
	}
	return func->verdict;
}

enum verdict verdict_of(struct source *source, const struct kft_event *exit)
{
	struct func_results *func = map_get(&source->results.funcs, exit->func);

	return func ? judge(source, func, 0) : VERDICT_ERRNO;
}
