/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the state of the CPU as the traced code had it, in KFT_STATE_* bits: the interrupt
 * context, and whether interrupts, bottom halves, preemption or migration were disabled.
 */
#ifndef KFT_ARCH_STATE_H
#define KFT_ARCH_STATE_H

#include "arch.h"

#define KFT_STATE_INTERRUPT	(KFT_STATE_SOFTIRQ | KFT_STATE_HARDIRQ | KFT_STATE_NMI)

/*
 * Works out any state, but for KFT_STATE_IRQS_OFF. The tracer and the kernel's hooks disable
 * preemption on the way here, and @held is how often. ftrace's recursion locks are not included
 * in that, because the task records them.
 */
u16 kft_state_slow(unsigned int held);

/* The same with KFT_STATE_IRQS_OFF, for a caller that has disabled preemption once. */
static __always_inline u16 kft_state(void)
{
	return kft_state_slow(1) | (irqs_disabled() ? KFT_STATE_IRQS_OFF : 0);
}

/* The same in a tracepoint's probe. */
static __always_inline u16 kft_tracepoint_state(void)
{
	return kft_state_slow(1 + KFT_TRACEPOINTS_DISABLE_PREEMPTION) |
	       (irqs_disabled() ? KFT_STATE_IRQS_OFF : 0);
}

/*
 * The state of the code that has hit a breakpoint, for the handler. @held is as above. On x86-64
 * that exception counts as an NMI, and on arm64 it disables preemption.
 */
static inline u16 kft_trap_state(const struct pt_regs *regs, unsigned int held)
{
	u16 state = kft_state_slow(held + IS_ENABLED(CONFIG_ARM64));

	if (IS_ENABLED(CONFIG_X86_64) && hardirq_count() == HARDIRQ_OFFSET)
		state &= ~KFT_STATE_HARDIRQ;
	if (IS_ENABLED(CONFIG_X86_64) && (preempt_count() & NMI_MASK) <= NMI_OFFSET)
		state &= ~KFT_STATE_NMI;
	return state | (kft_regs_irqs_off(regs) ? KFT_STATE_IRQS_OFF : 0);
}

/* The interrupt level that the preempt count shows, as kft_state_level() would give it. */
static __always_inline unsigned int kft_current_level(void)
{
	return in_nmi() ? 3 : hardirq_count() ? 2 : !!in_serving_softirq();
}

/*
 * The states that go with the usual preempt counts, so that a call costs the same in every
 * context. They have KFT_STATE_IRQS_OFF set. No state in an NMI is among them.
 */
#define KFT_KNOWN_STATE_BITS	8

struct kft_known_states {
	kft_preempt_t counts[1 << KFT_KNOWN_STATE_BITS];
	u32 states[1 << KFT_KNOWN_STATE_BITS];
	u8 levels[1 << KFT_KNOWN_STATE_BITS];
};

extern struct kft_known_states kft_known_states;

void kft_known_states_init(void);

/* One multiplication gathers the low bits of each of the count's fields in its top byte. */
static __always_inline unsigned int kft_known_state_slot(kft_preempt_t count)
{
	const unsigned int low = BITS_PER_TYPE(count) - KFT_KNOWN_STATE_BITS;
	const kft_preempt_t gather = BIT(low - PREEMPT_SHIFT) | BIT(low + 3 - SOFTIRQ_SHIFT) |
				     BIT(low + 6 - HARDIRQ_SHIFT) | 1;

	return count * gather >> low;
}

/* Nonzero if the state cannot be a usual one, or if kft_site_may_be_shared(). */
static __always_inline u32 kft_state_obstacles(void)
{
	return kft_migration_disabled() | (u32)current->trace_recursion |
	       (IS_ENABLED(CONFIG_PREEMPT_RT) ? softirq_count() : 0);
}

/* The rest of kft_usual_state(), once there is no obstacle. */
static __always_inline bool kft_known_state(u32 *state, unsigned long *level)
{
	kft_preempt_t count;
	unsigned long slot;

	barrier();
	count = kft_raw_preempt_count();
	slot = kft_known_state_slot(count);
	if (unlikely(kft_known_states.counts[slot] != count))
		return false;
	*state = kft_irqs_on_bit();
	*state ^= kft_known_states.states[slot];
	OPTIMIZER_HIDE_VAR(*state);	/* or the compiler may keep the two halves */
	*level = kft_known_states.levels[slot];
	return true;
}

/*
 * Sets *@state to kft_state(), and *@level to its interrupt level. Returns false instead if the
 * state is not a usual one, if kft_site_may_be_shared(), or if @obstacles is not 0. Testing that
 * here saves the caller a branch.
 */
static __always_inline bool kft_usual_state(u32 obstacles, u32 *state, unsigned long *level)
{
	return likely(!(kft_state_obstacles() | obstacles)) && kft_known_state(state, level);
}

#endif /* KFT_ARCH_STATE_H */
