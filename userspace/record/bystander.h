/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the recorder out of a trace that its own work would feed. */
#ifndef RECORD_BYSTANDER_H
#define RECORD_BYSTANDER_H

#include "control/settings.h"

/*
 * Narrows the tasks of @wanted if need be. Comes before any thread starts.
 * Returns whether it did.
 */
bool bystander_exclude_self(struct settings *wanted);

#endif /* RECORD_BYSTANDER_H */
