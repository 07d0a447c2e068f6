/* SPDX-License-Identifier: GPL-2.0 */
/* What another verb needs in order to judge and name results exactly as "errors" does. */
#ifndef COMMANDS_ERRORS_H
#define COMMANDS_ERRORS_H

#include "calls/conventions.h"

/* These read the files of --codes and --conventions. They return 0 or EXIT_FAILURE. */
int add_codes(struct codes *codes, const char *path);
int add_conventions(struct conventions *conventions, const char *path);

/* Adds the codes of the drivers' installed headers. Codes that were added earlier win. */
void read_installed_codes(struct conventions *conventions);

/* Like input_open_one(), but an old or a cut-off recording gets the summary of its results too. */
struct source *open_with_results(const char *path);

#endif /* COMMANDS_ERRORS_H */
