/* SPDX-License-Identifier: GPL-2.0 */
/* One offline page with a profile, a flame graph, and each function's callers and callees. */
#ifndef VIEWS_HTML_H
#define VIEWS_HTML_H

#include "base/writer.h"
#include "calls/paths.h"

/* @title may hold any bytes. */
void view_html(struct paths *paths, const char *title, struct writer *out);

#endif /* VIEWS_HTML_H */
