/* SPDX-License-Identifier: GPL-2.0 */
/* Tells which calls the options kept out of a recording, and which functions had none at all. */
#ifndef RECORD_OMISSIONS_H
#define RECORD_OMISSIONS_H

#include "record/summary.h"

void omissions_print(const struct summary *summary);

#endif /* RECORD_OMISSIONS_H */
