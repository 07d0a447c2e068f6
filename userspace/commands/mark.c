// SPDX-License-Identifier: GPL-2.0
/* kftrace mark: writes a marker into the trace. */
#include "base/bytes.h"
#include "base/number.h"
#include "commands/command.h"
#include "control/files.h"
#include "uapi/kftrace_marker.h"

static int parse(int argc, char **argv, struct bytes *text)
{
	static const struct option words[] = {
		{ "begin", no_argument, NULL, 'B' },
		{ "end", no_argument, NULL, 'E' },
		{ "span", required_argument, NULL, 'S' },
		{ 0 }
	};
	int option, kind = 0, i;
	u64 ns = 0;

	while ((option = next_option(argc, argv, "+:", words)) != -1) {
		if (option == '?')
			return -1;
		if (kind)
			return complain("mark takes only one of --begin, --end and --span");
		if (option == 'S' && !parse_duration(optarg, &ns))
			return complain("--span '%s': expected a time with a unit, such as 50us or 1.5s",
					shown(optarg));
		kind = option;
	}
	if (optind == argc || !*argv[optind])
		return complain("mark needs a text" MORE "try: kftrace help mark");
	if (kind)
		bytes_printf(text, "%c|", kind);
	for (i = optind; i < argc; i++)
		bytes_printf(text, "%s%s", i > optind ? " " : "", argv[i]);
	if (kind == 'S')
		bytes_printf(text, "|%llu", ns);
	return 0;
}

/* Under "record --user", the marker file is the only one that the command has. */
static int mark_as_user(int fd, const char *text)
{
	int err = kftrace_mark(fd, text);

	close(fd);
	if (err == -E2BIG)
		return complain("marker too long: at most %d bytes", KFTRACE_MARKER_MAX);
	return err ? complain("cannot write " KFTRACE_MARKER_PATH ": %s", strerror(-err)) : 0;
}

static int mark(const char *text)
{
	int fd = geteuid() ? kftrace_marker_open() : -1, on, err;

	if (fd >= 0)
		return mark_as_user(fd, text);
	on = control_ready() ?: control_peek("tracing_on");
	err = on < 0 ? -1 : control_write("marker", text, false);
	if (!err && on == '0')
		complain("the trace is stopped or frozen, so the marker is not recorded");
	return err;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct bytes text __cleanup(bytes_free) = { 0 };

	if (parse(argc, argv, &text))
		return EXIT_USAGE;
	return mark((const char *)text.data) ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command mark_command = {
	.name = "mark",
	.synopsis = "[OPTION] TEXT...",
	.summary = "put a marker into the trace",
	.details =
	"Records the text as an event, in time order with the calls.\n\n"
	"  --begin       open a range of that name, as 'B|NAME' does\n"
	"  --end         close it, as 'E|NAME' does\n"
	"  --span TIME   a span measured elsewhere, as 'S|NAME|NANOSECONDS'\n",
	.example = "kftrace mark --span 1.5ms matmul",
	.run = run,
};
