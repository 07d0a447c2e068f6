/* SPDX-License-Identifier: GPL-2.0 */
/* Measures escaped UTF-8 text in the columns of a terminal. Colours and marks take none. */
#ifndef VIEWS_TEXT_WIDTH_H
#define VIEWS_TEXT_WIDTH_H

int text_width(const char *at, const char *end);

/* Returns the end of as much text as @room columns hold. That is never inside an escape. */
const char *skip_columns(const char *at, const char *end, int room);

#endif /* VIEWS_TEXT_WIDTH_H */
