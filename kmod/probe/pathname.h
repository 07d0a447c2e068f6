/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the path of a file, for $dentry() and $path(). d_path() takes locks and calls into the
 * file system, so this walks the parents itself, with reads that cannot fault.
 */
#ifndef KFT_PROBE_PATHNAME_H
#define KFT_PROBE_PATHNAME_H

#include "operand.h"

/*
 * Writes up to KFT_PATHNAME_MAX bytes to @text, and returns their number or a read's error. If
 * the walk does not reach the root, the path begins with "...".
 */
int kft_read_pathname(struct kft_fetch_ctx ctx, const struct kft_word *word, char *text);

#endif /* KFT_PROBE_PATHNAME_H */
