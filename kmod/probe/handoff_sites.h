/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hand-offs that are seen at traced calls: the two ends of a link, and a callback for whose run
 * the kernel has no tracepoint. Such a site has KFT_SITE_HANDOFF, and takes the slow path.
 */
#ifndef KFT_PROBE_HANDOFF_SITES_H
#define KFT_PROBE_HANDOFF_SITES_H

#include "handoff.h"

/* Starts a run for each waiter that @call takes up. Returns whether there was one. */
bool kft_links_run(const struct kft_writer *writer, struct kft_scope *scope,
		   const struct kft_sites *sites, const struct kft_site *site,
		   const struct kft_call *call);

/*
 * Queues the keys of @call, which has just begun or, with @at_return, is returning. @scope is NULL
 * unless the call is part of a request.
 */
void kft_links_queue(const struct kft_writer *writer, const struct kft_scope *scope,
		     const struct kft_sites *sites, const struct kft_site *site,
		     const struct kft_call *call, bool at_return);

#endif /* KFT_PROBE_HANDOFF_SITES_H */
