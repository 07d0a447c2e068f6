/* SPDX-License-Identifier: GPL-2.0 */
/* The header of a recording that begins now. */
#ifndef CONTROL_HEADER_H
#define CONTROL_HEADER_H

#include "base/bytes.h"

/* @argv is this program's, from the verb on. @functions is the text of the functions file. */
int header_make(struct bytes *header, char *const *argv, const char *functions);

#endif /* CONTROL_HEADER_H */
