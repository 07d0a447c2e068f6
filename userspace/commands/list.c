// SPDX-License-Identifier: GPL-2.0
/* kftrace list: prints the traceable functions, with their prototypes. */
#include <unistd.h>

#include "base/array.h"
#include "base/json.h"
#include "commands/command.h"
#include "commands/list_events.h"
#include "control/traceable.h"
#include "control/tracepoints.h"
#include "debuginfo/func_names.h"
#include "debuginfo/instances.h"
#include "symbols/patterns.h"

struct request {
	struct pattern_list patterns;
	struct strings debuginfo;
	struct strings events;	/* the operands that mean tracepoints */
	const char *file;
	bool json;
	bool only_events;
};

/* The search for --file in one image, whose functions are those from @first up to @end. */
struct file_search {
	const char *file;
	struct binary *binary;
	const struct traceable *functions;
	size_t first, end;
	bool *in_file;
};

static bool is_tracepoint(const char *name)
{
	struct available_events all __cleanup(available_events_free) = { 0 };

	available_events_read(&all);
	for (size_t i = 0; i < all.names.count; i++) {
		if (event_matches(name, all.names.all[i]))
			return true;
	}
	return false;
}

static int no_match(const struct kft_pattern *pattern)
{
	char *path __free(free) = xasprintf("/sys/module/%s", pattern->module);
	const char *module = pattern->module;
	bool absent = *module && !kft_is_glob(module) && strcmp(module, KFT_KERNEL_NAME) &&
		      access(path, F_OK);

	if (absent)
		return complain("module '%s' is not loaded" MORE "try: modprobe %s", module,
				module);
	if (!*module && is_tracepoint(pattern->name))
		return complain("no traceable function matches '%s', but a tracepoint does" MORE
				"try: kftrace list -e '%s'", pattern->name, pattern->name);
	return complain("no traceable function matches '%s%s%s'" MORE
			"try: kftrace why '%s%s%s'", pattern->name, *module ? ":mod:" : "", module,
			pattern->name, *module ? ":mod:" : "", module);
}

/* Chooses the functions that have the pattern's name as an alias. Returns whether there are any. */
static bool choose_aliases(const struct traceables *all, const struct kft_pattern *pattern,
			   bool *chosen)
{
	struct func_names names __cleanup(func_names_free) = { 0 };
	const struct func_name *at = NULL;
	bool matched = false;

	func_names_of_running(&names);
	while ((at = func_names_relative(&names, pattern->name, at))) {
		for (size_t i = 0; pattern_matches(pattern, at->name, at->image) && i < all->count;
		     i++) {
			if (strcmp(all->functions[i].name, at->first->name) ||
			    strcmp(image_of(&all->functions[i]), at->image))
				continue;
			chosen[i] = !pattern->remove;
			matched = true;
		}
	}
	return matched;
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
	return matched || choose_aliases(all, pattern, chosen) ? 0 : no_match(pattern);
}

static void note_instance(struct instance *instance, void *context)
{
	struct file_search *search = context;
	Dwarf_Addr start, address;
	size_t i;

	if (instance->inlined_into || !instance_is_from(instance, search->file) ||
	    !instance_address(instance, &start))
		return;
	for (i = search->first; i < search->end; i++) {
		const struct traceable *function = &search->functions[i];

		if (kft_name_matches(instance->name, function->name) &&
		    binary_function(search->binary, function->name, function->nth, &address) &&
		    start - address <= binary_entry_slack(search->binary, function->name,
							  function->nth))
			search->in_file[i] = true;
	}
}

static int keep_only_file(const struct traceables *all, struct typedb *typedb, const char *file,
			  bool *chosen)
{
	struct file_search search = { .file = file, .functions = all->functions };
	bool found = false, has_dwarf = false;
	size_t i;

	search.in_file = xcalloc(all->count + 1, sizeof(bool));
	for (; search.first < all->count; search.first = search.end) {
		const char *image = image_of(&all->functions[search.first]);
		bool wanted = false;

		while (search.end < all->count &&
		       !strcmp(image, image_of(&all->functions[search.end])))
			wanted |= chosen[search.end++];
		search.binary = wanted ? typedb_binary(typedb, image, NULL) : NULL;
		if (search.binary && search.binary->dwarf) {
			has_dwarf = true;
			instances_walk(search.binary, note_instance, &search);
		}
	}
	for (i = 0; i < all->count; i++) {
		chosen[i] &= search.in_file[i];
		found |= chosen[i];
	}
	free(search.in_file);
	if (found)
		return 0;
	return complain("--file '%s': %s" MORE
			"name the file as its path ends, and give its module with --debuginfo PATH",
			shown(file), has_dwarf ? "the debug info has no such traceable function" :
						 "only DWARF tells of source files, and none was found");
}

static void print(const struct traceable *function, struct typedb *typedb, bool json,
		  struct writer *out)
{
	struct unit *types = typedb_unit(typedb, image_of(function), NULL);
	const struct prototype *prototype =
		types ? unit_prototype(types, function->name, function->nth,
				       function->count) : NULL;
	char *text __free(free) = prototype ? prototype_declaration(prototype) : NULL;

	if (json) {
		struct json line = { .out = out };

		json_object(&line, NULL);
		json_string(&line, "func", function->name);
		json_string(&line, "module", function->module);
		json_string(&line, "prototype", text);
		json_end_line(&line);
	} else {
		writer_printf(out, function->module ? "%s [%s]" : "%s", function->name,
			      function->module);
		writer_printf(out, "%s%s\n", text ? "\t" : "", text ?: "");
	}
}

static int list(const struct request *request, struct writer *out)
{
	bool *chosen __free(free) = NULL;
	const struct pattern_list *patterns = &request->patterns;
	int status = EXIT_SUCCESS;
	struct typedb *typedb;
	struct traceables all;
	size_t i;

	if (traceables_read(&all))
		return EXIT_FAILURE;
	traceables_number(&all);
	typedb = typedb_new(request->debuginfo.all, request->debuginfo.count);
	chosen = xcalloc(all.count, sizeof(*chosen));
	if (!patterns->count || patterns->patterns[0].remove)
		memset(chosen, true, all.count);
	for (i = 0; i < patterns->count; i++) {
		if (choose(&all, &patterns->patterns[i], chosen))
			status = EXIT_FAILURE;
	}
	if (request->file && keep_only_file(&all, typedb, request->file, chosen))
		status = EXIT_FAILURE;
	for (i = 0; i < all.count; i++) {
		if (chosen[i])
			print(&all.functions[i], typedb, request->json, out);
	}
	if (typedb_refused(typedb))
		status = EXIT_FAILURE;
	typedb_free(typedb);
	traceables_free(&all);
	return status;
}

static int set_file(void *context, const char *file)
{
	struct request *request = context;

	if (request->file)
		return complain("list takes one --file at a time");
	request->file = file;
	return 0;
}

static int parse(int argc, char **argv, struct request *request)
{
	const struct verb_option options[] = {
		{ "json", .flag = &request->json },
		{ .letter = 'e', .flag = &request->only_events },
		{ "file", .parse = set_file },
		{ "debuginfo", .values = &request->debuginfo },
		DEBUGINFOD_OPTION,
		{ 0 }
	};
	int err = parse_options(argc, argv, options, request, NULL);

	for (; !err && optind < argc; optind++) {
		if (request->only_events || is_event_pattern(argv[optind]))
			array_add(request->events.all, request->events.count, argv[optind]);
		else
			err = patterns_add(&request->patterns, argv[optind]);
	}
	request->only_events |= request->events.count > 0;
	if (!err && request->only_events && (request->patterns.count || request->file))
		return complain("list names either functions or tracepoints, and not both at once");
	return err;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct request request = { 0 };
	int status = parse(argc, argv, &request) ? EXIT_USAGE :
		     request.only_events ? list_events(&request.events, request.json, out) :
					   list(&request, out);

	patterns_free(&request.patterns);
	free(request.debuginfo.all);
	free(request.events.all);
	return status;
}

const struct command list_command = {
	.name = "list",
	.synopsis = "[OPTION...] [PATTERN...]",
	.summary = "name the functions that can be traced",
	.details =
	"Prints the traceable functions that match, or all of them. A pattern is a name,\n"
	"a glob, :mod:MODULE or GLOB:mod:MODULE; one that starts with '!' takes away.\n"
	"A prototype follows a tab, where it is known. It does not need the kftrace module.\n\n"
	"  -e                 tracepoints and their fields, with patterns as for record -e\n"
	"  --file SOURCE      only the functions of this source file; needs DWARF\n"
	"  --debuginfo PATH   a file or directory with DWARF or BTF\n"
	"  --debuginfod       fetch missing DWARF from the servers in DEBUGINFOD_URLS\n"
	"  --json             one object a line\n",
	.example = "kftrace list '*ioctl*:mod:nvidia_uvm'",
	.run = run,
};
