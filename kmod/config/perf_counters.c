// SPDX-License-Identifier: GPL-2.0
/* The extra "+counter NAME", with the names and aliases that perf gives its counters. */
#include <linux/perf_event.h>

#include "extras.h"
#include "hooks/perf_events.h"

/* Each entry of these tables lists the names for its index, separated by blanks. */
static const char *const hardware[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = "cycles cpu-cycles",
	[PERF_COUNT_HW_INSTRUCTIONS] = "instructions",
	[PERF_COUNT_HW_CACHE_REFERENCES] = "cache-references",
	[PERF_COUNT_HW_CACHE_MISSES] = "cache-misses",
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "branches branch-instructions",
	[PERF_COUNT_HW_BRANCH_MISSES] = "branch-misses",
	[PERF_COUNT_HW_BUS_CYCLES] = "bus-cycles",
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "stalled-cycles-frontend idle-cycles-frontend",
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "stalled-cycles-backend idle-cycles-backend",
	[PERF_COUNT_HW_REF_CPU_CYCLES] = "ref-cycles",
};

static const char *const software[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = "cpu-clock",
	[PERF_COUNT_SW_TASK_CLOCK] = "task-clock",
	[PERF_COUNT_SW_PAGE_FAULTS] = "page-faults faults",
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = "context-switches cs",
	[PERF_COUNT_SW_CPU_MIGRATIONS] = "cpu-migrations migrations",
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = "minor-faults",
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = "major-faults",
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] = "alignment-faults",
	[PERF_COUNT_SW_EMULATION_FAULTS] = "emulation-faults",
};

static const char *const caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "L1-dcache l1-d l1d L1-data",
	[PERF_COUNT_HW_CACHE_L1I] = "L1-icache l1-i l1i L1-instruction",
	[PERF_COUNT_HW_CACHE_LL] = "LLC L2",
	[PERF_COUNT_HW_CACHE_DTLB] = "dTLB d-tlb Data-TLB",
	[PERF_COUNT_HW_CACHE_ITLB] = "iTLB i-tlb Instruction-TLB",
	[PERF_COUNT_HW_CACHE_BPU] = "branch branches bpu btb bpc",
	[PERF_COUNT_HW_CACHE_NODE] = "node",
};

static const char *const cache_operations[] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = "load loads read",
	[PERF_COUNT_HW_CACHE_OP_WRITE] = "store stores write",
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = "prefetch prefetches speculative-read speculative-load",
};

static const char *const cache_results[] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = "refs Reference ops access",
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = "misses miss",
};

/* If *@text begins with a name in @table, moves past that and its '-'. Returns its index or -1. */
static int take_from(const char **text, const char *const *table, unsigned int count)
{
	const char *name, *at = *text;
	size_t size;

	while (count--) {
		for (name = table[count]; *name; name = skip_spaces(name + size)) {
			size = strcspn(name, " ");
			if (strncmp(at, name, size) || (at[size] && at[size] != '-'))
				continue;
			*text = at + size + (at[size] && at[size + 1]);
			return count;
		}
	}
	return -1;
}

#define take(text, table) take_from(text, table, ARRAY_SIZE(table))

static bool is_whole(const char *name, const char *const *table, unsigned int count, u64 *config)
{
	int index = take_from(&name, table, count);

	*config = index;
	return index >= 0 && !*name;
}

/* As in perf, the operation and the result may be left out, and are then loads and accesses. */
static bool is_cache_event(const char *name, u64 *config)
{
	int cache = take(&name, caches), operation = take(&name, cache_operations);
	int result = take(&name, cache_results);

	*config = cache | max(operation, 0) << 8 | max(result, 0) << 16;
	return cache >= 0 && !*name;
}

static bool is_raw_event(const char *name, u64 *config)
{
	return name[0] == 'r' && isxdigit(name[1]) && !kstrtou64(name + 1, 16, config);
}

static bool parse(const char *name, struct kft_perf_counter *counter)
{
	if (is_whole(name, hardware, ARRAY_SIZE(hardware), &counter->config))
		counter->type = PERF_TYPE_HARDWARE;
	else if (is_whole(name, software, ARRAY_SIZE(software), &counter->config))
		counter->type = PERF_TYPE_SOFTWARE;
	else if (is_cache_event(name, &counter->config))
		counter->type = PERF_TYPE_HW_CACHE;
	else if (is_raw_event(name, &counter->config))
		counter->type = PERF_TYPE_RAW;
	else
		return false;
	return strscpy(counter->name, name, sizeof(counter->name)) > 0;
}

static int check(const char *name, struct kft_parse_error *error)
{
	struct kft_perf_counter counter;

	if (!parse(name, &counter))
		return kft_reject(error, name,
				  "expected one of perf's counters, such as cycles, cache-misses, page-faults, LLC-load-misses or r01c4");
	return kft_perf_check(&counter, error);
}

static unsigned int list(const struct kft_rules *filter, struct kft_perf_counter *counters)
{
	const struct kft_extra *extra;
	unsigned int count = 0;

	kft_for_each_extra(extra, filter, &kft_counter_extra)
		count += parse(extra->argument, &counters[count]);
	return count;
}

static int prepare(const struct kft_rules *next, struct kft_parse_error *error)
{
	struct kft_perf_counter counters[KFT_COUNTERS_MAX];

	return kft_perf_prepare(counters, list(next, counters), error);
}

static void commit(const struct kft_rules *filter)
{
	struct kft_perf_counter counters[KFT_COUNTERS_MAX];

	kft_perf_commit(counters, list(filter, counters));
}

const struct kft_extra_kind kft_counter_extra = {
	.name = "counter", .most = KFT_COUNTERS_MAX,
	.check = check, .prepare = prepare, .commit = commit,
};
