/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The binary trace format. These comments are its specification.
 *
 * per_cpu/cpuN/raw and per_cpu/cpuN/snapshot give blocks of KFT_BLOCK_SIZE
 * bytes: a struct kft_block, then records up to @used, then zeroes. A block
 * decodes without any other. All numbers are little-endian. Records start on
 * 4-byte boundaries, so their 64-bit fields may be unaligned.
 *
 * There are three kinds of record:
 *
 *   context     CLOCK, TASK, LOST          describe the events after them
 *   event       ENTRY, CALL, EXIT, MARKER, TRIGGER
 *   attachment  STACK, STACK_REF, VALUES, REGS   belong to the event before
 *
 * A CLOCK and a TASK record come before the first event of every block.
 * Events are in time order. A reader skips a record whose type it does not
 * know, so new context and attachment types need no new version. A new event
 * type does, because events are counted.
 */
#ifndef _UAPI_KFTRACE_H
#define _UAPI_KFTRACE_H

#include <linux/types.h>

#define KFT_BLOCK_MAGIC		0x4254464b	/* "KFTB" */
#define KFT_BLOCK_VERSION	1
#define KFT_BLOCK_SIZE		8192

/**
 * struct kft_block - the head of a block
 * @magic:	KFT_BLOCK_MAGIC
 * @version:	KFT_BLOCK_VERSION
 * @head_size:	offset of the first record
 * @cpu:	the CPU that wrote the block
 * @used:	offset of the end of the last record
 * @events:	number of event records
 * @skip:	how many of those to pass over. A block that is still being
 *		filled can be read several times; each copy starts at the
 *		beginning, and skips what was consumed or cleared before.
 * @causes:	1 << KFT_LOST_* for the losses after the last record
 * @names:	changes whenever a file under names/ does. Those files, read
 *		after this block, name everything in it.
 * @seq:	counts this CPU's blocks; restarts when the ring is resized
 * @text_base:	what an address word is relative to
 * @tick_ns:	nanoseconds per clock tick, times 2^32
 * @read_ns:	CLOCK_MONOTONIC when this copy was made
 * @events_before: events stored on this CPU before this block
 * @overwritten: events overwritten unread just before this block
 * @lost_start:	the CPU's total of lost events that earlier blocks reported
 * @lost_end:	that total at the end of this block. Any part of it that the
 *		block's LOST records do not report was lost after the last record.
 * @reserved:	zero
 */
struct kft_block {
	__u32 magic;
	__u16 version;
	__u16 head_size;
	__u32 cpu;
	__u16 used;
	__u16 events;
	__u16 skip;
	__u16 causes;
	__u32 names;
	__u64 seq;
	__u64 text_base;
	__u64 tick_ns;
	__u64 read_ns;
	__u64 events_before;
	__u64 overwritten;
	__u64 lost_start;
	__u64 lost_end;
	__u64 reserved;
};

/**
 * struct kft_record - the first word of every record
 * @type:	enum kft_record_type
 * @words:	length of the whole record in 4-byte words
 * @aux:	for an event, KFT_STATE_*; otherwise as its type says
 */
struct kft_record {
	__u8 type;
	__u8 words;
	__u16 aux;
};

#define KFT_RECORD_MAX		(255 * 4)

/*
 * What follows the first word is listed for each type, with these terms:
 *
 * stamp    __u32: the low 20 bits of the tick counter, shifted left by 12,
 *          and a position in the low 12 bits. The event's time is that of the
 *          last CLOCK record plus the ticks since, modulo 2^20.
 *
 * position Where on its stack a call was made, in 8-byte units modulo 2^12:
 *          the address of the return address on x86-64, the caller's frame
 *          pointer on arm64. It is 0 in events that are not about a call.
 *
 * address  __s32, to be added to @text_base; or KFT_ADDRESS_ESCAPE and then
 *          the address as a __u64.
 *
 * nesting  __u16 depth (0 for the outermost traced call of this task at this
 *          interrupt level), then __u16 KFT_CALL_*.
 *
 * text     __u32 length, then that many bytes, padded to a word. The bytes are
 *          whatever the writer gave: escape them before showing them.
 */
enum kft_record_type {
	/*
	 * stamp, __u64 CLOCK_MONOTONIC nanoseconds at that tick. @aux is the epoch of the
	 * events after it. The epoch advances when the choice of what is recorded changes or
	 * tracing resumes, and is odd while such a change is under way.
	 */
	KFT_REC_CLOCK = 1,

	/* __u32 tid, __u32 pid (both in the initial namespace), char comm[16] */
	KFT_REC_TASK = 2,

	/*
	 * __u64 total of events that this CPU could not store so far; @aux is 1 << KFT_LOST_*
	 * for the latest of them. The number lost at this point is the total less that of the
	 * block's previous LOST record, or less @lost_start if there is none.
	 */
	KFT_REC_LOST = 3,

	/*
	 * stamp, address of the function, return address, then one __u64 for
	 * each argument register that the length leaves room for
	 */
	KFT_REC_ENTRY = 16,

	/* An entry in a call graph: as ENTRY, with nesting before the arguments */
	KFT_REC_CALL = 17,

	/*
	 * stamp, address of the function, nesting, __u64 duration in ticks, __u64 return
	 * register. The position is that of the CALL, so this stamp less the duration is the
	 * CALL's stamp. Pair an EXIT only with a CALL that has that stamp.
	 */
	KFT_REC_EXIT = 18,

	/* stamp, text as written to the marker file */
	KFT_REC_MARKER = 19,

	/* stamp, address of the code that was running, text saying why */
	KFT_REC_TRIGGER = 20,

	/*
	 * One __u64 frame for each return address, innermost first; @aux is
	 * KFT_STACK_*. The event's own function is not among them: after an
	 * entry, the first frame repeats the entry's return address.
	 */
	KFT_REC_STACK = 32,

	/* No body; @aux is the offset in this block of a STACK record with the same frames */
	KFT_REC_STACK_REF = 33,

	/*
	 * __u32 layout, then for each value that names/layouts lists under that
	 * number a struct kft_value and its bytes, padded to a word
	 */
	KFT_REC_VALUES = 34,

	/*
	 * A __u64 with a bit for each register that is known, then one __u64 for
	 * each register, known or not, in the order of the architecture's ptrace
	 * layout (x86-64: r15 to ss; arm64: x0 to x30, sp, pc, pstate)
	 */
	KFT_REC_REGS = 35,
};

#define KFT_REC_FIRST_EVENT	16
#define KFT_REC_FIRST_ATTACHMENT 32

#define KFT_POSITION_BITS	12
#define KFT_POSITION_MASK	((1U << KFT_POSITION_BITS) - 1)
#define KFT_TICK_BITS		20
#define KFT_ADDRESS_ESCAPE	0x80000000U
#define KFT_COMM_LEN		16

/* The state of the CPU at an event. Both depths stop at 15. */
#define KFT_STATE_PREEMPT	0x000f	/* preempt_disable() depth */
#define KFT_STATE_MIGRATE	0x00f0	/* migrate_disable() depth */
#define KFT_STATE_SOFTIRQ	0x0100	/* serving a softirq */
#define KFT_STATE_IRQS_OFF	0x0200
#define KFT_STATE_BH_OFF	0x0400
#define KFT_STATE_HARDIRQ	0x0800
#define KFT_STATE_NMI		0x1000
#define KFT_STATE_RESCHED	0x2000
/*
 * The last two bits describe the event and not the CPU. CHOSEN: the call met a condition, so
 * other calls of its function may have gone unrecorded.
 */
#define KFT_STATE_CHOSEN	0x4000
/* OUTERMOST: there are roots, and the event is inside no recorded call of its interrupt level. */
#define KFT_STATE_OUTERMOST	0x8000

#define KFT_CALL_ROOT		0x0001	/* the outermost call of a function in roots */
#define KFT_CALL_RETURNS	0x0002	/* an EXIT follows, unless it is missed */
#define KFT_CALL_INFERRED	0x0004	/* its return is not hooked; the stack gave its depth */
#define KFT_CALL_TAIL		0x0008	/* a tail call: its parent jumped to it */
/*
 * Depths count separately for each task and level: 0 task, 1 softirq, 2 hard
 * interrupt, 3 NMI. Interrupt entry and exit code is level 2 before and after
 * KFT_STATE_HARDIRQ says so.
 */
#define KFT_CALL_LEVEL_SHIFT	4
#define KFT_CALL_LEVEL		0x0030

/*
 * The upper 48 bits of a frame are the low 48 bits of a return address, whose other bits are
 * ones. The lower 16 hold the flags below and, modulo 2^12, the position of the call that will
 * return to that address less the event's own position.
 *
 * A frame belongs to an earlier entry if their positions and return addresses agree, and the
 * frame before it (for the first frame, the event's function) lies in that entry's function.
 * This does not hold across a gap or a change of epoch.
 */
#define KFT_FRAME_ADDRESS_SHIFT	16
#define KFT_FRAME_NO_POSITION	0x8000
#define KFT_FRAME_INTERRUPTED	0x4000	/* not a return address: the code stopped here */

#define KFT_STACK_MAX_FRAMES	120
#define KFT_STACK_CUT		0x0001	/* there are more frames than these */
#define KFT_STACK_SHED		0x0002	/* throttling dropped it, to keep interrupts on time */

/**
 * struct kft_value - the head of one fetched value
 * @size:	bytes that follow. A string has no terminator.
 * @status:	KFT_VALUE_*
 */
struct kft_value {
	__u16 size;
	__u16 status;
};

#define KFT_VALUE_OK		0
#define KFT_VALUE_FAULT		1	/* the memory was not read; no bytes, or one KFT_FAULT_* */
#define KFT_VALUE_CUT		2	/* only the start of a longer string */

#define KFT_FAULT_IO		1	/* it is a device's memory, which a read could disturb */

/* Why an event was not stored. */
enum kft_lost_cause {
	KFT_LOST_FULL,		/* the ring had no room */
	KFT_LOST_SHED,		/* throttling dropped it, to keep interrupts on time */
	KFT_LOST_NESTED,	/* it interrupted the tracer where that cannot nest */
	KFT_LOST_MISSED,	/* a return hook missed the call; only in older recordings */
	KFT_LOST_SCOPE,		/* too many tasks to keep track of */
	KFT_LOST_SUSPEND,	/* it came late in a suspend, while the clock is stopped */
	KFT_LOST_NO_RING,	/* the CPU came online with no memory for a ring */
	KFT_LOST_CAUSES
};

/*
 * Addresses and layouts are explained by the files under names/. Numbers are
 * decimal but for ADDRESS and SIZE, which are hexadecimal.
 *
 * names/kernel and names/modules list images, each followed by its functions
 * in address order:
 *
 *	image ID NAME LOADED_NS INIT_FREED_NS UNLOADED_NS BUILD_ID
 *	ADDRESS SIZE KIND NAME
 *
 * The kernel is image 0, "vmlinux". Each load of a module is a new image, which
 * stays listed after the unload. An address belongs to an image only between
 * LOADED_NS and UNLOADED_NS, or INIT_FREED_NS where KIND is 'i' and not 't'.
 * The last two times are 0 until they have come. BUILD_ID is '-' if unknown.
 *
 * names/values helps to show values by name. It lists these lines, whose BITS,
 * START and END are hexadecimal. A reader skips kinds that it does not know.
 *
 *	gfp BITS NAME		a name for bits of a gfp_t; the first match wins
 *	range ID START END	the image has symbols from START to before END
 *	external ID		the module was built outside the kernel's tree
 *
 * After an address is written to it, the same open file gives instead each image
 * that holds or held that address, with the one symbol there. KIND is also 'd'
 * for a variable, and 'e' for one that is freed as an 'i' is. The size of the
 * kernel's own variables is unknown, and given as 1.
 *
 * names/layouts gives the names and fetch types of a VALUES record:
 *
 *	LAYOUT NAME:TYPE NAME:TYPE ...
 *
 * A NAME that is not an identifier is in double quotes. TYPE is as in the rule.
 */

#endif /* _UAPI_KFTRACE_H */
