// SPDX-License-Identifier: GPL-2.0
/* Reads the list of traceable functions, and numbers those that share a name. */
#include <fcntl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/message.h"
#include "control/files.h"
#include "control/system.h"
#include "control/traceable.h"
#include "debuginfo/func_names.h"
#include "symbols/kallsyms.h"

/* The kernel lists the ftrace site of an overridden weak function under this name. */
#define DEAD_SITE	"__ftrace_invalid_address__"
#define MATCHING	"names/matching"

void traceables_add(struct traceables *all, const char *name, const char *module)
{
	array_add(all->functions, all->count, (struct traceable){ .name = name, .module = module });
}

void traceables_parse(struct traceables *all, char *text)
{
	char *line;

	*all = (struct traceables){ .text = text };
	while ((line = strsep(&text, "\n"))) {
		const char *name = strsep(&line, " ");

		if (*name && strncmp(name, DEAD_SITE, strlen(DEAD_SITE)))
			traceables_add(all, name, line && *line++ == '[' ? strsep(&line, "]") : NULL);
	}
}

int traceables_read(struct traceables *all)
{
	char *path __free(free) = NULL, *text;
	const char *tracefs = system_tracefs();
	int err;

	if (!tracefs)
		return complain("tracefs is not mounted" MORE "try, as root: " MOUNT_TRACEFS);
	path = xasprintf("%s/available_filter_functions", tracefs);
	err = file_read(path, &text);
	if (err)
		complain("cannot read %s: %s" MORE "%s", path, strerror(-err),
			 geteuid() ? "run this with sudo" : "try: kftrace doctor");
	else
		traceables_parse(all, text);
	return err ? -1 : 0;
}

bool traceables_can_be_asked(void)
{
	return system_debugfs() && control_has(MATCHING);
}

/* Adds the lines for the functions that pattern @nth matches, and no earlier one does. */
static int ask_module(int fd, struct bytes *lines, const struct pattern_list *list, size_t nth)
{
	const struct kft_pattern *pattern = &list->patterns[nth];
	const struct pattern_list earlier = { list->patterns, nth };
	struct traceables found __cleanup(traceables_free) = { 0 };
	const char *joint = *pattern->module ? ":mod:" : "";

	char *question __free(free) = xasprintf("%s%s%s", pattern->name, joint, pattern->module);
	char *answer = control_ask(fd, question);

	if (!answer)
		return -1;
	if (!nth) {
		bytes_add(lines, answer, strlen(answer));
		free(answer);
		return 0;
	}
	traceables_parse(&found, answer);
	for (size_t i = 0; i < found.count; i++) {
		const struct traceable *function = &found.functions[i];

		if (!patterns_match(&earlier, function->name, image_of(function)))
			bytes_printf(lines, function->module ? "%s [%s]\n" : "%s\n", function->name,
				     function->module);
	}
	return 0;
}

int traceables_read_matching(struct traceables *all, const struct pattern_list *list)
{
	struct bytes lines = { 0 };
	int fd, err = 0;

	if (!traceables_can_be_asked())
		return traceables_read(all);
	fd = control_open(MATCHING, O_RDWR);
	if (fd < 0)
		return -1;
	for (size_t i = 0; i < list->count && !err; i++)
		err = ask_module(fd, &lines, list, i);
	close(fd);
	if (err) {
		bytes_free(&lines);
		return -1;
	}
	bytes_add(&lines, "", 1);
	traceables_parse(all, (char *)lines.data);
	return 0;
}

static int compare_names(const struct traceable *a, const struct traceable *b)
{
	return strcmp(a->name, b->name) ?: strcmp(a->module ?: "", b->module ?: "");
}

/* Functions of the same name keep the order of the kernel's list, which is by address. */
static int compare(const void *left, const void *right)
{
	const struct traceable *a = *(struct traceable *const *)left;
	const struct traceable *b = *(struct traceable *const *)right;

	return compare_names(a, b) ?: (a > b) - (a < b);
}

void traceables_number(struct traceables *all)
{
	struct traceable **sorted __free(free) = xcalloc(all->count, sizeof(*sorted));
	size_t first, end, i;

	for (i = 0; i < all->count; i++)
		sorted[i] = &all->functions[i];
	qsort(sorted, all->count, sizeof(*sorted), compare);
	for (first = 0; first < all->count; first = end) {
		end = first + 1;
		while (end < all->count && !compare_names(sorted[first], sorted[end]))
			end++;
		for (i = first; i < end; i++) {
			sorted[i]->nth = (unsigned int)(i - first);
			sorted[i]->count = (unsigned int)(end - first);
		}
	}
}

void traceables_free(struct traceables *all)
{
	free(all->functions);
	free(all->text);
}

void traceables_add_unloaded(struct traceables *all, struct typedb *typedb, const char *module)
{
	struct func_names names __cleanup(func_names_free) = { 0 };
	struct binary *binary;

	if (!*module || kft_is_glob(module) || image_is_loaded(module))
		return;
	binary = typedb_binary(typedb, module, NULL);
	if (binary)
		func_names_of_binary(&names, binary);
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.all[i].name;

		/* A rule for an alias would replace the one for the first name. */
		if (names.all[i].first == &names.all[i] && !kft_cold_prefix(name))
			traceables_add(all, name, module);
	}
}
