// SPDX-License-Identifier: GPL-2.0
#include <linux/kdebug.h>
#include <linux/nmi.h>
#include <linux/slab.h>

#include "crash.h"
#include "lib/join.h"
#include "merge.h"
#include "ring/buffer.h"
#include "symbols/images.h"
#include "text.h"

#define LAST_EVENTS	20
#define LINE_MAX_BYTES	900	/* the most that one printk() can print */

enum stage { IDLE, SAVING, SAVED, PRINTING };

/* An entry event with its own copy of its arguments and values, which outlives its block. */
struct saved_entry {
	struct kft_event event;
	u8 args[8 * KFT_ARGS_MAX];
	u8 values[KFT_RECORD_MAX];
};

struct cpu_reader {
	struct kft_cursor cursor;
	union {
		struct kft_block head;
		u8 bytes[KFT_BLOCK_SIZE];
	} block;
};

struct crash {
	atomic_t stage;		/* whoever advances it from IDLE or SAVED owns the other fields */
	const struct task_struct *last_task;	/* the last task to crash; never dereferenced */
	bool recording;		/* the rings were up to date at the crash */
	struct kft_event event;	/* the crash, as a TRIGGER that points into @ctx and @stack */
	struct kft_trigger_ctx ctx;
	struct kft_stack stack;

	struct kft_text text;
	struct kft_merge merge;
	struct kft_join join;
	u64 since_ns;		/* when the latest gap ended */
	struct saved_entry saved[KFT_JOIN_SLOTS];	/* by the slots of @join */
	struct cpu_reader cpus[];
};

/* Allocated while there is an oops or panic trigger, and otherwise NULL. */
static struct crash *armed;

static void save_crash(const struct kft_writer *writer, const struct kft_trigger_ctx *ctx,
		       const struct kft_stack *stack, bool recording)
{
	struct crash *crash = smp_load_acquire(&armed);	/* pairs with set_armed() */

	/*
	 * An oops may end in a panic of the same task. That gets no second report, which would
	 * only push the first off the screen.
	 */
	if (!crash || (!recording && READ_ONCE(crash->last_task) == current) ||
	    atomic_cmpxchg(&crash->stage, IDLE, SAVING) != IDLE)
		return;
	WRITE_ONCE(crash->last_task, current);
	crash->recording = recording;
	crash->ctx = *ctx;
	crash->stack = *stack;
	kft_trigger_ctx_event(&crash->event, writer, &crash->ctx, &crash->stack);
	/* Pairs with the exchange in print_report(). */
	atomic_set_release(&crash->stage, SAVED);
}

static void print_lines(struct kft_text *text)
{
	const char *line = text->bytes, *end = line + text->size;

	while (line < end) {
		const char *stop = memchr(line, '\n', end - line) ?: end;

		pr_emerg("kftrace: %.*s\n", (int)min_t(long, stop - line, LINE_MAX_BYTES), line);
		line = stop + 1;
	}
	text->size = 0;
	touch_nmi_watchdog();
}

static const void *next_block(struct kft_merge *merge, unsigned int cpu)
{
	struct crash *crash = container_of(merge, struct crash, merge);
	struct kft_block *block = &crash->cpus[cpu].block.head;

	touch_nmi_watchdog();
	/* Stop at the time of the crash, or a CPU that is still recording would keep us here. */
	if (merge->streams[cpu].decoder.last_ns > crash->event.ns)
		return NULL;
	return kft_buffer_read_unlocked(cpu, &crash->cpus[cpu].cursor, block) ? block : NULL;
}

static void save_entry(struct saved_entry *saved, const struct kft_event *event)
{
	saved->event = *event;
	saved->event.args = memcpy(saved->args, event->args, 8 * event->nr_args);
	if (event->values)
		saved->event.values = memcpy(saved->values, event->values, event->values_size);
}

/* Replays the crashed task's events, to find the entries of the calls that may still be open. */
static void replay(struct crash *crash)
{
	struct kft_stream *stream;

	memset(&crash->join, 0, sizeof(crash->join));
	memset(crash->cpus, 0, nr_cpu_ids * sizeof(*crash->cpus));
	crash->since_ns = 0;
	kft_merge_rewind(&crash->merge);
	crash->merge.task_filter = &crash->event;
	while (crash->recording && (stream = kft_merge_earliest(&crash->merge)) &&
	       stream->event.ns <= crash->event.ns) {
		int slot = -1;

		if (stream->event.type == KFT_REC_LOST)
			crash->since_ns = max(crash->since_ns, stream->event.until_ns);
		else
			slot = kft_join_add(&crash->join, &stream->event);
		if (slot >= 0)
			save_entry(&crash->saved[slot], &stream->event);
		stream->has_event = false;
	}
	kft_join_add(&crash->join, &crash->event);
}

/* Prints frame @index of the crash's stack, or for -1 the function that was running. */
static void print_frame(struct crash *crash, int index)
{
	const struct kft_event *event = &crash->event;
	struct kft_frame frame = { event->func, -1, true };
	struct kft_text *text = &crash->text;
	const char *name;
	u64 func = 0;
	int slot;

	if (index >= 0)
		frame = kft_event_frame(event, index);
	name = kft_function_at(frame.address - !frame.interrupted, event->ns, &func);
	slot = index < 0 ? kft_join_find_own(&crash->join, event, func, crash->since_ns) :
			   kft_join_find(&crash->join, event, index, func, crash->since_ns);

	kft_text_printf(text, "#%-2d ", index + 1);
	if (name)
		kft_text_name(text, name);
	else
		kft_text_hex(text, frame.address);
	if (slot >= 0)
		kft_text_args(text, &crash->saved[slot].event);
	/* A cold part lies apart from its function, so an offset would mislead. */
	if (name && kft_cold_prefix(name))
		kft_text_put(text, " in its cold part");
	else if (name)
		kft_text_printf(text, " at +0x%llx", frame.address - func);
	print_lines(text);
}

static void print_last_events(struct crash *crash, unsigned int cpu)
{
	struct kft_stream *stream = &crash->merge.streams[cpu];
	struct kft_block *block = &crash->cpus[cpu].block.head;
	struct kft_cursor end = kft_buffer_end_unlocked(cpu), cursor = end;
	u64 first = end.events - min_t(u64, end.events, LAST_EVENTS), number;

	if (!end.events)
		return;
	pr_emerg("kftrace: last events of CPU %u:\n", cpu);
	/* A block holds at least two events, so this goes back far enough. */
	cursor.seq -= min_t(u64, cursor.seq, LAST_EVENTS / 2);
	cursor.events = 0;
	cursor.lost = 0;
	*stream = (struct kft_stream){};
	while (cursor.events < end.events && kft_buffer_read_unlocked(cpu, &cursor, block)) {
		number = block->events_before;
		block->overwritten = 0;
		kft_decoder_load(&stream->decoder, block, KFT_BLOCK_SIZE);
		while (number < end.events && kft_decode(&stream->decoder, &stream->event) > 0) {
			/* A gap has no number of its own. Every event has one, shown or not. */
			bool gap = stream->event.type == KFT_REC_LOST;

			stream->event.frames = NULL;
			stream->event.regs = NULL;
			if (number >= first + gap)
				kft_text_event(&crash->text, &stream->event);
			print_lines(&crash->text);
			number += !gap;
		}
	}
}

static void print_report(void)
{
	struct crash *crash = READ_ONCE(armed);
	unsigned int cpu;
	int i;

	if (!crash || atomic_cmpxchg(&crash->stage, SAVED, PRINTING) != SAVED)
		return;
	kft_images_pin();
	pr_emerg("kftrace: backtrace of task %u, with the arguments of traced calls:\n",
		 crash->event.tid);
	replay(crash);
	for (i = -1; i < crash->event.nr_frames; i++)
		print_frame(crash, i);
	for_each_possible_cpu(cpu)
		print_last_events(crash, cpu);
	pr_emerg("kftrace: end of report\n");
	atomic_set_release(&crash->stage, IDLE);	/* pairs with save_crash() */
}

static int on_die(struct notifier_block *block, unsigned long event, void *data)
{
	if (event == DIE_OOPS && KFT_DIE_NOTIFIES_LAST)
		print_report();
	return NOTIFY_DONE;
}

static int on_panic(struct notifier_block *block, unsigned long event, void *data)
{
	print_report();
	return NOTIFY_DONE;
}

static struct notifier_block die_notifier = { .notifier_call = on_die, .priority = INT_MIN };
static struct notifier_block panic_notifier = { .notifier_call = on_panic };

static void crash_free(struct crash *crash)
{
	kft_merge_free(&crash->merge);
	kft_text_free(&crash->text);
	kvfree(crash);
}

static int set_armed(bool wanted)
{
	struct crash *crash = armed;

	if (wanted == !!crash)
		return 0;
	if (!wanted) {
		unregister_die_notifier(&die_notifier);
		atomic_notifier_chain_unregister(&panic_notifier_list, &panic_notifier);
		WRITE_ONCE(armed, NULL);
		kft_wait_for_writers();
		crash_free(crash);
		return 0;
	}
	crash = kvzalloc(struct_size(crash, cpus, nr_cpu_ids), GFP_KERNEL);
	if (!crash)
		return -ENOMEM;
	crash->merge.next_block = next_block;
	if (kft_merge_init(&crash->merge) || kft_text_init(&crash->text)) {
		crash_free(crash);
		return -ENOMEM;
	}
	smp_store_release(&armed, crash);	/* pairs with save_crash() */
	register_die_notifier(&die_notifier);
	atomic_notifier_chain_register(&panic_notifier_list, &panic_notifier);
	return 0;
}

const struct kft_crash_ops kft_crash_report = {
	.set_armed = set_armed,
	.note = save_crash,
	.print = print_report,
};
