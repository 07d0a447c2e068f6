/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses and matches the patterns that select functions. Besides a name or a glob, a pattern
 * may be a line pasted from a backtrace, from /proc/kallsyms or from source code.
 */
#ifndef KFT_LIB_PATTERN_H
#define KFT_LIB_PATTERN_H

#include "parse_error.h"

#define KFT_NAME_MAX		512	/* KSYM_NAME_LEN */
#define KFT_MODULE_MAX		56	/* MODULE_NAME_LEN */
#define KFT_KERNEL_NAME		"vmlinux"

struct kft_pattern {
	char name[KFT_NAME_MAX];	/* "*" when only a module was given */
	char module[KFT_MODULE_MAX];	/* empty for any; '-' has become '_' */
	bool remove;			/* it began with '!' */
	const char *start;		/* where it begins in the line, for an error's caret */
	const char *spec;	/* the fetch spec in the line, after its '{'; or NULL */
	size_t spec_size;	/* up to the '}' */
};

/*
 * Reads the next pattern of the line at *@line and moves on past it. Returns 1,
 * 0 at the end of the line, or -EINVAL.
 */
int kft_pattern_next(const char **line, struct kft_pattern *pattern, struct kft_parse_error *error);

bool kft_is_glob(const char *name);

/* The length of @symbol without a clone's suffix, such as ".isra.0". */
size_t kft_base_length(const char *symbol);

/*
 * GCC moves a function's unlikely code to a symbol of its own, such as "f.cold" or
 * "f.isra.0.cold.2". For such a cold part, the length of its function's name; else 0.
 */
size_t kft_cold_prefix(const char *symbol);

/* Whether a pattern's @name matches @symbol, or the function that @symbol is a clone of. */
bool kft_name_matches(const char *name, const char *symbol);

/* Whether a pattern's @module matches @image, which is a module's name or KFT_KERNEL_NAME. */
bool kft_module_matches(const char *module, const char *image);

#endif /* KFT_LIB_PATTERN_H */
