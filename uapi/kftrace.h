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
 *   context     CLOCK, TASK, LOST, LISTING describe the events after them
 *   event       ENTRY, CALL, EXIT, MARKER, TRIGGER; in version 2 also SCHED and later
 *   attachment  STACK, STACK_REF, VALUES and later   belong to the event before
 *
 * A CLOCK and a TASK record come before the first event of every block.
 * Events are in time order. A reader skips a record whose type it does not
 * know, so new context and attachment types need no new version. A new event
 * type does, because events are counted. A block has version 2 only if it holds
 * such an event, and those are recorded only when a '+' line in filter asks.
 *
 * open_calls_raw gives blocks too, which no ring has held. Each begins with a
 * LISTING, and each event is the entry of a call that had not returned, with an
 * OPEN attached. Their heads have no CPU, sequence number or losses.
 */
#ifndef _UAPI_KFTRACE_H
#define _UAPI_KFTRACE_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KFT_BLOCK_MAGIC		0x4254464b	/* "KFTB" */
#define KFT_BLOCK_VERSION	1
#define KFT_BLOCK_VERSION_2	2
#define KFT_BLOCK_SIZE		8192

/**
 * struct kft_block - the head of a block
 * @magic:	KFT_BLOCK_MAGIC
 * @version:	KFT_BLOCK_VERSION or KFT_BLOCK_VERSION_2
 * @head_size:	offset of the first record
 * @cpu:	the CPU that wrote the block
 * @used:	offset of the end of the last record
 * @events:	number of event records
 * @skip:	how many of those to pass over. A block that is still being
 *		filled can be read several times; each copy starts at the
 *		beginning, and skips what was consumed or cleared before.
 * @causes:	1 << KFT_LOST_* for the losses after the last record
 * @names:	changes whenever a file under names/ does, the lists of pids apart.
 *		Those files, read after this block, name everything in it.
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

	/* struct kft_listing */
	KFT_REC_LISTING = 4,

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

	/* stamp, struct kft_sched. A KFT_SCHED_WAKE has the waker's stack attached. */
	KFT_REC_SCHED = 21,

	/*
	 * stamp, address of the callback or 0 if it is not known, struct kft_handoff, text: the
	 * name of the link, which is empty for the kernel's own mechanisms
	 */
	KFT_REC_HANDOFF = 22,

	/*
	 * stamp, nesting, text: a tracepoint's record, as its format in tracefs describes it. Its
	 * common_type is a number in names/events. The depth is how many calls are open at the
	 * level, or 0 without options/graph. It and a LOG can have a stack attached.
	 */
	KFT_REC_TRACEPOINT = 23,

	/*
	 * stamp, nesting as in a TRACEPOINT, text: a line of the kernel's log, without its level.
	 * It is recorded in the context that printed it, whatever the roots and the task filter.
	 */
	KFT_REC_LOG = 24,

	/*
	 * These three copy a user stack, just before the entry that it belongs to. Only the events
	 * of interrupts come between them. A recording never holds them.
	 *
	 * USER_REGS is the first: stamp, struct kft_user_stack, one __u64 for each register in the
	 * order of DWARF's numbers, and last the program counter.
	 */
	KFT_REC_USER_REGS = 25,

	/* stamp, __u64 address, the bytes there. A page that is not in memory is left out. */
	KFT_REC_USER_BYTES = 26,

	/* stamp, struct kft_user_map: code that a register or a word of the stack points into */
	KFT_REC_USER_MAP = 27,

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

	/*
	 * After an EXIT, for each counter of perf: a __u64 with what it counted for the task during
	 * the call, or KFT_COUNT_UNKNOWN, then text: its name, of letters, digits and '-'
	 */
	KFT_REC_COUNTERS = 36,

	/*
	 * __u32: the entry has a user stack. The module writes KFT_USTACK_LOST, and whoever unwinds
	 * the stack replaces that with the number of its innermost frame. @aux is KFT_USTACK_COPIED
	 * if all the events of the copy were stored.
	 */
	KFT_REC_USTACK = 37,

	/* __u32: the CPU on which the call was made. @aux is more KFT_CALL_* for the entry. */
	KFT_REC_OPEN = 38,
};

#define KFT_REC_FIRST_EVENT	16
#define KFT_REC_FIRST_VERSION_2	21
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
#define KFT_CALL_CUT		0x0040	/* TRACEPOINT and LOG: the text had no room for the end */
/* Only an OPEN has these three. */
#define KFT_CALL_OPEN		0x0100	/* it had not returned at kft_listing.until_ns */
#define KFT_CALL_OVER		0x0200	/* it has returned since then, unrecorded */
#define KFT_CALL_NO_VALUES	0x0400	/* there was no room to keep its fetched values */

/**
 * struct kft_listing - the time that a list of open calls covers
 * @since_ns:	nothing is known of a call that began before this
 * @until_ns:	when recording stopped, or the block's @read_ns if it has not
 *
 * The list has no call from KFT_LISTED_DEPTH on, and none of an idle task outside interrupts.
 */
struct kft_listing {
	__u64 since_ns;
	__u64 until_ns;
};

#define KFT_LISTED_DEPTH	63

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

#define KFT_COUNTERS_MAX	8
#define KFT_COUNTER_NAME_MAX	39
#define KFT_COUNT_UNKNOWN	(~0ULL)	/* the counter did not run for the whole call */

/**
 * struct kft_sched - a task stops or resumes running its own code
 * @what:	enum kft_sched_what
 * @level:	for the two IRQ kinds: 1 for a softirq, 2 for a hard interrupt
 * @flags:	for KFT_SCHED_SLEEP: KFT_SLEEP_*
 * @tid:	the task that this is about. For RUN and WAKE it is not that of the TASK record.
 *		0 is the idle task of the event's CPU.
 *
 * These are recorded only for a task that is inside a recorded call or a hand-off's run. For an
 * interrupt, that call or run must be at a lower level than the interrupt's.
 */
struct kft_sched {
	__u8 what;
	__u8 level;
	__u16 flags;
	__u32 tid;
};

enum kft_sched_what {
	KFT_SCHED_PREEMPT,	/* it leaves its CPU, and is still runnable */
	KFT_SCHED_SLEEP,	/* it leaves its CPU to sleep */
	/*
	 * The TASK record's task, or an interrupt of it, wakes it. This can come just before the
	 * SLEEP that it ends, or with no SLEEP at all.
	 */
	KFT_SCHED_WAKE,
	KFT_SCHED_RUN,		/* it gets the event's CPU */
	KFT_SCHED_IRQ_ENTER,	/* an interrupt's handler begins. Handlers can nest. */
	KFT_SCHED_IRQ_LEAVE,
};

#define KFT_SLEEP_UNINTERRUPTIBLE	0x0001
#define KFT_SLEEP_IOWAIT		0x0002

/**
 * struct kft_handoff - one step of a hand-off
 * @what:	enum kft_handoff_what
 * @via:	enum kft_via
 * @level:	the interrupt level whose calls the step is among, as in KFT_CALL_LEVEL
 * @flags:	KFT_HANDOFF_*
 * @depth:	how many calls are open at that level. Those of a run begin at this depth.
 * @id:		the same in all steps of one hand-off, and never used again. It is 0 if the
 *		hand-off is not followed, and in a JOIN of an object that no request has queued.
 * @parent:	in a QUEUE or a JOIN, the @id of the innermost run that made it, or 0
 * @object:	the address of the work item, timer or the like, or the key of a link
 * @queued_ticks: in a START or a CANCEL, the time since the QUEUE
 */
struct kft_handoff {
	__u8 what;
	__u8 via;
	__u8 level;
	__u8 flags;
	__u32 depth;
	__u64 id;
	__u64 parent;
	__u64 object;
	__u64 queued_ticks;
};

/*
 * A QUEUE is followed by a START and an END, by a CANCEL, or by nothing if the object never runs.
 * A cancellation can come too late, and then START and END follow the CANCEL.
 *
 * The calls between a START and its END, in that task and at that level, are the *run*. They
 * belong to the request that queued the object, whatever their KFT_CALL_ROOT says. A run can
 * begin inside another request's call or run. An hrtimer that restarts itself is queued just
 * after its END.
 */
enum kft_handoff_what {
	KFT_HANDOFF_QUEUE,
	KFT_HANDOFF_JOIN,	/* it was waiting already, and stays with its first request */
	KFT_HANDOFF_START,
	KFT_HANDOFF_END,
	KFT_HANDOFF_CANCEL,	/* it can come from any task, inside a request or not */
};

enum kft_via {
	KFT_VIA_WORKQUEUE,
	KFT_VIA_KTHREAD_WORK,
	KFT_VIA_TIMER,
	KFT_VIA_HRTIMER,
	KFT_VIA_TASKLET,
	KFT_VIA_IRQ_WORK,
	KFT_VIA_SMP_CALL,
	KFT_VIA_TASK_WORK,
	KFT_VIA_RCU,
	KFT_VIA_LINK,
	KFT_VIAS
};

#define KFT_HANDOFF_DEVICE	0x01	/* a link whose wait is a device's time */
#define KFT_HANDOFF_REARM	0x02	/* QUEUE: the object's own run has queued it again */
#define KFT_HANDOFF_FULL	0x04	/* QUEUE: not followed, since too many are waiting */
#define KFT_HANDOFF_UNTRACED	0x08	/* QUEUE: not followed, since its callback is not traced */
#define KFT_HANDOFF_REPLACED	0x10	/* CANCEL: the object or key was queued anew */

#define KFT_USTACK_LOST		1
#define KFT_USTACK_COPIED	0x0001

/**
 * struct kft_user_stack - the part of a user stack that is copied
 * @start:	the lowest address, at or just below the stack pointer
 * @size:	how many bytes from there
 * @flags:	KFT_USER_CUT if the stack goes on beyond them
 * @code_mask:	the bits of a return address that are not a signature or a tag
 */
struct kft_user_stack {
	__u64 start;
	__u32 size;
	__u32 flags;
	__u64 code_mask;
};

#define KFT_USER_CUT		0x0001
#define KFT_USER_STACK_DEFAULT	(16 * 1024)
#define KFT_USER_STACK_MAX	(64 * 1024)

/**
 * struct kft_user_map - an executable mapping
 * @start:	its first address
 * @end:	the address after its last
 * @offset:	where in the file it starts
 * @file:	the number of a file that the module holds, KFT_USER_VDSO, or 0 if it holds none
 */
struct kft_user_map {
	__u64 start;
	__u64 end;
	__u64 offset;
	__u64 file;
};

#define KFT_USER_VDSO		1

/**
 * struct kft_user_file - the argument of KFT_OPEN_USER_FILE
 * @number:	from a struct kft_user_map. The module fills in the rest.
 * @size:	the size that the file had when it was mapped in that stack's task
 * @mtime_ns:	its time of modification then. If either differs now, the file is another.
 * @path:	its name where it is mounted, terminated
 */
struct kft_user_file {
	__u64 number;
	__u64 size;
	__s64 mtime_ns;
	char path[1024];
};

/* An ioctl of user_files. It returns a new descriptor, or fails with ENOENT once +ustack is off. */
#define KFT_OPEN_USER_FILE	_IOWR(0xb7, 0x80, struct kft_user_file)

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
 * names/events gives the tracepoint for each number. STATE is "on", "off", or "changed" if its
 * module has since been loaded with other fields, so that tracefs no longer describes it.
 *
 *	NUMBER SYSTEM:NAME STATE
 *
 * names/layouts gives the names and fetch types of a VALUES record:
 *
 *	LAYOUT NAME:TYPE NAME:TYPE ...
 *
 * A NAME that is not an identifier is in double quotes. TYPE is as in the rule.
 */

#endif /* _UAPI_KFTRACE_H */
