/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the source around a check for what the compiler has left out of the line table. */
#ifndef VIEWS_ERROR_TEXT_H
#define VIEWS_ERROR_TEXT_H

#include "debuginfo/source_text.h"

/* The source file of the innermost line of @where, and the name of the error to look for. */
struct error_text {
	struct source_texts *texts;
	struct line_info where;
	const char *error;
};

/* Returns line @number, or NULL. */
const char *error_text_line(const struct error_text *text, unsigned int number);

/* Whether line @number returns or assigns the error; or @otherwise if that cannot be told. */
bool error_text_gives(const struct error_text *text, unsigned int number, bool otherwise);

/* Returns the line in the body of the condition at @check that gives the error, or 0. */
unsigned int error_text_result(const struct error_text *text, unsigned int check);

/* Whether line @number has a condition with the same outcome as the one at @check. */
bool error_text_is_twin(const struct error_text *text, unsigned int number, unsigned int check);

#endif /* VIEWS_ERROR_TEXT_H */
