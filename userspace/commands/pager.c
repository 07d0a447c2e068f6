// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "commands/pager.h"

#define DEFAULT_PAGER	"command -v less >/dev/null && exec less; exec cat"

bool terminal_has_colour(int fd)
{
	const char *no_colour = getenv("NO_COLOR") ?: "";

	return isatty(fd) && !*no_colour && strcmp(getenv("TERM") ?: "", "dumb");
}

pid_t pager_start(struct writer *out)
{
	char *command = getenv("KFTRACE_PAGER") ?: getenv("PAGER") ?: DEFAULT_PAGER;
	char *const argv[] = { "sh", "-c", command, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], err;
	pid_t pid;

	if (!isatty(out->fd) || !*command || pipe2(ends, O_CLOEXEC))
		return 0;
	/*
	 * Make less exit if the text fits one screen, pass colours, cut long lines, keep the
	 * screen.
	 */
	setenv("LESS", "FRSX", 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
	err = posix_spawn(&pid, "/bin/sh", &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[0]);
	if (err) {
		close(ends[1]);
		return 0;
	}
	/* The pager now owns the terminal, so Ctrl-C and a closed pipe must not kill us. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	out->fd = ends[1];
	return pid;
}

void pager_finish(pid_t pager, struct writer *out)
{
	int status = 0;

	if (!pager)
		return;
	writer_flush(out);
	close(out->fd);
	out->fd = STDOUT_FILENO;
	TEMP_FAILURE_RETRY(waitpid(pager, &status, 0));
	if (WIFEXITED(status) && WEXITSTATUS(status) >= 126) {
		complain("cannot run the pager; set KFTRACE_PAGER, or use --no-pager");
		out->error = -EPIPE;
	} else if (out->error == -EPIPE) {
		out->error = 0;
	}
}
