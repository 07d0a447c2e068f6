/* SPDX-License-Identifier: GPL-2.0 */
/* The source lines behind a recorded address, from the DWARF of the very same build. */
#ifndef DEBUGINFO_LINES_H
#define DEBUGINFO_LINES_H

#include "debuginfo/binary.h"
#include "symbols/symbols.h"

/* The longest name or path that is given; a longer one loses its start. */
#define LINE_TEXT_MAX	512

#define STATEMENTS_MAX	6

/* The strings are as the file has them: escape them before showing them. */
struct source_line {
	const char *function;
	const char *file;
	unsigned int number;
	unsigned int function_line;	/* where @function is defined, or 0 */
};

/* The lines of one address, innermost first. Each but the last was inlined at the next. */
struct line_info {
	const struct symbol *symbol;
	struct source_line *lines;
	size_t count;
	const struct binary *binary;
	Dwarf_Die *unit;
	const char *directory;	/* that relative paths begin in, or NULL */
};

struct lines;

/* Looks in @paths, which must outlive it, before the usual places. */
struct lines *lines_new(const char *const *paths, size_t nr_paths);
void lines_free(struct lines *lines);

/* Whether a file that the user named was refused. */
bool lines_refused(const struct lines *lines);

/*
 * Returns the lines of the instruction at @address, in @symbol, or NULL if they are unknown or
 * either pointer is NULL. It warns once about each image that has no line information.
 */
const struct line_info *lines_find(struct lines *lines, const struct symbol *symbol, u64 address);

/* Returns the file with the DWARF of @image, or NULL. It does not warn. */
struct binary *lines_binary(struct lines *lines, const struct image *image);

/* The rest use the addresses of that file, which must exist. This gives where @symbol begins. */
bool lines_locate(struct lines *lines, const struct symbol *symbol, Dwarf_Addr *address);

/* As lines_find(). @address may also be in a cold part of @symbol. */
const struct line_info *lines_at(struct lines *lines, const struct symbol *symbol,
				 Dwarf_Addr address);

/*
 * The same, but with the line of the last statement that has begun at @address. Returns NULL unless
 * that is a little before the instruction's own line.
 */
const struct line_info *lines_of_statement(struct lines *lines, const struct symbol *symbol,
					   Dwarf_Addr address);

/* Lists the lines of the statements just before the innermost of @where, the nearest first. */
size_t lines_before(const struct line_info *where, Dwarf_Addr address,
		    unsigned int numbers[STATEMENTS_MAX]);

/* Whether the instruction at @address has a line of its own, and not that of the one before. */
bool lines_begin_at(const struct line_info *where, Dwarf_Addr address);

#endif /* DEBUGINFO_LINES_H */
