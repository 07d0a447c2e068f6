// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/gaps.h"

#define STILL_OPEN	(~0ULL)

/* Gaps with these causes hold only calls in interrupts, or whole calls in the core of a suspend. */
#define SPARES_TASKS	(1U << KFT_LOST_SHED | 1U << KFT_LOST_NESTED | 1U << KFT_LOST_SUSPEND)

/* For one CPU, the serial of its first event after its latest gap, or STILL_OPEN. */
struct cpu_gaps {
	u64 any_end;
	u64 dropped_end;	/* the same for gaps with a cause outside KFT_GAP_KEEPS_NESTING */
};

static bool has_only(const struct kft_event *gap, unsigned int causes)
{
	return gap->causes && !(gap->causes & ~causes);
}

static void begin_gap(struct gaps *gaps, const struct kft_event *gap, u64 serial)
{
	struct cpu_gaps *cpu = map_get(&gaps->by_cpu, gap->cpu);

	if (!cpu) {
		cpu = xcalloc(1, sizeof(*cpu));
		map_put(&gaps->by_cpu, gap->cpu, cpu);
	}
	cpu->any_end = STILL_OPEN;
	if (!has_only(gap, KFT_GAP_KEEPS_NESTING))
		cpu->dropped_end = STILL_OPEN;
	gaps->count++;
	gaps->until_ns = MAX(gaps->until_ns, gap->until_ns);
	if (has_only(gap, SPARES_TASKS))
		return;
	gaps->task_serial = serial;
	gaps->task_until_ns = MAX(gaps->task_until_ns, gap->until_ns);
}

void gaps_add(struct gaps *gaps, const struct kft_event *event, u64 serial)
{
	struct cpu_gaps *cpu;

	if (event->type == KFT_REC_LOST) {
		begin_gap(gaps, event, serial);
		return;
	}
	/* A recovered entry lies inside the gap that has swallowed its record. */
	cpu = event->call & CALL_RECOVERED ? NULL : map_get(&gaps->by_cpu, event->cpu);
	if (cpu && cpu->any_end == STILL_OPEN)
		cpu->any_end = serial;
	if (cpu && cpu->dropped_end == STILL_OPEN)
		cpu->dropped_end = serial;
}

struct gap_effect gaps_since(const struct gaps *gaps, const struct last_seen *last,
			     const struct kft_event *event)
{
	const struct cpu_gaps *cpus[] = {
		map_get(&gaps->by_cpu, last->cpu), map_get(&gaps->by_cpu, event->cpu),
	};
	struct gap_effect effect = { DOUBT_NONE };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cpus); i++) {
		if (cpus[i] && cpus[i]->dropped_end > last->serial)
			return (struct gap_effect){ DOUBT_STRONG, true };
		if (cpus[i] && cpus[i]->any_end > last->serial && kft_event_level(event))
			effect = (struct gap_effect){ DOUBT_WEAK, true };
	}
	/* Any task but an idle one may have moved to the CPU with the gap, and back. */
	if (event->tid && (gaps->task_serial > last->serial || gaps->task_until_ns > last->ns))
		effect.doubt = DOUBT_WEAK;
	return effect;
}

void gaps_free(struct gaps *gaps)
{
	map_clear(&gaps->by_cpu, free);
}
