// SPDX-License-Identifier: GPL-2.0
/*
 * The timers run in hard interrupts, so a call that spins without giving up its CPU cannot hold
 * them up. There are two, on different CPUs, since it may spin with interrupts off.
 *
 * A sweep visits every scope once. It takes for each trigger only the calls that have reached its
 * age since the sweep before, so a call is one hit however long it stays open.
 */
#include <linux/cpu.h>
#include <linux/hrtimer.h>

#include "probe/open_calls.h"
#include "stuck.h"

#define TIMER_MODE	HRTIMER_MODE_REL_PINNED_HARD
#define SHORTEST_NS	NSEC_PER_MSEC
#define LONGEST_NS	(100 * NSEC_PER_MSEC)

/* An interrupt visits about this many scopes, and leaves the rest of the sweep to the next. */
#define SCOPES_AT_ONCE	256

static int hotplug_state;

/* These change in the hotplug callbacks, or under kft_config_lock and cpus_read_lock(). */
static struct hrtimer timers[2];
static unsigned int nr_timers;
static u64 period_ns;

/* Whoever sets @taken owns the rest, and the @swept_ns and @sweep_ns of all triggers. */
static struct {
	atomic_t taken;
	unsigned int next_list;		/* 0 between sweeps */
	u64 rests_until_ns;
	struct kft_open_copy call;
} sweep;

static void fire(const struct kft_writer *writer, const struct kft_trigger *trigger,
		 const struct kft_open_copy *call)
{
	struct kft_trigger_ctx ctx = { call->func, call->frame_addr, .task = &call->task };
	struct kft_stack *stack = &kft_scratch(writer)->stack;
	struct kft_writer own = *writer;
	char detail[48];
	unsigned int i;

	for (i = 0; i < call->nr_args; i++)
		kft_trigger_ctx_set(&ctx, kft_arg_reg(i), kft_word64((u8 *)call->entry.args, i));
	/* The task may be running, so only what its scope has kept is known of its stack. */
	stack->frames[0] = kft_frame(call->entry.caller, 0, 0);
	stack->count = 1;
	stack->flags = KFT_STACK_CUT;
	own.state = call->state & KFT_STATE_INTERRUPT;
	scnprintf(detail, sizeof(detail), " (open for %llu ns)", ktime_get_ns() - call->ns);
	kft_fire(&own, trigger, &ctx, detail);
}

static void check_scope(const struct kft_writer *writer, const struct kft_sites *sites,
			unsigned int index, const struct kft_scope *scope)
{
	struct kft_trigger *trigger = sites->triggers->all[index];
	unsigned int slots = kft_open_call_slots(scope), depth;
	struct kft_open_copy *call = &sweep.call;

	for (depth = 0; depth < slots; depth++) {
		const struct kft_site *site;

		if (!kft_open_call_copy(scope, depth, trigger->swept_ns, trigger->sweep_ns, call) ||
		    call->call & (KFT_CALL_INFERRED | KFT_CALL_OVER))
			continue;
		site = kft_site_of_func(sites, call->func);
		if (site && kft_info_of(sites, site)->triggers & BIT(index) &&
		    kft_trigger_hit(trigger))
			fire(writer, trigger, call);
	}
}

static void begin_sweep(const struct kft_triggers *set, u64 now)
{
	unsigned int i;

	for (i = 0; i < set->count; i++) {
		struct kft_trigger *trigger = set->all[i];

		if (trigger->kind != KFT_ON_STUCK)
			continue;
		trigger->swept_ns = trigger->sweep_ns;
		trigger->sweep_ns = now - min(now, kft_ticks_to_ns(trigger->slow_ticks));
	}
}

static void continue_sweep(const struct kft_writer *writer, const struct kft_sites *sites, u64 now)
{
	const struct kft_triggers *set = sites->triggers;
	unsigned int lists = kft_scope_lists(), visited = 0, i;
	const struct kft_scope *scope;
	u64 end;

	if (!sweep.next_list)
		begin_sweep(set, now);
	while (sweep.next_list < lists && visited < SCOPES_AT_ONCE) {
		scope = kft_scope_list(sweep.next_list++);
		for (; scope; scope = READ_ONCE(scope->next), visited++)
			for (i = 0; i < set->count; i++)
				if (set->all[i]->kind == KFT_ON_STUCK)
					check_scope(writer, sites, i, scope);
	}
	if (sweep.next_list >= lists)
		WRITE_ONCE(sweep.next_list, 0);
	/*
	 * With many tasks and triggers, this keeps sweeping to a tenth of a CPU. The rest has a
	 * limit, since the time may have been taken by a hypervisor.
	 */
	end = ktime_get_ns();
	sweep.rests_until_ns = end + min_t(u64, 9 * (end - now), LONGEST_NS);
}

static void try_to_sweep(void)
{
	const struct kft_sites *sites = kft_sites_live();
	struct kft_writer writer;
	u64 now;

	if (kft_slow_flags() & KFT_NOT_RECORDING || !sites->scoped || !sites->triggers ||
	    atomic_xchg(&sweep.taken, 1))
		return;
	now = ktime_get_ns();
	if (now >= sweep.rests_until_ns && kft_enter(&writer)) {
		u32 outer = kft_recursion_block();

		continue_sweep(&writer, sites, now);
		kft_recursion_unblock(outer);
		kft_leave(&writer);
	}
	atomic_set_release(&sweep.taken, 0);	/* pairs with the exchange above */
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	rcu_read_lock();
	try_to_sweep();
	rcu_read_unlock();
	hrtimer_forward_now(timer, READ_ONCE(sweep.next_list) && !(kft_slow_flags() & KFT_PAUSED) ?
				   SHORTEST_NS : period_ns);
	return HRTIMER_RESTART;
}

static void start_timer(void *timer)
{
	hrtimer_start(timer, SHORTEST_NS, TIMER_MODE);
}

static void stop_timers(void)
{
	while (nr_timers)
		hrtimer_cancel(&timers[--nr_timers]);
}

/* Restarts the timers on the first online CPUs other than @leaving. */
static int place_timers(unsigned int leaving)
{
	unsigned int cpu;

	stop_timers();
	for_each_online_cpu(cpu) {
		if (!period_ns || nr_timers == ARRAY_SIZE(timers))
			break;
		if (cpu == leaving)
			continue;
		hrtimer_setup(&timers[nr_timers], on_timer, CLOCK_MONOTONIC, TIMER_MODE);
		smp_call_function_single(cpu, start_timer, &timers[nr_timers++], true);
	}
	return 0;
}

static int on_cpu_online(unsigned int cpu)
{
	return place_timers(nr_cpu_ids);
}

int kft_stuck_prepare(const struct kft_triggers *set)
{
	int state;

	if (hotplug_state || !kft_triggers_have(set, KFT_ON_STUCK))
		return 0;
	/* The kernel would leave both timers on one CPU for good, for example after a suspend. */
	state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "kftrace/stuck:online",
					  on_cpu_online, place_timers);
	hotplug_state = max(state, 0);
	return min(state, 0);
}

/* Returns 0 if @set has no stuck trigger. */
static u64 period_of(const struct kft_triggers *set)
{
	u64 ticks = U64_MAX;
	unsigned int i;

	for (i = 0; set && i < set->count; i++)
		if (set->all[i]->kind == KFT_ON_STUCK)
			ticks = min(ticks, set->all[i]->slow_ticks);
	if (ticks == U64_MAX)
		return 0;
	return clamp_t(u64, kft_ticks_to_ns(ticks) / 10, SHORTEST_NS, LONGEST_NS);
}

void kft_stuck_commit(const struct kft_triggers *set)
{
	lockdep_assert_held(&kft_config_lock);
	if (!hotplug_state)
		return;
	cpus_read_lock();
	stop_timers();
	period_ns = period_of(set);
	place_timers(nr_cpu_ids);
	cpus_read_unlock();
	if (period_ns)
		return;
	cpuhp_remove_state_nocalls(hotplug_state);
	hotplug_state = 0;
}
