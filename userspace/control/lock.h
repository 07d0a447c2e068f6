/* SPDX-License-Identifier: GPL-2.0 */
/* One recorder at a time. A claim ends with its process, however that ends. */
#ifndef CONTROL_LOCK_H
#define CONTROL_LOCK_H

#include "kmod/lib/portable.h"

/* Returns a descriptor to keep open, or -1 after naming the recorder that has the module. */
int claim_module(void);

struct claim {
	int fd;
	bool loaded_here;
};

/* The same, after loading the module if need be. */
int claim_loading(struct claim *claim);

/* If the module was loaded for a trace that never @began, it is unloaded again. */
void claim_release(const struct claim *claim, bool began);

#endif /* CONTROL_LOCK_H */
