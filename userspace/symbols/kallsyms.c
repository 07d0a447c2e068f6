// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/map.h"
#include "base/message.h"
#include "symbols/kallsyms.h"

/* The whole file, and the answers that have been taken from it. */
static struct {
	char *text;
	bool tried;
	struct map answers;	/* struct answer, by the hash of the name */
} cache;

struct answer {
	struct answer *next;	/* with the same hash */
	char *name;
	struct kallsym *symbols;
	size_t count;
	struct pool lines;	/* what @symbols point into */
};

char *kallsyms_read(const char *advice)
{
	char *text;
	int err = file_read("/proc/kallsyms", &text);

	if (err)
		complain("cannot read /proc/kallsyms: %s%s", strerror(-err), advice);
	return text;
}

bool kallsyms_next(char **text, struct kallsym *symbol)
{
	char *line = strsep(text, "\n"), *rest;

	if (!line)
		return false;
	symbol->address = strtoull(line, &rest, 16);
	if (strlen(rest) <= strlen(" T "))
		return false;
	symbol->type = rest[1];
	rest += strlen(" T ");
	symbol->name = strsep(&rest, "\t");
	symbol->module = rest && *rest++ == '[' ? strsep(&rest, "]") : NULL;
	return true;
}

/* Searching the text for one name is far quicker than parsing all of its lines. */
static void search(struct answer *answer)
{
	char *wanted __free(free) = xasprintf(" %s", answer->name);

	for (const char *at = strstr(cache.text ?: "", wanted); at; at = strstr(at, wanted)) {
		const char *start = at;
		struct kallsym symbol;
		char *line;

		at += strlen(wanted);
		if (*at != '\n' && *at != '\t')
			continue;
		while (start > cache.text && start[-1] != '\n')
			start--;
		line = pool_add(&answer->lines, xasprintf("%.*s", (int)strcspn(start, "\n"), start));
		if (kallsyms_next(&line, &symbol) && !strcmp(symbol.name, answer->name))
			array_add(answer->symbols, answer->count, symbol);
	}
}

size_t kallsyms_named(const char *name, const struct kallsym **first)
{
	struct answer *chain = map_get(&cache.answers, hash_name(name)), *answer = chain;

	if (!cache.tried)
		cache.text = kallsyms_read("");
	cache.tried = true;
	while (answer && strcmp(answer->name, name))
		answer = answer->next;
	if (!answer) {
		answer = xcalloc(1, sizeof(*answer));
		answer->next = chain;
		answer->name = xstrdup(name);
		search(answer);
		map_put(&cache.answers, hash_name(name), answer);
	}
	*first = answer->symbols;
	return answer->count;
}

static void free_answers(void *first)
{
	for (struct answer *answer = first; answer; answer = answer->next) {
		pool_free(&answer->lines);
		free(answer->symbols);
		free(answer->name);
	}
	free_list(first);
}

void kallsyms_forget(void)
{
	map_clear(&cache.answers, free_answers);
	free(cache.text);
	cache.text = NULL;
	cache.tried = false;
}

bool image_is_loaded(const char *module)
{
	char *path __free(free) = xasprintf("/sys/module/%s/initstate", module);

	return !strcmp(module, KFT_KERNEL_NAME) || !access(path, F_OK);
}
