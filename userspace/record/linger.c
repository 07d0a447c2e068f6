// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "base/memory.h"
#include "control/files.h"
#include "record/linger.h"
#include "record/signals.h"
#include "trace/metadata.h"

bool linger(const struct settings *wanted, u64 *end_ns)
{
	char *stats __free(free) = NULL;
	u64 now = clock_ns(CLOCK_MONOTONIC);

	if (!*end_ns)
		*end_ns = now + LINGER_MS * (NS_PER_SECOND / 1000);
	if (!settings_has_extra(wanted, "follow") || signals_received() || now >= *end_ns)
		return false;
	stats = control_read("stats");
	return stats_number(stats, "handoffs_waiting") || stats_number(stats, "handoffs_running");
}
