/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracer's state on one CPU, and the rules for running inside it.
 *
 * Code between kft_enter() and kft_leave() runs in any context, NMI and idle
 * included. It calls nothing that can be traced, except between
 * kft_callout_begin() and kft_callout_end(). What it reads may be freed only
 * after kft_wait_for_writers().
 */
#ifndef KFT_CPU_H
#define KFT_CPU_H

#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/rcupdate.h>

#include "arch/arch.h"
#include "ring.h"

/* Task, softirq, irq and NMI, and the entry code of two of them. */
#define KFT_NEST_MAX		6
/* In place of the number of writers at work: it keeps all off a CPU whose ring has no memory. */
#define KFT_NEST_NO_RING	(KFT_NEST_MAX + 1)
#define KFT_SEEN_STACK_BITS	7

/* Deeper calls are counted, but those without a return hook are not nested further. */
#define KFT_SCOPE_FRAMES	63

struct kft_scratch {
	struct kft_stack stack;
	struct kft_stack witness;	/* the same by the kernel's unwinder, for verify.c */
	u32 values[KFT_RECORD_MAX / 4];
};

/* What is too large for the per-CPU area. */
struct kft_cpu_memory {
	u64 seen_stacks[1 << KFT_SEEN_STACK_BITS];	/* by hash: a STACK record's mark */
	struct kft_scratch scratch[KFT_NEST_MAX];
};

enum kft_counter {
	/* First come the KFT_LOST_* causes. */
	KFT_STACKS_SHED = KFT_LOST_CAUSES,
	KFT_COUNTERS
};

/* Ticks spent tracing in interrupts, beyond the share that is allowed. */
struct kft_debt {
	u64 updated;
	u64 charged;	/* when the last event ended */
	u64 stacks;
	u64 events;
};

struct kft_cpu {
	struct kft_ring ring;

	/* What the stream last said. An invalid @tid makes the next event say it again. */
	u64 clock_ticks;
	u64 comm[2];
	pid_t tid;
	pid_t pid;

	u8 callout;		/* the kft_context() that has called into the kernel */
	u8 levels;		/* the interrupt levels whose scope is being changed */
	struct kft_cpu *self;
	struct kft_scope *scope;	/* a guess at the running task's */
	struct kft_cpu_memory *memory;
	struct kft_debt debt;
	local64_t counters[KFT_COUNTERS];
};

DECLARE_PER_CPU(struct kft_cpu, kft_cpus);

/* Unlike raw_cpu_ptr(), this is one instruction and takes one register. */
static __always_inline struct kft_cpu *kft_this_cpu(void)
{
	return raw_cpu_read(kft_cpus.self);
}

/* Why an event cannot take the quickest path. */
enum kft_detour {
	KFT_DETOUR_OFF,		/* tracing_on is 0 */
	KFT_DETOUR_RESIZE,	/* the rings must not be touched */
	KFT_DETOUR_STACK,
	KFT_DETOUR_TASKS,
	KFT_DETOUR_QUOTA,
	KFT_DETOUR_AFTER,	/* a trigger has fired, and events are being counted down */
	KFT_DETOUR_FROZEN,
	KFT_DETOUR_COUNT,	/* a hint that the table has counts */
	KFT_DETOUR_SUSPENDED,	/* the core of a sleep: see suspend.h */
};

#define KFT_NOT_RECORDING \
	(BIT(KFT_DETOUR_OFF) | BIT(KFT_DETOUR_RESIZE) | BIT(KFT_DETOUR_FROZEN) | \
	 BIT(KFT_DETOUR_SUSPENDED))

struct kft_live {
	unsigned long detours;
	unsigned long plain_callers;	/* all addresses above this are near, and no trampoline */
	u16 epoch;
	u16 max_depth;		/* 0 for none */
	u32 quick_depth;	/* the lesser of that and KFT_SCOPE_FRAMES */
};

extern struct kft_live kft_live;

static __always_inline unsigned long kft_detours(void)
{
	/* Pairs with the barrier before KFT_DETOUR_RESIZE is cleared: the new ring is whole. */
	return smp_load_acquire(&kft_live.detours);
}

#define KFT_STATE_INTERRUPT	(KFT_STATE_SOFTIRQ | KFT_STATE_HARDIRQ | KFT_STATE_NMI)

/* One visit to the tracer. */
struct kft_writer {
	struct kft_cpu *cpu;
	unsigned int nest;
	u16 state;		/* KFT_STATE_* of the traced code */
};

/* Tells a call that the tracer made from one that interrupted it. */
static __always_inline u8 kft_context(void)
{
	/* Interrupt entry code runs before the level changes, but with interrupts off. */
	return 0x80 | irqs_disabled() << 2 | interrupt_context_level();
}

/* Returns the value for kft_callout_end(). */
static __always_inline u8 kft_callout_begin(struct kft_cpu *cpu)
{
	u8 outer = READ_ONCE(cpu->callout);

	WRITE_ONCE(cpu->callout, kft_context());
	barrier();
	return outer;
}

static __always_inline void kft_callout_end(struct kft_cpu *cpu, u8 outer)
{
	barrier();
	WRITE_ONCE(cpu->callout, outer);
}

void kft_lose(struct kft_cpu *cpu, unsigned int cause, u64 count);

/*
 * With preemption off, and KFT_DETOUR_RESIZE seen clear since. Returns false if
 * there is nothing to record: the call was the tracer's own, or is counted lost.
 */
static __always_inline bool kft_enter(struct kft_writer *writer)
{
	struct kft_cpu *cpu = raw_cpu_ptr(&kft_cpus);

	if (unlikely(READ_ONCE(cpu->ring.nest))) {
		if (READ_ONCE(cpu->callout) == kft_context())
			return false;
		if (READ_ONCE(cpu->ring.nest) >= KFT_NEST_MAX) {
			kft_lose(cpu, cpu->ring.nest == KFT_NEST_NO_RING ? KFT_LOST_NO_RING :
									   KFT_LOST_NESTED, 1);
			return false;
		}
	}
	writer->cpu = cpu;
	writer->nest = kft_ring_enter(&cpu->ring);
	return true;
}

/* In place of kft_enter(), for one who has seen that no writer is at work. */
static __always_inline void kft_enter_outermost(struct kft_cpu *cpu)
{
	WRITE_ONCE(cpu->ring.nest, 1);
	barrier();
}

static __always_inline void kft_leave(const struct kft_writer *writer)
{
	kft_ring_leave(&writer->cpu->ring, writer->nest);
}

static __always_inline struct kft_scratch *kft_scratch(const struct kft_writer *writer)
{
	return &writer->cpu->memory->scratch[writer->nest];
}

/* Whether the state is 0 but for interrupts. @held counts our own preempt_disable()s. */
static __always_inline bool kft_state_is_plain(unsigned int held)
{
	return kft_preempt_is(kft_preempt_plain(held)) && !kft_migration_disabled();
}

/* The same in one of a return hook's handlers. */
static __always_inline bool kft_handler_is_plain(const struct kft_handler_context *context)
{
	return kft_preempt_is(context->plain) && !kft_migration_disabled();
}

u16 kft_state_slow(unsigned int held);

/* For a handler that expects to run under @locks of ftrace's recursion locks too. */
static __always_inline u16 kft_state_under(unsigned int held, unsigned int locks)
{
	if (likely(kft_state_is_plain(held + locks)))
		return kft_irq_state();
	/* One spinlock, unless it is ftrace that holds one more recursion lock. */
	if (!locks && kft_state_is_plain(held + 1) &&
	    !(current->trace_recursion & KFT_RECURSION_LOCKS))
		return 1 | kft_irq_state();
	return kft_state_slow(held) | kft_irq_state();
}

static __always_inline u16 kft_state(unsigned int held)
{
	return kft_state_under(held, 0);
}

static __always_inline u16 kft_handler_state(const struct kft_handler_context *context)
{
	return kft_handler_is_plain(context) ? kft_irq_state() :
	       kft_state_under(context->held, context->locks);
}

static inline void kft_wait_for_writers(void)
{
	synchronize_rcu();
	/* For kernels that let us be called in idle, where RCU is not watching. */
	synchronize_rcu_tasks_rude();
}

#endif /* KFT_CPU_H */
