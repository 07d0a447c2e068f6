// SPDX-License-Identifier: GPL-2.0
/* Parses the module's files names/kernel and names/modules into a symbol table. */
#include "base/array.h"
#include "base/message.h"
#include "base/number.h"
#include "symbols/symbols.h"

static bool take_number(char **line, unsigned int base, u64 *value)
{
	return parse_number(strsep(line, " "), base, value);
}

static bool take_end_time(char **line, u64 *ns)
{
	if (!take_number(line, 10, ns))
		return false;
	if (!*ns)
		*ns = FOR_EVER;
	return true;
}

/* Replaces unsafe characters once, here, so that no view has to escape a name at each event. */
static bool clean_name(char *text, const char **name, u16 *size)
{
	if (!text || !*text)
		return false;
	*name = make_plain(text);
	*size = (u16)strlen(text);
	return strlen(text) < KFT_NAME_MAX;
}

static struct image *add_image(struct symbols *symbols, char *line)
{
	struct image image = { 0 }, *kept;
	u16 id_size;
	size_t i;

	if (!take_number(&line, 10, &image.id) ||
	    !clean_name(strsep(&line, " "), &image.name, &image.name_size) ||
	    !take_number(&line, 10, &image.loaded_ns) ||
	    !take_end_time(&line, &image.init_freed_ns) ||
	    !take_end_time(&line, &image.unloaded_ns) ||
	    !clean_name(strsep(&line, " "), &image.build_id, &id_size))
		return NULL;
	if (!strcmp(image.build_id, "-"))
		image.build_id = NULL;

	for (i = symbols->nr_images; i--;) {
		kept = symbols->images[i];
		if (kept->id != image.id)
			continue;
		kept->init_freed_ns = image.init_freed_ns;
		kept->unloaded_ns = image.unloaded_ns;
		return kept;
	}
	kept = xcalloc(1, sizeof(*kept));
	*kept = image;
	array_add(symbols->images, symbols->nr_images, kept);
	return kept;
}

/* Adds one symbol line. *@last_address is that of the image's previous line, or 0 at its first. */
static bool add_symbol(struct image *image, char *line, u64 *last_address)
{
	struct symbol symbol = { .image = image };
	const char *kind;
	size_t prefix;

	if (!image || !take_number(&line, 16, &symbol.address) ||
	    !take_number(&line, 16, &symbol.size))
		return false;
	kind = strsep(&line, " ");
	if (!clean_name(line, &symbol.name, &symbol.name_size))
		return false;
	prefix = kft_cold_prefix(line);
	if (prefix) {
		line[prefix] = '\0';
		symbol.name_size = (u16)prefix;
		symbol.cold = line + prefix + 1;
	}
	symbol.init = !strcmp(kind, "i") || !strcmp(kind, "e");
	symbol.is_data = !strcmp(kind, "d") || !strcmp(kind, "e");
	if (!symbol.init && !symbol.is_data && strcmp(kind, "t"))
		return false;
	if (symbol.address < *last_address)
		return false;
	if (!*last_address && image->nr_symbols)
		image->unsorted = true;
	*last_address = symbol.address;

	array_add(image->symbols, image->nr_symbols, symbol);
	return true;
}

static int by_address(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return ascending(x->address, y->address);
}

/* Sorts an image that was listed in several parts, and drops the functions that appear twice. */
static void sort_image(struct image *image)
{
	size_t kept = 1, i;

	qsort(image->symbols, image->nr_symbols, sizeof(*image->symbols), by_address);
	for (i = 1; i < image->nr_symbols; i++) {
		if (image->symbols[i].address != image->symbols[kept - 1].address)
			image->symbols[kept++] = image->symbols[i];
	}
	image->nr_symbols = kept;
	image->unsorted = false;
}

static size_t add_lines(struct symbols *symbols, char *text)
{
	struct image *image = NULL;
	u64 last_address = 0;
	size_t number;

	for (number = 1; text && *text; number++) {
		char *line = strsep(&text, "\n");

		/* A line that was cut off could end in half a name. */
		if (!text)
			return number;
		if (!strncmp(line, "image ", strlen("image "))) {
			image = add_image(symbols, line + strlen("image "));
			if (!image)
				return number;
			last_address = 0;
		} else if (!add_symbol(image, line, &last_address)) {
			return number;
		}
	}
	return 0;
}

size_t symbols_extend(struct symbols *symbols, char *text)
{
	size_t bad_line = add_lines(symbols, text), i;

	array_add(symbols->texts, symbols->nr_texts, text);
	for (i = 0; i < symbols->nr_images; i++) {
		if (symbols->images[i]->unsorted)
			sort_image(symbols->images[i]);
	}
	return bad_line;
}

size_t symbols_add(struct symbols *symbols, char *text)
{
	memset(symbols->cache, 0, sizeof(symbols->cache));
	return symbols_extend(symbols, text);
}

size_t symbols_replace(struct symbols *symbols, char *text)
{
	symbols_empty(symbols);
	return symbols_extend(symbols, text);
}
