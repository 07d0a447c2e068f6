// SPDX-License-Identifier: GPL-2.0
/* Reads the module's call counts at each interval, for "top". */
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/message.h"
#include "control/files.h"
#include "record/counter.h"
#include "record/signals.h"
#include "rules/aliases.h"
#include "rules/compiler.h"
#include "trace/metadata.h"

#define WAIT_MS		50

static int show(struct count_plan *plan, u64 start_ns)
{
	char *counts __free(free) = control_read("counts");

	return counts ? plan->show(plan, counts, clock_ns(CLOCK_MONOTONIC) - start_ns) : -1;
}

static int watch(struct count_plan *plan, u64 start_ns)
{
	u64 due_ns = start_ns + plan->interval_ns, iterations = 0;

	while (!session_is_over(&plan->session)) {
		u64 now = clock_ns(CLOCK_MONOTONIC), ms = (due_ns - now) / 1000000 + 1;

		if (now < due_ns) {
			if (plan->pause(plan, ms < WAIT_MS ? (int)ms : WAIT_MS))
				return 0;
			continue;
		}
		if (show(plan, start_ns))
			return -1;
		if (++iterations == plan->iterations)
			return 0;
		due_ns += ((now - due_ns) / plan->interval_ns + 1) * plan->interval_ns;
	}
	return signals_received() ? 0 : show(plan, start_ns);
}

static int read_lost(u64 *lost)
{
	char *stats __free(free) = control_read("stats");

	if (!stats)
		return -1;
	*lost = stats_number(stats, "lost");
	return 0;
}

static int count(struct count_plan *plan)
{
	u64 start_ns, before, after;

	if (read_lost(&before) || control_write("counts", "", false))
		return -1;
	start_ns = clock_ns(CLOCK_MONOTONIC);
	if (session_start(&plan->session) || watch(plan, start_ns) || read_lost(&after))
		return -1;
	if (after > before)
		complain("%llu calls could not be counted; the module's stats file has the causes",
			 after - before);
	return 0;
}

/* Counting switches tracing on, which would end a freeze. */
static int refuse_frozen(void)
{
	int frozen = control_peek("frozen");

	if (frozen <= 0)
		return frozen;
	return complain("a trigger has frozen the trace, and counting would resume it" MORE
			"first: kftrace dump -o FILE, then kftrace reset");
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

static int count_and_restore(struct count_plan *plan)
{
	struct session *session = &plan->session;
	/* A trigger may have fired just now, or have been counting down to its freeze. */
	int err = refuse_frozen();

	if (err)
		settings_set(&session->saved, SETTING_TRACING_ON, "0\n");
	else
		err = count(plan);
	signals_forward(&session->child);
	return settings_restore(&session->saved) ?: err;
}

int counter_run(struct count_plan *plan)
{
	struct session *session = &plan->session;
	int err;

	settings_set(&session->wanted, SETTING_COUNT, "1\n");
	/* Only a condition needs types, and they take long to load. */
	if (control_can_trace() ||
	    (session->specs.count && compiler_run(&session->wanted, &session->specs, NULL)) ||
	    session_init(session))
		return EXIT_FAILURE;
	signals_set_output(STDOUT_FILENO);
	err = session_lock(session) ?: check_earlier_trace(&session->saved);
	/* Only a loaded module can be asked for the names of functions. */
	if (!err)
		aliases_resolve(&session->wanted, &session->specs, NULL);
	err = err ?: session_apply(session, KEEP_RING, "top") ?: count_and_restore(plan);
	return session_end(session, err, false);
}
