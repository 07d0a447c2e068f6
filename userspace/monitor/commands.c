// SPDX-License-Identifier: GPL-2.0
/* The table of the monitor's commands, and the execution of one line. */
#include <unistd.h>

#include "base/message.h"
#include "control/lock.h"
#include "monitor/monitor.h"

static int help(struct monitor *monitor, char *text)
{
	const struct monitor_cmd *cmd;

	for (cmd = monitor_cmds; cmd->name; cmd++)
		writer_printf(monitor->out, "%s %-*s %s\n", cmd->name,
			      32 - (int)strlen(cmd->name), cmd->synopsis, cmd->summary);
	return 0;
}

static int quit(struct monitor *monitor, char *text)
{
	monitor->done = true;
	return 0;
}

const struct monitor_cmd monitor_cmds[] = {
	{ "trace", "PATTERN...", "record these functions too", monitor_trace, true },
	{ "break", "FUNC [if COND] | TRIGGER", "freeze at a call, or at any trigger",
	  monitor_break, true },
	{ "watch", "SYMBOL | 0xADDRESS/LENGTH", "freeze at a write", monitor_watch, true },
	{ "delete", "[N]", "remove trigger N, or all", monitor_delete, true },
	{ "info", "", "the state and the triggers", monitor_info, false },
	{ "wait", "[TIME]", "wait for the freeze", monitor_wait, false },
	{ "ps", "", "the calls that have not returned, oldest first", monitor_ps, false },
	{ "bt", "[PID]", "the trigger's backtrace, or a task's open calls", monitor_bt, false },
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

static int run_command(struct monitor *monitor, const struct monitor_cmd *cmd, char *text)
{
	int lock, err;

	if (*text ? !*cmd->synopsis : *cmd->synopsis && *cmd->synopsis != '[')
		return complain("usage: %s %s", cmd->name, cmd->synopsis);
	typedb_refresh(monitor->typedb);
	if (!cmd->changes)
		return cmd->run(monitor, text);
	lock = lock_module();
	if (lock < 0)
		return -1;
	err = cmd->run(monitor, text);
	close(lock);
	return err;
}

int monitor_execute(struct monitor *monitor, char *line)
{
	const struct monitor_cmd *cmd = monitor_cmds;
	size_t size = strlen(line);
	const char *name;
	int err;

	while (size && isspace((u8)line[size - 1]))
		line[--size] = '\0';
	name = take_word(&line);
	if (!*name || *name == '#')
		return 0;
	while (cmd->name && strcmp(cmd->name, name))
		cmd++;
	if (!cmd->name)
		return complain("the monitor has no command '%s'; try: help", shown(name));
	err = run_command(monitor, cmd, line);
	writer_flush(monitor->out);
	return err;
}
