/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Joins the frames of a stack to the entry events of the calls that made them. That is how a
 * backtrace gets its arguments with no return hook.
 *
 * The call behind a frame is the task's latest call at that stack position. So if the latest
 * entry at that position has the frame's function and return address, it is that call, unless a
 * later call went unrecorded. Nothing is joined where that could have happened: across a gap or
 * a change of the rules, under a condition, or after the task has left a root.
 */
#ifndef KFT_LIB_JOIN_H
#define KFT_LIB_JOIN_H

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
	bool returns;		/* its return is hooked, so it is open until an EXIT removes it */
};

/*
 * The entries of one task (for tid 0, of one CPU) whose calls may still be open, as a stack for
 * each interrupt level. It starts zeroed.
 */
struct kft_join {
	u16 epoch;
	bool rooted;			/* there are roots, so calls outside them go unrecorded */
	u8 counts[KFT_JOIN_LEVELS];	/* of the entries at each level */
	struct kft_join_entry entries[KFT_JOIN_SLOTS];
};

/*
 * Must be given each of the task's events in turn, of any type but a gap, before that event's
 * stack is joined. For an entry, it returns the slot in which the caller should now keep the
 * entry's arguments. For any other event it returns -1.
 */
int kft_join_add(struct kft_join *join, const struct kft_event *event);

/*
 * Returns the slot of the entry for the function that frame @index of @event returns into, or
 * -1. @func is where that function starts. @since_ns is the latest @until_ns of all gaps so
 * far, on any CPU.
 */
int kft_join_find(const struct kft_join *join, const struct kft_event *event, unsigned int index,
		  u64 func, u64 since_ns);

/* The same for the function in which a TRIGGER fired, which is not among the event's frames. */
int kft_join_find_own(const struct kft_join *join, const struct kft_event *event, u64 func,
		      u64 since_ns);

/*
 * Returns the slot of the task's latest entry with the return address and position of the entry
 * @event, or -1. That call either jumped to this one or has returned. Ask before kft_join_add().
 */
int kft_join_find_previous(const struct kft_join *join, const struct kft_event *event,
			   u64 since_ns);

#endif /* KFT_LIB_JOIN_H */
