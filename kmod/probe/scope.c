// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "base/headroom.h"
#include "call_limit.h"
#include "scope.h"

struct kft_scopes kft_scopes __read_mostly;
atomic_long_t kft_returns_missed;

static void release(struct kft_scope *scope)
{
	if (unlikely(scope->limit_serial))
		kft_call_limit_done(scope->limit_serial);
	scope->limit_serial = 0;
	kft_scope_release(scope);
}

void kft_scope_close(struct kft_scope *scope, unsigned int depth)
{
	unsigned int i;

	for (i = depth; i < min_t(u32, scope->depth, KFT_SCOPE_FRAMES); i++)
		if (READ_ONCE(scope->calls[i].hook))
			atomic_long_inc(&kft_returns_missed);
	WRITE_ONCE(scope->depth, depth);
	if (!depth)
		release(scope);
}

/* Whether @open must have ended, given that @call is being made now. */
static bool has_ended(const struct kft_open_call *open, const struct kft_call *call)
{
	s32 above = open->frame_addr - kft_scope_frame_addr(call);
	bool hooked = READ_ONCE(open->hook);

	/* The two are on different stacks, so only a return hook can tell that @open ends. */
	if (above % 2)
		return !hooked;
	/* A call that inherits a hooked return address is a tail call. */
	if (hooked)
		return above < 0 || (!above && !kft_is_trampoline(call->caller));
	return above <= 0 || above >= THREAD_SIZE ||
	       !kft_call_is_inside(call, kft_frame_addr(call) + above, open->caller);
}

bool kft_scope_prune(struct kft_scope *scope, const struct kft_call *call)
{
	unsigned int i = min_t(u32, scope->depth, KFT_SCOPE_FRAMES), depth = scope->depth;

	/*
	 * The stack of a call that has ended can still look intact. So the search goes on past
	 * a call that seems open, and stops only at one whose hook would have seen it return.
	 */
	while (i--) {
		if (has_ended(&scope->calls[i], call))
			depth = i;
		else if (READ_ONCE(scope->calls[i].hook))
			break;
	}
	if (depth != scope->depth)
		kft_scope_close(scope, depth);
	return depth;
}

void kft_scopes_abandon(const struct task_struct *task)
{
	unsigned int level;

	for (level = 0; level < KFT_LEVELS; level++) {
		struct kft_scope *scope = kft_scope_find(kft_scope_key(task, level));

		if (scope) {
			WRITE_ONCE(scope->depth, 0);
			release(scope);
		}
	}
}

void kft_scopes_unhook(bool (*is_detached)(u32 hook, void *data), void *data)
{
	unsigned int number, i;

	for (number = 0; kft_scopes.slots && number < kft_taskmap_size(&kft_scopes.map); number++) {
		struct kft_scope *scope = &kft_scopes.slots[number];

		for (i = 0; i < min_t(u32, READ_ONCE(scope->depth), KFT_SCOPE_FRAMES); i++) {
			u32 hook = READ_ONCE(scope->calls[i].hook);

			/* The task may be storing another call here, but not one of this hook. */
			if (hook && is_detached(hook, data) &&
			    cmpxchg(&scope->calls[i].hook, hook, 0) == hook)
				atomic_long_inc(&kft_returns_missed);
		}
	}
}

void kft_scopes_free(void)
{
	kft_taskmap_free(&kft_scopes.map);
	kvfree(kft_scopes.slots);
	kft_scopes = (struct kft_scopes){};
}

int kft_scopes_alloc(unsigned int bits)
{
	unsigned int i;

	if (!kft_has_headroom(BIT_ULL(bits) * KFT_BUCKET_WORDS * sizeof(*kft_scopes.slots)) ||
	    kft_taskmap_init(&kft_scopes.map, bits))
		return -ENOMEM;
	kft_scopes.slots = kvcalloc(kft_taskmap_size(&kft_scopes.map), sizeof(*kft_scopes.slots),
				    GFP_KERNEL);
	if (!kft_scopes.slots) {
		kft_scopes_free();
		return -ENOMEM;
	}
	for (i = 0; i < kft_taskmap_size(&kft_scopes.map); i++) {
		kft_scopes.slots[i].offset = i * sizeof(*kft_scopes.slots);
		kft_scopes.slots[i].number = i;
	}
	for_each_possible_cpu(i)
		per_cpu(kft_cpus, i).scope = kft_scopes.slots;
	return 0;
}
