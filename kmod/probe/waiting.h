/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of objects that a request has queued and that have not run yet. Any context may use
 * it, with preemption off. It exists while the live site table has a @follow_serial.
 */
#ifndef KFT_PROBE_WAITING_H
#define KFT_PROBE_WAITING_H

#include <linux/hash.h>
#include <linux/jump_label.h>

#define KFT_WAITING_MAX		8192
#define KFT_WAITING_SET_BITS	11

/* An object, as the place that queues it and the place that runs it both name it. */
struct kft_waiter {
	u64 key;
	/*
	 * Says what sort of key it is. That is the KFT_VIA_* if a tracepoint shows the run, the
	 * callback's address if only its own site does, and otherwise kft_link.channel.
	 */
	unsigned long channel;

	/* The rest is not needed to find it. */
	u64 id;
	u64 ticks;			/* when it was queued */
	unsigned long func;		/* its callback, or 0 */
	const struct kft_link *link;	/* NULL for the kernel's own mechanisms */
	u8 via;
	bool by_callback;		/* only the site of @func will show its run */
};

/* The channel of a cross-CPU call of @func on @cpu, where no tracepoint shows it. */
static inline unsigned long kft_call_channel(unsigned long func, unsigned int cpu)
{
	return func ^ (cpu + 1UL) << 48;
}

struct kft_handoff_stats {
	atomic_t waiting, running;
	atomic_long_t overflowed, untraced;
};

extern struct kft_handoff_stats kft_handoff_stats;

/* On while the table exists. */
DECLARE_STATIC_KEY_FALSE(kft_following);

/* For each set of the table, a bit for each slot that is in use. */
extern unsigned long kft_waiting_used[1 << KFT_WAITING_SET_BITS];

static __always_inline u32 kft_waiting_set(u64 key)
{
	return hash_32(key, KFT_WAITING_SET_BITS);
}

/* False means that nothing with this key is waiting. This needs no table. */
static __always_inline bool kft_may_be_waiting(const void *key)
{
	/* The kernel's own locks order this after the queueing, and a plain load is shorter. */
	return unlikely(data_race(kft_waiting_used[kft_waiting_set((unsigned long)key)]));
}

/* Gives @waiter its id, and adds a copy. Returns false if there is no room. */
bool kft_waiting_add(struct kft_waiter *waiter);

enum kft_waiting_action {
	KFT_PEEK,
	KFT_TAKE,	/* remove it, as it is about to run */
	KFT_REMOVE,	/* remove it, as it will not run */
	/* It will not run unless it is already about to. Only KFT_TAKE finds it after this. */
	KFT_WITHDRAW,
	KFT_PURGE,	/* remove it if it has been withdrawn */
};

/*
 * Looks for the key and channel of @waiter, and if that succeeds fills in the rest. An object can
 * be queued again just before it starts to run. KFT_TAKE then finds the older of the two, and any
 * other action the newer.
 */
bool kft_waiting_find(struct kft_waiter *waiter, enum kft_waiting_action action);

/* The rest need kft_config_lock. */
int kft_waiting_alloc(void);
void kft_waiting_free(void);

/* Removes each waiter for which @keep is NULL or false, and returns their number. */
long kft_waiting_sift(bool (*keep)(const struct kft_waiter *waiter, void *data), void *data);

#endif /* KFT_PROBE_WAITING_H */
