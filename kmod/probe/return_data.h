/* SPDX-License-Identifier: GPL-2.0 */
/* What is kept from a call until its return. */
#ifndef KFT_PROBE_RETURN_DATA_H
#define KFT_PROBE_RETURN_DATA_H

#include "fetch.h"
#include "sites.h"

#define KFT_RETURN_WANTS_EXIT	BIT(0)	/* an EXIT record is wanted */
#define KFT_RETURN_FETCHES	BIT(1)	/* the second part of the data is filled in */
#define KFT_RETURN_SHARED	BIT(2)	/* a tail call of a call that has entered the stub */
#define KFT_RETURN_PLAIN	BIT(3)	/* an EXIT and a pop are all that is needed */

/* The flags of a wrapped function's tail call that the fast paths can handle. */
#define KFT_PLAIN_TAIL	(KFT_RETURN_WANTS_EXIT | KFT_RETURN_SHARED | KFT_RETURN_PLAIN)

struct kft_return_data {
	unsigned long func;
	u64 ticks;		/* the time of the call */
	unsigned long frame_addr;
	u32 nesting;		/* as in the CALL record */
	u8 flags;		/* KFT_RETURN_* */

	/* The second part is for fetches and triggers at the return. */
	u8 site_offset;		/* the site's address less @func */
	struct kft_saved saved;
	const struct kft_fetch_prog *prog;
	unsigned long sp, fp, caller;
};

/* Whether the site has values to fetch, or a trigger to check, when it returns. */
static inline bool kft_site_fetches_at_return(const struct kft_site *site)
{
	return (site->prog && site->prog->spec.nr_return) || site->flags & KFT_SITE_RETURN_TRIGGER;
}

/*
 * Has the kretprobe report the return of the call that ftrace is reporting now, by calling
 * kft_kretprobe_returned(). Returns the data that will be passed to that, or NULL if there is no
 * room for another call. hooks/kretprobe.c defines it.
 */
struct kft_return_data *kft_kretprobe_hook(struct kft_kretprobe_call *scratch,
					   struct ftrace_regs *fregs);

#endif /* KFT_PROBE_RETURN_DATA_H */
