/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the open calls in any task's scope, from any CPU, while their tasks run on.
 *
 * A traced call takes no lock and counts no sequence for this. A slot is written only while it is
 * above the top, and each call in it has a later time than the one before. So a copy is whole if
 * the slot had the same time, and was on the scope, both before and after it.
 *
 *	owner				reader
 *
 *	pop				read the time
 *	smp_wmb()		(A)	smp_rmb(), load_acquire(top)
 *	fill in the slot		copy the slot, and the task's name
 *	store_release(top)	(B)	smp_rmb(), load_acquire(top), read the time
 *
 * A: a reader that has seen any part of the next call sees the pop, or else the push.
 * B: a reader that sees the push sees all of the call, and so its new time.
 *
 * A task is freed only after its scope has been emptied. So its name is right if the call is still
 * on the scope afterwards, and reading it must merely not fault.
 *
 * Nothing is pushed while recording is paused. A call that returns then stays in its slot, and is
 * marked with kft_live.pause, so the calls that were open when recording stopped can still be read.
 *
 * C: a reader that sees the mark sees kft_scope.paused_task.
 * D: the number changes before recording resumes, so a reader that has seen a new call sees that.
 * E: it changes again afterwards, so a return cannot give the next pause's number to this one's.
 *
 * Scopes are freed only with their table. A reader holds rcu_read_lock(), and must have found the
 * live site table scoped under it.
 */
#ifndef KFT_PROBE_OPEN_CALLS_H
#define KFT_PROBE_OPEN_CALLS_H

#include "scope_table.h"

struct kft_open_copy {
	struct kft_task_name task;
	unsigned long func, frame_addr;
	u64 ticks, ns;
	u16 depth;
	u16 call;		/* KFT_CALL_* */
	u16 state;
	u8 type;		/* of its record */
	u8 nr_args;
	struct kft_kept_entry entry;
	u32 values_size;
	u8 values[KFT_RECORD_MAX];	/* a VALUES record */
};

/* How many slots of @scope may hold a call for kft_open_call_copy(). */
unsigned int kft_open_call_slots(const struct kft_scope *scope);

/*
 * Copies the call at @depth, if it began after @after_ns and by @before_ns, which must be past.
 * Returns false if there is none, or its task has exited or is an idle one.
 */
bool kft_open_call_copy(const struct kft_scope *scope, unsigned int depth, u64 after_ns,
			u64 before_ns, struct kft_open_copy *copy);

#endif /* KFT_PROBE_OPEN_CALLS_H */
