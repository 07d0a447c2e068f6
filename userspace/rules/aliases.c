// SPDX-License-Identifier: GPL-2.0
/* Reading /proc/kallsyms takes long, so it is done only for a pattern that is likely to need it. */
#include "base/bytes.h"
#include "base/message.h"
#include "control/traceable.h"
#include "debuginfo/func_names.h"
#include "rules/aliases.h"
#include "rules/capture_patterns.h"
#include "rules/link.h"
#include "rules/triggers.h"
#include "symbols/kallsyms.h"

static const enum setting lists[] = { SETTING_FILTER, SETTING_ROOTS, SETTING_NOTRACE };

struct resolver {
	struct typedb *typedb;
	struct traceables known;	/* what the patterns without a glob match already */
	struct func_names running;
	struct func_names *unloaded;	/* one for each module's file */
	struct strings modules;		/* those that have been tried for @unloaded */
	size_t nr_unloaded;
};

/* The first names of the functions that one pattern matches only by another name. */
struct targets {
	const struct func_name **all;
	size_t count;
	bool direct;		/* it also matches a first name */
};

static void pattern_of(struct kft_pattern *pattern, const struct func_name *function)
{
	snprintf(pattern->name, sizeof(pattern->name), "%s", function->name);
	snprintf(pattern->module, sizeof(pattern->module), "%s", function->image);
}

static void collect(struct targets *targets, const struct func_names *names,
		    const struct kft_pattern *pattern)
{
	const struct func_name *last = NULL;

	for (const struct func_name *at = names->all; at && at < names->all + names->count; at++) {
		if (at->first == last || !pattern_matches(pattern, at->name, at->image))
			continue;
		last = at->first;
		/* A first name that other functions have too would select those as well. */
		if (at != last && func_names_is_unique(names, last))
			array_add(targets->all, targets->count, last);
		else
			targets->direct = true;
	}
}

static bool needs_kallsyms(const struct resolver *resolver, const struct kft_pattern *pattern)
{
	if (*pattern->module && !kft_is_glob(pattern->module) && !image_is_loaded(pattern->module))
		return false;
	/* Globs would miss the wrappers of system calls with no arguments, which are aliases. */
	if (kft_is_glob(pattern->name))
		return strstr(pattern->name, "64_sys_");
	for (size_t i = 0; i < resolver->known.count; i++) {
		if (traceable_matches(&resolver->known.functions[i], pattern))
			return false;
	}
	return true;
}

/* A glob passes over what cannot be traced, but the module would refuse it by name. */
static void keep_traceable(struct targets *targets)
{
	size_t kept = 0;

	for (size_t i = 0; i < targets->count; i++) {
		struct traceables found __cleanup(traceables_free) = { 0 };
		struct kft_pattern pattern = { 0 };

		pattern_of(&pattern, targets->all[i]);
		if (!traceables_read_matching(&found, &(struct pattern_list){ &pattern, 1 }) &&
		    found.count)
			targets->all[kept++] = targets->all[i];
	}
	targets->count = kept;
}

/* The caller frees the result's array. */
static struct targets find_targets(struct resolver *resolver, const struct kft_pattern *pattern)
{
	struct targets targets = { 0 };

	/* This one matches every first name anyway. */
	if (!strcmp(pattern->name, "*"))
		return targets;
	for (size_t i = 0; i < resolver->nr_unloaded; i++)
		collect(&targets, &resolver->unloaded[i], pattern);
	if (!targets.count && !targets.direct && needs_kallsyms(resolver, pattern)) {
		func_names_of_running(&resolver->running);
		collect(&targets, &resolver->running, pattern);
		if (kft_is_glob(pattern->name))
			keep_traceable(&targets);
	}
	for (size_t i = 0; i < targets.count && !kft_is_glob(pattern->name); i++)
		complain_once("%s is another name of %s, which is what the trace shows",
			      pattern->name, shown(targets.all[i]->name));
	return targets;
}

static void rewrite_line(struct resolver *resolver, struct bytes *out, const char *line)
{
	const char *at = line, *copied = line;
	struct kft_parse_error error;
	struct kft_pattern pattern;

	for (; kft_pattern_next(&at, &pattern, &error) > 0; copied = at) {
		struct targets targets = find_targets(resolver, &pattern);

		if (targets.direct || !targets.count)
			bytes_add(out, copied, at - copied);
		for (size_t i = 0; i < targets.count; i++) {
			bytes_printf(out, "\n%s%s:mod:%s", pattern.remove ? "!" : "",
				     targets.all[i]->name, targets.all[i]->image);
			if (pattern.spec)
				bytes_printf(out, " {%.*s}", (int)pattern.spec_size, pattern.spec);
		}
		free(targets.all);
	}
	bytes_printf(out, "%s\n", copied);
}

/* Returns the one function that a name stands for as an alias, or NULL. */
static const struct func_name *only_target(struct resolver *resolver,
					   const struct kft_pattern *pattern)
{
	const struct func_name *only;
	struct targets targets;

	if (kft_is_glob(pattern->name))
		return NULL;
	targets = find_targets(resolver, pattern);
	only = targets.count == 1 && !targets.direct ? targets.all[0] : NULL;
	free(targets.all);
	return only;
}

static void rewrite_trigger(struct resolver *resolver, struct bytes *out, const char *line)
{
	const struct func_name *target;
	struct kft_pattern pattern;
	const char *name;

	target = trigger_pattern(line, &pattern) ? only_target(resolver, &pattern) : NULL;
	if (!target) {
		bytes_printf(out, "%s\n", line);
		return;
	}
	name = strchr(line, ':') + 1;
	bytes_printf(out, "%.*s%s:mod:%s%s\n", (int)(name - line), line, target->name,
		     target->image, name + strcspn(name, " \t>"));
}

static void rewrite(struct resolver *resolver, struct settings *wanted, enum setting which,
		    void (*each)(struct resolver *resolver, struct bytes *out, const char *line))
{
	char *copy __free(free) = xstrdup(wanted->text[which] ?: ""), *rest = copy;
	struct bytes out = { 0 };

	while (rest && *rest)
		each(resolver, &out, strsep(&rest, "\n"));
	if (out.size)
		settings_set(wanted, which, (const char *)out.data);
	bytes_free(&out);
}

static void rewrite_spec(struct resolver *resolver, struct arg_spec *spec)
{
	const struct func_name *target = only_target(resolver, &spec->pattern);

	if (!target)
		return;
	pattern_of(&spec->pattern, target);
	free(spec->function);
	spec->function = xasprintf("%s:mod:%s", target->name, target->image);
}

static void rewrite_link(struct resolver *resolver, struct link *link)
{
	for (int side = LEFT; link->origin == LINK_OPTION && side < link_sides(link); side++)
		rewrite_spec(resolver, &link->pair.ends[side]);
}

static void add_unloaded(struct resolver *resolver, const char *module)
{
	struct func_names names = { 0 };
	struct binary *binary;

	if (!resolver->typedb || !*module || kft_is_glob(module) || image_is_loaded(module) ||
	    match_string(resolver->modules.all, resolver->modules.count, module) >= 0)
		return;
	array_add(resolver->modules.all, resolver->modules.count, xstrdup(module));
	binary = typedb_binary(resolver->typedb, module, NULL);
	if (!binary)
		return;
	func_names_of_binary(&names, binary);
	array_add(resolver->unloaded, resolver->nr_unloaded, names);
}

void aliases_resolve(struct settings *wanted, const struct arg_specs *specs, struct typedb *typedb)
{
	struct pattern_list all __cleanup(patterns_free) = { 0 };
	struct pattern_list plain __cleanup(patterns_free) = { 0 };
	struct resolver resolver = { .typedb = typedb };

	if (!traceables_can_be_asked())
		return;
	capture_patterns(&all, wanted, specs, PATTERNS_ALL);
	for (size_t i = 0; i < specs->paths.count; i++) {
		char *module __free(free) = module_of_path(specs->paths.all[i]);

		add_unloaded(&resolver, module ?: "");
	}
	for (size_t i = 0; i < all.count; i++) {
		add_unloaded(&resolver, all.patterns[i].module);
		all.patterns[i].remove = false;
		if (!kft_is_glob(all.patterns[i].name))
			patterns_append(&plain, all.patterns[i]);
	}
	if (!plain.count || !traceables_read_matching(&resolver.known, &plain)) {
		for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
			rewrite(&resolver, wanted, lists[i], rewrite_line);
		rewrite(&resolver, wanted, SETTING_TRIGGERS, rewrite_trigger);
		for (size_t i = 0; i < specs->count; i++)
			rewrite_spec(&resolver, &specs->list[i]);
		for (size_t i = 0; i < specs->nr_links; i++)
			rewrite_link(&resolver, specs->links[i]);
	}
	while (resolver.nr_unloaded)
		func_names_free(&resolver.unloaded[--resolver.nr_unloaded]);
	free(resolver.unloaded);
	array_free((char **)resolver.modules.all, resolver.modules.count, free);
	func_names_free(&resolver.running);
	traceables_free(&resolver.known);
}
