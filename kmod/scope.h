/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The traced calls that each task is inside, at each interrupt level. This is
 * what gives a call its depth and says whether it is under a root. It goes with
 * the task, so it follows sleep and migration.
 *
 * A scope exists while it holds a call. Only its own task changes it, at its own
 * level, with preemption off; kft_scopes_unhook() is the one exception.
 */
#ifndef KFT_SCOPE_H
#define KFT_SCOPE_H

#include "cpu.h"
#include "taskmap.h"

struct kft_open_call {
	unsigned long caller;
	u32 place;	/* low bits; bit 0 is set off the task's stack */
	u32 hook;	/* the id of the hook that will see it return, or 0 */
};

struct kft_scope {
	unsigned long key;	/* 0 while it is free */
	u32 offset;		/* in the slots, in bytes */
	u32 number;		/* in the map */
	u32 depth;
	u32 root_depth;		/* of its outermost open root, if that is under @depth */
	u32 serial;		/* of the table in which that was a root */
	u32 quota;		/* the setting of max_calls that its first call counts in, or 0 */
	unsigned long root_ip;
	struct kft_open_call calls[KFT_SCOPE_FRAMES];
};

struct kft_scopes {
	struct kft_taskmap map;
	struct kft_scope *slots;
};

/* There while a table that needs it is published, or any return is hooked. */
extern struct kft_scopes kft_scopes;

/* Calls whose return was hooked and yet not seen. */
extern atomic_long_t kft_returns_missed;

static __always_inline unsigned long kft_scope_key(const struct task_struct *task,
						   unsigned int level)
{
	return (unsigned long)task | level;
}

static __always_inline u32 kft_open_place(const struct kft_call *call)
{
	return (u32)kft_call_place(call) | (kft_on_task_stack(call->sp) ? 0 : 1);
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

/* The running task's scope at level 0, which becomes the CPU's; or NULL. */
static __always_inline struct kft_scope *kft_scope_of_task(void)
{
	struct kft_scope *scope = raw_cpu_read(kft_cpus.scope);

	if (likely(READ_ONCE(scope->key) == kft_scope_key(current, 0)))
		return scope;
	scope = kft_scope_find(kft_scope_key(current, 0));
	if (unlikely(scope))
		raw_cpu_write(kft_cpus.scope, scope);
	return scope;
}

/* An empty scope with no quota, or NULL if there is no room. */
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

/* For an empty scope with no quota. */
static __always_inline void kft_scope_release(struct kft_scope *scope)
{
	WRITE_ONCE(scope->key, 0);
	kft_taskmap_remove(&kft_scopes.map, scope->number);
}

/* Drops the calls that have ended before @call, and the scope if that is all of them. */
bool kft_scope_prune(struct kft_scope *scope, const struct kft_call *call);

/* Ends the calls from @depth on. */
void kft_scope_close(struct kft_scope *scope, unsigned int depth);

/* The hooked call at @depth has returned. */
static __always_inline void kft_scope_return(struct kft_scope *scope, unsigned int level, u16 depth)
{
	/* If this call was ever taken for ended, the scope may be another task's by now. */
	if (unlikely(READ_ONCE(scope->key) != kft_scope_key(current, level)))
		return;
	if (likely(scope->depth == depth + 1 && (depth || !scope->quota))) {
		WRITE_ONCE(scope->depth, depth);
		if (!depth)
			kft_scope_release(scope);
	} else if (scope->depth > depth) {
		if (depth < KFT_SCOPE_FRAMES)
			WRITE_ONCE(scope->calls[depth].hook, 0);
		kft_scope_close(scope, depth);
	}
}

/* The scope of the current task that @call is made in, or NULL. */
static __always_inline struct kft_scope *kft_scope_of(const struct kft_call *call,
						      unsigned int level)
{
	struct kft_scope *scope = kft_scope_find(kft_scope_key(current, level));
	const struct kft_open_call *top;

	if (!scope)
		return NULL;
	top = &scope->calls[min_t(u32, scope->depth, KFT_SCOPE_FRAMES) - 1];
	if (likely(READ_ONCE(top->hook) && (s32)(top->place - kft_open_place(call)) > 1))
		return scope;
	return kft_scope_prune(scope, call) ? scope : NULL;
}

/* The rest needs kft_config_lock. Both of these may be repeated. */
int kft_scopes_start(void);
void kft_scopes_stop(void);

/* After hooks are detached: the calls that waited for them must end by inference. */
void kft_scopes_unhook(bool (*is_detached)(u32 hook, void *data), void *data);

#endif /* KFT_SCOPE_H */
