/* SPDX-License-Identifier: GPL-2.0 */
/* Reads whole files and writes whole buffers. A failure is returned as a negative errno. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "kmod/lib/portable.h"

/* Reads until end of file, since kernel files have no size. The caller frees *@text. */
int file_read(const char *path, char **text);

/* Does the same for the rest of an open file. */
int read_all(int fd, char **text);

/*
 * Turns each CR LF of @text, and each CR alone, into LF. It drops a byte order mark from the start
 * of every line, since files that were joined with cat have several.
 */
void unify_lines(char *text);

/* Whether the file can be read and holds @part. */
bool file_contains(const char *path, const char *part);

/* Whether both names lead to one file. */
bool same_file(const char *a, const char *b);

int write_all(int fd, const void *data, size_t size);

#endif /* BASE_FILE_H */
