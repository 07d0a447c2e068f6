/* SPDX-License-Identifier: GPL-2.0 */
/* What the answers of why() are drawn from. */
#ifndef DIAGNOSE_WHY_CONTEXT_H
#define DIAGNOSE_WHY_CONTEXT_H

#include "control/traceable.h"
#include "debuginfo/typedb.h"

struct inquiry {
	const char *verb;	/* for the advice: "record" or "start" */
	const char *const *debuginfo;
	size_t nr_debuginfo;
	/* inquiry_open() fills in these. */
	struct traceables traceables;
	struct traceables symbols;	/* every function, traceable or not */
	struct typedb *typedb;
};

int inquiry_open(struct inquiry *inquiry);
void inquiry_close(struct inquiry *inquiry);

/* Takes over @text, which is laid out as /proc/kallsyms is. */
void inquiry_parse_symbols(struct inquiry *inquiry, char *text);

#endif /* DIAGNOSE_WHY_CONTEXT_H */
