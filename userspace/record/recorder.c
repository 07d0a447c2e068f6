// SPDX-License-Identifier: GPL-2.0
/*
 * The recorder has two modes. Normally it streams the rings into the file. With triggers it is a
 * flight recorder: the rings overwrite themselves, and are saved once, when a trigger fires.
 */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/number.h"
#include "control/call_target.h"
#include "control/cgroup.h"
#include "control/cpus.h"
#include "control/files.h"
#include "control/header.h"
#include "control/names.h"
#include "control/progress.h"
#include "control/ring_size.h"
#include "control/snapshot.h"
#include "control/tracepoints.h"
#include "diagnose/inlined.h"
#include "record/call_cost.h"
#include "record/drain.h"
#include "record/linger.h"
#include "record/recorder.h"
#include "record/signals.h"
#include "record/summary.h"
#include "rules/compiler.h"
#include "rules/triggers.h"
#include "trace/metadata.h"

#define WAIT_MS		20
#define STATS_NS	(NS_PER_SECOND / 5)
#define FLUSH_NS	NS_PER_SECOND
#define OWN_WRITES	2	/* writes to the settings while recording: tracing_on, twice */

struct recorder {
	struct record_plan *plan;
	struct session *session;	/* that of @plan */
	struct output output;
	struct recording recording;
	struct drain *drain;
	struct cpu_files rings;	/* a flight recorder holds them, so that nobody empties them */
	struct call_cost cost;
	u64 linger_end_ns;
	char *functions;
	char *first_stats;
	char *stats;		/* the stats file, as last read */
	char *frozen;		/* the file of that name, when a flight recorder has ended */
	char task_options[sizeof("-F and -P and --comm and --cgroup")];
	bool flight;		/* with triggers: keep only what the ring holds at the end */
	bool shares_rings;	/* another program is consuming the rings */
	bool unsaved;		/* the flight recorder's events are still only in the ring */
};

static void name_task_options(struct recorder *recorder)
{
	static const char *const options[][2] = {
		{ "\npid ", "-P" }, { "\ncomm ", "--comm" }, { "\n" CGROUP_RULE, "--cgroup" },
	};
	char *tasks __free(free) = xasprintf("\n%s", recorder->session->wanted.text[SETTING_TASKS]);
	char *at = stpcpy(recorder->task_options, recorder->session->only_command ? "-F" : "");

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (strstr(tasks, options[i][0]))
			at = stpcpy(stpcpy(at, at > recorder->task_options ? " and " : ""),
				    options[i][1]);
	}
}

static void complete_settings(struct recorder *recorder)
{
	struct settings *wanted = &recorder->session->wanted;

	settings_set(wanted, SETTING_OVERWRITE, recorder->flight ? "1\n" : "0\n");
	if (!wanted->text[SETTING_BUFFER_SIZE_KB])
		settings_add_line(wanted, SETTING_BUFFER_SIZE_KB, "%llu", ring_default_kb());
}

static int write_header(struct recorder *recorder)
{
	struct bytes header __cleanup(bytes_free) = { 0 };

	if (header_make(&header, recorder->plan->argv, recorder->functions))
		return -1;
	call_cost_add_metadata(&header, &recorder->cost);
	return recording_add_chunk(&recorder->recording, CHUNK_HEADER, &header);
}

static int read_stats(struct recorder *recorder)
{
	free(recorder->stats);
	recorder->stats = control_read("stats");
	return recorder->stats ? 0 : -1;
}

/* From here on the module refuses to clear or resize the rings, and to let another consume them. */
static int take_rings(struct recorder *recorder)
{
	if (recorder->flight)
		return recorder->shares_rings ? 0 : cpu_files_open(&recorder->rings, "raw", O_EXCL);
	recorder->drain = drain_start();
	return recorder->drain ? 0 : -1;
}

static int begin(struct recorder *recorder)
{
	recorder->functions = control_read("functions");
	if (!recorder->functions ||
	    recording_start_live(&recorder->recording, &recorder->output) ||
	    write_header(recorder))
		return -1;
	if (settings_has_extra(&recorder->session->wanted, "event"))
		format_finder_preload(recorder->recording.tracepoints.finder);
	inlined_warn(&recorder->session->wanted, &recorder->session->specs, recorder->functions,
		     recorder->plan->typedb);
	/* Types are loaded by this thread, so the drain thread is never held up by them. */
	recording_set_types(&recorder->recording, signatures_of_typedb(recorder->plan->typedb));
	recording_add_ioctls(&recorder->recording, recorder->plan->ioctls);
	recorder->recording.direct_calls.target_of = control_call_target;
	if (signals_received())
		return complain("interrupted before the recording began");
	if (take_rings(recorder) || read_stats(recorder))
		return -1;
	recorder->first_stats = xstrdup(recorder->stats);
	/* A stuck trigger also fires for an earlier call, which must then be in the file. */
	if (!strstr(recorder->session->wanted.text[SETTING_TRIGGERS] ?: "", "stuck:") &&
	    snapshot_skip_open_calls(&recorder->recording))
		return -1;
	if (session_start(recorder->session))
		return -1;
	/* A flight recorder replaces an earlier file only at the end, once it has events. */
	if (!recorder->flight && output_publish(&recorder->output))
		return -1;
	if (!recorder->session->command)
		complain("recording to %s; Ctrl-C ends it", shown(recorder->plan->path));
	return 0;
}

static void show_progress(const struct recorder *recorder, const char *doing)
{
	progress_show("%s: %llu events, %llu lost, %llu KiB", doing, recorder->recording.events,
		      stats_number(recorder->stats, "lost"), recorder->recording.size / 1024);
}

static bool goes_on(struct recorder *recorder, bool counted)
{
	return (!counted && !session_is_over(recorder->session)) ||
	       linger(&recorder->session->wanted, &recorder->linger_end_ns);
}

static int stream(struct recorder *recorder)
{
	u64 count = strtoull(recorder->session->wanted.text[SETTING_MAX_CALLS], NULL, 10);
	u64 stats_ns = clock_ns(CLOCK_MONOTONIC), flush_ns = stats_ns;
	bool counted = false;

	while (goes_on(recorder, counted)) {
		const u8 *blocks = NULL;
		long size = drain_take(recorder->drain, &blocks, WAIT_MS);
		u64 now = clock_ns(CLOCK_MONOTONIC);

		if (size < 0 || recording_add_blocks(&recorder->recording, blocks, (size_t)size))
			return -1;
		if (now - flush_ns >= FLUSH_NS) {
			flush_ns = now;
			if (recording_flush(&recorder->recording))
				return -1;
		}
		if (now - stats_ns < STATS_NS || (!count && !isatty(STDERR_FILENO)))
			continue;
		stats_ns = now;
		if (read_stats(recorder))
			return -1;
		counted = count && stats_number(recorder->stats, "calls_done") >= count;
		show_progress(recorder, "recording");
	}
	return 0;
}

static int finish(struct recorder *recorder)
{
	const u8 *blocks = NULL;
	long size;

	if (control_write("tracing_on", "0\n", false) || read_stats(recorder))
		return -1;
	signals_forward(&recorder->session->child);
	drain_stop(recorder->drain);
	while ((size = drain_take(recorder->drain, &blocks, WAIT_MS)) >= 0) {
		if (recording_add_blocks(&recorder->recording, blocks, (size_t)size))
			return -1;
		show_progress(recorder, "writing");
	}
	return snapshot_add_open_calls(&recorder->recording) ?:
	       recording_finish(&recorder->recording, recorder->stats);
}

static int await_trigger(struct recorder *recorder)
{
	struct pollfd frozen = { .fd = control_open("frozen", O_RDONLY), .events = POLLIN };
	int err = 0;

	if (frozen.fd < 0)
		return -1;
	while (!err && !frozen.revents && goes_on(recorder, false)) {
		if (poll(&frozen, 1, WAIT_MS) < 0 && errno != EINTR)
			err = complain("cannot wait for a trigger: %s", strerror(errno));
	}
	close(frozen.fd);
	return err;
}

static int finish_flight(struct recorder *recorder)
{
	if (control_write("tracing_on", "0\n", false))
		return -1;
	signals_forward(&recorder->session->child);
	recorder->unsaved = true;
	recorder->frozen = control_read("frozen");
	if (!recorder->frozen || read_stats(recorder) || snapshot_add(&recorder->recording))
		return -1;
	return recording_finish(&recorder->recording, recorder->stats) ?:
	       output_publish(&recorder->output);
}

static u64 stats_change(const struct recorder *recorder, const char *key)
{
	return sub_or_zero(stats_number(recorder->stats, key),
			   stats_number(recorder->first_stats, key));
}

static void summarize(const struct recorder *recorder)
{
	char *filtered __free(free) = control_read("filtered");
	char *tasks __free(free) = control_read("tasks");
	u64 writes = stats_change(recorder, "settings_writes");

	summary_print(&(struct summary){
		.recording = &recorder->recording,
		.settings = &recorder->session->wanted,
		.cost = recorder->cost,
		.functions = recorder->functions,
		.stats = recorder->stats,
		.filtered = filtered ?: "",
		.tasks = tasks ?: "",
		.task_options = recorder->task_options,
		.excludes_self = recorder->session->excludes_self,
		.nvtx = recorder->session->nvtx,
		.foreign_writes = sub_or_zero(writes, OWN_WRITES),
		.modules_not_followed = stats_change(recorder, "modules_not_followed"),
	});
}

static int record(struct recorder *recorder)
{
	int err;

	signals_set_output(recorder->output.temporary ? -1 : recorder->output.fd);
	if (recorder->flight)
		err = begin(recorder) ?: await_trigger(recorder) ?: finish_flight(recorder);
	else
		err = begin(recorder) ?: stream(recorder) ?: finish(recorder);
	signals_set_output(-1);
	message_transient(NULL);
	if (recorder->drain && drain_close(recorder->drain))
		err = -1;
	cpu_files_close(&recorder->rings);
	if (output_close(&recorder->output))
		err = -1;
	if (!err) {
		recorder->unsaved = false;
		summarize(recorder);
	}
	if (recorder->frozen)
		summary_print_trigger(recorder->frozen);
	return err;
}

/* Warns if a trace was set up already, by "kftrace start" or by a recorder that was killed. */
static int report_earlier_trace(struct recorder *recorder, const struct settings *old)
{
	if (!*old->text[SETTING_FILTER] && !*old->text[SETTING_TRIGGERS])
		return 0;
	if (read_stats(recorder))
		return -1;
	complain("functions were being traced already: %llu events are discarded, and the settings will be put back"
		 MORE "to be rid of them afterwards: kftrace reset",
		 stats_number(recorder->stats, "events"));
	return 0;
}

/* Looks for another consumer of the rings. Do this first, because setting up empties them. */
static int check_consumers(struct recorder *recorder)
{
	char *path __free(free) = control_path("trace_pipe");
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	recorder->shares_rings = fd < 0 && errno == EBUSY;
	if (fd >= 0)
		close(fd);
	if (!recorder->shares_rings)
		return 0;
	if (!recorder->flight)
		return complain_ring_busy("a CPU's raw file", ONE_CONSUMER);
	complain_ring_busy("a CPU's raw file", "the recording will lack the events that it takes");
	return 0;
}

/* Only switching tracing on ends a freeze. The rules go first, so that nothing is recorded. */
static int unfreeze(void)
{
	return control_write("filter", "", true) ?: control_write("triggers", "", true) ?:
	       control_write("tracing_on", "1\n", false) ?: control_write("tracing_on", "0\n", false);
}

static int restore_settings(const struct recorder *recorder, const struct settings *old)
{
	int err = 0;

	/* The old size would empty the ring, and the old rules would not explain its events. */
	if (recorder->unsaved)
		return complain("the ring keeps the events, and the settings stay as they are" MORE
				"try: kftrace dump -o FILE, and then kftrace reset");
	if (recorder->frozen && *recorder->frozen && *old->text[SETTING_TRACING_ON] == '0')
		err = unfreeze();
	return settings_restore(old) ?: err;
}

static int measure_and_apply(struct recorder *recorder)
{
	struct session *session = recorder->session;
	bool only_events = !*session->wanted.text[SETTING_FILTER] &&
			   settings_trace_events(&session->wanted);
	bool changed = !recorder->shares_rings && !only_events &&
		       call_cost_measure(&session->wanted, &recorder->cost);

	if (!session_apply(session, CLEAR_RING, "record"))
		return 0;
	/* The refusal has gone back only as far as the settings of the measurement. */
	if (changed) {
		if (!control_write("tracing_on", "0\n", false))
			control_write("trace", "", false);
		settings_restore(&session->saved);
	}
	return -1;
}

static int record_and_restore(struct recorder *recorder)
{
	struct session *session = recorder->session;
	int err;

	complete_settings(recorder);
	if (check_consumers(recorder) || report_earlier_trace(recorder, &session->saved) ||
	    measure_and_apply(recorder))
		return -1;
	err = record(recorder);
	return restore_settings(recorder, &session->saved) ?: err;
}

static bool any_stops(const char *triggers)
{
	for (; *triggers; triggers = strchr(triggers, '\n') + 1) {
		if (trigger_stops(triggers))
			return true;
	}
	return false;
}

int recorder_run(struct record_plan *plan)
{
	struct session *session = &plan->session;
	struct recorder recorder = { .plan = plan, .session = session };
	bool fired;
	int err;

	recorder.flight = *session->wanted.text[SETTING_TRIGGERS];
	/* Our exit orphans our process group, and a stopped process in it would get SIGHUP. */
	session->child.own_session = any_stops(session->wanted.text[SETTING_TRIGGERS]);
	name_task_options(&recorder);
	settings_set(&session->wanted, SETTING_ARGS, "1\n");
	if (control_can_trace())
		return EXIT_FAILURE;
	/* The module is loaded first, since it finds functions much faster than tracefs does. */
	if (session_lock(session) ||
	    compiler_run(&session->wanted, &session->specs, plan->typedb) || session_init(session))
		return session_end(session, -1, false);
	err = output_create(&recorder.output, plan->path) ?: record_and_restore(&recorder);
	output_close(&recorder.output);
	recording_free(&recorder.recording);
	free(recorder.functions);
	free(recorder.first_stats);
	free(recorder.stats);
	fired = recorder.frozen && *recorder.frozen;
	free(recorder.frozen);
	return session_end(session, err, fired);
}
