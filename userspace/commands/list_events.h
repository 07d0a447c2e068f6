/* SPDX-License-Identifier: GPL-2.0 */
/* kftrace list -e: prints the tracepoints, with the names of their fields. */
#ifndef COMMANDS_LIST_EVENTS_H
#define COMMANDS_LIST_EVENTS_H

#include "base/array.h"
#include "base/writer.h"

/* Without @patterns it prints them all. Returns the exit status. */
int list_events(const struct strings *patterns, bool json, struct writer *out);

#endif /* COMMANDS_LIST_EVENTS_H */
