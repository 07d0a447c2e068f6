/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps of a hand-off, as uapi/kftrace.h describes them. Each updates the table of waiting
 * objects or the scope, and writes its record. They run between kft_enter() and kft_leave(), while
 * the live site table has a @follow_serial. @scope is the current one at the caller's level.
 */
#ifndef KFT_PROBE_HANDOFF_H
#define KFT_PROBE_HANDOFF_H

#include "scope.h"
#include "waiting.h"

/* @parent is 0, or the id of a run that has just ended and is queueing its own object again. */
void kft_handoff_requeue(const struct kft_writer *writer, const struct kft_scope *scope,
			 struct kft_waiter *waiter, u64 parent);

static inline void kft_handoff_queue(const struct kft_writer *writer, const struct kft_scope *scope,
				     struct kft_waiter *waiter)
{
	kft_handoff_requeue(writer, scope, waiter, 0);
}

/* The id of @waiter is 0 if no request has queued it. */
void kft_handoff_join(const struct kft_writer *writer, const struct kft_scope *scope,
		      const struct kft_waiter *waiter);

/* Records that @waiter, which has been removed or withdrawn, is cancelled. */
void kft_handoff_cancelled(const struct kft_writer *writer, const struct kft_waiter *waiter);

/* Cancels any waiter with the key and channel of @next. */
void kft_handoff_replace(const struct kft_writer *writer, const struct kft_waiter *next);

/*
 * Starts the run of @waiter, which has been taken. With @by_call, the run ends when the next call
 * of @scope does. Returns false if the scope has no room for it. The caller must settle the scope.
 */
bool kft_handoff_start(const struct kft_writer *writer, struct kft_scope *scope,
		       const struct kft_waiter *waiter, bool by_call);

/* Ends the innermost run. @writer is NULL while nothing is recorded. */
void kft_handoff_end(const struct kft_writer *writer, struct kft_scope *scope);

/* Ends the runs whose call is at @depth or deeper. @writer is as above. */
void kft_handoff_end_calls(const struct kft_writer *writer, struct kft_scope *scope,
			   unsigned int depth);

/*
 * For a waiter that only its callback's site will show to run, sends that site's calls down the
 * slow path. Returns false if the struct kft_sites at @table follows hand-offs, but does not trace
 * the callback. This needs no writer.
 */
bool kft_handoff_await(const struct kft_waiter *waiter, void *table);

#endif /* KFT_PROBE_HANDOFF_H */
