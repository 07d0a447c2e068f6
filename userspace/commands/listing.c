// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "commands/command.h"
#include "commands/listing.h"
#include "commands/pager.h"

static int check_colour(void *unused, const char *value)
{
	if (strcmp(value, "auto") && strcmp(value, "always") && strcmp(value, "never"))
		return complain("--color '%s': expected auto, always or never", shown(value));
	return 0;
}

int listing_parse(struct listing *listing, int argc, char **argv, char path_letter)
{
	const struct verb_option options[] = {
		{ NULL, path_letter, .value = &listing->path },
		{ "json", .flag = &listing->json },
		{ "flat", .flag = &listing->flat },
		{ "time", .flag = &listing->view.time },
		{ "raw", .flag = &listing->raw },
		{ "debuginfo", .values = &listing->debuginfo },
		{ "debuginfod", .flag = &listing->debuginfod, .parse = allow_debuginfod },
		{ "header", .values = &listing->headers.files },
		{ NULL, 'I', .values = &listing->headers.directories },
		{ "source", .flag = &listing->source },
		{ "no-fold", .flag = &listing->no_fold },
		{ "color", .value = &listing->colour, .parse = check_colour },
		{ "no-pager", .flag = &listing->no_pager },
		{ 0 }
	};

	return parse_options(argc, argv, options, NULL, &listing->view.selection);
}

static bool wants_colour(const struct listing *listing, int fd)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (listing->colour && strcmp(listing->colour, "auto"))
		return !strcmp(listing->colour, "always");
	return isatty(fd) && !(no_colour && *no_colour) && !(terminal && !strcmp(terminal, "dumb"));
}

int listing_print(struct listing *listing, struct source *source, struct writer *out)
{
	struct view_options *view = &listing->view;
	bool refused;
	pid_t pager;

	if (!source)
		return EXIT_FAILURE;
	selection_check(&view->selection, source);
	if (selection_missed(&view->selection)) {
		source_close(source);
		return EXIT_FAILURE;
	}
	source->raw = listing->raw;
	ioctls_add(&source->value_names.ioctls, listing->headers.names ?: "", true);
	view->frames = listing->raw ? NULL : frames_new(source);
	if (listing->source)
		view->lines = lines_new(listing->debuginfo.all, listing->debuginfo.count);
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
	if (view->losses.forgotten)
		complain(FORGOTTEN_TEXT, view->losses.forgotten);
	if (view->losses.handoffs_forgotten)
		complain(HANDOFFS_FORGOTTEN_TEXT, view->losses.handoffs_forgotten);
	if (source->untyped && !source->raw) {
		complain("arg1, arg2... are raw registers, of functions whose prototypes are unknown"
			 MORE "for names and types, build with -g, or give record or dump --debuginfo PATH");
	}
	refused = view->lines && lines_refused(view->lines);
	lines_free(view->lines);
	frames_free(view->frames);
	return source_close(source) || refused ? EXIT_FAILURE : EXIT_SUCCESS;
}
