/* SPDX-License-Identifier: GPL-2.0 */
/* The report on the console after an oops or a panic. It takes no lock and allocates nothing. */
#ifndef KFT_CRASH_H
#define KFT_CRASH_H

#include "freeze.h"

/* Sets aside, or frees, all that a report needs. Needs kft_config_lock. */
int kft_crash_set(bool armed);

/* As the kernel begins its own report. @recording: the ring is up to date. */
void kft_crash_note(const struct kft_writer *writer, const struct kft_scene *scene,
		    const struct kft_stack *stack, bool recording);

/* Prints what was noted, if that is yet to be done. With preemption off. */
void kft_crash_print(void);

#endif /* KFT_CRASH_H */
