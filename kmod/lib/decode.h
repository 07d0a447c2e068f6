/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decoder, which turns the records of a block into events. uapi/kftrace.h specifies the
 * format. The decoder checks every length, so a block may come from an untrusted file.
 */
#ifndef KFT_LIB_DECODE_H
#define KFT_LIB_DECODE_H

#include "../../uapi/kftrace.h"
#include "portable.h"

#define KFT_ARGS_MAX		8

/* One more cause in kft_event.causes, beside the bits 1 << KFT_LOST_*. */
#define KFT_GAP_OVERWRITTEN	(1U << 15)

/*
 * A call that is lost for one of these causes was never given a depth. A gap that has no other
 * cause therefore leaves the nesting of the recorded calls intact.
 */
#define KFT_GAP_KEEPS_NESTING	(1U << KFT_LOST_SHED | 1U << KFT_LOST_NESTED | \
				 1U << KFT_LOST_MISSED | 1U << KFT_LOST_SCOPE | \
				 1U << KFT_LOST_SUSPEND)

/* The flags that an OPEN record adds to an entry. */
#define KFT_CALL_LISTED		(KFT_CALL_OPEN | KFT_CALL_OVER | KFT_CALL_NO_VALUES)

/*
 * An event together with its context and attachments, or a gap where events were lost. The
 * pointers lead into the block and are not aligned. A field that the type lacks is zero.
 *
 * More types will come. A reader must test for the types that it handles, and let any other
 * pass.
 */
struct kft_event {
	u64 ns;			/* CLOCK_MONOTONIC; a gap has the time of the event before */
	u32 cpu;
	u32 tid;
	u32 pid;
	u32 stamp;		/* an EXIT has the stamp of its CALL */
	u16 type;		/* an event's KFT_REC_*, or KFT_REC_LOST for a gap */
	u16 state;		/* KFT_STATE_* */
	u16 epoch;
	u16 depth;
	u16 call;		/* KFT_CALL_* */
	char comm[KFT_COMM_LEN];	/* terminated */
	u32 ustack;		/* of an entry: the number of its user stack, or 0 */
	u64 func;
	u64 caller;
	u64 retval;
	u64 duration_ns;	/* of a HANDOFF: the time since it was queued */
	u64 count;		/* of a gap: how many events */
	u64 until_ns;		/* of a gap: when it was over */
	const u8 *args;
	const u8 *frames;	/* NULL without a stack */
	const u8 *values;	/* NULL without fetched values */
	const u8 *regs;
	u64 regs_known;		/* a bit for each of @regs that has a value */
	const char *text;	/* not terminated */
	const u8 *joined;	/* the entries behind @frames, if a reader adds them: see join.h */
	/* The struct of a SCHED or a HANDOFF, a TRACEPOINT's record, or an EXIT's counters. */
	const u8 *body;
	u32 joined_size;
	u32 layout;		/* of @values: a number in names/layouts */
	u16 causes;		/* of a gap: 1 << KFT_LOST_*, or KFT_GAP_OVERWRITTEN */
	u16 nr_args;
	u16 nr_frames;
	u16 stack_flags;
	u16 values_size;
	u16 nr_regs;
	u16 text_size;
	u16 body_size;
};

/* The state of decoding one CPU's blocks. It must be zeroed before the first block. */
struct kft_decoder {
	struct kft_block head;
	const u8 *block;
	u32 offset;		/* of the next record */
	u32 skip;		/* how many more events to pass over */
	u64 lost;		/* the CPU's total of lost events that gaps have reported */
	u64 last_ns;		/* the time of the latest event */
	u64 clock_ns;		/* from here on, what the latest CLOCK and TASK records said */
	u32 clock_stamp;
	u16 epoch;
	bool has_clock;
	bool has_task;
	u32 tid;
	u32 pid;
	char comm[KFT_COMM_LEN];
};

struct kft_frame {
	u64 address;
	int position;		/* comparable with an entry's stamp & KFT_POSITION_MASK, or -1 */
	bool interrupted;	/* @address is where an interrupt or exception stopped the code */
};

/* One fetched value; @data is not aligned. */
struct kft_fetched {
	const u8 *data;
	u16 size;
	u16 status;
};

/* What one of perf's counters has counted during a call. */
struct kft_counted {
	u64 count;		/* or KFT_COUNT_UNKNOWN */
	char name[KFT_COUNTER_NAME_MAX + 1];	/* terminated, and needs no escaping */
};

/*
 * Makes @block the one to decode. It may be cut off after its used bytes. Returns 0,
 * -EPROTONOSUPPORT if its version is later than ours, or -EBADMSG.
 */
int kft_decoder_load(struct kft_decoder *decoder, const void *block, size_t size);

/* Returns 1 with an event, 0 at the end of the block, or -EBADMSG. */
int kft_decode(struct kft_decoder *decoder, struct kft_event *event);

struct kft_frame kft_event_frame(const struct kft_event *event, unsigned int index);

/* Gives the event's next fetched value, or returns false at the end. *@offset starts at 0. */
bool kft_event_value(const struct kft_event *event, unsigned int *offset,
		     struct kft_fetched *value);

/* The same for the counters of an EXIT. */
bool kft_event_counter(const struct kft_event *event, unsigned int *offset,
		       struct kft_counted *counted);

/* Writes the five characters that ftrace shows for @state, and a terminator. */
void kft_state_text(u16 state, char text[6]);

/* The word that the stats file uses for @cause, which is a KFT_LOST_*. */
const char *kft_cause_name(unsigned int cause);

/* The word for @via, which is a KFT_VIA_*. */
const char *kft_via_name(unsigned int via);

/* The version that a block must state, given the @used bytes at @block. */
u16 kft_block_version(const void *block, u32 used);

static inline struct kft_sched kft_event_sched(const struct kft_event *event)
{
	struct kft_sched sched;

	memcpy(&sched, event->body, sizeof(sched));
	return sched;
}

static inline struct kft_handoff kft_event_handoff(const struct kft_event *event)
{
	struct kft_handoff handoff;

	memcpy(&handoff, event->body, sizeof(handoff));
	return handoff;
}

/* The size of the common fields, with which the body of a TRACEPOINT begins. */
#define KFT_TRACEPOINT_HEAD	8

/* The number of a TRACEPOINT in names/events. */
static inline u16 kft_event_tracepoint(const struct kft_event *event)
{
	return (u16)(event->body[0] | event->body[1] << 8);
}

static inline u64 kft_word64(const u8 *words, unsigned int index)
{
	u64 word;

	memcpy(&word, words + index * sizeof(word), sizeof(word));
	return word;
}

/* Whether the backtrace of @event begins with its @func, which can be 0 after a bad call. */
static inline bool kft_stack_has_func(const struct kft_event *event)
{
	return event->type < KFT_REC_FIRST_VERSION_2;
}

/* The interrupt level by KFT_STATE_*: 0 task, 1 softirq, 2 hard interrupt, 3 NMI. */
static inline unsigned int kft_state_level(u16 state)
{
	if (state & KFT_STATE_NMI)
		return 3;
	return state & KFT_STATE_HARDIRQ ? 2 : !!(state & KFT_STATE_SOFTIRQ);
}

/* The interrupt level at which the depth of a CALL, an EXIT or a HANDOFF is counted. */
static inline unsigned int kft_event_level(const struct kft_event *event)
{
	return (event->call & KFT_CALL_LEVEL) >> KFT_CALL_LEVEL_SHIFT;
}

#endif /* KFT_LIB_DECODE_H */
