/* SPDX-License-Identifier: GPL-2.0 */
/* Attaches to the tracepoints that are to be recorded, and numbers them. A name is SYSTEM:NAME. */
#ifndef KFT_HOOKS_EVENTS_H
#define KFT_HOOKS_EVENTS_H

#include <linux/seq_file.h>

#include "lib/parse_error.h"

#define KFT_EVENTS_MAX	8192

/* Accepts a tracepoint that exists, and one that was recorded before its module was unloaded. */
int kft_event_check(const char *name, struct kft_parse_error *error);

/* These three need kft_config_lock. The first attaches, but nothing is recorded yet. */
int kft_event_prepare(const char *name, struct kft_parse_error *error);
void kft_event_keep(const char *name);

/* Records the tracepoints that were kept since the last call, and detaches from all others. */
void kft_events_commit(void);

/* The name for a number in a record, or NULL. This takes no lock. */
const char *kft_event_name(unsigned int number);

/* The text of names/events. */
int kft_events_show(struct seq_file *out, void *unused);

int kft_events_init(void);
void kft_events_exit(void);

#endif /* KFT_HOOKS_EVENTS_H */
