// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/range_stats.h"

/* Sums stop here, since a span can claim any time. */
#define SUM_MAX		(~0ULL >> 1)

u64 add_capped(u64 sum, u64 more)
{
	return more > SUM_MAX - sum ? SUM_MAX : sum + more;
}

void tally_add(struct tally *tally, u64 count, u64 ns, bool timed)
{
	tally->count += count;
	tally->ns = add_capped(tally->ns, ns);
	tally->timed |= timed;
}

struct tally *tally_of(struct tallies *tallies, const struct subject *subject)
{
	struct tally *tally = map_get(&tallies->by_subject, (size_t)subject);

	if (!tally) {
		tally = xcalloc(1, sizeof(*tally));
		tally->subject = subject;
		array_add(tallies->all, tallies->count, tally);
		map_put(&tallies->by_subject, (size_t)subject, tally);
	}
	return tally;
}

void tallies_add(struct tallies *sum, const struct tallies *more)
{
	size_t i;

	for (i = 0; i < more->count; i++) {
		const struct tally *tally = more->all[i];

		tally_add(tally_of(sum, tally->subject), tally->count, tally->ns, tally->timed);
	}
	tally_add(&sum->sum, more->sum.count, more->sum.ns, more->sum.timed);
}

void tallies_free(struct tallies *tallies)
{
	map_clear(&tallies->by_subject, free);
	free(tallies->all);
}
