// SPDX-License-Identifier: GPL-2.0
/*
 * Builds ring.c and selfcheck.c so that they call step_hook() at each access to shared memory and
 * at each barrier. The kernel's headers come first, so that their inline functions do not.
 */
#include <linux/atomic.h>
#include <linux/errno.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <asm/local64.h>

#include "steps.h"

void (*step_hook)(void);

static __always_inline void step(void)
{
	typeof(step_hook) hook = READ_ONCE(step_hook);

	if (hook)
		hook();
}

static __always_inline void stepped_barrier(void)
{
	barrier();
	step();
	barrier();
}

static __always_inline u64 stepped_cmpxchg(u64 *word, u64 old, u64 new)
{
	step();
	return cmpxchg_local(word, old, new);
}

static __always_inline bool stepped_try_cmpxchg(u64 *word, u64 *old, u64 new)
{
	step();
	return try_cmpxchg_local(word, old, new);
}

static __always_inline void stepped_rmb(void)
{
	smp_rmb();	/* the barrier that the ring asked for */
	stepped_barrier();
}

static __always_inline u64 stepped_load_acquire(u64 *word)
{
	u64 value;

	step();
	value = smp_load_acquire(word);	/* the load that the ring asked for */
	stepped_barrier();
	return value;
}

#undef barrier
#undef cmpxchg_local
#undef smp_load_acquire
#undef smp_rmb
#undef try_cmpxchg_local
#undef data_race
#undef READ_ONCE
#undef WRITE_ONCE

#define barrier()	stepped_barrier()
#define cmpxchg_local	stepped_cmpxchg
#define smp_load_acquire stepped_load_acquire
#define smp_rmb		stepped_rmb
#define try_cmpxchg_local stepped_try_cmpxchg
#define data_race(x)	READ_ONCE(x)	/* the ring uses it only for a load */
#define READ_ONCE(x)	({ step(); __READ_ONCE(x); })

/* The hook runs between computing the value and storing it, where an update can be lost. */
#define WRITE_ONCE(x, value)				\
	do {						\
		typeof(x) stepped_value = (value);	\
							\
		step();					\
		__WRITE_ONCE(x, stepped_value);		\
	} while (0)

#include "ring/ring.c"
#include "selfcheck.c"
