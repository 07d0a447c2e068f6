// SPDX-License-Identifier: GPL-2.0
/* Turns the options that say what to trace into the module's settings. */
#include "base/memory.h"
#include "base/message.h"
#include "base/number.h"
#include "commands/capture.h"
#include "commands/command.h"
#include "control/cgroup.h"
#include "control/tracepoints.h"
#include "debuginfo/debuginfod.h"
#include "diagnose/module_names.h"
#include "rules/link.h"
#include "symbols/patterns.h"
#include "uapi/kftrace.h"

const struct option capture_words[] = {
	{ "comm", required_argument, NULL, OPTION_COMM },
	{ "cgroup", required_argument, NULL, OPTION_CGROUP },
	{ "stack", no_argument, NULL, OPTION_STACK },
	{ "ustack", optional_argument, NULL, OPTION_USTACK },
	{ "graph", no_argument, NULL, OPTION_GRAPH },
	{ "sched", no_argument, NULL, OPTION_SCHED },
	{ "follow", no_argument, NULL, OPTION_FOLLOW },
	{ "link", required_argument, NULL, OPTION_LINK },
	{ "link-file", required_argument, NULL, OPTION_LINK_FILE },
	{ "counter", required_argument, NULL, OPTION_COUNTER },
	{ "log", no_argument, NULL, OPTION_LOG },
	{ "no-wrap", no_argument, NULL, OPTION_NO_WRAP },
	{ "max-graph-depth", required_argument, NULL, OPTION_DEPTH },
	{ "count", required_argument, NULL, OPTION_COUNT },
	{ "arg", required_argument, NULL, OPTION_ARG },
	{ "out", required_argument, NULL, OPTION_OUT },
	{ "if", required_argument, NULL, OPTION_IF },
	{ "debuginfo", required_argument, NULL, OPTION_DEBUGINFO },
	{ "debuginfod", no_argument, NULL, OPTION_DEBUGINFOD },
	{ "trigger", required_argument, NULL, OPTION_TRIGGER },
	{ 0 }
};

void capture_init(struct settings *settings)
{
	settings_set(settings, SETTING_NOTRACE, "");
	settings_set(settings, SETTING_ROOTS, "");
	settings_set(settings, SETTING_TRIGGERS, "");
	settings_set(settings, SETTING_TASKS, "");
	settings_set(settings, SETTING_GRAPH, "0\n");
	settings_set(settings, SETTING_WRAP, "1\n");
	settings_set(settings, SETTING_COUNT, "0\n");
	settings_set(settings, SETTING_MAX_GRAPH_DEPTH, "0\n");
	settings_set(settings, SETTING_MAX_CALLS, "0\n");
	settings_set(settings, SETTING_STACK, "0\n");
	settings_set(settings, SETTING_TRACING_ON, "1\n");
	settings->extras = xstrdup("");
}

/* Only the syntax is checked here. What a pattern matches is for the module to say. */
static int add_patterns(struct settings *settings, enum setting which, const char *value)
{
	struct pattern_list list __cleanup(patterns_free) = { 0 };
	int err = patterns_add(&list, value);

	if (!err)
		settings_add_line(settings, which, "%s", value);
	return err;
}

static int add_pids(struct settings *settings, const char *value)
{
	char *copy __free(free) = xstrdup(value), *rest = copy;
	int err = 0;
	u64 pid;

	while (rest && !err) {
		err = parse_positive("-P", "a process number", strsep(&rest, ","), &pid);
		if (!err)
			settings_add_line(settings, SETTING_TASKS, "pid %llu", pid);
	}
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

static int add_cgroup(struct settings *settings, const char *value)
{
	char *path __free(free) = cgroup_resolve(value);

	if (!path)
		return -1;
	/* The slash keeps the module from taking the end of the name for a blank or a remark. */
	settings_add_line(settings, SETTING_TASKS, CGROUP_RULE "%s%s", path,
			  strpbrk(strrchr(path, '/'), " \t") ? "/" : "");
	return 0;
}

/* Whether a size within the limit fits the memory is for the module to say. */
static int set_ring_size(struct settings *settings, const char *value)
{
	u64 kb, largest;

	if (parse_number(value, 10, &kb) && kb && kb <= RING_LIMIT_KB) {
		settings_set(settings, SETTING_BUFFER_SIZE_KB, "");
		settings_add_line(settings, SETTING_BUFFER_SIZE_KB, "%llu", kb);
		return 0;
	}
	largest = ring_largest_kb(0) ?: RING_LIMIT_KB;
	return complain("-b '%s': expected a number of kilobytes, from 1 to %llu%s", shown(value),
			largest, largest == RING_LIMIT_KB ? "" :
			MORE "the available memory sets that limit; with more, it is " RING_LIMIT_TEXT);
}

static int set_number(struct settings *settings, enum setting which, const char *option,
		      const char *what, const char *value)
{
	u64 number;

	if (parse_positive(option, what, value, &number))
		return -1;
	settings_set(settings, which, "");
	settings_add_line(settings, which, "%llu", number);
	return 0;
}

static void want_sched(struct settings *settings)
{
	settings_set(settings, SETTING_GRAPH, "1\n");
	settings_add_extra(settings, "sched");
}

static void want_follow(struct settings *settings)
{
	want_sched(settings);
	settings_add_extra(settings, "follow");
}

/* Which names there are, and which of them the machine has, is for the module to say. */
static int add_counters(struct settings *settings, const char *value)
{
	char *copy __free(free) = xstrdup(value), *rest = copy;

	while (rest) {
		const char *name = strsep(&rest, ","), *end = name;

		while (isalnum((u8)*end) || *end == '-' || *end == '_')
			end++;
		if (*end || end == name)
			return complain("--counter '%s': expected perf's names, such as cycles,page-faults%s",
					shown(value), strpbrk(name, ":/") ?
					MORE "modifiers and PMU/TERMS/ are not taken; a raw event is rNNN" : "");
		settings_add_extra(settings, "counter %s", name);
	}
	settings_set(settings, SETTING_GRAPH, "1\n");
	return 0;
}

static int want_ustack(struct settings *settings, const char *value)
{
	u64 kb = KFT_USER_STACK_DEFAULT / 1024;

	if (value && (!parse_number(value, 10, &kb) || !kb || kb > KFT_USER_STACK_MAX / 1024))
		return complain("--ustack '%s': expected a number of kilobytes, from 1 to %d",
				shown(value), KFT_USER_STACK_MAX / 1024);
	if (settings_has_extra(settings, "ustack"))
		return complain("--ustack is given twice");
	settings_add_extra(settings, "ustack %llu", kb);
	return 0;
}

int capture_option(struct settings *settings, struct arg_specs *specs, int option,
		   const char *value)
{
	switch (option) {
	case 'l':
		return add_patterns(settings, SETTING_FILTER, value);
	case 'n':
		return add_patterns(settings, SETTING_NOTRACE, value);
	case 'e':
		return events_select(settings, value);
	case OPTION_LOG:
		settings_add_extra(settings, "log");
		return 0;
	case 'P':
		return add_pids(settings, value);
	case 'b':
		return set_ring_size(settings, value);
	case 'g':
		settings_set(settings, SETTING_GRAPH, "1\n");
		return add_patterns(settings, SETTING_ROOTS, value);
	case OPTION_GRAPH:
		settings_set(settings, SETTING_GRAPH, "1\n");
		return 0;
	case OPTION_SCHED:
		want_sched(settings);
		return 0;
	case OPTION_FOLLOW:
		want_follow(settings);
		return 0;
	case OPTION_LINK:
		want_follow(settings);
		return links_add_option(specs, value);
	case OPTION_LINK_FILE:
		want_follow(settings);
		array_add(specs->link_files.all, specs->link_files.count, value);
		return 0;
	case OPTION_COUNTER:
		return add_counters(settings, value);
	case OPTION_NO_WRAP:
		settings_set(settings, SETTING_WRAP, "0\n");
		return 0;
	case OPTION_DEPTH:
		return set_number(settings, SETTING_MAX_GRAPH_DEPTH, "--max-graph-depth",
				  "a number of levels", value);
	case OPTION_COUNT:
		return set_number(settings, SETTING_MAX_CALLS, "--count", "a number of calls", value);
	case OPTION_COMM:
		return add_comm(settings, value);
	case OPTION_CGROUP:
		return add_cgroup(settings, value);
	case OPTION_STACK:
		settings_set(settings, SETTING_STACK, "1\n");
		return 0;
	case OPTION_USTACK:
		return want_ustack(settings, value);
	case OPTION_ARG:
		return arg_specs_add(specs, SPEC_ARG, value);
	case OPTION_OUT:
		settings_set(settings, SETTING_GRAPH, "1\n");
		return arg_specs_add(specs, SPEC_OUT, value);
	case OPTION_IF:
		return arg_specs_add(specs, SPEC_IF, value);
	case OPTION_TRIGGER:
		if (!value[strspn(value, " \t")] || strchr(value, '\n'))
			return complain("--trigger '%s': expected one line, such as call:FUNC or warn",
					shown(value));
		settings_add_line(settings, SETTING_TRIGGERS, "%s", value);
		return 0;
	case OPTION_DEBUGINFO:
		return arg_specs_add_path(specs, value);
	case OPTION_DEBUGINFOD:
		return debuginfod_allow();
	default:
		return -1;
	}
}

/* The user's files come last, since they can take the links of the others away. */
static int add_link_files(struct arg_specs *specs)
{
	int err = links_add_standard(specs);

	for (size_t i = 0; i < specs->link_files.count && !err; i++)
		err = links_add_file(specs, specs->link_files.all[i]);
	return err;
}

int capture_finish(struct settings *settings, struct arg_specs *specs, char *const *command)
{
	if (*settings->text[SETTING_ROOTS] && !settings->text[SETTING_FILTER])
		settings_set(settings, SETTING_FILTER, "*\n");
	if (settings_has_extra(settings, "ustack") && settings_trace_events(settings) &&
	    !settings->text[SETTING_FILTER] && !specs->count && !*settings->text[SETTING_TRIGGERS])
		return complain("--ustack applies to calls, and not to tracepoints or the log" MORE
				"name a function with -l or -g");
	/* The rule compiler adds the functions of argument specs, once it knows their modules. */
	if (!settings->text[SETTING_FILTER] &&
	    (specs->count || *settings->text[SETTING_TRIGGERS] || settings_trace_events(settings) ||
	     links_have_option(specs)))
		settings_set(settings, SETTING_FILTER, "");
	if (*settings->text[SETTING_MAX_GRAPH_DEPTH] != '0' &&
	    *settings->text[SETTING_GRAPH] == '0')
		return complain("--max-graph-depth limits a graph; add --graph or -g ROOT");
	if (settings_has_extra(settings, "follow") && add_link_files(specs))
		return -1;
	return module_names_check(settings, specs, command);
}

int capture_finish_session(struct session *session, char **operands, const char *what)
{
	if (capture_finish(&session->wanted, &session->specs, operands))
		return -1;
	session->command = *operands ? operands : NULL;
	if (session->only_command && !session->command)
		return complain("-F %s the command, and there is none" MORE
				"add '-- COMMAND', or use -P PID for a running process", what);
	return 0;
}
