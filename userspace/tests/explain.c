// SPDX-License-Identifier: GPL-2.0
#include "tests/explain.h"
#include "tests/test.h"

const char *explain_errors(struct source *source, struct errors_options *options,
			   const char **messages)
{
	int fd = scratch_open();
	struct writer *out = writer_open(fd);
	static char *text;

	messages_begin();
	view_errors(source, options, out);
	*messages = messages_end();
	writer_close(out);
	source_close(source);
	free(text);
	text = scratch_close(fd);
	return text;
}
