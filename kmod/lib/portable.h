/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CLI compiles the files in this folder too, so that it decodes and parses exactly as the
 * module does. This header gives them, in user space, the few kernel names that they use.
 */
#ifndef KFT_LIB_PORTABLE_H
#define KFT_LIB_PORTABLE_H

#ifdef __KERNEL__

#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/glob.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/types.h>

#else

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif
#ifndef __printf
#define __printf(string, first) __attribute__((__format__(printf, string, first)))
#endif

static inline bool glob_match(const char *pattern, const char *string)
{
	return !fnmatch(pattern, string, 0);
}

#endif

#endif /* KFT_LIB_PORTABLE_H */
