// SPDX-License-Identifier: GPL-2.0
#include "call_limit.h"
#include "handoff_sites.h"
#include "nesting.h"
#include "ustack.h"

/*
 * The interrupt level of the call. The first and last functions of an interrupt run while
 * the preempt count does not show it. They are recognised by their name, by their caller, by
 * running on another stack, or by having interrupted the tracer.
 */
static unsigned int level_of(const struct kft_probe *probe)
{
	const struct kft_writer *writer = probe->writer;
	const struct kft_scope *wrapped = NULL;
	unsigned int level = KFT_LEVEL_TASK;

	if (writer->state & KFT_STATE_INTERRUPT)
		level = kft_state_level(writer->state);
	else if (kft_call_is_irq_code(writer, *probe->call))
		level = KFT_LEVEL_IRQ;
	if (unlikely(probe->site->flags & KFT_SITE_IRQ_ENTRY || (writer->nest && !level) ||
		     kft_busy_levels(writer) & BIT(level)))
		level = max_t(unsigned int, level, KFT_LEVEL_IRQ);
	/* One return into the stub ends a call and its tail calls, so they must share a scope. */
	if (unlikely(probe->inherited == KFT_HOOK_STUB))
		wrapped = kft_scope_of_wrapped(kft_frame_addr(probe->call), level);
	return wrapped ? wrapped->level : level;
}

/*
 * The kernel pops a task's kretprobes in order, so a return that never comes would send the
 * next to the wrong address. That happens to the idle task of a CPU that goes offline, and
 * while the kernel has paused graph tracing. An NMI can arrive while the kernel is changing
 * the task's list of them, and its stack is too small for wrapping.
 */
static bool may_hook(const struct kft_probe *probe, unsigned int level)
{
	return probe->site->flags & KFT_SITE_RETURN && level != KFT_LEVEL_NMI &&
	       !kft_graph_is_paused() &&
	       (!is_idle_task(current) || cpu_online(raw_smp_processor_id()));
}

static bool may_use_kretprobe(const struct kft_probe *probe)
{
	const struct kft_range *lockers = probe->sites->kretprobe_lockers;
	struct kft_stack *scratch = &kft_scratch(probe->writer)->stack;

	if (!kft_may_use_kretprobe() || (is_idle_task(current) && !rcu_is_watching()))
		return false;
	if (!KFT_KRETPROBE_TAKES_LOCKS || !(probe->writer->state & KFT_STATE_IRQS_OFF))
		return true;
	return !kft_call_is_beneath(probe->call, lockers, scratch) &&
	       !kft_call_is_beneath(probe->call, lockers + 2, scratch);
}

/* How much of the stack's allowance is left. An inferred call does not keep that figure. */
static u32 room_in(const struct kft_scope *scope)
{
	const struct kft_open_call *open = scope->top;

	while (kft_open_hook(open) == KFT_HOOK_NONE)
		open--;
	return open->room;
}

/* Whether @scope can keep what the call's return needs, as it must for a wrapped call. */
static bool can_keep(const struct kft_scope *scope, const struct kft_site *site)
{
	return kft_scope_depth(scope) < KFT_SCOPE_FRAMES && kft_is_near(kft_site_func(site)) &&
	       (!kft_site_fetches_at_return(site) ||
		kft_scope_fetches(scope, scope->top) < KFT_SCOPE_FETCHES);
}

/* A call that is about to be pushed. */
struct push {
	enum kft_hook hook;
	u32 nesting;
	u32 wrap_size;		/* for a call that is to be wrapped */
	bool is_plain;		/* nothing but a pop is due in the scope when it returns */
};

static enum kft_hook choose_hook(const struct kft_probe *probe, const struct kft_scope *scope,
				 u32 *wrap_size)
{
	if (!may_hook(probe, scope->level))
		return KFT_HOOK_NONE;
	/* A tail call from a wrapped function returns into the stub as it is. */
	if (probe->inherited == KFT_HOOK_STUB)
		return can_keep(scope, probe->site) ? KFT_HOOK_STUB : KFT_HOOK_NONE;
	if (probe->inherited == KFT_HOOK_NONE && probe->sites->wraps && !kft_site_may_be_shared() &&
	    can_keep(scope, probe->site) && kft_frame_addr(probe->call) >= scope->floor) {
		*wrap_size = kft_wrap_learn_size(probe->call);
		if (*wrap_size <= room_in(scope))
			return KFT_HOOK_STUB;
	}
	return may_use_kretprobe(probe) ? KFT_HOOK_KRETPROBE : KFT_HOOK_NONE;
}

static u8 return_flags(const struct kft_probe *probe)
{
	return (probe->sites->graph ? KFT_RETURN_WANTS_EXIT : 0) |
	       (kft_site_fetches_at_return(probe->site) ? KFT_RETURN_FETCHES : 0);
}

static void fill_return_data(struct kft_return_data *data, const struct kft_probe *probe,
			     u32 nesting)
{
	const struct kft_site *site = probe->site;
	const struct kft_call *call = probe->call;

	data->func = kft_site_func(site);
	data->ticks = probe->ticks;
	data->frame_addr = kft_frame_addr(call);
	data->nesting = nesting;
	data->flags = return_flags(probe);
	if (!(data->flags & KFT_RETURN_FETCHES))
		return;
	data->prog = site->prog;
	data->site_offset = site->ip - data->func;
	data->sp = call->sp;
	data->fp = call->fp;
	data->caller = call->caller;
	if (site->prog)
		kft_fetch_save(&site->prog->spec, call, &data->saved);
}

static void hook_by_stub(const struct kft_probe *probe, struct kft_scope *scope, struct push *push,
			 struct kft_open_call *open)
{
	open->call_flags = push->nesting >> 16;
	open->flags = return_flags(probe);
	if (probe->inherited == KFT_HOOK_STUB) {
		open->flags |= KFT_RETURN_SHARED;
	} else {
		open->room -= push->wrap_size;
		kft_wrap_prepare(probe->fregs, push->wrap_size);
		kft_wrap_call(probe);
	}
	if (open->flags & KFT_RETURN_FETCHES) {
		unsigned int used = kft_scope_fetches(scope, scope->top);

		fill_return_data(&scope->fetches[used], probe, push->nesting);
		if (used + 1 >= KFT_SCOPE_FETCHES / 2)
			open->room = 0;
	}
	if (open->flags == KFT_RETURN_WANTS_EXIT && push->is_plain) {
		open->entry.nesting = push->nesting;
		push->hook = KFT_HOOK_FAST;
	}
}

static void hook_by_kretprobe(const struct kft_probe *probe, struct push *push)
{
	struct kft_return_data *data = kft_hook_by_kretprobe(probe);

	if (unlikely(!data)) {
		push->hook = KFT_HOOK_NONE;
		return;
	}
	fill_return_data(data, probe, push->nesting);
	if (data->flags == KFT_RETURN_WANTS_EXIT && push->is_plain && kft_is_near(data->func))
		data->flags |= KFT_RETURN_PLAIN;
}

/* Copies the VALUES record of the entry that has just been recorded, after those of its callers. */
static noinline void keep_values(struct kft_scope *scope, struct kft_open_call *open,
				 const u32 *record)
{
	u32 size = ((const struct kft_record *)record)->words * sizeof(u32), start = 0;
	const struct kft_open_call *outer;

	for (outer = open - 1; outer != scope->calls && !start; outer--)
		start = outer->entry.head & KFT_KEPT_MORE ? outer->values_end : 0;
	open->lacks_values = start + size > KFT_SCOPE_VALUES;
	if (open->lacks_values)
		return;
	open->values_start = start;
	open->values_end = start + size;
	kft_put_values((u32 *)(scope->values + start), record, size);
}

/* Begins to fill in the slot that push_call() will push. */
static void keep_entry(const struct kft_probe *probe, struct kft_scope *scope)
{
	struct kft_open_call *open = kft_scope_slot(scope->top);
	const struct kft_site *site = probe->site;
	u8 type = probe->sites->graph ? KFT_REC_CALL : KFT_REC_ENTRY;

	open->ticks = probe->ticks;
	open->entry.func_high = upper_32_bits(kft_site_func(site));
	kft_keep_entry(&open->entry, type | KFT_KEPT_MORE, probe->writer, site, probe->call);
	open->lacks_values = false;
	open->values_start = 0;
	open->values_end = 0;
	if (site->prog && site->prog->spec.nr_entry && !probe->sites->counts)
		keep_values(scope, open, kft_scratch(probe->writer)->values);
}

/* Hooks the return of a call that has been recorded, and pushes it. */
static void push_call(const struct kft_probe *probe, struct kft_scope *scope, struct push *push)
{
	struct kft_open_call *open = scope->top + 1;

	if (push->hook == KFT_HOOK_KRETPROBE)
		hook_by_kretprobe(probe, push);
	if (unlikely(kft_scope_depth(scope) >= KFT_SCOPE_FRAMES)) {
		/* Without a hook, nothing would tell when this call ends. */
		scope->beyond += push->hook != KFT_HOOK_NONE;
		return;
	}
	/* The fast path cannot tell whether an inferred call has ended, so it must find no room. */
	open->room = push->hook == KFT_HOOK_NONE ? 0 : room_in(scope);
	if (push->hook == KFT_HOOK_STUB)
		hook_by_stub(probe, scope, push, open);
	open->frame = kft_frame_addr(probe->call) - push->hook;
	kft_scope_push(scope, open);
}

static u32 nesting_of(const struct kft_probe *probe, const struct kft_scope *scope,
		      enum kft_hook hook, bool first)
{
	u32 flags = scope->level << KFT_CALL_LEVEL_SHIFT;

	flags |= hook == KFT_HOOK_NONE ? KFT_CALL_INFERRED : KFT_CALL_RETURNS;
	if (first && probe->sites->rooted)
		flags |= KFT_CALL_ROOT;
	if (probe->inherited != KFT_HOOK_NONE && !scope->beyond &&
	    kft_open_frame_addr(scope->top) == kft_frame_addr(probe->call))
		flags |= KFT_CALL_TAIL;
	return flags << 16 | kft_scope_depth(scope);
}

/*
 * @first says that the call is beneath no recorded call, and @ends_more that something else ends
 * with it. Returns whether its return is hooked.
 */
static bool record_and_push(struct kft_probe *probe, struct kft_scope *scope, bool first,
			    bool ends_more)
{
	const struct kft_sites *sites = probe->sites;
	/* Without a graph, a scope holds only its first call and calls with a return trigger. */
	bool is_kept = first || sites->graph || probe->site->flags & KFT_SITE_RETURN_TRIGGER;
	u32 depth = kft_scope_depth(scope);
	struct push push = {
		.hook = KFT_HOOK_NONE,
		.is_plain = !ends_more && !(first && depth) && depth < KFT_SCOPE_FRAMES - 1,
	};

	if (is_kept)
		push.hook = choose_hook(probe, scope, &push.wrap_size);
	push.nesting = nesting_of(probe, scope, push.hook, first);
	/*
	 * KFT_STATE_CHOSEN warns readers that a condition may have left out other calls of the
	 * function. Nothing is recorded beneath a root that was left out, so a root needs no
	 * warning.
	 */
	if (first && sites->rooted)
		probe->writer->state = (probe->writer->state & ~KFT_STATE_CHOSEN) |
				       KFT_STATE_OUTERMOST;
	if (static_branch_unlikely(&kft_ustack_on) && first && sites->ustack_size && !scope->level)
		kft_ustack_copy(probe->writer, sites->ustack_size);
	if (!kft_record_entry(KFT_PATH_SLOW, probe, sites->graph ? push.nesting : KFT_FLAT))
		return false;
	if (is_kept && depth < KFT_SCOPE_FRAMES)
		keep_entry(probe, scope);
	kft_check_call_triggers(KFT_PATH_SLOW, probe);
	if (!is_kept)
		return false;
	if (first)
		scope->root_depth = depth;
	push_call(probe, scope, &push);
	return push.hook != KFT_HOOK_NONE;
}

/* For a call beneath no recorded call. @scope may hold calls that are no longer roots. */
static void nest_first_call(struct kft_probe *probe, struct kft_scope *scope)
{
	u32 limit_serial = 0;

	if (probe->site->flags & KFT_SITE_NEEDS_ROOT)
		return kft_filter_out(probe, KFT_BY_ROOTS);
	if (!kft_passes_condition(KFT_PATH_SLOW, probe))
		return;
	if (unlikely(!scope))
		return kft_lose(probe->writer->cpu, KFT_LOST_SCOPE, 1);
	if (unlikely(probe->slow_flags & BIT(KFT_SLOW_CALL_LIMIT)) && kft_scope_is_empty(scope)) {
		limit_serial = kft_call_limit_take();
		if (!limit_serial)
			return kft_filter_out(probe, KFT_BY_MAX_CALLS);
	}
	/* The call counts as done at its return, or at once if that will not be seen. */
	if (record_and_push(probe, scope, true, limit_serial) && limit_serial)
		scope->limit_serial = limit_serial;
	else if (limit_serial)
		kft_call_limit_done(limit_serial);
}

static void nest_in(struct kft_probe *probe, struct kft_scope *scope, bool ends_run)
{
	unsigned int max_depth = READ_ONCE(kft_live.max_depth);

	if (!scope || !kft_scope_is_under_root(scope, probe->sites))
		nest_first_call(probe, scope);
	else if (unlikely(max_depth) && kft_scope_depth(scope) >= max_depth && probe->sites->graph)
		kft_filter_out(probe, KFT_BY_MAX_DEPTH);
	else if (kft_passes_condition(KFT_PATH_SLOW, probe))
		record_and_push(probe, scope, false, ends_run);
}

/* The task need not be a traced one. Returns whether it is, or is in a run. */
static noinline bool nest_with_handoffs(struct kft_probe *probe, struct kft_scope *scope)
{
	const struct kft_sites *sites = probe->sites;
	u32 depth = scope ? kft_scope_depth(scope) : 0;
	bool started = kft_links_run(probe->writer, scope, sites, probe->site, probe->call);
	bool traced = started || kft_task_is_traced(probe->slow_flags);

	if (traced)
		nest_in(probe, scope, started);
	else
		kft_filtered_task(probe->site);
	kft_links_queue(probe->writer,
			traced && scope && kft_scope_is_under_root(scope, sites) ? scope : NULL,
			sites, probe->site, probe->call, false);
	/* Without a hook on the call's return, nothing later would end its runs. */
	if (started && (kft_scope_depth(scope) == depth ||
			(!scope->beyond && kft_open_hook(scope->top) == KFT_HOOK_NONE)))
		kft_handoff_end_calls(probe->writer, scope, depth);
	kft_unname_if_filtered(probe->writer);
	return kft_task_is_traced(probe->slow_flags);
}

__attribute__((flatten))
void kft_nest_call(struct kft_probe *probe)
{
	struct kft_cpu *cpu = probe->writer->cpu;
	unsigned int level = level_of(probe);
	struct kft_scope *scope;
	bool traced = true;
	u8 busy_levels;

	if (unlikely(kft_busy_levels(probe->writer) & BIT(level)))
		return kft_lose(cpu, KFT_LOST_NESTED, 1);
	scope = kft_scope_find(level);
	busy_levels = kft_level_hold(cpu, level);
	scope = scope ?: kft_scope_get(level);
	if (likely(scope))
		kft_scope_prune(scope, probe->call, probe->inherited != KFT_HOOK_NONE);
	if (likely(!(probe->site->flags & KFT_SITE_HANDOFF)))
		nest_in(probe, scope, false);
	else
		traced = nest_with_handoffs(probe, scope);
	if (likely(scope))
		kft_scope_settle(scope, probe->sites);
	/* A run that has let this call through the task filter is not an interrupt's. */
	if (static_branch_unlikely(&kft_following) && level != kft_current_level())
		traced = false;
	kft_level_release(cpu, level, busy_levels, traced ? scope : NULL);
}
