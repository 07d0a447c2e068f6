/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording came to: why it is empty, or why it has gaps, and what to do about it. */
#ifndef CONTROL_SUMMARY_H
#define CONTROL_SUMMARY_H

#include "control/settings.h"
#include "file/recording.h"

/* @functions and @stats are the texts of those files. The recording is finished. */
void summary_print(const struct recording *recording, const struct settings *settings,
		   const char *functions, const char *stats, bool left_self_out);

#endif /* CONTROL_SUMMARY_H */
