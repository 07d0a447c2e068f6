/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A scope is a shadow stack of the traced calls that one task is inside at one interrupt
 * level. It gives a call its depth, says whether the call is beneath a root, and keeps what the
 * return of a wrapped call needs. scope_table.h finds the scopes.
 *
 * Only its own task changes a scope, at its own level and with preemption off. The fast paths
 * only push and pop. The slow path does anything else, and then calls kft_scope_settle().
 * Any CPU may read a scope, in the way that open_calls.h describes.
 */
#ifndef KFT_PROBE_SCOPE_H
#define KFT_PROBE_SCOPE_H

#include "return_data.h"
#include "waiting.h"

/* How many open calls a scope remembers. Deeper calls nest only if they have the kretprobe. */
#define KFT_SCOPE_FRAMES	KFT_LISTED_DEPTH

/* How many bytes it keeps of the values that were fetched at their entries. */
#define KFT_SCOPE_VALUES	1024

/*
 * How many of its wrapped calls can fetch at their return. Beneath KFT_SCOPE_FETCHES / 2 of them
 * nothing more is wrapped, which leaves the rest for tail calls.
 */
#define KFT_SCOPE_FETCHES	6

/* How many runs of hand-offs can be open, one inside another. */
#define KFT_SCOPE_RUNS		6

/* The most bytes that wrapping adds to the stack, for a task's calls and for an interrupt's. */
#define KFT_TASK_ALLOWANCE	2048
#define KFT_IRQ_ALLOWANCE	1024

/* A task's call is not wrapped if less than this is left of its stack. */
#define KFT_STACK_RESERVE	(THREAD_SIZE / 4)

/* What will see a call return. */
enum kft_hook {
	KFT_HOOK_FAST,		/* the stub, and the fast path can handle the return */
	KFT_HOOK_STUB,
	KFT_HOOK_KRETPROBE,
	KFT_HOOK_NONE,		/* the call is inferred */
};

/* A call that has not been seen to return. */
struct kft_open_call {
	/* Its kft_frame_addr() less its enum kft_hook, so that one comparison checks both. */
	unsigned long frame;
	u64 ticks;		/* its time, or 0 for a call that was only counted */
	u32 room;		/* how much stack the wrapping of calls beneath it may take */
	u16 call_flags;		/* these two are for KFT_HOOK_STUB: KFT_CALL_* */
	u8 flags;		/* KFT_RETURN_* */

	/* These three count only if @entry.head has KFT_KEPT_MORE. */
	bool lacks_values;	/* they did not fit */
	u16 values_start, values_end;	/* of its VALUES record in kft_scope.values */

	u32 pause;		/* kft_live.pause, if it has returned during that pause */
	struct kft_kept_entry entry;
};

/* The run of a hand-off. While one is open, every call counts as being beneath a root. */
struct kft_run {
	struct kft_waiter waiter;
	u32 depth;		/* of its outermost calls */
	bool by_call;		/* it is one call, and no tracepoint will end it */
};

struct kft_scope {
	/* The first stands for the code outside all calls. It has the nesting for depth 0. */
	struct kft_open_call calls[1 + KFT_SCOPE_FRAMES];

	const struct task_struct *task;	/* NULL while the scope is free */
	struct kft_open_call *top;	/* the innermost open call, or else @calls[0] */
	struct kft_open_call *last;	/* the fast path pushes only while @top is below this */
	unsigned long floor;		/* and only a call between this and the frame of @top */
	u32 nest;		/* what a fast path stores in kft_ring.nest */
	u32 root_depth;		/* the depth of the outermost open root; none if >= the depth */
	u32 serial;		/* of the site table in which that was a root */
	u32 limit_serial;	/* from kft_call_limit_take() for the outermost call, or 0 */
	u16 beyond;		/* how many more calls are open than @calls can hold */
	u8 level;
	u8 nr_runs;
	u32 follow_serial;	/* of the site table in which the runs began */
	struct kft_scope *next;

	struct kft_return_data fetches[KFT_SCOPE_FETCHES];
	struct kft_run runs[KFT_SCOPE_RUNS];

	struct kft_task_name paused_task;	/* as of its last return during a pause */
	u8 values[KFT_SCOPE_VALUES];
};

/* How many calls had their return hooked, or should have had, and were never seen to return. */
extern atomic_long_t kft_returns_missed;

static __always_inline enum kft_hook kft_open_hook(const struct kft_open_call *open)
{
	return -open->frame % 4;
}

static __always_inline unsigned long kft_open_frame_addr(const struct kft_open_call *open)
{
	return open->frame + kft_open_hook(open);
}

/* Gives the slot above @top, to be filled in for kft_scope_push(). */
static __always_inline struct kft_open_call *kft_scope_slot(struct kft_open_call *top)
{
	smp_wmb();	/* A in open_calls.h */
	return top + 1;
}

static __always_inline void kft_scope_push(struct kft_scope *scope, struct kft_open_call *open)
{
	smp_store_release(&scope->top, open);	/* B in open_calls.h */
}

static __always_inline bool kft_scope_is_empty(const struct kft_scope *scope)
{
	/* An interrupt that changes @top also restores it, and a plain load is shorter. */
	return data_race(scope->top) == scope->calls;
}

static __always_inline u32 kft_scope_depth(const struct kft_scope *scope)
{
	return scope->top - scope->calls + scope->beyond;
}

/* Whether @scope, which may be NULL or another task's, seems to have an open call or run. */
static __always_inline bool kft_scope_is_busy(const struct kft_scope *scope)
{
	return scope &&
	       (!kft_scope_is_empty(scope) ||
		(unlikely(READ_ONCE(scope->nr_runs)) && static_branch_likely(&kft_following)));
}

/* A run that was open when following stopped never ends, and does not count. */
static __always_inline bool kft_scope_in_run(const struct kft_scope *scope)
{
	return scope->nr_runs && scope->follow_serial == kft_sites_live()->follow_serial;
}

/* Whether the innermost run consists of a call at @depth or deeper. */
static inline bool kft_scope_run_ends_at(const struct kft_scope *scope, unsigned int depth)
{
	return scope->nr_runs && scope->runs[scope->nr_runs - 1].by_call &&
	       scope->runs[scope->nr_runs - 1].depth >= depth;
}

static inline void kft_scope_pop_run(struct kft_scope *scope)
{
	if (kft_scope_in_run(scope))
		atomic_dec(&kft_handoff_stats.running);
	WRITE_ONCE(scope->nr_runs, scope->nr_runs - 1);
}

/* Brings @scope up to date with a new site table, whose roots may be others. */
void kft_scope_adopt(struct kft_scope *scope, const struct kft_sites *sites);

static __always_inline bool kft_scope_is_under_root(struct kft_scope *scope,
						    const struct kft_sites *sites)
{
	if (unlikely(scope->serial != sites->serial))
		kft_scope_adopt(scope, sites);
	return scope->root_depth < kft_scope_depth(scope) || scope->nr_runs;
}

/* Works out how far the fast path may push. */
static __always_inline void kft_scope_settle(struct kft_scope *scope, const struct kft_sites *sites)
{
	u32 depth = min_not_zero((u32)READ_ONCE(kft_live.max_depth), KFT_SCOPE_FRAMES - 1U);
	bool is_open = kft_scope_is_under_root(scope, sites);

	if (kft_scope_is_empty(scope)) {
		scope->root_depth = 0;
		is_open = true;
	}
	/* Only the slow path knows which of the idle task's calls will never return. */
	if (!scope->level && is_idle_task(current))
		is_open = false;
	scope->last = scope->calls + (is_open ? depth : 0);
}

/* Makes @scope, which is all zeroes, an empty one for @level. */
void kft_scope_init(struct kft_scope *scope, unsigned int level);

/* Drops the calls that ended before @call. @is_tail says that its return is already hooked. */
void kft_scope_prune(struct kft_scope *scope, const struct kft_call *call, bool is_tail);

/*
 * How many calls are open at @call, without changing @scope. If @call is NULL, the innermost calls
 * that have no return hook count as ended.
 */
unsigned int kft_scope_open_depth(const struct kft_scope *scope, const struct kft_call *call);

/* Drops the calls from @depth on, and counts the hooked ones among them as missed returns. */
void kft_scope_close(struct kft_scope *scope, unsigned int depth);

/* Drops the hooked call at @depth, which has returned, and any calls still open beneath it. */
void kft_scope_return(struct kft_scope *scope, unsigned int depth);

/* Marks the calls from @depth on, which are about to be dropped, as having ended in this pause. */
void kft_scope_mark_paused(struct kft_scope *scope, unsigned int depth);

/* Drops all calls and runs, because the task will never return from them. No return is missed. */
void kft_scope_abandon(struct kft_scope *scope);

/* The innermost open call that the stub's frame at @frame_addr will report, or NULL. */
struct kft_open_call *kft_scope_find_wrapped(struct kft_scope *scope, unsigned long frame_addr);

/* How many frames of the stub belong to the open calls. */
unsigned int kft_scope_stub_frames(const struct kft_scope *scope);

/* How many of @scope->fetches are in use by @from and the calls around it. */
unsigned int kft_scope_fetches(const struct kft_scope *scope, const struct kft_open_call *from);

#endif /* KFT_PROBE_SCOPE_H */
