/* SPDX-License-Identifier: GPL-2.0 */
/* Which types the events of a recording need, so that it stores those alone. */
#ifndef FILE_USED_TYPES_H
#define FILE_USED_TYPES_H

#include "file/types.h"
#include "file/used_symbols.h"
#include "trace/layouts.h"

/* Starts zeroed. */
struct used_types {
	struct signatures *signatures;	/* its own; NULL to store no types */
	struct map uses;		/* those seen since the names changed */
	struct types_packer packer;	/* the next CHUNK_TYPES; the caller restarts it */
};

/* It also has the used mention the functions that values name. */
void used_types_add(struct used_types *types, struct used_symbols *used, const char *layouts,
		const struct kft_event *event);

/* After the used has new modules. */
void used_types_forget(struct used_types *types);

void used_types_free(struct used_types *types);

#endif /* FILE_USED_TYPES_H */
