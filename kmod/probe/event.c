// SPDX-License-Identifier: GPL-2.0
#include "event.h"
#include "hooked_returns.h"
#include "nesting.h"

/* The head, the nesting and the length of the text. */
#define FIXED_SIZE	(KFT_EVENT_HEAD_SIZE + 8)
#define TEXT_MAX	(KFT_RECORD_MAX - FIXED_SIZE)

/* One record on its way into the ring. */
struct hit {
	struct kft_writer writer;
	const struct kft_call *call;
	struct kft_range committer;
	u32 nesting;
	u8 type;
};

static bool is_recording(void)
{
	return !(kft_slow_flags() & (KFT_NOT_RECORDING | BIT(KFT_SLOW_COUNT)));
}

/* Whether only a suspend, which has stopped the clock, keeps us from recording. */
static bool is_suspended(void)
{
	return (kft_slow_flags() & (KFT_NOT_RECORDING | BIT(KFT_SLOW_COUNT))) ==
	       BIT(KFT_SLOW_SUSPENDED);
}

/* Sets the nesting. Returns whether there are no roots, or the hit is beneath one or in a run. */
static bool locate(struct hit *hit)
{
	/* The stack can mislead, so a log line does not go by it. */
	const struct kft_call *call = hit->type == KFT_REC_LOG ? NULL : hit->call;
	const struct kft_sites *sites = kft_sites_live();
	unsigned int level = kft_state_level(hit->writer.state), depth;
	const struct kft_scope *scope;

	if (!level && sites->scoped && kft_call_is_irq_code(&hit->writer, *hit->call))
		level = KFT_LEVEL_IRQ;
	scope = kft_scope_if_any(level);
	depth = scope ? kft_scope_open_depth(scope, call) : 0;
	hit->nesting = level << KFT_CALL_LEVEL_SHIFT << 16 | (sites->graph ? depth : 0);
	return !sites->rooted || depth || (scope && kft_scope_in_run(scope));
}

static void drop_frames_through(struct kft_stack *stack, struct kft_range function)
{
	unsigned int count = 0;

	while (count < stack->count &&
	       kft_frame_ip(stack->frames[count]) - function.start >= function.size)
		count++;
	if (count++ == stack->count)
		return;
	stack->count -= count;
	memmove(stack->frames, stack->frames + count, stack->count * sizeof(*stack->frames));
}

static bool reserve(const struct hit *hit, u32 size, bool throttled, struct kft_reservation *res)
{
	struct kft_stack *stack = &kft_scratch(&hit->writer)->stack;

	if (!(kft_slow_flags() & BIT(KFT_SLOW_STACK)))
		return kft_reserve(&hit->writer, size, res);
	if (throttled) {
		kft_shed_stack(hit->writer.cpu, stack);
	} else {
		kft_unwind(hit->call, stack);
		drop_frames_through(stack, hit->committer);
	}
	return kft_reserve_with_stack(&hit->writer, size, stack, res);
}

static void store(const struct hit *hit, const char *text, size_t whole)
{
	u32 length = min_t(size_t, whole, TEXT_MAX), size = FIXED_SIZE + ALIGN(length, 4), *at;
	enum kft_throttle throttle = KFT_THROTTLE_NONE;
	struct kft_reservation res;
	u64 start = 0;

	if (hit->writer.state & KFT_STATE_INTERRUPT)
		throttle = kft_throttle_begin(hit->writer.cpu, &start);
	/* Printing a line costs far more than recording it, so it would not help to drop one. */
	if (throttle == KFT_THROTTLE_EVENT && hit->type != KFT_REC_LOG) {
		kft_lose(hit->writer.cpu, KFT_LOST_SHED, 1);
	} else if (reserve(hit, size, throttle != KFT_THROTTLE_NONE, &res)) {
		at = kft_put_event_head(&hit->writer, &res, hit->type, size, 0);
		*at = hit->nesting | (length < whole ? KFT_CALL_CUT << 16 : 0);
		kft_put_text(at + 1, text, length);
		kft_trigger_note_event();
	}
	if (start)
		kft_throttle_charge(hit->writer.cpu, start);
}

void kft_record_tracepoint(const struct kft_call *call, struct kft_range committer,
			   const struct trace_entry *entry, unsigned int size)
{
	struct hit hit = { .call = call, .committer = committer, .type = KFT_REC_TRACEPOINT };

	if (is_suspended() && (!kft_sites_live()->rooted || kft_is_in_scope(KFT_LEVEL_TASK)) &&
	    kft_task_is_traced(kft_slow_flags()))
		atomic_long_inc(&kft_suspend_unrecorded);
	if (!is_recording() || !kft_task_is_traced(kft_slow_flags()) || !kft_enter(&hit.writer))
		return;
	/* ftrace has turned preemption off since the hit, and has noted how it was before. */
	hit.writer.state = (kft_state() & ~(KFT_STATE_PREEMPT | KFT_STATE_MIGRATE)) |
			   entry->preempt_count;
	if (locate(&hit))
		store(&hit, (const char *)entry, size);
	kft_unname_if_filtered(&hit.writer);
	kft_leave(&hit.writer);
}

void kft_lose_tracepoints(u64 count)
{
	if (is_recording())
		kft_lose(kft_this_cpu(), KFT_LOST_NESTED, count);
}

/* Formats a line as printk() will store it: without its level and its last newline. */
static void format_line(const struct kft_writer *writer, struct kft_log_line *line)
{
	char *text = (char *)kft_scratch(writer)->values;
	u32 outer = kft_recursion_block();
	size_t size = scnprintf(text, sizeof(kft_scratch(writer)->values), "%pV", line->message);

	kft_recursion_unblock(outer);
	if (size && text[size - 1] == '\n')
		text[--size] = '\0';
	line->text = printk_skip_headers(text);
	line->size = size - (line->text - text);
}

void kft_record_log(struct kft_call *call, u16 state, struct kft_log_line line)
{
	struct hit hit = { .call = call, .writer.state = state, .type = KFT_REC_LOG };

	if (is_suspended())
		atomic_long_inc(&kft_suspend_unrecorded);
	if (!is_recording() || !kft_enter(&hit.writer))
		return;
	if (!kft_is_plain_caller(call->caller))
		kft_resolve_caller(&hit.writer, call);
	if (line.message)
		format_line(&hit.writer, &line);
	if (!locate(&hit))
		hit.writer.state |= KFT_STATE_OUTERMOST;
	/* pr_cont("\n") only ends the line before. */
	if (line.size)
		store(&hit, line.text, line.size);
	kft_unname_if_filtered(&hit.writer);
	kft_leave(&hit.writer);
}
