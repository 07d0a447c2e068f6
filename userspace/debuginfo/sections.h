/* SPDX-License-Identifier: GPL-2.0 */
/* Rewrites the debug sections that libdw would skip or fail to read. */
#ifndef DEBUGINFO_SECTIONS_H
#define DEBUGINFO_SECTIONS_H

/*
 * Returns a new descriptor of the 64-bit ELF file @fd, or of a copy in memory if it needs changes.
 * Returns -1 with the cause in *@why.
 */
int sections_for_libdw(int fd, const char **why);

#endif /* DEBUGINFO_SECTIONS_H */
