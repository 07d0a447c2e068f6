/* SPDX-License-Identifier: GPL-2.0 */
/* The web page, which is one file that works offline. */
#ifndef VIEWS_HTML_H
#define VIEWS_HTML_H

#include "base/writer.h"
#include "calls/examples.h"

/* A page has at most so many call paths, and as many pairs of a caller and a callee. */
#define PAGE_PATHS_MAX	200000

/* The text of the files in page/, which html.c embeds. */
extern const char page_html[], page_style[], page_script[];

/*
 * Writes the totals of @examples->paths as a profile, a flame graph, and callers and callees. If
 * those are timed, it reads the files twice more for single calls. Returns -1 if that fails, and
 * has then written nothing.
 */
int view_page(struct examples *examples, const char *title, struct writer *out);

#endif /* VIEWS_HTML_H */
