/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel configuration that the module needs. Kbuild includes this before every source, so
 * that a missing option is the first error of the build.
 */
#ifndef KFT_REQUIREMENTS_H
#define KFT_REQUIREMENTS_H

#if !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64) || defined(CONFIG_CPU_BIG_ENDIAN)
#error "kftrace needs x86-64 or little-endian arm64"
#endif
#ifndef CONFIG_DYNAMIC_FTRACE
#error "kftrace needs CONFIG_FUNCTION_TRACER and CONFIG_DYNAMIC_FTRACE"
#endif
#if !defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) && !defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#error "kftrace needs CONFIG_DYNAMIC_FTRACE_WITH_ARGS or CONFIG_DYNAMIC_FTRACE_WITH_REGS"
#endif
#ifndef CONFIG_DEBUG_FS
#error "kftrace needs CONFIG_DEBUG_FS"
#endif
#ifndef CONFIG_KALLSYMS
#error "kftrace needs CONFIG_KALLSYMS"
#endif
#ifndef CONFIG_SYSFS
#error "kftrace needs CONFIG_SYSFS"
#endif
#if defined(CONFIG_X86_64) && !defined(CONFIG_UNWINDER_ORC) && \
	!defined(CONFIG_UNWINDER_FRAME_POINTER)
#error "kftrace needs CONFIG_UNWINDER_ORC or CONFIG_UNWINDER_FRAME_POINTER"
#endif

#endif /* KFT_REQUIREMENTS_H */
