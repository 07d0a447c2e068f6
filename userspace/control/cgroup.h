/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cgroups as the module's tasks file names them: by their path in the cgroup v2 hierarchy, which is
 * what /proc/PID/cgroup shows after "0::".
 */
#ifndef CONTROL_CGROUP_H
#define CONTROL_CGROUP_H

#include "kmod/lib/portable.h"

#define CGROUP_RULE	"cgroup "
/* Ends a rule whose cgroup no longer exists. */
#define CGROUP_REMOVED	" (removed)"

/*
 * Turns the value of --cgroup into such a path, for the caller to free. @value may also be a
 * directory of a mounted hierarchy, or a line of /proc/PID/cgroup. Returns NULL after a message.
 */
char *cgroup_resolve(const char *value);

/* Whether @path is known not to exist. That cannot be seen unless the hierarchy is mounted. */
bool cgroup_is_missing(const char *path);

/* Whether a line of the rules @tasks selects a cgroup that this process is in or below. */
bool cgroup_rules_select_self(const char *tasks);

#endif /* CONTROL_CGROUP_H */
