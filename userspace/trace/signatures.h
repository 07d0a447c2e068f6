/* SPDX-License-Identifier: GPL-2.0 */
/* An interface that gives the types of a trace's functions, from a file or from debug info. */
#ifndef TRACE_SIGNATURES_H
#define TRACE_SIGNATURES_H

#include "debuginfo/typedb.h"
#include "symbols/symbols.h"
#include "types/signature.h"

/*
 * An implementation embeds this. Each function returns NULL if the answer is unknown. An answer
 * stays valid until @release, and may take long to find, so the caller should cache it.
 */
struct signatures {
	const struct signature *(*function)(struct signatures *self, const struct symbol *symbol);
	/* Returns the type of the expression @text in a function, as expression_type() does. */
	const struct type *(*expression)(struct signatures *self, const struct symbol *symbol,
					 const char *text);
	void (*release)(struct signatures *self);
};

/* Takes types from debug info. @typedb is borrowed, and each image must list all its functions. */
struct signatures *signatures_of_typedb(struct typedb *typedb);

static inline void signatures_free(struct signatures *signatures)
{
	if (signatures)
		signatures->release(signatures);
}

#endif /* TRACE_SIGNATURES_H */
