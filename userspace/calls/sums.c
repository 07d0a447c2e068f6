// SPDX-License-Identifier: GPL-2.0
#include "calls/sums.h"

static struct split_sums *splits_of(struct call_sums *sums)
{
	if (!sums->splits)
		sums->splits = xcalloc(1, sizeof(*sums->splits));
	return sums->splits;
}

void sums_add_call(struct call_sums *sums, const struct counted_call *call)
{
	sums->calls++;
	sums->open_calls += !!call->open_ns;
	if (call->sched) {
		splits_of(sums)->calls += call->is_split;
		split_add(&sums->splits->self, &call->self);
	}
	if (call->exit) {
		sums->self_ns += call->times.self_ns;
		histogram_add(&sums->durations, call->times.total_ns);
	}
}

void sums_add_totals(struct call_sums *sums, const struct counted_call *call)
{
	sums->total_ns += call->times.total_ns;
	sums->tracer_ns += call->tracer_ns;
	sums->open_ns += call->open_ns;
	if (call->sched)
		split_add(&splits_of(sums)->total, &call->total);
	if (call->exit && call->exit->body)
		counter_sums_add(&sums->counters, call->exit);
}

void sums_merge_totals(struct call_sums *sums, const struct call_sums *other)
{
	sums->total_ns += other->total_ns;
	sums->tracer_ns += other->tracer_ns;
	sums->open_ns += other->open_ns;
	if (other->splits)
		split_add(&splits_of(sums)->total, &other->splits->total);
	for (size_t i = 0; i < other->counters.count; i++) {
		const struct counter_sum *part = &other->counters.all[i];
		struct counter_sum *sum = (void *)counter_sums_find(&sums->counters, part->name);

		if (!sum) {
			array_add(sums->counters.all, sums->counters.count, *part);
			continue;
		}
		sum->count += MIN(part->count, KFT_COUNT_UNKNOWN - 1 - sum->count);
		sum->known += part->known;
		sum->unknown += part->unknown;
	}
}

void sums_free(struct call_sums *sums)
{
	histogram_free(&sums->durations);
	free(sums->splits);
	free(sums->counters.all);
}

void sums_delete(void *sums)
{
	sums_free(sums);
	free(sums);
}
