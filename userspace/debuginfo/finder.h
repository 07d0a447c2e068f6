/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the ELF file of the kernel or of a module, and tells which build is loaded. */
#ifndef DEBUGINFO_FINDER_H
#define DEBUGINFO_FINDER_H

#include "base/array.h"
#include "debuginfo/binary.h"

struct finder;

/* Searches @paths first. /sys and the standard paths are under @root: "" for this machine. */
struct finder *finder_new(const char *root, const char *const *paths, size_t nr_paths);
void finder_free(struct finder *finder);

/* Whether @image is loaded. If so, *@build_id is NULL or its id, for the caller to free. */
bool finder_loaded(const struct finder *finder, const char *image, char **build_id);

/* Returns the best file, probed but not loaded, to be closed. A NULL @build_id takes any build. */
struct binary *finder_find(struct finder *finder, const char *image, const char *build_id);

/* Does the work of typedb_modules(). */
void finder_modules(struct finder *finder, struct strings *names);

/* Whether the user named @path itself, and whether any such file was refused. */
bool finder_named(const struct finder *finder, const char *path);
bool finder_refused(const struct finder *finder);

/* Compares build ids, which the kernel may have padded with zeros. NULL matches nothing. */
bool same_build(const char *a, const char *b);

#endif /* DEBUGINFO_FINDER_H */
