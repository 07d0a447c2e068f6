/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the lines of the triggers file, and makes sets of triggers from them. */
#ifndef KFT_CONFIG_TRIGGERS_H
#define KFT_CONFIG_TRIGGERS_H

#include "probe/trigger.h"

/* Adds the trigger of @line, if it has one, to @edits. Needs kft_config_lock. */
int kft_triggers_parse(struct kft_triggers *edits, const char *line, struct kft_parse_error *error);

/*
 * Returns a new set, or an ERR_PTR(): @old with @edits applied, or if @replace, @edits alone. A
 * trigger that stays is shared with @old.
 */
struct kft_triggers *kft_triggers_edit(const struct kft_triggers *old,
				       const struct kft_triggers *edits, bool replace,
				       struct kft_parse_error *error);

void kft_triggers_free(struct kft_triggers *set);

#endif /* KFT_CONFIG_TRIGGERS_H */
