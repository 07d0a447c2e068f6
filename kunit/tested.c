// SPDX-License-Identifier: GPL-2.0
/* The module's sources that the suites test, but for the ring: see steps.c. */
#include <linux/module.h>
#include <linux/stringhash.h>

#include "ring/clock.c"
#include "lib/decode.c"
#include "arch/state.c"
#include "arch/jit.c"
#include "lib/pattern.c"
#include "ring/record.c"
#include "lib/parse_error.c"
#include "config/rules.c"
#include "ring/stacks.c"

#ifdef CONFIG_X86_64
#include "arch/x86_bpf.c"
#include "arch/x86_unwind.c"
#else
#include "arch/arm64_bpf.c"
#include "arch/arm64_unwind.c"
#endif
#ifdef CONFIG_UNWINDER_ORC
#include "arch/x86_orc.c"
#elif defined(CONFIG_X86_64)
#include "arch/x86_frames.c"
#endif

/* Stands in for hooked.c: the suites hook no returns. */
unsigned long kft_hooked_caller(struct kft_hooked_cursor *cursor, unsigned long frame_addr)
{
	return 0;
}

/* Stands in for symbols.c. A clone must hash as its original does. */
u32 kft_name_hash(const char *name)
{
	return full_name_hash(NULL, name, kft_base_length(name));
}

MODULE_DESCRIPTION("KUnit suites for kftrace");
MODULE_LICENSE("GPL");
