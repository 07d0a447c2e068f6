/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a call into an event: its arguments, caller and stack. */
#ifndef KFT_CAPTURE_H
#define KFT_CAPTURE_H

#include "calls.h"
#include "record.h"

/* With near addresses and no arguments. */
#define KFT_ENTRY_SIZE	16
#define KFT_CALL_SIZE	20
#define KFT_EXIT_SIZE	32

/* Whether a return address can be stored as it is, in one word. */
static __always_inline bool kft_is_plain_caller(unsigned long caller)
{
	return likely(caller > kft_live.plain_callers) ||
	       (kft_is_near(caller) && !kft_is_trampoline(caller));
}

/*
 * Puts the arguments for which @base + @step times their number is at most
 * @limit, which spares the caller from working out a count.
 */
static __always_inline void kft_put_args_by(u32 *at, const struct kft_call *call, u32 limit,
					    u32 base, u32 step)
{
	unsigned int i;

	/* One test serves the first three. */
	if (likely(limit >= base + 3 * step)) {
#pragma GCC unroll 8
		for (i = 0; i < KFT_ARG_REGS; i++) {
			if (i >= 3 && limit == base + i * step)
				break;
			kft_put64(at + 2 * i, call->regs[kft_arg_reg(i)]);
		}
	} else if (limit > base) {
		kft_put64(at, call->regs[kft_arg_reg(0)]);
		if (limit > base + step)
			kft_put64(at + 2, call->regs[kft_arg_reg(1)]);
	}
}

static __always_inline u32 *kft_put_args(u32 *at, const struct kft_call *call, unsigned int count)
{
	kft_put_args_by(at, call, count, 0, 1);
	return at + 2 * count;
}

/* Returns the end. @near may be true only if the function's address is. */
static __always_inline u32 *kft_put_exit(const struct kft_slot *slot, u32 size, bool near,
					 u16 state, const struct kft_return *pending,
					 const unsigned long *regs)
{
	/* Counters that are a few ticks apart must not make a quick migration look endless. */
	s64 duration = max_t(s64, slot->ticks - pending->ticks, 0);
	u32 *at = slot->words;

	*at++ = kft_first_word(KFT_REC_EXIT, size, state);
	*at++ = kft_stamp(pending->ticks + duration, 0) | pending->position;
	if (near)
		*at++ = pending->func - KFT_TEXT_BASE;
	else
		at = kft_put_address(at, pending->func);
	*at++ = pending->nesting;
	at = kft_put64(at, duration);
	return kft_put64(at, regs[KFT_RETURN_REG]);
}

/* As kft_condition_holds(), within the budget for interrupts: -EBUSY if the call was shed. */
int kft_capture_condition(const struct kft_writer *writer, const struct kft_fetch_spec *settings,
			  const struct kft_call *call);

/* In place of a nesting word, for an event outside any graph. */
#define KFT_FLAT	0

/*
 * Records the entry of @call or counts it as lost, and sets *@ticks. Returns
 * false if it was shed. May correct call->caller.
 */
bool kft_capture_entry(const struct kft_writer *writer, const struct kft_site *site,
		       struct kft_call *call, u32 nesting, u64 *ticks);

void kft_capture_exit(const struct kft_writer *writer, const struct kft_return *pending,
		      const unsigned long *regs);

#endif /* KFT_CAPTURE_H */
