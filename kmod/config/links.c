// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "fetch_progs.h"
#include "links.h"

/* Links are never freed, so there is a limit on how many different ones can be written. */
#define LINKS_EVER_MAX	4096

static LIST_HEAD(links);
static unsigned int nr_links;

/* Moves past @word and the blanks after it, if it comes next and stands alone. */
static bool take_word(const char **at, const char *word)
{
	size_t size = strcspn(*at, " \t");

	if (size != strlen(word) || strncmp(*at, word, size))
		return false;
	*at = skip_spaces(*at + size);
	return true;
}

/* The spec must have @count values, which are plain numbers. */
static int check_spec(const struct kft_fetch_spec *spec, const char *at, unsigned int count,
		      bool may_return, struct kft_parse_error *error)
{
	unsigned int i;

	if (spec->nr_entry + spec->nr_return != count)
		return kft_reject(error, at, count == 1 ? "expected one value, the key" :
				  "expected two values, the key and the callback");
	for (i = 0; i < count; i++)
		if (spec->values[i].fetch.type.form == KFT_FORM_STRING ||
		    spec->values[i].fetch.type.count)
			return kft_reject(error, at, "a key must be a number or a pointer");
	if (spec->nr_return && !may_return)
		return kft_reject(error, at, "only the left end of a link can use the result");
	if (spec->nr_return && (spec->nr_entry || spec->nr_saved || spec->nr_tests))
		return kft_reject(error, at,
				  "a key that is read at return allows no argument and no condition");
	return 0;
}

static int parse_end(const char **at, struct kft_link_end *end, struct kft_parse_error *error)
{
	const char *start = *at;
	int err = kft_pattern_next(at, &end->pattern, error);

	if (err < 0)
		return err;
	if (!err || end->pattern.remove || !end->pattern.spec)
		return kft_reject(error, start, "expected FUNCTION { KEY }");
	*at = skip_spaces(*at);
	end->prog = kft_fetch_prog_get(end->pattern.spec, end->pattern.spec_size, error);
	return PTR_ERR_OR_ZERO(end->prog);
}

static int parse(struct kft_link *link, struct kft_parse_error *error)
{
	struct kft_link_end *left = &link->ends[0], *right = &link->ends[1];
	size_t size = strcspn(link->text, " \t");
	const char *at = skip_spaces(link->text + size);
	int err;

	if (!*at || size >= sizeof(link->name))
		return kft_reject(error, link->text,
				  "expected a name of up to %zu characters, and FUNCTION { KEY } => FUNCTION { KEY }",
				  sizeof(link->name) - 1);
	memcpy(link->name, link->text, size);
	link->device = take_word(&at, "device");
	link->fresh = take_word(&at, "fresh");
	link->device |= take_word(&at, "device");
	err = parse_end(&at, left, error);
	if (err)
		return err;
	if (!take_word(&at, "=>"))
		return kft_reject(error, at, "expected '=>' between blanks");
	if (strcmp(at, "callback")) {
		err = parse_end(&at, right, error) ?:
		      check_spec(&right->prog->spec, right->pattern.spec, 1, false, error);
		if (!err && *at && *at != '#')
			err = kft_reject(error, at, "expected the end of the line");
	}
	/* Only the returns of recorded calls are seen, so nobody else's could replace the key. */
	if (!err && link->fresh && left->prog->spec.nr_return)
		return kft_reject(error, left->pattern.spec, "a fresh key cannot be read at return");
	return err ?: check_spec(&left->prog->spec, left->pattern.spec, right->prog ? 1 : 2, true,
				 error);
}

const struct kft_link *kft_link_find(const char *text)
{
	const struct kft_link *link;

	list_for_each_entry(link, &links, node)
		if (!strcmp(link->text, text))
			return link;
	return NULL;
}

static void add(struct kft_link *link)
{
	const struct kft_link *other;

	link->channel = (unsigned long)link;
	list_for_each_entry(other, &links, node)
		if (!strcmp(other->name, link->name))
			link->channel = other->channel;
	list_add(&link->node, &links);
	nr_links++;
}

int kft_link_add(const char *text, kft_link_check *check, struct kft_parse_error *error)
{
	bool is_new = !kft_link_find(text);
	size_t size = strlen(text) + 1;
	struct kft_link *link;
	int err;

	if (is_new && nr_links == LINKS_EVER_MAX)
		return kft_reject(error, NULL,
				  "%d links have been written since the load: reload the module",
				  LINKS_EVER_MAX);
	link = kzalloc(struct_size(link, text, size), GFP_KERNEL);
	if (!link)
		return -ENOMEM;
	memcpy(link->text, text, size);
	err = parse(link, error) ?: check(link, error);
	if (err == -EINVAL && error->at)
		error->at = text + (error->at - link->text);
	if (!err && is_new)
		add(link);
	else
		kfree(link);
	return err;
}

void kft_links_exit(void)
{
	struct kft_link *link, *next;

	list_for_each_entry_safe(link, next, &links, node)
		kfree(link);
}
