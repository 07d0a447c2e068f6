// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "ring/record.h"
#include "scope_table.h"
#include "task_filter.h"
#include "trigger.h"
#include "verify.h"

struct kft_triggers __rcu *kft_armed __read_mostly;

/*
 * The trigger that has fired. Whoever sets @taken owns the other fields until it sets
 * KFT_SLOW_FROZEN or KFT_SLOW_AFTER. They then stay as they are until kft_trigger_rearm().
 */
static struct {
	atomic_t taken;
	atomic_long_t events_left;
	const struct kft_trigger *trigger;	/* never dereferenced, as it may be freed */
	enum kft_trigger_kind kind;
	struct task_struct *to_stop;
	struct kft_event event;
	struct kft_trigger_ctx ctx;
	struct kft_stack stack;
	char why[KFT_TRIGGER_TEXT_MAX + 64];
} fired;

bool kft_triggers_hold(const struct kft_triggers *set, const struct kft_trigger *trigger)
{
	unsigned int i;

	for (i = 0; set && i < set->count; i++)
		if (set->all[i] == trigger)
			return true;
	return false;
}

bool kft_triggers_have(const struct kft_triggers *set, enum kft_trigger_kind kind)
{
	unsigned int i;

	for (i = 0; set && i < set->count; i++)
		if (set->all[i]->kind == kind)
			return true;
	return false;
}

u16 kft_trigger_state(u16 state)
{
	unsigned long slow_flags = kft_slow_flags();
	bool outside = !kft_task_is_traced(slow_flags) || slow_flags & BIT(KFT_SLOW_CALL_LIMIT) ||
		       READ_ONCE(kft_live.max_depth);

	if (kft_sites_live()->rooted)
		outside |= !kft_is_in_scope(kft_state_level(state));
	return outside ? state | KFT_STATE_OUTERMOST : state;
}

static void send_stop(struct irq_work *work)
{
	send_sig(SIGSTOP, fired.to_stop, 1);
	put_task_struct(fired.to_stop);
}

static struct irq_work stop_work = IRQ_WORK_INIT(send_stop);

/*
 * Sends SIGSTOP to the task of @ctx. A task that was merely interrupted is left alone. Whoever
 * names a task there must hold rcu_read_lock().
 */
static void stop_task(const struct kft_writer *writer, const struct kft_trigger_ctx *ctx)
{
	struct task_struct *task;
	u32 outer;

	if (writer->state & KFT_STATE_INTERRUPT)
		return;
	outer = kft_recursion_block();
	task = ctx->task ? pid_task(find_pid_ns(ctx->task->tid, &init_pid_ns), PIDTYPE_PID) :
			   current;
	if (task && !(task->flags & (PF_KTHREAD | PF_EXITING))) {
		fired.to_stop = get_task_struct(task);
		irq_work_queue(&stop_work);
	}
	kft_recursion_unblock(outer);
}

bool kft_trigger_hit(struct kft_trigger *trigger)
{
	return !atomic_read(&fired.taken) &&
	       !(atomic64_inc_return(&trigger->hits) % trigger->hit) &&
	       !atomic_xchg(&fired.taken, 1);
}

void kft_trigger_ctx_from_regs(struct kft_trigger_ctx *ctx, const struct pt_regs *regs)
{
	ctx->address = instruction_pointer((struct pt_regs *)regs);
	ctx->known = GENMASK_ULL(KFT_PTRACE_REGS - 1, 0);
	memcpy(ctx->regs, regs, sizeof(ctx->regs));
}

/* A hook is given only the registers that a call or a return uses. */
void kft_trigger_ctx_from_call(struct kft_trigger_ctx *ctx, const struct kft_call *call,
			       unsigned long func)
{
	unsigned int i;

	*ctx = (struct kft_trigger_ctx){ .address = func, .frame_addr = kft_frame_addr(call) };
	for (i = 0; i < KFT_ARG_REGS; i++)
		kft_trigger_ctx_set(ctx, kft_arg_reg(i), call->regs[kft_arg_reg(i)]);
	kft_trigger_ctx_set(ctx, KFT_SP_REG, call->sp);
	kft_trigger_ctx_set(ctx, KFT_FP_REG, call->fp);
	kft_trigger_ctx_set(ctx, KFT_IP_REG, func);
}

void kft_trigger_ctx_event(struct kft_event *event, const struct kft_writer *writer,
			   const struct kft_trigger_ctx *ctx, const struct kft_stack *stack)
{
	struct kft_task_name task;

	if (ctx->task)
		task = *ctx->task;
	else
		kft_name_current(&task);
	*event = (struct kft_event){
		.type = KFT_REC_TRIGGER,
		.cpu = raw_smp_processor_id(),
		.tid = task.tid,
		.pid = task.pid,
		.state = writer->state,
		.epoch = READ_ONCE(kft_live.epoch),
		.stamp = kft_stamp(0, ctx->frame_addr),
		.func = ctx->address,
		.frames = (const u8 *)stack->frames,
		.nr_frames = stack->count,
		.stack_flags = stack->flags,
		.regs = (const u8 *)ctx->regs,
		.nr_regs = KFT_PTRACE_REGS,
		.regs_known = ctx->known,
	};
	memcpy(event->comm, task.comm, KFT_COMM_LEN - 1);
	kft_ticks_and_ns(writer->cpu, &event->ns);
}

/* As kft_reserve_with_stack(), with TASK records that make the event one of @task. */
static bool reserve_as(const struct kft_task_name *task, const struct kft_writer *writer, u32 size,
		       const struct kft_stack *stack, struct kft_reservation *res)
{
	u32 frames_size = stack->count * sizeof(u64), *at;
	struct kft_task_name own;

	if (!kft_reserve(writer, size + 4 + frames_size + 2 * KFT_TASK_SIZE, res))
		return false;
	res->words = kft_put_task(res->words, task);
	at = res->words + size / 4;
	*at++ = kft_first_word(KFT_REC_STACK, 4 + frames_size, stack->flags);
	memcpy(at, stack->frames, frames_size);
	kft_name_current(&own);
	kft_put_task(at + frames_size / 4, &own);
	return true;
}

static void store(const struct kft_writer *writer)
{
	u32 size = KFT_EVENT_HEAD_SIZE + kft_address_size(fired.ctx.address) +
		   kft_text_size(fired.event.text_size);
	u32 regs_size = 12 + sizeof(fired.ctx.regs), *at;
	const struct kft_task_name *task = fired.ctx.task;
	struct kft_reservation res;

	if (task ? !reserve_as(task, writer, size + regs_size, &fired.stack, &res) :
		   !kft_reserve_with_stack(writer, size + regs_size, &fired.stack, &res))
		return;
	at = kft_put_event_head(writer, &res, KFT_REC_TRIGGER, size, fired.ctx.frame_addr);
	at = kft_put_address(at, fired.ctx.address);
	at = kft_put_text(at, fired.why, fired.event.text_size);
	*at++ = kft_first_word(KFT_REC_REGS, regs_size, 0);
	memcpy(kft_put64(at, fired.ctx.known), fired.ctx.regs, sizeof(fired.ctx.regs));
}

void kft_fire(const struct kft_writer *writer, const struct kft_trigger *trigger,
	      const struct kft_trigger_ctx *ctx, const char *detail)
{
	fired.trigger = trigger;
	fired.kind = trigger->kind;
	fired.ctx = *ctx;
	fired.stack = kft_scratch(writer)->stack;
	kft_trigger_ctx_event(&fired.event, writer, &fired.ctx, &fired.stack);
	fired.event.text = fired.why;
	fired.event.text_size = scnprintf(fired.why, sizeof(fired.why), "%s%s", trigger->text,
					  detail);
	store(writer);
	kft_unname_if_filtered(writer);

	atomic_long_set(&fired.events_left, trigger->after);
	smp_mb__before_atomic();	/* pairs with kft_freeze_show() and kft_slow_flags() */
	if (trigger->after)
		set_bit(KFT_SLOW_AFTER, &kft_live.slow_flags);
	else
		kft_pause(KFT_SLOW_FROZEN);
	if (trigger->stop)
		stop_task(writer, ctx);
}

void kft_trigger_count_event(void)
{
	if (atomic_long_dec_and_test(&fired.events_left))
		kft_pause(KFT_SLOW_FROZEN);
}

void kft_freeze_now(void)
{
	if (kft_slow_flags() & BIT(KFT_SLOW_AFTER))
		kft_pause(KFT_SLOW_FROZEN);
}

/* Whether @value is a negative errno, held in an int, a long or an ERR_PTR. */
static bool is_errno(u64 value)
{
	return (u32)value >= (u32)-MAX_ERRNO && (value >> 32 == U32_MAX || !(value >> 32));
}

static bool is_met(const struct kft_writer *writer, const struct kft_trigger *trigger,
		   const struct kft_call *call, s64 ticks)
{
	if ((trigger->kind == KFT_ON_CALL) != (ticks < 0) || trigger->kind == KFT_ON_STUCK)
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
	struct kft_trigger_ctx ctx;
	char detail[48] = "";

	if (ticks < 0) {
		kft_trigger_ctx_from_call(&ctx, call, kft_site_func(site));
	} else {
		ctx = (struct kft_trigger_ctx){ kft_site_func(site), kft_frame_addr(call) };
		kft_trigger_ctx_set(&ctx, KFT_RETURN_REG, call->regs[KFT_RETURN_REG]);
		kft_trigger_ctx_set(&ctx, KFT_RETURN_REG_2, call->regs[KFT_RETURN_REG_2]);
	}
	if (trigger->kind == KFT_ON_SLOW)
		scnprintf(detail, sizeof(detail), " (took %llu ns)",
			  kft_ticks_to_ns(ticks));
	else if (trigger->kind == KFT_ON_ERROR)
		scnprintf(detail, sizeof(detail), " (returned 0x%lx)", call->regs[KFT_RETURN_REG]);
	kft_unwind(call, &kft_scratch(writer)->stack);
	kft_fire(writer, trigger, &ctx, detail);
}

/* @ticks is the duration of a call that has returned, or -1 at its entry. */
static void site_triggers(const struct kft_writer *writer, const struct kft_sites *sites,
			  const struct kft_site *site, const struct kft_call *call, s64 ticks)
{
	u32 mask = kft_info_of(sites, site)->triggers;

	for (; mask; mask &= mask - 1) {
		struct kft_trigger *trigger = sites->triggers->all[__ffs(mask)];

		if (is_met(writer, trigger, call, ticks) && kft_trigger_hit(trigger))
			fire_at_site(writer, trigger, site, call, ticks);
	}
}

void kft_call_triggers(const struct kft_writer *writer, const struct kft_sites *sites,
		       const struct kft_site *site, const struct kft_call *call)
{
	struct kft_writer own = *writer;

	/* These two bits describe the entry that has just been recorded, not the trigger. */
	own.state &= ~(KFT_STATE_CHOSEN | KFT_STATE_OUTERMOST);
	site_triggers(&own, sites, site, call, -1);
}

void kft_return_triggers(const struct kft_writer *writer, const struct kft_return_data *data,
			 const unsigned long *regs)
{
	const struct kft_sites *sites = kft_sites_live();
	const struct kft_site *site = kft_site_slot(sites, data->func + data->site_offset);
	s64 ticks = kft_checked_ticks(writer->cpu) - data->ticks;
	struct kft_call call = { regs, data->sp, data->fp, data->caller };

	if (site->flags & KFT_SITE_RETURN_TRIGGER)
		site_triggers(writer, sites, site, &call, max(ticks, 0LL));
}

void kft_marker_triggers(const struct kft_writer *writer, const char *text)
{
	const struct kft_triggers *set = rcu_dereference_raw(kft_armed);
	struct kft_stack *stack = &kft_scratch(writer)->stack;
	struct kft_trigger_ctx ctx = {};
	unsigned int i;

	for (i = 0; set && i < set->count; i++) {
		struct kft_trigger *trigger = set->all[i];

		if (trigger->kind != KFT_ON_MARKER || !glob_match(trigger->pattern.name, text) ||
		    !kft_trigger_hit(trigger))
			continue;
		/* Record the program's registers. The kernel's stack would show only write(). */
		kft_trigger_ctx_from_regs(&ctx, task_pt_regs(current));
		stack->count = 0;
		stack->flags = 0;
		kft_fire(writer, trigger, &ctx, "");
	}
}

const struct kft_trigger *kft_fired_trigger(void)
{
	return fired.trigger;
}

const struct kft_event *kft_fired_event(void)
{
	return &fired.event;
}

enum kft_trigger_kind kft_fired_kind(void)
{
	return fired.kind;
}

void kft_trigger_flush_stop(void)
{
	irq_work_sync(&stop_work);
}

void kft_trigger_rearm(void)
{
	/* While KFT_SLOW_FROZEN stays set, no writer can fire or count. */
	clear_bit(KFT_SLOW_AFTER, &kft_live.slow_flags);
	atomic_set(&fired.taken, 0);
	clear_bit_unlock(KFT_SLOW_FROZEN, &kft_live.slow_flags);
}
