// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/json.h"
#include "base/memory.h"
#include "commands/command.h"
#include "symbols/patterns.h"
#include "control/traceable.h"

static int no_match(const struct kft_pattern *pattern)
{
	const char *module = pattern->module;
	char *path = xasprintf("/sys/module/%s", module);
	bool absent = *module && !kft_is_glob(module) && strcmp(module, KFT_KERNEL_NAME) &&
		      access(path, F_OK);

	free(path);
	if (absent)
		return complain("module '%s' is not loaded" MORE "try: modprobe %s", module,
				module);
	return complain("no traceable function matches '%s%s%s'" MORE
			"it may be misspelt, inlined, notrace or in a module that is not loaded",
			pattern->name, *module ? ":mod:" : "", module);
}

/* A later pattern overrides an earlier one, as in the filter file. */
static int choose(const struct traceables *all, const struct kft_pattern *pattern, bool *chosen)
{
	bool matched = false;
	size_t i;

	for (i = 0; i < all->count; i++) {
		if (traceable_matches(&all->functions[i], pattern)) {
			chosen[i] = !pattern->remove;
			matched = true;
		}
	}
	return matched ? 0 : no_match(pattern);
}

static void print(const struct traceable *function, bool json, struct writer *out)
{
	if (json) {
		writer_json(out, "{\"func\":", function->name);
		writer_json(out, ",\"module\":", function->module);
		writer_printf(out, "}\n");
	} else if (function->module) {
		writer_printf(out, "%s [%s]\n", function->name, function->module);
	} else {
		writer_printf(out, "%s\n", function->name);
	}
}

static int list(const struct pattern_list *patterns, bool json, struct writer *out)
{
	int status = EXIT_SUCCESS;
	struct traceables all;
	bool *chosen;
	size_t i;

	if (traceables_read(&all))
		return EXIT_FAILURE;
	chosen = xcalloc(all.count, sizeof(*chosen));
	if (!patterns->count || patterns->patterns[0].remove)
		memset(chosen, true, all.count);
	for (i = 0; i < patterns->count; i++) {
		if (choose(&all, &patterns->patterns[i], chosen))
			status = EXIT_FAILURE;
	}
	for (i = 0; i < all.count; i++) {
		if (chosen[i])
			print(&all.functions[i], json, out);
	}
	free(chosen);
	traceables_free(&all);
	return status;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct pattern_list patterns = { 0 };
	bool json = false;
	int err = parse_json_option(argc, argv, &json), status;

	while (!err && optind < argc)
		err = patterns_add(&patterns, argv[optind++]);
	status = err ? EXIT_USAGE : list(&patterns, json, out);
	free(patterns.patterns);
	return status;
}

const struct command list_command = {
	.name = "list",
	.synopsis = "[--json] [PATTERN...]",
	.summary = "name the functions that can be traced",
	.details =
	"Prints the traceable functions that match, or all of them. A pattern is a name,\n"
	"a glob, :mod:MODULE or GLOB:mod:MODULE; one that starts with '!' takes away.\n"
	"It does not need the kftrace module.\n\n"
	"  --json   one object a line\n",
	.example = "kftrace list '*ioctl*:mod:nvidia_uvm'",
	.run = run,
};
