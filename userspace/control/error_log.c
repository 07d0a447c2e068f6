// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "control/error_log.h"

char *error_log_last(const char *log)
{
	const char *entry = log, *next, *file, *why;
	size_t size;

	/* The further lines of an entry are indented. */
	while ((next = strstr(entry, "\n[")))
		entry = next + 1;
	file = strstr(entry, "] ");
	why = file ? strstr(file, ": error: ") : NULL;
	if (!why)
		return NULL;
	file += strlen("] ");
	size = (size_t)(why - file);
	why += strlen(": error: ");
	return xasprintf("%.*s: %.*s", (int)size, file,
			 (int)(strlen(why) - (*why && why[strlen(why) - 1] == '\n')), why);
}
