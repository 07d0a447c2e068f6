/* SPDX-License-Identifier: GPL-2.0 */
/* Markers: lines of text that are recorded among the events. */
#ifndef KFT_PROBE_MARKER_H
#define KFT_PROBE_MARKER_H

#include <linux/types.h>

#define KFT_MARKER_MAX	1000

/* Records a marker from user space, which may fire a trigger. @text ends with a NUL. */
void kft_marker_write(const char *text, u32 length);

/* Records a marker of kftrace's own, which fires no trigger. */
void kft_marker_note(const char *text);

#endif /* KFT_PROBE_MARKER_H */
