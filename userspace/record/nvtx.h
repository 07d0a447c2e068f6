/* SPDX-License-Identifier: GPL-2.0 */
/* For "record --nvtx": makes the command load the injection library of userspace/nvtx/. */
#ifndef RECORD_NVTX_H
#define RECORD_NVTX_H

/* Returns the library's path, to be freed. It lies beside this program, or in ../lib/kftrace. */
char *nvtx_find_library(void);

/* Sets the environment of this process, which is about to run the command. */
int nvtx_inject(const char *library, const char *marker_path);

#endif /* RECORD_NVTX_H */
