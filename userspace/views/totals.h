/* SPDX-License-Identifier: GPL-2.0 */
/* What the views that add up calls have in common. */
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

/* Formats a time as "512 ns", "143.13 us" or "1.50 s". Returns @text, or "-" for NO_TIME. */
const char *duration_text(u64 ns, char text[NUMBER_MAX]);

#endif /* VIEWS_TOTALS_H */
