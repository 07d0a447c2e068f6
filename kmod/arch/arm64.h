/* SPDX-License-Identifier: GPL-2.0 */
/* The definitions for arm64, which x86.h explains. Include arch.h, and not this file. */
#ifndef KFT_ARCH_ARM64_H
#define KFT_ARCH_ARM64_H

#include <asm/arch_timer.h>

#define KFT_ARG_REGS		8

/* Any address in this module serves as the base, since the kernel is within 2 GiB of it. */
#define KFT_TEXT_BASE		((unsigned long)kft_trampolines)
#define KFT_ALL_NEAR_ABOVE	ULONG_MAX

/* The offset to ask ftrace about, and that of the site, which follows "mov" or "bti; mov". */
#define KFT_SITE_OFFSETS	{ { 4, 4 }, { 8, 8 } }

static inline unsigned int kft_likely_site(const u8 code[4])
{
	return 0;
}

/* The functions on the way to a return hook's handlers, other than those of kprobes itself. */
#define KFT_ARCH_BLACKLIST \
	"*debug_exception*", "brk_handler", "call_break_hook", "do_el1_brk64", "setup_singlestep", \
	"cortex_a76_erratum_1463225_debug_handler", "trampoline_probe_handler"

#define KFT_REGISTERS		KFT_ARM64_REGISTERS
/* There are no watches: the kernel steps over a watched write only for its own handlers. */
#define KFT_CAN_WATCH		0
#define KFT_DIE_NOTIFIES_LAST	0	/* die notifiers run before an oops is printed */

#define KFT_PTRACE_NAMES	KFT_ARM64_PTRACE_NAMES
#define KFT_PTRACE_REGS		34
#define KFT_FP_REG		29
#define KFT_SP_REG		31
#define KFT_IP_REG		32
#define KFT_RESULT_REG		8
#define KFT_RETURN_REG		0
#define KFT_RETURN_REG_2	1

static __always_inline unsigned int kft_arg_reg(unsigned int n)
{
	return n;
}

static __always_inline struct kft_call kft_call_from_regs(const struct pt_regs *regs,
							  unsigned long caller)
{
	return (struct kft_call){
		(const void *)regs->regs, regs->sp, regs->regs[29], caller, regs->sp
	};
}

static __always_inline struct kft_call kft_call_from_ftrace(struct ftrace_regs *fregs,
							    unsigned long caller)
{
#ifdef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
	return (struct kft_call){ arch_ftrace_regs(fregs)->regs, arch_ftrace_regs(fregs)->sp,
				  arch_ftrace_regs(fregs)->fp, caller,
				  arch_ftrace_regs(fregs)->sp };
#else
	return kft_call_from_regs(kft_ftrace_pt_regs(fregs), caller);
#endif
}

#define kft_this_call() ({ \
	const unsigned long *frame_ = __builtin_frame_address(0); \
	(struct kft_call){ .sp = (unsigned long)(frame_ + 2), .fp = READ_ONCE_NOCHECK(frame_[0]), \
			   .caller = (unsigned long)__builtin_return_address(0) }; \
})

/*
 * The stack address that identifies @call. A deeper call has a lower one. It is the caller's
 * frame pointer, which a later unwind can recover, unlike the stack pointer.
 */
static __always_inline unsigned long kft_frame_addr(const struct kft_call *call)
{
	return call->fp;
}

/*
 * Whether @call is inside an earlier call on the same stack, which was made at @frame_addr with
 * the return address @caller.
 */
bool kft_call_is_inside(const struct kft_call *call, unsigned long frame_addr,
			unsigned long caller);

/* Makes @stack what it would be with no BPF program attached to its functions. */
void kft_drop_bpf_frames(struct kft_stack *stack);

/* The return address and the program counter with which ftrace will resume. */
#ifdef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
#define kft_ftrace_lr(fregs)	(arch_ftrace_regs(fregs)->lr)
#define kft_ftrace_pc(fregs)	(arch_ftrace_regs(fregs)->pc)
#else
#define kft_ftrace_lr(fregs)	(kft_ftrace_pt_regs(fregs)->regs[30])
#define kft_ftrace_pc(fregs)	(kft_ftrace_pt_regs(fregs)->pc)
#endif

/* The upper bits of a saved return address may hold an authentication code. */
static __always_inline unsigned long kft_strip_pac(unsigned long address)
{
	return address | GENMASK(63, VA_BITS_MIN);
}

/* A kretprobe knows a call by its frame pointer, or before Linux 5.16 by its stack pointer. */
static __always_inline void kft_regs_for_kretprobe(struct pt_regs *regs, struct ftrace_regs *fregs)
{
	regs->sp = kft_call_from_ftrace(fregs, 0).sp;
	regs->regs[29] = kft_call_from_ftrace(fregs, 0).fp;
	regs->regs[30] = kft_ftrace_lr(fregs);
}

static __always_inline void kft_regs_from_kretprobe(struct ftrace_regs *fregs,
						    const struct pt_regs *regs)
{
	kft_ftrace_lr(fregs) = regs->regs[30];
}

static noinline __maybe_unused void kft_return_through_kretprobe(void (*hook)(struct pt_regs *),
								 struct pt_regs *regs)
{
	register struct pt_regs *kept asm("x19") = regs;

	asm volatile("	adr	x30, 1f\n"
		     "	stp	x29, x30, [%[regs], %[fp]]\n"
		     "	mov	x0, sp\n"
		     "	str	x0, [%[regs], %[sp]]\n"
		     "	mov	x0, %[regs]\n"
		     "	blr	%[hook]\n"
		     "	ldr	x30, [%[regs], %[fp] + 8]\n"
		     "	ret\n"
		     "1:"
		     : : [hook] "r" (hook), [regs] "r" (kept),
			 [fp] "i" (offsetof(struct pt_regs, regs[29])),
			 [sp] "i" (offsetof(struct pt_regs, sp))
		     : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12",
		       "x13", "x14", "x15", "x16", "x17", "x30", "cc", "memory");
}

/* The trampoline is a breakpoint, which must not be hit while another is being handled. */
static __always_inline bool kft_arch_allows_kretprobe(void)
{
	return !(read_sysreg(daif) & PSR_D_BIT);
}

static __always_inline bool kft_regs_irqs_off(const struct pt_regs *regs)
{
	return !interrupts_enabled(regs);
}

static __always_inline u32 kft_irqs_on_bit(void)
{
	return irqs_disabled() ? 0 : KFT_STATE_IRQS_OFF;
}

static __always_inline u32 kft_join_bits(u32 high, u32 low, unsigned int bits)
{
	return high << bits | low >> (32 - bits);
}

static __always_inline bool kft_is_near(unsigned long address)
{
	long offset = address - KFT_TEXT_BASE;

	return offset == (s32)offset && (u32)offset != KFT_ADDRESS_ESCAPE;
}

/* Bit 55 decides, because the top byte may be a tag. */
static inline bool kft_is_user_address(unsigned long address)
{
	return !(address & BIT(55));
}

static __always_inline u64 kft_arch_ticks(void)
{
	return __arch_counter_get_cntvct();
}

/* Ticks a second, or 0 if the counter cannot be read directly. */
static inline u64 kft_arch_tick_rate(void)
{
	/* These CPUs have errata that only the kernel's own accessor works around. */
	u32 model = read_cpuid_id() & MIDR_CPU_MODEL_MASK;

	if (IS_ENABLED(CONFIG_ARM_ARCH_TIMER_OOL_WORKAROUND) &&
	    (model == MIDR_CORTEX_A53 || model == MIDR_CORTEX_A57 || model == MIDR_CORTEX_A72 ||
	     model == MIDR_CORTEX_A73))
		return 0;
	return arch_timer_get_cntfrq();
}

#endif /* KFT_ARCH_ARM64_H */
