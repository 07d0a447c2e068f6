/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Triggers, and how one fires: it records an event that says why, and then stops the
 * recording until somebody resumes it. Only one trigger can have fired at a time.
 */
#ifndef KFT_PROBE_TRIGGER_H
#define KFT_PROBE_TRIGGER_H

#include <linux/percpu.h>
#include <linux/refcount.h>

#include "lib/decode.h"
#include "lib/pattern.h"
#include "return_data.h"

#define KFT_TRIGGERS_MAX	32
#define KFT_TRIGGER_TEXT_MAX	900

enum kft_trigger_kind {
	KFT_ON_CALL,
	KFT_ON_SLOW,
	KFT_ON_STUCK,
	KFT_ON_ERROR,
	KFT_ON_WARN,
	KFT_ON_OOPS,
	KFT_ON_PANIC,
	KFT_ON_WATCH,
	KFT_ON_MARKER,
};

/* One line of the triggers file. It is shared by all the sets that hold it. */
struct kft_trigger {
	refcount_t users;
	enum kft_trigger_kind kind;
	bool remove;			/* it was written after a '!' */
	bool stop;			/* send SIGSTOP */
	bool exact;			/* it does not apply to the function's clones */
	u64 hit;			/* it fires at every Nth hit */
	u64 after;			/* how many more events are recorded before the freeze */
	atomic64_t hits;

	struct kft_pattern pattern;	/* the function, or in @name a marker's glob */
	struct kft_fetch_spec condition;	/* has no tests if there is no condition */
	u64 slow_ticks;			/* the time of a slow or a stuck trigger */
	/* For a stuck trigger: the present sweep looks at calls that began in this interval. */
	u64 swept_ns, sweep_ns;

	unsigned long address;		/* these four are for a watch */
	u8 length;
	u32 image;			/* the id of the module that holds it, or 0 */
	struct perf_event * __percpu *events;

	char text[];
};

/* A set of triggers. It never changes once it is published. */
struct kft_triggers {
	unsigned int count;
	struct kft_trigger *all[KFT_TRIGGERS_MAX];
};

static inline bool kft_trigger_has_function(const struct kft_trigger *trigger)
{
	return trigger->kind <= KFT_ON_ERROR;
}

bool kft_triggers_hold(const struct kft_triggers *set, const struct kft_trigger *trigger);
bool kft_triggers_have(const struct kft_triggers *set, enum kft_trigger_kind kind);

/* The armed set, or NULL. Probes read it with preemption off. */
extern struct kft_triggers __rcu *kft_armed;

/* What the code that hit a trigger was doing. Its stack is in the writer's scratch. */
struct kft_trigger_ctx {
	unsigned long address;
	unsigned long frame_addr;	/* the stack's positions are relative to this */
	u64 known;			/* a bit for each of @regs that has a value */
	u64 regs[KFT_PTRACE_REGS];
	const struct kft_task_name *task;	/* NULL unless it may be another than the current */
};

static inline void kft_trigger_ctx_set(struct kft_trigger_ctx *ctx, unsigned int index, u64 value)
{
	ctx->regs[index] = value;
	ctx->known |= BIT_ULL(index);
}

void kft_trigger_ctx_from_regs(struct kft_trigger_ctx *ctx, const struct pt_regs *regs);
void kft_trigger_ctx_from_call(struct kft_trigger_ctx *ctx, const struct kft_call *call,
			       unsigned long func);

/* The functions from here to kft_marker_triggers() run between kft_enter() and kft_leave(). */

/* Makes a TRIGGER event of the current task, which points into @ctx and @stack. */
void kft_trigger_ctx_event(struct kft_event *event, const struct kft_writer *writer,
			   const struct kft_trigger_ctx *ctx, const struct kft_stack *stack);

/*
 * The state to record for a trigger that is not at a site. It is @state, with
 * KFT_STATE_OUTERMOST if the settings may have kept the calls around it out of the trace.
 */
u16 kft_trigger_state(u16 state);

/* Counts a hit. Returns true, to one caller only, if that caller must now call kft_fire(). */
bool kft_trigger_hit(struct kft_trigger *trigger);

/* Records the TRIGGER event, with @detail after the trigger's text, and begins the freeze. */
void kft_fire(const struct kft_writer *writer, const struct kft_trigger *trigger,
	      const struct kft_trigger_ctx *ctx, const char *detail);

/* Each of these fires the triggers that the call, the return or the marker meets. */
void kft_call_triggers(const struct kft_writer *writer, const struct kft_sites *sites,
		       const struct kft_site *site, const struct kft_call *call);
void kft_return_triggers(const struct kft_writer *writer, const struct kft_return_data *data,
			 const unsigned long *regs);
void kft_marker_triggers(const struct kft_writer *writer, const char *text);

/* Counts one event against the fired trigger's after=, and freezes at the last. */
void kft_trigger_count_event(void);

/* The slow path calls this after each event. No fast path runs while after= is counted. */
static __always_inline void kft_trigger_note_event(void)
{
	if (unlikely(READ_ONCE(kft_live.slow_flags) & BIT(KFT_SLOW_AFTER)))
		kft_trigger_count_event();
}

/* Freezes at once if a trigger's after= is still being counted. It can run anywhere. */
void kft_freeze_now(void);

/* The trigger that has fired and its event, once KFT_SLOW_AFTER or KFT_SLOW_FROZEN is seen. */
const struct kft_trigger *kft_fired_trigger(void);
const struct kft_event *kft_fired_event(void);
enum kft_trigger_kind kft_fired_kind(void);

/* Waits until the SIGSTOP of a trigger with "stop" has been sent. */
void kft_trigger_flush_stop(void);

/* Ends a freeze, so that a trigger can fire again. No writer may be at work. */
void kft_trigger_rearm(void);

#endif /* KFT_PROBE_TRIGGER_H */
