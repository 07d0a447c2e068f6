/* SPDX-License-Identifier: GPL-2.0 */
/* The types of a trace's functions, from wherever they come. */
#ifndef TRACE_SIGNATURES_H
#define TRACE_SIGNATURES_H

#include "symbols/symbols.h"
#include "types/signature.h"

/*
 * A supplier embeds this. An answer is NULL if it is unknown, and lasts until
 * the release. It may be slow to come, so ask once.
 */
struct signatures {
	const struct signature *(*function)(struct signatures *self, const struct symbol *symbol);
	/* As expression_type(). */
	const struct type *(*expression)(struct signatures *self, const struct symbol *symbol,
					 const char *text);
	void (*release)(struct signatures *self);
};

/* Those of this machine. A symbol's image must list all its functions. @typedb is borrowed. */
struct signatures *signatures_of_typedb(struct typedb *typedb);

static inline void signatures_free(struct signatures *signatures)
{
	if (signatures)
		signatures->release(signatures);
}

#endif /* TRACE_SIGNATURES_H */
