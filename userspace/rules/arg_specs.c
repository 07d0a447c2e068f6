// SPDX-License-Identifier: GPL-2.0
/* Parses the values of --arg, --out, --if and --debuginfo. */
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "debuginfo/binary.h"
#include "rules/arg_specs.h"
#include "symbols/patterns.h"

const char *wish_option(enum wish_kind kind)
{
	return kind == WISH_ARG ? "--arg" : kind == WISH_OUT ? "--out" : "--if";
}

int wish_refused(const struct wish *wish, const char *name, const struct kft_parse_error *error)
{
	return complain("%s of %s: %s" MORE "%s" MORE "%*s^", wish_option(wish->kind), name,
			error->why, wish->text, error->at ? (int)(error->at - wish->text) : 0, "");
}

static char *trimmed(const char *text, size_t size)
{
	for (; size && *text == ' '; size--)
		text++;
	while (size && text[size - 1] == ' ')
		size--;
	return xasprintf("%.*s", (int)size, text);
}

static bool is_one_line(const char *text)
{
	while (*text && !iscntrl((u8)*text))
		text++;
	return !*text;
}

int wishes_add(struct wishes *wishes, enum wish_kind kind, const char *argument)
{
	const char *colon = strchr(argument, ':');
	struct pattern_list list = { 0 };
	char *function;
	int err;

	if (colon && !strncmp(colon, ":mod:", strlen(":mod:")))
		colon = strchr(colon + strlen(":mod:"), ':');
	if (!colon || colon == argument || !colon[1 + strspn(colon + 1, " ")] ||
	    !is_one_line(argument))
		return complain("%s '%s': expected FUNCTION:%s on one line, as in '%s'",
				wish_option(kind), shown(argument),
				kind == WISH_IF ? "CONDITION" : "EXPRESSION",
				kind == WISH_IF ? "vfs_read:count > 100" : "vfs_read:*pos");
	function = trimmed(argument, (size_t)(colon - argument));
	err = patterns_add(&list, function);
	if (!err && (list.count > 1 || list.patterns->remove || strchr(function, '{')))
		err = complain("%s '%s': expected one name or glob before the ':'",
			       wish_option(kind), shown(argument));
	if (err) {
		free(function);
	} else {
		wishes->list = grow(wishes->list, wishes->count, sizeof(*wishes->list));
		wishes->list[wishes->count++] = (struct wish){
			kind, *list.patterns, function, trimmed(colon + 1, strlen(colon + 1))
		};
	}
	free(list.patterns);
	return err;
}

int wishes_add_path(struct wishes *wishes, const char *path)
{
	if (access(path, R_OK)) {
		const char *why = strerror(errno);

		return complain("--debuginfo '%s': %s" MORE
				"give a module, a vmlinux, or a directory that holds them",
				shown(path), why);
	}
	wishes->paths = grow(wishes->paths, wishes->nr_paths, sizeof(*wishes->paths));
	wishes->paths[wishes->nr_paths++] = xstrdup(path);
	return 0;
}

char *module_of_path(const char *path)
{
	static const char *const endings[] = { ".ko", ".ko.xz", ".ko.zst", ".ko.gz", ".ko.debug" };
	const char *file = basename(path), *ending = strchrnul(file, '.');

	for (size_t i = 0; ending > file && i < ARRAY_SIZE(endings); i++) {
		if (!strcmp(ending, endings[i]))
			return binary_name(path);
	}
	return NULL;
}

static bool add_if_module(struct wishes *wishes, const char *path)
{
	char *module = module_of_path(path);
	bool is_module = module && !access(path, R_OK);

	free(module);
	return is_module && !wishes_add_path(wishes, path);
}

void wishes_add_command(struct wishes *wishes, char *const *command)
{
	for (; command && *command; command++) {
		char *script, *rest;

		if (add_if_module(wishes, *command))
			continue;
		/* The word may be a script, as in: sh -c 'insmod NAME.ko; ./test' */
		script = xstrdup(*command);
		for (rest = script; rest; )
			add_if_module(wishes, strsep(&rest, " \t\n;&|()'\""));
		free(script);
	}
}

struct typedb *wishes_catalog(const struct wishes *wishes)
{
	return typedb_new((const char *const *)wishes->paths, wishes->nr_paths);
}

void wishes_free(struct wishes *wishes)
{
	size_t i;

	for (i = 0; i < wishes->count; i++) {
		free(wishes->list[i].function);
		free(wishes->list[i].text);
	}
	for (i = 0; i < wishes->nr_paths; i++)
		free(wishes->paths[i]);
	free(wishes->list);
	free(wishes->paths);
}
