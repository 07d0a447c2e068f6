/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracer's state on one CPU, and how a writer enters and leaves that CPU's ring.
 *
 * Code between kft_enter() and kft_leave() runs in any context, NMI and idle included.
 * It takes no lock of its own. It calls nothing that can be traced, except between
 * kft_recursion_block() and kft_recursion_unblock(). What it reads may be freed only
 * after kft_wait_for_writers().
 */
#ifndef KFT_RING_CPU_H
#define KFT_RING_CPU_H

#include "arch/recursion.h"
#include "arch/state.h"
#include "base/lock.h"
#include "live.h"
#include "ring.h"

/* How many writers can nest: task, softirq, irq and NMI, and the entry code of two of them. */
#define KFT_NEST_MAX		6
/* Stored as the count of writers of a CPU whose ring has no memory, it keeps all writers out. */
#define KFT_NEST_NO_RING	(KFT_NEST_MAX + 1)
#define KFT_SEEN_STACK_BITS	7
#define KFT_STACK_MEMO_BITS	3

/* The interrupt levels, as records and kft_state_level() number them. */
enum { KFT_LEVEL_TASK, KFT_LEVEL_SOFTIRQ, KFT_LEVEL_IRQ, KFT_LEVEL_NMI, KFT_LEVELS };

/*
 * The low byte of kft_ring.nest counts the writers. A fast path that changes a scope sets a bit
 * for its level above that, which takes no store of its own.
 */
#define kft_nest_at_level(level)	(1 | BIT(level) << 8)
#define kft_nest_levels(nest)		((nest) >> 8)
#define kft_nest_writers(nest)		((u8)(nest))

/* What passes between us and the kernel's handler for a kretprobe. */
struct kft_kretprobe_call {
	struct pt_regs regs;
	void *data;
};

/* Where one writer builds the parts of an event before it knows their size. */
struct kft_scratch {
	struct kft_stack stack;
	struct kft_stack reference;	/* the kernel's own unwind, for options/verify_stacks */
	u32 values[KFT_RECORD_MAX / 4 + 1];	/* a number is stored as a whole word */
	struct kft_kretprobe_call kretprobe;
};

/* See probe/stack_memo.h. */
struct kft_stack_memo {
	unsigned long sp, caller;
	u64 lpos;		/* of the STACK record */
	u32 repeats;
	struct kft_walk_inputs inputs;
};

/* The part of a CPU's state that is too large for the per-CPU area. */
struct kft_cpu_memory {
	u64 seen_stacks[1 << KFT_SEEN_STACK_BITS];	/* by hash: the lpos of a STACK record */
	struct kft_scratch scratch[KFT_NEST_MAX];
	struct kft_stack_memo memos[1 << KFT_STACK_MEMO_BITS];
};

/* The first counters are those of the KFT_LOST_* causes. None is ever reset. */
enum kft_counter {
	KFT_STACKS_THROTTLED = KFT_LOST_CAUSES,
	KFT_CALLS_WRAPPED,
	KFT_CALLS_NOT_WRAPPED,	/* they got the kretprobe */
	KFT_COUNTERS
};

/* How much time tracing in interrupts has used, in ticks. See probe/throttle.c. */
struct kft_budget {
	u64 updated;	/* when the two sums were last brought up to date */
	u64 charged;	/* when the last event ended */
	u64 stacks;	/* time used beyond the share in which stacks are taken */
	u64 events;	/* time used beyond the share in which events are recorded */
	s64 credit;	/* how much the timed fast paths may still use without asking */
	s64 granted;	/* what @credit was last set to */
};

struct kft_cpu {
	struct kft_ring ring;
	u64 clock_offset;	/* see clock.h */

	/* What the last CLOCK and TASK records said. KFT_NO_TID forces a new TASK record. */
	u64 clock_ticks;
	u64 comm[2], comm_sum;
	pid_t tid;
	pid_t pid;

	u64 corrected_ticks;	/* when this CPU last renewed @clock_offset */
	u8 busy_levels;		/* a bit for each interrupt level whose scope is being changed */
	struct kft_cpu *self;
	struct kft_scope *scopes[KFT_LEVELS];	/* see probe/scope_table.h */
	local64_t wrapped_returns;	/* how often the stub has called us */
	struct kft_cpu_memory *memory;
	struct kft_budget budget;
	local64_t counters[KFT_COUNTERS];
	unsigned int number;
};

DECLARE_PER_CPU(struct kft_cpu, kft_cpus);

/* Unlike raw_cpu_ptr(), this is one instruction and takes one register. */
static __always_inline struct kft_cpu *kft_this_cpu(void)
{
	return raw_cpu_read(kft_cpus.self);
}

/* One context that is writing to its CPU's ring. */
struct kft_writer {
	struct kft_cpu *cpu;
	unsigned int nest;	/* kft_ring.nest as it found it */
	u32 state;		/* KFT_STATE_* of the traced code */
};

/* Counts @count events as lost, for one of the KFT_LOST_* causes. */
void kft_lose(struct kft_cpu *cpu, unsigned int cause, u64 count);

/*
 * The caller has turned preemption off, and has seen KFT_SLOW_RESIZE clear since. Returns
 * false if there is nothing to record: the call was the tracer's own, or is counted as lost.
 */
static __always_inline bool kft_enter(struct kft_writer *writer)
{
	struct kft_cpu *cpu = kft_this_cpu();

	if (unlikely(READ_ONCE(cpu->ring.nest))) {
		if (kft_is_recursion())
			return false;
		if (kft_nest_writers(READ_ONCE(cpu->ring.nest)) >= KFT_NEST_MAX) {
			kft_lose(cpu, cpu->ring.nest == KFT_NEST_NO_RING ? KFT_LOST_NO_RING :
									   KFT_LOST_NESTED, 1);
			return false;
		}
	}
	writer->cpu = cpu;
	writer->nest = kft_ring_enter(&cpu->ring);
	return true;
}

/* Nonzero if a writer is at work on this CPU. */
static __always_inline u32 kft_ring_is_entered(void)
{
	return raw_cpu_read(kft_cpus.ring.nest);
}

/* As kft_usual_state(), with kft_ring_is_entered() as one more obstacle. */
static __always_inline bool kft_may_wrap_in(u32 obstacles, u32 *state, unsigned long *level)
{
	obstacles |= kft_state_obstacles();
	OPTIMIZER_HIDE_VAR(obstacles);	/* in another order, the terms take a load more */
	return likely(!(obstacles | kft_ring_is_entered())) && kft_known_state(state, level);
}

/*
 * The same as kft_enter() for KFT_PATH_WRAP, whose hooks test kft_ring_is_entered() together with
 * their other obstacles. That saves a branch.
 */
static __always_inline void kft_enter_unused(struct kft_writer *writer, u32 nest)
{
	writer->cpu = kft_this_cpu();
	writer->nest = 0;
	WRITE_ONCE(writer->cpu->ring.nest, nest);
	barrier();
}

/*
 * The same for the other fast paths. It returns false, and counts nothing, if any writer is at
 * work. @nest is 1, or from kft_nest_at_level().
 */
static __always_inline bool kft_enter_outermost(struct kft_writer *writer, u32 nest)
{
	writer->cpu = kft_this_cpu();
	writer->nest = 0;
	if (unlikely(writer->cpu->ring.nest))
		return false;
	WRITE_ONCE(writer->cpu->ring.nest, nest);
	barrier();
	return true;
}

static __always_inline void kft_leave(const struct kft_writer *writer)
{
	kft_ring_leave(&writer->cpu->ring, writer->nest);
}

void kft_publish(void);

/* The same for a fast path that has reserved up to @end. */
static __always_inline void kft_leave_at(const struct kft_writer *writer, u64 end)
{
	/* An argument would tie up a register for the whole path. */
	if (!kft_ring_leave_at(&writer->cpu->ring, end))
		kft_publish();
}

static __always_inline struct kft_scratch *kft_scratch(const struct kft_writer *writer)
{
	return &writer->cpu->memory->scratch[kft_nest_writers(writer->nest)];
}

#endif /* KFT_RING_CPU_H */
