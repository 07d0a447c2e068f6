/* SPDX-License-Identifier: GPL-2.0 */
/* Matches a profile's threads to a recording's tasks, and its clock to the recording's. */
#ifndef IMPORT_ALIGN_H
#define IMPORT_ALIGN_H

#include "import/gpu_profile.h"
#include "import/survey.h"

/*
 * The wall clock must have placed @profile already. This corrects that, fills in @fit, and says
 * what it found. The profile then refers to @survey.
 */
int align_profile(struct gpu_profile *profile, const struct survey *survey, struct clock_fit *fit);

#endif /* IMPORT_ALIGN_H */
