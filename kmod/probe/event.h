/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records the hits of tracepoints and the lines of the kernel's log. @call is that of the hook,
 * from which a stack is taken. Everything here needs preemption off.
 */
#ifndef KFT_PROBE_EVENT_H
#define KFT_PROBE_EVENT_H

#include <linux/trace_events.h>

#include "arch/arch.h"

/*
 * Records @entry, if the present code is within the roots and the task filter. Its stack begins
 * with the caller of the function @committer.
 */
void kft_record_tracepoint(const struct kft_call *call, struct kft_range committer,
			   const struct trace_entry *entry, unsigned int size);

/* Counts hits that never reached kft_record_tracepoint(). */
void kft_lose_tracepoints(u64 count);

/* A line of the log is @message, or @text if that is NULL. */
struct kft_log_line {
	const struct va_format *message;
	const char *text;
	size_t size;
};

/* Records a line, whoever prints it. @state is the printing code's. */
void kft_record_log(struct kft_call *call, u16 state, struct kft_log_line line);

#endif /* KFT_PROBE_EVENT_H */
