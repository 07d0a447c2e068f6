// SPDX-License-Identifier: GPL-2.0
/* The tested sources of probe/. Its fast paths are inline, and sim.c compiles them. */
#include "probe/call.c"
#include "probe/capture.c"
#include "probe/counters.c"
#include "probe/fetch.c"
#include "probe/hooked_returns.c"
#include "probe/scope.c"
#include "probe/task_filter.c"
#include "probe/throttle.c"
#include "probe/trigger.c"
#include "probe/verify.c"
