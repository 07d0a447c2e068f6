/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Changes the configuration, and keeps the site table and the hooks in step with it.
 *
 * A change has two phases. The first builds a new table and adds the hooks that it needs, and
 * may fail. The second publishes the table and removes the hooks that are left over. So no call
 * is missed during a change, and a change that fails leaves everything as it was.
 */
#ifndef KFT_CONFIG_ATTACH_H
#define KFT_CONFIG_ATTACH_H

#include "base/lock.h"
#include "config.h"

int kft_attach_init(void);

/* Removes every hook and trigger. Nothing is attached after this. */
void kft_attach_stop(void);
void kft_attach_exit(void);

/* Applies the rules again after a module has come or gone. Needs kft_config_lock. */
int kft_attach_refresh(struct kft_parse_error *error);

/* Repeats the last refresh if it ran out of memory. Needs kft_config_lock. */
void kft_attach_retry(void);

/*
 * Fails if ftrace cannot attach anything now, so that a rule is rejected when it is written and
 * not only when it is applied. Needs kft_config_lock.
 */
int kft_attach_check(struct kft_parse_error *error);

/*
 * Applies @edits to a list, or to an empty one if @replace. This and the functions below take
 * kft_config_lock themselves.
 */
int kft_attach_edit(enum kft_list list, const struct kft_rules *edits, bool replace,
		    struct kft_parse_error *error);

int kft_attach_edit_triggers(const struct kft_triggers *edits, bool replace,
			     struct kft_parse_error *error);

/* Forgets the waiting objects, some of which may have run unseen while nothing was recorded. */
void kft_attach_resume(void);

void kft_attach_set_args(bool on);
void kft_attach_set_stack(bool on);

enum kft_mode { KFT_MODE_GRAPH, KFT_MODE_COUNT, KFT_MODE_WRAP };

int kft_attach_set_mode(enum kft_mode mode, bool on, struct kft_parse_error *error);

#endif /* KFT_CONFIG_ATTACH_H */
