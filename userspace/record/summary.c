// SPDX-License-Identifier: GPL-2.0
/* Reports the size of a recording, and its losses with their causes. */
#include "base/array.h"
#include "base/message.h"
#include "control/cgroup.h"
#include "control/ring_size.h"
#include "record/summary.h"
#include "trace/metadata.h"

#define NOISIEST	3

static void report_noisiest(const struct recording *recording)
{
	const struct used_symbols *used = &recording->used_symbols;
	struct func_count **counts = used->counts;
	const struct tracepoint *tracepoint = used_formats_noisiest(&recording->tracepoints);
	struct bytes text __cleanup(bytes_free) = { 0 };
	size_t i;

	for (i = 0; i < used->nr_counts && i < NOISIEST; i++)
		bytes_printf(&text, MORE "-n %.*s (%llu%% of the recorded events)",
			     (int)strcspn(counts[i]->name, " "), counts[i]->name,
			     100 * counts[i]->events / recording->events);
	if (text.size)
		complain("to leave out the noisiest functions:%s", (char *)text.data);
	if (tracepoint)
		complain("the noisiest tracepoint is %s (%llu%% of the recorded events)",
			 tracepoint->name, 100 * tracepoint->hits / recording->events);
}

static void report_losses(const struct recording *recording, const struct settings *settings,
			  const char *stats)
{
	static const struct {
		const char *key, *what;
	} losses[] = {
		{ "lost_shed", "events lost (shed to keep interrupts on time); trace less of them" },
		{ "lost_nested", "events lost (interrupts nested inside the tracer)" },
		{ "lost_missed", "events lost (passed over by the kernel's return hook); try --max-graph-depth, or fewer functions" },
		{ "lost_scope", "events lost (too many tasks in traced calls); try -F, -P or --comm" },
		{ "lost_suspend", "events lost (in the core of a suspend, where no clock runs)" },
		{ "lost_no_ring", "events lost (a CPU came online with no memory for a ring); try a smaller -b" },
		{ "overwritten", "events overwritten by newer ones; a larger -b keeps more" },
		{ "stacks_shed", "stacks left out to keep interrupts on time" },
		{ "returns_missed", "returns missed; those calls have no duration" },
	};
	u64 kb = strtoull(settings->text[SETTING_BUFFER_SIZE_KB], NULL, 10);
	u64 full = stats_number(stats, "lost_full");
	u64 larger = full ? MIN(kb < 4096 ? 16384 : 4 * kb, ring_largest_kb(kb)) : 0;
	size_t i;

	if (larger > kb)
		complain("%llu event%s lost (ring full); try -b %llu", full, plural(full), larger);
	else if (full)
		complain("%llu event%s lost (ring full), and -b cannot be larger on this machine", full,
			 plural(full));
	for (i = 0; i < ARRAY_SIZE(losses); i++) {
		if (stats_number(stats, losses[i].key))
			complain("%llu %s", stats_number(stats, losses[i].key), losses[i].what);
	}
	/* Tracing less would not help with a suspend or a missing ring. */
	if (stats_number(stats, "lost") >
	    stats_number(stats, "lost_suspend") + stats_number(stats, "lost_no_ring"))
		report_noisiest(recording);
}

static void report_handoffs(const char *stats)
{
	u64 overflowed = stats_number(stats, "handoffs_overflowed");
	u64 untraced = stats_number(stats, "handoffs_untraced");

	if (overflowed)
		complain("%llu hand-off%s not followed (too many were waiting at once)" MORE
			 "follow fewer requests, with -g, -F, --if or --count", overflowed,
			 plural(overflowed));
	if (untraced)
		complain("%llu hand-off%s not followed (the callback is not traced)" MORE
			 "'kftrace report' names each callback; add it with -l", untraced,
			 plural(untraced));
}

static void report_cost(const struct call_cost *cost)
{
	if (cost->inside_ns)
		complain("tracing adds about %llu ns to a call, %llu ns of it to the call's own duration",
			 cost->whole_ns, cost->inside_ns);
	else if (cost->whole_ns)
		complain("tracing adds about %llu ns to a call", cost->whole_ns);
}

static void report_removed_cgroups(const char *tasks)
{
	char *copy __free(free) = xstrdup(tasks), *rest = copy, *line;

	while ((line = strsep(&rest, "\n"))) {
		char *end = strrchr(line, ' ');

		if (strncmp(line, CGROUP_RULE, strlen(CGROUP_RULE)) || strcmp(end, CGROUP_REMOVED))
			continue;
		*end = '\0';
		complain("the %s was removed meanwhile" MORE
			 "a new one of that name was not traced; to cover a restart, name its parent",
			 shown(line));
	}
}

void summary_print(const struct summary *summary)
{
	const struct recording *recording = summary->recording;

	report_cost(&summary->cost);
	complain("wrote %llu event%s to %s (%llu KiB), %llu lost", recording->events,
		 plural(recording->events), shown(recording->output->path),
		 (recording->size + 1023) / 1024, stats_number(summary->stats, "lost"));
	if (summary->foreign_writes)
		complain("another program wrote to the module's settings %llu time%s meanwhile" MORE
			 "if it paused the trace or changed the rules, calls are missing and not counted",
			 summary->foreign_writes, plural(summary->foreign_writes));
	if (summary->modules_not_followed)
		complain("a module came or went, and the hooks could not be changed for it" MORE
			 "its calls may be missing and not counted; dmesg has the reason");
	report_removed_cgroups(summary->tasks);
	summary_print_filtered(summary);
	if (summary->excludes_self)
		complain("kftrace and its interrupts were left out: it would trace itself");
	else if (!recording->events && *summary->settings->text[SETTING_TASKS])
		complain("only some tasks were traced, and a driver often works in kernel threads" MORE
			 "try without %s", summary->task_options);
	if (summary->nvtx && !recording->markers)
		complain("--nvtx: no NVTX range or mark arrived" MORE
			 "the command made none, is static or setuid, or lost the variables that kftrace set");
	report_handoffs(summary->stats);
	summary_print_ustacks(recording);
	report_losses(recording, summary->settings, summary->stats);
}
