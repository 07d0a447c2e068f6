// SPDX-License-Identifier: GPL-2.0
#include "record.h"

#define LOST_BYTES	12

DEFINE_PER_CPU_ALIGNED(struct kft_cpu, kft_cpus);
struct kft_live kft_live __read_mostly = { .pause = 2 };

void kft_lose(struct kft_cpu *cpu, unsigned int cause, u64 count)
{
	local64_add(count, &cpu->counters[cause]);
	kft_ring_lose(&cpu->ring, cause, count);
	barrier();
	WRITE_ONCE(cpu->tid, KFT_NO_TID);
}

void kft_publish(void)
{
	kft_ring_publish(&kft_this_cpu()->ring);
}

void kft_record_reset(struct kft_cpu *cpu)
{
	cpu->tid = KFT_NO_TID;
	memset(cpu->memory->seen_stacks, 0, sizeof(cpu->memory->seen_stacks));
	memset(cpu->memory->memos, 0, sizeof(cpu->memory->memos));
}

u32 *kft_put_text(u32 *at, const char *text, u32 length)
{
	at[DIV_ROUND_UP(length, 4)] = 0;
	at[0] = length;
	memcpy(at + 1, text, length);
	return at + kft_text_size(length) / 4;
}

/* The context records (CLOCK, TASK and LOST) that must be written before one event. */
struct context {
	bool clock, task;
	u64 ns;
	u64 lost;	/* 0 for no LOST record */
};

static u32 context_size(const struct context *context)
{
	return context->clock * KFT_CLOCK_SIZE + context->task * KFT_TASK_SIZE +
	       (context->lost ? LOST_BYTES : 0);
}

/* Reads the time and fills in @context. Returns whether the event must open a new block. */
static bool plan_context(struct kft_cpu *cpu, u64 head, u32 size, struct context *context,
			 u64 *ticks)
{
	u64 lost = local64_read(&cpu->ring.lost);
	bool fresh;

	*ticks = kft_ticks(cpu);
	context->clock = *ticks - cpu->clock_ticks >= kft_clock.span;
	context->task = !kft_task_is_named(cpu) || cpu->pid != current->tgid;
	context->lost = lost != READ_ONCE(cpu->ring.lost_reported) ? lost : 0;
	fresh = !kft_ring_fits(head, context_size(context) + size);

	/* Each block begins with all three, since the block before it may be overwritten. */
	if (fresh || kft_lpos_offset(head) == sizeof(struct kft_block))
		*context = (struct context){ .clock = true, .task = true, .lost = lost };
	if (!context->clock)
		return fresh;
	/* Blocks can follow each other far faster than the clock needs correcting. */
	if (*ticks - cpu->corrected_ticks < kft_clock.span / 4)
		context->ns = kft_ticks_to_ns(*ticks);
	else
		*ticks = kft_ticks_and_ns(cpu, &context->ns);
	return fresh;
}

/*
 * Another writer may interrupt this and see @cpu half updated. It runs as the same task, and
 * its records come after ours, so at worst it writes a context record that was not needed.
 */
static u32 *put_context(struct kft_cpu *cpu, u32 *at, const struct context *context, u64 ticks)
{
	if (context->lost) {
		*at++ = kft_first_word(KFT_REC_LOST, LOST_BYTES, READ_ONCE(cpu->ring.causes));
		at = kft_put64(at, context->lost);
		WRITE_ONCE(cpu->ring.lost_reported, context->lost);
	}
	if (context->clock) {
		at = kft_put_clock(at, ticks, context->ns);
		WRITE_ONCE(cpu->clock_ticks, ticks);
	}
	if (context->task) {
		u64 comm[2] = { kft_comm_word(current, 0), kft_comm_word(current, 1) };

		*at++ = kft_first_word(KFT_REC_TASK, KFT_TASK_SIZE, 0);
		*at++ = current->pid;
		*at++ = current->tgid;
		at = kft_put64(kft_put64(at, comm[0]), comm[1]);
		WRITE_ONCE(cpu->comm[0], comm[0]);
		WRITE_ONCE(cpu->comm[1], comm[1]);
		WRITE_ONCE(cpu->comm_sum, comm[0] + comm[1]);
		WRITE_ONCE(cpu->pid, current->tgid);
		WRITE_ONCE(cpu->tid, current->pid);
	}
	/* We may just have undone the kft_lose() of a writer that interrupted us. */
	barrier();
	if (local64_read(&cpu->ring.lost) != READ_ONCE(cpu->ring.lost_reported))
		WRITE_ONCE(cpu->tid, KFT_NO_TID);
	return at;
}

bool kft_reserve_slow(struct kft_cpu *cpu, u32 size, struct kft_reservation *res)
{
	struct context context;
	void *bytes;
	int err;

	do {
		u64 head = READ_ONCE(cpu->ring.head);
		bool fresh;

		barrier();	/* as in kft_reserve_begin() */
		fresh = plan_context(cpu, head, size, &context, &res->ticks);
		err = kft_ring_reserve(&cpu->ring, head, context_size(&context) + size, fresh,
				       &bytes);
	} while (err == -EAGAIN);

	if (err) {
		kft_lose(cpu, KFT_LOST_FULL, 1);
		return false;
	}
	res->words = put_context(cpu, bytes, &context, res->ticks);
	return true;
}
