/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of the files that may be a module or a kernel, for the finder to choose from. */
#ifndef DEBUGINFO_CANDIDATES_H
#define DEBUGINFO_CANDIDATES_H

#include "kmod/lib/portable.h"

struct candidate {
	char *path;
	char *name;		/* the module name that the path suggests */
	bool named;		/* the user named this very file */
	bool in_tree;		/* an in-tree module, whose file name can be trusted */
	bool probed;
	char *image;		/* NULL if it could not be read */
	char *build_id;
};

struct candidates {
	struct candidate *files;
	size_t count;
	bool listed;
};

/* Takes over @path. */
struct candidate *candidates_add(struct candidates *list, char *path);
void candidates_add_directory(struct candidates *list, char *path);

/* Adds the modules that are installed under @root for the kernel @release. */
void candidates_add_installed(struct candidates *list, const char *root, const char *release);

void candidate_free(struct candidate *file);
void candidates_free(struct candidates *list);

#endif /* DEBUGINFO_CANDIDATES_H */
