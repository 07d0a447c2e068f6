/* SPDX-License-Identifier: GPL-2.0 */
/* Fetches DWARF from the servers in DEBUGINFOD_URLS. Nothing else in kftrace uses the network. */
#ifndef DEBUGINFO_DEBUGINFOD_H
#define DEBUGINFO_DEBUGINFOD_H

#include "debuginfo/binary.h"

/* Does the work of --debuginfod, for the whole process. Returns 0, or -1 after a message. */
int debuginfod_allow(void);

/* A download is given up once @stopping returns other than 0. */
void debuginfod_stop_when(int (*stopping)(void));

/* Returns that build's DWARF, probed but not loaded. NULL if not allowed, or after a message. */
struct binary *debuginfod_fetch(const char *image, const char *build_id);

#endif /* DEBUGINFO_DEBUGINFOD_H */
