/* SPDX-License-Identifier: GPL-2.0 */
/* Turns blocks into events. Shared with the CLI, and safe on any bytes. */
#ifndef KFT_DECODE_H
#define KFT_DECODE_H

#include "../../uapi/kftrace.h"
#include "portable.h"

#define KFT_ARGS_MAX		8

/* Joins the KFT_LOST_* bits in kft_event.causes. */
#define KFT_GAP_OVERWRITTEN	(1U << 15)

/* A call that is lost for these causes gets no depth, so no other call nests beneath it. */
#define KFT_GAP_PASSED_OVER	(1U << KFT_LOST_SHED | 1U << KFT_LOST_NESTED | \
				 1U << KFT_LOST_MISSED | 1U << KFT_LOST_SCOPE | \
				 1U << KFT_LOST_SUSPEND)

/*
 * @type is an event record's, or KFT_REC_LOST for a gap. The pointers lead into
 * the block and are not aligned. A field that the type lacks is zero.
 */
struct kft_event {
	u64 ns;			/* CLOCK_MONOTONIC; a gap has the time of the event before */
	u32 cpu;
	u32 tid;
	u32 pid;
	u32 stamp;		/* equal in an EXIT and its CALL */
	u16 type;
	u16 state;
	u16 epoch;
	u16 depth;
	u16 call;		/* KFT_CALL_* */
	char comm[KFT_COMM_LEN];	/* terminated */
	u64 func;
	u64 caller;
	u64 retval;
	u64 duration_ns;
	u64 count;		/* of a gap: how many events */
	u64 until_ns;		/* of a gap: when it was over */
	const u8 *args;
	const u8 *frames;	/* NULL without a stack */
	const u8 *values;	/* NULL without fetched values */
	const u8 *regs;
	u64 regs_known;		/* a bit for each of @regs */
	const char *text;	/* not terminated */
	const u8 *joined;	/* the entries of its frames, if a reader has added them */
	u32 joined_size;
	u32 layout;
	u16 causes;
	u16 nr_args;
	u16 nr_frames;
	u16 stack_flags;
	u16 values_size;
	u16 nr_regs;
	u16 text_size;
};

/* One for each CPU, zeroed before its first block. */
struct kft_decoder {
	struct kft_block head;
	const u8 *block;
	u32 offset;
	u32 skip;
	u64 lost;		/* the total that was reported */
	u64 last_ns;
	u64 clock_ns;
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
	bool interrupted;
};

/* One fetched value; @data is not aligned. */
struct kft_fetched {
	const u8 *data;
	u16 size;
	u16 status;
};

/*
 * Starts on a block, of which only @used bytes need be there. Returns 0,
 * -EPROTONOSUPPORT for a later version, or -EBADMSG.
 */
int kft_decoder_load(struct kft_decoder *decoder, const void *block, size_t size);

/* Returns 1 with an event, 0 at the end of the block, or -EBADMSG. */
int kft_decode(struct kft_decoder *decoder, struct kft_event *event);

struct kft_frame kft_event_frame(const struct kft_event *event, unsigned int index);

/* Steps through the fetched values; *@offset starts at 0. */
bool kft_event_value(const struct kft_event *event, unsigned int *offset,
		     struct kft_fetched *value);

/* The five characters that ftrace shows for @state, and a terminator. */
void kft_state_text(u16 state, char text[6]);

/* @cause is a KFT_LOST_*; the result is the word that the stats file uses. */
const char *kft_cause_name(unsigned int cause);

static inline u64 kft_word64(const u8 *words, unsigned int index)
{
	u64 word;

	memcpy(&word, words + index * sizeof(word), sizeof(word));
	return word;
}

/* 0 task, 1 softirq, 2 hard interrupt, 3 NMI, as far as KFT_STATE_* tells. */
static inline unsigned int kft_state_level(u16 state)
{
	if (state & KFT_STATE_NMI)
		return 3;
	return state & KFT_STATE_HARDIRQ ? 2 : !!(state & KFT_STATE_SOFTIRQ);
}

static inline unsigned int kft_event_level(const struct kft_event *event)
{
	return (event->call & KFT_CALL_LEVEL) >> KFT_CALL_LEVEL_SHIFT;
}

#endif /* KFT_DECODE_H */
