/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the registers of each architecture, for fetch specs and for REGS records. */
#ifndef KFT_LIB_REGISTERS_H
#define KFT_LIB_REGISTERS_H

struct kft_registers {
	const char *args[8];
	const char *result;		/* holds the address at which a large struct is returned */
	const char *returns[2];
	unsigned int nr_args;
	unsigned int first_stack_arg;	/* in words from the stack pointer */
};

#define KFT_X86_64_REGISTERS { \
	{ "di", "si", "dx", "cx", "r8", "r9" }, "di", { "ax", "dx" }, 6, 1 \
}

#define KFT_ARM64_REGISTERS { \
	{ "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7" }, "x8", { "x0", "x1" }, 8, 0 \
}

/* The names of all registers, in the order of a REGS record. */
#define KFT_X86_64_PTRACE_NAMES { \
	"r15", "r14", "r13", "r12", "bp", "bx", "r11", "r10", "r9", "r8", "ax", "cx", "dx", "si", \
	"di", "orig_ax", "ip", "cs", "flags", "sp", "ss" \
}

#define KFT_ARM64_PTRACE_NAMES { \
	"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", \
	"x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", \
	"x26", "x27", "x28", "x29", "x30", "sp", "pc", "pstate" \
}

#endif /* KFT_LIB_REGISTERS_H */
