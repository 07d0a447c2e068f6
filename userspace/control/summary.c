// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "base/message.h"
#include "base/order.h"
#include "control/compiler.h"
#include "control/header.h"
#include "control/summary.h"
#include "symbols/patterns.h"
#include "trace/facts.h"

#define NAMES_SHOWN	6
#define NOISIEST	3

/* The first few of some names, for a message. */
struct sample {
	struct bytes text;
	size_t count;
};

static void sample_add(struct sample *sample, const char *name)
{
	if (sample->count < NAMES_SHOWN)
		bytes_printf(&sample->text, "%s%s", sample->count ? ", " : "", name);
	else if (sample->count == NAMES_SHOWN)
		bytes_printf(&sample->text, ", ...");
	sample->count++;
}

/* Cuts "name [module]" in two, and returns the module. */
static const char *split_module(char *line)
{
	char *module = strstr(line, " [");

	if (!module)
		return KFT_KERNEL_NAME;
	*module = '\0';
	module += strlen(" [");
	module[strcspn(module, "]")] = '\0';
	return module;
}

static bool has_module_function(const struct census *census)
{
	size_t i;

	for (i = 0; i < census->nr_tallies; i++) {
		if (strchr(census->tallies[i]->name, '['))
			return true;
	}
	return false;
}

static void tell_uncalled(const struct census *census, const struct settings *settings,
			  const char *functions, bool complete)
{
	const char *verb = complete ? "never called" : "not seen";
	const char *root_rules = settings->text[SETTING_ROOTS];
	char *copy = xstrdup(functions), *rest = copy, *line;
	struct sample all = { 0 }, roots = { 0 };
	struct pattern_list patterns = { 0 };
	size_t attached = 0;

	if (*root_rules)
		patterns_add(&patterns, root_rules);
	while ((line = strsep(&rest, "\n"))) {
		const char *module;

		if (!strncmp(line, FUNCTIONS_PENDING, strlen(FUNCTIONS_PENDING)) &&
		    !strstr(line, COMPILED_RULE) && !has_module_function(census))
			complain("'%s' was waiting for its module to load, and gave no call",
				 shown(line + strlen(FUNCTIONS_PENDING)));
		if (!*line || *line == '#')
			continue;
		attached++;
		if (census_calls(census, line))
			continue;
		module = split_module(line);
		sample_add(&all, line);
		if (patterns_match(&patterns, line, module))
			sample_add(&roots, line);
	}
	if (!*functions)
		complain("no function was attached: -n or '!' takes away all that -l names");
	if (roots.count)
		complain("%zu root%s %s: %s", roots.count, plural(roots.count), verb,
			 (char *)roots.text.data);
	if (all.count > roots.count)
		complain("%zu of %zu attached function%s %s%s: %s", all.count, attached,
			 plural(attached), verb, *root_rules ? " inside a root" : "",
			 (char *)all.text.data);
	bytes_free(&all.text);
	bytes_free(&roots.text);
	free(patterns.patterns);
	free(copy);
}

static int by_events(const void *a, const void *b)
{
	const struct tally *x = a, *y = b;

	return descending(x->events, y->events);
}

static void tell_noisiest(const struct recording *recording)
{
	const struct census *census = &recording->census;
	struct tally *tallies = xcalloc(census->nr_tallies, sizeof(*tallies));
	struct bytes text = { 0 };
	size_t i;

	for (i = 0; i < census->nr_tallies; i++)
		tallies[i] = *census->tallies[i];
	qsort(tallies, census->nr_tallies, sizeof(*tallies), by_events);
	for (i = 0; i < census->nr_tallies && i < NOISIEST; i++)
		bytes_printf(&text, MORE "-n %.*s (%llu%% of the recorded events)",
			     (int)strcspn(tallies[i].name, " "), tallies[i].name,
			     100 * tallies[i].events / recording->events);
	if (text.size)
		complain("to leave out the noisiest functions:%s", (char *)text.data);
	bytes_free(&text);
	free(tallies);
}

static void tell_losses(const struct recording *recording, const struct settings *settings,
			const char *stats)
{
	static const struct {
		const char *key, *what;
	} losses[] = {
		{ "lost_shed", "events lost (shed to keep interrupts on time); trace less of them" },
		{ "lost_nested", "events lost (interrupts nested inside the tracer)" },
		{ "lost_missed", "events lost (passed over by the kernel's return hook); try --max-graph-depth, or fewer functions" },
		{ "lost_scope", "events lost (too many tasks in traced calls); try -F, -P or --comm" },
		{ "overwritten", "events overwritten by newer ones; a larger -b keeps more" },
		{ "stacks_shed", "stacks left out to keep interrupts on time" },
		{ "returns_missed", "returns missed; those calls have no duration" },
	};
	u64 kb = strtoull(settings->text[SETTING_BUFFER_SIZE_KB], NULL, 10);
	u64 full = stats_number(stats, "lost_full");
	size_t i;

	if (full)
		complain("%llu event%s lost (ring full); try -b %llu", full, plural(full),
			 kb < 4096 ? 16384 : 4 * kb);
	for (i = 0; i < ARRAY_SIZE(losses); i++) {
		if (stats_number(stats, losses[i].key))
			complain("%llu %s", stats_number(stats, losses[i].key), losses[i].what);
	}
	if (stats_number(stats, "lost"))
		tell_noisiest(recording);
}

void summary_print(const struct recording *recording, const struct settings *settings,
		   const char *functions, const char *stats, bool left_self_out)
{
	u64 lost = stats_number(stats, "lost");

	complain("wrote %llu event%s to %s (%llu KiB), %llu lost", recording->events,
		 plural(recording->events), shown(recording->output->path),
		 (recording->size + 1023) / 1024, lost);
	tell_uncalled(&recording->census, settings, functions, !lost);
	if (left_self_out)
		complain("tasks named kftrace, and their interrupts, were left out: they would trace themselves");
	else if (!recording->events && *settings->text[SETTING_TASKS])
		complain("only some tasks were traced, and a driver often works in kernel threads" MORE
			 "try without -F, -P and --comm");
	tell_losses(recording, settings, stats);
}
