// SPDX-License-Identifier: GPL-2.0
/* Maps recorded addresses to source lines, inlined callers included. */
#include <dwarf.h>

#include "base/array.h"
#include "base/map.h"
#include "base/message.h"
#include "debuginfo/finder.h"
#include "debuginfo/lines.h"
#include "debuginfo/typedb.h"

/* How many neighbours on each side are tried, to tell functions of the same name apart. */
#define NEIGHBOURS	8

#define STATEMENT_DISTANCE	16

struct image_lines {
	struct binary *binary;	/* NULL if the image has no line information */
	struct map by_address, by_file_address, statements;
	bool warned;
};

struct lines {
	struct typedb *typedb;
	struct map images;
};

struct lines *lines_new(const char *const *paths, size_t nr_paths)
{
	struct lines *lines = xcalloc(1, sizeof(*lines));

	lines->typedb = typedb_new(paths, nr_paths);
	return lines;
}

static void free_info(void *value)
{
	struct line_info *info = value;

	free(info->lines);
	free(info);
}

static void free_image(void *value)
{
	struct image_lines *known = value;

	map_clear(&known->by_address, free_info);
	map_clear(&known->by_file_address, free_info);
	map_clear(&known->statements, free_info);
	free(known);
}

void lines_free(struct lines *lines)
{
	if (!lines)
		return;
	map_clear(&lines->images, free_image);
	typedb_free(lines->typedb);
	free(lines);
}

bool lines_refused(const struct lines *lines)
{
	return typedb_refused(lines->typedb);
}

static struct image_lines *lines_of(struct lines *lines, const struct image *image)
{
	struct image_lines *known = map_get(&lines->images, (size_t)image);
	struct binary *binary;

	if (known)
		return known;
	known = xcalloc(1, sizeof(*known));
	map_put(&lines->images, (size_t)image, known);
	binary = image->build_id ? typedb_binary(lines->typedb, image->name, image->build_id) : NULL;
	if (binary && binary->dwarf && same_build(binary->build_id, image->build_id))
		known->binary = binary;
	return known;
}

struct binary *lines_binary(struct lines *lines, const struct image *image)
{
	return lines_of(lines, image)->binary;
}

static void warn_of_no_lines(const struct image *image)
{
	if (image->build_id)
		complain("no source lines for %s: found no DWARF of build %s" MORE
			 "name its file with --debuginfo PATH", image->name, image->build_id);
	else
		complain("no source lines for %s: the trace has no build id to check a file against",
			 image->name);
}

static bool nth_function(struct binary *binary, const struct symbol *symbol, unsigned int nth,
			 Dwarf_Addr *address)
{
	char *name __free(free) = symbol_linked_name(symbol);

	return binary_function(binary, name, nth, address);
}

static bool only_function(struct binary *binary, const struct symbol *symbol, Dwarf_Addr *address)
{
	Dwarf_Addr second;

	return nth_function(binary, symbol, 0, address) &&
	       !nth_function(binary, symbol, 1, &second);
}

/*
 * Finds @symbol in @binary. A recording lists only the functions that it uses, so among several of
 * one name we take the one that is as far from a uniquely named neighbour as it was in memory.
 */
static bool find_function(struct binary *binary, const struct symbol *symbol, Dwarf_Addr *address)
{
	const struct image *image = symbol->image;
	size_t index = (size_t)(symbol - image->symbols), i;

	if (only_function(binary, symbol, address))
		return true;
	for (i = index > NEIGHBOURS ? index - NEIGHBOURS : 0;
	     i < image->nr_symbols && i <= index + NEIGHBOURS; i++) {
		const struct symbol *other = &image->symbols[i];
		Dwarf_Addr anchor;
		unsigned int nth;

		if (other->init != symbol->init || !only_function(binary, other, &anchor))
			continue;
		for (nth = 0; nth_function(binary, symbol, nth, address); nth++) {
			if (*address - anchor == symbol->address - other->address)
				return true;
		}
	}
	return false;
}

static const char *bounded(const char *text)
{
	size_t size = strlen(text);

	return size > LINE_TEXT_MAX ? text + size - LINE_TEXT_MAX : text;
}

static void add_line(struct line_info *info, const char *function, const char *file,
		     unsigned int number)
{
	array_add(info->lines, info->count, (struct source_line){
		.function = bounded(function), .file = bounded(file), .number = number,
	});
}

/* Where an inlined function was called. Returns NULL if the DWARF does not say. */
static const char *call_site(Dwarf_Die *unit, Dwarf_Die *inlined, int *number)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
	    dwarf_getsrcfiles(unit, &files, NULL))
		return NULL;
	*number = (int)line;
	return dwarf_filesrc(files, file, NULL, NULL);
}

/* The scopes around @address as they were compiled, innermost first. The caller frees them. */
static int find_scopes(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die **scopes)
{
	Dwarf_Die *written __free(free) = NULL;
	int count = dwarf_getscopes(unit, address, &written);

	/* Above an inlined function, dwarf_getscopes() follows its definition, not its caller. */
	return count > 0 ? dwarf_getscopes_die(&written[0], scopes) : count;
}

/* The DIE that has the functions of @unit, which is another if the DWARF is split. */
static Dwarf_Die *contents_of(struct binary *binary, Dwarf_Die *unit)
{
	for (size_t i = 0; i < binary->nr_units; i++) {
		if (binary->units[i].top.addr == unit->addr)
			return &binary->units[i].contents;
	}
	return unit;
}

static void fill_info(struct line_info *info, struct binary *binary, Dwarf_Addr address)
{
	Dwarf_Die *unit, *scopes __free(free) = NULL;
	Dwarf_Attribute attribute;
	const char *file;
	Dwarf_Addr bias;
	int number, count, i;

	unit = dwfl_module_addrdie(binary->module, address, &bias);
	if (!unit)
		return;
	info->binary = binary;
	info->directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	file = dwfl_lineinfo(dwfl_module_getsrc(binary->module, address), NULL, &number, NULL,
			     NULL, NULL);
	count = find_scopes(contents_of(binary, unit), address - bias, &scopes);
	for (i = 0; file && i < count; i++) {
		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
			continue;
		add_line(info, dwarf_diename(&scopes[i]) ?: "?", file, (unsigned int)number);
		file = call_site(unit, &scopes[i], &number);
	}
	if (file)
		add_line(info, info->symbol->name, file, (unsigned int)number);
	else
		info->count = 0;
}

const struct line_info *lines_find(struct lines *lines, const struct symbol *symbol, u64 address)
{
	struct image_lines *known;
	struct line_info *info;
	Dwarf_Addr start;

	if (!lines || !symbol)
		return NULL;
	known = lines_of(lines, symbol->image);
	if (!known->binary) {
		if (!known->warned)
			warn_of_no_lines(symbol->image);
		known->warned = true;
		return NULL;
	}
	info = map_get(&known->by_address, address);
	if (!info) {
		info = xcalloc(1, sizeof(*info));
		info->symbol = symbol;
		if (find_function(known->binary, symbol, &start))
			fill_info(info, known->binary, start + address - symbol->address);
		map_put(&known->by_address, address, info);
	}
	return info->count ? info : NULL;
}

bool lines_locate(struct lines *lines, const struct symbol *symbol, Dwarf_Addr *address)
{
	return find_function(lines_binary(lines, symbol->image), symbol, address);
}

const struct line_info *lines_at(struct lines *lines, const struct symbol *symbol,
				 Dwarf_Addr address)
{
	struct image_lines *known = lines_of(lines, symbol->image);
	struct line_info *info = map_get(&known->by_file_address, address);

	if (!info) {
		info = xcalloc(1, sizeof(*info));
		info->symbol = symbol;
		fill_info(info, known->binary, address);
		map_put(&known->by_file_address, address, info);
	}
	return info->count ? info : NULL;
}

/* Returns the line of the last statement that begins by @address, if it is in @file; or 0. */
static unsigned int statement_line(struct binary *binary, Dwarf_Addr address, const char *file)
{
	Dwarf_Addr bias, at;
	Dwarf_Die *unit = dwfl_module_addrdie(binary->module, address, &bias);
	bool is_statement = false, is_end = false;
	Dwarf_Line *row = NULL;
	Dwarf_Lines *rows;
	size_t count, next;
	int number;

	if (dwarf_getsrclines(unit, &rows, &count))
		return 0;
	array_bisect(next, count,
		     !dwarf_lineaddr(dwarf_onesrcline(rows, next), &at) && at <= address - bias);
	while (next && !is_statement && !is_end) {
		row = dwarf_onesrcline(rows, --next);
		dwarf_linebeginstatement(row, &is_statement);
		dwarf_lineendsequence(row, &is_end);
	}
	if (!is_statement || is_end || strcmp(dwarf_linesrc(row, NULL, NULL) ?: "", file))
		return 0;
	return dwarf_lineno(row, &number) ? 0 : (unsigned int)number;
}

const struct line_info *lines_of_statement(struct lines *lines, const struct symbol *symbol,
					   Dwarf_Addr address)
{
	struct image_lines *known = lines_of(lines, symbol->image);
	struct line_info *info = map_get(&known->statements, address);
	unsigned int number;

	if (info)
		return info->count ? info : NULL;
	info = xcalloc(1, sizeof(*info));
	info->symbol = symbol;
	fill_info(info, known->binary, address);
	map_put(&known->statements, address, info);
	number = info->count ? statement_line(known->binary, address, info->lines->file) : 0;
	/* A statement that is far off may be of another function that was inlined here. */
	if (number && info->lines->number - number - 1 < STATEMENT_DISTANCE)
		info->lines->number = number;
	else
		info->count = 0;
	return info->count ? info : NULL;
}

bool lines_begin_at(const struct line_info *where, Dwarf_Addr address)
{
	Dwarf_Addr start;

	return dwfl_lineinfo(dwfl_module_getsrc(where->binary->module, address), &start, NULL, NULL,
			     NULL, NULL) && start == address;
}
