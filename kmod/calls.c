// SPDX-License-Identifier: GPL-2.0
#include "calls.h"
#include "capture.h"
#include "counts.h"
#include "filtered.h"
#include "freeze.h"
#include "quota.h"
#include "scope.h"
#include "suspend.h"
#include "tasks.h"

#define LEVEL_IRQ	2
#define LEVEL_NMI	3

struct kft_quota kft_quota;

/* One call, on its way to being recorded or not. */
struct visit {
	struct kft_writer writer;
	const struct kft_sites *sites;
	const struct kft_site *site;
	struct kft_call *call;
	struct kft_return *pending;	/* NULL if the return cannot be hooked */
	unsigned long detours;
};

/*
 * An interrupt's first and last functions run outside the count that says so.
 * They are known by name or caller, by their stack, or by having interrupted us.
 */
static __always_inline unsigned int level_of(const struct visit *visit)
{
	u16 state = visit->writer.state;
	unsigned int level = 0;

	if (unlikely(state & KFT_STATE_INTERRUPT))
		level = kft_state_level(state);
	else if (unlikely(!kft_on_task_stack(visit->call->sp) ||
			  (KFT_IRQS_END_ON_TASK_STACK && state & KFT_STATE_IRQS_OFF &&
			   kft_call_is_in_irq_exit(visit->writer.cpu, visit->call,
						   visit->sites->irq_exits,
						   &kft_scratch(&visit->writer)->stack))))
		level = LEVEL_IRQ;
	if (unlikely(visit->site->flags & KFT_SITE_IRQ_EDGE || (visit->writer.nest && !level) ||
		     READ_ONCE(visit->writer.cpu->levels) & BIT(level)))
		level = max_t(unsigned int, level, LEVEL_IRQ);
	return level;
}

/* Keeps whoever interrupts us out of this level's scope. Returns the value to put back. */
static __always_inline u8 hold_level(struct kft_cpu *cpu, unsigned int level)
{
	u8 levels = READ_ONCE(cpu->levels);

	WRITE_ONCE(cpu->levels, levels | BIT(level));
	barrier();
	return levels;
}

static __always_inline void release_level(struct kft_cpu *cpu, u8 levels)
{
	barrier();
	WRITE_ONCE(cpu->levels, levels);
}

static __always_inline void turn_away(const struct visit *visit, enum kft_filtered_by reason)
{
	kft_filtered_count(visit->sites, visit->site, reason);
}

/* Decides the site's condition, if it has one. */
static __always_inline bool is_chosen(struct visit *visit)
{
	const struct kft_recipe *recipe = visit->site->recipe;
	int holds;

	if (likely(!recipe || !recipe->settings.nr_tests))
		return true;
	visit->writer.state |= KFT_STATE_CHOSEN;
	holds = kft_capture_condition(&visit->writer, &recipe->settings, visit->call);
	if (!holds)
		turn_away(visit, KFT_BY_CONDITION);
	return holds > 0;
}

/* As kft_capture_entry(), unless calls are only counted. */
static __always_inline bool take_entry(const struct visit *visit, u32 nesting, u64 *ticks)
{
	if (likely(!visit->sites->counts))
		return kft_capture_entry(&visit->writer, visit->site, visit->call, nesting, ticks);
	kft_count(visit->sites, visit->site);
	kft_freeze_note_event();
	*ticks = visit->site->flags & KFT_SITE_RETURN_TRIGGER ?
		 kft_checked_ticks(visit->writer.cpu) : 0;
	return true;
}

/* Right after the call's entry is recorded. */
static noinline void check_triggers(const struct visit *visit)
{
	struct kft_writer writer = visit->writer;

	writer.state &= ~(KFT_STATE_CHOSEN | KFT_STATE_OUTERMOST);
	kft_site_triggers(&writer, visit->sites, visit->site, visit->call, -1);
}

/* Returns the new scope of an outermost call, or NULL if it is not to be recorded. */
static __always_inline struct kft_scope *open_scope(const struct visit *visit, unsigned int level)
{
	struct kft_scope *scope;
	u32 quota = 0;

	if (unlikely(visit->detours & BIT(KFT_DETOUR_QUOTA))) {
		quota = kft_quota_take();
		if (!quota) {
			turn_away(visit, KFT_BY_MAX_CALLS);
			return NULL;
		}
	}
	scope = kft_scope_open(kft_scope_key(current, level));
	if (unlikely(!scope))
		kft_lose(visit->writer.cpu, KFT_LOST_SCOPE, 1);
	else if (visit->pending)
		scope->quota = quota;
	if (unlikely(quota) && (!scope || !visit->pending))
		kft_quota_done(quota);
	return scope;
}

/* The rules may have changed since the scope was opened. */
static __always_inline bool is_under_root(const struct kft_sites *sites, struct kft_scope *scope)
{
	if (unlikely(scope->serial != sites->serial)) {
		scope->serial = sites->serial;
		if (!sites->rooted)
			scope->root_depth = 0;
		else if (!(kft_site_probe(sites, scope->root_ip)->flags & KFT_SITE_ROOT))
			scope->root_depth = U32_MAX;
	}
	return scope->root_depth < scope->depth;
}

/* A tail call has its parent's return address, which a hook has replaced. */
static __always_inline u16 follow_tail_call(const struct kft_scope *scope, struct kft_call *call)
{
	const struct kft_open_call *top;

	if (likely(!kft_is_trampoline(call->caller)) || !scope->depth ||
	    scope->depth > KFT_SCOPE_FRAMES)
		return 0;
	top = &scope->calls[scope->depth - 1];
	if (top->place != kft_open_place(call))
		return 0;
	call->caller = top->caller;
	return KFT_CALL_TAIL;
}

/* @first: the call is not inside any other that is being recorded. */
static __always_inline bool record_in_scope(const struct visit *visit, struct kft_scope *scope,
					    unsigned int level, bool first)
{
	struct kft_return *pending = visit->pending;
	struct kft_call *call = visit->call;
	u32 depth = scope->depth, nesting;
	u64 ticks;

	nesting = follow_tail_call(scope, call) | level << KFT_CALL_LEVEL_SHIFT |
		  (pending ? KFT_CALL_RETURNS : KFT_CALL_INFERRED) |
		  (first && visit->sites->rooted ? KFT_CALL_ROOT : 0);
	nesting = nesting << 16 | depth;
	if (unlikely(!take_entry(visit, visit->sites->graph ? nesting : KFT_FLAT, &ticks))) {
		if (!depth)
			kft_scope_close(scope, 0);
		return false;
	}
	if (unlikely(visit->site->flags & KFT_SITE_TRIGGER))
		check_triggers(visit);
	/* Without the graph, only the root matters, and returns that may fire a trigger. */
	if (!first && (!(visit->sites->graph || visit->site->flags & KFT_SITE_RETURN_TRIGGER) ||
		       (!pending && depth >= KFT_SCOPE_FRAMES)))
		return false;
	if (first) {
		scope->root_depth = depth;
		scope->root_ip = visit->site->ip;
		scope->serial = visit->sites->serial;
	}

	if (likely(depth < KFT_SCOPE_FRAMES)) {
		scope->calls[depth].caller = call->caller;
		scope->calls[depth].place = kft_open_place(call);
		WRITE_ONCE(scope->calls[depth].hook, pending ? visit->site->hook : 0);
	}
	WRITE_ONCE(scope->depth, depth + 1);
	if (!pending)
		return false;
	pending->func = visit->site->func;
	pending->ticks = ticks;
	pending->nesting = nesting;
	pending->position = kft_position(kft_call_place(call));
	pending->scope = scope->offset;
	pending->way = !visit->sites->graph ? 0 :
		       !level && kft_is_near(pending->func) ?
		       KFT_RETURN_QUICK : KFT_RETURN_RECORDED;
	if (unlikely(kft_site_fetches_at_return(visit->site))) {
		pending->way = (pending->way & KFT_RETURN_RECORDED) | KFT_RETURN_FETCHES;
		pending->recipe = visit->site->recipe;
		pending->site_offset = visit->site->ip - visit->site->func;
		pending->sp = call->sp;
		pending->fp = call->fp;
		pending->caller = call->caller;
		if (pending->recipe)
			kft_fetch_save(&visit->writer, &pending->recipe->settings, call,
				       &pending->saved);
	}
	return true;
}

/*
 * The kernel pops a task's hooked returns in order, so one that never comes would send
 * the next astray. An offline CPU's idle task starts afresh and leaves its calls behind.
 * An NMI can arrive while the kernel is changing that list.
 */
static __always_inline bool may_hook_return(unsigned int level)
{
	return level != LEVEL_NMI && kft_return_has_room() && !kft_graph_is_paused() &&
	       (!is_idle_task(current) || cpu_online(raw_smp_processor_id()));
}

static __always_inline bool scoped_call(struct visit *visit)
{
	unsigned int level = level_of(visit), limit = READ_ONCE(kft_live.max_depth);
	struct kft_cpu *cpu = visit->writer.cpu;
	bool wanted = false, first;
	struct kft_scope *scope;
	u8 levels;

	if (unlikely(READ_ONCE(cpu->levels) & BIT(level))) {
		kft_lose(cpu, KFT_LOST_NESTED, 1);
		return false;
	}
	if (unlikely(!may_hook_return(level)))
		visit->pending = NULL;

	levels = hold_level(cpu, level);
	scope = kft_scope_of(visit->call, level);
	first = !scope || !is_under_root(visit->sites, scope);
	if (first ? visit->sites->rooted && !(visit->site->flags & KFT_SITE_ROOT) :
	    unlikely(limit) && scope->depth >= limit && visit->sites->graph) {
		turn_away(visit, first ? KFT_BY_ROOTS : KFT_BY_MAX_DEPTH);
		scope = NULL;
	} else if (!is_chosen(visit)) {
		scope = NULL;
	} else if (!scope) {
		scope = open_scope(visit, level);
	}
	/* No event is recorded under a root that was not chosen, so this one is as good as sure. */
	if (first && visit->sites->rooted)
		visit->writer.state = (visit->writer.state & ~KFT_STATE_CHOSEN) |
				      KFT_STATE_OUTERMOST;
	if (scope)
		wanted = record_in_scope(visit, scope, level, first);
	release_level(cpu, levels);
	return wanted;
}

static __always_inline void flat_call(const struct visit *visit)
{
	bool counted = visit->detours & BIT(KFT_DETOUR_QUOTA);
	u32 quota = unlikely(counted) ? kft_quota_take() : 0;
	u64 ticks;

	if (counted && !quota)
		return turn_away(visit, KFT_BY_MAX_CALLS);
	if (take_entry(visit, KFT_FLAT, &ticks) && unlikely(visit->site->flags & KFT_SITE_TRIGGER))
		check_triggers(visit);
	if (quota)
		kft_quota_done(quota);
}

static __always_inline bool any_call(struct kft_hook *hook, unsigned long ip, struct kft_call *call,
				     u16 state, struct kft_return *pending)
{
	const struct kft_sites *sites = kft_sites_live();
	struct visit visit = { .call = call, .pending = pending, .detours = kft_detours() };
	bool wanted = false;

	if (unlikely(visit.detours & KFT_NOT_RECORDING)) {
		if (visit.detours & BIT(KFT_DETOUR_SUSPENDED))
			kft_suspend_count_call(hook, ip);
		return false;
	}
	if (!kft_task_is_traced(visit.detours)) {
		kft_filtered_task(hook, ip);
		return false;
	}
	visit.site = kft_site_find(sites, ip);
	if (unlikely(!visit.site || !kft_hook_owns_call(hook, visit.site) ||
		     !kft_enter(&visit.writer)))
		return false;

	visit.writer.state = state;
	visit.sites = sites;
	if (hook)
		kft_hook_count_missed(hook, visit.writer.cpu);
	if (hook || visit.site->flags & KFT_SITE_SCOPED)
		wanted = scoped_call(&visit);
	else if (is_chosen(&visit))
		flat_call(&visit);
	kft_leave(&visit.writer);
	return wanted;
}

void kft_unhooked_call(unsigned long ip, struct kft_call *call, u16 state)
{
	any_call(NULL, ip, call, state, NULL);
}

__attribute__((nonnull))
bool kft_hooked_call_slowly(struct kft_hook *hook, unsigned long ip, struct kft_call *call,
			    u16 state, struct kft_return *pending)
{
	pending->hook = hook;
	return any_call(hook, ip, call, state, pending);
}

static __always_inline void leave_scope(const struct kft_return *pending)
{
	unsigned int level = (pending->nesting >> 16 & KFT_CALL_LEVEL) >> KFT_CALL_LEVEL_SHIFT;
	struct kft_cpu *cpu = raw_cpu_ptr(&kft_cpus);
	u8 levels = hold_level(cpu, level);

	kft_scope_return(kft_scope_at(pending->scope), level, pending->nesting);
	release_level(cpu, levels);
}

/* Before the EXIT is recorded, so that the trigger's stack finds the call still open. */
static noinline void check_return_triggers(const struct kft_writer *writer,
					   const struct kft_return *pending,
					   const unsigned long *regs)
{
	const struct kft_sites *sites = kft_sites_live();
	const struct kft_site *site = kft_site_probe(sites, pending->func + pending->site_offset);
	s64 ticks = kft_checked_ticks(writer->cpu) - pending->ticks;
	struct kft_call call = { regs, pending->sp, pending->fp, pending->caller };

	if (site->flags & KFT_SITE_RETURN_TRIGGER)
		kft_site_triggers(writer, sites, site, &call, max(ticks, 0LL));
}

void kft_hooked_return_slowly(const struct kft_return *pending, const unsigned long *regs,
			      u16 state)
{
	struct kft_writer writer;

	if (unlikely(kft_detours() & KFT_NOT_RECORDING)) {
		if (pending->way & KFT_RETURN_RECORDED)
			kft_suspend_count_return();
	} else if (likely(pending->way && kft_enter(&writer))) {
		writer.state = state;
		kft_hook_count_missed(pending->hook, writer.cpu);
		if (unlikely(pending->way & KFT_RETURN_FETCHES))
			check_return_triggers(&writer, pending, regs);
		if (likely(pending->way & KFT_RETURN_RECORDED))
			kft_capture_exit(&writer, pending, regs);
		kft_leave(&writer);
	}
	leave_scope(pending);
}

u16 kft_outside_state(u16 state)
{
	unsigned int level = kft_state_level(state);
	unsigned long detours = kft_detours();
	bool outside = !kft_task_is_traced(detours) || detours & BIT(KFT_DETOUR_QUOTA) ||
		       READ_ONCE(kft_live.max_depth);

	if (kft_sites_live()->rooted)
		outside |= !kft_scope_find(kft_scope_key(current, level));
	return outside ? state | KFT_STATE_OUTERMOST : state;
}
