/* SPDX-License-Identifier: GPL-2.0 */
/* The injection library's name, and the variables through which "record --nvtx" sets it up. */
#ifndef NVTX_ENVIRONMENT_H
#define NVTX_ENVIRONMENT_H

#define NVTX_LIBRARY	"libkftrace-nvtx.so"

/* NVTX's own variable, which names the one library that it loads. */
#define ENV_INJECTION	"NVTX_INJECTION64_PATH"
/* The library that ENV_INJECTION named before, to which the calls are passed on. Empty if none. */
#define ENV_NEXT	"KFTRACE_NVTX_NEXT"
/* The path of the module's marker file. */
#define ENV_MARKER	"KFTRACE_NVTX_MARKER"

#endif /* NVTX_ENVIRONMENT_H */
