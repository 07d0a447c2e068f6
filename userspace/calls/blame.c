// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>

#include "base/memory.h"
#include "calls/blame.h"

#define SUSPECTS_MAX	8

/* The children of an open call that had an error in them, the oldest first. */
struct suspects {
	struct link *all[SUSPECTS_MAX];
	unsigned int count;
};

static struct blame *blame_of(struct calls *calls)
{
	return (void *)((char *)calls - offsetof(struct blame, calls));
}

static struct suspects *suspects_of(struct call *call)
{
	return (void *)call->data;
}

static void conclude(struct blame *blame, enum outcome outcome, const struct call *caller,
		     struct link *chain)
{
	blame->found(blame, outcome, caller, chain);
	while (chain) {
		struct link *cause = chain->cause;

		event_forget(&chain->entry);
		event_forget(&chain->exit);
		free(chain);
		chain = cause;
	}
}

static struct link *take(struct suspects *suspects, unsigned int index)
{
	struct link *link = suspects->all[index];

	for (suspects->count--; index < suspects->count; index++)
		suspects->all[index] = suspects->all[index + 1];
	return link;
}

static void acquit(struct blame *blame, struct call *call, unsigned int index)
{
	conclude(blame, OUTCOME_HANDLED, call, take(suspects_of(call), index));
}

/* How well @suspect explains the @result of its caller; 0 if not at all. */
static int likelihood(const struct link *suspect, const struct result *result)
{
	const struct result *error = suspect->error;

	if (result->kind != RESULT_ERROR)
		return suspect->passed ? 0 : 1 + !!error;
	if (!error)
		return 0;
	if (error->number == result->number ||
	    (suspect->converted && suspect->became == (u32)result->number))
		return 2;
	return !suspect->passed;
}

static struct link *take_cause(struct suspects *suspects, const struct result *result)
{
	unsigned int i, best = 0;
	int highest = 0;

	for (i = 0; i < suspects->count; i++) {
		int score = likelihood(suspects->all[i], result);

		if (score >= highest) {
			highest = score;
			best = i;
		}
	}
	return highest ? take(suspects, best) : NULL;
}

/* A function without a type, such as a clone, passes on a code that is still in the register. */
static void inherit(const struct suspects *suspects, struct result *result)
{
	unsigned int i;

	for (i = 0; i < suspects->count; i++) {
		const struct result *error = suspects->all[i]->error;

		if (error && error->number && error->number == result->number) {
			*result = *error;
			result->guessed = true;
		}
	}
}

/* Whether @call only turned the error of a sibling into another, as nv_status_to_errno() does. */
static bool converts(struct call *call, const struct result *result)
{
	const struct suspects *siblings = suspects_of(call->parent);
	unsigned int i = siblings->count;

	while (call->entry.event.nr_args && i--) {
		struct link *sibling = siblings->all[i];
		const struct result *error = sibling->error;

		if (error && error->number && error->is_errno != result->is_errno &&
		    (u32)error->number == (u32)call->entry.args[0]) {
			sibling->converted = true;
			sibling->became = (u32)result->number;
			return true;
		}
	}
	return false;
}

/* The parent has gone on after its errors, and has got over any that @call has retried. */
static void succeed(struct blame *blame, struct call *call)
{
	struct suspects *siblings = suspects_of(call->parent);
	unsigned int i = siblings->count;

	while (i--) {
		siblings->all[i]->passed = true;
		if (siblings->all[i]->entry.event.func == call->entry.event.func)
			acquit(blame, call->parent, i);
	}
}

static void hand_up(struct blame *blame, struct call *parent, struct link *link)
{
	struct suspects *siblings;

	if (!parent) {
		conclude(blame, link->result.kind == RESULT_ERROR ? OUTCOME_FAILED :
			 OUTCOME_UNREPORTED, NULL, link);
		return;
	}
	if (parent->is_gap_mark) {
		conclude(blame, OUTCOME_UNKNOWN, parent, link);
		return;
	}
	siblings = suspects_of(parent);
	if (siblings->count == SUSPECTS_MAX)
		acquit(blame, parent, 0);
	siblings->all[siblings->count++] = link;
}

static void end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		const struct kft_event *exit)
{
	struct result result = { .kind = RESULT_UNRECORDED };
	struct suspects *suspects = suspects_of(call);
	struct blame *blame = blame_of(calls);
	struct link *cause, *link;

	if (call->is_gap_mark)
		return;
	if (exit)
		conventions_classify(blame->conventions, blame->source, exit, &result);
	if (result.guessed && result.kind == RESULT_NEUTRAL)
		inherit(suspects, &result);
	blame->returns += !!exit;
	blame->unreturned += !exit;
	blame->guesses += result.guessed;

	cause = take_cause(suspects, &result);
	while (suspects->count)
		acquit(blame, call, 0);
	if (call->parent && result.kind == RESULT_SUCCESS)
		succeed(blame, call);
	if (!cause && (result.kind != RESULT_ERROR || (call->parent && converts(call, &result))))
		return;

	link = xcalloc(1, sizeof(*link));
	link->cause = cause;
	link->result = result;
	event_keep(&link->entry, &call->entry.event);
	if (exit)
		event_keep(&link->exit, exit);
	if (result.kind == RESULT_ERROR)
		link->error = &link->result;
	else if ((!exit || result.empty) && cause)
		link->error = cause->error;
	hand_up(blame, call->parent, link);
}

static void orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	blame_of(calls)->unreturned++;
}

void blame_run(struct blame *blame)
{
	static const struct calls_ops ops = {
		.call_size = sizeof(struct suspects),
		.end = end,
		.orphan = orphan,
	};

	blame->calls = (struct calls){ .ops = &ops, .ahead.source = blame->source };
	calls_read(&blame->calls);
}
