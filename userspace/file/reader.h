/* SPDX-License-Identifier: GPL-2.0 */
/* A .kft file as a source. */
#ifndef FILE_READER_H
#define FILE_READER_H

#include "trace/source.h"

/* Warns of a file that was cut off. Damage is named as it is met, and fails source_close(). */
struct source *reader_open(const char *path);

#endif /* FILE_READER_H */
