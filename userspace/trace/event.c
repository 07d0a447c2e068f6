// SPDX-License-Identifier: GPL-2.0
#include "trace/event.h"

static const void *attach(struct bytes *attached, const void *data, size_t size)
{
	if (!data)
		return NULL;
	bytes_add(attached, data, size);
	return attached->data + attached->size - size;
}

void event_keep(struct kept_event *kept, const struct kft_event *event)
{
	size_t frames = event->nr_frames * sizeof(u64), regs = event->nr_regs * sizeof(u64);
	struct kft_event *copy = &kept->event;
	struct bytes *attached = &kept->attached;

	*copy = *event;
	if (event->nr_args)
		memcpy(kept->args, event->args, event->nr_args * sizeof(u64));
	copy->args = (const u8 *)kept->args;
	if (!event->frames && !event->values && !event->regs && !event->text && !event->body)
		return;

	/* All the room comes first, so that no part moves. */
	attached->size = 0;
	bytes_reserve(attached, frames + regs + event->values_size + event->text_size +
				event->joined_size + event->body_size);
	copy->body = attach(attached, event->body, event->body_size);
	copy->frames = attach(attached, event->frames, frames);
	copy->joined = attach(attached, event->joined, event->joined_size);
	copy->regs = attach(attached, event->regs, regs);
	copy->values = attach(attached, event->values, event->values_size);
	copy->text = attach(attached, event->text, event->text_size);
}
