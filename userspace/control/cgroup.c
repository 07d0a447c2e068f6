// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/message.h"
#include "control/cgroup.h"

#define OWN_CGROUPS	"/proc/self/cgroup"
#define V2_PREFIX	"0::"
#define FIND_IT		"for a container's, see the line '" V2_PREFIX "' of /proc/PID/cgroup"

struct mount {
	const char *root;	/* the directory of the file system that is mounted */
	const char *point;
	const char *type;
};

struct mounts {
	char *text;
	struct mount *all;
	size_t count;
};

/* mountinfo writes a blank or a backslash as three octal digits. */
static char *unescape(char *text)
{
	const char *from = text;
	char *to = text;

	while (*from) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to++ = (char)((from[1] & 7) << 6 | (from[2] & 7) << 3 | (from[3] & 7));
			from += 4;
		} else {
			*to++ = *from++;
		}
	}
	*to = '\0';
	return text;
}

static struct mounts mounts_read(void)
{
	struct mounts mounts = { 0 };
	char *rest, *line;

	if (file_read("/proc/self/mountinfo", &mounts.text))
		return mounts;
	for (rest = mounts.text; (line = strsep(&rest, "\n"));) {
		char *type = strstr(line, " - "), *fields[5];

		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			fields[i] = strsep(&line, " ");
		if (!type || !line)
			continue;
		type += strlen(" - ");
		type[strcspn(type, " ")] = '\0';
		array_add(mounts.all, mounts.count,
			  (struct mount){ unescape(fields[3]), unescape(fields[4]), type });
	}
	return mounts;
}

static void mounts_free(struct mounts *mounts)
{
	free(mounts->all);
	free(mounts->text);
}

/* Returns the rest of @path if it is @top or lies below it, and otherwise NULL. */
static const char *below(const char *top, const char *path)
{
	size_t size = strlen(top);

	size -= size && top[size - 1] == '/';
	return !strncmp(path, top, size) && (!path[size] || path[size] == '/') ? path + size : NULL;
}

/* Returns @first and @second as one absolute path, with no empty part and no slash at its end. */
static char *join(const char *first, const char *second)
{
	char *path = xasprintf("/%s/%s", first, second), *to = path + 1;

	for (const char *from = to; *from; from++) {
		if (*from != '/' || to[-1] != '/')
			*to++ = *from;
	}
	to -= to > path + 1 && to[-1] == '/';
	*to = '\0';
	return path;
}

static bool has_part(const char *path, const char *part)
{
	char *ended __free(free) = xasprintf("%s/", path);

	return strstr(ended, part);
}

/* The mount that the real path @file is on. A later mount hides an earlier one. */
static const struct mount *mount_of(const struct mounts *mounts, const char *file)
{
	const struct mount *found = NULL;

	for (size_t i = 0; i < mounts->count; i++) {
		const struct mount *mount = &mounts->all[i];

		if (below(mount->point, file) &&
		    (!found || strlen(mount->point) >= strlen(found->point)))
			found = mount;
	}
	return found;
}

/* Whether a mount of @type has the cgroup @path: 1 or 0, or -1 if none would show it. */
static int look_for(const struct mounts *mounts, const char *type, const char *path)
{
	int found = -1;

	for (size_t i = 0; i < mounts->count && found < 1; i++) {
		char *file __free(free) = NULL;
		const struct mount *mount = &mounts->all[i];
		const char *rest = below(mount->root, path);
		struct stat status;

		if (!rest || strcmp(mount->type, type))
			continue;
		file = join(mount->point, rest);
		if (mount_of(mounts, file) != mount)
			continue;
		if (!stat(file, &status))
			found = 1;
		else if (errno == ENOENT)
			found = 0;
	}
	return found;
}

static char *refuse(const char *value, const char *why, const char *advice)
{
	complain("--cgroup '%s': %s" MORE "%s", shown(value), why, advice);
	return NULL;
}

static char *refuse_v1(const char *value)
{
	return refuse(value, "that is a cgroup of version 1, and only version 2 can select tasks",
		      FIND_IT ", or use -P PID");
}

static char *from_hierarchy(const struct mounts *mounts, const char *value, const char *given)
{
	char *path = join("", given);
	int found = look_for(mounts, "cgroup2", path);
	bool is_v1 = found < 1 && look_for(mounts, "cgroup", path) > 0;

	if (has_part(path, "/./") || has_part(path, "/../"))
		refuse(value, "that is not a directory of a cgroup file system", FIND_IT);
	else if (is_v1 && strcmp(path, "/"))
		refuse_v1(value);
	else if (!found)
		refuse(value, "there is no such cgroup", FIND_IT);
	else
		return path;
	free(path);
	return NULL;
}

static char *resolve(const struct mounts *mounts, const char *value)
{
	char *file __free(free) = realpath(value, NULL);
	const struct mount *mount = file ? mount_of(mounts, file) : NULL;
	const char *after_number = value + strspn(value, "0123456789");

	if (!strncmp(value, V2_PREFIX "/", strlen(V2_PREFIX "/")))
		return from_hierarchy(mounts, value, value + strlen(V2_PREFIX));
	if ((mount && !strcmp(mount->type, "cgroup")) ||
	    (after_number > value && *after_number == ':' && strstr(after_number, ":/")))
		return refuse_v1(value);
	if (!mount || strcmp(mount->type, "cgroup2"))
		return from_hierarchy(mounts, value, value);
	if (below("/..", mount->root))
		return refuse(value, "that was mounted outside this cgroup namespace", FIND_IT);
	return join(mount->root, below(mount->point, file));
}

char *cgroup_resolve(const char *value)
{
	struct mounts mounts __cleanup(mounts_free) = mounts_read();

	if (access(OWN_CGROUPS, F_OK))
		return refuse(value, "this kernel was built without CONFIG_CGROUPS",
			      "use -P PID, which follows a process and its children");
	if (!*value || strpbrk(value, "\r\n"))
		return refuse(value, "expected the path of a cgroup, on one line", FIND_IT);
	return resolve(&mounts, value);
}

bool cgroup_is_missing(const char *path)
{
	struct mounts mounts __cleanup(mounts_free) = mounts_read();

	return !look_for(&mounts, "cgroup2", path);
}

static char *own_cgroup(void)
{
	char *text __free(free) = NULL, *rest, *line;

	file_read(OWN_CGROUPS, &text);
	for (rest = text; (line = strsep(&rest, "\n"));) {
		if (!strncmp(line, V2_PREFIX, strlen(V2_PREFIX)))
			return xstrdup(line + strlen(V2_PREFIX));
	}
	/* The line is missing until the hierarchy is first mounted. */
	return xstrdup("/");
}

bool cgroup_rules_select_self(const char *tasks)
{
	char *copy __free(free) = xstrdup(tasks), *rest = copy, *line;
	char *own __free(free) = NULL;

	while ((line = strsep(&rest, "\n"))) {
		if (strncmp(line, CGROUP_RULE, strlen(CGROUP_RULE)))
			continue;
		own = own ?: own_cgroup();
		if (below(line + strlen(CGROUP_RULE), own))
			return true;
	}
	return false;
}
