// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "base/message.h"
#include "base/thread.h"

int thread_start(pthread_t *thread, void *(*run)(void *data), void *data)
{
	sigset_t all, before;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	err = pthread_create(thread, NULL, run, data);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return err ? complain("cannot start a thread: %s", strerror(err)) : 0;
}
