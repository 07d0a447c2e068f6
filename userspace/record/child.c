// SPDX-License-Identifier: GPL-2.0
/* Forks the traced command, and holds it on a socket until tracing is on. */
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "control/files.h"
#include "record/child.h"
#include "record/nvtx.h"
#include "uapi/kftrace_marker.h"

#define STATUS_NOT_RUNNABLE	126
#define STATUS_NOT_FOUND	127
#define STATUS_SIGNALLED	128

static int prepare(const struct child *child)
{
	char *marker __free(free) = NULL;

	if (child->own_session)
		setsid();
	if (child->user.name && user_become(&child->user))
		return -1;
	if (!child->nvtx_library)
		return 0;
	marker = child->user.uid ? xstrdup(KFTRACE_MARKER_PATH) : control_path("marker");
	return nvtx_inject(child->nvtx_library, marker);
}

/* Says that the child is prepared, and waits for child_start(). */
static void run_child(int socket, char *const *argv)
{
	int err;
	char go;

	if (send(socket, "", 1, MSG_NOSIGNAL) != 1 || TEMP_FAILURE_RETRY(read(socket, &go, 1)) != 1)
		_exit(EXIT_FAILURE);
	execvp(argv[0], argv);
	err = errno;
	send(socket, &err, sizeof(err), MSG_NOSIGNAL);
	_exit(err == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE);
}

int child_fork(struct child *child, char *const *argv)
{
	int ends[2], err;
	pid_t pid;
	char ready;

	/* If our parent left SIGCHLD ignored, the kernel would discard the child's status. */
	signal(SIGCHLD, SIG_DFL);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return complain("cannot start '%s': %s", shown(argv[0]), strerror(errno));
	pid = fork();
	err = errno;
	if (!pid) {
		close(ends[1]);
		if (prepare(child))
			_exit(EXIT_FAILURE);
		run_child(ends[0], argv);
	}
	close(ends[0]);
	if (pid < 0) {
		close(ends[1]);
		return complain("cannot start '%s': %s", shown(argv[0]), strerror(err));
	}
	child->pid = pid;
	child->socket = ends[1];
	child->name = argv[0];
	if (TEMP_FAILURE_RETRY(read(child->socket, &ready, 1)) == 1)
		return 0;
	/* The child has said why it failed. */
	child_cancel(child);
	return -1;
}

static bool reap(struct child *child, int flags)
{
	int status;

	if (child->pid && TEMP_FAILURE_RETRY(waitpid(child->pid, &status, flags)) == child->pid) {
		child->status = WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) :
						      WEXITSTATUS(status);
		child->pid = 0;
	}
	return !child->pid;
}

int child_start(struct child *child)
{
	int err = 0;

	/* A successful exec closes the other end. */
	if (send(child->socket, "", 1, MSG_NOSIGNAL) != 1 ||
	    TEMP_FAILURE_RETRY(read(child->socket, &err, sizeof(err))) < 0)
		err = errno;
	if (err) {
		child_cancel(child);
		return complain("cannot run '%s': %s", shown(child->name), strerror(err));
	}
	close(child->socket);
	child->socket = 0;
	return 0;
}

void child_cancel(struct child *child)
{
	if (!child->socket)
		return;
	close(child->socket);
	child->socket = 0;
	reap(child, 0);
}

bool child_is_over(struct child *child)
{
	return reap(child, WNOHANG);
}
