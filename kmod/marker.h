/* SPDX-License-Identifier: GPL-2.0 */
/* Text that user space puts among the events. */
#ifndef KFT_MARKER_H
#define KFT_MARKER_H

#include <linux/types.h>

#define KFT_MARKER_MAX	1000

/* @text is terminated. */
void kft_marker_write(const char *text, u32 length);

#endif /* KFT_MARKER_H */
