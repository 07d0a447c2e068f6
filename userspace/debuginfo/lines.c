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

/* How far back statements are looked for: in lines of source, and in rows of the line table. */
#define STATEMENT_DISTANCE	16
#define ROWS_MAX		64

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
	if (!image->build_id)
		return known;
	binary = typedb_binary(lines->typedb, image->name, image->build_id);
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

static void add_line(struct line_info *info, const char *function, Dwarf_Die *scope,
		     const char *file, int number)
{
	int first = 0;

	if (scope)
		dwarf_decl_line(scope, &first);
	array_add(info->lines, info->count, (struct source_line){
		.function = bounded(function), .file = bounded(file),
		.number = (unsigned int)number, .function_line = (unsigned int)first,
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

/* Clang writes no index of the units' addresses, and older versions of libdw need one. */
static Dwarf_Die *unit_at(const struct binary *binary, Dwarf_Addr address)
{
	Dwarf_Addr bias;
	Dwarf_Die *unit = dwfl_module_addrdie(binary->module, address, &bias);

	for (size_t i = 0; !unit && i < binary->nr_units; i++) {
		if (dwarf_haspc(&binary->units[i].top, address - binary->bias) > 0)
			unit = &binary->units[i].top;
	}
	return unit;
}

static void fill_info(struct line_info *info, struct binary *binary, Dwarf_Addr address)
{
	Dwarf_Die *unit = unit_at(binary, address), *scopes __free(free) = NULL;
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address - binary->bias) : NULL;
	Dwarf_Die *function = NULL;
	Dwarf_Attribute attribute;
	const char *file;
	int number, count, i;

	if (!row || dwarf_lineno(row, &number))
		return;
	info->binary = binary;
	info->unit = unit;
	info->directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	file = dwarf_linesrc(row, NULL, NULL);
	count = find_scopes(contents_of(binary, unit), address - binary->bias, &scopes);
	for (i = 0; file && i < count; i++) {
		if (!function && dwarf_tag(&scopes[i]) == DW_TAG_subprogram)
			function = &scopes[i];
		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
			continue;
		add_line(info, dwarf_diename(&scopes[i]) ?: "?", &scopes[i], file, number);
		file = call_site(unit, &scopes[i], &number);
	}
	if (file)
		add_line(info, info->symbol->name, function, file, number);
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

/* Lists the lines of the statements that begin by @address, latest first; 0 is another file's. */
static size_t list_statements(const struct line_info *where, Dwarf_Addr address,
			      unsigned int numbers[ROWS_MAX])
{
	size_t count = 0, nr_rows, next;
	Dwarf_Lines *rows;
	Dwarf_Addr at;

	if (dwarf_getsrclines(unit_at(where->binary, address), &rows, &nr_rows))
		return 0;
	array_bisect(next, nr_rows, !dwarf_lineaddr(dwarf_onesrcline(rows, next), &at) &&
				    at <= address - where->binary->bias);
	for (size_t i = 1; i <= MIN(next, ROWS_MAX); i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, next - i);
		const char *file = dwarf_linesrc(row, NULL, NULL) ?: "";
		bool is_statement, is_end;
		int number;

		if (dwarf_lineendsequence(row, &is_end) || is_end || dwarf_lineno(row, &number) ||
		    dwarf_linebeginstatement(row, &is_statement))
			break;
		if (strcmp(bounded(file), where->lines->file))
			number = 0;
		if (is_statement)
			numbers[count++] = (unsigned int)number;
	}
	return count;
}

/* Whether @statement is in the innermost function of @where, and a little before @line. */
static bool is_just_before(const struct line_info *where, unsigned int statement, unsigned int line)
{
	unsigned int first = where->lines->function_line;

	return first && statement > first && statement < line &&
	       line - statement <= STATEMENT_DISTANCE;
}

size_t lines_before(const struct line_info *where, Dwarf_Addr address,
		    unsigned int numbers[STATEMENTS_MAX])
{
	unsigned int all[ROWS_MAX];
	size_t count = list_statements(where, address, all), kept = 0;

	for (size_t i = 0; i < count && kept < STATEMENTS_MAX; i++) {
		if (is_just_before(where, all[i], kept ? numbers[kept - 1] : where->lines->number))
			numbers[kept++] = all[i];
	}
	return kept;
}

const struct line_info *lines_of_statement(struct lines *lines, const struct symbol *symbol,
					   Dwarf_Addr address)
{
	struct image_lines *known = lines_of(lines, symbol->image);
	struct line_info *info = map_get(&known->statements, address);
	unsigned int numbers[ROWS_MAX];

	if (info)
		return info->count ? info : NULL;
	info = xcalloc(1, sizeof(*info));
	info->symbol = symbol;
	fill_info(info, known->binary, address);
	map_put(&known->statements, address, info);
	if (info->count && list_statements(info, address, numbers) &&
	    is_just_before(info, numbers[0], info->lines->number))
		info->lines->number = numbers[0];
	else
		info->count = 0;
	return info->count ? info : NULL;
}

bool lines_begin_at(const struct line_info *where, Dwarf_Addr address)
{
	Dwarf_Addr start, at = address - where->binary->bias;

	return !dwarf_lineaddr(dwarf_getsrc_die(unit_at(where->binary, address), at), &start) &&
	       start == at;
}
