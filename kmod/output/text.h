/* SPDX-License-Identifier: GPL-2.0 */
/* Formats events as text, in the layout of ftrace's function tracer. */
#ifndef KFT_OUTPUT_TEXT_H
#define KFT_OUTPUT_TEXT_H

#include <linux/sizes.h>

#include "lib/decode.h"

/* A buffer that the functions below append to. Whatever does not fit is left off. */
struct kft_text {
	char *bytes;
	size_t size;
	size_t room;
};

/* Enough for one event with the deepest stack of the longest names. */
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

void kft_text_put(struct kft_text *text, const char *string);
void kft_text_hex(struct kft_text *text, u64 value);

/* Appends @symbol, or for a cold part the name of its function. */
void kft_text_name(struct kft_text *text, const char *symbol);

/* Whether kft_text_event() prints anything for an event of this type. */
bool kft_text_shows(const struct kft_event *event);

/* The functions below look up names, and so need kft_images_lock. */

/* Appends the arguments and fetched values in parentheses. Returns false if there are none. */
bool kft_text_args(struct kft_text *text, const struct kft_event *event);

/* Appends NAME=VALUE for each fetched value, the first after @first and the others after @rest. */
void kft_text_values(struct kft_text *text, const struct kft_event *event, const char *first,
		     const char *rest);

/* Appends " [NAME=COUNT ...]" if @exit has counters. */
void kft_text_counters(struct kft_text *text, const struct kft_event *exit);

void kft_text_tracepoint_or_log(struct kft_text *text, const struct kft_event *event);
void kft_text_function(struct kft_text *text, u64 address, u64 ns);
void kft_text_stack(struct kft_text *text, const struct kft_event *event);
void kft_text_registers(struct kft_text *text, const struct kft_event *event);

/* Appends the line of a call in a list of open calls, with its age at @until_ns. */
void kft_text_open_call(struct kft_text *text, const struct kft_event *entry, u64 until_ns);

/* Appends the lines of any event or gap, without the indentation of a call graph. */
void kft_text_event(struct kft_text *text, const struct kft_event *event);

#endif /* KFT_OUTPUT_TEXT_H */
