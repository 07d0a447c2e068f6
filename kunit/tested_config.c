// SPDX-License-Identifier: GPL-2.0
/* The tested sources of config/, and the parser of fetch specs. */
#include "config/cgroups.c"
#include "config/counts.c"
#include "config/filtered.c"
#include "config/rules.c"
#include "config/site_table.c"
#include "config/task_rules.c"
#include "config/ustack.c"

#include "lib/condition.c"
#include "lib/escape.c"
#include "lib/fetch_spec.c"
#include "lib/fetch_syntax.c"
#include "lib/layout.c"
