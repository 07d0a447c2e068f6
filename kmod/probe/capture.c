// SPDX-License-Identifier: GPL-2.0
#include "capture.h"
#include "perf_counts.h"
#include "throttle.h"
#include "trigger.h"
#include "ustack.h"

/* With @throttled, a stack is recorded as not taken. */
static __always_inline bool reserve_entry(const struct kft_writer *writer,
					  const struct kft_call *call, u32 size, bool throttled,
					  struct kft_reservation *res)
{
	struct kft_stack *stack = &kft_scratch(writer)->stack;

	if (!(kft_slow_flags() & BIT(KFT_SLOW_STACK)))
		return kft_reserve(writer, size, res);
	if (unlikely(throttled))
		kft_shed_stack(writer->cpu, stack);
	else
		kft_unwind(call, stack);
	return kft_reserve_with_stack(writer, size, stack, res);
}

static noinline bool capture_counted(const struct kft_writer *writer, const struct kft_site *site,
				     const struct kft_call *call, u32 nesting, u64 *ticks)
{
	struct kft_writer plain = *writer;
	u64 start = 0;

	plain.state &= ~KFT_WRITER_COUNTED;
	if (!kft_capture_entry(&plain, site, call, nesting, ticks))
		return false;
	if (writer->state & KFT_STATE_INTERRUPT)
		kft_throttle_begin(writer->cpu, &start);
	kft_perf_call(nesting, *ticks);
	if (start)
		kft_throttle_charge(writer->cpu, start);
	return true;
}

/* @ustack_room is a constant: the size of a USTACK attachment, or 0. */
static __always_inline void store_entry(const struct kft_writer *writer,
					const struct kft_site *site, const struct kft_call *call,
					u32 nesting, u64 *ticks, bool throttled, u32 ustack_room)
{
	struct kft_entry entry;
	u32 size;

	entry.in_graph = nesting != KFT_FLAT;
	kft_plan_entry(KFT_PATH_SLOW, writer, site, call, &entry);
	size = kft_entry_size(site, &entry);
	if (reserve_entry(writer, call, size + ustack_room, throttled, &entry.res)) {
		kft_put_entry(KFT_PATH_SLOW, writer, site, call, nesting, &entry, NULL);
		if (ustack_room)
			kft_ustack_attach(writer, entry.res.words + size / 4);
		kft_trigger_note_event();
	}
	*ticks = entry.res.ticks;
}

/* Such a call is a task's, so it is never throttled. */
static noinline bool capture_with_ustack(const struct kft_writer *writer,
					 const struct kft_site *site, const struct kft_call *call,
					 u32 nesting, u64 *ticks)
{
	store_entry(writer, site, call, nesting, ticks, false, KFT_USTACK_RECORD_SIZE);
	return true;
}

bool kft_capture_entry(const struct kft_writer *writer, const struct kft_site *site,
		       const struct kft_call *call, u32 nesting, u64 *ticks)
{
	enum kft_throttle throttle = KFT_THROTTLE_NONE;
	u64 start = 0;

	if (unlikely(writer->state &
		     (KFT_STATE_INTERRUPT | KFT_WRITER_COUNTED | KFT_WRITER_USTACK))) {
		if (writer->state & KFT_WRITER_COUNTED)
			return capture_counted(writer, site, call, nesting, ticks);
		if (writer->state & KFT_WRITER_USTACK)
			return capture_with_ustack(writer, site, call, nesting, ticks);
		throttle = kft_throttle_begin(writer->cpu, &start);
	}
	if (unlikely(throttle == KFT_THROTTLE_EVENT))
		kft_lose(writer->cpu, KFT_LOST_SHED, 1);
	else
		store_entry(writer, site, call, nesting, ticks, throttle == KFT_THROTTLE_STACK, 0);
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

/* @counts_size is 0 for a return without counters. */
static __always_inline void record_exit(const struct kft_writer *writer,
					const struct kft_return_data *data,
					const unsigned long *regs,
					const struct kft_perf_counts *counts, u32 counts_size)
{
	u32 values_size = unlikely(data->flags & KFT_RETURN_FETCHES) ?
			  fetch_at_return(writer, data, regs) : 0;
	u32 size = kft_exit_size(KFT_PATH_SLOW, data) + values_size + counts_size;
	struct kft_reservation res;
	u32 *at;

	if (unlikely(!kft_reserve(writer, size, &res)))
		return;
	at = kft_put_exit(KFT_PATH_SLOW, writer, data, &regs[KFT_RETURN_REG], &res);
	if (unlikely(values_size))
		kft_put_values(at, kft_scratch(writer)->values, values_size);
	if (counts_size)
		kft_perf_put(at + values_size / 4, counts);
	kft_trigger_note_event();
}

void kft_capture_counted_exit(const struct kft_writer *writer, const struct kft_return_data *data,
			      const unsigned long *regs)
{
	struct kft_perf_counts counts;

	record_exit(writer, data, regs, &counts, kft_perf_return(data, &counts));
}

void kft_capture_exit(const struct kft_writer *writer, const struct kft_return_data *data,
		      const unsigned long *regs)
{
	record_exit(writer, data, regs, NULL, 0);
}
