// SPDX-License-Identifier: GPL-2.0
/* What a static link needs beside the libraries. Only kftrace-static has this file. */
#include <dlfcn.h>
#include <grp.h>
#include <pwd.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

/*
 * glibc's own versions of these load shared libraries at run time, which can crash on a machine
 * with another glibc. libdw calls dlopen() to look for a debuginfod client, SQLite does so for
 * extensions, and libedit looks up users to complete "~". kftrace needs none of that, and the
 * linker's --wrap sends the calls here. "record --user" finds the users and groups that are in /etc.
 */
typeof(dlopen) __wrap_dlopen;
typeof(getpwnam_r) __wrap_getpwnam_r;
typeof(getpwuid_r) __wrap_getpwuid_r;
typeof(getpwuid) __wrap_getpwuid;
typeof(getpwent) __wrap_getpwent;
typeof(setpwent) __wrap_setpwent;
typeof(endpwent) __wrap_endpwent;
typeof(getgrouplist) __wrap_getgrouplist;

void *__wrap_dlopen(const char *file, int mode)
{
	return NULL;
}

/* Finds the user called @name, or for NULL the one with @uid. */
static int find_user(const char *name, uid_t uid, struct passwd *user, char *text, size_t size,
		     struct passwd **found)
{
	FILE *file = fopen("/etc/passwd", "re");

	*found = NULL;
	if (!file)
		return 0;
	while (!fgetpwent_r(file, user, text, size, found)) {
		if (name ? !strcmp(user->pw_name, name) : user->pw_uid == uid)
			break;
	}
	fclose(file);
	return 0;
}

int __wrap_getpwnam_r(const char *name, struct passwd *user, char *text, size_t size,
		      struct passwd **found)
{
	return find_user(name, 0, user, text, size, found);
}

int __wrap_getpwuid_r(uid_t uid, struct passwd *user, char *text, size_t size,
		      struct passwd **found)
{
	return find_user(NULL, uid, user, text, size, found);
}

int __wrap_getgrouplist(const char *user, gid_t primary, gid_t *groups, int *count)
{
	FILE *file = fopen("/etc/group", "re");
	const struct group *group;
	int room = *count;

	groups[0] = primary;
	*count = 1;
	if (!file)
		return *count;
	/* cppcheck-suppress fgetgrentCalled */
	while ((group = fgetgrent(file))) {
		char **member = group->gr_mem;

		while (*member && strcmp(*member, user))
			member++;
		if (*member && group->gr_gid != primary && (*count)++ < room)
			groups[*count - 1] = group->gr_gid;
	}
	fclose(file);
	return *count <= room ? *count : -1;
}

struct passwd *__wrap_getpwuid(uid_t uid)
{
	return NULL;
}

struct passwd *__wrap_getpwent(void)
{
	return NULL;
}

void __wrap_setpwent(void)
{
}

void __wrap_endpwent(void)
{
}

/*
 * The static libdw of elfutils 0.192, as in Debian 13, calls these and leaves them out. Its trees
 * start with the root of a tsearch() tree. Being weak, ours yield to a library that has its own.
 */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma weak eu_search_tree_init
#pragma weak eu_search_tree_fini
#pragma weak eu_tsearch
#pragma weak eu_tfind
#pragma weak eu_tdelete
#pragma weak eu_tdestroy

void eu_search_tree_init(void **root)
{
	*root = NULL;
}

void *eu_tsearch(const void *key, void **root, int (*compare)(const void *, const void *))
{
	return tsearch(key, root, compare);
}

void *eu_tfind(const void *key, void **root, int (*compare)(const void *, const void *))
{
	return tfind(key, root, compare);
}

void *eu_tdelete(const void *key, void **root, int (*compare)(const void *, const void *))
{
	return tdelete(key, root, compare);
}

void eu_tdestroy(void **root, void (*release)(void *))
{
	tdestroy(*root, release);
	*root = NULL;
}

void eu_search_tree_fini(void **root, void (*release)(void *))
{
	eu_tdestroy(root, release);
}
