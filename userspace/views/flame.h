/* SPDX-License-Identifier: GPL-2.0 */
/* A flame graph as one SVG file, with no script and nothing to fetch. */
#ifndef VIEWS_FLAME_H
#define VIEWS_FLAME_H

#include "base/writer.h"
#include "calls/paths.h"

/* Widths are time if @by_time, and otherwise calls. @title may hold any bytes. */
void view_flame(const struct paths *paths, bool by_time, const char *title, struct writer *out);

#endif /* VIEWS_FLAME_H */
