/* SPDX-License-Identifier: GPL-2.0 */
/* What happens at a call and at its return, whichever hook saw them. */
#ifndef KFT_CALLS_H
#define KFT_CALLS_H

#include "fetch.h"
#include "returns.h"

#define KFT_RETURN_RECORDED	BIT(0)	/* the graph is on: its EXIT is wanted */
#define KFT_RETURN_FETCHES	BIT(1)	/* it has the second part, which most hooks lack */
#define KFT_RETURN_QUICK	(BIT(2) | KFT_RETURN_RECORDED)	/* at level 0, and a near address */

/* What a call leaves with the return hook. */
struct kft_return {
	struct kft_hook *hook;
	unsigned long func;
	u64 ticks;
	u32 nesting;		/* as in the record */
	u16 position;
	u8 way;			/* KFT_RETURN_* */
	u32 scope;		/* its offset */
	u16 cookie;		/* the backend's own */

	u8 site_offset;		/* from @func */
	struct kft_saved saved;
	const struct kft_recipe *recipe;
	unsigned long sp, fp, caller;
};

/* All that an fprobe on fgraph can carry. */
static_assert(sizeof(struct kft_return) <= 15 * sizeof(long));

static inline bool kft_site_fetches_at_return(const struct kft_site *site)
{
	return (site->recipe && site->recipe->settings.nr_return) ||
	       site->flags & KFT_SITE_RETURN_TRIGGER;
}

static inline size_t kft_return_size(const struct kft_hook *hook)
{
	return hook->fetches ? sizeof(struct kft_return) :
	       ALIGN(offsetof(struct kft_return, site_offset), sizeof(long));
}

/*
 * All three run with preemption off; @state is the traced code's.
 * The second returns whether it has filled @pending and wants the return.
 */
void kft_unhooked_call(unsigned long ip, struct kft_call *call, u16 state);
bool kft_hooked_call_slowly(struct kft_hook *hook, unsigned long ip, struct kft_call *call,
			    u16 state, struct kft_return *pending);
void kft_hooked_return_slowly(const struct kft_return *pending, const unsigned long *regs,
			      u16 state);

/* For a trigger that is not at a site: @state, marked if calls may be going unrecorded. */
u16 kft_outside_state(u16 state);

#endif /* KFT_CALLS_H */
