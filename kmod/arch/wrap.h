/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sends a call through the stub that stub.h describes.
 *
 * The function must find its stack arguments just above its return address, so the stub copies
 * them. No prototype can be trusted to say how many there are. But they lie at the bottom of the
 * caller's frame, so the stub copies as much of that frame as could hold them.
 *
 * kft_wrap_size() gives the bytes that the stub will then take: KFT_STUB_FRAME and the copy, a
 * multiple of 16. If the call cannot be wrapped, the result is larger than any stack. It is for the
 * fast path, and takes any return address. kft_wrap_learn_size() tries harder, and runs between
 * kft_enter() and kft_leave().
 *
 * kft_wrap_prepare() passes that size to the stub, and does no harm if nothing follows. kft_wrap()
 * then makes ftrace resume at the stub. No other tracer may be at the call's site, since it would
 * change or rely on the same registers.
 *
 * When the stub reports the return, kft_stub_frame_addr() gives the call's kft_frame_addr(), and
 * kft_stub_result() its two return registers.
 *
 * A function that a wrapped one has jumped to inherits the stub's return address.
 * kft_call_skip_stub() makes such a call look as it would if nothing were wrapped.
 */
#ifndef KFT_ARCH_WRAP_H
#define KFT_ARCH_WRAP_H

#include "arch.h"
#include "stub.h"

/* A call is not wrapped if more than this would have to be copied. */
#define KFT_COPY_MAX	496
#define KFT_CANNOT_WRAP	U16_MAX

/* Whether ftrace has reached the running callback through its list of all callbacks. */
static __always_inline bool kft_site_may_be_shared(void)
{
	return current->trace_recursion & KFT_RECURSION_LOCKS;
}

#ifdef CONFIG_X86_64

/*
 * For a caller that has a frame pointer. It may have aligned its stack for an argument, so the
 * stub must move the stack by a multiple of a cache line.
 */
static __always_inline u32 kft_wrap_size_by_fp(const struct kft_call *call)
{
	unsigned long args = call->sp + sizeof(long), size = call->fp - args, end;

	if (size > KFT_COPY_MAX)
		return KFT_CANNOT_WRAP;
	size = ALIGN(size + KFT_STUB_FRAME, 64);
	/* That can reach past the outermost frame, and so past the end of an interrupt stack. */
	end = args + size - 1;
	if ((end ^ args) & PAGE_MASK && !kft_on_task_stack(end))
		return KFT_CANNOT_WRAP;
	/* Code that was built without frame pointers can have anything in bp. */
	return kft_is_near(READ_ONCE_NOCHECK(((unsigned long *)call->fp)[1])) ? size :
										KFT_CANNOT_WRAP;
}

#ifdef CONFIG_UNWINDER_ORC

/*
 * A direct-mapped cache, indexed by the low bits of a return address. An entry is the size,
 * exclusive-ored with the address, so that a miss gives a number above U16_MAX.
 */
extern u32 kft_wrap_sizes[U16_MAX + 1];

static __always_inline u32 kft_wrap_size(const struct kft_call *call)
{
	return READ_ONCE(kft_wrap_sizes[(u16)call->caller]) ^ (u32)call->caller;
}

u32 kft_wrap_learn_size(const struct kft_call *call);

#else

static __always_inline u32 kft_wrap_size(const struct kft_call *call)
{
	return kft_is_plain_caller(call->caller) ? kft_wrap_size_by_fp(call) : KFT_CANNOT_WRAP;
}

#define kft_wrap_learn_size kft_wrap_size

#endif

static __always_inline void kft_wrap_prepare(struct ftrace_regs *fregs, u32 size)
{
	((u32 *)&kft_ftrace_pt_regs(fregs)->ax)[1] = size;
}

static __always_inline void kft_wrap(struct ftrace_regs *fregs, const struct kft_call *call)
{
	struct pt_regs *regs = kft_ftrace_pt_regs(fregs);

	*(u32 *)&regs->ax = regs->ip;
	regs->ip = kft_stub_entry;
}

#define kft_stub_frame_addr(frame)	((unsigned long)(frame))
#define kft_stub_result(frame)		((frame) - 3)

static inline void kft_call_skip_stub(struct kft_call *call)
{
	const unsigned long *frame = (unsigned long *)call->fp;

	call->fp = READ_ONCE_NOCHECK(frame[0]);
	call->sp = (unsigned long)&frame[1];
	call->caller = READ_ONCE_NOCHECK(frame[1]);
}

#else

static __always_inline bool kft_stub_reaches(unsigned long address)
{
	long offset = address - kft_stub_entry;

	return offset == (s32)offset;
}

static __always_inline u32 kft_wrap_size(const struct kft_call *call)
{
	unsigned long size = call->fp - call->sp;

	/* The kernel and its modules are all in one range of 2 GiB, but BPF's code need not be. */
	if (!kft_is_plain_caller(call->caller) || !kft_stub_reaches(call->caller) ||
	    (call->fp ^ call->sp) >= THREAD_SIZE || size > KFT_COPY_MAX)
		return KFT_CANNOT_WRAP;
	return KFT_STUB_FRAME + ALIGN(size, 16);
}

#define kft_wrap_learn_size kft_wrap_size

static __always_inline void kft_wrap_prepare(struct ftrace_regs *fregs, u32 size) { }

static __always_inline void kft_wrap(struct ftrace_regs *fregs, const struct kft_call *call)
{
	kft_ftrace_lr(fregs) = (kft_ftrace_pc(fregs) - kft_stub_entry) << 32 |
			       (u32)(call->caller - kft_stub_entry);
	kft_ftrace_pc(fregs) = kft_stub_entry;
}

#define kft_stub_frame_addr(frame)	(*(frame))
#define kft_stub_result(frame)		((frame) - 2)

static inline void kft_call_skip_stub(struct kft_call *call)
{
	const unsigned long *record = (unsigned long *)call->fp;

	call->fp = READ_ONCE_NOCHECK(record[0]);
	call->caller = kft_strip_pac(READ_ONCE_NOCHECK(record[1]));
}

#endif

#endif /* KFT_ARCH_WRAP_H */
