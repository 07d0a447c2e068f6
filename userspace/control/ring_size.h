/* SPDX-License-Identifier: GPL-2.0 */
/* The sizes that a CPU's ring can have on this machine, in KiB. */
#ifndef CONTROL_RING_SIZE_H
#define CONTROL_RING_SIZE_H

#include "kmod/lib/portable.h"

/* The module's limit, whatever the memory. */
#define RING_LIMIT_KB	4194304
#define RING_LIMIT_TEXT	"4194304"

/* The size that "record" uses without -b. */
u64 ring_default_kb(void);

/* The largest size that the module will accept once each CPU has given back @freed_kb. */
u64 ring_largest_kb(u64 freed_kb);

#endif /* CONTROL_RING_SIZE_H */
