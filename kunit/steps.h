/* SPDX-License-Identifier: GPL-2.0 */
/* Lets a test act between any two steps of the ring's writers and readers. */
#ifndef KFT_KUNIT_STEPS_H
#define KFT_KUNIT_STEPS_H

/*
 * If this is set, the ring's code calls it before each marked read or write and each
 * compare-and-swap, and at each compiler or read barrier. Each of those places is called a step.
 */
extern void (*step_hook)(void);

#endif /* KFT_KUNIT_STEPS_H */
