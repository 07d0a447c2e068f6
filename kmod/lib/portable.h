/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The few kernel names that let the decoder and the parsers build in user
 * space too, so that the CLI and the module cannot disagree.
 */
#ifndef KFT_PORTABLE_H
#define KFT_PORTABLE_H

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

#endif /* KFT_PORTABLE_H */
