/* SPDX-License-Identifier: GPL-2.0 */
/* Lets a test act between any two steps of the ring's writers and readers. */
#ifndef KFT_STEPS_H
#define KFT_STEPS_H

/* If set, runs before each marked access and at each barrier, in that context. */
extern void (*step_hook)(void);

#endif /* KFT_STEPS_H */
