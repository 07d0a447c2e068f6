// SPDX-License-Identifier: GPL-2.0
/* Shows a line of progress, and polls the module's stats while it attaches hooks. */
#include <semaphore.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/thread.h"
#include "control/files.h"
#include "control/progress.h"
#include "trace/metadata.h"

#define PERIOD_NS	(NS_PER_SECOND / 4)
#define BAR		"########################"

static struct {
	pthread_t thread;
	sem_t stop;
	const char *activity;
	char *stats_path;	/* NULL while no thread runs */
} poller;

void progress_show(const char *format, ...)
{
	char line[72];
	va_list args;

	if (!isatty(STDERR_FILENO))
		return;
	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	message_transient(line);
}

static void show_hooks(void)
{
	char *stats __free(free) = NULL;
	u64 hooked, wanted;

	if (file_read(poller.stats_path, &stats))
		return;
	hooked = stats_number(stats, "returns_hooked");
	wanted = stats_number(stats, "returns_wanted");
	if (hooked < wanted)
		progress_show("%s [%-*.*s] %llu of %llu", poller.activity, (int)strlen(BAR),
			      (int)(strlen(BAR) * hooked / wanted), BAR, hooked, wanted);
	else if (hooked)
		progress_show("%s: %llu return hooks", poller.activity, hooked);
	else
		progress_show("%s", poller.activity);
}

static void *poll_hooks(void *unused)
{
	for (;;) {
		u64 ns = clock_ns(CLOCK_MONOTONIC) + PERIOD_NS;
		struct timespec until = { (time_t)(ns / NS_PER_SECOND),
					  (long)(ns % NS_PER_SECOND) };

		if (!sem_clockwait(&poller.stop, CLOCK_MONOTONIC, &until))
			return NULL;
		show_hooks();
	}
}

void progress_watch_hooks(const char *activity)
{
	if (!isatty(STDERR_FILENO))
		return;
	poller.activity = activity;
	poller.stats_path = control_path("stats");
	sem_init(&poller.stop, 0, 0);
	if (thread_start(&poller.thread, poll_hooks, NULL)) {
		free(poller.stats_path);
		poller.stats_path = NULL;
	}
}

void progress_unwatch_hooks(void)
{
	if (!poller.stats_path)
		return;
	sem_post(&poller.stop);
	pthread_join(poller.thread, NULL);
	sem_destroy(&poller.stop);
	free(poller.stats_path);
	poller.stats_path = NULL;
	message_transient(NULL);
}
