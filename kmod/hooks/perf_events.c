// SPDX-License-Identifier: GPL-2.0
#include <linux/cpuhotplug.h>
#include <linux/perf_event.h>
#include <linux/suspend.h>

#include "perf_events.h"
#include "tracepoints.h"

/* Guards these two, changes of kft_perf_set, and its events. It comes after kft_config_lock. */
static DEFINE_MUTEX(lock);
static struct kft_perf_set *prepared;
static bool suspending;

static int hotplug_state;	/* above 0 while the hooks are attached */

static struct kft_perf_set *live_set(void)
{
	return rcu_dereference_protected(kft_perf_set, lockdep_is_held(&lock));
}

static struct perf_event *create(const struct kft_perf_counter *counter, int cpu, bool disabled)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = counter->type, .config = counter->config,
		.disabled = disabled, .pinned = 1, .exclude_guest = 1,
	};

	return perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
}

int kft_perf_check(const struct kft_perf_counter *counter, struct kft_parse_error *error)
{
	struct perf_event *event = ERR_PTR(-ENOENT);
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		event = create(counter, cpu, true);
		if (!IS_ERR(event)) {
			perf_event_release_kernel(event);
			return 0;
		}
	}
	if (PTR_ERR(event) == -ENOENT || PTR_ERR(event) == -EOPNOTSUPP || PTR_ERR(event) == -EINVAL)
		return kft_reject(error, NULL, "this machine has no counter '%s'", counter->name);
	return kft_reject(error, NULL, "cannot open the counter '%s': %pe", counter->name, event);
}

/* Opens counter number @i unless it is open. Returns -EBUSY if the PMU has no room for it. */
static int open_on(struct kft_perf_set *set, unsigned int i, int cpu)
{
	struct kft_perf_cpu *own = per_cpu_ptr(set->cpus, cpu);
	struct perf_event *event;

	if (own->events[i])
		return 0;
	event = create(&set->counters[i], cpu, false);
	if (IS_ERR(event))
		return PTR_ERR(event);
	WRITE_ONCE(own->generation, own->generation + 1);
	smp_store_release(&own->events[i], event);	/* pairs with read_counters() */
	return kft_perf_is_counting(event, cpu) ? 0 : -EBUSY;
}

/* A CPU may lack a counter that others have, or may just have gone offline. */
static int open_all(struct kft_perf_set *set, struct kft_parse_error *error)
{
	unsigned int cpu, i;
	int failed = 0;

	for (i = 0; set && set->cpus && !suspending && i < set->count; i++) {
		for_each_online_cpu(cpu) {
			int err = open_on(set, i, cpu);

			if (error && !failed && err == -ENOMEM)
				failed = err;
			if (error && !failed && err == -EBUSY && cpu_online(cpu))
				failed = kft_reject(error, NULL,
						    "CPU %u has no counter left for '%s': ask for fewer, or stop perf or the NMI watchdog",
						    cpu, set->counters[i].name);
		}
	}
	return failed;
}

/* With @all false, it closes only the events that have stopped, as an offline CPU's have. */
static void close_events(struct kft_perf_set *set, bool all)
{
	struct perf_event *event;
	unsigned int cpu, i;
	bool any = false;

	if (!set || !set->cpus)
		return;
	for_each_possible_cpu(cpu) {
		struct kft_perf_cpu *own = per_cpu_ptr(set->cpus, cpu);

		for (i = 0; i < set->count; i++) {
			event = own->events[i];
			if (!event || (!all && kft_perf_is_counting(event, cpu)))
				continue;
			WRITE_ONCE(own->events[i], NULL);
			own->closing[i] = event;
			any = true;
		}
	}
	if (!any)
		return;
	/* No event is read where RCU is not watching. */
	if (set == live_set())
		synchronize_rcu();
	for_each_possible_cpu(cpu) {
		for (i = 0; i < set->count; i++) {
			event = xchg(&per_cpu_ptr(set->cpus, cpu)->closing[i], NULL);
			if (event)
				perf_event_release_kernel(event);
		}
	}
}

static void destroy(struct kft_perf_set *set)
{
	if (!set)
		return;
	close_events(set, true);
	kft_perf_set_free(set);
	kfree(set);
}

static void reopen(struct work_struct *work)
{
	mutex_lock(&lock);
	close_events(prepared ?: live_set(), false);
	open_all(prepared ?: live_set(), NULL);
	mutex_unlock(&lock);
}

static DECLARE_WORK(reopen_work, reopen);

/* Opening a software counter takes the hotplug lock, so it cannot be done here. */
static int on_cpu_online(unsigned int cpu)
{
	queue_work(system_highpri_wq, &reopen_work);
	return 0;
}

/* The PMU of the boot CPU loses its state in a suspend, although that CPU stays online. */
static int on_pm_event(struct notifier_block *block, unsigned long event, void *unused)
{
	mutex_lock(&lock);
	suspending = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		     event == PM_RESTORE_PREPARE;
	close_events(prepared ?: live_set(), suspending);
	open_all(prepared ?: live_set(), NULL);
	mutex_unlock(&lock);
	return NOTIFY_DONE;
}

static struct notifier_block pm_notifier = { .notifier_call = on_pm_event };

static void on_switch(void *unused, kft_switch_parameters)
{
	kft_perf_switch(prev, next);
}

static int attach(void)
{
	int state, err;

	if (hotplug_state)
		return 0;
	state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "kftrace/counters:online",
					  on_cpu_online, NULL);
	if (state < 0)
		return state;
	err = kft_tracepoint_attach("sched_switch", on_switch, NULL);
	if (err) {
		cpuhp_remove_state_nocalls(state);
		cancel_work_sync(&reopen_work);
		return err;
	}
	register_pm_notifier(&pm_notifier);
	hotplug_state = state;
	return 0;
}

static void detach(void)
{
	if (!hotplug_state)
		return;
	unregister_pm_notifier(&pm_notifier);
	kft_tracepoint_detach("sched_switch", on_switch, NULL);
	tracepoint_synchronize_unregister();
	cpuhp_remove_state_nocalls(hotplug_state);
	cancel_work_sync(&reopen_work);
	hotplug_state = 0;
	suspending = false;
}

static bool consists_of(const struct kft_perf_set *set, const struct kft_perf_counter *counters,
			unsigned int count)
{
	if (!set || set->count != count)
		return false;
	while (count--)
		if (strcmp(set->counters[count].name, counters[count].name))
			return false;
	return true;
}

static int prepare_set(const struct kft_perf_counter *counters, unsigned int count,
		       struct kft_parse_error *error)
{
	int err;

	prepared = kzalloc(sizeof(*prepared), GFP_KERNEL);
	if (!prepared)
		return -ENOMEM;
	prepared->count = count;
	memcpy(prepared->counters, counters, count * sizeof(*counters));
	err = kft_perf_set_alloc(prepared);
	if (err)
		return err;
	close_events(live_set(), true);
	return open_all(prepared, error);
}

int kft_perf_prepare(const struct kft_perf_counter *counters, unsigned int count,
		     struct kft_parse_error *error)
{
	int err = count ? attach() : 0;

	mutex_lock(&lock);
	if (!err && count && !consists_of(live_set(), counters, count))
		err = prepare_set(counters, count, error);
	mutex_unlock(&lock);
	return err;
}

void kft_perf_commit(const struct kft_perf_counter *counters, unsigned int count)
{
	struct kft_perf_set *before;

	mutex_lock(&lock);
	before = live_set();
	if (consists_of(before, counters, count) || (!before && !count)) {
		destroy(prepared);
		if (prepared)
			open_all(before, NULL);
	} else {
		rcu_assign_pointer(kft_perf_set, prepared);
		if (before)
			kft_wait_for_writers();
		destroy(before);
	}
	prepared = NULL;
	assign_bit(KFT_SLOW_PERF, &kft_live.slow_flags, live_set() && kft_sites_live()->graph);
	mutex_unlock(&lock);
	if (!count)
		detach();
}
