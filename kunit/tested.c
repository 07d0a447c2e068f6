// SPDX-License-Identifier: GPL-2.0
/*
 * The tested sources of the module's lower folders. Each higher folder has a file like this of
 * its own, so that static names cannot clash between folders. steps.c builds ring/ring.c.
 */
#include <linux/module.h>

#include "sim_stack.h"

#include "ring/clock.c"
#include "ring/record.c"
#include "ring/stacks.c"

#include "arch/jit.c"
#include "arch/nofault.c"
#include "arch/percpu.c"
#include "arch/state.c"
#ifdef CONFIG_X86_64
#include "arch/x86_bpf.c"
#include "arch/x86_unwind.c"
#else
#include "arch/arm64_bpf.c"
#include "arch/arm64_unwind.c"
#endif
#ifdef CONFIG_UNWINDER_ORC
#include "arch/x86_orc.c"
#include "arch/x86_orc_steps.c"
#elif defined(CONFIG_X86_64)
#include "arch/x86_frames.c"
#endif

#include "base/lock.c"

#include "lib/decode.c"
#include "lib/parse_error.c"
#include "lib/pattern.c"
