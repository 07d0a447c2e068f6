/* SPDX-License-Identifier: GPL-2.0 */
/* Writes and reads the C types in a CHUNK_TYPES. Documentation/file-format.md specifies it. */
#ifndef FILE_TYPES_H
#define FILE_TYPES_H

#include "base/bytes.h"
#include "base/map.h"
#include "trace/signatures.h"

enum types_entry {
	TYPES_TYPE = 1,
	TYPES_SIGNATURE = 2,
	TYPES_EXPRESSION = 3,
};

#define TYPES_SIGNED		1
#define TYPES_CHAR		2
#define TYPES_USER		4

/* The longest chain of types that each refer to the next. */
#define TYPES_DEPTH_MAX		256

/* Starts zeroed. The types that it is given must last until types_restart(). */
struct types_packer {
	struct bytes contents;
	struct map whole, named;	/* type to number */
	size_t count;
};

void types_add_signature(struct types_packer *packer, const struct symbol *symbol,
			 const struct signature *signature);
void types_add_expression(struct types_packer *packer, const struct symbol *symbol,
			  const char *text, const struct type *type);

/* Frees the contents, and begins the next chunk. */
void types_restart(struct types_packer *packer);

/* Returns an empty set of signatures, for types_load() to fill. */
struct signatures *types_new(void);

/* Takes over and empties @contents. Returns false at a bad entry; those before it count. */
bool types_load(struct signatures *signatures, struct bytes *contents);

#endif /* FILE_TYPES_H */
