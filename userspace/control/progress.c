// SPDX-License-Identifier: GPL-2.0
/* Shows a line of progress on a terminal. */
#include <unistd.h>

#include "base/message.h"
#include "control/progress.h"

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
