/* SPDX-License-Identifier: GPL-2.0 */
/* Text that user space puts among the events. */
#ifndef KFT_MARKER_H
#define KFT_MARKER_H

#include <linux/types.h>

#define KFT_MARKER_MAX	1000

/* @text is terminated. */
void kft_marker_write(const char *text, u32 length);

/* A marker of the tracer's own, which fires no trigger. */
void kft_marker_note(const char *text);

#endif /* KFT_MARKER_H */
