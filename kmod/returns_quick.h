/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The quick way for a call in a graph, and for its return: in a task with
 * interrupts on, and so at level 0, with no setting but the number of arguments.
 * Whatever it declines, calls.c does in full; it must record just what that would.
 *
 * It is compiled into the backend. The functions that return an int give the
 * kernel's answer: 0 to have the return hooked.
 */
#ifndef KFT_RETURNS_QUICK_H
#define KFT_RETURNS_QUICK_H

#include "capture.h"
#include "filtered.h"
#include "scope.h"
#include "tasks.h"

#define KFT_STATE_NOT_QUICK	(KFT_STATE_INTERRUPT | KFT_STATE_IRQS_OFF)

/* With a quota, the EXIT must be committed before the call counts as done. */
#define DETOURS_OF_RETURNS	(KFT_NOT_RECORDING | BIT(KFT_DETOUR_AFTER) | BIT(KFT_DETOUR_QUOTA))

/* The backend defines these. @regs is what the kernel gave its handler. */
static __always_inline struct kft_call backend_call(void *regs, unsigned long caller);
static __always_inline bool backend_has_missed(const struct kft_hook *hook);

static noinline int call_slowly(struct kft_hook *hook, unsigned long ip, unsigned long caller,
				void *regs, struct kft_return *pending, u32 state)
{
	struct kft_call call = backend_call(regs, caller);

	return !kft_hooked_call_slowly(hook, ip, &call, state, pending);
}

static noinline int turn_task_away(const struct kft_hook *hook, unsigned long ip)
{
	kft_filtered_task(hook, ip);
	return 1;
}

static noinline int start_over(struct kft_hook *hook, const struct kft_site *site,
			       unsigned long caller, void *regs, struct kft_return *pending,
			       u32 state)
{
	kft_ring_leave(&kft_this_cpu()->ring, 0);
	return call_slowly(hook, kft_site_ip(site), caller, regs, pending, state);
}

/* For the outermost writer, which it then ceases to be. Returns false if it has done nothing. */
static __always_inline bool push_call(struct kft_cpu *cpu, struct kft_scope *scope, u32 depth,
				      u32 flags, struct kft_hook *hook, const struct kft_site *site,
				      const struct kft_call *call, struct kft_return *pending,
				      u32 state)
{
	u32 nesting = (KFT_CALL_RETURNS | flags) << 16 | depth, stamp;
	unsigned long nr_args = READ_ONCE(site->nr_args);
	struct kft_slot slot;

	if (unlikely(!kft_reserve_marks(cpu, (KFT_CALL_SIZE + 8 * nr_args) << KFT_MARK_EVENT_BITS,
					&slot)))
		return false;
	stamp = kft_stamp(slot.ticks, kft_call_place(call));
	pending->hook = hook;
	pending->ticks = slot.ticks;
	pending->position = stamp & KFT_POSITION_MASK;
	pending->func = site->func;
	pending->nesting = nesting;
	pending->scope = scope->offset;
	pending->way = KFT_RETURN_QUICK;

	scope->calls[depth].caller = call->caller;
	scope->calls[depth].place = kft_call_place(call);
	WRITE_ONCE(scope->calls[depth].hook, site->hook);
	WRITE_ONCE(scope->depth, depth + 1);

	slot.words[0] = kft_first_word(KFT_REC_CALL, KFT_CALL_SIZE, 0) + (nr_args << 9) +
			(state << 16);
	slot.words[1] = stamp;
	slot.words[2] = site->func - KFT_TEXT_BASE;
	slot.words[3] = call->caller - KFT_TEXT_BASE;
	slot.words[4] = nesting;
	kft_put_args(slot.words + 5, call, nr_args);
	kft_ring_leave_at(&cpu->ring, slot.end);
	return true;
}

/* Whether @call is made by the innermost open call of @scope, and may be recorded beneath it. */
static __always_inline bool simply_nests(const struct kft_sites *sites,
					 const struct kft_scope *scope,
					 const struct kft_call *call)
{
	const struct kft_open_call *top;

	if (scope->key != kft_scope_key(current, 0) || scope->serial != sites->serial ||
	    scope->depth >= kft_live.quick_depth || scope->root_depth >= scope->depth)
		return false;
	/* Only now: a scope can be deeper than its array. */
	top = &scope->calls[scope->depth] - 1;
	return READ_ONCE(top->hook) && (s32)(top->place - (u32)kft_call_place(call)) > 1;
}

/* With preemption off, for a task that is traced. @state is the traced code's. */
static __always_inline int route_call(struct kft_hook *hook, unsigned long ip, unsigned long caller,
				      void *regs, struct kft_return *pending, u32 state)
{
	const struct kft_sites *sites = kft_sites_live();
	const struct kft_site *site = kft_site_probe(sites, ip);
	struct kft_scope *scope;
	struct kft_call call;
	struct kft_cpu *cpu;

	if (unlikely(!(site->flags & KFT_SITE_SIMPLE)))
		return call_slowly(hook, ip, caller, regs, pending, state);
	scope = kft_scope_of_task();
	if (!scope && site->flags & KFT_SITE_INNER) {
		if (site->hook == hook->id)
			kft_filtered_count(sites, site, KFT_BY_ROOTS);
		return 1;
	}
	cpu = kft_this_cpu();
	call = backend_call(regs, caller);
	if (unlikely(site->hook != hook->id || cpu->ring.nest || !kft_is_plain_caller(caller) ||
		     backend_has_missed(hook) || !kft_return_has_room()))
		return call_slowly(hook, kft_site_ip(site), caller, regs, pending, state);

	/* Until now, interrupt entry code could pass for the task, so check the scope again. */
	kft_enter_outermost(cpu);
	if (scope) {
		if (likely(simply_nests(sites, scope, &call) &&
			   push_call(cpu, scope, scope->depth, 0, hook, site, &call, pending,
				     state)))
			return 0;
		return start_over(hook, site, caller, regs, pending, state);
	}
	scope = kft_scope_find(kft_scope_key(current, 0)) ? NULL :
		kft_scope_open(kft_scope_key(current, 0));
	if (likely(scope)) {
		cpu->scope = scope;
		scope->root_depth = 0;
		scope->root_ip = site->ip;
		scope->serial = sites->serial;
		if (likely(sites->rooted ?
			   push_call(cpu, scope, 0, KFT_CALL_ROOT, hook, site, &call, pending,
				     state | KFT_STATE_OUTERMOST) :
			   push_call(cpu, scope, 0, 0, hook, site, &call, pending, state)))
			return 0;
		kft_scope_release(scope);
	}
	return start_over(hook, site, caller, regs, pending, state);
}

static noinline int call_in_any_state(struct kft_hook *hook, unsigned long ip, unsigned long caller,
				      void *regs, struct kft_return *pending, u32 state)
{
	unsigned long detours = kft_detours();

	if (state & KFT_STATE_NOT_QUICK || detours & ~BIT(KFT_DETOUR_TASKS))
		return call_slowly(hook, ip, caller, regs, pending, state);
	if (!kft_task_is_traced(detours))
		return turn_task_away(hook, ip);
	return route_call(hook, ip, caller, regs, pending, state);
}

/* For a call whose state is 0; any other goes to call_in_any_state(). */
static __always_inline int call_in_plain_state(struct kft_hook *hook, unsigned long ip,
					       unsigned long caller, void *regs,
					       struct kft_return *pending)
{
	if (unlikely(kft_detours()))
		return call_in_any_state(hook, ip, caller, regs, pending, 0);
	return route_call(hook, ip, caller, regs, pending, 0);
}

static noinline void start_return_over(const struct kft_return *pending, const unsigned long *regs,
				       u16 state)
{
	kft_ring_leave(&kft_this_cpu()->ring, 0);
	kft_hooked_return_slowly(pending, regs, state);
}

/* As kft_hooked_return_slowly(). */
static __always_inline void hooked_return(const struct kft_return *pending,
					  const unsigned long *regs, u16 state)
{
	struct kft_cpu *cpu = kft_this_cpu();
	struct kft_slot slot;

	if (unlikely(state & KFT_STATE_NOT_QUICK || pending->way != KFT_RETURN_QUICK ||
		     kft_detours() & DETOURS_OF_RETURNS || cpu->ring.nest ||
		     backend_has_missed(pending->hook)))
		return kft_hooked_return_slowly(pending, regs, state);
	kft_enter_outermost(cpu);
	if (unlikely(!kft_reserve_near(cpu, KFT_EXIT_SIZE, &slot)))
		return start_return_over(pending, regs, state);
	kft_put_exit(&slot, KFT_EXIT_SIZE, true, state, pending, regs);
	kft_scope_return(kft_scope_at(pending->scope), 0, pending->nesting);
	kft_ring_leave_at(&cpu->ring, slot.end);
}

#endif /* KFT_RETURNS_QUICK_H */
