// SPDX-License-Identifier: GPL-2.0
/* The slow path, and the data that all paths read. */
#include "call.h"

static struct kft_site no_slots[1];
struct kft_sites kft_no_sites = { .slots = no_slots };
struct kft_sites __rcu *kft_sites __read_mostly = RCU_INITIALIZER(&kft_no_sites);

struct kft_call_limit kft_call_limit;

void kft_slow_entry(unsigned long ip, unsigned long caller, struct ftrace_regs *fregs, u16 state)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);
	struct kft_writer writer = { .state = state };
	struct kft_probe probe = { ip, &call, fregs, &writer, kft_slow_flags() };

	kft_probe_call(KFT_PATH_SLOW, &probe);
}
