// SPDX-License-Identifier: GPL-2.0
/* Reads the module's call counts at each interval, or counts its events, for "top". */
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/message.h"
#include "control/files.h"
#include "control/ring_size.h"
#include "record/counter.h"
#include "record/signals.h"
#include "rules/aliases.h"
#include "rules/compiler.h"
#include "trace/metadata.h"

#define WAIT_MS		50

static int show(struct count_plan *plan, u64 start_ns)
{
	char *counts __free(free) = plan->tally ? NULL : control_read("counts");

	if (plan->tally)
		tally_flush(plan->tally);
	else if (!counts)
		return -1;
	return plan->show(plan, counts, clock_ns(CLOCK_MONOTONIC) - start_ns);
}

static int show_last(struct count_plan *plan, u64 start_ns)
{
	if (plan->tally && (control_write("tracing_on", "0\n", false) ||
			    tally_read_rest(plan->tally)))
		return -1;
	return show(plan, start_ns);
}

static int watch(struct count_plan *plan, u64 start_ns)
{
	u64 due_ns = start_ns + plan->interval_ns, iterations = 0;

	while (!session_is_over(&plan->session)) {
		u64 now = clock_ns(CLOCK_MONOTONIC), ms = (due_ns - now) / 1000000 + 1;

		if (now < due_ns) {
			if (plan->pause(plan, ms < WAIT_MS ? (int)ms : WAIT_MS))
				return 0;
			if (plan->tally && tally_read(plan->tally, due_ns))
				return -1;
			continue;
		}
		if (show(plan, start_ns))
			return -1;
		if (++iterations == plan->iterations)
			return 0;
		due_ns += ((now - due_ns) / plan->interval_ns + 1) * plan->interval_ns;
	}
	return signals_received() ? 0 : show_last(plan, start_ns);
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
		complain(plan->tally ? "%llu events were lost, so the counts are too low" MORE
				       "try a larger ring with -b, or fewer calls with --if" :
			 "%llu calls could not be counted; the module's stats file has the causes",
			 after - before);
	return 0;
}

/* The rings are emptied at the end, since the old settings would not explain their events. */
static int count_events(struct count_plan *plan, struct typedb *typedb)
{
	int err = tally_open(plan->tally, typedb) ?: count(plan);
	int stopped = control_write("tracing_on", "0\n", false);
	int closed = tally_close(plan->tally);

	return control_write("trace", "", false) ?: closed ?: stopped ?: err;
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

/* Counting by value consumes the rings. A trace that is on could have events at any moment. */
static int refuse_events(const struct settings *old)
{
	char *stats __free(free) = control_read("stats");

	if (!stats)
		return -1;
	if ((!*old->text[SETTING_FILTER] && !*old->text[SETTING_TRIGGERS]) ||
	    (*old->text[SETTING_TRACING_ON] == '0' && !stats_number(stats, "events")))
		return 0;
	return complain("top --by needs the rings, and a trace is using them" MORE
			"first: kftrace dump -o FILE, then kftrace reset");
}

static int check_earlier_trace(const struct count_plan *plan, const struct settings *old)
{
	if (refuse_frozen())
		return -1;
	if (plan->tally)
		return refuse_events(old);
	if (*old->text[SETTING_TRACING_ON] == '0' || *old->text[SETTING_COUNT] == '1' ||
	    (!*old->text[SETTING_FILTER] && !*old->text[SETTING_TRIGGERS]))
		return 0;
	if (*old->text[SETTING_MAX_CALLS] != '0')
		return complain("the running trace has a --count, which would start afresh after top" MORE
				"first: kftrace stop");
	complain("the running trace keeps its events, and pauses until top ends");
	return 0;
}

static int count_and_restore(struct count_plan *plan, struct typedb *typedb)
{
	struct session *session = &plan->session;
	/* A trigger may have fired just now, or have been counting down to its freeze. */
	int err = refuse_frozen();

	if (err)
		settings_set(&session->saved, SETTING_TRACING_ON, "0\n");
	else
		err = plan->tally ? count_events(plan, typedb) : count(plan);
	signals_forward(&session->child);
	return settings_restore(&session->saved) ?: err;
}

static void want_events(struct settings *wanted)
{
	settings_set(wanted, SETTING_ARGS, "1\n");
	settings_set(wanted, SETTING_OVERWRITE, "0\n");
	if (!wanted->text[SETTING_BUFFER_SIZE_KB])
		settings_add_line(wanted, SETTING_BUFFER_SIZE_KB, "%llu", ring_default_kb());
}

static int run(struct count_plan *plan, struct typedb *typedb)
{
	struct session *session = &plan->session;
	int err;

	/* Only an expression needs types, and they take long to load. */
	if (control_can_trace() ||
	    (session->specs.count && compiler_run(&session->wanted, &session->specs, typedb)) ||
	    session_init(session))
		return EXIT_FAILURE;
	signals_set_output(STDOUT_FILENO);
	err = session_lock(session) ?: check_earlier_trace(plan, &session->saved);
	/* Only a loaded module can be asked for the names of functions. */
	if (!err)
		aliases_resolve(&session->wanted, &session->specs, NULL);
	err = err ?: session_apply(session, plan->tally ? CLEAR_RING : KEEP_RING, "top") ?:
	      count_and_restore(plan, typedb);
	return session_end(session, err, false);
}

int counter_run(struct count_plan *plan)
{
	struct typedb *typedb = arg_specs_typedb(&plan->session.specs);
	int status;

	if (plan->tally)
		want_events(&plan->session.wanted);
	else
		settings_set(&plan->session.wanted, SETTING_COUNT, "1\n");
	status = run(plan, typedb);
	typedb_free(typedb);
	return status;
}
