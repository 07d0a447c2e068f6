// SPDX-License-Identifier: GPL-2.0
/* Reads the lists of functions from which why() answers. */
#include "base/message.h"
#include "control/system.h"
#include "diagnose/why.h"

void inquiry_parse_symbols(struct inquiry *inquiry, char *text)
{
	struct traceables *all = &inquiry->symbols;
	struct kallsym symbol;

	*all = (struct traceables){ .text = text };
	while (kallsyms_next(&text, &symbol)) {
		/* Skip data, and the generated code that kallsyms lists under made-up modules. */
		if (strchr("tTwW", symbol.type) && strcmp(symbol.module ?: "", "bpf") &&
		    !strstr(symbol.module ?: "", "__builtin__"))
			traceables_add(all, symbol.name, symbol.module);
	}
}

int inquiry_open(struct inquiry *inquiry)
{
	char *text = traceables_read(&inquiry->traceables) ? NULL :
		     kallsyms_read(MORE "try: kftrace doctor");

	if (!text)
		return -1;
	inquiry_parse_symbols(inquiry, text);
	inquiry->typedb = typedb_new(inquiry->debuginfo, inquiry->nr_debuginfo);
	return 0;
}

void inquiry_close(struct inquiry *inquiry)
{
	traceables_free(&inquiry->traceables);
	traceables_free(&inquiry->symbols);
	typedb_free(inquiry->typedb);
}
