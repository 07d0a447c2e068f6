/* SPDX-License-Identifier: GPL-2.0 */
/* Fires triggers: stores why, and stops the recording until somebody resumes it. */
#ifndef KFT_FREEZE_H
#define KFT_FREEZE_H

#include "cpu.h"
#include "lib/decode.h"
#include "sites.h"
#include "trigger.h"

/* What the code that hit a trigger was doing. Its stack is in the writer's scratch. */
struct kft_scene {
	unsigned long address;
	unsigned long place;	/* what the stack's positions are relative to */
	u64 known;		/* a bit for each of @regs */
	u64 regs[KFT_PTRACE_REGS];
};

/* The armed set, or NULL. Writers read it with preemption off. */
extern struct kft_triggers __rcu *kft_armed;

/* The next four run between kft_enter() and kft_leave(). */

/* Counts a hit. Returns true, for one caller only, if it is now to kft_fire(). */
bool kft_trigger_hit(struct kft_trigger *trigger);

/* @detail is added to the trigger's text. */
void kft_fire(const struct kft_writer *writer, const struct kft_trigger *trigger,
	      const struct kft_scene *scene, const char *detail);

/* For a site with triggers. @ticks is the call's duration, or -1 at its entry. */
void kft_site_triggers(const struct kft_writer *writer, const struct kft_sites *sites,
		       const struct kft_site *site, const struct kft_call *call, s64 ticks);

void kft_marker_triggers(const struct kft_writer *writer, const char *text);

void kft_scene_from_regs(struct kft_scene *scene, const struct pt_regs *regs);
void kft_scene_from_call(struct kft_scene *scene, const struct kft_call *call, unsigned long func);

/* A TRIGGER event of the current task, which points into @scene and @stack. */
void kft_scene_event(struct kft_event *event, const struct kft_writer *writer,
		     const struct kft_scene *scene, const struct kft_stack *stack);

void kft_freeze_count_event(void);

/* After each event is stored. */
static __always_inline void kft_freeze_note_event(void)
{
	if (unlikely(READ_ONCE(kft_live.detours) & BIT(KFT_DETOUR_AFTER)))
		kft_freeze_count_event();
}

/* Cuts short the count of a trigger's after=, if one is under way. */
void kft_freeze_now(void);

/* Likewise, if it is that of @trigger, which has been disarmed. */
void kft_freeze_forget(const struct kft_trigger *trigger);

static inline bool kft_is_frozen(void)
{
	return test_bit(KFT_DETOUR_FROZEN, &kft_live.detours);
}

/* The rest sleeps. Calls @show with the trigger's event if the ring is frozen. */
void kft_freeze_show(void (*show)(const struct kft_event *event, void *data), void *data);
void kft_freeze_resume(void);
void kft_freeze_exit(void);

#endif /* KFT_FREEZE_H */
