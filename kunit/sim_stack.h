/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes the tested code take a simulated stack for the task's own. It must be included before any
 * header of the module.
 */
#ifndef KFT_KUNIT_SIM_STACK_H
#define KFT_KUNIT_SIM_STACK_H

#include <linux/sched/task_stack.h>

/* The simulated stack of the task that is running a script, or NULL. */
extern void *sim_task_stack;

#define task_stack_page(task) (sim_task_stack ?: (task_stack_page)(task))

#endif /* KFT_KUNIT_SIM_STACK_H */
