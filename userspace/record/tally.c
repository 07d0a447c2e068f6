// SPDX-License-Identifier: GPL-2.0
/* Counting needs no order, so each block is decoded as it comes, and the CPUs are not merged. */
#include "base/clock.h"
#include "base/message.h"
#include "control/files.h"
#include "control/value_names.h"
#include "record/drain.h"
#include "record/tally.h"
#include "trace/event.h"

/* At this many groups they are handed over, so that a busy interval needs no more memory. */
#define GROUPS_MAX	16384
#define WAIT_MS		20

struct tallied_func {
	struct func func;	/* only its groups are used */
	const struct symbol *symbol;
	u64 address;
	u64 ungrouped;
};

static void release_source(struct source *source)
{
	free(source);
}

static int read_symbols(struct source *source, const char *file)
{
	char *text = control_read(file);

	if (!text)
		return -1;
	return symbols_add(source->symbols, text) ? complain("the module's %s is malformed", file) :
						    0;
}

int tally_open(struct tally *tally, struct typedb *typedb)
{
	struct source *source = xcalloc(1, sizeof(*source));

	tally->source = source;
	source->release = release_source;
	source->symbols = symbols_new();
	source->signatures = signatures_of_typedb(typedb);
	source->value_names.live = live_names_open();
	source->info.graph = tally->at_exit;
	uname(&source->info.machine);
	if (read_symbols(source, "names/kernel"))
		return -1;
	tally->drain = drain_start();
	return tally->drain ? 0 : -1;
}

static bool hand_over(void *value, void *context)
{
	struct tallied_func *counted = value;
	const struct symbol *symbol = counted->symbol;
	const struct map *groups = &counted->func.groups;
	struct tally *tally = context;
	char address[sizeof("0xffffffffffffffff")];
	struct tallied row = {
		symbol ? symbol->name : address,
		symbol && symbol->image->id ? symbol->image->name : NULL, NULL, counted->ungrouped,
	};

	sprintf(address, "0x%llx", counted->address);
	if (row.calls)
		tally->add(tally, &row);
	for (size_t i = 0; i < groups->size; i++) {
		const struct group *group = groups->slots[i].value;

		if (!group)
			continue;
		row.value = group_text(group);
		row.calls = group->sums.calls;
		tally->add(tally, &row);
	}
	map_clear(&counted->func.groups, sums_delete);
	free(counted);
	return true;
}

void tally_flush(struct tally *tally)
{
	ordered_sweep(&tally->funcs, hand_over, tally);
	tally->nr_groups = 0;
}

/* New symbols can move the old ones, so nothing may point to those any more. */
static int read_names(struct tally *tally, u32 version)
{
	char *layouts __free(free) = control_read("names/layouts");
	struct source *source = tally->source;

	tally_flush(tally);
	map_clear(&source->bindings, bindings_free);
	if (!layouts || read_symbols(source, "names/modules"))
		return -1;
	source->layouts.size = 0;
	bytes_printf(&source->layouts, "%s", layouts);
	value_names_outdate(&source->value_names);
	value_names_prepare(&source->value_names);
	tally->names = version;
	tally->has_names = true;
	return 0;
}

static void count_call(struct tally *tally, const struct kft_event *entry,
		       const struct kft_event *exit)
{
	struct tallied_func *counted = map_get(&tally->funcs.by_key, entry->func);
	struct group *group;

	if (!counted) {
		counted = xcalloc(1, sizeof(*counted));
		counted->symbol = source_func(tally->source, entry);
		counted->address = entry->func;
		ordered_add(&tally->funcs, entry->func, counted);
	}
	group = grouping_find(&tally->grouping, tally->source, &counted->func, entry, exit);
	if (!group)
		counted->ungrouped++;
	else if (!group->sums.calls++ && ++tally->nr_groups == GROUPS_MAX)
		tally_flush(tally);
}

static void count_event(struct tally *tally, const struct kft_event *event)
{
	if (event->type == KFT_REC_LOST) {
		tally->lost += event->count;
	} else if (event_is_entry(event) && !(tally->at_exit && event->call & KFT_CALL_RETURNS)) {
		count_call(tally, event, NULL);
	} else if (event->type == KFT_REC_EXIT && tally->at_exit) {
		struct kft_event entry = { event->ns, .type = KFT_REC_CALL, .func = event->func };

		results_add(&tally->source->results, event);
		count_call(tally, &entry, event);
	}
}

static int count_block(struct tally *tally, const u8 *block)
{
	struct kft_decoder *decoder;
	struct kft_event event;
	struct kft_block head;
	int got;

	memcpy(&head, block, sizeof(head));
	if ((!tally->has_names || (s32)(head.names - tally->names) > 0) &&
	    read_names(tally, head.names))
		return -1;
	decoder = map_get(&tally->decoders, head.cpu);
	if (!decoder) {
		decoder = xcalloc(1, sizeof(*decoder));
		map_put(&tally->decoders, head.cpu, decoder);
	}
	got = kft_decoder_load(decoder, block, KFT_BLOCK_SIZE);
	while (got >= 0 && (got = kft_decode(decoder, &event)) > 0)
		count_event(tally, &event);
	return got ? complain("a block of CPU %u cannot be decoded; use the kftrace of this module",
			      head.cpu) : 0;
}

static int count_blocks(struct tally *tally, const u8 *blocks, long size)
{
	for (long at = 0; at + KFT_BLOCK_SIZE <= size; at += KFT_BLOCK_SIZE) {
		if (count_block(tally, blocks + at))
			return -1;
	}
	return 0;
}

int tally_read(struct tally *tally, u64 until_ns)
{
	const u8 *blocks = NULL;
	long size;

	do {
		size = drain_take(tally->drain, &blocks, 0);
		if (size < 0 || count_blocks(tally, blocks, size))
			return -1;
	} while (size && clock_ns(CLOCK_MONOTONIC) < until_ns);
	return 0;
}

int tally_read_rest(struct tally *tally)
{
	const u8 *blocks = NULL;
	long size;

	drain_stop(tally->drain);
	while ((size = drain_take(tally->drain, &blocks, WAIT_MS)) >= 0) {
		if (count_blocks(tally, blocks, size))
			return -1;
	}
	return 0;
}

int tally_close(struct tally *tally)
{
	int err = tally->drain ? drain_close(tally->drain) : 0;

	tally_flush(tally);
	map_clear(&tally->decoders, free);
	source_close(tally->source);
	return grouping_finish(&tally->grouping) ?: err;
}
