// SPDX-License-Identifier: GPL-2.0
/*
 * Prints its pid and the tid of a second thread. Then, for each line of input,
 * the first thread has the fixture run "chain 1", the second "chain 2", and
 * "done" is printed.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_barrier_t turn;
static int fixture;

static void run_chain(int argument)
{
	if (dprintf(fixture, "chain %d\n", argument) < 0)
		err(1, "chain %d", argument);
}

static void *second_thread(void *unused)
{
	printf("%d %d\n", getpid(), gettid());
	for (;;) {
		pthread_barrier_wait(&turn);
		run_chain(2);
		pthread_barrier_wait(&turn);
	}
	return unused;
}

int main(void)
{
	pthread_t thread;
	char line[16];

	setlinebuf(stdout);
	fixture = open("/proc/fixture", O_WRONLY);
	if (fixture < 0)
		err(1, "/proc/fixture");
	if (pthread_barrier_init(&turn, NULL, 2) ||
	    pthread_create(&thread, NULL, second_thread, NULL))
		errx(1, "cannot start a thread");

	while (fgets(line, sizeof(line), stdin)) {
		run_chain(1);
		pthread_barrier_wait(&turn);
		pthread_barrier_wait(&turn);
		puts("done");
	}
	return 0;
}
