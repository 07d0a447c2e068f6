/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells whether the instruction before a return address is a direct call of a given function. Any
 * other function that is entered with that return address must then have been jumped to. Without
 * returns, nothing else tells a tail call from the next call through the same pointer.
 *
 * The answers come from the running kernel's code, or from a recording's trailer. A recorder stores
 * them only for the return addresses with which several functions were entered.
 */
#ifndef TRACE_DIRECT_CALLS_H
#define TRACE_DIRECT_CALLS_H

#include "base/bytes.h"
#include "base/map.h"
#include "kmod/lib/decode.h"

/* Returns the target of the direct call that returns to @address, or 0 if it finds none. */
typedef u64 call_target_fn(u64 address);

/* Starts zeroed. */
struct direct_calls {
	call_target_fn *target_of;	/* NULL unless the traced kernel is the running one */
	struct map sites;		/* by return address */
};

void direct_calls_add_entry(struct direct_calls *calls, const struct kft_event *entry);

/* A recorder gives this every event. Only a stack with no call graph needs an answer. */
static inline void direct_calls_add(struct direct_calls *calls, const struct kft_event *event)
{
	if (event->frames && event->type == KFT_REC_ENTRY)
		direct_calls_add_entry(calls, event);
}

void direct_calls_save(const struct direct_calls *calls, struct bytes *trailer);
void direct_calls_load(struct direct_calls *calls, const struct bytes *trailer);
bool direct_calls_are_in(const struct bytes *trailer);

/* Whether the call that returns to @address is known to be a direct one of @func. */
bool direct_calls_have(struct direct_calls *calls, u64 address, u64 func);

void direct_calls_free(struct direct_calls *calls);

#endif /* TRACE_DIRECT_CALLS_H */
