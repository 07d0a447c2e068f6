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

/* Prints and frees @answers. Returns whether what they are about can be traced. */
static bool print(const char *name, struct answers *answers, bool json, struct writer *out)
{
	bool traceable = answers->traceable;

	for (size_t i = 0; i < answers->count; i++) {
		const struct answer *answer = &answers->answers[i];

		if (json)
			print_json(name, answer, out);
		else
			writer_printf(out, "%s: %s\n    %s\n", shown(name), answer->detail,
				      answer->advice);
	}
	answers_free(answers);
	return traceable;
}

static int ask(struct why_context *context, const struct pattern_list *patterns,
	       const struct strings *events, bool json, struct writer *out)
{
	struct answers answers = { 0 };
	bool traceable = true;

	for (size_t i = 0; i < patterns->count; i++) {
		why(context, &patterns->patterns[i], &answers);
		traceable &= print(patterns->patterns[i].name, &answers, json, out);
	}
	for (size_t i = 0; i < events->count; i++) {
		if (!why_tracepoint(context, events->all[i], &answers))
			complain_no_event(&context->events, events->all[i]);
		traceable &= print(events->all[i], &answers, json, out);
	}
	return traceable && !typedb_refused(context->typedb) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct why_context context = { .verb = "record" };
	struct pattern_list patterns __cleanup(patterns_free) = { 0 };
	struct strings events = { 0 };
	bool json = false;
	const struct verb_option options[] = {
		{ "json", .flag = &json },
		{ "debuginfo", .values = &context.debuginfo },
		DEBUGINFOD_OPTION,
		{ 0 }
	};
	int err = parse_options(argc, argv, options, NULL, NULL), status = EXIT_USAGE;

	for (; !err && optind < argc; optind++) {
		if (is_event_pattern(argv[optind]))
			array_add(events.all, events.count, argv[optind]);
		else
			err = patterns_add(&patterns, argv[optind]);
	}
	if (!err && !patterns.count && !events.count)
		err = complain("why needs the name of a function" MORE "try: kftrace help why");
	if (!err)
		status = why_context_open(&context) ? EXIT_FAILURE :
			 ask(&context, &patterns, &events, json, out);
	why_context_close(&context);
	free(context.debuginfo.all);
	free(events.all);
	return status;
}

const struct command why_command = {
	.name = "why",
	.synopsis = "[OPTION...] NAME...",
	.summary = "say whether a function can be traced, and if not, why",
	.details =
	"Says what became of a function, and what to trace in its place. NAME:mod:MODULE\n"
	"asks about one module, loaded or not. The exit status is 0 if all can be traced.\n"
	"It also knows tracepoints, and does not need the kftrace module.\n\n"
	"  --debuginfo PATH   a file or directory with DWARF, which tells of inlining\n"
	"  --debuginfod       fetch missing DWARF from the servers in DEBUGINFOD_URLS\n"
	"  --json             one object a line\n",
	.example = "kftrace why compute_prefetch_region:mod:nvidia_uvm",
	.run = run,
};
