/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A scope is a shadow stack of the traced calls that one task is inside at one interrupt
 * level. It gives a call its depth, and says whether the call is beneath a root. Scopes are
 * found by task and not by CPU, so they follow sleep and migration.
 *
 * A scope exists only while it holds a call. Only its own task changes it, at its own level
 * and with preemption off. The exceptions are kft_scopes_abandon() and kft_scopes_unhook().
 */
#ifndef KFT_PROBE_SCOPE_H
#define KFT_PROBE_SCOPE_H

#include "ring/cpu.h"
#include "taskmap.h"

/* The interrupt levels, as records and kft_state_level() number them. */
enum { KFT_LEVEL_TASK, KFT_LEVEL_SOFTIRQ, KFT_LEVEL_IRQ, KFT_LEVEL_NMI, KFT_LEVELS };

/* A call that has not been seen to return. */
struct kft_open_call {
	unsigned long caller;	/* its true return address */
	u32 frame_addr;		/* from kft_scope_frame_addr() */
	u32 hook;		/* the id of the hook that will see it return, or 0 */
};

struct kft_scope {
	unsigned long key;	/* from kft_scope_key(); 0 while the scope is free */
	u32 offset;		/* in kft_scopes.slots, in bytes */
	u32 number;		/* in kft_scopes.map */
	u32 depth;		/* how many calls are open; it can exceed the size of @calls */
	u32 root_depth;		/* the depth of the outermost open root; no root if >= @depth */
	u32 serial;		/* of the site table in which that function was a root */
	u32 limit_serial;	/* from kft_call_limit_take() for the outermost call, or 0 */
	unsigned long root_ip;	/* the site of that root */
	struct kft_open_call calls[KFT_SCOPE_FRAMES];
};

struct kft_scopes {
	struct kft_taskmap map;
	struct kft_scope *slots;
};

/* Allocated while the live site table needs scopes, or any return is hooked. */
extern struct kft_scopes kft_scopes;

/* How many calls had their return hooked, and were then never seen to return. */
extern atomic_long_t kft_returns_missed;

static __always_inline unsigned long kft_scope_key(const struct task_struct *task,
						   unsigned int level)
{
	return (unsigned long)task | level;
}

/* The low half of the call's frame address, with bit 0 set if it is not on the task's stack. */
static __always_inline u32 kft_scope_frame_addr(const struct kft_call *call)
{
	return (u32)kft_frame_addr(call) | (kft_on_task_stack(call->sp) ? 0 : 1);
}

/* Whether @open is hooked and higher on the stack than @frame_addr, and so surely still open. */
static __always_inline bool kft_open_call_encloses(const struct kft_open_call *open, u32 frame_addr)
{
	return READ_ONCE(open->hook) && (s32)(open->frame_addr - frame_addr) > 1;
}

static __always_inline struct kft_scope *kft_scope_at(u32 offset)
{
	return (void *)kft_scopes.slots + offset;
}

static __always_inline struct kft_scope *kft_scope_find(unsigned long key)
{
	int number = kft_taskmap_find(&kft_scopes.map, key);

	return number < 0 ? NULL : kft_scope_at(number * sizeof(struct kft_scope));
}

/* The current task's scope at level 0, or NULL. Each CPU caches the last one that it found. */
static __always_inline struct kft_scope *kft_scope_of_task(void)
{
	struct kft_scope *scope = raw_cpu_read(kft_cpus.scope);

	if (likely(READ_ONCE(scope->key) == kft_scope_key(current, KFT_LEVEL_TASK)))
		return scope;
	scope = kft_scope_find(kft_scope_key(current, KFT_LEVEL_TASK));
	if (unlikely(scope))
		raw_cpu_write(kft_cpus.scope, scope);
	return scope;
}

/* Returns a new, empty scope for @key, or NULL if the table has no room for it. */
static __always_inline struct kft_scope *kft_scope_open(unsigned long key)
{
	int number = kft_taskmap_add(&kft_scopes.map, key);
	struct kft_scope *scope;

	if (unlikely(number < 0))
		return NULL;
	scope = kft_scope_at(number * sizeof(*scope));
	WRITE_ONCE(scope->key, key);
	return scope;
}

/* Frees a scope whose @depth and @limit_serial are 0. */
static __always_inline void kft_scope_release(struct kft_scope *scope)
{
	WRITE_ONCE(scope->key, 0);
	kft_taskmap_remove(&kft_scopes.map, scope->number);
}

/* Drops the calls that ended before @call. Returns false, and frees @scope, if none is left. */
bool kft_scope_prune(struct kft_scope *scope, const struct kft_call *call);

/* Drops the calls from @depth on, and counts the hooked ones among them as missed returns. */
void kft_scope_close(struct kft_scope *scope, unsigned int depth);

/* Drops the hooked call at @depth, which has returned, and any calls still open beneath it. */
static __always_inline void kft_scope_return(struct kft_scope *scope, unsigned int level, u16 depth)
{
	/* If the call was wrongly pruned, the scope may be another task's by now. */
	if (unlikely(READ_ONCE(scope->key) != kft_scope_key(current, level)))
		return;
	if (likely(scope->depth == depth + 1 && (depth || !scope->limit_serial))) {
		WRITE_ONCE(scope->depth, depth);
		if (!depth)
			kft_scope_release(scope);
	} else if (scope->depth > depth) {
		if (depth < KFT_SCOPE_FRAMES)
			WRITE_ONCE(scope->calls[depth].hook, 0);
		kft_scope_close(scope, depth);
	}
}

/* The current task's scope at @level, without the calls that ended before @call; or NULL. */
static __always_inline struct kft_scope *kft_scope_of(const struct kft_call *call,
						      unsigned int level)
{
	struct kft_scope *scope = kft_scope_find(kft_scope_key(current, level));
	const struct kft_open_call *top;

	if (!scope)
		return NULL;
	top = &scope->calls[min_t(u32, scope->depth, KFT_SCOPE_FRAMES) - 1];
	if (likely(kft_open_call_encloses(top, kft_scope_frame_addr(call))))
		return scope;
	return kft_scope_prune(scope, call) ? scope : NULL;
}

/* Frees the scopes of a task that will never return from their calls. No return is missed. */
void kft_scopes_abandon(const struct task_struct *task);

/* The rest may sleep, and needs kft_config_lock. The table gets 2^@bits buckets. */
int kft_scopes_alloc(unsigned int bits);
void kft_scopes_free(void);

/* Forgets the hooks that have been detached. The ends of their open calls are then inferred. */
void kft_scopes_unhook(bool (*is_detached)(u32 hook, void *data), void *data);

#endif /* KFT_PROBE_SCOPE_H */
