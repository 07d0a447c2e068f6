// SPDX-License-Identifier: GPL-2.0
/* The table of verbs, and the option parsing that they share. */
#include <limits.h>

#include "base/number.h"
#include "commands/command.h"
#include "commands/select.h"
#include "debuginfo/debuginfod.h"
#include "file/chunk.h"
#include "import/input.h"

/* The most options that a verb may have, and the value of getopt_long() for the first. */
#define OPTIONS_MAX	48
#define FIRST_OPTION	256

const struct command *const commands[] = {
	&record_command,
	&report_command,
	&profile_command,
	&graph_command,
	&export_command,
	&errors_command,
	&diff_command,
	&top_command,
	&start_command,
	&stop_command,
	&dump_command,
	&mark_command,
	&reset_command,
	&monitor_command,
	&list_command,
	&why_command,
	&ioctls_command,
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

/* Hides --debuginfod unless it is spelled out, so that --debug and the like mean --debuginfo. */
static int get_option(int argc, char **argv, const char *letters, const struct option *words)
{
	bool spelled = match_string((const char **)argv, argc, "--debuginfod") >= 0;
	struct option *kept __free(free) = NULL;
	size_t count = 0;

	for (; words->name; words++) {
		if (spelled || strcmp(words->name, "debuginfod"))
			array_add(kept, count, *words);
	}
	array_add(kept, count, *words);
	return getopt_long(argc, argv, letters, kept, NULL);
}

int next_option(int argc, char **argv, const char *letters, const struct option *words)
{
	int before = optind, option = get_option(argc, argv, letters, words);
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

static int take_option(const struct verb_option *option, void *request)
{
	if (option->flag)
		*option->flag = true;
	if (option->value)
		*option->value = optarg;
	if (option->values)
		array_add(option->values->all, option->values->count, optarg);
	return option->parse ? option->parse(request, optarg) : 0;
}

int parse_options(int argc, char **argv, const struct verb_option *options, void *request,
		  struct selection *selection)
{
	struct option words[OPTIONS_MAX] = { 0 }, *word = words;
	char letters[2 * OPTIONS_MAX], *letter = stpcpy(letters, selection ? ":l:g:n:P:" : ":");
	int count, got, err = 0;

	for (count = 0; options[count].name || options[count].letter; count++) {
		const struct verb_option *option = &options[count];

		if (option->name)
			*word++ = (struct option){ option->name, !option->flag, NULL,
						   FIRST_OPTION + count };
		if (option->letter)
			letter += sprintf(letter, "%c%s", option->letter, option->flag ? "" : ":");
	}
	for (const struct option *shared = select_words; selection && shared->name; shared++)
		*word++ = *shared;

	while (!err && (got = next_option(argc, argv, letters, words)) != -1) {
		int i = 0;

		while (i < count && got != FIRST_OPTION + i && got != options[i].letter)
			i++;
		if (i < count)
			err = take_option(&options[i], request);
		else
			err = selection ? select_option(selection, got, optarg) : -1;
	}
	return err;
}

int allow_debuginfod(void *request, const char *value)
{
	return debuginfod_allow();
}

int expect_no_options(int argc, char **argv)
{
	return parse_options(argc, argv, &(struct verb_option){ 0 }, NULL, NULL);
}

int take_input(int argc, char **argv, struct strings *paths)
{
	while (optind < argc && (!paths->count || input_is_profile(argv[optind]) ||
				 input_is_profile(input_main_path(paths))))
		array_add(paths->all, paths->count, argv[optind++]);
	if (!paths->count)
		array_add(paths->all, paths->count, FILE_DEFAULT);
	return expect_no_operands(argc, argv);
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
