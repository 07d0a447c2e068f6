// SPDX-License-Identifier: GPL-2.0
#include "capture.h"
#include "shed.h"

/* Returns the time. */
static __always_inline u64 store_entry(const struct kft_writer *writer,
				       const struct kft_site *site, struct kft_call *call,
				       u32 nesting, bool shed_stack)
{
	struct kft_stack *stack = &kft_scratch(writer)->stack;
	unsigned int nr_args = READ_ONCE(site->nr_args);
	struct kft_slot slot;
	u32 size, *at;

	if (unlikely(kft_is_trampoline(call->caller)))
		call->caller = kft_unwind_caller(writer->cpu, call, stack);
	size = 8 + kft_address_size(site->func) + kft_address_size(call->caller) +
	       (nesting != KFT_FLAT ? 4 : 0) + 8 * nr_args;

	if (READ_ONCE(kft_live.detours) & BIT(KFT_DETOUR_STACK)) {
		if (unlikely(shed_stack)) {
			stack->count = 0;
			stack->flags = KFT_STACK_SHED;
			local64_inc(&writer->cpu->counters[KFT_STACKS_SHED]);
		} else {
			kft_unwind(writer->cpu, call, stack);
		}
		if (!kft_reserve_with_stack(writer, size, stack, &slot))
			return slot.ticks;
	} else if (!kft_reserve(writer, size, &slot)) {
		return slot.ticks;
	}

	at = slot.words;
	*at++ = kft_first_word(nesting != KFT_FLAT ? KFT_REC_CALL : KFT_REC_ENTRY, size,
			       writer->state);
	*at++ = kft_stamp(slot.ticks, kft_call_place(call));
	at = kft_put_address(at, site->func);
	at = kft_put_address(at, call->caller);
	if (nesting != KFT_FLAT)
		*at++ = nesting;
	kft_put_args(at, call, nr_args);
	return slot.ticks;
}

bool kft_capture_entry(const struct kft_writer *writer, const struct kft_site *site,
		       struct kft_call *call, u32 nesting, u64 *ticks)
{
	enum kft_shed shed = KFT_SHED_NOTHING;
	u64 start = 0;

	if (unlikely(writer->state & KFT_STATE_INTERRUPT))
		shed = kft_shed_begin(writer->cpu, &start);
	if (unlikely(shed == KFT_SHED_EVENT))
		kft_lose(writer->cpu, KFT_LOST_SHED, 1);
	else
		*ticks = store_entry(writer, site, call, nesting, shed == KFT_SHED_STACK);
	if (unlikely(start))
		kft_shed_charge(writer->cpu, start);
	return shed != KFT_SHED_EVENT;
}

void kft_capture_exit(const struct kft_writer *writer, const struct kft_return *pending,
		      const unsigned long *regs)
{
	u32 size = 28 + kft_address_size(pending->func), *at;
	struct kft_slot slot;

	if (!kft_reserve(writer, size, &slot))
		return;
	/* Counters that are a few ticks apart must not make a quick migration look endless. */
	if (unlikely((s64)(slot.ticks - pending->ticks) < 0))
		slot.ticks = pending->ticks;
	at = slot.words;
	*at++ = kft_first_word(KFT_REC_EXIT, size, writer->state);
	*at++ = kft_stamp(slot.ticks, 0) | pending->position;
	at = kft_put_address(at, pending->func);
	*at++ = pending->nesting;
	at = kft_put64(at, slot.ticks - pending->ticks);
	kft_put64(at, regs[KFT_RETURN_REG]);
}
