/* SPDX-License-Identifier: GPL-2.0 */
/* The views that show the totals of calls/paths.h, and the text that they have in common. */
#ifndef VIEWS_TOTALS_H
#define VIEWS_TOTALS_H

#include "base/writer.h"
#include "calls/paths.h"

/* A time that was not measured: "-" in text, null in JSON. */
#define NO_TIME	(~0ULL)

/* Returns a sentence on what the totals lack, such as lost events, or NULL. The caller frees it. */
char *losses_caveat(const struct losses *losses);

/* Prints that sentence, if there is one, on standard error. @path names the file, or is NULL. */
void losses_warn(const struct losses *losses, const char *path);

/* Prints "N calls of M functions". */
void put_call_count(struct writer *out, const struct paths *paths);

/* Formats a time as "512 ns", "143.13 us" or "1.50 s". Returns @text, or "-" for NO_TIME. */
const char *duration_text(u64 ns, char text[NUMBER_MAX]);

/* Writes "outer;inner WEIGHT" lines. A weight is self time if @by_time, and otherwise calls. */
void view_folded(const struct paths *paths, bool by_time, struct writer *out);

/* Writes a flame graph as one SVG file, with no script. @title may hold any bytes. */
void view_flame(const struct paths *paths, bool by_time, const char *title, struct writer *out);

#endif /* VIEWS_TOTALS_H */
