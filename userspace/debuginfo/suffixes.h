/* SPDX-License-Identifier: GPL-2.0 */
/* What the suffixes that compilers add to a function's name say about its parameters. */
#ifndef DEBUGINFO_SUFFIXES_H
#define DEBUGINFO_SUFFIXES_H

#include "kmod/lib/portable.h"

enum suffix_kind {
	SUFFIX_NONE,
	SUFFIX_RENAMED,		/* the function itself, under another name */
	SUFFIX_CLANG_STATIC,	/* the same, but Clang may have changed the parameters as well */
	SUFFIX_CLONE,		/* a copy or a part with other parameters, or an unknown suffix */
};

/* If @symbol has several suffixes, the one that promises least decides. */
enum suffix_kind suffix_kind(const char *symbol);

/* The length of "f" if @symbol may stand in for a function "f" that has no symbol; else 0. */
size_t clone_origin_size(const char *symbol);

#endif /* DEBUGINFO_SUFFIXES_H */
