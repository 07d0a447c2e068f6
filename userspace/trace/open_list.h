/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's list of the calls that were open at the end of a trace. It joins the source's
 * events: each listed entry comes exactly once, with KFT_CALL_OPEN. That is the ring's own event if
 * the ring still has it, and otherwise the list's, which has no stack.
 */
#ifndef TRACE_OPEN_LIST_H
#define TRACE_OPEN_LIST_H

#include "base/map.h"
#include "trace/event.h"

struct source;

/* Starts zeroed, which is a trace without a list. */
struct open_list {
	struct bytes blocks;
	struct kft_listing listing;
	u64 read_ns;		/* when the list was made */
	bool damaged;		/* a part of it is missing */

	size_t next;		/* the offset of the block to be decoded next */
	struct map calls;
	struct kft_event marked;
};

/* Adds a block of open_calls_raw, which may be cut off after its used bytes. */
bool open_list_add(struct open_list *list, const void *block, size_t size);

/* Adds the list of @source to its streams. The rings' streams must have been added. */
void open_list_join(struct source *source);

/*
 * Returns the event to hand out for @entry, or NULL if that call has had its entry already. The
 * result is valid until the next call.
 */
const struct kft_event *open_list_mark(struct open_list *list, const struct kft_event *entry);

/* Whether the call of @entry would be in the list if it had not returned. */
static inline bool open_list_covers(const struct open_list *list, const struct kft_event *entry)
{
	return list->blocks.size && !list->damaged && entry->ns >= list->listing.since_ns &&
	       entry->depth < KFT_LISTED_DEPTH;
}

void open_list_free(struct open_list *list);

#endif /* TRACE_OPEN_LIST_H */
