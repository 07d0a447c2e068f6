// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "base/message.h"
#include "file/used_pids.h"
#include "trace/metadata.h"

/* A line of names/pids or names/exited_pids. */
struct ids {
	u32 tid, pid, nstid, nspid, descends;
};

#define BYTES_MAX	(USED_PIDS_MAX * sizeof(struct ids))

/* Keeps or drops the oldest @size bytes of the undecided lines. */
static void decide(struct used_pids *pids, size_t size)
{
	struct bytes *undecided = &pids->undecided;

	for (size_t at = 0; at < size; at += sizeof(struct ids)) {
		const struct ids *ids = (struct ids *)(undecided->data + at);

		if (!ids->descends && !map_get(&pids->with_events, ids->pid))
			continue;
		if (pids->kept.size < BYTES_MAX)
			bytes_add(&pids->kept, ids, sizeof(*ids));
		else
			pids->lost++;
	}
	undecided->size -= size;
	if (undecided->size)
		memmove(undecided->data, undecided->data + size, undecided->size);
}

static void add_lines(struct used_pids *pids, const char *text)
{
	char *copy __free(free) = xstrdup(text ?: ""), *rest = copy;
	const char *line;

	while ((line = strsep(&rest, "\n"))) {
		struct ids ids;
		u64 number;

		if (sscanf(line, "%u %u %u %u %u", &ids.tid, &ids.pid, &ids.nstid, &ids.nspid,
			   &ids.descends) == 5)
			bytes_add(&pids->undecided, &ids, sizeof(ids));
		else if (sscanf(line, "lost %llu", &number) == 1)
			pids->lost += number;
		else if (sscanf(line, "next %llx", &number) == 1)
			pids->next_exit = number;
		if (pids->undecided.size == 2 * BYTES_MAX)
			decide(pids, BYTES_MAX);
	}
}

void used_pids_collect(struct used_pids *pids)
{
	char *text __free(free) = NULL;

	if (!pids->exits)
		return;
	text = pids->exits->at(pids->exits, pids->next_exit);
	add_lines(pids, text);
}

static int compare_ids(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct ids, descends));
}

void used_pids_save(struct used_pids *pids, const char *live, struct bytes *trailer)
{
	struct ids *all;
	size_t count;

	add_lines(pids, live);
	/* A thread is logged before it leaves the live ones, so this order misses none. */
	used_pids_collect(pids);
	decide(pids, pids->undecided.size);
	if (pids->lost)
		metadata_add_number(trailer, METADATA_NSPID_LOST, pids->lost);
	all = (struct ids *)pids->kept.data;
	count = pids->kept.size / sizeof(*all);
	if (!count)
		return;
	qsort(all, count, sizeof(*all), compare_ids);
	for (const struct ids *ids = all; ids < all + count; ids++) {
		if (ids == all || compare_ids(ids, ids - 1))
			bytes_printf(trailer, METADATA_NSPID "%c%u %u %u %u%c", '\0', ids->tid,
				     ids->pid, ids->nstid, ids->nspid, '\0');
	}
	if (pids->lost)
		complain("too many threads ended in containers: up to %llu of them lack their ids there" MORE
			 "a profile from a container may not match those; record for a shorter time",
			 pids->lost);
}

void used_pids_free(struct used_pids *pids)
{
	if (pids->exits)
		pids->exits->release(pids->exits);
	map_clear(&pids->with_events, NULL);
	bytes_free(&pids->undecided);
	bytes_free(&pids->kept);
}
