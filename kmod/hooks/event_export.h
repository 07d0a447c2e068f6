/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes the finished records of tracepoints from ftrace. Only a tracepoint's own probe can turn
 * its arguments into fields, and it writes them into an ftrace buffer. So we give it the buffer of
 * an instance that nobody reads, and an exporter copies each record before it is committed.
 *
 * An exporter is shown the records of all instances, and is not told whose they are. Ours are
 * known by their type: see events.c.
 */
#ifndef KFT_HOOKS_EVENT_EXPORT_H
#define KFT_HOOKS_EVENT_EXPORT_H

#include "lib/parse_error.h"

struct trace_array;

/* Returns the instance, or an ERR_PTR(). This and kft_export_stop() need kft_config_lock. */
struct trace_array *kft_export_start(struct kft_parse_error *error);

/* No probe may be using the instance any more. */
void kft_export_stop(void);

/* Says whether the records of this @type are to be recorded. */
void kft_export_select(u16 type, bool on);

#endif /* KFT_HOOKS_EVENT_EXPORT_H */
