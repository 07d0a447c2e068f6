/* SPDX-License-Identifier: GPL-2.0 */
/* Events as text, in the layout of ftrace's function tracer. */
#ifndef KFT_TEXT_H
#define KFT_TEXT_H

#include <linux/sizes.h>

#include "decode.h"

/* The text of one event. Whatever would not fit is left off. */
struct kft_text {
	char *bytes;
	size_t size;
	size_t room;
};

/* Enough for the deepest stack of the longest names. */
#define KFT_TEXT_ROOM	SZ_128K

#define KFT_TEXT_LEGEND \
	"#                               _-----=> irqs-off/BH-disabled\n" \
	"#                              / _----=> need-resched\n" \
	"#                              |/ _---=> hardirq/softirq\n" \
	"#                              ||/ _--=> preempt-depth\n" \
	"#                              |||/ _-=> migrate-disable\n" \
	"#                              ||||/\n" \
	"#           TASK-TID      CPU# |||||    TIMESTAMP  FUNCTION\n"

int kft_text_init(struct kft_text *text);
void kft_text_free(struct kft_text *text);

__printf(2, 3)
void kft_text_printf(struct kft_text *text, const char *format, ...);

/* Appends @event's lines. Needs kft_images_lock. */
void kft_text_event(struct kft_text *text, const struct kft_event *event);

#endif /* KFT_TEXT_H */
