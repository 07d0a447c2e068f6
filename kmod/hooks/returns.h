/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Attaches and detaches the hooks that see both a call and its return. A site that has one
 * does not get the entry hook as well. Unless it says otherwise, each function here needs
 * kft_config_lock.
 */
#ifndef KFT_HOOKS_RETURNS_H
#define KFT_HOOKS_RETURNS_H

#include "return_kinds.h"

/* For the stats file: how far a change has come, and what a lack of memory has cost. */
struct kft_progress {
	u32 hooked;	/* sites that have their hook */
	u32 wanted;	/* sites that are to have one */
	u32 starved;	/* sites of the live table that have none, for lack of memory */
	u32 halvings;	/* how often the most reduced pool was halved */
};

extern struct kft_progress kft_progress;

/*
 * The first half of a change of table. It gives each site of @next its hook, which is that
 * of @now where possible, or none where the kernel refuses. If @interruptible, SIGINT or
 * SIGTERM ends it with -EINTR.
 */
int kft_returns_prepare(const struct kft_sites *now, struct kft_sites *next, bool interruptible);

/*
 * The second half, which follows whether or not @next was published. It detaches the hooks
 * that the live table does not use, and returns whether any hook is left.
 */
bool kft_returns_commit(void);

/* Pauses or resumes all hooks. It takes no lock: only one CPU is online, with interrupts off. */
void kft_returns_pause(bool paused);

/* Brings the lost_missed count up to date. It needs no lock. */
void kft_returns_count_missed(void);

#endif /* KFT_HOOKS_RETURNS_H */
