// SPDX-License-Identifier: GPL-2.0
/* Reads the running kernel's mounts, switches and symbols. */
#include <limits.h>
#include <mntent.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "control/system.h"

static const char *find_mount(const char *type, const char *usual, char path[PATH_MAX])
{
	const struct mntent *mount;
	FILE *mounts;

	if (path[0])
		return path;
	mounts = setmntent("/proc/self/mounts", "re");
	if (!mounts)
		return NULL;
	while ((mount = getmntent(mounts))) {
		if (!strcmp(mount->mnt_type, type) && (!path[0] || !strcmp(mount->mnt_dir, usual)))
			snprintf(path, PATH_MAX, "%s", mount->mnt_dir);
	}
	endmntent(mounts);
	return path[0] ? path : NULL;
}

const char *system_debugfs(void)
{
	static char path[PATH_MAX];

	return find_mount("debugfs", "/sys/kernel/debug", path);
}

const char *system_tracefs(void)
{
	char *inside __free(free) = NULL;
	static char path[PATH_MAX];

	if (find_mount("tracefs", "/sys/kernel/tracing", path))
		return path;
	if (!system_debugfs())
		return NULL;
	/* The kernel automounts tracefs here on the first access. */
	inside = xasprintf("%s/tracing/trace", system_debugfs());
	if (!access(inside, F_OK))
		find_mount("tracefs", "", path);
	return path[0] ? path : NULL;
}

const char *system_lockdown(void)
{
	static const char path[] = "/sys/kernel/security/lockdown";

	if (file_contains(path, "[integrity]"))
		return "integrity";
	return file_contains(path, "[confidentiality]") ? "confidentiality" : NULL;
}

int system_ftrace_enabled(void)
{
	char *text __free(free) = NULL;

	return file_read("/proc/sys/kernel/ftrace_enabled", &text) ? -1 : text[0] != '0';
}

int system_find_symbols(const char *const *names, bool *found, size_t count)
{
	char *text __free(free) = NULL, *line;
	int err = file_read("/proc/kallsyms", &text);
	size_t i;

	for (i = 0; i < count; i++) {
		line = xasprintf(" %s\n", names[i]);
		found[i] = text && strstr(text, line);
		free(line);
	}
	return err;
}

u64 system_available_kb(void)
{
	char *text __free(free) = NULL;
	const char *line = file_read("/proc/meminfo", &text) ? NULL : strstr(text, "MemAvailable:");

	return line ? strtoull(line + strlen("MemAvailable:"), NULL, 10) : 0;
}
