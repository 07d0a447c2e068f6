// SPDX-License-Identifier: GPL-2.0
#include "call_limit.h"
#include "scope.h"

atomic_long_t kft_returns_missed;

#define for_each_open_call(open, scope, from) for (open = from; open != (scope)->calls; open--)

void kft_scope_init(struct kft_scope *scope, unsigned int level)
{
	unsigned int depth;

	scope->top = scope->calls;
	scope->last = scope->calls;
	scope->level = level;
	scope->nest = kft_nest_at_level(level);
	scope->calls[0] = (struct kft_open_call){
		.frame = -sizeof(long),
		.entry.nesting = (level << KFT_CALL_LEVEL_SHIFT | KFT_CALL_RETURNS) << 16,
		.room = level ? KFT_IRQ_ALLOWANCE : KFT_TASK_ALLOWANCE,
	};
	for (depth = 0; depth < KFT_SCOPE_FRAMES; depth++)
		scope->calls[1 + depth].entry.nesting = scope->calls[0].entry.nesting + depth;
}

static bool is_root(const struct kft_sites *sites, const struct kft_open_call *open)
{
	unsigned long func = KFT_TEXT_BASE + (s32)open->entry.func;
	const struct kft_site *site = kft_site_of_func(sites, func);

	return site && site->flags & KFT_SITE_ROOT;
}

void kft_scope_adopt(struct kft_scope *scope, const struct kft_sites *sites)
{
	struct kft_open_call *outermost = &scope->calls[1];

	scope->serial = sites->serial;
	/* No call lies below a frame at 0, so the fast paths leave an outermost one alone. */
	if (sites->ustack_size && scope->level == KFT_LEVEL_TASK)
		scope->calls[0].frame = 0;
	else if (!scope->calls[0].frame)
		scope->calls[0].frame = scope->floor - KFT_STACK_RESERVE + THREAD_SIZE;
	if (scope->follow_serial != sites->follow_serial)
		WRITE_ONCE(scope->nr_runs, 0);
	if (!sites->rooted)
		scope->root_depth = 0;
	else if (scope->root_depth >= scope->top - scope->calls ||
		 !is_root(sites, &outermost[scope->root_depth]))
		scope->root_depth = U32_MAX;

	/* The fast path sets KFT_CALL_ROOT there, and relies on this to clear it. */
	if (!kft_scope_is_empty(scope) && kft_open_hook(outermost) == KFT_HOOK_FAST) {
		outermost->call_flags = outermost->entry.nesting >> 16;
		outermost->flags = KFT_RETURN_WANTS_EXIT;
		outermost->frame -= KFT_HOOK_STUB;
	}
	outermost->entry.nesting = scope->calls[0].entry.nesting;
}

static void set_depth(struct kft_scope *scope, unsigned int depth)
{
	unsigned int kept = min_t(unsigned int, depth, KFT_SCOPE_FRAMES);

	scope->beyond = depth - kept;
	WRITE_ONCE(scope->top, scope->calls + kept);
	if (unlikely(scope->limit_serial) && !depth) {
		kft_call_limit_done(scope->limit_serial);
		scope->limit_serial = 0;
	}
}

/* Counts the hooked calls from @depth on. */
static void count_missed(const struct kft_scope *scope, unsigned int depth)
{
	const struct kft_open_call *open;
	long missed = scope->beyond;

	if (depth >= KFT_SCOPE_FRAMES)
		missed -= depth - KFT_SCOPE_FRAMES;
	else
		for (open = scope->top; open > &scope->calls[depth]; open--)
			missed += kft_open_hook(open) != KFT_HOOK_NONE;
	if (missed > 0)
		atomic_long_add(missed, &kft_returns_missed);
}

void kft_scope_close(struct kft_scope *scope, unsigned int depth)
{
	count_missed(scope, depth);
	set_depth(scope, depth);
	while (kft_scope_run_ends_at(scope, depth))
		kft_scope_pop_run(scope);
}

void kft_scope_return(struct kft_scope *scope, unsigned int depth)
{
	if (unlikely(kft_scope_depth(scope) != depth + 1)) {
		/* The call was wrongly pruned. */
		if (kft_scope_depth(scope) <= depth)
			return;
		count_missed(scope, depth + 1);
	}
	set_depth(scope, depth);
}

void kft_scope_mark_paused(struct kft_scope *scope, unsigned int depth)
{
	u32 pause = smp_load_acquire(&kft_live.pause);	/* E in open_calls.h */
	struct kft_open_call *open;

	if (!(kft_slow_flags() & KFT_PAUSED))
		return;
	kft_name_current(&scope->paused_task);
	for (open = scope->top; open - scope->calls > depth; open--)
		smp_store_release(&open->pause, pause);	/* C in open_calls.h */
	smp_wmb();	/* a reader that sees the calls dropped must see the marks */
}

void kft_scope_abandon(struct kft_scope *scope)
{
	set_depth(scope, 0);
	while (scope->nr_runs)
		kft_scope_pop_run(scope);
}

/* Whether @open must have ended, given that @call is being made now. */
static bool has_ended(const struct kft_open_call *open, const struct kft_call *call, bool is_tail)
{
	unsigned long frame_addr = kft_open_frame_addr(open);
	long above = frame_addr - kft_frame_addr(call);
	bool hooked = kft_open_hook(open) != KFT_HOOK_NONE;

	if (likely(hooked && above > 0))
		return false;
	/* The two are on different stacks, so only a return hook can tell that @open ends. */
	if (kft_on_task_stack(frame_addr) != kft_on_task_stack(kft_frame_addr(call)))
		return !hooked;
	if (hooked)
		return above || !is_tail;
	return above <= 0 || above >= THREAD_SIZE ||
	       !kft_call_is_inside(call, frame_addr, open->entry.caller);
}

void kft_scope_prune(struct kft_scope *scope, const struct kft_call *call, bool is_tail)
{
	const struct kft_open_call *open, *ended = NULL;

	/*
	 * The stack of a call that has ended can still look intact. So the search goes on past
	 * a call that seems open, and stops only at one whose hook would have seen it return.
	 */
	for_each_open_call(open, scope, scope->top) {
		if (has_ended(open, call, is_tail))
			ended = open;
		else if (kft_open_hook(open) != KFT_HOOK_NONE)
			break;
	}
	if (ended)
		kft_scope_close(scope, ended - scope->calls - 1);
}

/* Only the stack tells whether a call without a return hook is still open. */
static bool seems_open(const struct kft_open_call *open, const struct kft_call *call)
{
	unsigned long frame_addr = kft_open_frame_addr(open);

	return frame_addr - call->sp < THREAD_SIZE &&
	       kft_on_task_stack(frame_addr) == kft_on_task_stack(call->sp) &&
	       kft_call_is_inside(call, frame_addr, open->entry.caller);
}

unsigned int kft_scope_open_depth(const struct kft_scope *scope, const struct kft_call *call)
{
	const struct kft_open_call *open, *ended = NULL;

	if (scope->beyond)
		return kft_scope_depth(scope);
	for (open = READ_ONCE(scope->top);
	     open != scope->calls && kft_open_hook(open) == KFT_HOOK_NONE; open--)
		if (!call || !seems_open(open, call))
			ended = open;
	return ended ? ended - scope->calls - 1 : kft_scope_depth(scope);
}

struct kft_open_call *kft_scope_find_wrapped(struct kft_scope *scope, unsigned long frame_addr)
{
	struct kft_open_call *open;

	for_each_open_call(open, scope, READ_ONCE(scope->top))
		if (frame_addr - open->frame <= KFT_HOOK_STUB)
			return open;
	return NULL;
}

unsigned int kft_scope_stub_frames(const struct kft_scope *scope)
{
	const struct kft_open_call *open;
	unsigned int count = 0;

	for_each_open_call(open, scope, scope->top)
		count += kft_open_hook(open) == KFT_HOOK_FAST ||
			 (kft_open_hook(open) == KFT_HOOK_STUB &&
			  !(open->flags & KFT_RETURN_SHARED));
	return count;
}

unsigned int kft_scope_fetches(const struct kft_scope *scope, const struct kft_open_call *from)
{
	const struct kft_open_call *open;
	unsigned int count = 0;

	for_each_open_call(open, scope, from)
		count += kft_open_hook(open) == KFT_HOOK_STUB && open->flags & KFT_RETURN_FETCHES;
	return count;
}
