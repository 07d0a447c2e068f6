// SPDX-License-Identifier: GPL-2.0
/* The signal handler of "record" and "top". */
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/message.h"
#include "debuginfo/debuginfod.h"
#include "record/signals.h"

#define WAIT_MS		20
#define GRACE_NS	(2 * NS_PER_SECOND)

static atomic_int stop_signal, signal_to_pass;
static atomic_bool pass_all_signals;
static atomic_int stream_fd = -1;

static void on_signal(int number, siginfo_t *info, void *context)
{
	/* On a second signal, make writes to the output fail: its reader may have stopped. */
	if (stop_signal && stream_fd >= 0)
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), stream_fd);
	stop_signal = number;
	/* A signal from the terminal has reached the command too, unless it left our session. */
	if (info->si_code != SI_KERNEL || pass_all_signals)
		signal_to_pass = number;
}

void signals_catch(const struct child *child)
{
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART };

	pass_all_signals = child->own_session;
	debuginfod_stop_when(signals_received);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGQUIT, &action, NULL);
	/* Under nohup, the recording goes on. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

void signals_forward(const struct child *child)
{
	int number = atomic_exchange(&signal_to_pass, 0);

	if (number && child->pid)
		kill(child->own_session ? -child->pid : child->pid, number);
}

int signals_received(void)
{
	return stop_signal;
}

void signals_set_output(int fd)
{
	stream_fd = fd;
}

void signals_wait_for(struct child *child)
{
	u64 signalled_ns = 0;

	if (!stop_signal && !child_is_over(child))
		complain("the recording is over; waiting for '%s' to end", shown(child->name));
	while (!child_is_over(child)) {
		u64 now = clock_ns(CLOCK_MONOTONIC);

		signals_forward(child);
		if (stop_signal && !signalled_ns)
			signalled_ns = now;
		if (signalled_ns && now - signalled_ns > GRACE_NS) {
			complain("'%s' (pid %d) is still running", shown(child->name), child->pid);
			child->status = 128 + stop_signal;
			return;
		}
		usleep(WAIT_MS * 1000);
	}
}
