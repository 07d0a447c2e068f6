/* SPDX-License-Identifier: GPL-2.0 */
/* What is kept from a call until its return. */
#ifndef KFT_PROBE_RETURN_DATA_H
#define KFT_PROBE_RETURN_DATA_H

#include "fetch.h"
#include "ring/record.h"
#include "sites.h"

/* What a scope keeps of an entry, so that an open call can be shown when its record is gone. */
struct kft_kept_entry {
	u32 func;		/* as kft_site.func_word */
	/* For KFT_HOOK_FAST, as in the CALL record. It stays when the call is popped. */
	u32 nesting;
	unsigned long caller;	/* the true return address */
	const struct kft_cpu *cpu;
	u32 head;		/* the first word of a record of KFT_CALL_SIZE and @args */
	u32 func_high;		/* with KFT_KEPT_MORE: the upper half of the function's address */
	u32 args[2 * KFT_ARG_REGS];
};

/* The size of a CALL record that has near addresses and no arguments. */
#define KFT_CALL_SIZE	(KFT_EVENT_HEAD_SIZE + 3 * sizeof(u32))

/* Set in the type of kft_kept_entry.head by the slow path, which keeps more than the others. */
#define KFT_KEPT_MORE	0x80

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
