// SPDX-License-Identifier: GPL-2.0
/* kftrace record: parses the options and runs the recorder. */
#include "commands/capture.h"
#include "commands/command.h"
#include "commands/headers.h"
#include "file/chunk.h"
#include "file/output.h"
#include "record/recorder.h"

#define OPTION_HEADER	'H'	/* it is not among the letters */
#define WORDS_MAX	32

static int parse(int argc, char **argv, struct record_plan *plan, struct ioctl_headers *headers)
{
	struct option words[WORDS_MAX] = { { "header", required_argument, NULL, OPTION_HEADER } };
	struct session *session = &plan->session;
	int option;

	for (size_t i = 0; capture_words[i].name; i++)
		words[i + 1] = capture_words[i];
	capture_init(&session->wanted);
	/* Options end at the command, with or without "--". */
	while ((option = next_option(argc, argv, "+:o:FI:" CAPTURE_LETTERS, words)) != -1) {
		if (option == 'o')
			plan->path = optarg;
		else if (option == 'F')
			session->only_command = true;
		else if (option == OPTION_HEADER)
			array_add(headers->files.all, headers->files.count, optarg);
		else if (option == 'I')
			array_add(headers->directories.all, headers->directories.count, optarg);
		else if (capture_option(&session->wanted, &session->specs, option, optarg))
			return -1;
	}
	if (capture_finish_session(session, argv + optind, "traces only"))
		return -1;
	if (!session->wanted.text[SETTING_FILTER])
		return complain("nothing to trace: no function is named" MORE
				"try: kftrace record -l FUNCTION, -l :mod:MODULE or -g FUNCTION");
	return 0;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct record_plan plan = { .path = FILE_DEFAULT, .argv = argv };
	struct ioctl_headers headers __cleanup(ioctl_headers_free) = { 0 };
	int status;

	if (parse(argc, argv, &plan, &headers)) {
		status = EXIT_USAGE;
	} else if (ioctl_headers_read(&headers)) {
		status = EXIT_FAILURE;
	} else {
		char *path __free(free) = output_name(plan.path);

		plan.path = path;
		plan.ioctls = headers.names;
		arg_specs_add_command(&plan.session.specs, plan.session.command);
		plan.typedb = arg_specs_typedb(&plan.session.specs);
		status = recorder_run(&plan);
		typedb_free(plan.typedb);
	}
	arg_specs_free(&plan.session.specs);
	settings_free(&plan.session.wanted);
	return status;
}

const struct command record_command = {
	.name = "record",
	.synopsis = "[OPTION...] [-- COMMAND...]",
	.summary = "record calls into a file",
	.details =
	"Loads the module if needed, records until the command ends or Ctrl-C, and puts\n"
	"every setting back. The exit status is the command's. With --trigger, it\n"
	"keeps only the events that lead up to it, and exits when it fires.\n\n"
	CAPTURE_HELP
	HEADER_HELP
	"  -F                    only the command and its children\n"
	"  -o FILE               by default " FILE_DEFAULT "; an earlier one becomes FILE.old\n"
	"                        %h in it is the host name, and %% a percent sign\n"
	"\nOptions that name functions, tasks or debug info can be repeated.\n",
	.example = "kftrace record -F -g vfs_read -- cat /proc/version",
	.run = run,
};
