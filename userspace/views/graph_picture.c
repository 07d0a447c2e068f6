// SPDX-License-Identifier: GPL-2.0
/* Runs Graphviz's dot on a call graph. Its input and output are memfds, so no pipe can block. */
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "views/graph.h"

/* Beyond this, dot takes long over a picture that nobody can read. */
#define MOST_ARCS	2000

static int run_dot(const char *format, int input, int output)
{
	char *const argv[] = { "dot", "-T", (char *)format, NULL };
	posix_spawn_file_actions_t actions;
	int err, status;
	pid_t pid;

	/* If SIGCHLD was inherited as ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	lseek(input, 0, SEEK_SET);
	posix_spawn_file_actions_init(&actions);
	err = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ?:
	      posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ?:
	      posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (err)
		return complain("cannot run dot, which draws the %s: %s" MORE
				"install the package graphviz, or use --format dot", format,
				strerror(err));
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return complain("cannot wait for dot: %m");
	if (!status && lseek(output, 0, SEEK_END) > 0)
		return 0;
	return complain("dot drew no %s: it ended with %s %d" MORE
			"--format dot gives what it was to draw", format,
			WIFEXITED(status) ? "status" : "signal",
			WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

static int copy_out(int fd, struct writer *out)
{
	size_t size = (size_t)lseek(fd, 0, SEEK_END);
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return complain("cannot read what dot drew: %m");
	put_bytes(out, data, size);
	munmap(data, size);
	return 0;
}

int view_graph_picture(const struct graph *graph, const struct reach *reach, const char *format,
		       struct writer *out)
{
	size_t arcs = reach->nr_arcs;
	int input, output, err;

	if (arcs > MOST_ARCS)
		return complain("%zu edges are too many for a picture; the limit is %d" MORE
				"narrow it with --root and --depth, or use --format dot", arcs,
				MOST_ARCS);
	input = memfd_create("graph", MFD_CLOEXEC);
	output = input < 0 ? -1 : memfd_create("picture", MFD_CLOEXEC);
	if (output < 0) {
		err = complain("cannot make a file in memory: %m");
	} else {
		struct writer *text = writer_open(input);

		view_graph_dot(graph, reach, text);
		err = writer_close(text) ?: run_dot(format, input, output) ?: copy_out(output, out);
		close(output);
	}
	if (input >= 0)
		close(input);
	return err;
}
