/* SPDX-License-Identifier: GPL-2.0 */
/* The definitions for x86-64. Include arch.h, and not this file. */
#ifndef KFT_ARCH_X86_H
#define KFT_ARCH_X86_H

#include <asm/tsc.h>
#include <uapi/asm/vsyscall.h>

#define KFT_ARG_REGS		6

/*
 * An address is near if a record can hold it as a 32-bit offset from KFT_TEXT_BASE. Every
 * address above KFT_ALL_NEAR_ABOVE is near.
 */
#define KFT_TEXT_BASE		0UL	/* all text is in the top 2 GiB */
#define KFT_ALL_NEAR_ABOVE	((unsigned long)(s32)KFT_ADDRESS_ESCAPE)

/*
 * Pairs of offsets in a function: one to ask ftrace about, and where the site is if ftrace
 * knows the first. The site is the first instruction, or follows a 4-byte endbr64. Asking about
 * offset 0 would make ftrace search the whole symbol, and it could find the site of an
 * overridden weak function.
 */
#define KFT_SITE_OFFSETS	{ { 1, 0 }, { 5, 4 } }

/* Which of those pairs to try first, for a function that begins with @code. A miss is slow. */
static inline unsigned int kft_likely_site(const u8 code[4])
{
	return code[0] != 0xe8 && memcmp(code, "\x0f\x1f\x44", 3);	/* a call, or a nop as long */
}

/* The functions on the way to a return hook's handlers, other than those of kprobes itself. */
#define KFT_ARCH_BLACKLIST	"optimized_callback", "do_int3", "trampoline_handler"

#define KFT_REGISTERS		KFT_X86_64_REGISTERS
#define KFT_PTRACE_NAMES	KFT_X86_64_PTRACE_NAMES
#define KFT_PTRACE_REGS		21

/* Indexes into kft_call.regs and the registers of a REGS record. */
#define KFT_SP_REG		KFT_REG(sp)
#define KFT_FP_REG		KFT_REG(bp)
#define KFT_IP_REG		KFT_REG(ip)
#define KFT_RESULT_REG		KFT_REG(di)
#define KFT_RETURN_REG		KFT_REG(ax)
#define KFT_RETURN_REG_2	KFT_REG(dx)
#define KFT_REG(name)		(offsetof(struct pt_regs, name) / sizeof(long))

static __always_inline unsigned int kft_arg_reg(unsigned int n)
{
	static const u8 order[KFT_ARG_REGS] = {
		KFT_REG(di), KFT_REG(si), KFT_REG(dx), KFT_REG(cx), KFT_REG(r8), KFT_REG(r9)
	};

	return order[n];
}

static __always_inline struct kft_call kft_call_from_regs(const struct pt_regs *regs,
							  unsigned long caller)
{
	const unsigned long *words = (const unsigned long *)regs;

	return (struct kft_call){ words, regs->sp, regs->bp, caller, regs->sp };
}

static __always_inline struct kft_call kft_call_from_ftrace(struct ftrace_regs *fregs,
							    unsigned long caller)
{
	return kft_call_from_regs(kft_ftrace_pt_regs(fregs), caller);
}

/* The call of the function that uses this, which must not be inlined. It has no registers. */
#define kft_this_call() ({ \
	const unsigned long *frame_ = __builtin_frame_address(0); \
	(struct kft_call){ .sp = (unsigned long)(frame_ + 1), .fp = READ_ONCE_NOCHECK(frame_[0]), \
			   .caller = (unsigned long)__builtin_return_address(0) }; \
})

/* The stack address that identifies @call. A deeper call has a lower one. */
static __always_inline unsigned long kft_frame_addr(const struct kft_call *call)
{
	return call->sp;
}

/*
 * Whether @call is inside an earlier call on the same stack, which was made at @frame_addr with
 * the return address @caller.
 */
static inline bool kft_call_is_inside(const struct kft_call *call, unsigned long frame_addr,
				      unsigned long caller)
{
	unsigned long address = READ_ONCE_NOCHECK(*(unsigned long *)frame_addr);

	return address == caller || kft_is_trampoline(address);
}

/*
 * These two go around the kernel's handler for a kretprobe. The first gives it the registers
 * that it reads, and the second passes on to ftrace what it has changed in them.
 */
static __always_inline void kft_regs_for_kretprobe(struct pt_regs *regs, struct ftrace_regs *fregs)
{
	regs->sp = kft_ftrace_pt_regs(fregs)->sp;
}

static __always_inline void kft_regs_from_kretprobe(struct ftrace_regs *fregs,
						    const struct pt_regs *regs)
{
}

/* Makes one call whose return @hook hooks, by passing @regs to a kretprobe's handler. */
static noinline __maybe_unused void kft_return_through_kretprobe(void (*hook)(struct pt_regs *),
								 struct pt_regs *regs)
{
	regs->sp = (unsigned long)__builtin_frame_address(0) + sizeof(long);
	hook(regs);
	barrier();
}

/* Whether the CPU is in a state in which a kretprobe's trampoline can run. */
static __always_inline bool kft_arch_allows_kretprobe(void)
{
	return true;
}

static __always_inline bool kft_regs_irqs_off(const struct pt_regs *regs)
{
	return !(regs->flags & X86_EFLAGS_IF);
}

/* KFT_STATE_IRQS_OFF if interrupts are on, and otherwise 0. */
static __always_inline u32 kft_irqs_on_bit(void)
{
	static_assert(KFT_STATE_IRQS_OFF == X86_EFLAGS_IF);
	return arch_local_save_flags() & X86_EFLAGS_IF;
}

/* Shifts @high left by the constant @bits, and fills those from the top of @low. */
static __always_inline u32 kft_join_bits(u32 high, u32 low, unsigned int bits)
{
	asm("shrdl %2, %1, %0" : "+r" (low) : "r" (high), "i" (32 - bits) : "cc");
	return low;
}

static __always_inline bool kft_is_near(unsigned long address)
{
	return address > KFT_ALL_NEAR_ABOVE;
}

/*
 * The vsyscall page counts as user memory, because reading it as kernel memory oopses a kernel
 * from before 2024.
 */
static inline bool kft_is_user_address(unsigned long address)
{
	return (long)address >= 0 || (address & PAGE_MASK) == VSYSCALL_ADDR;
}

static __always_inline u64 kft_arch_ticks(void)
{
	return rdtsc();
}

/* Ticks a second, or 0 if the counter is not the same on every CPU. */
static inline u64 kft_arch_tick_rate(void)
{
	return check_tsc_unstable() ? 0 : tsc_khz * 1000ULL;
}

#define KFT_CAN_WATCH		1	/* the watch trigger is available */
#define KFT_DIE_NOTIFIES_LAST	1	/* die notifiers run after an oops has been printed */

/* There is nothing to drop, since kft_walk() has left out BPF's trampolines. */
static inline void kft_drop_bpf_frames(struct kft_stack *stack) { }

/* Takes the stack of the code that @regs interrupted, with positions relative to @origin. */
void kft_unwind_regs(const struct pt_regs *regs, unsigned long origin, struct kft_stack *stack);

#endif /* KFT_ARCH_X86_H */
