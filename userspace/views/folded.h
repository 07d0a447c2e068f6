/* SPDX-License-Identifier: GPL-2.0 */
/* Call paths as "outer;inner WEIGHT" lines, which FlameGraph and speedscope read. */
#ifndef VIEWS_FOLDED_H
#define VIEWS_FOLDED_H

#include "base/writer.h"
#include "calls/paths.h"

/* The weight is self time in nanoseconds if @by_time, and otherwise calls. */
void view_folded(const struct paths *paths, bool by_time, struct writer *out);

#endif /* VIEWS_FOLDED_H */
