// SPDX-License-Identifier: GPL-2.0
#include <fts.h>

#include "base/array.h"
#include "base/file.h"
#include "debuginfo/binary.h"
#include "debuginfo/candidates.h"

void candidate_free(struct candidate *file)
{
	free(file->path);
	free(file->name);
	free(file->image);
	free(file->build_id);
}

void candidates_free(struct candidates *list)
{
	for (size_t i = 0; i < list->count; i++)
		candidate_free(&list->files[i]);
	free(list->files);
}

struct candidate *candidates_add(struct candidates *list, char *path)
{
	array_add(list->files, list->count,
		  (struct candidate){ .path = path, .name = binary_name(path) });
	return &list->files[list->count - 1];
}

static bool is_candidate(const char *name)
{
	static const char *const endings[] = { "", ".xz", ".zst", ".gz", ".debug" };
	const char *ko = strstr(name, ".ko");

	if (ko && match_string(endings, ARRAY_SIZE(endings), ko + 3) >= 0)
		return true;
	return !strcmp(name, "vmlinux") || !strcmp(name, "vmlinux.debug") ||
	       !strncmp(name, "vmlinux-", 8);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

void candidates_add_directory(struct candidates *list, char *path)
{
	char *roots[2] = { path, NULL };
	FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT,
			     by_name);

	if (!walk)
		return;
	for (FTSENT *entry; (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_D && entry->fts_level && entry->fts_name[0] == '.')
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_level && is_candidate(entry->fts_name))
			candidates_add(list, xstrdup(entry->fts_path))->in_tree =
				strstr(entry->fts_path + strlen(path), "/kernel/");
	}
	fts_close(walk);
}

void candidates_add_installed(struct candidates *list, const char *root, const char *release)
{
	char *home __free(free) = xasprintf("%s/lib/modules/%s", root, release);
	char *index __free(free) = xasprintf("%s/modules.dep", home), *text __free(free) = NULL;

	list->listed = true;
	file_read(index, &text);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		char *path = strsep(&line, ":");

		if (line)
			candidates_add(list, xasprintf("%s/%s", home, path))->in_tree =
				!strncmp(path, "kernel/", 7);
	}
}
