// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "base/bytes.h"
#include "base/map.h"
#include "base/message.h"
#include "debuginfo/instances.h"
#include "diagnose/inlined.h"
#include "rules/capture_patterns.h"
#include "trace/metadata.h"

/*
 * All the DWARF of a larger file would take too long to read. Only the source file that defines a
 * function is searched then, which holds every copy unless the function is in a header.
 */
#define WHOLE_FILE_MAX	(8 << 20)
/* So many names are a list that a program has made, which is as good as a glob. */
#define NAMES_MAX	64
#define FUNCTIONS_SHOWN	8
#define HOLDERS_SHOWN	5

struct named {
	const char *symbol;
	const char *image;
	char *name;		/* as in the source */
	struct strings holders;	/* the functions that it was inlined into */
	bool searched;
};

struct search {
	struct named *all;
	size_t count;
	const char *image;	/* the one that is being searched */
};

static void add_named(struct search *search, const char *symbol, const char *image)
{
	char *name = xasprintf("%.*s", (int)strcspn(symbol, "."), symbol);

	for (size_t i = 0; i < search->count; i++) {
		if (!strcmp(search->all[i].name, name) && !strcmp(search->all[i].image, image)) {
			free(name);
			return;
		}
	}
	array_add(search->all, search->count,
		  (struct named){ .symbol = symbol, .image = image, .name = name });
}

/* Adds the attached functions that @list names, and those that wait for their module. */
static void find_named(struct search *search, const struct pattern_list *list, char *functions)
{
	bool pending = strstr(functions, FUNCTIONS_PENDING);
	char *line;

	while ((line = strsep(&functions, "\n"))) {
		const char *symbol = strsep(&line, " ");
		const char *image = line && *line++ == '[' ? strsep(&line, "]") : KFT_KERNEL_NAME;

		if (*symbol && *symbol != '#' && patterns_match(list, symbol, image))
			add_named(search, symbol, image);
	}
	for (size_t i = 0; pending && i < list->count; i++) {
		const struct kft_pattern *pattern = &list->patterns[i];

		if (*pattern->module && !kft_is_glob(pattern->module))
			add_named(search, pattern->name, pattern->module);
	}
}

static void note_copy(struct instance *instance, void *context)
{
	const struct search *search = context;

	/* A function counts as inlined into itself where the compiler has split it in two. */
	if (!instance->inlined_into || !strcmp(instance->inlined_into, instance->name))
		return;
	for (size_t i = 0; i < search->count; i++) {
		struct named *named = &search->all[i];
		struct strings *holders = &named->holders;

		if (!strcmp(named->name, instance->name) && !strcmp(named->image, search->image) &&
		    match_string(holders->all, holders->count, instance->inlined_into) < 0)
			array_add(holders->all, holders->count, instance->inlined_into);
	}
}

static void search_image(struct search *search, struct typedb *typedb, const char *image)
{
	const struct unit *types = typedb_unit(typedb, image, NULL);
	/* Types that are not from BTF are from DWARF, whose file is open already. */
	struct binary *binary = types && !unit_confuses_clones(types) ?
				typedb_binary(typedb, image, NULL) : NULL;
	struct stat file;
	bool whole = binary && binary->is_module && !fstat(binary->fd, &file) &&
		     file.st_size <= WHOLE_FILE_MAX;

	search->image = image;
	if (whole)
		instances_walk(binary, note_copy, search);
	for (size_t i = 0; i < search->count; i++) {
		struct named *named = &search->all[i];
		unsigned int nth = 0;
		Dwarf_Addr address;

		if (strcmp(named->image, image))
			continue;
		named->searched = true;
		while (binary && !whole && binary_function(binary, named->symbol, nth++, &address))
			instances_walk_unit(binary, address, note_copy, search);
	}
}

static void warn(const struct named *named)
{
	const struct strings *holders = &named->holders;
	struct bytes text __cleanup(bytes_free) = { 0 };
	size_t i;

	for (i = 0; i < holders->count && i < HOLDERS_SHOWN; i++)
		bytes_printf(&text, "%s%s", !i ? "" : i + 1 < holders->count ? ", " : " and ",
			     holders->all[i]);
	if (i < holders->count)
		bytes_printf(&text, " and %zu more", holders->count - i);
	complain("%s is also inlined into %s [%s], where its calls may not be seen" MORE
		 "trace %s too, or rebuild with it noinline", named->name,
		 printable((char *)text.data), named->image,
		 holders->count > 1 ? "those callers" : "that caller");
}

void inlined_warn(const struct settings *wanted, const struct arg_specs *specs,
		  const char *functions, struct typedb *typedb)
{
	struct pattern_list list __cleanup(patterns_free) = { 0 };
	char *copy __free(free) = NULL;
	struct search search = { 0 };
	size_t found = 0;

	capture_patterns(&list, wanted, specs, PATTERNS_TRACED | PATTERNS_ONLY_NAMED);
	if (!list.count || list.count > NAMES_MAX)
		return;
	copy = xstrdup(functions);
	find_named(&search, &list, copy);
	for (size_t i = 0; i < search.count; i++) {
		if (!search.all[i].searched)
			search_image(&search, typedb, search.all[i].image);
	}
	for (size_t i = 0; i < search.count; i++) {
		if (search.all[i].holders.count && found++ < FUNCTIONS_SHOWN)
			warn(&search.all[i]);
		free(search.all[i].holders.all);
		free(search.all[i].name);
	}
	if (found > FUNCTIONS_SHOWN)
		complain("%zu more of the named functions are inlined too; kftrace why says where",
			 found - FUNCTIONS_SHOWN);
	free(search.all);
}
