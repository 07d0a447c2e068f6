// SPDX-License-Identifier: GPL-2.0
#include "join.h"

/* A function's entry hook has returned by this offset. */
#define HOOK_END	12

static unsigned int first_slot(unsigned int level)
{
	return level ? KFT_JOIN_TASK_SLOTS + (level - 1) * KFT_JOIN_IRQ_SLOTS : 0;
}

static bool is_over_by(const struct kft_join_entry *entry, const struct kft_event *event)
{
	u32 above = (entry->stamp - event->stamp) & KFT_POSITION_MASK;

	/* With interrupts off it may be an interrupt's entry code, on another stack. */
	if (event->state & KFT_STATE_IRQS_OFF && !entry->irqs_off)
		return false;
	return !above || above > KFT_POSITION_MASK / 2;
}

/* A return can come at another level than its call did: irq_exit() is one. */
static void note_exit(struct kft_join *join, const struct kft_event *exit)
{
	unsigned int level, count;

	for (level = 0; level < KFT_JOIN_LEVELS; level++) {
		const struct kft_join_entry *entries = join->entries + first_slot(level);

		for (count = join->counts[level]; count--; ) {
			if (entries[count].stamp == exit->stamp) {
				join->counts[level] = (u8)count;
				return;
			}
		}
	}
}

int kft_join_add(struct kft_join *join, const struct kft_event *event)
{
	unsigned int level = kft_state_level(event->state), first = first_slot(level), count;
	bool sure = !(event->state & KFT_STATE_CHOSEN) && !(event->epoch & 1);
	unsigned int i;

	if (event->epoch != join->epoch) {
		memset(join->counts, 0, sizeof(join->counts));
		join->rooted = false;
	}
	join->epoch = event->epoch;
	if (event->state & KFT_STATE_OUTERMOST) {
		join->counts[level] = 0;
		join->rooted = true;
	}
	if (event->type == KFT_REC_EXIT)
		note_exit(join, event);
	if (event->type != KFT_REC_ENTRY && event->type != KFT_REC_CALL)
		return -1;

	count = join->counts[level];
	while (count && is_over_by(&join->entries[first + count - 1], event))
		count--;
	if (first + count == first_slot(level + 1))
		count = 0;
	/* One that had to stay is over all the same if this one took its place. */
	for (i = 0; event->state & KFT_STATE_IRQS_OFF && i < count; i++)
		if (!((join->entries[first + i].stamp ^ event->stamp) & KFT_POSITION_MASK))
			join->entries[first + i].func = 0;
	join->entries[first + count] = (struct kft_join_entry){
		.func = sure ? event->func : 0,
		.caller = event->caller,
		.ns = event->ns,
		.stamp = event->stamp,
		.irqs_off = event->state & KFT_STATE_IRQS_OFF,
		.returns = event->call & KFT_CALL_RETURNS,
	};
	join->counts[level] = (u8)(count + 1);
	return (int)(first + count);
}

/* The entry of @func that will return as frame @index says. */
static int find(const struct kft_join *join, const struct kft_event *event, unsigned int index,
		u64 func, u64 since_ns)
{
	unsigned int level = kft_state_level(event->state), i;
	bool crossed = false, doubtful;
	struct kft_frame frame;

	if (!func || index >= event->nr_frames)
		return -1;
	frame = kft_event_frame(event, index);
	/* Beyond an interrupted frame it is a lower level's stack, but which one is not told. */
	for (i = 0; i < index; i++) {
		if (kft_event_frame(event, i).interrupted) {
			level = level > 1 && event->state & KFT_STATE_SOFTIRQ ? 1 : 0;
			crossed = true;
		}
	}
	/* The interrupted code may be outside every root, or not have recorded its entry yet. */
	doubtful = crossed &&
		   (join->rooted || kft_event_frame(event, index - 1).address - func <= HOOK_END);

	for (i = first_slot(level) + join->counts[level]; i-- > first_slot(level); ) {
		const struct kft_join_entry *entry = &join->entries[i];

		if ((int)(entry->stamp & KFT_POSITION_MASK) == frame.position)
			return entry->func == func && entry->caller == frame.address &&
			       entry->ns >= since_ns && (!doubtful || entry->returns) ? (int)i : -1;
	}
	return -1;
}

int kft_join_find(const struct kft_join *join, const struct kft_event *event, unsigned int index,
		  u64 func, u64 since_ns)
{
	return find(join, event, index + 1, func, since_ns);
}

int kft_join_find_own(const struct kft_join *join, const struct kft_event *event, u64 func,
		      u64 since_ns)
{
	return find(join, event, 0, func, since_ns);
}
