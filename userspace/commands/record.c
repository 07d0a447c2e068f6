// SPDX-License-Identifier: GPL-2.0
/* kftrace record: parses the options and runs the recorder. */
#include "commands/capture.h"
#include "commands/command.h"
#include "commands/headers.h"
#include "file/chunk.h"
#include "file/output.h"
#include "record/nvtx.h"
#include "record/recorder.h"

/* These are not among the letters. */
#define OPTION_HEADER	'H'
#define OPTION_NVTX	'N'
#define OPTION_USER	'U'
#define WORDS_MAX	40

static const struct option record_words[] = {
	{ "header", required_argument, NULL, OPTION_HEADER },
	{ "nvtx", no_argument, NULL, OPTION_NVTX },
	{ "user", required_argument, NULL, OPTION_USER },
	/* Abbreviations that are older than --nvtx and --user. The help does not list them. */
	{ .name = "n", .has_arg = no_argument, .val = OPTION_NO_WRAP },
	{ .name = "u", .has_arg = optional_argument, .val = OPTION_USTACK },
	{ .name = "us", .has_arg = optional_argument, .val = OPTION_USTACK },
};

static int parse(int argc, char **argv, struct record_plan *plan, struct ioctl_headers *headers)
{
	struct option words[WORDS_MAX] = { 0 };
	const char *user = NULL;
	struct session *session = &plan->session;
	int option;

	memcpy(words, record_words, sizeof(record_words));
	for (size_t i = 0; capture_words[i].name; i++)
		words[ARRAY_SIZE(record_words) + i] = capture_words[i];
	capture_init(&session->wanted);
	/* Options end at the command, with or without "--". */
	while ((option = next_option(argc, argv, "+:o:FI:" CAPTURE_LETTERS, words)) != -1) {
		if (option == 'o')
			plan->path = optarg;
		else if (option == 'F')
			session->only_command = true;
		else if (option == OPTION_NVTX)
			session->nvtx = true;
		else if (option == OPTION_USER)
			user = optarg;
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
	if (!session->command && (session->nvtx || user))
		return complain("%s applies to the command, and there is none" MORE "add '-- COMMAND'",
				user ? "--user" : "--nvtx");
	return user ? user_find(&session->child.user, user) : 0;
}

static int find_nvtx_library(struct session *session)
{
	if (!session->nvtx)
		return 0;
	session->child.nvtx_library = nvtx_find_library();
	return session->child.nvtx_library ? 0 : -1;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct record_plan plan = { .path = FILE_DEFAULT, .argv = argv };
	struct ioctl_headers headers __cleanup(ioctl_headers_free) = { 0 };
	int status;

	if (parse(argc, argv, &plan, &headers)) {
		status = EXIT_USAGE;
	} else if (find_nvtx_library(&plan.session) || ioctl_headers_read(&headers)) {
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
	free(plan.session.child.nvtx_library);
	user_free(&plan.session.child.user);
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
	"  --nvtx                the command's NVTX ranges and marks become markers\n"
	"  --user NAME           run the command as this user or uid; its markers arrive\n"
	"  -o FILE               by default " FILE_DEFAULT "; an earlier one becomes FILE.old\n"
	"                        %h in it is the host name, and %% a percent sign\n"
	"\nOptions that name functions, tasks or debug info can be repeated.\n",
	.example = "kftrace record -F -g vfs_read -- cat /proc/version",
	.run = run,
};
