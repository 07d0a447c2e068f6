// SPDX-License-Identifier: GPL-2.0
#include "lib/decode.h"
#include "recursion.h"
#include "state.h"

/* The usual preempt counts have fewer than this many preempt_disable()s, and of bottom halves. */
#define USUAL_DEPTHS	6
#define USUAL_BH_DEPTHS	4

DEFINE_PER_CPU(u32, kft_blocked_context);
unsigned long kft_trampolines[2] __read_mostly;
unsigned long kft_plain_callers __read_mostly = ULONG_MAX;
unsigned long kft_stub_entry __read_mostly, kft_stub_return __read_mostly;
struct kft_known_states kft_known_states __read_mostly;

static __always_inline u16 state_of(kft_preempt_t count, u32 softirqs, unsigned int held)
{
	unsigned int depth = count & PREEMPT_MASK;

	return min(depth - min(depth, held), 15U) |
	       (softirqs & SOFTIRQ_OFFSET ? KFT_STATE_SOFTIRQ : 0) |
	       (softirqs & ~SOFTIRQ_OFFSET ? KFT_STATE_BH_OFF : 0) |
	       /* An NMI counts itself as a hard interrupt too. */
	       (count & HARDIRQ_MASK ? KFT_STATE_HARDIRQ : 0) |
	       (count & ~KFT_NO_RESCHED & NMI_MASK ? KFT_STATE_NMI : 0) |
	       (count & KFT_NO_RESCHED ? 0 : KFT_STATE_RESCHED);
}

u16 kft_state_slow(unsigned int held)
{
	unsigned long locks = current->trace_recursion & KFT_RECURSION_LOCKS;

	/* When ftrace shares a site between callbacks, it disables preemption too. */
	for (; locks; locks &= locks - 1)
		held++;
	return state_of(kft_raw_preempt_count(), softirq_count(), held) |
	       min_t(unsigned int, kft_migration_disabled(), 15) << 4;
}

static void add_known_state(kft_preempt_t count)
{
	unsigned int slot = kft_known_state_slot(count);

	kft_known_states.counts[slot] = count;
	kft_known_states.states[slot] = state_of(count, count & SOFTIRQ_MASK, 1) |
					KFT_STATE_IRQS_OFF;
	kft_known_states.levels[slot] = kft_state_level(kft_known_states.states[slot]);
}

void kft_known_states_init(void)
{
	unsigned int depth, softirqs, hardirq;

	memset(kft_known_states.counts, 0xff, sizeof(kft_known_states.counts));
	for (depth = 0; depth < USUAL_DEPTHS; depth++) {
		for (softirqs = 0; softirqs < 2 * USUAL_BH_DEPTHS; softirqs++) {
			for (hardirq = 0; hardirq < 2; hardirq++) {
				u32 count = (depth + 1) * PREEMPT_DISABLE_OFFSET +
					    softirqs * SOFTIRQ_OFFSET + hardirq * HARDIRQ_OFFSET;

				add_known_state(count);
				add_known_state(count | KFT_NO_RESCHED);
			}
		}
	}
}
