/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording says about itself: keys with values, each ended by a zero byte. */
#ifndef TRACE_METADATA_H
#define TRACE_METADATA_H

#include "base/bytes.h"

/* Starts a key, which the name of the kernel or of a loaded module ends. */
#define METADATA_BUILD_ID	"build_id:"

/* Begins a line of the key "functions" that names a rule whose module is not loaded yet. */
#define FUNCTIONS_PENDING	"# pending: "

void metadata_add(struct bytes *metadata, const char *key, const char *value);
void metadata_add_number(struct bytes *metadata, const char *key, u64 value);

/* The first value of @key, or NULL. */
const char *metadata_get(const struct bytes *metadata, const char *key);

/* 0 if there is no such number. */
u64 metadata_number(const struct bytes *metadata, const char *key);

/* Returns the build id that is stored for the kernel or module named @image, or NULL. */
const char *metadata_build_id(const struct bytes *metadata, const char *image);

/* The number after @key in the text of the module's stats file, or 0. */
u64 stats_number(const char *stats, const char *key);

#endif /* TRACE_METADATA_H */
