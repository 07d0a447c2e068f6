// SPDX-License-Identifier: GPL-2.0
/* Looks up the function that held an address at a given time. */
#include "base/array.h"
#include "symbols/symbols.h"

struct symbols *symbols_new(void)
{
	return xcalloc(1, sizeof(struct symbols));
}

void symbols_empty(struct symbols *symbols)
{
	size_t i;

	for (i = 0; i < symbols->nr_images; i++) {
		free(symbols->images[i]->symbols);
		free(symbols->images[i]);
	}
	free(symbols->images);
	array_free(symbols->texts, symbols->nr_texts, free);
	memset(symbols, 0, offsetof(struct symbols, cache));
}

void symbols_free(struct symbols *symbols)
{
	if (symbols)
		symbols_empty(symbols);
	free(symbols);
}

const struct symbol *image_search(const struct image *image, u64 address)
{
	const struct symbol *symbol = image->symbols;
	size_t at;

	array_bisect(at, image->nr_symbols, symbol[at].address <= address);
	if (!at)
		return NULL;
	/* Of several names for one address, the kernel shows the first. */
	symbol += at - 1;
	while (symbol > image->symbols && symbol[-1].address == symbol->address)
		symbol--;
	return address - symbol->address < symbol->size ? symbol : NULL;
}

const struct symbol *symbol_owner(const struct symbol *part, const struct symbol *last)
{
	const struct image *image = part->image;
	const struct symbol *next = last ? last + 1 : image->symbols;

	for (; next < image->symbols + image->nr_symbols; next++) {
		if (!next->cold && next->name_size == part->name_size &&
		    !strcmp(next->name, part->name))
			return next;
	}
	return NULL;
}

char *symbol_linked_name(const struct symbol *symbol)
{
	if (!symbol->cold)
		return xstrdup(symbol->name);
	return xasprintf("%s.%s", symbol->name, symbol->cold);
}

/* Shrinks the time for which the lookup at @ns is valid, so that it does not cross @edge. */
static void limit_validity(struct symbol_answer *lookup, u64 ns, u64 edge)
{
	if (edge <= ns && edge > lookup->from_ns)
		lookup->from_ns = edge;
	if (edge > ns && edge < lookup->until_ns)
		lookup->until_ns = edge;
}

void symbols_search(const struct symbols *symbols, u64 address, u64 ns,
		    struct symbol_answer *lookup)
{
	size_t i;

	*lookup = (struct symbol_answer){ .address = address, .until_ns = FOR_EVER };
	for (i = 0; i < symbols->nr_images; i++) {
		const struct image *image = symbols->images[i];
		const struct symbol *symbol = image_search(image, address);
		u64 end_ns = image->unloaded_ns;

		if (!symbol)
			continue;
		if (symbol->init && image->init_freed_ns < end_ns)
			end_ns = image->init_freed_ns;
		limit_validity(lookup, ns, image->loaded_ns);
		limit_validity(lookup, ns, end_ns);
		if (ns < image->loaded_ns || ns >= end_ns)
			continue;
		/* Unloads are timed late, so two images can overlap. The newer one wins. */
		if (!lookup->symbol || image->loaded_ns > lookup->symbol->image->loaded_ns)
			lookup->symbol = symbol;
	}
}
