/* SPDX-License-Identifier: GPL-2.0 */
/* Tells which calls the options kept out of a recording, and which functions had none at all. */
#ifndef CONTROL_OMISSIONS_H
#define CONTROL_OMISSIONS_H

#include "control/summary.h"

void omissions_print(const struct summary *summary);

#endif /* CONTROL_OMISSIONS_H */
