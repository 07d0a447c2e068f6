// SPDX-License-Identifier: GPL-2.0
/* Tells the user which trigger froze the ring, and which process it has stopped. */
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "record/summary.h"
#include "rules/triggers.h"

#define LABEL		": trigger: "
#define STOP_TRIES	100
#define STOP_WAIT_US	10000

/* Returns the TID in "NAME-TID [CPU] FLAGS TIME", where NAME can hold any character. */
static long task_of(const char *line, const char *end)
{
	const char *bracket = memrchr(line, '[', (size_t)(end - line));
	const char *dash = bracket ? memrchr(line, '-', (size_t)(bracket - line)) : NULL;

	return dash ? strtol(dash + 1, NULL, 10) : 0;
}

/* The process of @tid if that is stopped, or 0. */
static long stopped_process(long tid)
{
	char *path __free(free) = xasprintf("/proc/%ld/status", tid), *status __free(free) = NULL;
	const char *tgid = file_read(path, &status) ? NULL : strstr(status, "\nTgid:");

	if (!tgid || !strstr(status, "\nState:\tT"))
		return 0;
	return strtol(tgid + strlen("\nTgid:"), NULL, 10);
}

/* A task stops only when it returns to user space, so this waits a while for it. */
static void report_stop(long tid)
{
	long pid = 0;
	int i;

	for (i = 0; tid && i < STOP_TRIES && !pid; i++) {
		usleep(STOP_WAIT_US);
		pid = stopped_process(tid);
	}
	if (pid)
		complain("pid %ld is stopped" MORE "try: gdb -p %ld, or kill -CONT %ld", pid, pid, pid);
	else
		complain("task %ld has not stopped: it is still in the kernel, or the trigger fired in an interrupt or a kernel thread",
			 tid);
}

void summary_print_trigger(const char *frozen)
{
	char *line __free(free) = xasprintf("%.*s", (int)strcspn(frozen, "\n"), frozen);
	char *label = NULL, *at;

	/* The task's name comes first, and may hold the label too. */
	for (at = line; !label && (at = strstr(at, LABEL)); at++) {
		if (at - line > 16 && isdigit((u8)at[-1]))
			label = at;
	}
	if (!*line)
		complain("no trigger fired; the recording holds the last events");
	else
		complain("a trigger fired: %s", printable(label ? label + strlen(LABEL) : line));
	if (label && trigger_stops(label + strlen(LABEL)))
		report_stop(task_of(line, label));
}
