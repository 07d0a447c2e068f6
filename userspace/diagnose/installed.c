// SPDX-License-Identifier: GPL-2.0
/* Guesses from depmod's indexes which installed modules may hold a function. */
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "debuginfo/binary.h"
#include "diagnose/installed.h"

#define MAX_GUESSES	40

static char *read_index(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", directory, name), *text;
	int err = file_read(path, &text);

	free(path);
	return err ? xstrdup("") : text;
}

static char *find_exporter(const char *directory, const char *symbol)
{
	char *text = read_index(directory, "modules.symbols"), *module = NULL;
	char *key = xasprintf("alias symbol:%s ", symbol);
	const char *at = strstr(text, key);

	if (at) {
		at += strlen(key);
		module = xasprintf("%.*s", (int)strcspn(at, "\n"), at);
	}
	free(key);
	free(text);
	return module;
}

/* Whether @function's prefix is @module's name or its last word, like uvm_ for nvidia_uvm. */
static bool shares_prefix(const char *module, const char *function)
{
	const char *word = strrchr(module, '_');

	word = word ? word + 1 : module;
	function += strspn(function, "_");
	return (!strncmp(function, word, strlen(word)) && function[strlen(word)] == '_') ||
	       (!strncmp(function, module, strlen(module)) && function[strlen(module)] == '_');
}

bool installed_search(const struct kft_pattern *pattern,
		      bool (*visit)(const char *path, void *context), void *context)
{
	char *directory, *index, *rest, *line, *exporter;
	unsigned int guesses = 0;
	struct utsname system;
	const char *wanted;
	bool found = false;

	if (uname(&system))
		return false;
	directory = xasprintf("/lib/modules/%s", system.release);
	exporter = *pattern->module ? NULL : find_exporter(directory, pattern->name);
	wanted = exporter ?: pattern->module;
	index = read_index(directory, "modules.dep");
	for (rest = index; !found && guesses < MAX_GUESSES && (line = strsep(&rest, "\n"));) {
		const char *file = strsep(&line, ":");
		char *path = *file == '/' ? xstrdup(file) : xasprintf("%s/%s", directory, file);
		char *name = binary_name(file);

		if (*name && (*wanted ? kft_module_matches(wanted, name) :
					shares_prefix(name, pattern->name))) {
			guesses++;
			found = !access(path, R_OK) && visit(path, context);
		}
		free(name);
		free(path);
	}
	free(index);
	free(exporter);
	free(directory);
	return found;
}
