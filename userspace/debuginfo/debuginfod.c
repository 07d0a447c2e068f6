// SPDX-License-Identifier: GPL-2.0
/* libdebuginfod is loaded on demand, since it brings curl and its many libraries with it. */
#include <dlfcn.h>
#include <unistd.h>

#include "base/array.h"
#include "base/message.h"
#include "debuginfo/debuginfod.h"
#include "debuginfo/finder.h"

#define LIBRARY		"libdebuginfod.so.1"
#define URLS		"DEBUGINFOD_URLS"

struct debuginfod_client;

static struct {
	struct debuginfod_client *(*begin)(void);
	void (*end)(struct debuginfod_client *client);
	int (*find_debuginfo)(struct debuginfod_client *client, const unsigned char *id, int size,
			      char **path);
	void (*set_progressfn)(struct debuginfod_client *client,
			       int (*progress)(struct debuginfod_client *client, long done,
					       long total));
	const char *(*get_url)(struct debuginfod_client *client);
} library;

static bool allowed;
static const char *fetching;	/* the image, until its download has been announced */
static struct strings failed;	/* build ids, so that a dead server is waited for only once */

#define LOAD(handle, name)	(library.name = dlsym(handle, "debuginfod_" #name))

int debuginfod_allow(void)
{
	const char *urls = getenv(URLS) ?: "";
	static void *handle;

	if (!urls[strspn(urls, " ")])
		return complain("--debuginfod: " URLS " names no server" MORE
				"set it to your distribution's, and keep it with: sudo --preserve-env="
				URLS);
	handle = dlopen(LIBRARY, RTLD_NOW);
	allowed = handle && LOAD(handle, begin) && LOAD(handle, end) &&
		  LOAD(handle, find_debuginfo) && LOAD(handle, set_progressfn) &&
		  LOAD(handle, get_url);
	if (allowed)
		return 0;
	return complain("--debuginfod: cannot load " LIBRARY MORE
			"install libdebuginfod1 or elfutils-debuginfod-client; a static kftrace cannot use it,"
			MORE "so there, fetch the file with debuginfod-find and give it to --debuginfo");
}

static int (*should_stop)(void);

void debuginfod_stop_when(int (*stopping)(void))
{
	should_stop = stopping;
}

static int announce(struct debuginfod_client *client, long done, long total)
{
	if (fetching && library.get_url(client)) {
		complain("fetching the DWARF of %s from %s", fetching,
			 shown(library.get_url(client)));
		fetching = NULL;
	}
	return should_stop && should_stop();
}

/* Returns the path of the file in the client's cache, or NULL after a message. */
static char *download(const char *image, const char *build_id)
{
	struct debuginfod_client *client = library.begin();
	char *path = NULL;
	int fd = -ENOMEM;

	if (client) {
		fetching = image;
		library.set_progressfn(client, announce);
		fd = library.find_debuginfo(client, (const u8 *)build_id, 0, &path);
		library.end(client);
	}
	if (fd >= 0) {
		close(fd);
		return path;
	}
	if (should_stop && should_stop())
		complain("the DWARF of %s was not fetched, because the trace is ending", image);
	else if (fd == -ENOENT)
		complain("no server in " URLS " has the DWARF of %s, build %s", image, build_id);
	else
		complain("cannot fetch the DWARF of %s from %s: %s", image, shown(getenv(URLS)),
			 strerror(-fd));
	return NULL;
}

static struct binary *fetch(const char *image, const char *build_id)
{
	char *path __free(free) = download(image, build_id);
	const char *why = NULL;
	struct binary *binary = path ? binary_probe(path, &why) : NULL;

	if (!path)
		return NULL;
	if (binary && binary->has_dwarf && same_build(binary->build_id, build_id)) {
		/* A file with only debug info does not say which module it is. */
		free((char *)binary->image);
		binary->image = xstrdup(image);
		return binary;
	}
	if (binary && binary->has_dwarf)
		complain("debuginfod sent another build of %s: its build id is %s, not %s" MORE
			 "it is not used; remove %s to ask again", image,
			 binary->build_id ?: "missing", build_id, path);
	else
		complain("debuginfod sent a useless file for %s: %s" MORE "remove %s to ask again",
			 image, why ?: "it has no DWARF", path);
	binary_close(binary);
	return NULL;
}

struct binary *debuginfod_fetch(const char *image, const char *build_id)
{
	struct binary *binary;

	if (!allowed)
		return NULL;
	/* The id may come from a recording, and becomes part of a path and of a URL. */
	if (!build_id || build_id[strspn(build_id, "0123456789abcdef")]) {
		complain_once("--debuginfod: the build id of %s is unknown, so no server is asked",
			      image);
		return NULL;
	}
	if (match_string(failed.all, failed.count, build_id) >= 0)
		return NULL;
	binary = fetch(image, build_id);
	if (!binary)
		array_add(failed.all, failed.count, xstrdup(build_id));
	return binary;
}
