// SPDX-License-Identifier: GPL-2.0
/* Finds the function that a user names, and prints the histogram of "profile --hist". */
#include "base/memory.h"
#include "base/message.h"
#include "base/suggestions.h"
#include "views/profile.h"

#define BAR_WIDTH	40

/* Returns whether @name is the label of @func, its name, or the name that it is a clone of. */
static bool is_named(const struct func *func, const char *name)
{
	return !strcmp(func->label, name) || kft_name_matches(name, func->name);
}

static bool is_timed_match(const struct func *func, const char *name)
{
	return func->durations.count && is_named(func, name);
}

/* "f.part.0" is only a piece of "f", which some calls skip, so the name "f" does not mean it. */
static bool is_meant(const struct func *func, const char *name)
{
	return !strstr(func->name, ".part.") || strstr(name, ".part") || kft_is_glob(name);
}

/* Says why @name means no function with durations, and returns -1. */
static int no_durations(const struct paths *paths, const char *name)
{
	struct suggestions nearest = { .wanted = name };
	bool known = false;
	size_t i;

	for (i = 0; i < paths->funcs.count; i++) {
		const struct func *func = paths->funcs.all[i];

		suggestions_offer(&nearest, func->label);
		if (!is_named(func, name))
			continue;
		if (func->open_calls)
			return complain("no call of '%s' has a duration, and %llu %s still open" MORE
					"try: kftrace report --open", func->label, func->open_calls,
					func->open_calls == 1 ? "is" : "are");
		if (func->calls)
			return complain("no call of '%s' has a recorded return, and so none a duration"
					MORE "try: kftrace record --graph -l %s", func->label, func->name);
		known = true;
	}
	if (known)
		return complain("no call of '%s' counts: it is only a caller here, or is not selected"
				MORE "to see what counts, try: kftrace profile", shown(name));
	return complain("the recording has no call of '%s'" MORE "%s%s%s%s", shown(name),
			nearest.count ? "the nearest: " :
					"to see what it has, try: kftrace profile",
			nearest.names[0] ?: "", nearest.count > 1 ? ", " : "",
			nearest.names[1] ?: "");
}

struct func *profile_timed_func(const struct paths *paths, const char *name)
{
	struct func *exact = NULL, *last = NULL;
	struct bytes others __cleanup(bytes_free) = { 0 };
	size_t count = 0, i;

	for (i = 0; i < paths->funcs.count; i++) {
		if (!is_timed_match(paths->funcs.all[i], name))
			continue;
		last = paths->funcs.all[i];
		if (!strcmp(last->label, name))
			exact = last;
		else
			bytes_printf(&others, "%s'%s'", others.size ? ", " : "", last->label);
		count++;
	}
	if (!count)
		no_durations(paths, name);
	else if (count == 1 && !is_meant(last, name))
		complain("of '%s', the recording has only a piece that some of its calls run" MORE
			 "to see that piece, name it: %s", shown(name), last->label);
	else if (count > 1 && exact)
		complain("this is '%s' alone; there is also %s", exact->label, (char *)others.data);
	else if (count > 1)
		complain("'%s' means %zu functions" MORE "name one of: %s", shown(name), count,
			 (char *)others.data);
	return count == 1 && is_meant(last, name) ? last : exact;
}

static u64 octave_start(unsigned int bit)
{
	return bit > 63 ? NO_TIME : 1ULL << bit & ~1ULL;
}

static void write_json(struct writer *out, const struct profile_row *row, unsigned int columns)
{
	const struct histogram *durations = &row->sums->durations;
	struct json json = { .out = out };
	unsigned int bit;

	json_open_row(&json, row);
	json_profile_row(&json, row, columns);
	json_array(&json, "buckets");
	for (bit = octave_of(durations->min); durations->count && bit <= octave_of(durations->max);
	     bit++) {
		json_object(&json, NULL);
		json_u64(&json, "from_ns", octave_start(bit));
		json_time(&json, "below_ns", octave_start(bit + 1));
		json_u64(&json, "calls", histogram_octave(durations, bit));
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_line(&json);
}

static void write_text(struct writer *out, const struct profile_row *row)
{
	const struct call_sums *sums = row->sums;
	const struct histogram *durations = &sums->durations;
	unsigned int first = octave_of(durations->min), last = octave_of(durations->max), bit, i;
	char from[NUMBER_MAX], below[NUMBER_MAX], share[NUMBER_MAX], bar[BAR_WIDTH];
	u64 most = 1;

	put_string(out, "# ");
	put_row_name(out, row);
	writer_printf(out, ": %llu call%s", sums->calls, plural(sums->calls));
	if (durations->count < sums->calls)
		writer_printf(out, ", of which %llu returned", durations->count);
	if (sums->open_calls)
		writer_printf(out, "; %s in %llu still open", duration_text(sums->open_ns, from),
			      sums->open_calls);
	put_char(out, '\n');
	if (!durations->count)
		return;
	writer_printf(out, "# min %s", duration_text(durations->min, from));
	for (i = PROFILE_MEAN; i <= PROFILE_MAX; i++)
		writer_printf(out, ", %s %s", column_names[i], duration_text(row->of[i], from));
	writer_printf(out, "\n#%9s %10s %9s %6s\n", "FROM", "BELOW", "CALLS", "SHARE");
	for (bit = first; bit <= last; bit++) {
		if (histogram_octave(durations, bit) > most)
			most = histogram_octave(durations, bit);
	}
	memset(bar, '#', sizeof(bar));
	for (bit = first; bit <= last; bit++) {
		u64 count = histogram_octave(durations, bit);

		/* The bar is rounded up, so that a lone outlier shows. */
		writer_printf(out, "%10s %10s %9llu %6s  |%.*s\n", duration_text(octave_start(bit), from),
			      duration_text(octave_start(bit + 1), below), count,
			      share_text(count, durations->count, share),
			      (int)((count * BAR_WIDTH + most - 1) / most), bar);
	}
}

int view_histogram(const struct paths *paths, const char *name,
		   const struct profile_options *options, struct writer *out)
{
	size_t count = 0, matches = 0;

	for (size_t i = 0; i < paths->funcs.count; i++) {
		struct func *func = paths->funcs.all[i];
		struct group **groups __free(free) = NULL;

		if (!is_timed_match(func, name))
			continue;
		matches++;
		if (!profile_shows(paths, func))
			continue;
		/* Without groups, the array's final NULL stands for the whole function. */
		groups = groups_sorted(func);
		for (size_t j = 0; j < MAX(func->groups.count, 1); j++) {
			struct profile_row row = profile_group_row(func, groups[j]);

			if (count++ && !options->json)
				put_char(out, '\n');
			if (options->json)
				write_json(out, &row, profile_columns(paths));
			else
				write_text(out, &row);
		}
	}
	if (matches && !count)
		return complain("--by and --hist '%s' name different functions" MORE
				"with --hist, --by needs only the expression", shown(name));
	return count ? 0 : no_durations(paths, name);
}
