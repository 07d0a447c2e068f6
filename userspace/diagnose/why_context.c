// SPDX-License-Identifier: GPL-2.0
/* Reads the lists of functions from which why() answers. */
#include "base/message.h"
#include "control/system.h"
#include "diagnose/why.h"

void why_context_parse_symbols(struct why_context *context, char *text)
{
	struct traceables *all = &context->symbols;
	struct kallsym symbol;

	func_names_parse(&context->names, xstrdup(text));
	*all = (struct traceables){ .text = text };
	while (kallsyms_next(&text, &symbol)) {
		/* Skip data, and the generated code that kallsyms lists under made-up modules. */
		if (strchr("tTwW", symbol.type) && strcmp(symbol.module ?: "", "bpf") &&
		    !strstr(symbol.module ?: "", "__builtin__"))
			traceables_add(all, symbol.name, symbol.module);
	}
}

int why_context_open(struct why_context *context)
{
	char *text = traceables_read(&context->traceables) ? NULL :
		     kallsyms_read(MORE "try: kftrace doctor");

	if (!text)
		return -1;
	why_context_parse_symbols(context, text);
	available_events_read(&context->events);
	context->typedb = typedb_new(context->debuginfo.all, context->debuginfo.count);
	return 0;
}

void why_context_close(struct why_context *context)
{
	traceables_free(&context->traceables);
	traceables_free(&context->symbols);
	func_names_free(&context->names);
	available_events_free(&context->events);
	typedb_free(context->typedb);
}
