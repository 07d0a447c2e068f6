/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a call is still open after a gap, and the evidence for that. Only calls.c uses this. */
#ifndef CALLS_DOUBT_H
#define CALLS_DOUBT_H

#include "calls/calls.h"

/*
 * Puts @call and those below it in doubt, except any whose EXIT is still to come or that the
 * module has listed as open, and its callers.
 */
static inline void cast_doubt(struct call *call, enum doubt doubt)
{
	const struct call *spared = NULL;

	for (; call; call = call->below) {
		if (call->returns || call->entry.event.call & KFT_CALL_OPEN || call == spared)
			spared = call->parent;
		else if (call->doubt < doubt)
			call->doubt = doubt;
	}
}

/* Clears the doubt of @call and of its callers, since they are open if it is. */
static inline void prove_open(struct call *call)
{
	for (; call && call->doubt; call = call->parent)
		call->doubt = DOUBT_NONE;
}

static inline bool returns_from(const struct kft_event *exit, const struct call *call)
{
	const struct kft_event *entry = &call->entry.event;

	return exit->type == KFT_REC_EXIT && exit->func == entry->func &&
	       exit->stamp == entry->stamp && exit->depth == entry->depth && !call->is_gap_mark;
}

/* Whether the return address and the stack position of @event put it directly inside @call. */
static inline bool is_made_by(struct symbols *symbols, const struct kft_event *event,
			      const struct call *call)
{
	const struct kft_event *entry = &call->entry.event;
	u32 deeper = (entry->stamp - event->stamp) & KFT_POSITION_MASK;
	const struct symbol *maker, *open;

	if (event->type != KFT_REC_CALL || event->depth != entry->depth + 1)
		return false;
	if (event->call & KFT_CALL_TAIL)
		return !deeper && event->caller == entry->caller;
	maker = symbols_find_caller(symbols, event->caller, event->ns);
	open = symbols_find(symbols, entry->func, entry->ns);
	return maker && open && deeper <= KFT_POSITION_MASK / 2 &&
	       (maker == open ||
		(maker->cold && maker->image == open->image && !strcmp(maker->name, open->name)));
}

#endif /* CALLS_DOUBT_H */
