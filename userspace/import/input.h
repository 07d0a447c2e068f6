/* SPDX-License-Identifier: GPL-2.0 */
/* Opens what a reader's -i names, which is a recording, GPU profiles or both, as one source. */
#ifndef IMPORT_INPUT_H
#define IMPORT_INPUT_H

#include "base/array.h"
#include "trace/source.h"

/* Whether the file begins like a profile, in a form that we read or one that must be converted. */
bool input_is_profile(const char *path);

/*
 * The paths must outlive the source. Of several recordings, only the last is read. The profiles are
 * imported once, so use the source's @reopen for a second pass.
 */
struct source *input_open(const struct strings *paths);

static inline struct source *input_open_one(const char *path)
{
	return input_open(&(struct strings){ &path, 1 });
}

/* Returns the last of @paths that is a recording, or else the first. */
const char *input_main_path(const struct strings *paths);

#endif /* IMPORT_INPUT_H */
