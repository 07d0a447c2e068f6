// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/number.h"
#include "commands/command.h"
#include "commands/listing.h"
#include "commands/pager.h"
#include "views/layout.h"
#include "views/open_calls.h"

/* The width of a terminal that does not tell its own, as on a serial line. */
#define DEFAULT_WIDTH	80

static int check_colour(void *unused, const char *value)
{
	if (strcmp(value, "auto") && strcmp(value, "always") && strcmp(value, "never"))
		return complain("--color '%s': expected auto, always or never", shown(value));
	return 0;
}

static int parse_width(void *request, const char *value)
{
	struct listing *listing = request;
	u64 width;

	if (!parse_number(value, 10, &width) || (width && width < VIEW_WIDTH_MIN) ||
	    width > USHRT_MAX)
		return complain("--width '%s': expected %d to %d columns, or 0 for no limit",
				shown(value), VIEW_WIDTH_MIN, USHRT_MAX);
	listing->view.width = (unsigned int)width;
	return 0;
}

static int check_layout(const struct listing *listing)
{
	if (listing->fold && listing->no_fold)
		return complain("--fold and --no-fold contradict each other; give one of them");
	if (listing->fold && (listing->json || listing->flat))
		return complain("--fold folds the loops of a tree, and %s prints no tree",
				listing->json ? "--json" : "--flat");
	if (listing->open && (listing->fold || listing->flat || listing->view.time))
		return complain("--open prints a list of its own, to which %s does not apply",
				listing->fold ? "--fold" : listing->flat ? "--flat" : "--time");
	if (listing->json && (listing->view.width || listing->view.no_args))
		return complain("%s shortens text, and --json prints whole objects" MORE
				"pick their keys with jq instead",
				listing->view.no_args ? "--no-args" : "--width");
	return 0;
}

int listing_parse(struct listing *listing, int argc, char **argv, char path_letter)
{
	const struct verb_option options[] = {
		{ NULL, path_letter, .value = &listing->path, .values = &listing->paths },
		{ "json", .flag = &listing->json },
		{ "flat", .flag = &listing->flat },
		{ "open", .flag = &listing->open },
		{ "time", .flag = &listing->view.time },
		{ "raw", .flag = &listing->raw },
		{ "debuginfo", .values = &listing->debuginfo },
		{ "debuginfod", .flag = &listing->debuginfod, .parse = allow_debuginfod },
		{ "header", .values = &listing->headers.files },
		{ NULL, 'I', .values = &listing->headers.directories },
		{ "source", .flag = &listing->source },
		{ "fold", .flag = &listing->fold },
		{ "no-fold", .flag = &listing->no_fold },
		{ "no-args", .flag = &listing->view.no_args },
		{ "width", .value = &listing->width, .parse = parse_width },
		{ "color", .value = &listing->colour, .parse = check_colour },
		{ "no-pager", .flag = &listing->no_pager },
		{ 0 }
	};

	return parse_options(argc, argv, options, listing, &listing->view.selection) ?:
	       check_layout(listing);
}

static bool wants_colour(const struct listing *listing, int fd)
{
	if (listing->colour && strcmp(listing->colour, "auto"))
		return !strcmp(listing->colour, "always");
	return terminal_has_colour(fd);
}

static unsigned int terminal_width(int fd)
{
	struct winsize window = { 0 };
	u64 width;

	if (!parse_number(getenv("COLUMNS") ?: "", 10, &width) || !width)
		width = ioctl(fd, TIOCGWINSZ, &window) ? 0 : window.ws_col;
	return (unsigned int)MIN(MAX(width ?: DEFAULT_WIDTH, VIEW_WIDTH_MIN), USHRT_MAX);
}

/* Only a terminal gets loops folded and lines shortened unasked, since scripts read the rest. */
static void choose_layout(struct listing *listing, int fd)
{
	struct view_options *view = &listing->view;
	bool for_reading = isatty(fd) && !listing->json;

	view->fold = !listing->no_fold;
	view->loops = listing->fold || (for_reading && view->fold && !listing->flat &&
					!listing->open);
	if (for_reading && !listing->width)
		view->width = terminal_width(fd);
	view->colour = wants_colour(listing, fd);
}

int listing_print(struct listing *listing, struct source *source, struct writer *out)
{
	struct view_options *view = &listing->view;
	struct writer *text;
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
	choose_layout(listing, out->fd);
	pager = listing->no_pager ? 0 : pager_start(out);
	text = layout_open(view, out);
	if (listing->open)
		view_open(source, view, listing->json, text);
	else if (listing->json)
		view_json(source, view, out);
	else if (listing->flat)
		view_text(source, view, text);
	else
		view_tree(source, view, text);
	layout_close(view, text);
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
	refused |= selection_missed(&view->selection);
	return source_close(source) || refused ? EXIT_FAILURE : EXIT_SUCCESS;
}
