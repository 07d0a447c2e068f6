/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to print a source. Each reads it to the end, or until the writer fails. */
#ifndef VIEWS_VIEWS_H
#define VIEWS_VIEWS_H

#include "base/writer.h"
#include "trace/source.h"

/* The lines of the module's trace file. */
void view_text(struct source *source, struct writer *out);

/* One JSON object a line. */
void view_json(struct source *source, struct writer *out);

#endif /* VIEWS_VIEWS_H */
