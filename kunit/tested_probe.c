// SPDX-License-Identifier: GPL-2.0
/* The tested sources of probe/. Its fast paths are inline, and sim_hooks.c compiles them. */
#include "sim_stack.h"

#include "probe/call.c"
#include "probe/capture.c"
#include "probe/counters.c"
#include "probe/fetch.c"
#include "probe/handoff.c"
#include "probe/handoff_sites.c"
#include "probe/hooked_returns.c"
#include "probe/nesting.c"
#include "probe/open_calls.c"
#include "probe/operand.c"
#include "probe/pathname.c"
#include "probe/perf_counts.c"
#include "probe/return.c"
#include "probe/scope.c"
#include "probe/stack_memo.c"
#include "probe/task_filter.c"
#include "probe/throttle.c"
#include "probe/trigger.c"
#include "probe/user_files.c"
#include "probe/ustack.c"
#include "probe/verify.c"
#include "arch/user.c"
#include "probe/waiting.c"

/* trigger.c has a static function of the same name. */
#define store store_marker
#include "probe/marker.c"
