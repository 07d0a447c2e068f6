// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "trace/counters.h"

static u64 add_up(u64 a, u64 b)
{
	return a + b < a ? KFT_COUNT_UNKNOWN - 1 : MIN(a + b, KFT_COUNT_UNKNOWN - 1);
}

const struct counter_sum *counter_sums_find(const struct counter_sums *sums, const char *name)
{
	for (size_t i = 0; i < sums->count; i++) {
		if (!strcmp(sums->all[i].name, name))
			return &sums->all[i];
	}
	return NULL;
}

void counter_sums_add(struct counter_sums *sums, const struct kft_event *exit)
{
	struct kft_counted counted;

	for (unsigned int at = 0; kft_event_counter(exit, &at, &counted);) {
		struct counter_sum *sum = (void *)counter_sums_find(sums, counted.name);

		if (!sum && sums->count == COUNTER_SUMS_MAX)
			continue;
		if (!sum) {
			array_add(sums->all, sums->count, (struct counter_sum){ 0 });
			sum = &sums->all[sums->count - 1];
			memcpy(sum->name, counted.name, strlen(counted.name));
		}
		if (counted.count == KFT_COUNT_UNKNOWN) {
			sum->unknown++;
		} else {
			sum->known++;
			sum->count = add_up(sum->count, counted.count);
		}
	}
}

bool counters_fold(struct kept_event *sum, const struct kft_event *exit)
{
	u64 counts[KFT_COUNTERS_MAX];
	unsigned int places[KFT_COUNTERS_MAX], count = 0, at = 0, next = 0;
	struct kft_counted one, other;

	if (sum->event.body_size != exit->body_size)
		return false;
	for (; kft_event_counter(exit, &next, &other); count++) {
		places[count] = at;
		if (!kft_event_counter(&sum->event, &at, &one) || strcmp(one.name, other.name) ||
		    (one.count == KFT_COUNT_UNKNOWN) != (other.count == KFT_COUNT_UNKNOWN))
			return false;
		counts[count] = one.count == KFT_COUNT_UNKNOWN ? one.count :
								 add_up(one.count, other.count);
	}
	/* The body of a kept event is its own copy. */
	while (count--)
		memcpy((u8 *)sum->event.body + places[count], &counts[count], sizeof(u64));
	return true;
}
