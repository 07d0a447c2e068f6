/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints a tracepoint's record by its "print fmt", through libtraceevent. That library trusts both
 * the format and the record: it divides by what they say, and reads where they point. So it runs
 * in a confined child process, whose death only costs the text.
 */
#ifndef TRACE_TRACEPOINT_TEXT_H
#define TRACE_TRACEPOINT_TEXT_H

#include <sys/types.h>

#include "symbols/symbols.h"
#include "trace/tracepoints.h"

#define TRACEPOINT_TEXT_MAX	8192

/* Starts zeroed. */
struct tracepoint_printer {
	pid_t child;		/* 0 while there is none */
	int socket;
	size_t known;		/* the size of tracepoints.found when it was forked */
	unsigned int deaths;
	char *text;
};

/* Returns the text, which is valid until the next call, or NULL if the library cannot make it. */
const char *tracepoint_text(struct tracepoint_printer *printer, struct tracepoints *all,
			    struct symbols *symbols, const struct kft_event *event);

void tracepoint_printer_free(struct tracepoint_printer *printer);

#endif /* TRACE_TRACEPOINT_TEXT_H */
