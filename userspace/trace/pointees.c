// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "trace/pointees.h"

/* On arm64, stacks and other memory lie between the images, so addresses keep coming. */
#define ASKED_MAX	(1U << 17)

static void cover(struct pointees *pointees, u64 start, u64 end)
{
	if (pointees->size) {
		end = MAX(end, pointees->start + pointees->size);
		start = MIN(start, pointees->start);
	}
	pointees->start = start;
	pointees->size = end - start;
}

bool pointees_add(struct pointees *pointees, char *text)
{
	size_t bad_line;

	if (!pointees->symbols)
		pointees->symbols = symbols_new();
	bad_line = symbols_extend(pointees->symbols, text);
	for (size_t i = 0; i < pointees->symbols->nr_images; i++) {
		const struct image *image = pointees->symbols->images[i];
		const struct symbol *last;

		if (!image->nr_symbols)
			continue;
		last = &image->symbols[image->nr_symbols - 1];
		cover(pointees, image->symbols->address, last->address + last->size);
	}
	return !bad_line;
}

static const struct image *image_of(const struct symbols *symbols, u64 id)
{
	for (size_t i = 0; symbols && i < symbols->nr_images; i++) {
		if (symbols->images[i]->id == id)
			return symbols->images[i];
	}
	return NULL;
}

void pointees_adopt_times(struct pointees *pointees, const struct symbols *symbols)
{
	for (size_t i = 0; pointees->symbols && i < pointees->symbols->nr_images; i++) {
		struct image *image = pointees->symbols->images[i];
		const struct image *listed = image_of(symbols, image->id);

		if (listed) {
			image->init_freed_ns = MIN(image->init_freed_ns, listed->init_freed_ns);
			image->unloaded_ns = MIN(image->unloaded_ns, listed->unloaded_ns);
		} else if (image->id) {
			/* Its list was damaged, so nothing says how long it stayed. */
			image->unloaded_ns = image->loaded_ns;
		}
	}
}

void pointees_add_range(struct pointees *pointees, struct image_range range)
{
	array_add(pointees->ranges, pointees->nr_ranges, range);
	cover(pointees, range.start, range.end);
}

void pointees_forget_ranges(struct pointees *pointees)
{
	free(pointees->ranges);
	pointees->ranges = NULL;
	pointees->nr_ranges = 0;
	map_clear(&pointees->asked, NULL);
}

bool pointees_need_question(struct pointees *pointees, u64 address)
{
	if (map_get(&pointees->asked, address))
		return false;
	if (pointees->asked.count == ASKED_MAX)
		map_clear(&pointees->asked, NULL);
	map_put(&pointees->asked, address, pointees);

	/* Every image that was ever at the address counts, so that the time does not matter. */
	for (size_t i = 0; i < pointees->nr_ranges; i++) {
		const struct image_range *range = &pointees->ranges[i];
		const struct image *image;

		if (address < range->start || address >= range->end)
			continue;
		image = image_of(pointees->symbols, range->image);
		if (!image || !image_search(image, address))
			return true;
	}
	return false;
}

const struct symbol *pointees_find(const struct pointees *pointees, u64 address, u64 ns)
{
	struct symbol_answer answer;

	if (!pointees->symbols)
		return NULL;
	symbols_search(pointees->symbols, address, ns, &answer);
	return answer.symbol;
}

void pointees_free(struct pointees *pointees)
{
	pointees_forget_ranges(pointees);
	symbols_free(pointees->symbols);
}
