/* SPDX-License-Identifier: GPL-2.0 */
/* The lock that lets one kftrace at a time change the settings. A process's exit releases it. */
#ifndef CONTROL_LOCK_H
#define CONTROL_LOCK_H

#include "kmod/lib/portable.h"

/* Returns the descriptor that holds the lock, or -1 after naming the process that has it. */
int lock_module(void);

struct module_lock {
	int fd;
	bool loaded_here;
};

/* Takes the lock too, but first loads the module if it is not loaded. */
int lock_module_loading(struct module_lock *lock);

/* Unlocks. If the module was loaded for a trace that never @began, it is unloaded again. */
void unlock_module(const struct module_lock *lock, bool began);

#endif /* CONTROL_LOCK_H */
