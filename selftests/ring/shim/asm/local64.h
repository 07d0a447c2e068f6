/* SPDX-License-Identifier: GPL-2.0 */
/* A counter that one thread and its signal handlers add to, and that any thread reads. */
#ifndef SHIM_ASM_LOCAL64_H
#define SHIM_ASM_LOCAL64_H

#include <linux/atomic.h>

#define local64_t		u64
#define local64_read(at)	READ_ONCE(*(at))
#define local64_set(at, value)	WRITE_ONCE(*(at), value)

static inline void local64_add(u64 count, local64_t *at)
{
	u64 old;

	do {
		old = READ_ONCE(*at);
	} while (cmpxchg_local(at, old, old + count) != old);
}

#endif /* SHIM_ASM_LOCAL64_H */
