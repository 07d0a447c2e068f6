// SPDX-License-Identifier: GPL-2.0
#include <linux/kdebug.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "headroom.h"
#include "quota.h"
#include "scope.h"
#include "tasks.h"
#include "tracepoints.h"

#define LEVELS		4
#define LEAST_BITS	10	/* 7,168 scopes in 8 MiB */
#define MOST_BITS	17	/* so that an offset fits 32 bits */

struct kft_scopes kft_scopes __read_mostly;
atomic_long_t kft_returns_missed;

static void release(struct kft_scope *scope)
{
	if (unlikely(scope->quota))
		kft_quota_done(scope->quota);
	scope->quota = 0;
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

static bool has_ended(const struct kft_open_call *open, const struct kft_call *call)
{
	s32 above = open->place - kft_open_place(call);
	bool hooked = READ_ONCE(open->hook);

	/* On another stack: only a hook can tell. */
	if (above % 2)
		return !hooked;
	/* A call that inherits a hooked return address is a tail call. */
	if (hooked)
		return above < 0 || (!above && !kft_is_trampoline(call->caller));
	return above <= 0 || above >= THREAD_SIZE ||
	       !kft_call_is_inside(call, kft_call_place(call) + above, open->caller);
}

bool kft_scope_prune(struct kft_scope *scope, const struct kft_call *call)
{
	unsigned int i = min_t(u32, scope->depth, KFT_SCOPE_FRAMES), depth = scope->depth;

	/* A dead stack can still look alive, so ask all the calls that no hook vouches for. */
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

/* The task left inside these calls, so their returns are not missed: there are none. */
static void abandon(void *unused, struct task_struct *task)
{
	unsigned int level;

	for (level = 0; level < LEVELS; level++) {
		struct kft_scope *scope = kft_scope_find(kft_scope_key(task, level));

		if (scope) {
			WRITE_ONCE(scope->depth, 0);
			release(scope);
		}
	}
}

/* x86-64 rewinds the stack of a task that oopses, so its way out is beneath none of its calls. */
static int on_die(struct notifier_block *block, unsigned long event, void *data)
{
	if (event == DIE_OOPS)
		abandon(NULL, current);
	return NOTIFY_DONE;
}

static struct notifier_block die_notifier = { .notifier_call = on_die, .priority = INT_MIN };

void kft_scopes_unhook(bool (*is_detached)(u32 hook, void *data), void *data)
{
	unsigned int number, i;

	for (number = 0; kft_scopes.slots && number < kft_taskmap_size(&kft_scopes.map); number++) {
		struct kft_scope *scope = &kft_scopes.slots[number];

		for (i = 0; i < min_t(u32, READ_ONCE(scope->depth), KFT_SCOPE_FRAMES); i++) {
			u32 hook = READ_ONCE(scope->calls[i].hook);

			/* The task may be reusing the frame, but never for this hook again. */
			if (hook && is_detached(hook, data) &&
			    cmpxchg(&scope->calls[i].hook, hook, 0) == hook)
				atomic_long_inc(&kft_returns_missed);
		}
	}
}

static void free_scopes(void)
{
	kft_taskmap_free(&kft_scopes.map);
	kvfree(kft_scopes.slots);
	kft_scopes = (struct kft_scopes){};
}

int kft_scopes_start(void)
{
	unsigned int bits = clamp(order_base_2(kft_thread_count()), LEAST_BITS, MOST_BITS), i;
	int err;

	if (kft_scopes.slots)
		return 0;
	if (!kft_has_headroom(BIT_ULL(bits) * KFT_BUCKET_WORDS * sizeof(*kft_scopes.slots)))
		return -ENOMEM;
	err = kft_taskmap_init(&kft_scopes.map, bits);
	kft_scopes.slots = kvcalloc(kft_taskmap_size(&kft_scopes.map), sizeof(*kft_scopes.slots),
				    GFP_KERNEL);
	if (!kft_scopes.slots)
		err = -ENOMEM;
	err = err ?: kft_tracepoint_attach("sched_process_free", abandon, NULL);
	if (err) {
		free_scopes();
		return err;
	}
	for (i = 0; i < kft_taskmap_size(&kft_scopes.map); i++) {
		kft_scopes.slots[i].offset = i * sizeof(*kft_scopes.slots);
		kft_scopes.slots[i].number = i;
	}
	for_each_possible_cpu(i)
		per_cpu(kft_cpus, i).scope = kft_scopes.slots;
	register_die_notifier(&die_notifier);
	return 0;
}

void kft_scopes_stop(void)
{
	if (!kft_scopes.slots)
		return;
	unregister_die_notifier(&die_notifier);
	kft_tracepoint_detach("sched_process_free", abandon, NULL);
	tracepoint_synchronize_unregister();
	free_scopes();
}
