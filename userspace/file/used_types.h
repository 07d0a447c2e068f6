/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the types that the events of a recording use, so that it stores only those. */
#ifndef FILE_USED_TYPES_H
#define FILE_USED_TYPES_H

#include "file/types.h"
#include "file/used_symbols.h"
#include "trace/layouts.h"
#include "trace/value_names.h"

/* Starts zeroed. */
struct used_types {
	struct signatures *signatures;	/* owned; NULL to store no types */
	struct map uses;		/* those seen since the names changed */
	struct types_packer packer;	/* the next CHUNK_TYPES; the caller restarts it */
	struct value_names names;	/* the caller stores what is new in it */
};

/*
 * Stores the types of @event, and looks up the names of its values. It also adds to @used the
 * functions that values of the fetch type "symbol" point to.
 */
void used_types_add(struct used_types *types, struct used_symbols *used, const char *layouts,
		    const struct kft_event *event);

/* Call this when the modules have changed, since an address may then be another function's. */
void used_types_forget(struct used_types *types);

void used_types_free(struct used_types *types);

#endif /* FILE_USED_TYPES_H */
