// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "rules/link.h"

#define FILE_MAX	(64 << 10)
#define CALL_WORD	"call "

/* The assembler runs in userspace/, and the Makefile knows that this file depends on that one. */
asm(".pushsection .rodata\n"
	"built_in_links:\n"
	".incbin \"rules/links.txt\"\n"
	".byte 0\n"
	".globl built_in_links\n"
	".popsection");

void link_free(struct link *link)
{
	pair_free(&link->pair);
	free(link->callback);
	free(link->where);
	free(link);
}

/* The size of the name or flag at @text. It is 0 where the pair begins, as in "f [module]:x". */
static size_t word_size(const char *text)
{
	size_t size = 0;

	while (isalnum((u8)text[size]) || (text[size] && strchr("_-.", text[size])))
		size++;
	if (text[size] != ' ')
		return 0;
	text += size + strspn(text + size, " ");
	return strchr(":[=", *text) ? 0 : size;
}

/* Returns where the pair begins, or NULL. */
static const char *parse_words(struct link *link, const char *text)
{
	size_t size;

	for (; text += strspn(text, " "), (size = word_size(text)); text += size) {
		char *word __free(free) = xasprintf("%.*s", (int)size, text);

		if (!strcmp(word, "device")) {
			link->device = true;
		} else if (!strcmp(word, "fresh")) {
			link->fresh = true;
		} else if (!*link->name && size <= LINK_NAME_MAX) {
			memcpy(link->name, word, size);
		} else {
			complain("%s '%s': expected 'device', 'fresh' or one name of up to %d characters",
				 link->where, shown(word), LINK_NAME_MAX);
			return NULL;
		}
	}
	return text;
}

static int parse_ends(struct link *link, const char *text)
{
	char *left __free(free) = NULL;
	const char *arrow = strstr(text, PAIR_ARROW), *right;

	right = arrow ? arrow + strlen(PAIR_ARROW) : "";
	right += strspn(right, " ");
	if (strncmp(right, CALL_WORD, strlen(CALL_WORD)))
		return pair_parse(&link->pair, link->where, text);
	left = trimmed(text, (size_t)(arrow - text));
	right += strlen(CALL_WORD);
	link->callback = trimmed(right, strlen(right));
	if (!*link->callback || strpbrk(right, "\r\n"))
		return complain("%s '%s': expected one line, with an expression after 'call'",
				link->where, shown(text));
	return pair_parse_end(&link->pair, LEFT, link->where, left);
}

static int check_return(const struct link *link)
{
	if (link->pair.ends[LEFT].kind == SPEC_OUT &&
	    (link->pair.conditions[LEFT] || link->fresh))
		return complain("%s: a key that uses $retval goes with neither a condition nor 'fresh'",
				link->where);
	return 0;
}

/* Links of one name share their keys, so two functions must not get one by having theirs cut. */
static int name_by_function(const struct arg_specs *specs, struct link *link)
{
	const char *function = link->pair.ends[LEFT].pattern.name;

	snprintf(link->name, sizeof(link->name), "%.*s", LINK_NAME_MAX, function);
	for (size_t i = 0; strlen(function) >= LINK_NAME_MAX && i < specs->nr_links; i++) {
		const struct link *other = specs->links[i];

		if (!strcmp(other->name, link->name) &&
		    strcmp(other->pair.ends[LEFT].pattern.name, function))
			return complain("%s of %s: another link is called %s too; begin this one with a name",
					link->where, function, link->name);
	}
	return 0;
}

/* Takes over @where. */
static int add(struct arg_specs *specs, enum link_origin origin, char *where, const char *text)
{
	struct link *link = xcalloc(1, sizeof(*link));

	link->origin = origin;
	link->where = where;
	text = parse_words(link, text);
	if (!text || parse_ends(link, text) || check_return(link) ||
	    (!*link->name && name_by_function(specs, link))) {
		link_free(link);
		return -1;
	}
	array_add(specs->links, specs->nr_links, link);
	return 0;
}

int links_add_option(struct arg_specs *specs, const char *text)
{
	return add(specs, LINK_OPTION, xstrdup("--link"), text);
}

bool links_have_option(const struct arg_specs *specs)
{
	for (size_t i = 0; i < specs->nr_links; i++) {
		if (specs->links[i]->origin == LINK_OPTION)
			return true;
	}
	return false;
}

static int drop(struct arg_specs *specs, const char *where, const char *name)
{
	size_t kept = 0, before = specs->nr_links;

	for (size_t i = 0; i < before; i++) {
		struct link *link = specs->links[i];

		if (link->origin != LINK_OPTION && !strcmp(link->name, name))
			link_free(link);
		else
			specs->links[kept++] = link;
	}
	specs->nr_links = kept;
	if (kept == before)
		complain("%s '!%s': no earlier link has this name", where, shown(name));
	return 0;
}

static int add_lines(struct arg_specs *specs, enum link_origin origin, const char *path,
		     const char *text)
{
	char *copy __free(free) = xstrdup(text), *rest = copy;
	int err = 0;

	unify_lines(rest);
	for (char *at = rest; *at; at++) {
		if (*at == '\t')
			*at = ' ';
	}
	for (unsigned int number = 1; rest && !err; number++) {
		const char *whole = strsep(&rest, "\n"), *comment = strstr(whole, " #");

		char *line __free(free) =
			trimmed(whole, comment ? (size_t)(comment - whole) : strlen(whole));
		char *where __free(free) = xasprintf("%s:%u: link", shown(path), number);

		if (*line == '!')
			err = drop(specs, where, line + 1);
		else if (*line && *line != '#')
			err = add(specs, origin, xstrdup(where), line);
	}
	return err;
}

static int add_file(struct arg_specs *specs, enum link_origin origin, const char *path)
{
	char text[FILE_MAX + 2] = "";
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, FILE_MAX + 1, file) : 0;
	int err = !file || ferror(file) ? errno : 0;

	if (file)
		fclose(file);
	if (err)
		return complain("cannot read the links in %s: %s", shown(path), strerror(err));
	if (size > FILE_MAX)
		return complain("%s: a file of links has at most %d KiB", shown(path),
				FILE_MAX >> 10);
	if (strlen(text) < size)
		return complain("%s has zero bytes; save it as UTF-8 or ASCII, not as UTF-16",
				shown(path));
	return add_lines(specs, origin, path, text);
}

int links_add_file(struct arg_specs *specs, const char *path)
{
	return add_file(specs, LINK_FILE, path);
}

int links_add_standard(struct arg_specs *specs)
{
	if (add_lines(specs, LINK_BUILT_IN, "links.txt", built_in_links))
		return -1;
	return access(LINKS_OF_SYSTEM, F_OK) ? 0 : add_file(specs, LINK_SYSTEM, LINKS_OF_SYSTEM);
}
