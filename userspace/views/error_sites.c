// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "views/error_print.h"

/* Beyond this many sites of a chain, new ones are told apart by their last call alone. */
#define SITES_MAX	64

static void add_log_line(struct site *site, struct log_line line)
{
	for (size_t i = 0; i < site->nr_log_lines; i++) {
		struct log_line *known = &site->log[i];

		if (known->func == line.func && known->text.size == line.text.size &&
		    !memcmp(known->text.data, line.text.data, line.text.size)) {
			known->count += line.count;
			return;
		}
	}
	if (site->nr_log_lines == SITE_LOG_MAX) {
		site->log_omitted += line.count;
		return;
	}
	site->log[site->nr_log_lines] = (struct log_line){ .func = line.func, .count = line.count };
	bytes_reserve(&site->log[site->nr_log_lines].text, line.text.size + 1);
	bytes_add(&site->log[site->nr_log_lines++].text, line.text.data, line.text.size);
}

/* Adds the lines of @link after those of its causes, which is the order of their printing. */
static void add_log(struct site *site, const struct error_link *chain)
{
	const struct error_link **links __free(free) = NULL;
	size_t count = 0;

	for (const struct error_link *link = chain; link; link = link->cause) {
		if (link->log.count && (!link->is_converter || link == chain))
			array_add(links, count, link);
	}
	while (count--) {
		const struct error_link *link = links[count];
		bool is_origin = !link->cause || link->cause->is_converter;

		site->log_omitted += link->log.omitted;
		for (size_t i = 0; i < link->log.count; i++)
			add_log_line(site, (struct log_line){
				link->log.lines[i], is_origin ? 0 : link->entry.event.func, 1
			});
	}
}

/* Returns the last @count calls of @trail, with the oldest first and nothing after the last. */
static struct trail last_calls(const struct trail *trail, u64 count)
{
	struct trail last = { 0 };

	count = MIN(count, trail->count);
	/* The count shows whether earlier calls are left out. */
	last.count = count < trail->count ? 2 * TRAIL_CALLS : count;
	for (u64 i = 0; i < count; i++)
		last.calls[(last.count - 1 - i) % TRAIL_CALLS] = *trail_call(trail, i);
	return last;
}

/* Results other than 0, 1 and the error, such as pointers, would make a site of every failure. */
static u64 key_of(const struct failure *failure, enum site_kind kind)
{
	u64 key = failure->func * 31 + failure->trail.count * 8 + kind * 2 + failure->has_gap;

	for (size_t i = 0; i < TRAIL_CALLS; i++) {
		const struct trail_call *call = &failure->trail.calls[i];
		const u64 words[] = {
			call->func, call->return_address, MIN(call->result, 2),
			is_error_of(failure, call->result),
		};

		for (size_t j = 0; j < ARRAY_SIZE(words); j++)
			key = (key ^ key >> 32 ^ words[j]) * 0x9e3779b97f4a7c15ULL;
	}
	return key;
}

static struct failure failure_of(const struct chain *chain, const struct error_link *link)
{
	const struct kft_event *converter = chain->converter.entry;
	struct failure failure = { 0 };

	if (converter) {
		failure.ns = converter->ns;
		trail_add(&failure.trail, converter, &failure.error);
	} else if (link) {
		failure = (struct failure){
			link->entry.event.func, link->entry.event.ns, link->result,
			last_calls(&link->trail, TRAIL_CALLS), link->has_gap,
			link->entry.event.depth,
		};
	}
	return failure;
}

void sites_add(struct sites *sites, const struct chain *chain, const struct finding *finding)
{
	const struct error_link *link = finding_last_link(finding);
	enum site_kind kind = chain->converter.entry ? SITE_OF_CONVERTER :
			      link ? SITE_OF_RETURN : SITE_UNKNOWN;
	struct failure failure = failure_of(chain, link);
	struct site *site = map_get(&sites->by_calls, key_of(&failure, kind));

	if (!site && sites->count >= SITES_MAX) {
		failure.trail = last_calls(&failure.trail, 1);
		site = map_get(&sites->by_calls, key_of(&failure, kind));
	}
	if (!site) {
		site = xcalloc(1, sizeof(*site));
		site->kind = kind;
		site->failure = failure;
		site->order = sites->count;
		array_add(sites->all, sites->count, site);
		map_put(&sites->by_calls, key_of(&failure, kind), site);
	}
	site->count++;
	site->failure.depth = MAX(site->failure.depth, failure.depth);
	for (size_t i = 0; i < TRAIL_CALLS; i++) {
		struct trail_call *call = &site->failure.trail.calls[i];

		if (call->result != failure.trail.calls[i].result ||
		    !failure.trail.calls[i].result_size)
			call->result_size = 0;
	}
	add_log(site, finding->chain);
}

static void free_site(struct site *site)
{
	for (size_t i = 0; i < site->nr_log_lines; i++)
		bytes_free(&site->log[i].text);
	bytes_free(&site->text);
	free(site);
}

void sites_free(struct sites *sites)
{
	array_free(sites->all, sites->count, free_site);
	map_clear(&sites->by_calls, NULL);
}

static int by_text_and_order(const void *left, const void *right)
{
	const struct site *a = *(struct site *const *)left, *b = *(struct site *const *)right;

	return strcmp((char *)a->text.data, (char *)b->text.data) ?: ascending(a->order, b->order);
}

static int by_count(const void *left, const void *right)
{
	const struct site *a = *(struct site *const *)left, *b = *(struct site *const *)right;

	return descending(a->count, b->count) ?: ascending(a->order, b->order);
}

/* Joins the sites that would be printed alike. */
static void merge_sites(struct sites *sites)
{
	size_t kept = 1;

	array_sort(sites->all, sites->count, by_text_and_order);
	for (size_t i = 1; i < sites->count; i++) {
		struct site *site = sites->all[i], *last = sites->all[kept - 1];

		if (strcmp((char *)site->text.data, (char *)last->text.data)) {
			sites->all[kept++] = site;
			continue;
		}
		last->count += site->count;
		last->log_omitted += site->log_omitted;
		for (size_t j = 0; j < site->nr_log_lines; j++)
			add_log_line(last, site->log[j]);
		free_site(site);
	}
	sites->count = kept;
	array_sort(sites->all, sites->count, by_count);
}

void sites_print(struct site_printer *printer, struct sites *sites, struct json *json)
{
	const struct site *first;

	for (size_t i = 0; i < sites->count; i++)
		site_render(printer, sites->all[i], json);
	merge_sites(sites);
	first = sites->all[0];
	if (sites->count == 1 && !first->text.size && !first->nr_log_lines)
		return;
	if (json)
		json_array(json, "sites");
	for (size_t i = 0; i < sites->count; i++) {
		if (json)
			site_print_json(printer, sites->all[i], json);
		else
			site_print(printer, sites->all[i], sites->count > 1);
	}
	if (json)
		json_end_array(json);
}
