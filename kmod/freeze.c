// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/sched/signal.h>

#include "epoch.h"
#include "fetch.h"
#include "freeze.h"
#include "record.h"

struct kft_triggers __rcu *kft_armed __read_mostly;

/*
 * Whoever sets @taken owns the rest until it sets KFT_DETOUR_FROZEN or
 * KFT_DETOUR_AFTER. Then it is read under @lock, until a resume clears @taken.
 */
static struct {
	atomic_t taken;
	atomic_long_t events_left;
	const struct kft_trigger *trigger;	/* only compared */
	struct task_struct *to_stop;
	struct kft_event event;
	struct kft_scene scene;
	struct kft_stack stack;
	char why[KFT_TRIGGER_TEXT_MAX + 64];
} fired;

static DEFINE_MUTEX(lock);

static void send_stop(struct irq_work *work)
{
	send_sig(SIGSTOP, fired.to_stop, 1);
	put_task_struct(fired.to_stop);
}

static struct irq_work stop_work = IRQ_WORK_INIT(send_stop);

/* The task that an interrupt landed on had no part in it. */
static void stop_task(const struct kft_writer *writer)
{
	u8 outer;

	if (writer->state & KFT_STATE_INTERRUPT || current->flags & (PF_KTHREAD | PF_EXITING))
		return;
	outer = kft_callout_begin(writer->cpu);
	fired.to_stop = get_task_struct(current);
	irq_work_queue(&stop_work);
	kft_callout_end(writer->cpu, outer);
}

bool kft_trigger_hit(struct kft_trigger *trigger)
{
	return !atomic_read(&fired.taken) &&
	       !(atomic64_inc_return(&trigger->hits) % trigger->hit) &&
	       !atomic_xchg(&fired.taken, 1);
}

void kft_scene_from_regs(struct kft_scene *scene, const struct pt_regs *regs)
{
	scene->address = instruction_pointer((struct pt_regs *)regs);
	scene->known = GENMASK_ULL(KFT_PTRACE_REGS - 1, 0);
	memcpy(scene->regs, regs, sizeof(scene->regs));
}

static void note_register(struct kft_scene *scene, unsigned int index, u64 value)
{
	scene->regs[index] = value;
	scene->known |= BIT_ULL(index);
}

/* A hook is given only the registers that a call or a return uses. */
void kft_scene_from_call(struct kft_scene *scene, const struct kft_call *call, unsigned long func)
{
	unsigned int i;

	*scene = (struct kft_scene){ .address = func, .place = kft_call_place(call) };
	for (i = 0; i < KFT_ARG_REGS; i++)
		note_register(scene, kft_arg_reg(i), call->regs[kft_arg_reg(i)]);
	note_register(scene, KFT_SP_REG, call->sp);
	note_register(scene, KFT_FP_REG, call->fp);
	note_register(scene, KFT_IP_REG, func);
}

void kft_scene_event(struct kft_event *event, const struct kft_writer *writer,
		     const struct kft_scene *scene, const struct kft_stack *stack)
{
	*event = (struct kft_event){
		.type = KFT_REC_TRIGGER,
		.cpu = raw_smp_processor_id(),
		.tid = current->pid,
		.pid = current->tgid,
		.state = writer->state,
		.epoch = READ_ONCE(kft_live.epoch),
		.stamp = kft_stamp(0, scene->place),
		.func = scene->address,
		.frames = (const u8 *)stack->frames,
		.nr_frames = stack->count,
		.stack_flags = stack->flags,
		.regs = (const u8 *)scene->regs,
		.nr_regs = KFT_PTRACE_REGS,
		.regs_known = scene->known,
	};
	memcpy(event->comm, current->comm, KFT_COMM_LEN - 1);
	kft_ticks_and_ns(writer->cpu, &event->ns);
}

static void store(const struct kft_writer *writer)
{
	u32 size = 8 + kft_address_size(fired.scene.address) + kft_text_size(fired.event.text_size);
	u32 regs_size = 12 + sizeof(fired.scene.regs), *at;
	struct kft_slot slot;

	if (!kft_reserve_with_stack(writer, size + regs_size, &fired.stack, &slot))
		return;
	at = slot.words;
	*at++ = kft_first_word(KFT_REC_TRIGGER, size, writer->state);
	*at++ = kft_stamp(slot.ticks, fired.scene.place);
	at = kft_put_address(at, fired.scene.address);
	at = kft_put_text(at, fired.why, fired.event.text_size);
	*at++ = kft_first_word(KFT_REC_REGS, regs_size, 0);
	memcpy(kft_put64(at, fired.scene.known), fired.scene.regs, sizeof(fired.scene.regs));
}

void kft_fire(const struct kft_writer *writer, const struct kft_trigger *trigger,
	      const struct kft_scene *scene, const char *detail)
{
	fired.trigger = trigger;
	fired.scene = *scene;
	fired.stack = kft_scratch(writer)->stack;
	kft_scene_event(&fired.event, writer, &fired.scene, &fired.stack);
	fired.event.text = fired.why;
	fired.event.text_size = scnprintf(fired.why, sizeof(fired.why), "%s%s", trigger->text,
					  detail);
	store(writer);

	atomic_long_set(&fired.events_left, trigger->after);
	smp_mb__before_atomic();	/* pairs with kft_freeze_show() and kft_detours() */
	set_bit(trigger->after ? KFT_DETOUR_AFTER : KFT_DETOUR_FROZEN, &kft_live.detours);
	if (trigger->stop)
		stop_task(writer);
}

void kft_freeze_count_event(void)
{
	if (atomic_long_dec_and_test(&fired.events_left))
		set_bit(KFT_DETOUR_FROZEN, &kft_live.detours);
}

void kft_freeze_now(void)
{
	if (kft_detours() & BIT(KFT_DETOUR_AFTER))
		set_bit(KFT_DETOUR_FROZEN, &kft_live.detours);
}

void kft_freeze_forget(const struct kft_trigger *trigger)
{
	mutex_lock(&lock);
	if (kft_detours() & BIT(KFT_DETOUR_AFTER) && fired.trigger == trigger)
		kft_freeze_now();
	mutex_unlock(&lock);
}

/* A negative errno, as an int or as a long or an ERR_PTR. */
static bool is_errno(u64 value)
{
	return (u32)value >= (u32)-MAX_ERRNO && (value >> 32 == U32_MAX || !(value >> 32));
}

static bool is_met(const struct kft_writer *writer, const struct kft_trigger *trigger,
		   const struct kft_call *call, s64 ticks)
{
	if ((trigger->kind == KFT_ON_CALL) != (ticks < 0))
		return false;
	if (trigger->kind == KFT_ON_SLOW && ticks <= trigger->slow_ticks)
		return false;
	if (trigger->condition.nr_tests)
		return kft_condition_holds(writer, &trigger->condition, call);
	return trigger->kind != KFT_ON_ERROR || is_errno(call->regs[KFT_RETURN_REG]);
}

static noinline void fire_at_site(const struct kft_writer *writer,
				  const struct kft_trigger *trigger,
				  const struct kft_site *site, const struct kft_call *call,
				  s64 ticks)
{
	struct kft_scene scene;
	char detail[48] = "";

	kft_scene_from_call(&scene, call, site->func);
	if (ticks >= 0) {
		scene.known = 0;
		note_register(&scene, KFT_RETURN_REG, call->regs[KFT_RETURN_REG]);
		note_register(&scene, KFT_RETURN_REG_2, call->regs[KFT_RETURN_REG_2]);
	}
	if (trigger->kind == KFT_ON_SLOW)
		scnprintf(detail, sizeof(detail), " (took %llu ns)",
			  mul_u64_u64_shr(ticks, kft_clock.tick_ns, 32));
	else if (trigger->kind == KFT_ON_ERROR)
		scnprintf(detail, sizeof(detail), " (returned 0x%lx)", call->regs[KFT_RETURN_REG]);
	kft_unwind(writer->cpu, call, &kft_scratch(writer)->stack);
	kft_fire(writer, trigger, &scene, detail);
}

void kft_site_triggers(const struct kft_writer *writer, const struct kft_sites *sites,
		       const struct kft_site *site, const struct kft_call *call, s64 ticks)
{
	u32 mask = sites->members[sites->member_of[site - sites->slots]].triggers;

	for (; mask; mask &= mask - 1) {
		struct kft_trigger *trigger = sites->triggers->all[__ffs(mask)];

		if (is_met(writer, trigger, call, ticks) && kft_trigger_hit(trigger))
			fire_at_site(writer, trigger, site, call, ticks);
	}
}

void kft_marker_triggers(const struct kft_writer *writer, const char *text)
{
	const struct kft_triggers *set = rcu_dereference_raw(kft_armed);
	struct kft_stack *stack = &kft_scratch(writer)->stack;
	struct kft_scene scene = {};
	unsigned int i;

	for (i = 0; set && i < set->count; i++) {
		struct kft_trigger *trigger = set->all[i];

		if (trigger->kind != KFT_ON_MARKER || !glob_match(trigger->pattern.name, text) ||
		    !kft_trigger_hit(trigger))
			continue;
		/* It is the program that matters, not the way of its write(). */
		kft_scene_from_regs(&scene, task_pt_regs(current));
		stack->count = 0;
		stack->flags = 0;
		kft_fire(writer, trigger, &scene, "");
	}
}

void kft_freeze_show(void (*show)(const struct kft_event *event, void *data), void *data)
{
	mutex_lock(&lock);
	if (kft_detours() & BIT(KFT_DETOUR_FROZEN)) {
		/* Whoever learns of it reads the ring next, and must find all of it. */
		kft_wait_for_writers();
		show(&fired.event, data);
	}
	mutex_unlock(&lock);
}

void kft_freeze_resume(void)
{
	mutex_lock(&lock);
	if (kft_is_frozen()) {
		/* With the writers gone, none can fire or count until the last line. */
		kft_wait_for_writers();
		irq_work_sync(&stop_work);
		kft_epoch_begin();
		kft_epoch_end();
		clear_bit(KFT_DETOUR_AFTER, &kft_live.detours);
		atomic_set(&fired.taken, 0);
		clear_bit_unlock(KFT_DETOUR_FROZEN, &kft_live.detours);
	}
	mutex_unlock(&lock);
}

void kft_freeze_exit(void)
{
	irq_work_sync(&stop_work);
}
