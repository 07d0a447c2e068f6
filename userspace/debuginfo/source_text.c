// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "base/array.h"
#include "base/file.h"
#include "base/message.h"
#include "debuginfo/instances.h"
#include "debuginfo/source_text.h"

#define FILE_SIZE_MAX	(16 << 20)

struct source_file {
	char *path;
	const char *name;	/* in the DWARF */
	char *text;
	char **lines;		/* they point into @text */
	size_t count;
};

/* Whether @line looks like the head of the definition of @function. */
static bool defines(const char *line, const char *function)
{
	const char *at = isalpha((u8)*line) || *line == '_' ? strstr(line, function) : NULL;

	return at && (at == line || strchr(" *", at[-1])) && at[strlen(function)] == '(' &&
	       !strchr(at, ';');
}

/* Stops the walk if the file defines @function, but not on the line that the DWARF has. */
static int stop_if_moved(Dwarf_Die *function, void *data)
{
	const struct source_file *file = data;
	const char *name = dwarf_diename(function);
	int number;

	if (!name || strcmp(declaring_file(function) ?: "", file->name) ||
	    dwarf_decl_line(function, &number) || number < 1 ||
	    ((size_t)number <= file->count && strstr(file->lines[number - 1], name)))
		return DWARF_CB_OK;
	/* A name that is nowhere to be seen was made by a macro. */
	for (size_t i = 0; i < file->count; i++) {
		if (defines(file->lines[i], name))
			return DWARF_CB_ABORT;
	}
	return DWARF_CB_OK;
}

static void read_lines(struct source_file *file, const struct line_info *where)
{
	struct stat status, built;

	if (stat(file->path, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
	    status.st_size > FILE_SIZE_MAX)
		return;
	if (!stat(where->binary->path, &built) && status.st_mtime > built.st_mtime) {
		complain("%s is newer than the build, so its text is not shown", shown(file->path));
		return;
	}
	if (file_read(file->path, &file->text))
		return;
	unify_lines(file->text);
	for (char *rest = file->text; rest;)
		array_add(file->lines, file->count, strsep(&rest, "\n"));
	/* A copy of a module is newer than any edit, so the times do not show every change. */
	if (dwarf_getfuncs(where->unit, stop_if_moved, file, 0) > 0) {
		complain("%s has been changed, so its text is not shown", shown(file->path));
		file->count = 0;
	}
}

static char *path_of(const struct line_info *where)
{
	const char *file = where->lines->file;

	return *file == '/' || !where->directory ? xstrdup(file) :
						   xasprintf("%s/%s", where->directory, file);
}

const char *source_text(struct source_texts *texts, const struct line_info *where,
			unsigned int number)
{
	char *path __free(free) = path_of(where);
	struct source_file *found = NULL;

	for (size_t i = 0; !found && i < texts->count; i++)
		found = strcmp(texts->files[i]->path, path) ? NULL : texts->files[i];
	if (!found) {
		found = xcalloc(1, sizeof(*found));
		found->path = xstrdup(path);
		found->name = where->lines->file;
		read_lines(found, where);
		array_add(texts->files, texts->count, found);
	}
	return number && number <= found->count ? found->lines[number - 1] : NULL;
}

static void free_file(struct source_file *file)
{
	free(file->path);
	free(file->text);
	free(file->lines);
	free(file);
}

void source_texts_free(struct source_texts *texts)
{
	array_free(texts->files, texts->count, free_file);
}
