/* SPDX-License-Identifier: GPL-2.0 */
/* Opens a .kft file as a source. */
#ifndef FILE_READER_H
#define FILE_READER_H

#include "trace/source.h"

/*
 * Warns if the file was cut off. Damage is reported when it is met, and makes source_close() fail.
 */
struct source *reader_open(const char *path);

#endif /* FILE_READER_H */
