// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/message.h"
#include "control/files.h"
#include "control/lock.h"
#include "diagnose/why.h"
#include "record/bystander.h"
#include "record/counter.h"
#include "record/signals.h"
#include "rules/compiler.h"
#include "trace/metadata.h"

#define WAIT_MS		50

struct counter {
	struct count_plan *plan;
	struct child child;
	bool started;
};

static int show(struct count_plan *plan, u64 start_ns)
{
	char *counts = control_read("counts");
	int err = counts ? plan->show(plan, counts, clock_ns(CLOCK_MONOTONIC) - start_ns) : -1;

	free(counts);
	return err;
}

static int watch(struct counter *counter, u64 start_ns)
{
	struct count_plan *plan = counter->plan;
	u64 due_ns = start_ns + plan->interval_ns, readings = 0;

	while (!signals_stop() && !(plan->command && child_is_over(&counter->child))) {
		u64 now = clock_ns(CLOCK_MONOTONIC), ms = (due_ns - now) / 1000000 + 1;

		if (now < due_ns) {
			if (plan->pause(plan, ms < WAIT_MS ? (int)ms : WAIT_MS))
				return 0;
			continue;
		}
		if (show(plan, start_ns))
			return -1;
		if (++readings == plan->readings)
			return 0;
		due_ns += ((now - due_ns) / plan->interval_ns + 1) * plan->interval_ns;
	}
	return signals_stop() ? 0 : show(plan, start_ns);
}

static int read_lost(u64 *lost)
{
	char *stats = control_read("stats");

	if (!stats)
		return -1;
	*lost = stats_number(stats, "lost");
	free(stats);
	return 0;
}

static int count(struct counter *counter)
{
	u64 start_ns, before, after;

	if (read_lost(&before) || control_write("counts", "", false))
		return -1;
	start_ns = clock_ns(CLOCK_MONOTONIC);
	if (control_write("tracing_on", "1\n", false) ||
	    (counter->plan->command && child_start(&counter->child)))
		return -1;
	counter->started = true;
	if (watch(counter, start_ns) || read_lost(&after))
		return -1;
	if (after > before)
		complain("%llu calls could not be counted; the module's stats file has the causes",
			 after - before);
	return 0;
}

/* Counting switches tracing on, which would end a freeze. */
static int refuse_frozen(void)
{
	char *frozen = control_read("frozen");
	int err = frozen ? 0 : -1;

	if (frozen && *frozen)
		err = complain("a trigger has frozen the trace, and counting would resume it" MORE
			       "first: kftrace dump -o FILE, then kftrace reset");
	free(frozen);
	return err;
}

static int check_earlier_trace(const struct settings *old)
{
	if (refuse_frozen())
		return -1;
	if (*old->text[SETTING_TRACING_ON] == '0' || *old->text[SETTING_COUNT] == '1' ||
	    (!*old->text[SETTING_FILTER] && !*old->text[SETTING_TRIGGERS]))
		return 0;
	if (*old->text[SETTING_MAX_CALLS] != '0')
		return complain("the running trace has a --count, which would start afresh after top" MORE
				"first: kftrace stop");
	complain("the running trace keeps its events, and pauses until top ends");
	return 0;
}

static int count_with_settings(struct counter *counter)
{
	struct count_plan *plan = counter->plan;
	struct settings old = { 0 };
	int err = settings_save(&old) ?: check_earlier_trace(&old);

	if (!err && settings_apply(&plan->wanted, KEEP_RING)) {
		if (!signals_stop())
			why_refused(&plan->wanted, &plan->wishes, "top");
		err = -1;
	}
	if (!err) {
		/* A trigger may have fired just now, or have been counting down to its freeze. */
		err = refuse_frozen();
		if (err)
			settings_set(&old, SETTING_TRACING_ON, "0\n");
		err = err ?: count(counter);
		signals_pass(&counter->child);
		if (settings_restore(&old))
			err = -1;
	}
	settings_free(&old);
	return err;
}

static int complete_settings(struct count_plan *plan)
{
	struct typedb *typedb;
	int err;

	settings_set(&plan->wanted, SETTING_TRACING_ON, "0\n");
	settings_set(&plan->wanted, SETTING_COUNT, "1\n");
	settings_set(&plan->wanted, SETTING_FOLLOW_FORKS, "1\n");
	/* Only a condition needs types, and they take long to load. */
	if (!plan->wishes.count)
		return 0;
	typedb = wishes_catalog(&plan->wishes);
	err = compiler_run(&plan->wanted, &plan->wishes, typedb);
	typedb_free(typedb);
	return err;
}

int counter_run(struct count_plan *plan)
{
	struct counter counter = { .plan = plan };
	struct claim claim;
	bool not_run;
	int err;

	if (control_can_trace() || complete_settings(plan) ||
	    (plan->command && child_fork(&counter.child, plan->command)))
		return EXIT_FAILURE;
	if (plan->only_command)
		settings_add_line(&plan->wanted, SETTING_TASKS, "pid %d", counter.child.pid);
	bystander_exclude_self(&plan->wanted);
	signals_catch(&counter.child);
	signals_guard(STDOUT_FILENO);
	err = claim_loading(&claim);
	if (!err) {
		err = count_with_settings(&counter);
		claim_release(&claim, counter.started);
	}
	not_run = !counter.started && counter.child.status;
	child_cancel(&counter.child);
	signals_wait_for(&counter.child);
	return err && !not_run ? EXIT_FAILURE : counter.child.status;
}
