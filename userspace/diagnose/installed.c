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
	char *path __free(free) = xasprintf("%s/%s", directory, name), *text;
	int err = file_read(path, &text);

	return err ? xstrdup("") : text;
}

static char *find_exporter(const char *directory, const char *symbol)
{
	char *text __free(free) = read_index(directory, "modules.symbols");
	char *key __free(free) = xasprintf("alias symbol:%s ", symbol);
	const char *at = strstr(text, key);

	if (!at)
		return NULL;
	at += strlen(key);
	return xasprintf("%.*s", (int)strcspn(at, "\n"), at);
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
	char *directory __free(free) = NULL, *index __free(free) = NULL;
	char *exporter __free(free) = NULL, *rest, *line;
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

		char *path __free(free) = *file == '/' ? xstrdup(file) :
							 xasprintf("%s/%s", directory, file);
		char *name __free(free) = binary_name(file);

		if (*name && (*wanted ? kft_module_matches(wanted, name) :
					shares_prefix(name, pattern->name))) {
			guesses++;
			found = !access(path, R_OK) && visit(path, context);
		}
	}
	return found;
}
