/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Encodes the category, the name and the arguments of an item as fields of a TrackEvent. Values are
 * printed only as JSON, so this takes that and turns it into debug annotations. Every string is
 * interned: it is written once, and is a number from then on.
 */
#ifndef VIEWS_PFTRACE_ARGS_H
#define VIEWS_PFTRACE_ARGS_H

#include "views/perfetto_format.h"

struct pftrace_args *pftrace_args_new(void);

/* Returns the object for the arguments of @item. */
struct json *pftrace_args_open(struct pftrace_args *args, const struct item *item);

/*
 * Adds the fields of @item to @event, and the strings that are new in it to @packet. Returns 0, or
 * -EINVAL if its arguments were not JSON.
 */
int pftrace_args_close(struct pftrace_args *args, const struct item *item, struct bytes *event,
		       struct bytes *packet);

void pftrace_args_free(struct pftrace_args *args);

#endif /* VIEWS_PFTRACE_ARGS_H */
