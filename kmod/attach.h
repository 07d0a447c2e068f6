/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the hooks in step with the rules, as rules change and modules come and go. */
#ifndef KFT_ATTACH_H
#define KFT_ATTACH_H

#include <linux/mutex.h>

#include "sites.h"

/*
 * Guards the configuration, the images, the site table and the hooks. A module
 * cannot finish loading or unloading while it is held. It is taken before
 * kft_images_lock and every lock of ftrace and kprobes.
 */
extern struct mutex kft_config_lock;
extern struct kft_config kft_config;

int kft_attach_init(void);
void kft_attach_exit(void);

/* Refuses what could be accepted now, only to fail when it is applied. Needs the lock. */
int kft_attach_check(struct kft_refusal *refusal);

/* Applies @edits to a list, or to an empty one if @replace. A failure changes nothing. */
int kft_attach_edit(enum kft_list list, const struct kft_rules *edits, bool replace,
		    struct kft_refusal *refusal);

int kft_attach_edit_triggers(const struct kft_triggers *edits, bool replace,
			     struct kft_refusal *refusal);

void kft_attach_set_args(bool on);

/* @mode is &kft_config.graph or &kft_config.count. */
int kft_attach_set_mode(bool *mode, bool on, struct kft_refusal *refusal);

#endif /* KFT_ATTACH_H */
