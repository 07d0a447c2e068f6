/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Joins the frames of a stack to the entries that made them, which is how a
 * backtrace gets its arguments with no return hook. Shared with the CLI.
 *
 * The call behind a frame is the task's latest at that position. So if the latest
 * entry there has the frame's function and return address, it is that call,
 * unless a later one went unrecorded. Whatever allows that ends the join: a gap,
 * a change of the rules, a condition, leaving a root.
 */
#ifndef KFT_JOIN_H
#define KFT_JOIN_H

#include "decode.h"

#define KFT_JOIN_LEVELS		4
#define KFT_JOIN_TASK_SLOTS	KFT_STACK_MAX_FRAMES
#define KFT_JOIN_IRQ_SLOTS	40
#define KFT_JOIN_SLOTS		(KFT_JOIN_TASK_SLOTS + (KFT_JOIN_LEVELS - 1) * KFT_JOIN_IRQ_SLOTS)

struct kft_join_entry {
	u64 func;		/* 0 if it must not be joined */
	u64 caller;
	u64 ns;
	u32 stamp;
	bool irqs_off;
	bool returns;		/* its EXIT would have ended it */
};

/* One task's (for tid 0, one CPU's) entries that may still be open. Starts zeroed. */
struct kft_join {
	u16 epoch;
	bool rooted;
	u8 counts[KFT_JOIN_LEVELS];
	struct kft_join_entry entries[KFT_JOIN_SLOTS];
};

/*
 * Takes each of the task's events in turn, before its stack is looked at. For an
 * entry, returns the slot under which the caller should keep its arguments,
 * replacing what it had there; otherwise -1.
 */
int kft_join_add(struct kft_join *join, const struct kft_event *event);

/*
 * The slot of the entry for the function that frame @index of @event returns
 * into, or -1. @func is where that function starts. @since_ns is the latest
 * @until_ns of all gaps so far, on any CPU.
 */
int kft_join_find(const struct kft_join *join, const struct kft_event *event, unsigned int index,
		  u64 func, u64 since_ns);

/* Likewise for the function of a TRIGGER itself, which has no entry of its own. */
int kft_join_find_own(const struct kft_join *join, const struct kft_event *event, u64 func,
		      u64 since_ns);

#endif /* KFT_JOIN_H */
