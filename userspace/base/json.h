/* SPDX-License-Identifier: GPL-2.0 */
/* JSON strings from untrusted bytes. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/writer.h"

/* Room for the quoted form of @size bytes. */
#define JSON_SIZE(size)	(6 * (size) + 2)

/*
 * ASCII and harmless UTF-8 read back as they were. Any other byte reads back as
 * the four characters \xNN, since JSON has no way to hold it.
 */
char *put_json(char *at, const char *text, size_t size);

/* Writes @before as it is, then @text quoted, or null for NULL. */
void writer_json(struct writer *writer, const char *before, const char *text);

#endif /* BASE_JSON_H */
