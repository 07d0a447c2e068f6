/* SPDX-License-Identifier: GPL-2.0 */
/* Gives a recording the names of the running module. */
#ifndef CONTROL_NAMES_H
#define CONTROL_NAMES_H

#include "file/recording.h"

/* Does recording_start(). The module stays in use until recording_free(). */
int recording_start_live(struct recording *recording, const struct output *output);

#endif /* CONTROL_NAMES_H */
