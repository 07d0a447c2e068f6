/* SPDX-License-Identifier: GPL-2.0 */
/* Where the files of the kernel and its modules are, and which build is running. */
#ifndef DEBUGINFO_FINDER_H
#define DEBUGINFO_FINDER_H

#include "debuginfo/binary.h"

struct finder;

/* The usual places and /sys are taken to be under @root, which is "" for this machine. */
struct finder *finder_new(const char *root, const char *const *paths, size_t nr_paths);
void finder_free(struct finder *finder);

/* Whether @image is loaded. If so, *@build_id is NULL or its id, for the caller to free. */
bool finder_loaded(const struct finder *finder, const char *image, char **build_id);

/* The best file, probed but not loaded, for the caller to close. A NULL @build_id takes any. */
struct binary *finder_find(struct finder *finder, const char *image, const char *build_id);

/* Whether the user named @path itself, and whether any such file was refused. */
bool finder_named(const struct finder *finder, const char *path);
bool finder_refused(const struct finder *finder);

/* The kernel pads a short id with zeros. NULL is the same as nothing. */
bool same_build(const char *a, const char *b);

#endif /* DEBUGINFO_FINDER_H */
