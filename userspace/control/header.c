// SPDX-License-Identifier: GPL-2.0
/* Collects the command line, settings, traced functions and build ids for a recording's header. */
#include <dirent.h>

#include "base/memory.h"
#include "control/header.h"
#include "control/settings.h"
#include "debuginfo/finder.h"
#include "kmod/lib/pattern.h"
#include "trace/metadata.h"

/* Past this many, the kernel's own functions are only counted, to keep small recordings small. */
#define KERNEL_FUNCTIONS_LISTED	4096

static void add_functions(struct bytes *header, const char *functions)
{
	char *copy __free(free) = xstrdup(functions), *rest = copy;
	struct bytes others __cleanup(bytes_free) = { 0 };
	u64 count = 0, in_kernel = 0;
	const char *line;

	while ((line = strsep(&rest, "\n"))) {
		if (!*line)
			continue;
		count += *line != '#';
		if (strchr(line, ' '))
			bytes_printf(&others, "%s\n", line);
		else
			in_kernel++;
	}
	metadata_add_number(header, "functions_attached", count);
	if (in_kernel > KERNEL_FUNCTIONS_LISTED) {
		metadata_add_number(header, "functions_unlisted", in_kernel);
		functions = others.size ? (const char *)others.data : "";
	}
	metadata_add(header, "functions", functions);
}

static void add_build_id(struct bytes *header, const struct finder *finder, const char *image)
{
	char *key __free(free) = xasprintf(METADATA_BUILD_ID "%s", image);
	char *build_id __free(free) = NULL;

	if (finder_loaded(finder, image, &build_id) && build_id)
		metadata_add(header, key, build_id);
}

/* kftrace.ko does not know the kernel's build id, and older ones know few of the modules'. */
static void add_build_ids(struct bytes *header)
{
	struct finder *finder = finder_new("", NULL, 0);
	DIR *modules = opendir("/sys/module");
	const struct dirent *module;

	add_build_id(header, finder, KFT_KERNEL_NAME);
	/* cppcheck-suppress readdirCalled ; no other thread has this stream */
	while (modules && (module = readdir(modules)))
		add_build_id(header, finder, module->d_name);
	if (modules)
		closedir(modules);
	finder_free(finder);
}

int header_make(struct bytes *header, char *const *argv, const char *functions)
{
	struct settings settings __cleanup(settings_free) = { 0 };
	int err = settings_save(&settings), i;

	for (; *argv; argv++)
		metadata_add(header, "argument", *argv);
	for (i = 0; i < NR_SETTINGS && !err; i++) {
		char *key __free(free) = xasprintf("setting:%s", settings_file(i));

		metadata_add(header, key, settings.text[i]);
	}
	add_functions(header, functions);
	add_build_ids(header);
	trace_info_add_metadata(header);
	return err;
}
