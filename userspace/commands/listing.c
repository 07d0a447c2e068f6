// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "base/message.h"
#include "commands/listing.h"
#include "commands/pager.h"

enum {
	OPTION_JSON = 256,
	OPTION_FLAT,
	OPTION_RAW,
	OPTION_SOURCE,
	OPTION_NO_FOLD,
	OPTION_COLOUR,
	OPTION_NO_PAGER,
};

const struct option listing_words[] = {
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "flat", no_argument, NULL, OPTION_FLAT },
	{ "raw", no_argument, NULL, OPTION_RAW },
	{ "debuginfo", required_argument, NULL, LISTING_DEBUGINFO },
	{ "source", no_argument, NULL, OPTION_SOURCE },
	{ "no-fold", no_argument, NULL, OPTION_NO_FOLD },
	{ "color", required_argument, NULL, OPTION_COLOUR },
	{ "no-pager", no_argument, NULL, OPTION_NO_PAGER },
	SELECT_WORDS,
	{ 0 }
};

static int set_colour(struct listing *listing, const char *value)
{
	static const char *const words[] = {
		[COLOUR_AUTO] = "auto", [COLOUR_ALWAYS] = "always", [COLOUR_NEVER] = "never",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcmp(value, words[i])) {
			listing->colour = i;
			return 0;
		}
	}
	return complain("--color '%s': expected auto, always or never", shown(value));
}

int listing_option(struct listing *listing, int option, const char *value)
{
	switch (option) {
	case OPTION_JSON:
		listing->json = true;
		return 0;
	case OPTION_FLAT:
		listing->flat = true;
		return 0;
	case OPTION_RAW:
		listing->raw = true;
		return 0;
	case LISTING_DEBUGINFO:
		array_add(listing->debuginfo, listing->nr_debuginfo, value);
		return 0;
	case OPTION_SOURCE:
		listing->source = true;
		return 0;
	case OPTION_NO_FOLD:
		listing->no_fold = true;
		return 0;
	case OPTION_NO_PAGER:
		listing->no_pager = true;
		return 0;
	case OPTION_COLOUR:
		return set_colour(listing, value);
	default:
		return select_option(&listing->view.selection, option, value);
	}
}

static bool wants_colour(const struct listing *listing, int fd)
{
	const char *error = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (listing->colour != COLOUR_AUTO)
		return listing->colour == COLOUR_ALWAYS;
	return isatty(fd) && !(error && *error) && !(terminal && !strcmp(terminal, "dumb"));
}

int listing_print(struct listing *listing, struct source *source, struct writer *out)
{
	struct view_options *view = &listing->view;
	bool refused;
	pid_t pager;

	if (!source)
		return EXIT_FAILURE;
	selection_check(&view->selection, source);
	source->raw = listing->raw;
	view->frames = listing->raw ? NULL : frames_new(source);
	view->lines = listing->source ? lines_new(listing->debuginfo, listing->nr_debuginfo) : NULL;
	view->fold = !listing->no_fold;
	view->colour = wants_colour(listing, out->fd);
	pager = listing->no_pager ? 0 : pager_start(out);
	if (listing->json)
		view_json(source, view, out);
	else if (listing->flat)
		view_text(source, view, out);
	else
		view_tree(source, view, out);
	pager_finish(pager, out);
	writer_flush(out);
	selection_finish(&view->selection);
	if (view->forgotten)
		complain(FORGOTTEN_TEXT, view->forgotten);
	if (source->untyped && !source->raw) {
		complain("arg1, arg2... are raw registers, of functions whose prototypes are unknown"
			 MORE "for names and types, build with -g, or give record or dump --debuginfo PATH");
	}
	refused = view->lines && lines_refused(view->lines);
	lines_free(view->lines);
	frames_free(view->frames);
	return source_close(source) || refused ? EXIT_FAILURE : EXIT_SUCCESS;
}
