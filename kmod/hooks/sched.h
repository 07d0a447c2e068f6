/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hooks of "+sched". They record when a task that is inside a recorded call loses its CPU, is
 * woken, gets a CPU again, or is interrupted.
 */
#ifndef KFT_HOOKS_SCHED_H
#define KFT_HOOKS_SCHED_H

/* The scopes must exist from before the start until after the stop. Both need kft_config_lock. */
int kft_sched_start(void);
void kft_sched_stop(void);

#endif /* KFT_HOOKS_SCHED_H */
