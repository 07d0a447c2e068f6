/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the cgroups that task rules name, and keeps them. Paths are in the caller's namespace. */
#ifndef KFT_CONFIG_CGROUPS_H
#define KFT_CONFIG_CGROUPS_H

#include <linux/seq_file.h>

#include "lib/parse_error.h"

struct cgroup;

/* Gives a reference to the cgroup at @path. An error points at @at. */
int kft_cgroup_find(const char *path, struct cgroup **cgroup, const char *at,
		    struct kft_parse_error *error);

/* These two accept NULL. A reference does not keep a cgroup from being removed. */
void kft_cgroup_get(struct cgroup *cgroup);
void kft_cgroup_put(struct cgroup *cgroup);

/*
 * Returns the path of @cgroup for the caller to free, or an error pointer. It returns NULL if
 * @cgroup is NULL or is outside the caller's namespace.
 */
char *kft_cgroup_path(struct cgroup *cgroup);

bool kft_cgroup_is_removed(const struct cgroup *cgroup);

#endif /* KFT_CONFIG_CGROUPS_H */
