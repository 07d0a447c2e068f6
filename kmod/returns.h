/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hooks that see a call and its return: fprobes where the kernel has them, else
 * kretprobes. A site with one of these is not hooked by entry.c as well.
 */
#ifndef KFT_RETURNS_H
#define KFT_RETURNS_H

#include "cpu.h"
#include "sites.h"

/* The head of a backend's own structure. */
struct kft_hook {
	struct list_head node;
	u32 id;			/* never 0, never reused */
	u32 count;		/* of sites */
	u32 wanted;		/* how many of them the next table has */
	u32 halvings;		/* of its pool, for lack of memory */
	u64 pool_bytes;
	bool fetches;		/* it has room for sites with values at return */
	bool stuck;		/* the kernel would not let go of it */
	/* The kernel's counts of calls passed over, and how many we have reported. */
	const unsigned long *missed;
	const int *also_missed;
	unsigned long missed_seen;
};

/* For the stats file: how far a change has come, and what a lack of memory has cost. */
struct kft_progress {
	u32 hooked;
	u32 wanted;
	u32 starved;	/* as in the live table */
	u32 halvings;	/* the most of any hook */
};

extern struct kft_progress kft_progress;

/*
 * As kft_entry_widen() and kft_entry_narrow(). Widening gives each site of @next
 * its hook, or none where the kernel refuses; kft_returns_settle() then detaches
 * the hooks that the live table does not use, whether or not that is @next, and
 * returns whether any hook is left.
 */
int kft_returns_widen(const struct kft_sites *now, struct kft_sites *next, bool interruptible);
bool kft_returns_settle(void);

/* Stills the pools of all hooks, with one CPU online and interrupts off; or ends that. */
void kft_returns_pause(bool paused);

/* Brings lost_missed up to date. Needs no lock. */
void kft_returns_count_missed(void);

/*
 * A site can have several hooks, while they change and during a sleep. Says whether
 * @hook, or the entry hook if that is NULL, is the one to deal with this call.
 */
static __always_inline bool kft_hook_owns_call(const struct kft_hook *hook,
					       const struct kft_site *site)
{
	if (hook)
		return site->hook == hook->id;
	return !site->hook || (KFT_FPROBE_ON_FGRAPH && kft_graph_is_paused());
}

static __always_inline unsigned long kft_hook_missed(const struct kft_hook *hook)
{
	return READ_ONCE(*hook->missed) + (u32)READ_ONCE(*hook->also_missed);
}

static __always_inline void kft_hook_count_missed(struct kft_hook *hook, struct kft_cpu *cpu)
{
	unsigned long seen = READ_ONCE(hook->missed_seen);
	unsigned long missed = kft_hook_missed(hook);

	/* The kernel's own counting is not atomic, and can step back. */
	if (unlikely(missed > seen) && cmpxchg(&hook->missed_seen, seen, missed) == seen)
		kft_lose(cpu, KFT_LOST_MISSED, missed - seen);
}

/* What a backend provides. */

struct kft_backend {
	u32 limit;	/* of sites, in all */
	bool batches;	/* one hook can serve many sites of one text */
};

extern const struct kft_backend kft_backend;

/*
 * Hooks @count sites, with room for @calls of them in progress. The hook must
 * have its id, from kft_hook_init(), before it can fire. Returns -EOPNOTSUPP for
 * sites whose returns the kernel will not hook.
 */
struct kft_hook *kft_backend_attach(struct kft_member *const *members, u32 count, u32 calls);
void kft_hook_init(struct kft_hook *hook, const struct kft_member *first,
		   const unsigned long *missed, const int *also_missed);

/* While paused, a call takes nothing from the hook's pool, and a return may go unseen. */
void kft_backend_pause(struct kft_hook *hook, bool paused);

/* Detaches the hooks on @list. Unless stuck, they may be kfree()d after kft_wait_for_writers(). */
void kft_backend_detach(struct list_head *list);

#endif /* KFT_RETURNS_H */
