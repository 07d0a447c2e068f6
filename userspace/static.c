// SPDX-License-Identifier: GPL-2.0
/*
 * Linked only into kftrace-static. glibc's own versions of these functions load shared libraries
 * at run time, which crashes if the machine has another glibc. libdw calls dlopen() to look for
 * a debuginfod client, and libedit looks up users to complete "~". kftrace needs neither.
 */
#include <dlfcn.h>
#include <pwd.h>
#include <stddef.h>

/* The linker's --wrap sends the libraries' calls to these names. */
typeof(dlopen) __wrap_dlopen;
typeof(getpwnam_r) __wrap_getpwnam_r;
typeof(getpwuid_r) __wrap_getpwuid_r;
typeof(getpwuid) __wrap_getpwuid;
typeof(getpwent) __wrap_getpwent;
typeof(setpwent) __wrap_setpwent;
typeof(endpwent) __wrap_endpwent;

void *__wrap_dlopen(const char *file, int mode)
{
	return NULL;
}

int __wrap_getpwnam_r(const char *name, struct passwd *user, char *text, size_t size,
		      struct passwd **found)
{
	*found = NULL;
	return 0;
}

int __wrap_getpwuid_r(uid_t uid, struct passwd *user, char *text, size_t size,
		      struct passwd **found)
{
	*found = NULL;
	return 0;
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
