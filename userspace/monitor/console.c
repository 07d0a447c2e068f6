// SPDX-License-Identifier: GPL-2.0
/* Reads the monitor's commands from a terminal, with completion, or from a script. */
#include <signal.h>
#include <unistd.h>

#include <editline/readline.h>

#include "base/memory.h"
#include "base/message.h"
#include "control/system.h"
#include "control/traceable.h"
#include "monitor/monitor.h"

#define HISTORY_LINES	1000

atomic_bool monitor_interrupted;

static char *next_command(const char *start, int again)
{
	static const struct monitor_cmd *cmd;

	for (cmd = again ? cmd + 1 : monitor_cmds; cmd->name; cmd++) {
		if (!strncmp(cmd->name, start, strlen(start)))
			return xstrdup(cmd->name);
	}
	return NULL;
}

/* The list is read for each completion, because modules come and go. */
static char *next_function(const char *start, int again)
{
	static struct traceables all;
	static size_t next;

	if (!again) {
		next = 0;
		if (!system_tracefs() || traceables_read(&all))
			return NULL;
	}
	while (next < all.count) {
		const char *name = all.functions[next++].name;

		if (!strncmp(name, start, strlen(start)))
			return xstrdup(name);
	}
	traceables_free(&all);
	return NULL;
}

static char **complete(const char *word, int start, int end)
{
	const char *line = rl_line_buffer + strspn(rl_line_buffer, BLANKS);
	bool first = rl_line_buffer + start <= line;

	/* Returning NULL makes libedit complete a file name. */
	if (!first && !strncmp(line, "save ", strlen("save ")))
		return NULL;
	rl_attempted_completion_over = 1;
	return rl_completion_matches(word, first ? next_command : next_function);
}

static void interrupt(int number)
{
	monitor_interrupted = true;
}

static void run_interactive(struct monitor *monitor)
{
	const struct sigaction action = { .sa_handler = interrupt };
	static char breaks[] = BLANKS ",:!";

	sigaction(SIGINT, &action, NULL);
	rl_readline_name = "kftrace";
	rl_basic_word_break_characters = breaks;
	rl_completer_word_break_characters = breaks;
	rl_attempted_completion_function = complete;
	using_history();
	stifle_history(HISTORY_LINES);
	monitor_info(monitor, NULL);
	writer_flush(monitor->out);
	while (!monitor->done) {
		char *line;

		monitor_interrupted = false;
		line = readline("(kftrace) ");
		if (!line) {
			writer_printf(monitor->out, "\n");
			writer_flush(monitor->out);
			monitor->done = !monitor_interrupted;
			continue;
		}
		if (*line)
			add_history(line);
		monitor_execute(monitor, line);
		free(line);
	}
}

static int run_script(struct monitor *monitor)
{
	char *line __free(free) = NULL;
	size_t room = 0;
	ssize_t size;
	int err = 0;

	while (!monitor->done && (size = getline(&line, &room, stdin)) >= 0) {
		if (strlen(line) != (size_t)size)
			err = complain("a line of the script holds a NUL byte, and is skipped");
		else if (monitor_execute(monitor, line))
			err = -1;
	}
	if (ferror(stdin))
		err = complain("cannot read the script: %s", strerror(errno));
	return err;
}

int monitor_run(struct monitor *monitor)
{
	int err = 0;

	if (isatty(STDIN_FILENO))
		run_interactive(monitor);
	else
		err = run_script(monitor);
	freeze_forget(&monitor->freeze);
	return err;
}
