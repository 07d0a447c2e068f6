// SPDX-License-Identifier: GPL-2.0
/* Works out from tracefs, kallsyms and DWARF why a function can or cannot be traced. */
#include <sys/stat.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/suggestions.h"
#include "debuginfo/inline_ranges.h"
#include "diagnose/installed.h"
#include "diagnose/why.h"

#define MAX_SHOWN	5
#define TRACE_A_CALLER	"trace a function that calls it, or one that it calls with --stack"

/* A set of borrowed names, in the order in which they were added. */
struct names {
	const char **names;
	size_t count;
};

struct question {
	struct inquiry *inquiry;
	const struct kft_pattern *pattern;
	struct answers *answers;
	bool lacks_dwarf;	/* in some image that was searched */
};

/* What DWARF says of the function in one image. */
struct evidence {
	const char *name;
	struct names hosts;
	bool has_body;
	enum body_hooks hooks;
};

static void names_add(struct names *names, const char *name)
{
	size_t i;

	for (i = names->count; i--;) {
		if (!strcmp(names->names[i], name))
			return;
	}
	names->names = grow(names->names, names->count, sizeof(name));
	names->names[names->count++] = name;
}

/* Returns the names as "a, b and c", for the caller to free. */
static char *names_text(const struct names *names, const char *last_joint)
{
	struct bytes text = { 0 };
	size_t i;

	for (i = 0; i < names->count && i < MAX_SHOWN; i++)
		bytes_printf(&text, "%s%s", !i ? "" : i + 1 < names->count ? ", " : last_joint,
			     names->names[i]);
	if (i < names->count)
		bytes_printf(&text, " and %zu more", names->count - i);
	return (char *)text.data ?: xstrdup("");
}

static bool is_kernel(const char *image)
{
	return !strcmp(image, KFT_KERNEL_NAME);
}

/* Takes over @detail and @advice. */
static void say(struct question *question, const char *verdict, const char *image,
		const struct names *names, char *sentence, char *advice)
{
	struct answers *all = question->answers;
	struct answer answer = {
		.verdict = verdict,
		.module = image && !is_kernel(image) ? xstrdup(image) : NULL,
		.sentence = printable(sentence),
		.advice = printable(advice),
		.nr_names = names ? names->count : 0,
	};
	size_t i;

	answer.names = xcalloc(answer.nr_names, sizeof(*answer.names));
	for (i = 0; i < answer.nr_names; i++)
		answer.names[i] = xstrdup(names->names[i]);
	all->answers = grow(all->answers, all->count, sizeof(answer));
	all->answers[all->count++] = answer;
}

static char *command(const struct question *question, const char *before, const char *name,
		     const char *image)
{
	const char *quote = kft_is_glob(name) || kft_is_glob(image) ? "'" : "";

	return xasprintf("try: %skftrace %s -l %s%s%s%s%s", before, question->inquiry->verb, quote,
			 name, *image ? ":mod:" : "", image, quote);
}

/* Counts the functions of @image that @name matches, and adds them to @symbols if that is given. */
static size_t collect(const struct traceables *all, const char *name, const char *image,
		      struct names *symbols)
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

static void note_body(struct body *body, void *context)
{
	struct evidence *evidence = context;

	if (strcmp(body->name, evidence->name))
		return;
	if (!body->host) {
		evidence->has_body = true;
		evidence->hooks = body_hooks(body);
	} else if (strcmp(body->host, body->name)) {
		names_add(&evidence->hosts, body->host);
	}
}

static void say_inlined(struct question *question, const char *image, const struct names *hosts,
			bool has_body)
{
	char *text = names_text(hosts, " and ");
	size_t i = 0;

	while (i < hosts->count &&
	       !collect(&question->inquiry->traceables, hosts->names[i], image, NULL))
		i++;
	say(question, has_body ? "partly-inlined" : "inlined", image, hosts,
	    xasprintf("it was %sinlined into %s [%s]%s", has_body ? "also " : "", text, image,
		      has_body ? ", where its calls may not be seen" : ""),
	    i < hosts->count ? command(question, "", hosts->names[i], "") :
			       xstrdup("no such caller can be traced; rebuild with it noinline"));
	free(text);
}

static void say_traceable(struct question *question, const char *image, const struct names *symbols)
{
	const char *name = question->pattern->name;
	char *text = names_text(symbols, " and "), *sentence;
	bool renamed = !kft_is_glob(name);
	size_t i;

	for (i = 0; i < symbols->count; i++)
		renamed &= !!strcmp(symbols->names[i], name);
	if (renamed)
		sentence = xasprintf("the compiler renamed it to %s [%s], which can be traced but may take other arguments",
				     text, image);
	else if (symbols->count > 1 || kft_is_glob(name))
		sentence = xasprintf("it can be traced, as %s [%s]", text, image);
	else
		sentence = xasprintf("it can be traced, in %s", image);
	say(question, renamed ? "clone" : "traceable", image, symbols, sentence,
	    command(question, "", name, question->pattern->module));
	free(text);
}

static void say_untraceable(struct question *question, const char *image, enum body_hooks hooks)
{
	if (!collect(&question->inquiry->traceables, "*", image, NULL))
		say(question, "no-pg", image, NULL,
		    xasprintf("it is in %s, which was built without -pg", image),
		    xstrdup("rebuild it with the kernel's own flags, and keep $(CC_FLAGS_FTRACE) in them"));
	else if (hooks == HOOKS_OFF)
		say(question, "no-pg", image, NULL,
		    xasprintf("it is in a file of %s that was built without -pg", image),
		    xstrdup(TRACE_A_CALLER));
	else
		say(question, "notrace", image, NULL,
		    xasprintf("it is marked notrace in %s%s", image, hooks == HOOKS_ON ? "" :
			      ", or its file was built without -pg"),
		    xstrdup(TRACE_A_CALLER));
}

static void say_cold(struct question *question, const char *image)
{
	const char *name = question->pattern->name;
	char *owner = xasprintf("%.*s", (int)kft_cold_prefix(name), name);

	say(question, "cold-part", image, NULL,
	    xasprintf("it is the unlikely code of %s [%s], and its calls count as that function's",
		      owner, image),
	    collect(&question->inquiry->traceables, owner, image, NULL) ?
	    command(question, "", owner, question->pattern->module) : xstrdup(TRACE_A_CALLER));
	free(owner);
}

static void examine(struct question *question, const char *image)
{
	struct inquiry *inquiry = question->inquiry;
	const char *name = question->pattern->name;
	struct evidence evidence = { .name = name };
	struct names symbols = { 0 };
	struct binary *binary = kft_is_glob(name) ? NULL :
				typedb_binary(inquiry->typedb, image, NULL);

	if (binary && binary->dwarf)
		bodies_walk(binary, note_body, &evidence);
	else
		question->lacks_dwarf = true;
	if (collect(&inquiry->traceables, name, image, &symbols))
		say_traceable(question, image, &symbols);
	else if (kft_cold_prefix(name) && collect(&inquiry->symbols, name, image, NULL))
		say_cold(question, image);
	else if (collect(&inquiry->symbols, name, image, NULL))
		say_untraceable(question, image, evidence.hooks);
	else if (evidence.has_body && !is_kernel(image))
		say(question, "init", image, NULL,
		    xasprintf("it is not in memory: %s frees its __init code once it has loaded",
			      image),
		    command(question, "unload the module, and load it under ", name, image));
	if (evidence.hosts.count)
		say_inlined(question, image, &evidence.hosts, evidence.has_body);
	free(evidence.hosts.names);
	free(symbols.names);
}

/* Collects the images that have a function @name, and counts those called exactly so. */
static size_t find_images(const struct traceables *all, const char *name, const char *module,
			  struct names *images)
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

static void say_several(struct question *question, const struct names *images, size_t count)
{
	char *text = names_text(images, " and ");
	bool apart = images->count > 1;

	say(question, "several", apart ? NULL : images->names[0], images,
	    xasprintf("it is the name of %zu functions, in %s, and stands for them all", count,
		      text),
	    command(question, apart ? "for one image's, " : "to tell them apart by their callers, ",
		    question->pattern->name, images->names[0]));
	free(text);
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

static bool examine_unloaded(struct question *question, struct binary *binary)
{
	const char *name = question->pattern->name;
	struct evidence evidence = { .name = name };
	const char *image;
	bool found;

	if (!binary || !kft_module_matches(question->pattern->module, binary->image) ||
	    collect(&question->inquiry->symbols, "*", binary->image, NULL))
		return false;
	image = binary->image;
	found = has_function(binary, name);
	if (!found)
		bodies_walk(binary, note_body, &evidence);
	if (found) {
		say(question, "not-loaded", image, NULL,
		    xasprintf("it is in %s (%s), which is not loaded", image, binary->path),
		    command(question, "load the module, before or after ", name, image));
	} else if (evidence.hosts.count) {
		char *text = names_text(&evidence.hosts, " and ");

		say(question, "inlined", image, &evidence.hosts,
		    xasprintf("it was inlined into %s [%s], which is not loaded", text, image),
		    command(question, "load the module, before or after ", evidence.hosts.names[0],
			    image));
		free(text);
		found = true;
	}
	free(evidence.hosts.names);
	return found;
}

static bool examine_file(const char *path, void *question)
{
	struct binary *binary = binary_open(path);
	bool found = examine_unloaded(question, binary);

	binary_close(binary);
	return found;
}

static bool search_unloaded(struct question *question, bool none_loaded)
{
	const struct inquiry *inquiry = question->inquiry;
	const char *module = question->pattern->module;
	struct stat status;
	size_t i;

	if (none_loaded && !kft_is_glob(module) &&
	    examine_unloaded(question, typedb_binary(inquiry->typedb, module, NULL)))
		return true;
	for (i = 0; i < inquiry->nr_debuginfo; i++) {
		if (!stat(inquiry->debuginfo[i], &status) && S_ISREG(status.st_mode) &&
		    examine_file(inquiry->debuginfo[i], question))
			return true;
	}
	return installed_search(question->pattern, examine_file, question);
}

static void say_unknown(struct question *question, bool none_loaded)
{
	const struct traceables *all = &question->inquiry->traceables;
	const struct kft_pattern *pattern = question->pattern;
	struct suggestions suggestions = { .wanted = pattern->name };
	struct names names;
	const char *doubt = !question->lacks_dwarf || kft_is_glob(pattern->name) ? "" :
			    "; it may have been inlined, which takes debug info to tell";
	char *text;
	size_t i;

	for (i = 0; i < all->count; i++) {
		if (none_loaded ||
		    kft_module_matches(pattern->module, image_of(&all->functions[i])))
			suggestions_offer(&suggestions, all->functions[i].name);
	}
	names = (struct names){ suggestions.names, suggestions.count };
	text = names_text(&names, " or ");
	say(question, "unknown", NULL, &names,
	    none_loaded ? xasprintf("no module %s is loaded, and none that is installed has it",
				    pattern->module) :
			  xasprintf("no function has that name%s", doubt),
	    names.count ? xasprintf("did you mean %s?", text) :
			  xstrdup("try: kftrace why NAME:mod:MODULE --debuginfo FILE, or kftrace list '*PART*'"));
	free(text);
}

void why(struct inquiry *inquiry, const struct kft_pattern *pattern, struct answers *answers)
{
	struct question question = { inquiry, pattern, answers, false };
	struct names images = { 0 };
	size_t i, count = find_images(&inquiry->traceables, pattern->name, pattern->module,
				      &images);

	answers->traceable = images.count;
	if (count > 1) {
		say_several(&question, &images, count);
	} else {
		if (!images.count)
			find_images(&inquiry->symbols, pattern->name, pattern->module, &images);
		if (!images.count)
			find_images(&inquiry->symbols, "*", pattern->module, &images);
		for (i = 0; i < images.count; i++)
			examine(&question, images.names[i]);
	}
	if (!answers->count && !search_unloaded(&question, !images.count))
		say_unknown(&question, !images.count);
	free(images.names);
}

void answers_free(struct answers *answers)
{
	while (answers->count) {
		struct answer *answer = &answers->answers[--answers->count];

		while (answer->nr_names)
			free(answer->names[--answer->nr_names]);
		free(answer->names);
		free(answer->module);
		free(answer->sentence);
		free(answer->advice);
	}
	free(answers->answers);
	*answers = (struct answers){ 0 };
}
