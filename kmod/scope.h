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

/* Deeper calls are counted, but those without a return hook are not nested further. */
#define KFT_SCOPE_FRAMES	63

struct kft_open_call {
	unsigned long caller;
	u32 place;	/* low bits; bit 0 is set off the task's stack */
	u32 hook;	/* the id of the hook that will see it return, or 0 */
};

struct kft_scope {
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

/* Drops the calls that have ended before @call, and the scope if that is all of them. */
bool kft_scope_prune(int number, const struct kft_call *call);

/* Ends the calls from @depth on. */
void kft_scope_close(int number, unsigned int depth);

/* The scope of the current task that @call is made in, or -1. */
static __always_inline int kft_scope_of(const struct kft_call *call, unsigned int level)
{
	int number = kft_taskmap_find(&kft_scopes.map, kft_scope_key(current, level));
	const struct kft_open_call *top;
	const struct kft_scope *scope;

	if (number < 0)
		return number;
	scope = &kft_scopes.slots[number];
	top = &scope->calls[min_t(u32, scope->depth, KFT_SCOPE_FRAMES) - 1];
	if (likely(READ_ONCE(top->hook) && (s32)(top->place - kft_open_place(call)) > 1))
		return number;
	return kft_scope_prune(number, call) ? number : -1;
}

/* The rest needs kft_config_lock. Both of these may be repeated. */
int kft_scopes_start(void);
void kft_scopes_stop(void);

/* After hooks are detached: the calls that waited for them must end by inference. */
void kft_scopes_unhook(bool (*is_detached)(u32 hook, void *data), void *data);

#endif /* KFT_SCOPE_H */
