/* SPDX-License-Identifier: GPL-2.0 */
/* The text of the source files that DWARF names, if they are on this machine. */
#ifndef DEBUGINFO_SOURCE_TEXT_H
#define DEBUGINFO_SOURCE_TEXT_H

#include "debuginfo/lines.h"

/* Starts zeroed. */
struct source_texts {
	struct source_file **files;
	size_t count;
};

/*
 * Returns line @number of the innermost file of @where. It is untrusted. Returns NULL if the file
 * cannot be read, and also, after a warning, if it has changed since the build.
 */
const char *source_text(struct source_texts *texts, const struct line_info *where,
			unsigned int number);
void source_texts_free(struct source_texts *texts);

#endif /* DEBUGINFO_SOURCE_TEXT_H */
