// SPDX-License-Identifier: GPL-2.0
/* Writes call paths as folded stacks, which FlameGraph and speedscope read. */
#include "base/memory.h"
#include "views/totals.h"

/* A semicolon would end the frame, and a blank the stack. */
static void add_frame(struct bytes *line, const char *name)
{
	for (; *name; name++)
		bytes_add(line, *name == ';' ? ":" : *name == ' ' ? "_" : name, 1);
}

/* The format has no comments, but every reader takes a stack that weighs nothing. */
static void write_caveat(const struct paths *paths, struct writer *out)
{
	char *caveat __free(free) = losses_caveat(&paths->losses);
	struct bytes frame __cleanup(bytes_free) = { 0 };

	if (!caveat)
		return;
	add_frame(&frame, caveat);
	writer_printf(out, "[%.*s] 0\n", (int)frame.size, (const char *)frame.data);
}

void view_folded(const struct paths *paths, bool by_time, struct writer *out)
{
	/* For each depth, this holds where that frame ends in @line. */
	size_t *ends __free(free) = xcalloc(paths->count + 1, sizeof(*ends));
	const struct path *path = &paths->root;
	struct bytes line __cleanup(bytes_free) = { 0 };

	while (!out->error && (path = path_next(path))) {
		u64 weight = by_time ? path->self_ns : path->calls;

		line.size = ends[path->depth - 1];
		if (path->depth > 1)
			bytes_add(&line, ";", 1);
		add_frame(&line, path->func->label);
		ends[path->depth] = line.size;
		if (!weight)
			continue;
		put_bytes(out, line.data, line.size);
		writer_printf(out, " %llu\n", weight);
	}
	write_caveat(paths, out);
}
