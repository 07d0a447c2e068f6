// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "control/header.h"
#include "control/settings.h"
#include "trace/facts.h"
#include "trace/origin.h"

/* More of the kernel's own names than this would outweigh the events of a small recording. */
#define KERNEL_FUNCTIONS_LISTED	4096

static void add_functions(struct bytes *header, const char *functions)
{
	char *copy = xstrdup(functions), *rest = copy;
	struct bytes others = { 0 };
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
	facts_add_number(header, "functions_attached", count);
	if (in_kernel > KERNEL_FUNCTIONS_LISTED) {
		facts_add_number(header, "functions_unlisted", in_kernel);
		functions = others.size ? (const char *)others.data : "";
	}
	facts_add(header, "functions", functions);
	bytes_free(&others);
	free(copy);
}

int header_make(struct bytes *header, char *const *argv, const char *functions)
{
	struct settings settings = { 0 };
	int err = settings_save(&settings), i;

	for (; *argv; argv++)
		facts_add(header, "argument", *argv);
	for (i = 0; i < NR_SETTINGS && !err; i++) {
		char *key = xasprintf("setting:%s", settings_file(i));

		facts_add(header, key, settings.text[i]);
		free(key);
	}
	add_functions(header, functions);
	origin_add_facts(header);
	settings_free(&settings);
	return err;
}
