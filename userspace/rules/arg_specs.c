// SPDX-License-Identifier: GPL-2.0
/* Parses the values of --arg, --out, --if and --debuginfo. */
#include <unistd.h>

#include "base/message.h"
#include "debuginfo/binary.h"
#include "rules/link.h"
#include "symbols/patterns.h"

static const char *arg_spec_option(enum spec_kind kind)
{
	return kind == SPEC_ARG ? "--arg" : kind == SPEC_OUT ? "--out" : "--if";
}

int arg_spec_failed(const struct arg_spec *spec, const char *name,
		    const struct kft_parse_error *error)
{
	return complain("%s of %s: %s" MORE "%s" MORE "%*s^", spec->option, name,
			error->why, spec->text, error->at ? (int)(error->at - spec->text) : 0, "");
}

char *trimmed(const char *text, size_t size)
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

int arg_spec_parse(struct arg_spec *spec, const char *option, enum spec_kind kind,
		   const char *argument)
{
	const char *colon = strchr(argument, ':');
	struct pattern_list list __cleanup(patterns_free) = { 0 };
	char *function;
	int err;

	if (colon && !strncmp(colon, ":mod:", strlen(":mod:")))
		colon = strchr(colon + strlen(":mod:"), ':');
	if (!colon || colon == argument || !colon[1 + strspn(colon + 1, " ")] ||
	    !is_one_line(argument))
		return complain("%s '%s': expected FUNCTION:%s on one line, as in '%s'",
				option, shown(argument),
				kind == SPEC_IF ? "CONDITION" : "EXPRESSION",
				kind == SPEC_IF ? "vfs_read:count > 100" : "vfs_read:*pos");
	function = trimmed(argument, (size_t)(colon - argument));
	err = patterns_add(&list, function);
	if (!err && (list.count > 1 || list.patterns->remove || strchr(function, '{')))
		err = complain("%s '%s': expected one name or glob before the ':'",
			       option, shown(argument));
	if (err)
		free(function);
	else
		*spec = (struct arg_spec){
			kind, *list.patterns, function, trimmed(colon + 1, strlen(colon + 1)),
			option
		};
	return err;
}

void arg_spec_free(struct arg_spec *spec)
{
	free(spec->function);
	free(spec->text);
}

int arg_specs_add(struct arg_specs *specs, enum spec_kind kind, const char *argument)
{
	struct arg_spec spec;

	if (arg_spec_parse(&spec, arg_spec_option(kind), kind, argument))
		return -1;
	array_add(specs->list, specs->count, spec);
	return 0;
}

int arg_specs_add_path(struct arg_specs *specs, const char *path)
{
	if (access(path, R_OK)) {
		const char *why = strerror(errno);

		return complain("--debuginfo '%s': %s" MORE
				"give a module, a vmlinux, or a directory that holds them",
				shown(path), why);
	}
	array_add(specs->paths.all, specs->paths.count, xstrdup(path));
	return 0;
}

char *module_of_path(const char *path)
{
	static const char *const endings[] = { ".ko", ".ko.xz", ".ko.zst", ".ko.gz", ".ko.debug" };
	const char *file = basename(path), *ending = strchrnul(file, '.');

	if (ending == file || match_string(endings, ARRAY_SIZE(endings), ending) < 0)
		return NULL;
	return binary_name(path);
}

static bool add_if_module(struct arg_specs *specs, const char *path)
{
	char *module __free(free) = module_of_path(path);
	bool is_module = module && !access(path, R_OK);

	return is_module && !arg_specs_add_path(specs, path);
}

void arg_specs_add_command(struct arg_specs *specs, char *const *command)
{
	for (; command && *command; command++) {
		char *script, *rest;

		if (add_if_module(specs, *command))
			continue;
		/* The word may be a script, as in: sh -c 'insmod NAME.ko; ./test' */
		script = xstrdup(*command);
		for (rest = script; rest; )
			add_if_module(specs, strsep(&rest, " \t\n;&|()'\""));
		free(script);
	}
}

struct typedb *arg_specs_typedb(const struct arg_specs *specs)
{
	return typedb_new(specs->paths.all, specs->paths.count);
}

void arg_specs_free(struct arg_specs *specs)
{
	size_t i;

	for (i = 0; i < specs->count; i++)
		arg_spec_free(&specs->list[i]);
	free(specs->list);
	array_free(specs->links, specs->nr_links, link_free);
	free(specs->link_files.all);
	array_free((char **)specs->paths.all, specs->paths.count, free);
}
