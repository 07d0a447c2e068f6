// SPDX-License-Identifier: GPL-2.0
/*
 * usage: short-threads COUNT [quiet]
 *
 * Runs COUNT threads, one after the other. Each prints its tid and its pid, has the fixture run
 * "chain TID" unless told to be quiet, and ends.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int fixture;

static void *run(void *unused)
{
	printf("%d %d\n", gettid(), getpid());
	if (dprintf(fixture, "chain %d\n", gettid()) < 0)
		err(1, "chain");
	return unused;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: short-threads COUNT [quiet]");
	fixture = open(argc > 2 ? "/dev/null" : "/proc/fixture", O_WRONLY);
	if (fixture < 0)
		err(1, "/proc/fixture");
	for (int left = atoi(argv[1]); left > 0; left--) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, NULL))
			errx(1, "cannot run a thread");
	}
	return 0;
}
