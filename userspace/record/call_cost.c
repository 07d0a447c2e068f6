// SPDX-License-Identifier: GPL-2.0
/*
 * Times a traced system call against its untraced twin. Both only map a scheduling policy to a
 * number. Their rounds alternate, so that a change of the CPU's speed affects both.
 */
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/message.h"
#include "control/cpus.h"
#include "control/files.h"
#include "control/traceable.h"
#include "kmod/lib/decode.h"
#include "record/call_cost.h"
#include "symbols/extras.h"

#ifdef __aarch64__
#define FUNCTION	"__arm64_sys_sched_get_priority_max"
#else
#define FUNCTION	"__x64_sys_sched_get_priority_max"
#endif

/* What the rings hold. */
struct tally {
	u64 events;
	u64 calls;		/* entries without a graph, and returns with one */
	u64 least_recorded;	/* as in struct cost_rounds */
};

static u64 least(const u64 *times, size_t except)
{
	u64 best = ~0ULL;

	for (size_t i = 0; i < COST_ROUNDS; i++)
		best = i == except ? best : MIN(best, times[i]);
	return best;
}

/* The second best time, which equals the best if two rounds share that. */
static u64 runner_up(const u64 *times)
{
	u64 worst = 0;

	for (size_t i = 0; i < COST_ROUNDS; i++)
		worst = MAX(worst, least(times, i));
	return worst;
}

struct call_cost call_cost_of(const struct cost_rounds *rounds)
{
	u64 traced = least(rounds->traced, COST_ROUNDS);
	u64 untraced = least(rounds->untraced, COST_ROUNDS);
	u64 doubt = runner_up(rounds->traced) - traced + runner_up(rounds->untraced) - untraced;
	u64 added = traced - untraced;

	/* A best round that no other comes near may itself have been disturbed. */
	if (traced < untraced + COST_CALLS || doubt > added / 4 || rounds->least_recorded > added)
		return (struct call_cost){ 0 };
	return (struct call_cost){
		.whole_ns = (added + COST_CALLS / 2) / COST_CALLS,
		.inside_ns = (rounds->least_recorded + COST_CALLS / 2) / COST_CALLS,
	};
}

static u64 time_round(long number)
{
	u64 start = clock_ns(CLOCK_MONOTONIC);

	for (int i = 0; i < COST_CALLS; i++)
		syscall(number, SCHED_OTHER);
	return clock_ns(CLOCK_MONOTONIC) - start;
}

/* A ring has no borders between rounds, so any COST_CALLS returns in a row count as one. */
static void tally_ring(struct tally *tally, int fd, u16 type)
{
	struct kft_decoder decoder = { 0 };
	u8 block[KFT_BLOCK_SIZE];
	struct kft_event event;
	u64 count = 0, sum = 0;
	ssize_t got;

	while ((got = TEMP_FAILURE_RETRY(read(fd, block, sizeof(block)))) > 0 &&
	       !kft_decoder_load(&decoder, block, (size_t)got)) {
		while (kft_decode(&decoder, &event) > 0) {
			tally->events++;
			/* With no type to look for, one event answers the question. */
			if (!type)
				return;
			if (event.type != type)
				continue;
			sum += event.duration_ns;
			if (++count % COST_CALLS)
				continue;
			if (!tally->calls || sum < tally->least_recorded)
				tally->least_recorded = sum;
			tally->calls += COST_CALLS;
			sum = 0;
		}
	}
}

static int tally_rings(struct tally *tally, u16 type)
{
	struct cpu_files files;
	int err = cpu_files_open(&files, "snapshot", 0);

	for (unsigned int i = 0; !err && i < files.count; i++)
		tally_ring(tally, files.fds[i], type);
	cpu_files_close(&files);
	return err;
}

static bool can_measure(void)
{
	struct kft_pattern pattern = { .name = FUNCTION, .module = KFT_KERNEL_NAME };
	struct traceables found __cleanup(traceables_free) = { 0 };
	struct tally tally = { 0 };

	/* An earlier trace must keep its events and its freeze if the new settings are refused. */
	return traceables_can_be_asked() && !control_peek("triggers") && !control_peek("frozen") &&
	       !tally_rings(&tally, 0) && !tally.events &&
	       !traceables_read_matching(&found, &(struct pattern_list){ &pattern, 1 }) &&
	       found.count == 1;
}

static int attach(const struct settings *wanted)
{
	struct settings own __cleanup(settings_free) = { 0 };
	const char *extras = wanted->extras;

	/* Counters make every call several times as costly. */
	for (char *name; (name = extras_next(&extras, "counter")); free(name))
		settings_add_extra(&own, "counter %s", name);
	settings_set(&own, SETTING_GRAPH, wanted->text[SETTING_GRAPH]);
	settings_set(&own, SETTING_STACK, wanted->text[SETTING_STACK]);
	settings_set(&own, SETTING_WRAP, wanted->text[SETTING_WRAP]);
	settings_set(&own, SETTING_FILTER, FUNCTION ":mod:" KFT_KERNEL_NAME " { args=3 }\n");
	settings_set(&own, SETTING_NOTRACE, "");
	settings_set(&own, SETTING_ROOTS, "");
	settings_set(&own, SETTING_TASKS, "");
	settings_set(&own, SETTING_COUNT, "0\n");
	settings_set(&own, SETTING_MAX_GRAPH_DEPTH, "0\n");
	settings_set(&own, SETTING_MAX_CALLS, "0\n");
	settings_set(&own, SETTING_ARGS, "1\n");
	/* A full ring that drops new events would make the calls look cheap. */
	settings_set(&own, SETTING_OVERWRITE, "1\n");
	settings_set(&own, SETTING_TRACING_ON, "1\n");
	return settings_apply(&own, CLEAR_RING);
}

static struct call_cost measure(const struct settings *wanted)
{
	bool graph = *wanted->text[SETTING_GRAPH] == '1';
	struct cost_rounds rounds;
	struct tally tally = { 0 };

	if (attach(wanted))
		return (struct call_cost){ 0 };
	for (int i = 0; i < COST_ROUNDS; i++) {
		rounds.untraced[i] = time_round(SYS_sched_get_priority_min);
		rounds.traced[i] = time_round(SYS_sched_get_priority_max);
	}
	/* The events prove that the calls were traced, which seccomp could have prevented. */
	if (tally_rings(&tally, graph ? KFT_REC_EXIT : KFT_REC_ENTRY) || !tally.calls)
		return (struct call_cost){ 0 };
	rounds.least_recorded = tally.least_recorded;
	return call_cost_of(&rounds);
}

bool call_cost_measure(const struct settings *wanted, struct call_cost *cost)
{
	bool possible;

	/* A failure here only costs the figure. One that matters will come again, and be told. */
	messages_mute(true);
	possible = can_measure();
	if (possible)
		*cost = measure(wanted);
	messages_mute(false);
	return possible;
}
