// SPDX-License-Identifier: GPL-2.0
/* The tested sources of hooks/. */
#include <linux/mm.h>

/* The pools are sized by the free memory, so a test must be able to say how much there is. */
#define si_mem_available sim_available_pages

#include "sim.h"

/* No probe runs while a test changes the hooks, and each wait would take a tenth of a second. */
#define kft_wait_for_writers() barrier()

#include "hooks/ftrace.c"
#include "hooks/ftrace_filter.c"
#include "hooks/pools.c"
#include "hooks/return_ops.c"
#include "hooks/returns.c"
