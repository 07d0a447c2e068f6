// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "nvtx/environment.h"
#include "record/nvtx.h"

static char *resolve(const char *directory, const char *name)
{
	char *path __free(free) = xasprintf("%s/%s", directory, name);

	return realpath(path, NULL);
}

char *nvtx_find_library(void)
{
	char *self __free(free) = realpath("/proc/self/exe", NULL);
	const char *directory = self ? dirname(self) : "/usr/local/bin";
	char *path = resolve(directory, NVTX_LIBRARY) ?:
		     resolve(directory, "../lib/kftrace/" NVTX_LIBRARY);

	if (!path)
		complain("--nvtx needs " NVTX_LIBRARY ", which is neither in %s nor in its ../lib/kftrace"
			 MORE "try: make install-cli, or copy it there from the build's userspace/",
			 shown(directory));
	else if (strpbrk(path, " :"))
		complain("--nvtx cannot use '%s': LD_PRELOAD takes no path with a blank or a colon"
			 MORE "try: make install-cli", shown(path));
	else
		return path;
	free(path);
	return NULL;
}

static int prepend(const char *variable, const char *item)
{
	char *value __free(free) = NULL;
	const char *old = getenv(variable) ?: "";

	value = xasprintf("%s%s%s", item, *old ? ":" : "", old);
	return setenv(variable, value, 1);
}

int nvtx_inject(const char *library, const char *marker_path)
{
	const char *other = getenv(ENV_INJECTION) ?: "";

	if (access(library, R_OK))
		return complain("--nvtx: the command's user cannot read %s: %s" MORE
				"try: make install-cli, and run the installed kftrace", shown(library),
				strerror(errno));
	/*
	 * The library is preloaded first, so that its constructor runs after that of nsys, which
	 * sets ENV_INJECTION too. AddressSanitizer must be told to allow a library before its own.
	 */
	if (setenv(ENV_NEXT, same_file(other, library) ? "" : other, 1) ||
	    setenv(ENV_INJECTION, library, 1) || setenv(ENV_MARKER, marker_path, 1) ||
	    prepend("LD_PRELOAD", library) || prepend("ASAN_OPTIONS", "verify_asan_link_order=0"))
		return complain("--nvtx: cannot set the environment: %s", strerror(errno));
	return 0;
}
