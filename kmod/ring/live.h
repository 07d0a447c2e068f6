/* SPDX-License-Identifier: GPL-2.0 */
/* The settings that traced calls read, kept together so that they touch little memory. */
#ifndef KFT_RING_LIVE_H
#define KFT_RING_LIVE_H

#include <linux/bitops.h>
#include <linux/timekeeping.h>

/*
 * The slow-path flags. While none is set, a call needs nothing but to be recorded. A fast
 * path tests them all at once, and leaves the call to the slow path if it finds one that
 * it does not handle.
 */
enum kft_slow_flag {
	KFT_SLOW_OFF,		/* tracing_on is 0 */
	KFT_SLOW_RESIZE,	/* the rings are being replaced and must not be touched */
	KFT_SLOW_STACK,		/* options/stack is 1 */
	KFT_SLOW_CALL_LIMIT,	/* max_calls is not 0 */
	KFT_SLOW_AFTER,		/* a trigger has fired, and its after= events are being counted */
	KFT_SLOW_FROZEN,	/* a trigger has stopped the recording */
	KFT_SLOW_COUNT,		/* options/count is 1; only a hint, as the site table decides */
	KFT_SLOW_SUSPENDED,	/* the kernel's clock is stopped for a suspend or hibernation */
	KFT_SLOW_FORCED,	/* options/fast_path is 0 */
	KFT_SLOW_CGROUP,	/* the tasks file has a rule about a cgroup */
	KFT_SLOW_PERF,		/* the filter has a +counter */
	KFT_SLOW_TASKS = 32,	/* the tasks file has rules; see kft_obstacles() */
};

#define KFT_PAUSED		(BIT(KFT_SLOW_OFF) | BIT(KFT_SLOW_FROZEN))
#define KFT_NOT_RECORDING	(KFT_PAUSED | BIT(KFT_SLOW_RESIZE) | BIT(KFT_SLOW_SUSPENDED))

struct kft_live {
	unsigned long slow_flags;
	u16 epoch;		/* for CLOCK records: see epoch.h */
	u16 max_depth;		/* max_graph_depth; 0 for no limit */
	bool had_extras;	/* a block may hold events of version 2 */
	u32 pause;		/* numbers the present or next pause; it is odd during a resume */
	u64 paused_ns;		/* when the present pause began, or 0 */
};

extern struct kft_live kft_live;

static __always_inline unsigned long kft_slow_flags(void)
{
	/* Pairs with the barrier before KFT_SLOW_RESIZE is cleared: the new ring is whole. */
	return smp_load_acquire(&kft_live.slow_flags);
}

/* Stops the recording for the reason @flag, one of KFT_PAUSED. It can run anywhere. */
static inline void kft_pause(enum kft_slow_flag flag)
{
	set_bit(flag, &kft_live.slow_flags);
	cmpxchg64(&kft_live.paused_ns, 0, ktime_get_mono_fast_ns());
}

/* Nonzero if any flag but KFT_SLOW_TASKS is set. It must be followed by a barrier(). */
static __always_inline u32 kft_obstacles(void)
{
	/* On x86 every load acquires, and a plain one can be part of another instruction. */
	return IS_ENABLED(CONFIG_X86_64) ? data_race(kft_live.slow_flags) : kft_slow_flags();
}

#endif /* KFT_RING_LIVE_H */
