// SPDX-License-Identifier: GPL-2.0
/* kftrace ioctls: lists the ioctl commands that have names. */
#include "commands/command.h"
#include "commands/headers.h"

static void print_sorted(struct writer *out, const char *text)
{
	char *copy __free(free) = xstrdup(text), *rest = copy;
	struct strings lines = { 0 };

	while (rest && *rest)
		array_add(lines.all, lines.count, strsep(&rest, "\n"));
	array_sort(lines.all, lines.count, by_text);
	for (size_t i = 0; i < lines.count; i++) {
		if (!i || strcmp(lines.all[i], lines.all[i - 1]))
			writer_printf(out, "%s\n", lines.all[i]);
	}
	free(lines.all);
}

static int run(int argc, char **argv, struct writer *out)
{
	struct ioctl_headers headers __cleanup(ioctl_headers_free) = { 0 };
	const struct verb_option options[] = {
		{ "header", .values = &headers.files },
		{ NULL, 'I', .values = &headers.directories },
		{ 0 }
	};

	if (parse_options(argc, argv, options, NULL, NULL) || expect_no_operands(argc, argv))
		return EXIT_USAGE;
	if (ioctl_headers_read(&headers))
		return EXIT_FAILURE;
	print_sorted(out, headers.names ?: system_ioctls);
	return EXIT_SUCCESS;
}

const struct command ioctls_command = {
	.name = "ioctls",
	.synopsis = "[OPTION...]",
	.summary = "list the ioctl commands that have names",
	.details =
	"Lists the commands of the system's headers, as they were when kftrace was built,\n"
	"or else those that --header finds. On a machine without a compiler, --header\n"
	"takes such a list in place of the header.\n\n"
	HEADER_HELP,
	.example = "kftrace ioctls --header uvm_linux_ioctl.h -I ../common/inc",
	.run = run,
};
