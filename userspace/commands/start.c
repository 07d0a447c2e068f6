// SPDX-License-Identifier: GPL-2.0
/* kftrace start: sets up a trace and leaves it running. */
#include "commands/capture.h"
#include "commands/command.h"
#include "control/files.h"
#include "control/lock.h"
#include "control/module.h"
#include "diagnose/inlined.h"
#include "diagnose/why.h"
#include "rules/compiler.h"
#include "symbols/extras.h"
#include "trace/metadata.h"

/* Returns how many options there were, or -1. */
static int parse(int argc, char **argv, struct settings *wanted, struct arg_specs *specs)
{
	int option, count = 0;

	capture_init(wanted);
	while ((option = next_option(argc, argv, ":" CAPTURE_LETTERS, capture_words)) != -1) {
		if (capture_option(wanted, specs, option, optarg))
			return -1;
		count++;
	}
	return expect_no_operands(argc, argv) ?: capture_finish(wanted, specs, NULL) ?: count;
}

static bool has_triggers(void)
{
	return module_is_loaded() && control_peek("triggers") > 0;
}

static bool traces_events(void)
{
	struct settings now __cleanup(settings_free) = { .extras = control_read("filter") };

	return settings_trace_events(&now);
}

/* A new trace keeps only the filter's functions, while one that is resumed has its extras too. */
static int require_filter(bool resume)
{
	char *filter __free(free) = module_is_loaded() ? control_read("filter") : xstrdup("");
	char *patterns __free(free) = filter ? extras_strip(filter) : NULL;

	if (!filter)
		return -1;
	if (!*(resume ? filter : patterns) && !has_triggers())
		return complain("nothing to trace: no function is named" MORE
				"try: kftrace start -l FUNCTION, or -l :mod:MODULE");
	return 0;
}

static int say_what_is_traced(void)
{
	char *functions __free(free) = control_read("functions"), *rest = functions;
	size_t count = 0, pending = 0;
	const char *line;

	if (!functions)
		return -1;
	while ((line = strsep(&rest, "\n"))) {
		if (!strncmp(line, FUNCTIONS_PENDING, strlen(FUNCTIONS_PENDING))) {
			if (!strstr(line, COMPILED_RULE))
				complain("'%s' waits for its module to load",
					 line + strlen(FUNCTIONS_PENDING));
			pending++;
		} else if (*line && *line != '#') {
			count++;
		}
	}
	if (count)
		complain("tracing %zu function%s; 'kftrace dump' shows the calls", count,
			 plural(count));
	else if (has_triggers())
		complain("the triggers are armed; no function is traced");
	else if (traces_events())
		complain("no function is traced; 'kftrace dump' shows the events");
	else if (!pending)
		complain("nothing is traced: -n or '!' takes away all that -l names");
	return 0;
}

static int apply_with_types(struct settings *wanted, const struct arg_specs *specs,
			    struct typedb *typedb)
{
	char *functions __free(free) = NULL;

	if (compiler_run(wanted, specs, typedb))
		return -1;
	if (settings_apply(wanted, CLEAR_RING)) {
		why_refused(wanted, specs, "start");
		return -1;
	}
	functions = control_read("functions");
	inlined_warn(wanted, specs, functions ?: "", typedb);
	return 0;
}

static int apply(struct settings *wanted, const struct arg_specs *specs)
{
	struct typedb *typedb = arg_specs_typedb(specs);
	int err = apply_with_types(wanted, specs, typedb);

	typedb_free(typedb);
	return err;
}

static int start(struct settings *wanted, const struct arg_specs *specs, bool resume)
{
	struct module_lock lock;
	int err;

	if (control_can_trace() || (!wanted->text[SETTING_FILTER] && require_filter(resume)) ||
	    lock_module_loading(&lock))
		return -1;
	err = resume ? control_write("tracing_on", "1\n", false) : apply(wanted, specs);
	unlock_module(&lock, !err);
	if (err)
		return -1;
	settings_warn_of_counting();
	return say_what_is_traced();
}

static int run(int argc, char **argv, struct writer *out)
{
	struct settings wanted __cleanup(settings_free) = { 0 };
	struct arg_specs specs __cleanup(arg_specs_free) = { 0 };
	int nr_options = parse(argc, argv, &wanted, &specs);

	if (nr_options < 0)
		return EXIT_USAGE;
	return start(&wanted, &specs, !nr_options) ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command start_command = {
	.name = "start",
	.synopsis = "[OPTION...]",
	.summary = "start recording calls into the ring",
	.details =
	"Loads the module if needed, empties the ring and starts a new trace. With no\n"
	"option, resumes the trace that 'kftrace stop' paused or a trigger froze.\n\n"
	CAPTURE_HELP
	"\nOptions that name functions, tasks or debug info can be repeated. A refused\n"
	"setting changes nothing.\n",
	.example = "kftrace start -l 'vfs_*' -n vfs_read --comm cat --stack",
	.run = run,
};
