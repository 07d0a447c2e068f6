// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/message.h"
#include "file/used_symbols.h"

static u64 end_time(u64 ns)
{
	return ns == FOR_EVER ? 0 : ns;
}

static void store_image(struct census *census, const struct image *image)
{
	bytes_printf(&census->names, "image %llu %s %llu %llu %llu %s\n", image->id, image->name,
		     image->loaded_ns, end_time(image->init_freed_ns),
		     end_time(image->unloaded_ns), image->build_id ?: "-");
}

static void store_images(struct census *census, const struct symbols *symbols)
{
	size_t i;

	for (i = 0; symbols && i < symbols->nr_images; i++)
		store_image(census, symbols->images[i]);
}

static struct symbols *load(struct census *census, char *text)
{
	struct symbols *symbols = symbols_new();
	size_t bad_line = symbols_add(symbols, text);

	if (bad_line)
		complain("line %zu of the module's names is malformed; later functions get none",
			 bad_line);
	store_images(census, symbols);
	return symbols;
}

void census_set_kernel(struct census *census, char *text)
{
	census->kernel = load(census, text);
}

void census_set_modules(struct census *census, char *text)
{
	symbols_free(census->modules);
	map_clear(&census->addresses, NULL);
	map_clear(&census->stored, NULL);
	map_clear(&census->functions, NULL);
	census->modules = load(census, text);
}

static void store_symbol(struct census *census, const struct symbol *symbol)
{
	const struct symbol *owner = NULL;
	char *name;

	if (map_get(&census->stored, (size_t)symbol))
		return;
	map_put(&census->stored, (size_t)symbol, census);
	store_image(census, symbol->image);
	name = symbol_linked_name(symbol);
	bytes_printf(&census->names, "%llx %llx %c %s\n", symbol->address, symbol->size,
		     symbol->init ? 'i' : 't', name);
	free(name);
	/* Seeing only one of several namesakes, a reader would take the cold part for its. */
	while (symbol->cold && (owner = symbol_owner(symbol, owner)))
		store_symbol(census, owner);
}

/* Every image that ever held the address counts, so that the time does not matter here. */
static void store_symbols(struct census *census, const struct symbols *symbols, u64 address)
{
	size_t i;

	for (i = 0; symbols && i < symbols->nr_images; i++) {
		const struct symbol *symbol = image_search(symbols->images[i], address);

		if (symbol)
			store_symbol(census, symbol);
	}
}

void census_mention(struct census *census, u64 address)
{
	if (map_get(&census->addresses, address))
		return;
	map_put(&census->addresses, address, census);
	store_symbols(census, census->kernel, address);
	store_symbols(census, census->modules, address);
}

static struct tally *new_tally(struct census *census, const struct kft_event *event)
{
	struct tally *tally = xcalloc(1, sizeof(*tally));
	const struct symbol *symbol = NULL;

	if (census->kernel)
		symbol = symbols_find(census->kernel, event->func, event->ns);
	if (!symbol && census->modules)
		symbol = symbols_find(census->modules, event->func, event->ns);
	if (!symbol)
		tally->name = xasprintf("0x%llx", event->func);
	else if (symbol->image->id)
		tally->name = xasprintf("%s [%s]", symbol->name, symbol->image->name);
	else
		tally->name = xstrdup(symbol->name);

	array_add(census->tallies, census->nr_tallies, tally);
	map_put(&census->functions, event->func, tally);
	census_mention(census, event->func);
	return tally;
}

void census_add(struct census *census, const struct kft_event *event)
{
	unsigned int i;

	if (event->func) {
		struct tally *tally = map_get(&census->functions, event->func) ?:
				      new_tally(census, event);

		tally->events++;
		tally->calls += event->type == KFT_REC_ENTRY || event->type == KFT_REC_CALL;
	}
	if (event->caller)
		census_mention(census, event->caller - 1);
	for (i = 0; i < event->nr_frames; i++) {
		struct kft_frame frame = kft_event_frame(event, i);

		census_mention(census, frame.address - !frame.interrupted);
	}
}

static int by_name(const void *a, const void *b)
{
	return strcmp((*(struct tally *const *)a)->name, (*(struct tally *const *)b)->name);
}

static void free_tally(struct tally *tally)
{
	free(tally->name);
	free(tally);
}

void census_close(struct census *census)
{
	struct tally **tallies = census->tallies;
	size_t kept = 1, i;

	store_images(census, census->modules);
	if (!census->nr_tallies)
		return;
	qsort(tallies, census->nr_tallies, sizeof(struct tally *), by_name);
	for (i = 1; i < census->nr_tallies; i++) {
		if (by_name(&tallies[kept - 1], &tallies[i])) {
			tallies[kept++] = tallies[i];
			continue;
		}
		tallies[kept - 1]->calls += tallies[i]->calls;
		tallies[kept - 1]->events += tallies[i]->events;
		free_tally(tallies[i]);
	}
	census->nr_tallies = kept;
}

u64 census_calls(const struct census *census, const char *name)
{
	const struct tally wanted = { .name = (char *)name }, *key = &wanted;
	struct tally **found;

	if (!census->nr_tallies)
		return 0;
	found = bsearch(&key, census->tallies, census->nr_tallies, sizeof(struct tally *), by_name);
	return found ? (*found)->calls : 0;
}

void census_free(struct census *census)
{
	array_free(census->tallies, census->nr_tallies, free_tally);
	symbols_free(census->kernel);
	symbols_free(census->modules);
	map_clear(&census->addresses, NULL);
	map_clear(&census->stored, NULL);
	map_clear(&census->functions, NULL);
	bytes_free(&census->names);
}
