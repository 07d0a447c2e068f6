// SPDX-License-Identifier: GPL-2.0
/* Works out from tracefs, kallsyms and DWARF why a function can or cannot be traced. */
#include <sys/stat.h>

#include "base/bytes.h"
#include "base/message.h"
#include "base/suggestions.h"
#include "debuginfo/instances.h"
#include "diagnose/installed.h"
#include "diagnose/why.h"

#define MAX_SHOWN	5
#define TRACE_A_CALLER	"trace a function that calls it, or one that it calls with --stack"

struct query {
	struct why_context *context;
	const struct kft_pattern *pattern;
	struct answers *answers;
	bool lacks_dwarf;	/* in some image that was searched */
};

/* What DWARF says of the function in one image. */
struct dwarf_findings {
	const char *name;
	struct strings inlined_into;
	bool has_own_code;
	enum instance_mcount mcount;
};

static void names_add(struct strings *names, const char *name)
{
	if (match_string(names->all, names->count, name) < 0)
		array_add(names->all, names->count, name);
}

/* Returns the names as "a, b and c", for the caller to free. */
static char *names_text(const struct strings *names, const char *last_joint)
{
	struct bytes text = { 0 };
	size_t i;

	for (i = 0; i < names->count && i < MAX_SHOWN; i++)
		bytes_printf(&text, "%s%s", !i ? "" : i + 1 < names->count ? ", " : last_joint,
			     names->all[i]);
	if (i < names->count)
		bytes_printf(&text, " and %zu more", names->count - i);
	return (char *)text.data ?: xstrdup("");
}

static bool is_kernel(const char *image)
{
	return !strcmp(image, KFT_KERNEL_NAME);
}

/* Takes over @detail and @advice. */
static void add_answer(struct query *query, const char *kind, const char *image,
		       const struct strings *names, char *detail, char *advice)
{
	struct answers *all = query->answers;
	struct answer answer = {
		.kind = kind,
		.module = image && !is_kernel(image) ? xstrdup(image) : NULL,
		.detail = printable(detail),
		.advice = printable(advice),
		.nr_names = names ? names->count : 0,
	};
	size_t i;

	answer.names = xcalloc(answer.nr_names, sizeof(*answer.names));
	for (i = 0; i < answer.nr_names; i++)
		answer.names[i] = xstrdup(names->all[i]);
	array_add(all->answers, all->count, answer);
}

static char *try_command(const struct query *query, const char *before, const char *name,
			 const char *image)
{
	const char *quote = kft_is_glob(name) || kft_is_glob(image) ? "'" : "";

	return xasprintf("try: %skftrace %s -l %s%s%s%s%s", before, query->context->verb, quote,
			 name, *image ? ":mod:" : "", image, quote);
}

/* Counts the functions of @image that @name matches, and adds them to @symbols if that is given. */
static size_t collect(const struct traceables *all, const char *name, const char *image,
		      struct strings *symbols)
{
	size_t i, count = 0;

	for (i = 0; i < all->count; i++) {
		const struct traceable *function = &all->functions[i];

		if (!kft_name_matches(name, function->name) || strcmp(image, image_of(function)))
			continue;
		count++;
		if (symbols)
			names_add(symbols, function->name);
	}
	return count;
}

static void note_instance(struct instance *instance, void *context)
{
	struct dwarf_findings *dwarf = context;

	if (strcmp(instance->name, dwarf->name))
		return;
	if (!instance->inlined_into) {
		dwarf->has_own_code = true;
		dwarf->mcount = instance_mcount(instance);
	} else if (strcmp(instance->inlined_into, instance->name)) {
		names_add(&dwarf->inlined_into, instance->inlined_into);
	}
}

static void answer_inlined(struct query *query, const char *image,
			   const struct strings *inlined_into, bool has_own_code)
{
	char *text __free(free) = names_text(inlined_into, " and ");
	size_t i = 0;

	while (i < inlined_into->count &&
	       !collect(&query->context->traceables, inlined_into->all[i], image, NULL))
		i++;
	add_answer(query, has_own_code ? "partly-inlined" : "inlined", image, inlined_into,
		   xasprintf("it was %sinlined into %s [%s]%s", has_own_code ? "also " : "", text, image,
			     has_own_code ? ", where its calls may not be seen" : ""),
		   i < inlined_into->count ? try_command(query, "", inlined_into->all[i], "") :
			       xstrdup("no such caller can be traced; rebuild with it noinline"));
}

static void answer_traceable(struct query *query, const char *image, const struct strings *symbols)
{
	char *text __free(free) = names_text(symbols, " and "), *detail;
	const char *name = query->pattern->name;
	bool renamed = !kft_is_glob(name), changed = false;
	size_t i;

	for (i = 0; i < symbols->count; i++) {
		renamed &= !!strcmp(symbols->all[i], name);
		changed |= suffix_kind(symbols->all[i]) != SUFFIX_RENAMED;
	}
	if (renamed)
		detail = xasprintf("the compiler renamed it to %s [%s], which can be traced%s",
				   text, image, changed ? " but may take other arguments" : "");
	else if (symbols->count > 1 || kft_is_glob(name))
		detail = xasprintf("it can be traced, as %s [%s]", text, image);
	else
		detail = xasprintf("it can be traced, in %s", image);
	add_answer(query, renamed ? "clone" : "traceable", image, symbols, detail,
		   try_command(query, "", name, query->pattern->module));
}

static void answer_untraceable(struct query *query, const char *image, enum instance_mcount mcount)
{
	if (!collect(&query->context->traceables, "*", image, NULL))
		add_answer(query, "no-pg", image, NULL,
			   xasprintf("it is in %s, which was built without -pg", image),
			   xstrdup("rebuild it with the kernel's own flags, and keep $(CC_FLAGS_FTRACE) in them"));
	else if (mcount == MCOUNT_OFF)
		add_answer(query, "no-pg", image, NULL,
			   xasprintf("it is in a file of %s that was built without -pg", image),
			   xstrdup(TRACE_A_CALLER));
	else
		add_answer(query, "notrace", image, NULL,
			   xasprintf("it is marked notrace in %s%s", image, mcount == MCOUNT_ON ? "" :
				     ", or its file was built without -pg"),
			   xstrdup(TRACE_A_CALLER));
}

static void answer_cold(struct query *query, const char *image)
{
	const char *name = query->pattern->name;

	char *owner __free(free) = xasprintf("%.*s", (int)kft_cold_prefix(name), name);

	add_answer(query, "cold-part", image, NULL,
		   xasprintf("it is the unlikely code of %s [%s], and its calls count as that function's",
			     owner, image),
		   collect(&query->context->traceables, owner, image, NULL) ?
		   try_command(query, "", owner, query->pattern->module) : xstrdup(TRACE_A_CALLER));
}

/* Returns the name under which ftrace lists the function that is also called @name, or NULL. */
static const char *traceable_alias(const struct why_context *context, const char *name,
				   const char *image)
{
	const struct func_name *at = NULL;

	while ((at = func_names_relative(&context->names, name, at))) {
		if (at != at->first && !strcmp(at->name, name) && !strcmp(at->image, image) &&
		    collect(&context->traceables, at->first->name, image, NULL))
			return at->first->name;
	}
	return NULL;
}

static void answer_alias(struct query *query, const char *image, const char *first)
{
	query->answers->traceable = true;
	add_answer(query, "alias", image, &(struct strings){ &first, 1 },
		   xasprintf("it is another name of %s [%s], which can be traced", first, image),
		   try_command(query, "", first, query->pattern->module));
}

static void examine(struct query *query, const char *image)
{
	struct why_context *context = query->context;
	const char *name = query->pattern->name;
	const char *first = traceable_alias(context, name, image);
	struct dwarf_findings dwarf = { .name = name };
	struct strings symbols = { 0 };
	struct binary *binary = kft_is_glob(name) ? NULL :
				typedb_binary(context->typedb, image, NULL);

	if (binary && binary->dwarf)
		instances_walk(binary, note_instance, &dwarf);
	else
		query->lacks_dwarf = true;
	if (collect(&context->traceables, name, image, &symbols))
		answer_traceable(query, image, &symbols);
	else if (first)
		answer_alias(query, image, first);
	else if (kft_cold_prefix(name) && collect(&context->symbols, name, image, NULL))
		answer_cold(query, image);
	else if (collect(&context->symbols, name, image, NULL))
		answer_untraceable(query, image, dwarf.mcount);
	else if (dwarf.has_own_code && !is_kernel(image))
		add_answer(query, "init", image, NULL,
			   xasprintf("it is not in memory: %s frees its __init code once it has loaded",
				     image),
			   try_command(query, "unload the module, and load it under ", name, image));
	if (dwarf.inlined_into.count)
		answer_inlined(query, image, &dwarf.inlined_into, dwarf.has_own_code);
	free(dwarf.inlined_into.all);
	free(symbols.all);
}

/* Collects the images that have a function @name, and counts those called exactly so. */
static size_t find_images(const struct traceables *all, const char *name, const char *module,
			  struct strings *images)
{
	size_t i, count = 0;

	for (i = 0; i < all->count; i++) {
		const struct traceable *function = &all->functions[i];

		if (!kft_name_matches(name, function->name) ||
		    !kft_module_matches(module, image_of(function)))
			continue;
		names_add(images, image_of(function));
		count += !strcmp(name, function->name);
	}
	return count;
}

static void answer_several(struct query *query, const struct strings *images, size_t count)
{
	char *text __free(free) = names_text(images, " and ");
	bool apart = images->count > 1;

	add_answer(query, "several", apart ? NULL : images->all[0], images,
		   xasprintf("it is the name of %zu functions, in %s, and stands for them all", count,
			     text),
		   try_command(query, apart ? "for one image's, " : "to tell them apart by their callers, ",
			       query->pattern->name, images->all[0]));
}

static bool has_function(struct binary *binary, const char *name)
{
	const char *found;

	for (int i = 0; (found = binary_next_function(binary, &i));) {
		if (kft_name_matches(name, found))
			return true;
	}
	return false;
}

static bool examine_unloaded(struct query *query, struct binary *binary)
{
	const char *name = query->pattern->name;
	struct dwarf_findings dwarf = { .name = name };
	const char *image;
	bool found;

	if (!binary || !kft_module_matches(query->pattern->module, binary->image) ||
	    collect(&query->context->symbols, "*", binary->image, NULL))
		return false;
	image = binary->image;
	found = has_function(binary, name);
	if (!found)
		instances_walk(binary, note_instance, &dwarf);
	if (found) {
		add_answer(query, "not-loaded", image, NULL,
			   xasprintf("it is in %s (%s), which is not loaded", image, binary->path),
			   try_command(query, "load the module, before or after ", name, image));
	} else if (dwarf.inlined_into.count) {
		char *text __free(free) = names_text(&dwarf.inlined_into, " and ");

		add_answer(query, "inlined", image, &dwarf.inlined_into,
			   xasprintf("it was inlined into %s [%s], which is not loaded", text, image),
			   try_command(query, "load the module, before or after ",
				       dwarf.inlined_into.all[0], image));
		found = true;
	}
	free(dwarf.inlined_into.all);
	return found;
}

static bool examine_file(const char *path, void *query)
{
	struct binary *binary = binary_open(path);
	bool found = examine_unloaded(query, binary);

	binary_close(binary);
	return found;
}

static bool search_unloaded(struct query *query, bool none_loaded)
{
	const struct why_context *context = query->context;
	const char *module = query->pattern->module;
	struct stat status;
	size_t i;

	if (none_loaded && !kft_is_glob(module) &&
	    examine_unloaded(query, typedb_binary(context->typedb, module, NULL)))
		return true;
	for (i = 0; i < context->debuginfo.count; i++) {
		if (!stat(context->debuginfo.all[i], &status) && S_ISREG(status.st_mode) &&
		    examine_file(context->debuginfo.all[i], query))
			return true;
	}
	return installed_search(query->pattern, examine_file, query);
}

static void answer_unknown(struct query *query, bool none_loaded)
{
	const struct traceables *all = &query->context->traceables;
	const struct kft_pattern *pattern = query->pattern;
	struct suggestions suggestions = { .wanted = pattern->name };
	struct strings names;
	const char *doubt = !query->lacks_dwarf || kft_is_glob(pattern->name) ? "" :
			    "; it may have been inlined, which takes debug info to tell";
	char *text __free(free) = NULL;
	size_t i;

	for (i = 0; i < all->count; i++) {
		if (none_loaded ||
		    kft_module_matches(pattern->module, image_of(&all->functions[i])))
			suggestions_offer(&suggestions, all->functions[i].name);
	}
	names = (struct strings){ suggestions.names, suggestions.count };
	text = names_text(&names, " or ");
	add_answer(query, "unknown", NULL, &names,
		   none_loaded ? xasprintf("no module %s is loaded, and none that is installed has it",
					   pattern->module) :
			  xasprintf("no function has that name%s", doubt),
		   names.count ? xasprintf("did you mean %s?", text) :
			  xstrdup("try: kftrace why NAME:mod:MODULE --debuginfo FILE, or kftrace list '*PART*'"));
}

void why(struct why_context *context, const struct kft_pattern *pattern, struct answers *answers)
{
	struct query query = { context, pattern, answers, false };
	struct strings images = { 0 };
	size_t i, count = find_images(&context->traceables, pattern->name, pattern->module,
				      &images);

	answers->traceable = images.count;
	if (count > 1) {
		answer_several(&query, &images, count);
	} else {
		if (!images.count)
			find_images(&context->symbols, pattern->name, pattern->module, &images);
		if (!images.count)
			find_images(&context->symbols, "*", pattern->module, &images);
		for (i = 0; i < images.count; i++)
			examine(&query, images.all[i]);
	}
	if (!answers->traceable && !*pattern->module)
		why_tracepoint(context, pattern->name, answers);
	if (!answers->count && !search_unloaded(&query, !images.count))
		answer_unknown(&query, !images.count);
	free(images.all);
}

void answers_free(struct answers *answers)
{
	while (answers->count) {
		struct answer *answer = &answers->answers[--answers->count];

		array_free(answer->names, answer->nr_names, free);
		free(answer->module);
		free(answer->detail);
		free(answer->advice);
	}
	free(answers->answers);
	*answers = (struct answers){ 0 };
}
