// SPDX-License-Identifier: GPL-2.0
/* Searches the user's paths, then the installed modules and debug packages, for one build. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/message.h"
#include "debuginfo/candidates.h"
#include "debuginfo/debuginfod.h"
#include "debuginfo/finder.h"
#include "kmod/lib/pattern.h"

#define NOTES_MAX	4096

struct finder {
	char *root;
	struct utsname system;
	char **paths;
	size_t nr_paths;
	struct candidates given, installed;
	struct pool names;	/* of loaded modules */
	bool refused;
};

struct search {
	struct finder *finder;
	const char *image;
	const char *build_id;
	struct binary *best;
	char *mismatch;		/* the warning about another build, if no better file turns up */
	bool mismatch_named;
};

bool same_build(const char *a, const char *b)
{
	if (!a || !b)
		return false;
	while (*a && *a == *b)
		a++, b++;
	return !(*a && *b) && !a[strspn(a, "0")] && !b[strspn(b, "0")];
}

struct finder *finder_new(const char *root, const char *const *paths, size_t nr_paths)
{
	struct finder *finder = xcalloc(1, sizeof(*finder));

	finder->root = xstrdup(root);
	uname(&finder->system);
	for (size_t i = 0; i < nr_paths; i++)
		array_add(finder->paths, finder->nr_paths, xstrdup(paths[i]));
	return finder;
}

void finder_free(struct finder *finder)
{
	candidates_free(&finder->given);
	candidates_free(&finder->installed);
	array_free(finder->paths, finder->nr_paths, free);
	pool_free(&finder->names);
	free(finder->root);
	free(finder);
}

bool finder_named(const struct finder *finder, const char *path)
{
	return match_string((const char **)finder->paths, finder->nr_paths, path) >= 0;
}

bool finder_refused(const struct finder *finder)
{
	return finder->refused;
}

bool finder_loaded(const struct finder *finder, const char *image, char **build_id)
{
	bool kernel = !strcmp(image, KFT_KERNEL_NAME);

	char *home __free(free) = kernel ? xasprintf("%s/sys/kernel", finder->root) :
					   xasprintf("%s/sys/module/%s", finder->root, image);
	char *state __free(free) = xasprintf("%s/initstate", home);
	char *path __free(free) = xasprintf(kernel ? "%s/notes" : "%s/notes/.note.gnu.build-id",
					    home);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	u8 notes[NOTES_MAX];

	*build_id = NULL;
	if (fd >= 0) {
		ssize_t size = read(fd, notes, sizeof(notes));

		*build_id = notes_build_id(notes, size > 0 ? size : 0);
		close(fd);
	}
	return kernel || *build_id || !access(state, F_OK);
}

static void list_given(struct finder *finder)
{
	finder->given.listed = true;
	for (size_t i = 0; i < finder->nr_paths; i++) {
		struct stat status;

		if (!stat(finder->paths[i], &status) && S_ISDIR(status.st_mode))
			candidates_add_directory(&finder->given, finder->paths[i]);
		else
			candidates_add(&finder->given, xstrdup(finder->paths[i]))->named = true;
	}
}

static bool done(const struct search *search)
{
	return search->best && search->best->has_dwarf;
}

static struct binary *probe(struct finder *finder, struct candidate *file)
{
	const char *why;
	struct binary *binary = binary_probe(file->path, &why);

	if (binary && !file->probed) {
		file->image = xstrdup(binary->image);
		file->build_id = binary->build_id ? xstrdup(binary->build_id) : NULL;
	} else if (!binary && file->named) {
		complain("cannot take types from %s: %s" MORE
			 "--debuginfo takes a module, a vmlinux, or a directory of them",
			 file->path, why);
		finder->refused = true;
	}
	file->probed = true;
	return binary;
}

static void note_mismatch(struct search *search, const struct binary *binary, const char *wanted,
			  bool named)
{
	if (search->mismatch && (search->mismatch_named || !named))
		return;
	free(search->mismatch);
	search->mismatch_named = named;
	search->mismatch = xasprintf("%s is from another build of %s: its build id is %s, not %s",
				     binary->path, search->image, binary->build_id ?: "missing",
				     wanted);
}

/* If no build id was asked for, the first file with the right name decides which build it is. */
static const char *wanted_build(const struct search *search)
{
	return search->build_id ?: search->best ? search->best->build_id : NULL;
}

/* Takes over @binary, in place of the best so far. */
static void prefer(struct search *search, struct binary *binary)
{
	/* A file with only debug info has lost the module's name and release. */
	if (search->best && search->best->release && !binary->release) {
		binary->release = xstrdup(search->best->release);
		free((char *)binary->image);
		binary->image = xstrdup(search->best->image);
	}
	binary->stripped = search->best;
	search->best = binary;
}

static void consider(struct search *search, struct candidate *file)
{
	const char *wanted = wanted_build(search);
	struct binary *binary = file->probed ? NULL : probe(search->finder, file);

	if (file->image &&
	    (same_build(file->build_id, wanted) || !strcmp(file->image, search->image))) {
		binary = binary ?: probe(search->finder, file);
		if (!binary)
			return;
		if (wanted && !same_build(binary->build_id, wanted)) {
			if (file->named || binary->has_dwarf)
				note_mismatch(search, binary, wanted, file->named);
		} else if (!search->best || (binary->has_dwarf && !done(search))) {
			prefer(search, binary);
			return;
		} else if (!search->best->has_code && !search->best->stripped) {
			search->best->stripped = binary;
			return;
		}
	}
	binary_close(binary);
}

/* Takes over @path. */
static void consider_path(struct search *search, char *path)
{
	struct candidate file = { .path = path };

	if (!done(search))
		consider(search, &file);
	candidate_free(&file);
}

static void search_list(struct search *search, struct candidates *list)
{
	for (size_t i = 0; i < list->count; i++) {
		struct candidate *file = &list->files[i];

		if (file->named || (!done(search) && !strcmp(file->name, search->image)))
			consider(search, file);
	}
	/* Try files of other names too: Debian installs nvidia_uvm as nvidia-current-uvm.ko. */
	for (size_t i = 0; i < list->count && !done(search); i++) {
		struct candidate *file = &list->files[i];

		if (!file->named && !file->in_tree && strcmp(file->name, search->image))
			consider(search, file);
	}
}

static void search_build_id(struct search *search, const char *root, const char *directory)
{
	const char *id = wanted_build(search);

	if (id && strlen(id) > 2 && !id[strspn(id, "0123456789abcdef")])
		consider_path(search, xasprintf("%s%s/.build-id/%.2s/%s.debug", root, directory,
						id, id + 2));
}

static void search_kernel(struct search *search)
{
	static const char *const paths[][2] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/usr/lib/debug/usr/lib/modules/", "/vmlinux" },
		{ "/usr/lib/debug/vmlinux-", "" },
		{ "/boot/vmlinux-", "" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/lib/modules/", "/vmlinux" },
	};
	const struct finder *finder = search->finder;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		consider_path(search, xasprintf("%s%s%s%s", finder->root, paths[i][0],
						finder->system.release, paths[i][1]));
}

/* Debug packages repeat the paths of /lib/modules under /usr/lib/debug, uncompressed. */
static void search_debug_package(struct search *search, const char *installed)
{
	const char *root = search->finder->root, *path = installed + strlen(root);
	const char *ko = strstr(basename(path), ".ko");

	for (int i = 0; ko && i < 4; i++)
		consider_path(search, xasprintf("%s/usr/lib/debug%s%.*s.ko%s", root,
						i & 2 ? "/usr" : "", (int)(ko - path), path,
						i & 1 ? ".debug" : ""));
}

static void search_module(struct search *search)
{
	struct candidates *list = &search->finder->installed;

	if (!list->listed)
		candidates_add_installed(list, search->finder->root,
					 search->finder->system.release);
	search_list(search, list);
	for (size_t i = 0; i < list->count && !done(search); i++) {
		if (list->files[i].image && !strcmp(list->files[i].image, search->image))
			search_debug_package(search, list->files[i].path);
	}
}

/* Looks for the file that a stripped one names, in the places where gdb does. */
static void search_debuglink(struct search *search)
{
	char *home __free(free) = NULL, *link __free(free) = NULL;

	if (done(search) || !search->best || !search->best->debuglink)
		return;
	home = realpath(search->best->path, NULL);
	if (!home)
		return;
	*strrchr(home, '/') = '\0';
	link = xstrdup(basename(search->best->debuglink));
	consider_path(search, xasprintf("%s/%s", home, link));
	consider_path(search, xasprintf("%s/.debug/%s", home, link));
	consider_path(search, xasprintf("%s/usr/lib/debug%s/%s", search->finder->root, home, link));
}

static void search_servers(struct search *search)
{
	struct binary *fetched;

	if (done(search))
		return;
	fetched = debuginfod_fetch(search->image, wanted_build(search));
	if (fetched)
		prefer(search, fetched);
}

struct binary *finder_find(struct finder *finder, const char *image, const char *build_id)
{
	struct search search = { .finder = finder, .image = image, .build_id = build_id };

	if (!finder->given.listed)
		list_given(finder);
	search_list(&search, &finder->given);
	if (done(&search)) {
		free(search.mismatch);
		return search.best;
	}
	if (!strcmp(image, KFT_KERNEL_NAME))
		search_kernel(&search);
	else
		search_module(&search);
	for (size_t i = 0; i < finder->nr_paths; i++)
		search_build_id(&search, "", finder->paths[i]);
	search_build_id(&search, finder->root, "/usr/lib/debug");
	search_debuglink(&search);
	search_servers(&search);

	if (search.mismatch && (search.mismatch_named || !done(&search))) {
		complain("%s" MORE "it is not used; give that build's own file with --debuginfo",
			 search.mismatch);
		finder->refused |= search.mismatch_named;
	}
	free(search.mismatch);
	return search.best;
}

static void add_module(struct strings *names, const char *name)
{
	if (strcmp(name, KFT_KERNEL_NAME) && match_string(names->all, names->count, name) < 0)
		array_add(names->all, names->count, name);
}

void finder_modules(struct finder *finder, struct strings *names)
{
	char *path __free(free) = xasprintf("%s/proc/modules", finder->root), *text = NULL;

	if (!finder->given.listed)
		list_given(finder);
	for (size_t i = 0; i < finder->given.count; i++) {
		struct candidate *file = &finder->given.files[i];

		if (!file->probed && !file->in_tree)
			binary_close(probe(finder, file));
		if (file->image && !file->in_tree)
			add_module(names, file->image);
	}
	file_read(path, &text);
	pool_add(&finder->names, text);
	for (char *line; (line = strsep(&text, "\n")) && *line;)
		add_module(names, strsep(&line, " "));
}
