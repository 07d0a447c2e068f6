/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the user stack of an entry that has one. */
#ifndef VIEWS_USTACK_H
#define VIEWS_USTACK_H

#include "base/json.h"
#include "trace/source.h"

/* Writes a line for each frame, and one more unless the stack is whole. */
void put_ustack(struct writer *out, const struct source *source, const struct kft_event *entry);

void json_ustack(struct json *json, const struct source *source, const struct kft_event *entry);

#endif /* VIEWS_USTACK_H */
