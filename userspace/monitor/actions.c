// SPDX-License-Identifier: GPL-2.0
/* The table of the monitor's commands, and the execution of one line. */
#include <unistd.h>

#include "base/message.h"
#include "control/lock.h"
#include "monitor/monitor.h"

static int help(struct monitor *monitor, char *text)
{
	const struct action *action;

	for (action = actions; action->name; action++)
		writer_printf(monitor->out, "%s %-*s %s\n", action->name,
			      32 - (int)strlen(action->name), action->synopsis, action->summary);
	return 0;
}

static int quit(struct monitor *monitor, char *text)
{
	monitor->done = true;
	return 0;
}

const struct action actions[] = {
	{ "trace", "PATTERN...", "record these functions too", monitor_trace, true },
	{ "break", "FUNC [if COND] | TRIGGER", "freeze at a call, or at any trigger",
	  monitor_break, true },
	{ "watch", "SYMBOL | 0xADDRESS/LENGTH", "freeze at a write", monitor_watch, true },
	{ "delete", "[N]", "remove trigger N, or all", monitor_delete, true },
	{ "info", "", "the state and the triggers", monitor_info, false },
	{ "wait", "[TIME]", "wait for the freeze", monitor_wait, false },
	{ "bt", "", "the trigger's backtrace, with arguments", monitor_bt, false },
	{ "regs", "", "the trigger's registers", monitor_regs, false },
	{ "log", "[N]", "the last N events", monitor_log, false },
	{ "print", "EXPR", "a global or a captured argument, by type", monitor_print, false },
	{ "x", "ADDRESS [BYTES]", "kernel memory", monitor_x, false },
	{ "sym", "NAME | ADDRESS", "the address of a name, or the reverse", monitor_sym, false },
	{ "save", "FILE", "write the ring as a recording", monitor_save, false },
	{ "continue", "", "resume recording", monitor_continue, true },
	{ "help", "", "this list", help, false },
	{ "quit", "", "leave, with the trace and triggers in place", quit, false },
	{ 0 }
};

char *take_word(char **text)
{
	char *word = *text + strspn(*text, BLANKS), *end = word + strcspn(word, BLANKS);

	*text = end + strspn(end, BLANKS);
	*end = '\0';
	return word;
}

static int perform(struct monitor *monitor, const struct action *action, char *text)
{
	int claim, err;

	if (*text ? !*action->synopsis : *action->synopsis && *action->synopsis != '[')
		return complain("usage: %s %s", action->name, action->synopsis);
	typedb_refresh(monitor->typedb);
	if (!action->changes)
		return action->run(monitor, text);
	claim = claim_module();
	if (claim < 0)
		return -1;
	err = action->run(monitor, text);
	close(claim);
	return err;
}

int monitor_execute(struct monitor *monitor, char *line)
{
	const struct action *action = actions;
	size_t size = strlen(line);
	const char *name;
	int err;

	while (size && isspace((u8)line[size - 1]))
		line[--size] = '\0';
	name = take_word(&line);
	if (!*name || *name == '#')
		return 0;
	while (action->name && strcmp(action->name, name))
		action++;
	if (!action->name)
		return complain("the monitor has no command '%s'; try: help", shown(name));
	err = perform(monitor, action, line);
	writer_flush(monitor->out);
	return err;
}
