// SPDX-License-Identifier: GPL-2.0
/* The slow path, and the data that all paths read. */
#include "call.h"

static struct kft_site no_slots[1];
static struct kft_filtered __percpu *no_counters[1];
struct kft_sites kft_no_sites = { .slots = no_slots, .filtered = no_counters };
struct kft_sites __rcu *kft_sites __read_mostly = RCU_INITIALIZER(&kft_no_sites);

struct kft_call_limit kft_call_limit;

void kft_slow_entry(unsigned long ip, struct kft_call *call, u16 state)
{
	struct kft_writer writer = { .state = state };
	struct kft_probe probe = { ip, call, &writer, kft_slow_flags() };

	kft_probe_call(KFT_PATH_SLOW, &probe);
}

/* The attribute lets the compiler drop the tests of @hook and @pending. */
__attribute__((nonnull))
bool kft_slow_hooked_call(struct kft_return_hook *hook, unsigned long ip, struct kft_call *call,
			  u16 state, struct kft_return_data *pending)
{
	struct kft_writer writer = { .state = state };
	struct kft_probe probe = { ip, call, &writer, kft_slow_flags(), hook, pending };

	return kft_probe_call(KFT_PATH_SLOW, &probe) == KFT_HOOK_RETURN;
}

void kft_slow_return(const struct kft_return_data *pending, const unsigned long *regs, u16 state)
{
	kft_probe_return(KFT_PATH_SLOW, pending, regs, state);
}
