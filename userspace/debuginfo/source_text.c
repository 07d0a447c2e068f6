// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "base/array.h"
#include "base/file.h"
#include "base/message.h"
#include "debuginfo/source_text.h"

#define FILE_SIZE_MAX	(16 << 20)

struct source_file {
	char *path;
	char *text;
	char **lines;		/* they point into @text */
	size_t count;
};

static void read_lines(struct source_file *file, const struct binary *binary)
{
	struct stat status, built;

	if (stat(file->path, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
	    status.st_size > FILE_SIZE_MAX)
		return;
	if (!stat(binary->path, &built) && status.st_mtime > built.st_mtime) {
		complain("%s is newer than the build, so its text is not shown", shown(file->path));
		return;
	}
	if (file_read(file->path, &file->text))
		return;
	unify_lines(file->text);
	for (char *rest = file->text; rest;)
		array_add(file->lines, file->count, strsep(&rest, "\n"));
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
		read_lines(found, where->binary);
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
