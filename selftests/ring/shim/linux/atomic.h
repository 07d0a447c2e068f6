/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User-space versions of the kernel's memory accesses and barriers. A thread takes the place of
 * the CPU, and signals that of interrupts. None may be stronger than the kernel's, or it would
 * hide a barrier that the ring lacks.
 */
#ifndef SHIM_LINUX_ATOMIC_H
#define SHIM_LINUX_ATOMIC_H

#include <sys/cdefs.h>

#include "../../../../kmod/lib/portable.h"

#define likely(condition)	__builtin_expect(!!(condition), 1)
#define unlikely(condition)	__builtin_expect(!!(condition), 0)

#define READ_ONCE(x)		__atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value)	__atomic_store_n(&(x), value, __ATOMIC_RELAXED)
/* Here the sanitizer must see an intended race as an atomic access. */
#define data_race(x)		READ_ONCE(x)

#define barrier()		__atomic_signal_fence(__ATOMIC_SEQ_CST)
#define smp_rmb()		__atomic_thread_fence(__ATOMIC_ACQUIRE)	/* orders loads */
#define smp_wmb()		__atomic_thread_fence(__ATOMIC_RELEASE)	/* orders stores */
#define smp_load_acquire(at)	__atomic_load_n(at, __ATOMIC_ACQUIRE)	/* before what follows */
#define smp_store_release(at, to) __atomic_store_n(at, to, __ATOMIC_RELEASE) /* after the rest */

static inline u64 cmpxchg_local(u64 *word, u64 old, u64 new)
{
#ifdef __x86_64__
	/* The compiler's built-in would add a lock prefix, which is a full barrier. */
	asm volatile("cmpxchgq %2, %1" : "+a" (old), "+m" (*word) : "r" (new) : "memory", "cc");
#else
	barrier();
	__atomic_compare_exchange_n(word, &old, new, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	barrier();
#endif
	return old;
}

#define try_cmpxchg_local(word, old, new) (cmpxchg_local(word, *(old), new) == *(old))

#endif /* SHIM_LINUX_ATOMIC_H */
