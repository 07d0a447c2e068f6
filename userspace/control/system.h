/* SPDX-License-Identifier: GPL-2.0 */
/* What the running kernel offers and forbids, from /proc and /sys. Nothing here changes it. */
#ifndef CONTROL_SYSTEM_H
#define CONTROL_SYSTEM_H

#include "symbols/kallsyms.h"

#define MOUNT_DEBUGFS	"mount -t debugfs none /sys/kernel/debug"
#define MOUNT_TRACEFS	"mount -t tracefs none /sys/kernel/tracing"
#define ENABLE_FTRACE	"sysctl kernel.ftrace_enabled=1"
#define LIFT_LOCKDOWN	"boot without Secure Boot and without lockdown= on the command line"

/* These return the mount point, or NULL. */
const char *system_debugfs(void);
const char *system_tracefs(void);

/* Returns "integrity", "confidentiality", or NULL if lockdown is off or cannot be read. */
const char *system_lockdown(void);

/* kernel.ftrace_enabled, or -1 on a kernel without a function tracer. */
int system_ftrace_enabled(void);

/* MemAvailable from /proc/meminfo, or 0 if that is unknown. */
u64 system_available_kb(void);

/* Sets @found[i] if the kernel has a symbol @names[i]. Returns 0 or a negative errno. */
int system_find_symbols(const char *const *names, bool *found, size_t count);

#endif /* CONTROL_SYSTEM_H */
