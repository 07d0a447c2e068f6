// SPDX-License-Identifier: GPL-2.0
#include "arch/nofault.h"
#include "open_calls.h"

/* A call is left out until it is this old, so that the next in its slot cannot have its time. */
#define YOUNGEST_NS	(10 * NSEC_PER_USEC)

#define read_field(to, task, field) \
	kft_read_nofault(to, (unsigned long)&(task)->field, sizeof((task)->field))

unsigned int kft_open_call_slots(const struct kft_scope *scope)
{
	return kft_slow_flags() & KFT_PAUSED ? KFT_SCOPE_FRAMES :
					       READ_ONCE(scope->top) - scope->calls;
}

static bool is_pushed(const struct kft_scope *scope, const struct kft_open_call *open)
{
	smp_rmb();	/* pairs with A */
	return open <= smp_load_acquire(&scope->top);	/* pairs with B */
}

/* @task may have been freed. Returns false if it has exited. */
static bool read_name(const struct task_struct *task, struct kft_task_name *name)
{
	struct kft_read_guard guard = kft_reads_begin();
	int exit_state;
	bool alive = task && !read_field(&exit_state, task, exit_state) && !exit_state &&
		     !read_field(&name->tid, task, pid) && !read_field(&name->pid, task, tgid) &&
		     !read_field(name->comm, task, comm);

	kft_reads_end(guard);
	return alive;
}

static u16 call_flags(const struct kft_scope *scope, const struct kft_open_call *slot,
		      const struct kft_open_call *outer)
{
	u16 flags = KFT_CALL_OPEN | scope->level << KFT_CALL_LEVEL_SHIFT;

	flags |= kft_open_hook(slot) == KFT_HOOK_NONE ? KFT_CALL_INFERRED : KFT_CALL_RETURNS;
	if (slot->entry.head >> 16 & KFT_STATE_OUTERMOST)
		flags |= KFT_CALL_ROOT;
	if (outer != scope->calls && kft_open_hook(outer) != KFT_HOOK_NONE &&
	    kft_open_frame_addr(outer) == kft_open_frame_addr(slot))
		flags |= KFT_CALL_TAIL;
	return flags;
}

/* The slot may be changing, so no size in it is trusted. */
static void copy_slot(const struct kft_scope *scope, const struct kft_open_call *open,
		      struct kft_open_copy *copy)
{
	struct kft_open_call slot = data_race(*open);	/* our callers check it */
	u32 size = (u8)(slot.entry.head >> 8) * sizeof(u32), values_size;

	barrier();	/* or the compiler could read @open again in place of @slot */
	copy->func = KFT_TEXT_BASE + (s32)slot.entry.func;
	copy->frame_addr = kft_open_frame_addr(&slot);
	copy->call = call_flags(scope, &slot, open - 1);
	copy->state = slot.entry.head >> 16;
	copy->type = slot.entry.head & ~KFT_KEPT_MORE;
	copy->nr_args = min_t(size_t, (size - KFT_CALL_SIZE) / sizeof(u64), KFT_ARG_REGS);
	copy->entry = slot.entry;
	copy->values_size = 0;
	if (!(slot.entry.head & KFT_KEPT_MORE))
		return;
	copy->func = (u64)slot.entry.func_high << 32 | lower_32_bits(copy->func);
	copy->call |= slot.lacks_values ? KFT_CALL_NO_VALUES : 0;
	values_size = slot.values_end - slot.values_start;
	if (slot.values_end > KFT_SCOPE_VALUES || values_size > KFT_RECORD_MAX)
		return;
	memcpy(copy->values, scope->values + slot.values_start, values_size);
	copy->values_size = values_size;
}

static bool copy_open(const struct kft_scope *scope, const struct kft_open_call *open,
		      struct kft_open_copy *copy)
{
	if (!is_pushed(scope, open) || !read_name(READ_ONCE(scope->task), &copy->task))
		return false;
	copy_slot(scope, open, copy);
	return is_pushed(scope, open);
}

/* For a call that has returned during the present pause. */
static bool copy_over(const struct kft_scope *scope, const struct kft_open_call *open,
		      struct kft_open_copy *copy)
{
	u32 pause = READ_ONCE(kft_live.pause);

	if (pause % 2 || smp_load_acquire(&open->pause) != pause)	/* pairs with C */
		return false;
	copy->task = data_race(scope->paused_task);	/* only a new name can tear */
	copy_slot(scope, open, copy);
	copy->call |= KFT_CALL_OVER;
	smp_rmb();	/* pairs with D */
	return READ_ONCE(kft_live.pause) == pause;
}

bool kft_open_call_copy(const struct kft_scope *scope, unsigned int depth, u64 after_ns,
			u64 before_ns, struct kft_open_copy *copy)
{
	const struct kft_open_call *open = &scope->calls[1 + depth];

	copy->ticks = READ_ONCE(open->ticks);
	copy->ns = kft_ticks_to_ns(copy->ticks);
	copy->depth = depth;
	return copy->ns + YOUNGEST_NS > after_ns && copy->ns + YOUNGEST_NS <= before_ns &&
	       copy->ticks && (copy_open(scope, open, copy) || copy_over(scope, open, copy)) &&
	       READ_ONCE(open->ticks) == copy->ticks && (copy->task.tid || scope->level);
}
