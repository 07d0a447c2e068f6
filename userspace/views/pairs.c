// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "calls/coverage.h"
#include "rules/pair.h"
#include "views/pairs.h"

#define OPTION	"--pair"

int pairs_add_option(struct pairs *pairs, const char *text)
{
	struct pair pair __cleanup(pair_free) = { .of_recording = true };

	if (pair_parse(&pair, OPTION, text))
		return -1;
	for (int side = LEFT; side < NR_SIDES; side++) {
		enum pair_role role = side == LEFT ? PAIR_TAKE : PAIR_RELEASE;
		const struct arg_spec *spec = &pair.ends[side];
		const char *condition = pair.conditions[side];
		struct pair_end end = { 0 };

		end.value = recorded_expr_new(OPTION, &spec->pattern, spec->function, spec->text);
		if (condition)
			end.condition = recorded_condition_new(OPTION, &spec->pattern,
							       spec->function, condition);
		array_add(pairs->ends[role], pairs->nr_ends[role], end);
	}
	return 0;
}

static bool has_symbol(const struct pair_end *end, const struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->nr_images; i++) {
		for (size_t j = 0; j < symbols->images[i]->nr_symbols; j++) {
			if (recorded_expr_matches(end->value, &symbols->images[i]->symbols[j]))
				return true;
		}
	}
	return false;
}

static bool is_attached(const struct pair_end *end, const struct coverage *coverage)
{
	for (size_t i = 0; i < coverage->nr_attached; i++) {
		char *name __free(free) = xstrdup(coverage->attached[i]);
		char *rest = name + strcspn(name, " "), *module = rest + strspn(rest, " [");
		struct image image = { .name = *module ? module : "vmlinux" };
		struct symbol symbol = { .name = name, .image = &image };

		module[strcspn(module, "]")] = '\0';
		*rest = '\0';
		if (recorded_expr_matches(end->value, &symbol))
			return true;
	}
	return false;
}

/*
 * A recording has no symbol of a function that was never called, as the release is in the worst of
 * leaks. One that was not traced must not pass for that.
 */
static int check_end(const struct pair_end *end, enum pair_role role, struct source *source)
{
	struct coverage coverage __cleanup(coverage_free) = { 0 };
	const char *function = recorded_expr_function(end->value);
	bool attached, list_is_whole;

	coverage_read(&coverage, &source->header);
	attached = is_attached(end, &coverage);
	list_is_whole = !coverage.pending.count && !metadata_get(&source->header, "functions_unlisted");
	if (!has_symbol(end, source->symbols) &&
	    (attached || (!list_is_whole && role == PAIR_RELEASE))) {
		complain("the recording has no call of '%s'%s", shown(function),
			 attached ? ", although it was traced" : "; check its name, and that it was traced");
		return 0;
	}
	if (recorded_expr_check(end->value, source) ||
	    (end->condition && recorded_expr_check(end->condition, source)))
		return -1;
	if (!attached && list_is_whole && coverage.nr_attached)
		complain("'%s' was not among the traced functions; add it with -l", shown(function));
	return 0;
}

static int finish_end(const struct pair_end *end, enum pair_role role, struct source *source)
{
	return recorded_expr_finish(end->value) ?:
	       end->condition ? recorded_expr_finish(end->condition) : 0;
}

static int visit_ends(const struct pairs *pairs, struct source *source, typeof(check_end) *visit)
{
	for (int role = 0; role < PAIR_ROLES; role++) {
		for (size_t i = 0; i < pairs->nr_ends[role]; i++) {
			if (visit(&pairs->ends[role][i], role, source))
				return -1;
		}
	}
	return 0;
}

u64 pair_site_time(struct pair_site *site, enum profile_column column)
{
	struct histogram *times = &site->times;

	if (!times->count)
		return NO_TIME;
	if (column == PROFILE_P50 || column == PROFILE_P99)
		return histogram_percentile(times, column == PROFILE_P50 ? 50 : 99);
	return column == PROFILE_TOTAL ? times->sum :
	       column == PROFILE_MEAN ? times->sum / times->count : times->max;
}

u64 pair_site_wait(const struct pairs *pairs, const struct pair_site *site)
{
	bool known = site->times.count && pairs->calls.ahead.source->info.graph;

	return known ? site->wait_ns / site->times.count : NO_TIME;
}

bool has_untraced_caller(struct source *source, const struct kft_event *entry,
			 const struct traced_caller *caller)
{
	const struct symbol *real = source_caller(source, entry), *traced;

	if (!caller)
		return true;
	traced = source_func(source, &caller->entry.event);
	/* A tail call has the return address of the call that jumped to it. */
	return !(entry->call & KFT_CALL_TAIL) &&
	       !(real && traced && !strcmp(real->name, traced->name));
}

/* The sites that take come first, and among them those with the most leftovers. */
static int by_interest(const void *a, const void *b)
{
	const struct pair_site *one = *(struct pair_site *const *)a;
	const struct pair_site *other = *(struct pair_site *const *)b;

	return ascending(one->role, other->role) ?: descending(one->unmatched, other->unmatched) ?:
	       descending(one->times.sum, other->times.sum) ?:
	       ascending(one->caller, other->caller) ?: ascending(one->func, other->func);
}

/* Returns which calls the recording leaves out although their functions were traced, or NULL. */
static const char *unrecorded_calls(const struct source *source)
{
	struct coverage coverage __cleanup(coverage_free) = { 0 };

	coverage_read(&coverage, &source->header);
	return coverage_is_rooted(&coverage) ? "outside the roots" :
	       coverage.conditional.count ? "that failed a condition" :
	       coverage.max_depth ? "below the depth limit" :
	       coverage.some_tasks ? "of some tasks" : NULL;
}

static void warn(const struct pairs *pairs, const struct source *source)
{
	const char *unrecorded = unrecorded_calls(source);

	if (pairs->unreturned)
		complain("calls left out, since their value needs a return that was not recorded: %llu",
			 pairs->unreturned);
	if (pairs->unreadable)
		complain("calls left out, since their value is unknown: %llu", pairs->unreadable);
	if (pairs->raw_zeros)
		complain("calls counted as failed, since a 0 without a type is read as NULL: %llu" MORE
			 "if the value is a number, cast it on both sides, as in (int)arg1",
			 pairs->raw_zeros);
	if (unrecorded && (pairs->all.unmatched || pairs->strays))
		complain("calls %s were not recorded, and the other half of a pair may be one of them",
			 unrecorded);
	losses_warn(&pairs->calls.losses, NULL);
}

/* A recording can have far more releases without a take than memory should hold. */
static void write_stray(struct pairs *pairs, const struct hold *release)
{
	pairs_write_unmatched(pairs, PAIR_RELEASE, release, pairs->context);
}

int view_pairs(struct pairs *pairs, struct source *source, struct profile_options *options,
	       struct writer *out)
{
	struct pair_site **sites __free(free) = NULL;

	if (visit_ends(pairs, source, check_end))
		return -1;
	pairs->on_stray = options->json ? write_stray : NULL;
	pairs->context = out;
	selection_check(&options->selection, source);
	pairs_read(pairs, source, &options->selection);
	selection_finish(&options->selection);
	if (visit_ends(pairs, source, finish_end))
		return -1;
	if (pairs->unreturned && !source->info.graph)
		return complain(OPTION " needs what a call returned, and the recording has no returns"
				MORE "record with --graph");
	sites = xcalloc(pairs->sites.count + 1, sizeof(*sites));
	for (size_t i = 0; i < pairs->sites.count; i++)
		sites[i] = pairs->sites.items[i].value;
	array_sort(sites, pairs->sites.count, by_interest);
	(options->json ? pairs_write_json : pairs_write_text)(pairs, sites, out);
	writer_flush(out);
	warn(pairs, source);
	return 0;
}
