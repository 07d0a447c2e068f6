/* SPDX-License-Identifier: GPL-2.0 */
/* Opens files that may be compressed with xz, zstd or gzip. */
#ifndef DEBUGINFO_DECOMPRESS_H
#define DEBUGINFO_DECOMPRESS_H

/* Returns a descriptor of the plain contents, or -1 with the cause in *@why. */
int decompress_open(const char *path, const char **why);

#endif /* DEBUGINFO_DECOMPRESS_H */
