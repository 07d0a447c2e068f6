/* SPDX-License-Identifier: GPL-2.0 */
/* What the views that add up calls have in common. */
#ifndef VIEWS_TOTALS_H
#define VIEWS_TOTALS_H

#include "base/writer.h"
#include "calls/paths.h"
#include "calls/selection.h"

/* A time that was not measured: "-" in text, null in JSON. */
#define NO_TIME	(~0ULL)

/* For a paths_filter whose context is a selection. */
bool totals_selects(void *selection, struct source *source, const struct kft_event *event,
		    struct call *call);

/* Adds the selected calls of @source, which stays open. */
void totals_add(struct paths *paths, struct source *source, struct selection *selection);

/* Whether @func is what a user means by @name: its label, its name or that of its clone. */
bool totals_is_named(const struct func *func, const char *name);

/* Complains that no function is named so, with the nearest names, and returns -1. */
int totals_unknown(const struct paths *paths, const char *name);

/* A sentence on what the totals lack, such as lost events, or NULL. The caller frees it. */
char *totals_caveat(const struct paths *paths);

/* Prints that sentence, if any, on standard error. */
void totals_warn(const struct paths *paths);

/* As "512 ns", "143.13 us", "22.45 ms" or "1.50 s". Returns @text, or "-" for NO_TIME. */
const char *duration_text(u64 ns, char text[NUMBER_MAX]);

#endif /* VIEWS_TOTALS_H */
