// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "symbols/extras.h"

/* Returns the start of the line after the one at @line, or the end of the text. */
static const char *next_line(const char *line)
{
	line += strcspn(line, "\n");
	return line + !!*line;
}

char *extras_next(const char **text, const char *kind)
{
	size_t size = strlen(kind);

	while (*text && **text) {
		const char *line = *text;

		*text = next_line(line);
		if (*line != '+' || strncmp(line + 1, kind, size) || !strchr("\n ", line[1 + size]))
			continue;
		line += 1 + size;
		line += strspn(line, " ");
		return xasprintf("%.*s", (int)strcspn(line, "\n"), line);
	}
	return NULL;
}

bool extras_have(const char *text, const char *kind)
{
	char *value __free(free) = extras_next(&text, kind);

	return !!value;
}

char *extras_strip(const char *text)
{
	char *copy = xstrdup(text), *end = copy;

	for (const char *next; *text; text = next) {
		next = next_line(text);
		if (!is_extra(text))
			end = mempcpy(end, text, (size_t)(next - text));
	}
	*end = '\0';
	return copy;
}
