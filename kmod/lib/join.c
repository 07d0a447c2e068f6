// SPDX-License-Identifier: GPL-2.0
#include "join.h"

/* The call of a function's entry hook returns to at most this offset in the function. */
#define HOOK_END	12

static unsigned int first_slot(unsigned int level)
{
	return level ? KFT_JOIN_TASK_SLOTS + (level - 1) * KFT_JOIN_IRQ_SLOTS : 0;
}

/* Whether the call of @entry is over, because @event is a call at or above it on the stack. */
static bool has_returned_by(const struct kft_join_entry *entry, const struct kft_event *event)
{
	u32 above = (entry->stamp - event->stamp) & KFT_POSITION_MASK;

	/* An event with interrupts off may be from interrupt entry code, on another stack. */
	if (event->state & KFT_STATE_IRQS_OFF && !entry->irqs_off)
		return false;
	return !above || above > KFT_POSITION_MASK / 2;
}

/*
 * Removes the call that @exit ends, and those inside it. Every level is searched, because a
 * call such as irq_exit() returns at another interrupt level than it began at.
 */
static void add_exit(struct kft_join *join, const struct kft_event *exit)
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

static int add_entry(struct kft_join *join, const struct kft_event *event)
{
	unsigned int level = kft_state_level(event->state), first = first_slot(level), count;
	bool joinable = !(event->state & KFT_STATE_CHOSEN) && !(event->epoch & 1);
	unsigned int i;

	count = join->counts[level];
	while (count && has_returned_by(&join->entries[first + count - 1], event))
		count--;
	/* If the level's slots are all taken, its entries are forgotten. */
	if (first + count == first_slot(level + 1))
		count = 0;
	/* has_returned_by() may have kept an entry at this very position. That call is over too. */
	for (i = 0; event->state & KFT_STATE_IRQS_OFF && i < count; i++)
		if (!((join->entries[first + i].stamp ^ event->stamp) & KFT_POSITION_MASK))
			join->entries[first + i].func = 0;
	join->entries[first + count] = (struct kft_join_entry){
		.func = joinable ? event->func : 0,
		.caller = event->caller,
		.ns = event->ns,
		.stamp = event->stamp,
		.irqs_off = event->state & KFT_STATE_IRQS_OFF,
		.returns = event->call & KFT_CALL_RETURNS,
	};
	join->counts[level] = (u8)(count + 1);
	return (int)(first + count);
}

int kft_join_add(struct kft_join *join, const struct kft_event *event)
{
	if (event->epoch != join->epoch) {
		memset(join->counts, 0, sizeof(join->counts));
		join->rooted = false;
	}
	join->epoch = event->epoch;
	if (event->state & KFT_STATE_OUTERMOST) {
		join->counts[kft_state_level(event->state)] = 0;
		join->rooted = true;
	}

	switch (event->type) {
	case KFT_REC_ENTRY:
	case KFT_REC_CALL:
		return add_entry(join, event);
	case KFT_REC_EXIT:
		add_exit(join, event);
		return -1;
	default:
		return -1;
	}
}

/* Returns the slot of the entry of @func that has the position and address of frame @index. */
static int find_slot(const struct kft_join *join, const struct kft_event *event, unsigned int index,
		     u64 func, u64 since_ns)
{
	unsigned int level = kft_state_level(event->state), i;
	bool beyond_irq = false, uncertain;
	struct kft_frame frame;

	if (!func || index >= event->nr_frames)
		return -1;
	frame = kft_event_frame(event, index);
	/*
	 * The frames beyond an interrupted one are a lower level's. The stack does not say
	 * which, so the level is inferred from the event's state.
	 */
	for (i = 0; i < index; i++) {
		if (kft_event_frame(event, i).interrupted) {
			level = level > 1 && event->state & KFT_STATE_SOFTIRQ ? 1 : 0;
			beyond_irq = true;
		}
	}
	/*
	 * The interrupted code may be outside every root, or may not have recorded its entry
	 * yet. An entry can then be trusted only if its return would have been seen.
	 */
	uncertain = beyond_irq &&
		   (join->rooted || kft_event_frame(event, index - 1).address - func <= HOOK_END);

	for (i = first_slot(level) + join->counts[level]; i-- > first_slot(level); ) {
		const struct kft_join_entry *entry = &join->entries[i];

		if ((int)(entry->stamp & KFT_POSITION_MASK) != frame.position)
			continue;
		if (entry->func != func || entry->caller != frame.address || entry->ns < since_ns)
			return -1;
		return !uncertain || entry->returns ? (int)i : -1;
	}
	return -1;
}

int kft_join_find(const struct kft_join *join, const struct kft_event *event, unsigned int index,
		  u64 func, u64 since_ns)
{
	return find_slot(join, event, index + 1, func, since_ns);
}

int kft_join_find_own(const struct kft_join *join, const struct kft_event *event, u64 func,
		      u64 since_ns)
{
	return find_slot(join, event, 0, func, since_ns);
}

int kft_join_find_previous(const struct kft_join *join, const struct kft_event *event,
			   u64 since_ns)
{
	unsigned int level = kft_state_level(event->state), i;

	if (event->epoch != join->epoch || event->state & KFT_STATE_OUTERMOST)
		return -1;
	for (i = first_slot(level) + join->counts[level]; i-- > first_slot(level); ) {
		const struct kft_join_entry *entry = &join->entries[i];

		if ((entry->stamp ^ event->stamp) & KFT_POSITION_MASK)
			continue;
		if (!entry->func || entry->caller != event->caller || entry->ns < since_ns)
			return -1;
		return (int)i;
	}
	return -1;
}
