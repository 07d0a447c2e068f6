/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A return hook, as a probe sees it: something of the kernel's that reports both the calls
 * of some sites and their returns. hooks/returns.c attaches and detaches them.
 */
#ifndef KFT_PROBE_RETURN_HOOK_H
#define KFT_PROBE_RETURN_HOOK_H

#include "fetch.h"
#include "sites.h"

/* Each kind of return hook begins its own structure with this one. */
struct kft_return_hook {
	struct list_head node;
	u32 id;			/* never 0, never reused */
	u32 count;		/* how many sites it is attached to */
	u32 wanted;		/* how many of those still need it in the next table */
	u32 halvings;		/* how often its pool was halved for lack of memory */
	u64 pool_bytes;
	bool fetches;		/* it keeps a whole struct kft_return_data for each call */
	bool stuck;		/* the kernel refused to detach it */
	/* The kernel's counts of the calls that it missed, and how many are reported as lost. */
	const unsigned long *missed;
	const int *also_missed;
	unsigned long missed_seen;
};

#define KFT_RETURN_WANTS_EXIT	BIT(0)	/* an EXIT record is wanted */
#define KFT_RETURN_FETCHES	BIT(1)	/* the second part of the data is filled in */
/* An EXIT record is wanted, and the fast path may write it. */
#define KFT_RETURN_FAST		(BIT(2) | KFT_RETURN_WANTS_EXIT)

/* What the kernel keeps for us from a call until its return. */
struct kft_return_data {
	struct kft_return_hook *hook;
	unsigned long func;
	u64 ticks;		/* the time of the call */
	u32 nesting;		/* as in the CALL record */
	u16 position;		/* the low bits of the call's stamp */
	u8 flags;		/* KFT_RETURN_* */
	u32 scope;		/* the offset of its task's scope */
	u16 cookie;		/* free for the kind of hook to use */

	/* The second part is for fetches and triggers at the return. Most hooks omit it. */
	u8 site_offset;		/* the site's address less @func */
	struct kft_saved saved;
	const struct kft_fetch_prog *prog;
	unsigned long sp, fp, caller;
};

/* An fprobe on fgraph can keep no more than this. */
static_assert(sizeof(struct kft_return_data) <= 15 * sizeof(long));

/* Whether the site has values to fetch, or a trigger to check, when it returns. */
static inline bool kft_site_fetches_at_return(const struct kft_site *site)
{
	return (site->prog && site->prog->spec.nr_return) || site->flags & KFT_SITE_RETURN_TRIGGER;
}

static inline size_t kft_return_data_size(const struct kft_return_hook *hook)
{
	return hook->fetches ? sizeof(struct kft_return_data) :
	       ALIGN(offsetof(struct kft_return_data, site_offset), sizeof(long));
}

/*
 * While the hooks are being changed, and during a suspend, several of them can see the same
 * call. Returns whether @hook, or the entry hook if that is NULL, is the one to record it.
 */
static __always_inline bool kft_hook_owns_call(const struct kft_return_hook *hook,
					       const struct kft_site *site)
{
	if (hook)
		return site->hook == hook->id;
	return !site->hook ||
	       (KFT_FPROBE_ON_FGRAPH && kft_graph_is_paused() && kft_live.returns_on_fgraph);
}

static __always_inline unsigned long kft_hook_missed(const struct kft_return_hook *hook)
{
	return READ_ONCE(*hook->missed) + (u32)READ_ONCE(*hook->also_missed);
}

/* Counts as lost the calls that the kernel has missed since the last look. */
static __always_inline void kft_hook_count_missed(struct kft_return_hook *hook, struct kft_cpu *cpu)
{
	unsigned long seen = READ_ONCE(hook->missed_seen);
	unsigned long missed = kft_hook_missed(hook);

	/* The kernel's own counting is not atomic, and can step back. */
	if (unlikely(missed > seen) && cmpxchg(&hook->missed_seen, seen, missed) == seen)
		kft_lose(cpu, KFT_LOST_MISSED, missed - seen);
}

#endif /* KFT_PROBE_RETURN_HOOK_H */
