/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the hooks in step with the rules. */
#ifndef KFT_ATTACH_H
#define KFT_ATTACH_H

#include "base/lock.h"
#include "config.h"

int kft_attach_init(void);

/* Removes every hook and trigger, for good. */
void kft_attach_stop(void);
void kft_attach_exit(void);

/* Applies the same rules to the images that there are now. Needs the lock. */
int kft_attach_refresh(struct kft_parse_error *error);

/* Tries again if memory ran out in the last refresh. Needs the lock. */
void kft_attach_catch_up(void);

/* Refuses what could be accepted now, only to fail when it is applied. Needs the lock. */
int kft_attach_check(struct kft_parse_error *error);

/* Applies @edits to a list, or to an empty one if @replace. A failure changes nothing. */
int kft_attach_edit(enum kft_list list, const struct kft_rules *edits, bool replace,
		    struct kft_parse_error *error);

int kft_attach_edit_triggers(const struct kft_triggers *edits, bool replace,
			     struct kft_parse_error *error);

void kft_attach_set_args(bool on);

enum kft_mode { KFT_MODE_GRAPH, KFT_MODE_COUNT };

int kft_attach_set_mode(enum kft_mode mode, bool on, struct kft_parse_error *error);

#endif /* KFT_ATTACH_H */
