// SPDX-License-Identifier: GPL-2.0
#include "capture.h"
#include "throttle.h"
#include "trigger.h"

/* With @throttled, a stack is recorded as not taken. */
static bool reserve_entry(const struct kft_writer *writer, const struct kft_call *call, u32 size,
			  bool throttled, struct kft_reservation *res)
{
	struct kft_stack *stack = &kft_scratch(writer)->stack;

	if (!(kft_slow_flags() & BIT(KFT_SLOW_STACK)))
		return kft_reserve(writer, size, res);
	if (unlikely(throttled)) {
		stack->count = 0;
		stack->flags = KFT_STACK_SHED;
		local64_inc(&writer->cpu->counters[KFT_STACKS_THROTTLED]);
	} else {
		kft_unwind(call, stack);
	}
	return kft_reserve_with_stack(writer, size, stack, res);
}

bool kft_capture_entry(const struct kft_writer *writer, const struct kft_site *site,
		       const struct kft_call *call, u32 nesting, u64 *ticks)
{
	enum kft_throttle throttle = KFT_THROTTLE_NONE;
	struct kft_entry entry;
	u64 start = 0;

	if (unlikely(writer->state & KFT_STATE_INTERRUPT))
		throttle = kft_throttle_begin(writer->cpu, &start);
	if (unlikely(throttle == KFT_THROTTLE_EVENT)) {
		kft_lose(writer->cpu, KFT_LOST_SHED, 1);
	} else {
		entry.in_graph = nesting != KFT_FLAT;
		kft_plan_entry(KFT_PATH_SLOW, writer, site, call, &entry);
		if (reserve_entry(writer, call, kft_entry_size(site, &entry),
				  throttle == KFT_THROTTLE_STACK, &entry.res)) {
			kft_put_entry(KFT_PATH_SLOW, writer, site, call, nesting, &entry);
			kft_trigger_note_event();
		}
		*ticks = entry.res.ticks;
	}
	if (unlikely(start))
		kft_throttle_charge(writer->cpu, start);
	return throttle != KFT_THROTTLE_EVENT;
}

int kft_capture_condition(const struct kft_writer *writer, const struct kft_fetch_spec *spec,
			  const struct kft_call *call)
{
	int holds = -EBUSY;
	u64 start;

	if (likely(!(writer->state & KFT_STATE_INTERRUPT)))
		return kft_condition_holds(writer, spec, call);
	if (kft_throttle_begin(writer->cpu, &start) == KFT_THROTTLE_EVENT)
		kft_lose(writer->cpu, KFT_LOST_SHED, 1);
	else
		holds = kft_condition_holds(writer, spec, call);
	kft_throttle_charge(writer->cpu, start);
	return holds;
}

static noinline u32 fetch_at_return(const struct kft_writer *writer,
				    const struct kft_return_data *data,
				    const unsigned long *regs)
{
	struct kft_call call = { .regs = regs };
	u64 start = 0;
	u32 size;

	if (!data->prog || !data->prog->spec.nr_return)
		return 0;
	/* A return is never throttled, but its time counts against later entries. */
	if (writer->state & KFT_STATE_INTERRUPT)
		kft_throttle_begin(writer->cpu, &start);
	size = kft_fetch_values(kft_scratch(writer)->values, data->prog, &call, &data->saved);
	if (start)
		kft_throttle_charge(writer->cpu, start);
	return size;
}

void kft_capture_exit(const struct kft_writer *writer, const struct kft_return_data *data,
		      const unsigned long *regs)
{
	u32 values_size = unlikely(data->flags & KFT_RETURN_FETCHES) ?
			  fetch_at_return(writer, data, regs) : 0;
	struct kft_reservation res;
	u32 *at;

	if (unlikely(!kft_reserve(writer, kft_exit_size(KFT_PATH_SLOW, data) + values_size, &res)))
		return;
	at = kft_put_exit(KFT_PATH_SLOW, writer, data, &regs[KFT_RETURN_REG], &res);
	if (unlikely(values_size))
		kft_put_values(at, kft_scratch(writer)->values, values_size);
	kft_trigger_note_event();
}
