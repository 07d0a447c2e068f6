// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "base/array.h"
#include "base/message.h"
#include "file/used_symbols.h"
#include "trace/event.h"

static u64 end_time(u64 ns)
{
	return ns == FOR_EVER ? 0 : ns;
}

static void store_image(struct used_symbols *used, const struct image *image)
{
	bytes_printf(&used->names, "image %llu %s %llu %llu %llu %s\n", image->id, image->name,
		     image->loaded_ns, end_time(image->init_freed_ns),
		     end_time(image->unloaded_ns), image->build_id ?: "-");
}

static void store_images(struct used_symbols *used, const struct symbols *symbols)
{
	size_t i;

	for (i = 0; symbols && i < symbols->nr_images; i++)
		store_image(used, symbols->images[i]);
}

static void check_line(size_t bad_line)
{
	if (bad_line)
		complain("line %zu of the module's names is malformed; later functions get none",
			 bad_line);
}

static struct symbols *load(struct used_symbols *used, char *text)
{
	struct symbols *symbols = symbols_new();

	check_line(symbols_add(symbols, text));
	store_images(used, symbols);
	return symbols;
}

void used_symbols_set_kernel(struct used_symbols *used, char *text)
{
	used->kernel = load(used, text);
}

void used_symbols_set_modules(struct used_symbols *used, char *text)
{
	symbols_free(used->modules);
	map_clear(&used->addresses, NULL);
	map_clear(&used->stored, NULL);
	map_clear(&used->functions, NULL);
	used->asked = 0;
	used->modules = load(used, text);
}

static void drop_finder(struct used_symbols *used)
{
	if (used->finder)
		used->finder->release(used->finder);
	used->finder = NULL;
}

void used_symbols_look_up(struct used_symbols *used, u64 address)
{
	char *text;

	if (!used->finder || used->asked == address)
		return;
	text = used->finder->at(used->finder, address);
	/* After a failure, which has been reported, the remaining functions get no names. */
	if (!text)
		drop_finder(used);
	if (!used->kernel)
		used->kernel = symbols_new();
	check_line(symbols_replace(used->kernel, text ?: xstrdup("")));
	used->asked = address;
}

/* The top bits of a kernel address are all set, so the image's id can go there. */
static u64 key_of(const struct symbol *symbol)
{
	return symbol->address ^ symbol->image->id << 48;
}

static void store_symbol(struct used_symbols *used, const struct symbol *symbol)
{
	char *name __free(free) = NULL;
	const struct symbol *owner = NULL;

	if (map_get(&used->stored, key_of(symbol)))
		return;
	map_put(&used->stored, key_of(symbol), used);
	store_image(used, symbol->image);
	name = symbol_linked_name(symbol);
	bytes_printf(&used->names, "%llx %llx %c %s\n", symbol->address, symbol->size,
		     symbol->init ? 'i' : 't', name);
	/*
	 * Store every function that a cold part may belong to, or a reader would pick the wrong
	 * one.
	 */
	while (symbol->cold && (owner = symbol_owner(symbol, owner)))
		store_symbol(used, owner);
}

/* Stores the symbol of every image that ever held @address, so that the time does not matter. */
static void store_symbols(struct used_symbols *used, const struct symbols *symbols, u64 address)
{
	size_t i;

	for (i = 0; symbols && i < symbols->nr_images; i++) {
		const struct symbol *symbol = image_search(symbols->images[i], address);

		if (symbol)
			store_symbol(used, symbol);
	}
}

void used_symbols_add_address(struct used_symbols *used, u64 address)
{
	if (map_get(&used->addresses, address))
		return;
	map_put(&used->addresses, address, used);
	used_symbols_look_up(used, address);
	store_symbols(used, used->kernel, address);
	store_symbols(used, used->modules, address);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct func_count *)a)->name, ((const struct func_count *)b)->name);
}

static void free_count(void *count)
{
	free(((struct func_count *)count)->name);
	free(count);
}

/* Returns the count of the function of @event. Functions with the same name share one. */
static struct func_count *find_count(struct used_symbols *used, const struct kft_event *event)
{
	struct func_count *count = xcalloc(1, sizeof(*count)), *known;
	struct symbol_answer answer = { 0 };
	const struct symbol *symbol;

	used_symbols_look_up(used, event->func);
	if (used->kernel)
		symbols_search(used->kernel, event->func, event->ns, &answer);
	if (!answer.symbol && used->modules)
		symbols_search(used->modules, event->func, event->ns, &answer);
	symbol = answer.symbol;
	if (!symbol)
		count->name = xasprintf("0x%llx", event->func);
	else if (symbol->image->id)
		count->name = xasprintf("%s [%s]", symbol->name, symbol->image->name);
	else
		count->name = xstrdup(symbol->name);

	known = xtsearch(count, &used->by_name, by_name);
	if (known == count)
		array_add(used->counts, used->nr_counts, count);
	else
		free_count(count);
	map_put(&used->functions, event->func, known);
	used_symbols_add_address(used, event->func);
	return known;
}

void used_symbols_add(struct used_symbols *used, const struct kft_event *event)
{
	unsigned int i;

	if (event->func) {
		struct func_count *count = map_get(&used->functions, event->func) ?:
					   find_count(used, event);

		count->events++;
		count->calls += event_is_entry(event);
	}
	if (event->caller)
		used_symbols_add_address(used, event->caller - 1);
	for (i = 0; i < event->nr_frames; i++) {
		struct kft_frame frame = kft_event_frame(event, i);

		used_symbols_add_address(used, frame.address - !frame.interrupted);
	}
}

static int by_events(const void *one, const void *other)
{
	const struct func_count *a = *(struct func_count *const *)one;
	const struct func_count *b = *(struct func_count *const *)other;

	return descending(a->events, b->events) ?: by_name(a, b);
}

void used_symbols_close(struct used_symbols *used)
{
	store_images(used, used->modules);
	array_sort(used->counts, used->nr_counts, by_events);
}

u64 used_symbols_calls(const struct used_symbols *used, const char *name)
{
	const struct func_count wanted = { .name = (char *)name };
	struct func_count **found = tfind(&wanted, &used->by_name, by_name);

	return found ? (*found)->calls : 0;
}

void used_symbols_free(struct used_symbols *used)
{
	drop_finder(used);
	tdestroy(used->by_name, free_count);
	free(used->counts);
	symbols_free(used->kernel);
	symbols_free(used->modules);
	map_clear(&used->addresses, NULL);
	map_clear(&used->stored, NULL);
	map_clear(&used->functions, NULL);
	bytes_free(&used->names);
}
