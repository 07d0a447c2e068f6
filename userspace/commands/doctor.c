// SPDX-License-Identifier: GPL-2.0
/* kftrace doctor: prints the checks of this machine. */
#include "base/json.h"
#include "commands/command.h"
#include "diagnose/checks.h"

static const char *const statuses[] = {
	[CHECK_OK] = "ok",
	[CHECK_WARN] = "warn",
	[CHECK_FAIL] = "fail",
};

static void print_json(const struct check_result *result, struct writer *out)
{
	struct json json = { .out = out };

	json_object(&json, NULL);
	json_string(&json, "check", result->check);
	json_string(&json, "status", statuses[result->status]);
	json_string(&json, "detail", result->detail);
	json_string(&json, "cure", result->advice[0] ? result->advice : NULL);
	json_end_line(&json);
}

static void print_text(const struct check_result *result, struct writer *out)
{
	writer_printf(out, "%-5s %-9s %s\n", statuses[result->status], result->check,
		      result->detail);
	if (result->advice[0])
		writer_printf(out, "%15s cure: %s\n", "", result->advice);
}

static int run(int argc, char **argv, struct writer *out)
{
	bool json = false, failed = false;
	const struct verb_option options[] = { { "json", .flag = &json }, { 0 } };
	struct check_result *results __free(free) = NULL;
	size_t count, i;

	if (parse_options(argc, argv, options, NULL, NULL) || expect_no_operands(argc, argv))
		return EXIT_USAGE;
	count = checks_run(&results);
	for (i = 0; i < count; i++) {
		(json ? print_json : print_text)(&results[i], out);
		failed |= results[i].status == CHECK_FAIL;
	}
	if (!json)
		writer_printf(out, failed ? "\nTracing cannot work until each failure is cured.\n" :
					    "\nNothing stands in the way of tracing.\n");
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command doctor_command = {
	.name = "doctor",
	.synopsis = "[--json]",
	.summary = "check whether this machine can trace",
	.details =
	"Says what this kernel allows, and the cure for what it does not. It changes\n"
	"nothing. The exit status is 1 if tracing cannot work.\n\n"
	"  --json   one object for each check\n",
	.example = "kftrace doctor",
	.run = run,
};
