/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on kernel tracepoints, most of which are exported only by name. */
#ifndef KFT_HOOKS_TRACEPOINTS_H
#define KFT_HOOKS_TRACEPOINTS_H

#include <linux/tracepoint.h>

int kft_tracepoint_attach(const char *name, void *probe, void *data);

/* The probe may still be running until tracepoint_synchronize_unregister(). */
void kft_tracepoint_detach(const char *name, void *probe, void *data);

#endif /* KFT_HOOKS_TRACEPOINTS_H */
