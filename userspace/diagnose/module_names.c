// SPDX-License-Identifier: GPL-2.0
#include <sys/utsname.h>

#include "base/file.h"
#include "base/message.h"
#include "base/suggestions.h"
#include "debuginfo/binary.h"
#include "diagnose/module_names.h"
#include "rules/capture_patterns.h"

/* A short name is one slip away from many others by chance. */
#define SLIP_MIN_LENGTH	4

struct known_modules {
	struct strings present;		/* loaded, or in a file that the user has named */
	struct strings installed;
	struct strings built_in;
	bool has_installed;		/* the last two have been read */
};

static void add_name(struct strings *names, char *name)
{
	if (name)
		array_add(names->all, names->count, name);
}

static void names_free(struct strings *names)
{
	array_free((char **)names->all, names->count, free);
}

static void known_free(struct known_modules *known)
{
	names_free(&known->present);
	names_free(&known->installed);
	names_free(&known->built_in);
}

/* Adds the module that each line of @path begins with, as a name or as a file. */
static void read_list(struct strings *names, const char *path)
{
	char *text __free(free) = NULL, *rest, *line;

	file_read(path, &text);
	for (rest = text; (line = strsep(&rest, "\n"));) {
		if (*line)
			add_name(names, binary_name(strsep(&line, ": ")));
	}
}

static void read_present(struct known_modules *known, const struct arg_specs *specs,
			 char *const *command)
{
	struct arg_specs named __cleanup(arg_specs_free) = { 0 };

	add_name(&known->present, xstrdup(KFT_KERNEL_NAME));
	read_list(&known->present, "/proc/modules");
	arg_specs_add_command(&named, command);
	for (size_t i = 0; i < named.paths.count; i++)
		add_name(&known->present, module_of_path(named.paths.all[i]));
	for (size_t i = 0; i < specs->paths.count; i++)
		add_name(&known->present, module_of_path(specs->paths.all[i]));
}

static void read_index(struct strings *names, const char *file)
{
	char *path __free(free) = NULL;
	struct utsname system;

	if (uname(&system))
		return;
	path = xasprintf("/lib/modules/%s/%s", system.release, file);
	read_list(names, path);
}

static const char *find(const struct strings *names, const char *module)
{
	for (size_t i = 0; i < names->count; i++) {
		if (kft_module_matches(module, names->all[i]))
			return names->all[i];
	}
	return NULL;
}

static char *lower_case(const char *name)
{
	char *lower = xstrdup(name);

	for (char *at = lower; *at; at++)
		*at = (char)tolower((u8)*at);
	return lower;
}

static const char *find_in_any_case(const struct strings *names, const char *module)
{
	char *wanted __free(free) = lower_case(module);

	for (size_t i = 0; i < names->count; i++) {
		char *name __free(free) = lower_case(names->all[i]);

		if (kft_module_matches(wanted, name))
			return names->all[i];
	}
	return NULL;
}

/* Returns a name that is one letter, or one swap of two, away from @module. */
static const char *find_near(const struct strings *names, const char *module)
{
	char *wanted __free(free) = lower_case(module);
	struct suggestions near = { .wanted = wanted };

	if (kft_is_glob(module) || strlen(module) < SLIP_MIN_LENGTH)
		return NULL;
	for (size_t i = 0; i < names->count; i++)
		suggestions_offer(&near, names->all[i]);
	return near.count && near.distances[0] == 1 ? near.names[0] : NULL;
}

/* Whether there is a file of @module after all, as in a directory that --debuginfo names. */
static bool has_file(const struct arg_specs *specs, const char *module)
{
	struct typedb *typedb = arg_specs_typedb(specs);
	bool found = !kft_is_glob(module) && typedb_binary(typedb, module, NULL);

	typedb_free(typedb);
	return found;
}

static int check(struct known_modules *known, const struct arg_specs *specs, const char *module)
{
	const char *meant;
	bool sure;

	if (find(&known->present, module))
		return 0;
	if (!known->has_installed) {
		read_index(&known->installed, "modules.dep");
		read_index(&known->built_in, "modules.builtin");
		known->has_installed = true;
	}
	if (find(&known->installed, module))
		return 0;
	meant = find_in_any_case(&known->present, module) ?:
		find_in_any_case(&known->installed, module);
	sure = meant;
	if (!meant && !kft_is_glob(module) && find_in_any_case(&known->built_in, module)) {
		complain("%s is built into this kernel, so ':mod:%s' will select nothing" MORE
			 "name its functions with a glob; kftrace list finds them", module, module);
		return 0;
	}
	/* These are only a guess, since a new driver's name may well be near another's. */
	meant = meant ?: find_near(&known->present, module) ?: find_near(&known->installed, module);
	if (!meant || has_file(specs, module))
		return 0;
	if (sure)
		return complain("no module '%s' is loaded or installed; did you mean %s?" MORE
				"to wait for a module of just that name, give its file with --debuginfo",
				shown(module), meant);
	complain("waiting for a module '%s', which is not installed; did you mean %s?",
		 shown(module), meant);
	return 0;
}

int module_names_check(const struct settings *wanted, const struct arg_specs *specs,
		       char *const *command)
{
	struct known_modules known __cleanup(known_free) = { 0 };
	struct pattern_list list __cleanup(patterns_free) = { 0 };
	struct strings checked = { 0 };
	int err = 0;

	capture_patterns(&list, wanted, specs, PATTERNS_ALL);
	for (size_t i = 0; i < list.count && !err; i++) {
		const char *module = list.patterns[i].module;

		if (!*module || match_string(checked.all, checked.count, module) >= 0)
			continue;
		if (!checked.count)
			read_present(&known, specs, command);
		array_add(checked.all, checked.count, module);
		err = check(&known, specs, module);
	}
	free(checked.all);
	return err;
}
