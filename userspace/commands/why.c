// SPDX-License-Identifier: GPL-2.0
/* kftrace why: says whether each function can be traced, and if not, why. */
#include "base/json.h"
#include "commands/command.h"
#include "diagnose/why.h"
#include "symbols/patterns.h"

static void print_json(const char *name, const struct answer *answer, struct writer *out)
{
	struct json json = { .out = out };
	size_t i;

	json_object(&json, NULL);
	json_string(&json, "func", name);
	json_string(&json, "module", answer->module);
	json_string(&json, "verdict", answer->kind);
	json_string(&json, "detail", answer->detail);
	json_string(&json, "cure", answer->advice);
	json_array(&json, "names");
	for (i = 0; i < answer->nr_names; i++)
		json_string(&json, NULL, answer->names[i]);
	json_end_array(&json);
	json_end_line(&json);
}

static int ask(struct why_context *context, const struct pattern_list *patterns, bool json,
	       struct writer *out)
{
	struct answers answers = { 0 };
	bool traceable = true;
	size_t i, j;

	for (i = 0; i < patterns->count; i++) {
		const char *name = patterns->patterns[i].name;

		why(context, &patterns->patterns[i], &answers);
		for (j = 0; j < answers.count; j++) {
			const struct answer *answer = &answers.answers[j];

			if (json)
				print_json(name, answer, out);
			else
				writer_printf(out, "%s: %s\n    %s\n", shown(name), answer->detail,
					      answer->advice);
		}
		traceable &= answers.traceable;
		answers_free(&answers);
	}
	return traceable && !typedb_refused(context->typedb) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct why_context context = { .verb = "record" };
	struct pattern_list patterns __cleanup(patterns_free) = { 0 };
	bool json = false;
	const struct verb_option options[] = {
		{ "json", .flag = &json },
		{ "debuginfo", .values = &context.debuginfo },
		DEBUGINFOD_OPTION,
		{ 0 }
	};
	int err = parse_options(argc, argv, options, NULL, NULL), status = EXIT_USAGE;

	while (!err && optind < argc)
		err = patterns_add(&patterns, argv[optind++]);
	if (!err && !patterns.count)
		err = complain("why needs the name of a function" MORE "try: kftrace help why");
	if (!err)
		status = why_context_open(&context) ? EXIT_FAILURE :
			 ask(&context, &patterns, json, out);
	why_context_close(&context);
	free(context.debuginfo.all);
	return status;
}

const struct command why_command = {
	.name = "why",
	.synopsis = "[OPTION...] NAME...",
	.summary = "say whether a function can be traced, and if not, why",
	.details =
	"Says what became of a function, and what to trace in its place. NAME:mod:MODULE\n"
	"asks about one module, loaded or not. The exit status is 0 if all can be traced.\n"
	"It does not need the kftrace module.\n\n"
	"  --debuginfo PATH   a file or directory with DWARF, which tells of inlining\n"
	"  --debuginfod       fetch missing DWARF from the servers in DEBUGINFOD_URLS\n"
	"  --json             one object a line\n",
	.example = "kftrace why compute_prefetch_region:mod:nvidia_uvm",
	.run = run,
};
