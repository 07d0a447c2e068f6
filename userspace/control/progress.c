// SPDX-License-Identifier: GPL-2.0
/* Shows a line of progress on a terminal. */
#include <unistd.h>

#include "base/clock.h"
#include "base/message.h"
#include "control/progress.h"

#define REDRAW_NS	(NS_PER_SECOND / 4)

void progress_show(const char *format, ...)
{
	static u64 due_ns;
	u64 now = clock_ns(CLOCK_MONOTONIC);
	char line[72];
	va_list args;

	if (now < due_ns || !isatty(STDERR_FILENO))
		return;
	due_ns = now + REDRAW_NS;
	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	message_transient(line);
}
