/* SPDX-License-Identifier: GPL-2.0 */
/* Which types the events of a recording need, so that it stores those alone. */
#ifndef FILE_USED_TYPES_H
#define FILE_USED_TYPES_H

#include "file/types.h"
#include "file/used_symbols.h"
#include "trace/layouts.h"

/* Starts zeroed. */
struct typist {
	struct signatures *signatures;	/* its own; NULL to store no types */
	struct map uses;		/* those seen since the names changed */
	struct types_packer packer;	/* the next CHUNK_TYPES; the caller restarts it */
};

/* It also has the census mention the functions that values name. */
void typist_add(struct typist *typist, struct census *census, const char *layouts,
		const struct kft_event *event);

/* After the census has new modules. */
void typist_forget(struct typist *typist);

void typist_free(struct typist *typist);

#endif /* FILE_USED_TYPES_H */
