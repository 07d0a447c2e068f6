/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on kernel tracepoints, most of which are exported only by name. */
#ifndef KFT_HOOKS_TRACEPOINTS_H
#define KFT_HOOKS_TRACEPOINTS_H

#include <linux/tracepoint.h>

/* A row of a list that ends with a zeroed one. */
struct kft_tracepoint {
	const char *name;
	void *probe;
	bool optional;		/* the kernel may lack it */
};

/* Attaches all of @list, or none. */
int kft_tracepoints_attach(const struct kft_tracepoint *list);

/* Both detach all of @list, and the second also waits for the probes that are running. */
void kft_tracepoints_remove(const struct kft_tracepoint *list);
void kft_tracepoints_detach(const struct kft_tracepoint *list);

bool kft_tracepoint_exists(const char *name);

int kft_tracepoint_attach(const char *name, void *probe, void *data);

/* The probe may still be running until tracepoint_synchronize_unregister(). */
void kft_tracepoint_detach(const char *name, void *probe, void *data);

#endif /* KFT_HOOKS_TRACEPOINTS_H */
