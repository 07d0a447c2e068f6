// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/number.h"
#include "commands/capture.h"
#include "commands/patterns.h"

const struct option capture_words[] = {
	{ "comm", required_argument, NULL, OPTION_COMM },
	{ "stack", no_argument, NULL, OPTION_STACK },
	{ 0 }
};

void capture_init(struct settings *settings)
{
	settings_set(settings, SETTING_NOTRACE, "");
	settings_set(settings, SETTING_TASKS, "");
	settings_set(settings, SETTING_STACK, "0\n");
	settings_set(settings, SETTING_TRACING_ON, "1\n");
}

/* Only the syntax is checked here. What a pattern matches is for the module to say. */
static int add_patterns(struct settings *settings, enum setting which, const char *value)
{
	struct pattern_list list = { 0 };
	int err = patterns_add(&list, value);

	free(list.patterns);
	if (!err)
		settings_add_line(settings, which, "%s", value);
	return err;
}

static int parse_positive(const char *option, const char *what, const char *text, u64 *value)
{
	if (parse_number(text, 10, value) && *value && *value <= INT_MAX)
		return 0;
	return complain("%s '%s': expected %s, from 1 to %d", option, shown(text), what, INT_MAX);
}

static int add_pids(struct settings *settings, const char *value)
{
	char *copy = xstrdup(value), *rest = copy;
	int err = 0;
	u64 pid;

	while (rest && !err) {
		err = parse_positive("-P", "a process number", strsep(&rest, ","), &pid);
		if (!err)
			settings_add_line(settings, SETTING_TASKS, "pid %llu", pid);
	}
	free(copy);
	return err;
}

static int add_comm(struct settings *settings, const char *value)
{
	if (!*value || strpbrk(value, "\r\n"))
		return complain("--comm '%s': expected a task name or glob, on one line",
				shown(value));
	settings_add_line(settings, SETTING_TASKS, "comm %s", value);
	return 0;
}

static int set_size(struct settings *settings, const char *value)
{
	u64 kb;

	if (parse_positive("-b", "a number of kilobytes", value, &kb))
		return -1;
	settings_set(settings, SETTING_BUFFER_SIZE_KB, "");
	settings_add_line(settings, SETTING_BUFFER_SIZE_KB, "%llu", kb);
	return 0;
}

int capture_option(struct settings *settings, int option, const char *value)
{
	switch (option) {
	case 'l':
		return add_patterns(settings, SETTING_FILTER, value);
	case 'n':
		return add_patterns(settings, SETTING_NOTRACE, value);
	case 'P':
		return add_pids(settings, value);
	case 'b':
		return set_size(settings, value);
	case OPTION_COMM:
		return add_comm(settings, value);
	case OPTION_STACK:
		settings_set(settings, SETTING_STACK, "1\n");
		return 0;
	default:
		return -1;
	}
}
