// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/nsproxy.h>
#include <linux/slab.h>

#include "cgroups.h"

#ifdef CONFIG_CGROUPS

#define USUAL_MOUNT	"/sys/fs/cgroup"

static struct cgroup *namespace_root(void)
{
	return current->nsproxy->cgroup_ns->root_cset->dfl_cgrp;
}

/* The path of @cgroup as seen from @top, which is at or above it. */
static char *path_from(struct cgroup *top, struct cgroup *cgroup)
{
	char *path = kmalloc(PATH_MAX, GFP_KERNEL);
	int size;

	if (!path)
		return ERR_PTR(-ENOMEM);
	size = kernfs_path_from_node(cgroup->kn, top->kn, path, PATH_MAX);
	if (size >= 0 && size < PATH_MAX)
		return path;
	kfree(path);
	return ERR_PTR(-ENAMETOOLONG);
}

/*
 * Some kernels resolve a path from the root of the caller's namespace, and others from that of the
 * hierarchy. No header tells which, so this goes by what "/" leads to.
 */
static struct cgroup *get_from_path(const char *path)
{
	struct cgroup *top = cgroup_get_from_path("/"), *found;
	char *prefix, *whole;

	if (IS_ERR(top))
		return top;
	prefix = path_from(top, namespace_root());
	cgroup_put(top);
	if (IS_ERR(prefix))
		return ERR_CAST(prefix);
	whole = kasprintf(GFP_KERNEL, "%s/%s", prefix, path);
	found = whole ? cgroup_get_from_path(whole) : ERR_PTR(-ENOMEM);
	kfree(whole);
	kfree(prefix);
	return found;
}

int kft_cgroup_find(const char *path, struct cgroup **cgroup, const char *at,
		    struct kft_parse_error *error)
{
	struct cgroup *found;

	/* A last line without a newline is parsed at close, which may be part of an exit. */
	if (!current->nsproxy)
		return kft_reject(error, at, "the writer has exited; end the line with a newline");
	found = get_from_path(path);
	if (!IS_ERR(found)) {
		*cgroup = found;
		return 0;
	}
	if (PTR_ERR(found) == -ENOTDIR)
		return kft_reject(error, at, "that is a file of a cgroup; name its directory");
	if (PTR_ERR(found) != -ENOENT)
		return PTR_ERR(found);
	if (strstarts(path, USUAL_MOUNT))
		return kft_reject(error, at, "give the path without its mount point");
	return kft_reject(error, at, "no cgroup v2 has that path; see '0::' in /proc/PID/cgroup");
}

void kft_cgroup_get(struct cgroup *cgroup)
{
	if (cgroup)
		cgroup_get(cgroup);
}

void kft_cgroup_put(struct cgroup *cgroup)
{
	if (cgroup)
		cgroup_put(cgroup);
}

char *kft_cgroup_path(struct cgroup *cgroup)
{
	if (!cgroup || !cgroup_is_descendant(cgroup, namespace_root()))
		return NULL;
	return path_from(namespace_root(), cgroup);
}

bool kft_cgroup_is_removed(const struct cgroup *cgroup)
{
	return !(READ_ONCE(cgroup->self.flags) & CSS_ONLINE);
}

#else

int kft_cgroup_find(const char *path, struct cgroup **cgroup, const char *at,
		    struct kft_parse_error *error)
{
	return kft_reject(error, at, "this kernel was built without CONFIG_CGROUPS");
}

void kft_cgroup_get(struct cgroup *cgroup)
{
}

void kft_cgroup_put(struct cgroup *cgroup)
{
}

char *kft_cgroup_path(struct cgroup *cgroup)
{
	return NULL;
}

bool kft_cgroup_is_removed(const struct cgroup *cgroup)
{
	return true;
}

#endif
