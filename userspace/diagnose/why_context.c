// SPDX-License-Identifier: GPL-2.0
#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "diagnose/why_context.h"

void inquiry_parse_symbols(struct inquiry *inquiry, char *text)
{
	struct traceables *all = &inquiry->symbols;
	char *line;

	*all = (struct traceables){ .text = text };
	while ((line = strsep(&text, "\n"))) {
		struct traceable function = { 0 };
		const char *kind;

		line += strcspn(line, " ");
		line += !!*line;
		kind = strsep(&line, " ");
		if (!line || !strpbrk(kind, "tTwW"))
			continue;
		function.name = strsep(&line, "\t");
		if (line && *line++ == '[')
			function.module = strsep(&line, "]");
		/* Code that the kernel generates is listed as if it were in modules. */
		if (function.module && (!strcmp(function.module, "bpf") ||
					strstr(function.module, "__builtin__")))
			continue;
		all->functions = grow(all->functions, all->count, sizeof(function));
		all->functions[all->count++] = function;
	}
}

int inquiry_open(struct inquiry *inquiry)
{
	char *text;
	int err;

	if (traceables_read(&inquiry->traceables))
		return -1;
	err = file_read("/proc/kallsyms", &text);
	if (err)
		return complain("cannot read /proc/kallsyms: %s" MORE "try: kftrace doctor",
				strerror(-err));
	inquiry_parse_symbols(inquiry, text);
	inquiry->typedb = typedb_new(inquiry->debuginfo, inquiry->nr_debuginfo);
	return 0;
}

void inquiry_close(struct inquiry *inquiry)
{
	traceables_free(&inquiry->traceables);
	traceables_free(&inquiry->symbols);
	if (inquiry->typedb)
		typedb_free(inquiry->typedb);
}
