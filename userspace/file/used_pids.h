/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Collects the ids that threads have in nested pid namespaces, for a recording's trailer. It keeps
 * the threads of each process that has an event, or that descends from the recorder.
 */
#ifndef FILE_USED_PIDS_H
#define FILE_USED_PIDS_H

#include "file/used_symbols.h"

/* A trailer has at most this many keys METADATA_NSPID. */
#define USED_PIDS_MAX	(1U << 18)

/* Starts zeroed. */
struct used_pids {
	struct name_finder *exits;	/* asks names/exited_pids; without it nothing is kept */
	struct map with_events;		/* a set of pids */
	u32 last_pid;			/* the last that was added to it */
	struct bytes undecided;		/* lines whose processes may yet have an event */
	struct bytes kept;
	u64 next_exit;
	u64 lost;			/* lines that the module overwrote, or that did not fit */
};

static inline void used_pids_add(struct used_pids *pids, const struct kft_event *event)
{
	if (pids->exits && event->pid != pids->last_pid) {
		pids->last_pid = event->pid;
		map_put(&pids->with_events, event->pid, pids);
	}
}

/* Takes the new lines of the module's log of exits, before later ones overwrite them. */
void used_pids_collect(struct used_pids *pids);

/* Adds the keys to @trailer. @live is the text of names/pids, or NULL if that was unreadable. */
void used_pids_save(struct used_pids *pids, const char *live, struct bytes *trailer);

void used_pids_free(struct used_pids *pids);

#endif /* FILE_USED_PIDS_H */
