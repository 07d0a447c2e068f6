// SPDX-License-Identifier: GPL-2.0
#include "capture.h"
#include "freeze.h"
#include "shed.h"

/* Returns the time. */
static __always_inline u64 store_entry(const struct kft_writer *writer,
				       const struct kft_site *site, struct kft_call *call,
				       u32 nesting, bool shed_stack)
{
	struct kft_stack *stack = &kft_scratch(writer)->stack;
	unsigned int nr_args = READ_ONCE(site->nr_args);
	struct kft_slot slot;
	u32 size, values = 0, *at;

	if (unlikely(site->recipe) && site->recipe->settings.nr_entry)
		values = kft_fetch_values(writer, site->recipe, call, NULL);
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
		if (!kft_reserve_with_stack(writer, size + values, stack, &slot))
			return slot.ticks;
	} else if (!kft_reserve(writer, size + values, &slot)) {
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
	at = kft_put_args(at, call, nr_args);
	if (unlikely(values))
		memcpy(at, kft_scratch(writer)->values, values);
	kft_freeze_note_event();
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

int kft_capture_condition(const struct kft_writer *writer, const struct kft_fetch_spec *settings,
			  const struct kft_call *call)
{
	int holds = -EBUSY;
	u64 start;

	if (likely(!(writer->state & KFT_STATE_INTERRUPT)))
		return kft_condition_holds(writer, settings, call);
	if (kft_shed_begin(writer->cpu, &start) == KFT_SHED_EVENT)
		kft_lose(writer->cpu, KFT_LOST_SHED, 1);
	else
		holds = kft_condition_holds(writer, settings, call);
	kft_shed_charge(writer->cpu, start);
	return holds;
}

static noinline u32 fetch_at_return(const struct kft_writer *writer,
				    const struct kft_return *pending, const unsigned long *regs)
{
	struct kft_call call = { .regs = regs };
	u64 start = 0;
	u32 size;

	if (!pending->recipe || !pending->recipe->settings.nr_return)
		return 0;
	/* Only entries are shed, but they pay for this too. */
	if (writer->state & KFT_STATE_INTERRUPT)
		kft_shed_begin(writer->cpu, &start);
	size = kft_fetch_values(writer, pending->recipe, &call, &pending->saved);
	if (start)
		kft_shed_charge(writer->cpu, start);
	return size;
}

void kft_capture_exit(const struct kft_writer *writer, const struct kft_return *pending,
		      const unsigned long *regs)
{
	u32 size = 28 + kft_address_size(pending->func), *at;
	u32 values = unlikely(pending->way & KFT_RETURN_FETCHES) ?
		     fetch_at_return(writer, pending, regs) : 0;
	struct kft_slot slot;

	if (!kft_reserve(writer, size + values, &slot))
		return;
	at = kft_put_exit(&slot, size, false, writer->state, pending, regs);
	if (unlikely(values))
		memcpy(at, kft_scratch(writer)->values, values);
	kft_freeze_note_event();
}
