// SPDX-License-Identifier: GPL-2.0
/* The table of verbs, and the option parsing that they share. */
#include <limits.h>

#include "base/number.h"
#include "commands/command.h"

const struct command *const commands[] = {
	&record_command,
	&report_command,
	&profile_command,
	&graph_command,
	&export_command,
	&errors_command,
	&top_command,
	&start_command,
	&stop_command,
	&dump_command,
	&mark_command,
	&reset_command,
	&monitor_command,
	&list_command,
	&why_command,
	&doctor_command,
	&help_command,
	NULL
};

const struct command *command_find(const char *name)
{
	const struct command *const *command;

	for (command = commands; *command; command++) {
		if (!strcmp((*command)->name, name))
			return *command;
	}
	complain("there is no command '%s'" MORE "try: kftrace help", shown(name));
	return NULL;
}

int next_option(int argc, char **argv, const char *letters, const struct option *words)
{
	int before = optind, option = getopt_long(argc, argv, letters, words, NULL);
	const char letter[] = { '-', (char)optopt, '\0' }, *given = argv[optind - 1];

	if (option != '?' && option != ':')
		return option;
	if (optind == before || strncmp(given, "--", 2))
		given = letter;
	complain(option == ':' ? "%s: '%s' needs a value" MORE "try: kftrace help %s" :
				 "%s has no option '%s'" MORE "try: kftrace help %s",
		 argv[0], shown(given), argv[0]);
	return '?';
}

int parse_json_option(int argc, char **argv, bool *json)
{
	static const struct option words[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	int option;

	while ((option = next_option(argc, argv, ":", json ? words : words + 1)) != -1) {
		if (option != 'j' || !json)
			return -1;
		*json = true;
	}
	return 0;
}

int expect_no_operands(int argc, char **argv)
{
	if (optind == argc)
		return 0;
	return complain("%s does not expect '%s'" MORE "try: kftrace help %s", argv[0],
			shown(argv[optind]), argv[0]);
}

int parse_positive(const char *option, const char *what, const char *text, u64 *value)
{
	if (parse_number(text, 10, value) && *value && *value <= INT_MAX)
		return 0;
	return complain("%s '%s': expected %s%s from 1 to %d", option, shown(text),
			what ?: "a number", what ? "," : "", INT_MAX);
}
